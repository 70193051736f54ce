"""The bibliography's style: a list that is sorted by surname puts the surname first."""

import functools

from pybtex.plugin import register_plugin
from pybtex.style.formatting.plain import Style


def register_style() -> None:
    style = functools.partial(Style, name_style="lastfirst")
    register_plugin("pybtex.style.formatting", "surnames", style)
