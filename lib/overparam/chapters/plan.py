"""Which parameters each chapter runs with."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from overparam.chapters import parameters_model
from overparam.errors import InputError
from overparam.publish.overrides import read_file, read_setting
from overparam.publish.sources import Sources


def make_plan(
    sources: Sources,
    chapters: Sequence[str],
    *,
    alone: str | None = None,
    quick: bool = False,
    files: Sequence[Path] = (),
    settings: Sequence[str] = (),
) -> dict[str, dict[str, Any]]:
    """Each chapter's checked parameters: defaults, then quick, then files, then settings."""
    layers = [read_file(path) for path in files]
    for path, layer in zip(files, layers, strict=True):
        named = [sources.require(chapter) for chapter in layer]
        if alone and alone not in named:
            raise InputError(f"{path} has no parameters for {alone}.")
    layers += [read_setting(setting, alone) for setting in settings]
    for layer in layers[len(files) :]:
        sources.require(*layer)
    plan = {}
    for chapter in chapters:
        values = unchecked(sources, chapter, quick, *(layer.get(chapter, {}) for layer in layers))
        try:
            plan[chapter] = parameters_model(chapter).checked(values).model_dump()
        except InputError as error:
            raise InputError(f"{chapter}: {error}") from None
    return plan


def unchecked(
    sources: Sources, chapter: str, quick: bool, *layers: Mapping[str, object]
) -> dict[str, object]:
    values = {name: default.value for name, default in sources.defaults(chapter).items()}
    for layer in (parameters_model(chapter).quick if quick else {}, *layers):
        values |= layer
    return values
