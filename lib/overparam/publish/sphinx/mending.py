"""Mends what Jupyter Book's extensions get wrong on our pages."""

import functools
import re
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx


def drop_thebe(app: Sphinx) -> None:
    """No setting stops Jupyter Book from loading sphinx-thebe, whose script is declared twice."""
    for event in ("env-before-read-docs", "doctree-resolved"):
        for listener in list(app.events.listeners[event]):
            if listener.handler.__module__ == "sphinx_thebe":
                app.disconnect(listener.id)


def make_ids_unique(_: Sphinx, doctree: nodes.document) -> None:
    """All proofs come with one id, so that a link to a heading "Proof" leads to the first."""
    for count, node in enumerate(doctree.findall(_has_a_shared_id)):
        node["ids"] = [f"{node['ids'][0]}-{count}"]


def _has_a_shared_id(node: nodes.Node) -> bool:
    shared = {"proof", "proof-content", "exercise-content", "solution-content"}
    return isinstance(node, nodes.Element) and bool(shared & {*node["ids"]}) and not node["names"]


def split_joint_attributes(*arguments: Any) -> None:
    """Napoleon reads the attributes ``n, d : int`` as one named d, of the type "n,"."""
    lines: list[str] = arguments[-1]
    text = re.sub(
        r"^:ivar (\S+(?:, \S+)+):(.*?)^:vartype \1:([^\n]*)",
        lambda joint: "\n".join(
            f":ivar {name}:{joint[2]}:vartype {name}:{joint[3]}" for name in joint[1].split(", ")
        ),
        "\n".join(lines),
        flags=re.DOTALL | re.MULTILINE,
    )
    lines[:] = text.split("\n")


def keep_doctrees(app: Sphinx, _: object) -> None:
    """Sphinx loads a whole chapter for every reference to one of its figures, and has no hook."""
    env: Any = app.env
    load, resolve = env.get_doctree, env.get_and_resolve_doctree
    env.get_doctree = functools.cache(load)
    # Resolving changes a doctree, so it needs a copy of its own.
    env.get_and_resolve_doctree = lambda page, builder: resolve(page, builder, load(page))
