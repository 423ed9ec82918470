"""Finds the files whose names a template computes from its parameters."""

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import replace

from ..model import limits
from ..model.definition import Definition
from ..model.errors import InvalidInput, Location, StackviewError
from ..model.time_limit import OutOfTime
from ..model.values import Unknown, Value
from .context import UnknownContext
from .file_keys import file_key
from .instance import TemplateInstance
from .registry import Registry
from .sources import StackSources
from .template import Template

_MAX_INSTANCES = 1_000


def find_computed_files(definition: Definition) -> list[tuple[str, Location, bool]]:
    """Find the files whose names are computed, in the root template and those nested in it.

    Returns each file's key, the place that names it, and whether it is a template. Errors in the
    templates are left for validation to report.
    """
    search = _ComputedFileSearch(StackSources(definition, {}))
    with contextlib.suppress(StackviewError, OutOfTime):
        sources = search.sources
        search.visit(sources.root(), sources.root_parameters(), sources.environment.registry, 0)
    return search.found


class _ComputedFileSearch:
    def __init__(self, sources: StackSources) -> None:
        self.sources = sources
        self.found: list[tuple[str, Location, bool]] = []
        self._visits = 0

    def visit(
        self, template: Template, given: Mapping[str, Value], registry: Registry, depth: int
    ) -> None:
        self._visits += 1
        if depth > limits.NESTING_DEPTH or self._visits > _MAX_INSTANCES:
            return
        defaults = self.sources.environment.parameter_defaults
        values = dict(_parameter_values(template, given, defaults))
        instance = TemplateInstance(template, values, UnknownContext())
        for name, place in instance.computed_file_names():
            self.found.append((file_key(name, template.file), place, False))
        for resource in instance.resources.values():
            with contextlib.suppress(StackviewError):
                resolved = registry.resolve(resource.type, resource.name, template.file)
                properties = resource.known_properties()
                member = properties.get("resource_def") or properties.get("resource")
                if isinstance(member, dict) and isinstance(member.get("type"), str):
                    resolved = registry.resolve(member["type"], resource.name, template.file)
                    properties = member.get("properties") or {}
                if resolved.name == "AWS::CloudFormation::Stack" and not resolved.template:
                    address = isinstance(properties, dict) and properties.get("TemplateURL")
                    if address and isinstance(address, str):
                        key = file_key(address, template.file)
                        self.found.append((key, resource.locate(["TemplateURL"]), True))
                        resolved = replace(resolved, template=key)
                        properties = properties.get("Parameters") or {}
                elif resolved.name == "OS::Heat::Stack" and isinstance(properties, dict):
                    text = properties.get("template")
                    if isinstance(text, str) and (file := self.sources.file_with_text(text)):
                        resolved = replace(resolved, template=file)
                        properties = properties.get("parameters") or {}
                if resolved.template and isinstance(properties, dict):
                    inner = registry.child(resource.name, resolved)
                    self.visit(
                        self.sources.template(resolved.template), properties, inner, depth + 1
                    )


def _parameter_values(
    template: Template, given: Mapping[str, Value], defaults: Mapping[str, Value]
) -> Iterator[tuple[str, Value]]:
    """Yield each parameter's name and value, or Unknown if it has no valid one.

    Constraints are not checked, since those that plugins define are not known here.
    """
    for name, parameter in template.parameters.items():
        choices = (given.get(name), defaults.get(name), parameter.default, Unknown())
        try:
            value = next(choice for choice in choices if choice is not None)
            yield name, replace(parameter, constraints=()).convert(value)
        except InvalidInput:
            yield name, Unknown()
