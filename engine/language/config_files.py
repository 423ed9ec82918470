"""Files in stackview's own formats, checked by pydantic and reported with lines."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, ValidationError

from ..model.errors import InvalidInput, Location, Problem, did_you_mean
from .files import read_text
from .reader import parse


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)


_Model = TypeVar("_Model", bound=BaseModel)


def read_document(path: Path, warnings: list[Problem]) -> dict[str, Any]:
    """An empty file is an empty map."""
    document = parse(read_text(path), str(path), warnings)
    if not isinstance(document, dict | None):
        raise InvalidInput(Problem("the file must hold a map of sections", str(path), 1))
    return document or {}


def validate_document(
    model: type[_Model], document: Any, locate: Callable[[Sequence[object]], Location]
) -> _Model:
    try:
        return model.model_validate(document)
    except ValidationError as error:
        problems = []
        for fault in error.errors(include_input=False):
            keys = [key for key in fault["loc"] if key != "[key]"]
            message = fault["msg"].removeprefix("Value error, ").replace("Input should", "must")
            if fault["type"] == "extra_forbidden":
                message = (
                    f"unknown key '{keys[-1]}'{did_you_mean(keys[-1], _nested_field_names(model))}"
                )
            elif fault["type"] == "missing":
                message = f"'{keys.pop()}' is required"
            elif fault["type"] in ("model_type", "dict_type"):
                message = "must be a map"
            problems.append(locate(keys).problem(message))
        raise InvalidInput(problems) from None


def _nested_field_names(annotation: Any) -> set[str]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        fields = annotation.model_fields
        return set(fields).union(
            *(_nested_field_names(field.annotation) for field in fields.values())
        )
    return set[str]().union(*map(_nested_field_names, get_args(annotation)))
