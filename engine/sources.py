"""Reading templates and manifests from their files, and checking them without a stack."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from .model.definition import Definition
from .model.errors import Problem, Refused
from .model.inputs import Inputs, ManifestInputs
from .model.views import Form, Graph, Validation
from .settings import global_environments

if TYPE_CHECKING:
    from .clouds import Cloud
    from .manifests.modules.stack import StackEngine
    from .model.sketch import Sketch
    from .planning.type_catalog import TypeCatalog
    from .resources.registry import TypeRegistry


@dataclass(frozen=True)
class Sources:
    """Answers questions about a user's files. It opens no state."""

    config: Path
    warnings: list[Problem]
    types: Callable[[], TypeRegistry]
    # Checking a manifest reads the templates of its stacks through this.
    stacks: StackEngine

    def load(
        self, inputs: Inputs, base: Definition | None = None, in_use: Sequence[Definition] = ()
    ) -> Definition:
        """Read the inputs into a definition, in which they override `base`.

        `in_use` are the definitions that the stack's resources were made from, if not just `base`.
        """
        from .language.file_search import FileSearch
        from .language.heat_client import keep_stored_whitespace
        from .language.indented_sections import check_indentation
        from .language.loading import load_definition, reread_mapped_templates

        if inputs.existing and base is None:
            raise Refused("--existing needs a stack's name")
        if inputs.template is None and base is None:
            raise Refused("a template is needed")
        shared = [] if base else global_environments(self.config)
        definition = load_definition(
            inputs.template,
            [*shared, *inputs.environments],
            inputs.parameters,
            inputs.parameter_files,
            inputs.allow_urls,
            reread_mapped_templates(base) if base and inputs.reread else base,
            inputs.text,
            self.warnings if inputs.split_parameter else None,
            FileSearch.checked(inputs.search_dirs, inputs.url_dirs),
        )
        held = in_use or ([base] if base else [])
        self.warnings.extend(check_indentation(definition, held))
        return keep_stored_whitespace(definition, held)

    def validate(self, inputs: Inputs | ManifestInputs) -> Validation:
        if isinstance(inputs, ManifestInputs):
            from .manifests.language.loading import load_manifest
            from .manifests.preview import validate_manifest

            return validate_manifest(load_manifest(inputs), self.stacks)[0]
        from .planning.validation import validate

        return validate(self.load(inputs), self.types())

    def sketch(
        self, inputs: Inputs | ManifestInputs, load: Callable[[Inputs], Definition]
    ) -> Sketch:
        """Return the problems and the partial graph of the inputs. `load` reads a template."""
        from .planning.sketch import sketch_template

        if isinstance(inputs, Inputs):
            return sketch_template(lambda: load(inputs), self.types())
        from .manifests.language.loading import load_manifest
        from .manifests.preview import validate_manifest
        from .manifests.sketch import sketch_manifest

        found, manifest, _ = validate_manifest(definition := load_manifest(inputs), self.stacks)
        return sketch_manifest(definition, found, manifest)

    def graph(self, definition: Definition) -> Graph:
        from .planning.validation import graph

        return graph(definition, self.types())

    def form(self, definition: Definition, cloud: Cloud) -> Form:
        """Return a field for each of the template's parameters, with choices from the cloud."""
        from .planning.forms import build_form

        return build_form(definition, self.types(), cloud)

    def type_catalog(self, environments: Sequence[Path | str], name: str = "") -> TypeCatalog:
        """Return the types as these environments map them. `name` may be a template's path."""
        from .language.file_keys import TEMPLATE_SUFFIXES
        from .planning.type_catalog import TypeCatalog

        if name.endswith(TEMPLATE_SUFFIXES):
            return TypeCatalog(self.load(Inputs(name, environments)), self.types(), name)
        empty = Inputs("types", environments, text="heat_template_version: 2021-04-16")
        return TypeCatalog(self.load(empty), self.types())
