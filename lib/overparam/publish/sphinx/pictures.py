"""The ``chapter-picture`` directive: a chapter's figure, shown again on another page."""

import html
from typing import ClassVar

from docutils import nodes
from docutils.parsers.rst import directives
from sphinx.util.docutils import SphinxDirective
from sphinx.util.typing import OptionSpec

from overparam.publish.sphinx.chapters import Chapter
from overparam.publish.sphinx.interactive import holder
from overparam.report.outputs import all_outputs, attached


class ChapterPicture(SphinxDirective):
    """Takes the chapter's name and the figure's. The content is the still picture's caption."""

    required_arguments = 2
    has_content = True
    option_spec: ClassVar[OptionSpec] = {"alt": directives.unchanged_required}

    def run(self) -> list[nodes.Node]:
        chapter, name = self.arguments
        (found,) = (each for each in Chapter.all(self.env) if each.name == chapter)
        for output in all_outputs(found.notebook(self.env)):
            for shown in attached([output], "figure"):
                if shown["figure"] == name:
                    live = holder(shown) if "interactive" in shown else ""
                    return self._figure(name, live, output.data["image/png"])
        raise self.error(f"{chapter} shows no figure named {name}.")

    def _figure(self, name: str, live: str, picture: str) -> list[nodes.Node]:
        """In plain HTML, since a figure of Sphinx's own would get a second number."""
        source, alt = f"data:image/png;base64,{picture}", html.escape(self.options["alt"])
        image = f'<img class="chapter-picture" alt="{alt}" src="{source}">'
        (caption,) = self.parse_content_to_nodes()
        words = nodes.inline("", "", *caption.children, classes=["caption-text"])
        return [
            nodes.raw("", f'<figure id="{name}">{live}{image}<figcaption>', format="html"),
            nodes.paragraph("", "", words),
            nodes.raw("", "</figcaption></figure>", format="html"),
        ]
