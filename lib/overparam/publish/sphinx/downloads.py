"""What a reader can take away: the PDF, and result files that a browser would rather show."""

import json
import os
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx

from overparam.publish.site import PDF_VARIABLE
from overparam.report.outputs import RESULTS_VARIABLE


def link_pdf(app: Sphinx, doctree: nodes.document, page: str) -> None:
    """The front page's link, which is removed unless a PDF is going to be printed."""
    for link in list(doctree.findall(nodes.container)):
        if "pdf-link" in link["classes"] and not os.environ.get(PDF_VARIABLE):
            link.parent.remove(link)


def write_scripts(app: Sphinx, error: Exception | None) -> None:
    """From disk, a page can neither download nor fetch a file. It can load one as a script."""
    if error or not (results := os.environ.get(RESULTS_VARIABLE)):
        return
    for path in (*Path(results).glob("*/*.ipynb"), *Path(results).glob("*/[!.]*.json")):
        script = Path(app.outdir, "_downloads", path.parent.name, f"{path.name}.js")
        script.parent.mkdir(parents=True, exist_ok=True)
        arguments = json.dumps([path.name, path.read_text(encoding="utf-8")])
        script.write_text(f"saveFile(...{arguments});", encoding="utf-8")
