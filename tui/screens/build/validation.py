"""A text, checked as what it is."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Literal

from stackview.engine import Engine, Inputs, ManifestInputs, Refused, Sketch

FileKind = Literal["template", "manifest", "environment"]
_ENVIRONMENT_SECTIONS = {"parameters", "parameter_defaults", "resource_registry", "event_sinks"}
_ENVIRONMENT_SECTIONS |= {"parameter_merge_strategies", "encrypted_param_names"}


def validate_text(
    engine: Engine, inputs: Inputs, stack: str | None, nested: bool
) -> tuple[FileKind, Sketch]:
    """`nested` says that the stack and the environments were meant for a template around it."""
    path, text = Path(inputs.template or ""), inputs.text or ""
    if engine.is_manifest(path, text):
        given = ManifestInputs(path, variable_files=inputs.environments, text=text)
        return "manifest", engine.sketch(given)
    alone = Inputs(path, text=text)
    sections = set(re.findall(r"^(\w+):", text, re.MULTILINE))
    if sections and sections <= _ENVIRONMENT_SECTIONS:
        errors = engine.sketch(alone).errors
        return "environment", Sketch([e for e in errors if e.code != "no-template-version"], [])
    try:
        sketch = engine.sketch(inputs, stack)
    except Refused:  # The stack is gone, or has no template yet.
        sketch = engine.sketch(replace(inputs, existing=False))
    return "template", engine.sketch(alone) if nested and sketch.parts is None else sketch
