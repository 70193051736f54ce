"""Replaces Sphinx's running numbers by the book's."""

import copy
import re
from itertools import count
from typing import Any

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from overparam.publish.numbering import numbered

_RUNNING = "overparam_running_numbers"  # kept with the environment, between builds


def unpin_numbers(_: Sphinx, env: BuildEnvironment) -> list[str]:
    """Sphinx writes each page again whose running numbers differ from those that it finds here."""
    env.toc_fignumbers = vars(env).get(_RUNNING, {})
    return []


def pin_numbers(_: Sphinx, env: BuildEnvironment) -> list[str]:
    vars(env)[_RUNNING] = copy.deepcopy(env.toc_fignumbers)
    for page, kinds in env.toc_fignumbers.items():
        chapter = re.findall(r"^\d+", env.titles[page].astext())
        for kind, items in kinds.items():
            numbers: dict[str, Any] = items
            place = count()
            for label in numbers:
                numbers[label] = numbered(label, kind, chapter, place)
    return []
