"""A fixture that binds a template to parameter values, without an engine."""

import pytest

from stackview.engine.language.context import UnknownContext
from stackview.engine.language.function_arguments import select_path
from stackview.engine.language.loading import load_definition
from stackview.engine.language.sources import StackSources
from stackview.engine.model.values import Unknown

HEADER = "heat_template_version: wallaby\n"


class FakeStackContext(UnknownContext):
    """A context in which every resource has the given attributes, and an unknown, new id."""

    def __init__(self, attributes):
        self._attributes = attributes

    def reference(self, resource):
        return Unknown(resource, fresh=True)

    def attribute(self, resource, name, path):
        return select_path(self._attributes.get(name, Unknown(resource)), path)


@pytest.fixture
def bind(tmp_path):
    """Return a function that writes a template's body and its environments, and binds them."""

    def bind(body, parameters=None, attributes=None, environments=(), header=HEADER):
        (tmp_path / "main.yaml").write_text(header + body)
        names = [tmp_path / f"env{number}.yaml" for number in range(len(environments))]
        for name, text in zip(names, environments, strict=True):
            name.write_text(text)
        sources = StackSources(load_definition(tmp_path / "main.yaml", names, parameters or {}), {})
        defaults = sources.environment.parameter_defaults
        return sources.root().bind(
            sources.root_parameters(), defaults, FakeStackContext(attributes or {})
        )

    return bind
