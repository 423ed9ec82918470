"""Erases the secrets from the definitions of a deleted manifest."""

import os
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property

from ..language.erasure import Eraser, scrubber_for
from ..model.definition import Definition
from ..model.errors import InvalidInput
from ..model.values import Scrubber, Secret, Value
from .language.loading import parse_manifest
from .language.secrets import ManifestSecrets
from .language.steps import TaskWalker


class ManifestEraser(Eraser):
    """Erases the definitions of a manifest, whose secrets are recognised by their names."""

    needed = True

    def __init__(self) -> None:

        super().__init__()
        self.secrets = ManifestSecrets()

    def learn(self, definition: Definition) -> None:

        self.secrets.collect([definition.parameters, Secret(definition.secrets or {})])
        # A variable is also secret if a task uses it under a secret's name.
        with suppress(InvalidInput):
            walk = TaskWalker(parse_manifest(definition), os.environ, self.secrets)
            walk.scope.previewing = walk.scope.allow_missing_inputs = True
            for _ in walk:
                pass

    @cached_property
    def scrubber(self) -> Scrubber:
        return scrubber_for(self.secrets.known)

    def marked(self, parameters: Mapping[str, Value]) -> dict[str, Value]:
        return self.secrets.mark_entries(dict(parameters))

    def erased(self, definition: Definition) -> Definition:
        """Return a copy of the definition that holds no secret."""
        root, given = definition.template, definition.parameters
        text = self.secrets.mask_source(definition.files[root])
        return Definition(
            root,
            {root: text, **self._erase_other_files(definition, {})},
            definition.environments,
            {
                kind: {k: self._number_for(v) for k, v in given[kind].items()}
                for kind in ("var", "env")
            },
            secrets={},
        )
