"""Turns executed notebooks into the HTML site with Jupyter Book.

Sphinx's work folder is kept between builds, so that it reads only the pages that changed. After an
edit to a page's outline it writes them all, since a page shows the titles and the numbers of
others. After a rerun, or an edit to plain paragraphs, it writes only those that it read.
"""

import re
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, Self

from overparam.errors import RunError
from overparam.publish import digests, keys
from overparam.publish.cache import make_folder, read_record, remove, write_record
from overparam.publish.notebooks import read_notebook
from overparam.publish.places import line_of, without_colours
from overparam.publish.sources import Sources
from overparam.publish.standby import end, send, standby
from overparam.report.outputs import RESULTS_VARIABLE

PDF_VARIABLE = "OVERPARAM_PDF"  # set if the site will have a PDF to link to

_LIBRARIES = (
    "jupyter_book.cli.main",
    "jupyter_book.sphinx",
    "jupytext",
    "myst_nb.sphinx_ext",
    "overparam.publish.sphinx",
    "sphinx.builders.html",
    "sphinx.ext.autodoc",
    "sphinx_book_theme",
    "sphinx_design",
    "sphinx_exercise",
    "sphinx_proof",
    "sphinxcontrib.bibtex",
)


class Sphinx:
    """Jupyter Book's process, for one build. It loads while the caller does other work."""

    def __enter__(self) -> Self:
        self.library = keys.library()  # what it loads, unless a file is edited meanwhile
        self._log = tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace")
        quiet: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": self._log}
        self._process = standby("jupyter_book.cli.main:main", _LIBRARIES, **quiet)
        return self

    def __exit__(self, *_: object) -> None:
        end(self._process)
        self._log.close()

    def build(self, root: Path, variables: Mapping[str, str]) -> str | None:
        """What it said, if it failed."""
        arguments = ["build", str(root), "--warningiserror", "--keep-going", "--quiet"]
        send(self._process, arguments, variables)
        while self._process.returncode is None:
            with suppress(subprocess.TimeoutExpired):  # a cancel is seen only between waits
                self._process.wait(0.1)
        self._log.seek(0)
        return without_colours(self._log.read()) if self._process.returncode else None


def build_site(
    sphinx: Sphinx, copy: Sources, stage: Path, work: Path, tools: str, pdf: bool
) -> None:
    """Build `stage`/html from the sources and `stage`/results. `tools` is the key of all else."""
    for chapter in copy.chapters():
        executed = stage / "results" / chapter / f"{chapter}.ipynb"
        shutil.copyfile(executed, copy.path(chapter, ".ipynb"))
    tools += " with a PDF" * pdf
    root = _updated(work, copy.root, tools)
    # Sphinx warns of a fault only when it reads the page, so a failure leaves no record.
    remove(work / "record.json")
    said = sphinx.build(root, {RESULTS_VARIABLE: str(stage / "results"), PDF_VARIABLE: "1" * pdf})
    if said is not None:
        said = said.replace(f"{root}/", "")
        said = re.sub(r"book/(\w+)\.ipynb:(\d+)(\d{4})", partial(_in_source, copy), said)
        # Sphinx's warnings come first; Jupyter Book's traceback after them adds nothing.
        report = said.partition("Traceback (most")[0].strip() or said
        raise RunError(f"Jupyter Book could not build the site:\n{report}")
    _drop_unused_pictures(root / "_build" / "html")
    shutil.copytree(root / "_build" / "html", stage / "html")
    shutil.copytree(stage / "results", stage / "html" / "results")
    write_record(work / "record.json", {"tools": tools, "files": digests.of_folder(root)})


def _in_source(copy: Sources, place: re.Match[str]) -> str:
    """MyST-NB writes the number of the cell, and then four digits for its line."""
    cells = [cell.source for cell in read_notebook(copy.path(place[1], ".ipynb")).cells]
    line = line_of(copy.text(place[1]), cells, int(place[2]), int(place[3]) - 1)
    return f"book/{place[1]}.py, line {line}" if line else place[0]


def _updated(work: Path, source: Path, tools: str) -> Path:
    """Sphinx's folder, in which only the files that differ from `source` are newer than before."""
    make_folder(work)
    root, new = work / "book", digests.of_folder(source)
    old = digests.of_folder(root)
    pages = {name for name in old if not name.startswith("_build/")}
    changed = [name for name in new if new[name] != old.get(name)]
    intact = read_record(work / "record.json") == {"tools": tools, "files": old}
    # Only an edit to a page is sure to leave the others as Sphinx read them.
    edits = pages == set(new) and all(name.endswith((".md", ".py", ".ipynb")) for name in changed)
    if not (intact and edits):
        remove(root)
        changed = list(new)
    local = (
        intact
        and edits
        and changed
        and all(
            name.endswith(".ipynb") or _outline(root / name) == _outline(source / name)
            for name in changed
        )
    )
    # Styles that are already there would get other addresses than in a cold build.
    remove(root / "_build" / "html" / ("_static" if local else ""))
    for name in changed:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / name, root / name)
    return root


def _outline(page: Path) -> list[str]:
    """All that another page can show of this one: headings, labels, directives and citations."""
    text = page.read_text(encoding="utf-8", errors="replace")
    kept, fence = re.findall(r"\{cite[^`]*`[^`]*`", text), ""
    for line in map(str.strip, text.splitlines()):
        if fence or line.startswith(("#", "(", ":", "=", "-", "```", "$$")):
            kept.append(line)
        if not fence and (opening := re.match(r"`{3,}|:{3,}", line)):
            fence = opening[0]
        elif line == fence:
            fence = ""
    return kept


def _drop_unused_pictures(site: Path) -> None:
    pages = b"".join(page.read_bytes() for page in (site / "book").rglob("*.html"))
    used = set(re.findall(rb'_images/([^"]+)', pages))
    for picture in site.glob("_images/*"):
        if picture.name.encode() not in used:
            picture.unlink()
