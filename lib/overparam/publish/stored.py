"""The parameters that a reader chose, as her results on disk record them."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from overparam.errors import InputError
from overparam.publish.overrides import read_file
from overparam.publish.sources import Sources, defaults_in


def stored_changes(sources: Sources, out: Path, chapter: str) -> dict[str, Any] | None:
    """How the chapter's latest run in `out` differed from the defaults; None if there is no run."""
    # The site's copy is never the newer of the two.
    records = [out / folder / chapter / "run.json" for folder in ("results", "html/results")]
    records = [path for path in records if path.is_file()]
    if not records:
        return None
    with suppress(InputError):
        return _changes(sources, chapter, records[0])
    return _changes(sources, chapter, records[-1])


def _changes(sources: Sources, chapter: str, record: Path) -> dict[str, Any]:
    from overparam.publish.notebooks import read_notebook  # nbformat is slow to load

    parameters, defaults = read_file(record).get(chapter, {}), sources.defaults(chapter)
    # A default that has been edited since was no choice of hers. The notebook has the old ones.
    old = {}
    with suppress(OSError, ValueError, AttributeError, TypeError, SyntaxError):
        old = defaults_in(read_notebook(record.with_name(f"{chapter}.ipynb")), chapter)
    return {
        name: value
        for name, value in parameters.items()
        if name in defaults and value != old.get(name, defaults[name]).value
    }
