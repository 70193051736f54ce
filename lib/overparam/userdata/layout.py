"""A report as plain text and as HTML. Whatever it holds stays text in both."""

import html
import textwrap
from typing import NamedTuple, TypeAlias

Rows: TypeAlias = list[list[str]]  # a table, whose first row is its header

_TOPIC, _WIDTH = 17, 88
_CELL = 'style="text-align: left; vertical-align: top; padding-right: 1em"'


class Report(NamedTuple):
    verdict: str
    entries: list[tuple[str, str] | Rows]  # a topic with its sentences, or a table

    def text(self) -> str:
        lines = [textwrap.fill(self.verdict, _WIDTH), ""]
        for entry in self.entries:
            if isinstance(entry, tuple):
                topic, words = entry[0].ljust(_TOPIC), entry[1]
                lines += textwrap.wrap(
                    words, _WIDTH, initial_indent=topic, subsequent_indent=" " * _TOPIC
                )
            else:
                widths = [max(map(len, column)) for column in zip(*entry, strict=True)]
                rows = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in entry]
                margin = " " * _TOPIC * (max(map(len, rows)) + _TOPIC <= _WIDTH)
                lines += [*[""] * bool(lines[-1]), *(margin + row for row in rows), ""]
        return "\n".join(lines).rstrip()

    def html(self) -> str:
        parts = [f"<p><b>{html.escape(self.verdict)}</b></p>"]
        for entry in self.entries:
            if isinstance(entry, tuple):
                parts.append(f"<p><b>{entry[0]}.</b> {html.escape(entry[1])}</p>")
            else:
                rows = [_row("th", entry[0]), *(_row("td", row) for row in entry[1:])]
                parts.append(f"<table>{''.join(rows)}</table>")
        # The classes keep MathJax from reading a label's dollar signs as maths.
        return f'<div class="diagnosis tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _row(tag: str, cells: list[str]) -> str:
    return f"<tr>{''.join(f'<{tag} {_CELL}>{html.escape(cell)}</{tag}>' for cell in cells)}</tr>"
