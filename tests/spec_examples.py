"""Writes the examples of `ResourceSpec`s as a template's resources."""

from bench import ref, resource

from stackview.engine.resources.spec import Example


class ExampleWriter:
    """Writes resources, and collects in `needed` the `Example`s that they refer to, once each."""

    def __init__(self):
        self.needed, self._names = {}, {}

    def write(self, type_name, properties, needs):
        """Return a resource's definition, with a reference in place of each `Example`."""
        given = self._with_references(properties)
        return resource(type_name, **given, _depends_on=[*map(self._name_of, needs)])

    def _name_of(self, example):
        if example not in self._names:
            name = self._names[example] = f"needed{len(self._names)}"
            self.needed[name] = self.write(example.type_name, example.properties, example.needs)
        return self._names[example]

    def _with_references(self, value):
        if isinstance(value, dict):
            return {key: self._with_references(part) for key, part in value.items()}
        if isinstance(value, list):
            return [self._with_references(part) for part in value]
        return ref(self._name_of(value)) if isinstance(value, Example) else value
