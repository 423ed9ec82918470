"""Reads files in stackview's own formats, and validates them with pydantic, keeping lines."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, ValidationError

from ..model.errors import InvalidInput, Location, Problem, did_you_mean
from .files import read_text
from .reader import parse


class Section(BaseModel):
    """Base of the pydantic models for these files. Unknown keys are refused."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)


_Model = TypeVar("_Model", bound=BaseModel)


def read_document(path: Path, warnings: list[Problem]) -> dict[str, Any]:
    """Read a YAML or JSON file that must hold a map. An empty file gives an empty map."""
    document = parse(read_text(path), str(path), warnings)
    if not isinstance(document, dict | None):
        raise InvalidInput(Problem("the file must hold a map of sections", str(path), 1))
    return document or {}


def validate_document(
    model: type[_Model], document: Any, locate: Callable[[Sequence[object]], Location]
) -> _Model:
    """Validate a document with the pydantic `model`, and return the instance.

    Raises InvalidInput. `locate` turns the keys of an invalid value into its file and line.
    """
    try:
        return model.model_validate(document)
    except ValidationError as error:
        problems = []
        for detail in error.errors(include_input=False):
            keys = [key for key in detail["loc"] if key != "[key]"]
            message = detail["msg"].removeprefix("Value error, ").replace("Input should", "must")
            if detail["type"] == "extra_forbidden":
                message = f"unknown key '{keys[-1]}'{did_you_mean(keys[-1], _field_names(model))}"
            elif detail["type"] == "missing":
                message = f"'{keys.pop()}' is required"
            elif detail["type"] in ("model_type", "dict_type"):
                message = "must be a map"
            problems.append(locate(keys).problem(message))
        raise InvalidInput(problems) from None


def _field_names(annotation: Any) -> set[str]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        fields = annotation.model_fields
        return set(fields).union(*(_field_names(field.annotation) for field in fields.values()))
    return set[str]().union(*map(_field_names, get_args(annotation)))
