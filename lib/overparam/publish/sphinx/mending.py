"""Mends what Jupyter Book's extensions get wrong on our pages."""

from docutils import nodes
from sphinx.application import Sphinx


def drop_thebe(app: Sphinx) -> None:
    """Jupyter Book always loads sphinx-thebe, whose script is unused here and declared twice."""
    for event in ("env-before-read-docs", "doctree-resolved"):
        for listener in list(app.events.listeners[event]):
            if listener.handler.__module__ == "sphinx_thebe":
                app.disconnect(listener.id)


def number_proofs(_: Sphinx, doctree: nodes.document) -> None:
    """sphinx-proof gives every proof one id, so that a link to one leads to the first."""
    for count, proof in enumerate(doctree.findall(_is_proof), start=1):
        proof["ids"] = [f"proof-{count}"]


def _is_proof(node: nodes.Node) -> bool:
    return isinstance(node, nodes.Element) and "proof" in node["ids"]
