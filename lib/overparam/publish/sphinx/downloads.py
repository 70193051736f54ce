"""What a reader can take away: notebooks, worksheets, the PDF, and a session on Binder."""

import base64
import os
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util.osutil import FileAvoidWrite

from overparam.publish.notebooks import read_notebook, write_notebook
from overparam.publish.readable import Readable
from overparam.publish.site import PDF_VARIABLE
from overparam.publish.sources import Sources
from overparam.publish.worksheets import worksheet
from overparam.report.outputs import RESULTS_VARIABLE

_SHOWN_BY_BROWSERS = (".ipynb", ".json", ".md", ".pdf", ".tex")
_written: set[str] = set()  # the pages of this build; the others' notebooks still stand


def link_pdf(app: Sphinx, doctree: nodes.document, page: str) -> None:
    """The front page's link, which is removed unless a PDF is going to be printed."""
    for link in list(doctree.findall(nodes.container)):
        if "pdf-link" in link["classes"] and not os.environ.get(PDF_VARIABLE):
            link.parent.remove(link)


def launch_only_from_a_repository(_: Sphinx, config: Config) -> None:
    if not config.html_theme_options.get("repository_url"):
        config.html_theme_options["launch_buttons"] = {}


def note_page(app: Sphinx, doctree: nodes.document, page: str) -> None:
    _written.add(page)


def write_files(app: Sphinx, error: Exception | None) -> None:
    if error:
        return
    site, sources = Path(app.outdir), Sources(Path(app.srcdir))
    executed = {name: read_notebook(sources.path(name, ".ipynb")) for name in sources.chapters()}
    readable = Readable(sources, executed)
    (site / "worksheets").mkdir(exist_ok=True)
    for chapter in (name for name in executed if f"book/{name}" in _written):
        # In the place of the page's source, to which the theme's button leads.
        write_notebook(readable.notebook(chapter), site / "_sources" / "book" / f"{chapter}.ipynb")
        sheet = site / "worksheets" / f"{chapter}-exercises.ipynb"
        write_notebook(worksheet(readable, chapter), sheet)
    files = [
        (site, path) for part in ("_sources", "worksheets") for path in (site / part).rglob("*")
    ]
    if results := os.environ.get(RESULTS_VARIABLE):
        found = Path(results).glob("*/[!.]*")
        files += [(Path(results).parent, path) for path in found if path.suffix != ".ipynb"]
    for root, path in files:
        if path.suffix in _SHOWN_BY_BROWSERS:
            _write_script(path, site / "_downloads" / f"{path.relative_to(root)}.js")


def _write_script(file: Path, script: Path) -> None:
    """From disk, a page can neither download nor fetch a file. It can load one as a script."""
    script.parent.mkdir(parents=True, exist_ok=True)
    content = base64.b64encode(file.read_bytes()).decode()
    with FileAvoidWrite(script) as written:
        written.write(f'saveFile("{file.name}", "{content}");')
