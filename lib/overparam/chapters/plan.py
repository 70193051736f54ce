"""Which parameters each chapter runs with."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from overparam.chapters import parameters_model
from overparam.errors import InputError
from overparam.publish.overrides import read_file, read_setting
from overparam.publish.sources import Sources
from overparam.publish.stored import stored_changes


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


def is_preset(sources: Sources, chapter: str, changes: Mapping[str, object]) -> bool:
    """Whether `changes` give the defaults or the quick values, and so are no choice of hers."""
    presets = [unchecked(sources, chapter, quick) for quick in (False, True)]
    return unchecked(sources, chapter, False, changes) in presets


def losing_choices(sources: Sources, out: Path, plan: Mapping[str, dict[str, Any]]) -> list[str]:
    """The chapters in which `plan` puts a preset in the place of her own parameters."""
    losing = []
    for chapter, values in plan.items():
        try:
            hers = not is_preset(sources, chapter, stored_changes(sources, out, chapter) or {})
        except InputError:  # a record that cannot be read may be hers
            hers = True
        if hers and is_preset(sources, chapter, values):
            losing.append(chapter)
    return losing


def unchecked(
    sources: Sources, chapter: str, quick: bool, *layers: Mapping[str, object]
) -> dict[str, object]:
    values = {name: default.value for name, default in sources.defaults(chapter).items()}
    model = parameters_model(chapter)
    if lone := values.keys() ^ model.model_fields.keys():
        raise InputError(
            f"{min(lone)} must stand both in the parameters cell of book/{chapter}.py, "
            f"and with its range in the class Parameters of lib/overparam/chapters/{chapter}.py."
        )
    for layer in (model.quick if quick else {}, *layers):
        values |= layer
    return values
