"""Plain pages of the library's source, and the links to them from the reference.

Sphinx's viewcode would highlight and theme fifty modules anew in every build.
"""

import html
import importlib
import inspect
import operator
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.util.osutil import FileAvoidWrite

from overparam.publish.sources import PACKAGE

_HEAD = (
    '<!doctype html><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
    "<style>:root{color-scheme:light dark}:target{background:#8884}span{scroll-margin:4em}"
    "pre{white-space:pre-wrap;overflow-wrap:anywhere}</style>"
)


def address(domain: str, about: dict[str, str]) -> str | None:
    """Of an object's first line, from the reference's page. It serves `sphinx.ext.linkcode`."""
    found = operator.attrgetter(about["fullname"])(importlib.import_module(about["module"]))
    try:
        file, line = Path(inspect.getfile(found)).resolve(), inspect.getsourcelines(found)[1]
        return f"../../_modules/{file.relative_to(PACKAGE).as_posix()}.html#L{line}"
    except (TypeError, ValueError):  # a property, or a method inherited from elsewhere
        return None


def write_pages(app: Sphinx, error: Exception | None) -> None:
    for file in PACKAGE.rglob("*.py") if error is None else ():
        name = file.relative_to(PACKAGE).as_posix()
        if not name.startswith(("publish/", "chapters/", "claims/", "_sources/")):
            lines = enumerate(html.escape(file.read_text(encoding="utf-8")).splitlines(), start=1)
            code = "\n".join(f'<span id="L{number}">{line}</span>' for number, line in lines)
            page = Path(app.outdir, "_modules", f"{name}.html")
            page.parent.mkdir(parents=True, exist_ok=True)
            with FileAvoidWrite(page) as written:
                written.write(f"{_HEAD}<title>{name}</title><pre>{code}</pre>")
