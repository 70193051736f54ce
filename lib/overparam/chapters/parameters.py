"""What all chapters' parameters share: conversion from text, checks, and plain error messages."""

import inspect
import itertools
import re
import reprlib
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, field_validator
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from overparam.errors import InputError
from overparam.numerics.memory import require_memory

Seed = Annotated[int, Field(ge=0)]
Trials = Annotated[int, Field(ge=2)]  # a standard error needs two
Frames = Annotated[int, Field(ge=2, le=50)]

_NOUNS = {"integer": "whole number", "number": "number", "string": "text"}
_LIMITS = {
    "minimum": "at least",
    "exclusiveMinimum": "above",
    "maximum": "at most",
    "exclusiveMaximum": "below",
    "multipleOf": "a multiple of",
}


class RefusedValuesError(InputError):
    """A refusal that knows which parameters it is about, so that a form can say so beside them."""

    def __init__(self, by_name: Mapping[str, str]) -> None:
        super().__init__("\n".join(dict.fromkeys(by_name.values())))
        self.by_name = dict(by_name)


class ChapterParameters(BaseModel):
    """Types and ranges. The defaults live in the notebook's parameters cell, and only there."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True
    )

    quick: ClassVar[Mapping[str, object]]
    swept: ClassVar[tuple[str, ...]] = ()  # lists that a notebook walks in order, once each

    def floats_needed(self) -> int:
        """An estimate of the most floats that the chapter holds at once."""
        raise NotImplementedError

    def cross_check(self) -> None:
        """Raise `InputError` for values that are valid alone but not together."""

    @classmethod
    def checked(cls, values: Mapping[str, object]) -> Self:
        try:
            parameters = cls.model_validate(values)
        except ValidationError as error:
            names = dict.fromkeys(problem["loc"][0] for problem in error.errors())
            refusals = {str(name): cls._refusal(name, values) for name in names}
            raise RefusedValuesError(refusals) from None
        try:
            parameters.cross_check()
            require_memory(parameters.floats_needed(), "These parameters")
        except RefusedValuesError:
            raise
        except InputError as error:
            # Values that do not fit together: blame the first that the message names, if any.
            words = re.findall(r"\w+", str(error))
            named = (name for w in words for name in (f"{w}s", w) if name in cls.model_fields)
            raise RefusedValuesError({next(named, ""): str(error)}) from None
        return parameters

    @classmethod
    def from_notebook(cls, namespace: Mapping[str, Any]) -> Self:
        """Check a notebook's parameters, and any misspelt ones that papermill assigned after them.

        A namespace keeps its order, so those lie between the last parameter and the first import.
        """
        names = list(namespace)
        last = max((names.index(name) for name in cls.model_fields if name in names), default=0)
        after = itertools.takewhile(lambda name: _is_data(namespace[name]), names[last + 1 :])
        given = [*cls.model_fields, *(name for name in after if not name.startswith("_"))]
        checked = cls.checked({name: namespace[name] for name in given if name in namespace})
        return checked.model_copy(update={k: sorted(set(getattr(checked, k))) for k in cls.swept})

    @classmethod
    def takes(cls, name: str) -> str:
        """What a parameter accepts, in words."""
        return _describe(cls.model_json_schema()["properties"][name])

    @classmethod
    def _refusal(cls, name: int | str, values: Mapping[Any, object]) -> str:
        if not isinstance(name, str) or name not in cls.model_fields:
            return f"There is no parameter {name!r}. The names are: {', '.join(cls.model_fields)}."
        given = reprlib.repr(values[name]) if name in values else "nothing"
        return f"{name} takes {cls.takes(name)}, but got {given}."

    @field_validator("*", mode="before")
    @classmethod
    def _read_text(cls, value: object, info: ValidationInfo) -> object:
        """The command line and papermill deliver lists, booleans and 1e-3 as text."""
        annotation = cls.model_fields[str(info.field_name)].annotation
        if annotation is str:
            return value
        if isinstance(value, str):
            try:
                value = YAML(typ="safe", pure=True).load(value)
            except (YAMLError, RecursionError) as error:
                raise ValueError("not a value") from error
        is_list = getattr(annotation, "__origin__", None) is list
        if is_list and isinstance(value, int | float | str):
            value = [value]
        items = value if isinstance(value, list | tuple) else [value]
        if annotation is not bool and any(isinstance(item, bool) for item in items):
            raise ValueError("true and false are not numbers")
        return value


def _is_data(value: object) -> bool:
    return not (inspect.ismodule(value) or callable(value))


def _describe(schema: Mapping[str, Any], plural: bool = False) -> str:
    if "enum" in schema:
        return f"{'names from' if plural else 'one of'} {', '.join(schema['enum'])}"
    if schema["type"] == "boolean":
        return "true or false"
    if schema["type"] == "array":
        least, most = schema.get("minItems", 0), schema.get("maxItems")
        count = f"{least} to {most}" if most else f"{least} or more"
        return f"a list [...] of {count} {_describe(schema['items'], plural=True)}"
    noun = _NOUNS[schema["type"]]
    noun = f"{noun}s" if plural else noun if noun == "text" else f"a {noun}"
    limits = [f"{words} {schema[key]:g}" for key, words in _LIMITS.items() if key in schema]
    return f"{noun} ({' and '.join(limits)})" if limits else noun
