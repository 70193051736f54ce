"""The book's Sphinx extension."""

from sphinx.application import Sphinx
from sphinx.util.typing import ExtensionMetadata

from overparam.publish.sphinx import (
    ledger,
    mending,
    numbering,
    pictures,
    provenance,
    sliders,
    tables,
)


def setup(app: Sphinx) -> ExtensionMetadata:
    app.connect("builder-inited", mending.drop_thebe)
    app.connect("builder-inited", provenance.require_fresh_notebooks)
    app.connect("env-get-updated", numbering.pin_numbers, priority=900)  # after Sphinx's own
    app.connect("doctree-read", ledger.label_claims)
    app.connect("doctree-read", provenance.annotate_chapter)
    app.connect("doctree-read", sliders.attach_frames)
    app.add_directive("build-record", provenance.BuildRecord)
    app.add_directive("chapter-picture", pictures.ChapterPicture)
    app.add_directive("ledger", ledger.Ledger)
    app.add_directive("glued-table", tables.GluedTable)
    return {"parallel_read_safe": True}
