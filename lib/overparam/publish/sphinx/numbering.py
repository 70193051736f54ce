"""Replaces Sphinx's running numbers by the book's."""

import re
from itertools import count
from typing import Any

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from overparam.publish.numbering import numbered


def pin_numbers(_: Sphinx, env: BuildEnvironment) -> list[str]:
    for page, kinds in env.toc_fignumbers.items():
        chapter = re.findall(r"^\d+", env.titles[page].astext())
        for kind, items in kinds.items():
            numbers: dict[str, Any] = items
            place = count()
            for label in numbers:
                numbers[label] = numbered(label, kind, chapter, place)
    return []
