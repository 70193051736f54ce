"""One thin module for each notebook: its `Parameters`, and the plots of its results."""

import importlib

from overparam.chapters.parameters import ChapterParameters


def parameters_model(chapter: str) -> type[ChapterParameters]:
    model: type[ChapterParameters] = importlib.import_module(f"{__name__}.{chapter}").Parameters
    return model
