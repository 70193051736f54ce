"""Tables and claims as Markdown that both Jupyter and the book can render."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

AMENDMENTS = {"error": "Amended", "misprint": "Amended", "ambiguity": "Our reading"}


def literal(text: object) -> str:
    """Markdown that shows `text` as it is, on one line, whatever it holds."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(str(text).split()))


def table(header: Iterable[str], rows: Iterable[Iterable[str]], right: Iterable[bool] = ()) -> str:
    """A table of cells that are already Markdown; `right` marks the right-aligned columns."""
    names = list(header)
    rules = ["--:" if flag else ":--" for flag in list(right) or [False] * len(names)]
    return "\n".join(f"| {' | '.join(row)} |" for row in (names, rules, *rows))


def badge(verdict: str) -> str:
    return f'<span class="verdict verdict-{verdict}">{verdict}</span>'


def claim_box(claim: Mapping[str, Any]) -> str:
    """A claim's record as the box that a chapter shows."""
    paragraphs = [
        f'<div class="claim claim-{claim["verdict"]}" id="claim-{claim["id"]}">',
        f"{badge(claim['verdict'])} **{claim['source']}.** {claim['statement']}",
    ]
    if "amended" in claim:
        paragraphs.append(f"**{AMENDMENTS[claim['kind']]}:** {claim['amended']}")
    paragraphs += [f'<span class="evidence">{claim["account"]}</span>', "</div>"]
    return "\n\n".join(paragraphs)
