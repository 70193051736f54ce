"""One thin module for each notebook: its `Parameters`, and the plots of its results."""

import importlib
import importlib.util
from typing import cast

from overparam.chapters.parameters import ChapterParameters
from overparam.errors import InputError


def parameters_model(chapter: str) -> type[ChapterParameters]:
    name = f"{__name__}.{chapter}"
    module = importlib.import_module(name) if importlib.util.find_spec(name) else None
    if not hasattr(module, "Parameters"):
        raise InputError(
            f"The chapter needs a class Parameters in lib/overparam/chapters/{chapter}.py, "
            "with the type and the range of each parameter. Copy that of another chapter."
        )
    return cast(type[ChapterParameters], vars(module)["Parameters"])
