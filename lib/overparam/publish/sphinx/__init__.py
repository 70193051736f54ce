"""The book's Sphinx extension."""

from sphinx.application import Sphinx
from sphinx.util.typing import ExtensionMetadata

from overparam.publish.sphinx import (
    bibliography,
    downloads,
    interactive,
    ledger,
    mending,
    numbering,
    pictures,
    provenance,
    search,
    sliders,
    source,
    tables,
)


def setup(app: Sphinx) -> ExtensionMetadata:
    bibliography.register_style()
    app.config.linkcode_resolve = source.address
    app.connect("config-inited", downloads.launch_only_from_a_repository)
    app.connect("builder-inited", mending.drop_thebe)
    app.connect("builder-inited", search.replace_sphinxs)
    app.connect("builder-inited", provenance.require_fresh_notebooks)
    app.connect("autodoc-process-docstring", mending.split_joint_attributes, priority=900)
    app.connect("doctree-read", mending.make_ids_unique)
    app.connect("doctree-read", ledger.label_claims)
    app.connect("doctree-read", provenance.annotate_chapter)
    app.connect("doctree-read", sliders.attach_frames)
    app.connect("doctree-read", interactive.attach_holders)
    app.connect("env-get-updated", numbering.unpin_numbers, priority=100)
    app.connect("env-get-updated", numbering.pin_numbers, priority=900)  # after Sphinx's own
    app.connect("write-started", mending.keep_doctrees)
    app.connect("doctree-resolved", downloads.link_pdf)
    app.connect("doctree-resolved", downloads.note_page)
    app.connect("doctree-resolved", search.add_page, priority=900)  # once references have names
    app.connect("html-page-context", interactive.add_scripts)
    app.connect("build-finished", downloads.write_files)
    app.connect("build-finished", search.write_index)
    app.connect("build-finished", source.write_pages)
    app.add_directive("build-record", provenance.BuildRecord)
    app.add_directive("chapter-picture", pictures.ChapterPicture)
    app.add_directive("ledger", ledger.Ledger)
    app.add_directive("glued-table", tables.GluedTable)
    return {"parallel_read_safe": True}
