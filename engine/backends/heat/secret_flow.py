"""Working out which of a Heat stack's values are secret.

Heat masks hidden parameters, but not the values made from them. This module follows them through
the templates as written, and masks when in doubt.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from ...language.heat_client import looks_like_template
from ...language.reader import parse
from ...language.secrecy import (
    MIN_DISTINCTIVE_LENGTH,
    SecretTexts,
    marked_texts,
    may_have_hidden_parameter,
    merge_secrets,
)
from ...model import limits
from ...model.errors import InvalidInput
from ...model.values import MASK, Scrubber, Secret, Value, has_secret
from ...store.heat_secrets import RememberedSecrets

_SECRET_NAME = re.compile(
    r"pass|secret|private_key|token|payload|user_?data|signal|_url|curl", re.I
)
_GENERATORS = ("OS::Heat::RandomString", "AWS::CloudFormation::WaitConditionHandle")
_MEMBER_KEYS = {"OS::Heat::ResourceGroup": "resource_def", "OS::Heat::AutoScalingGroup": "resource"}
# Types whose attributes may repeat any of their properties, under another name.
_ECHOING = ("OS::Heat::", "AWS::CloudFormation::")
# Types whose id is the value of a property.
_ID_PROPERTIES = {
    "OS::Nova::KeyPair": "name",
    "OS::Swift::Container": "name",
    "OS::Nova::Flavor": "flavorid",
}
_NESTING_TYPES = ("OS::Heat::ResourceChain", "AWS::CloudFormation::Stack", "OS::Heat::Stack")


def get_entry(data: Value, name: str) -> Value:
    """Return a map's value under a key as HOT or as CloudFormation spells it, or None."""
    return data.get(name, data.get(name.title())) if isinstance(data, dict) else None


def get_section(data: Value, name: str) -> dict[str, Value]:
    """Return the map that `get_entry` finds, or an empty one if it finds anything else."""
    found = get_entry(data, name)
    return found if isinstance(found, dict) else {}


def may_have_secrets(text: str) -> bool:
    """Return whether a stack's templates may hold secrets. It is quick, and may wrongly say yes."""
    generated = any(name in text for name in (*_GENERATORS, "Handle", "KeyPair", "AccessKey"))
    return generated or may_have_hidden_parameter(text) or bool(_SECRET_NAME.search(text))


@dataclass(frozen=True)
class HeatDocuments:
    """The template, environment and files that Heat keeps for a stack."""

    template: dict[str, Value] = field(repr=False)
    environment: dict[str, Value] = field(repr=False)
    files: dict[str, str] = field(repr=False)
    # What was secret in the stack's earlier definitions.
    remembered: RememberedSecrets = field(default_factory=RememberedSecrets)
    _parsed: dict[str, Value] = field(default_factory=dict, repr=False, compare=False)

    def parsed(self, name: str) -> Value:
        if name not in self._parsed:
            try:
                self._parsed[name] = parse(self.files[name], name, [])
            except InvalidInput:
                self._parsed[name] = None
        return self._parsed[name]

    @cached_property
    def secret_flow(self) -> "SecretFlow":
        return SecretFlow(self, self.template, self.secret_parameters(""))

    def secret_parameters(self, file: str) -> list[str]:
        """Return the secret parameters of a nested template or, for "", of the root template."""
        return list(self._secret.get(file, ()))

    @cached_property
    def _secret(self) -> dict[str, SecretTexts]:
        """The parameters that are or were secret, by file, with the values that Heat reveals."""
        long = [text for text in self.remembered.values if len(text) >= MIN_DISTINCTIVE_LENGTH]
        scrubber = Scrubber([Secret(long)])
        found: dict[str, SecretTexts] = {}
        for file, name, spec in self._parameters():
            sections = ("parameter_defaults",) if file else ("parameters", "parameter_defaults")
            values = [get_section(self.environment, which).get(name) for which in sections]
            values = [value for value in (*values, get_entry(spec, "default")) if value != MASK]
            if (
                _is_hidden(spec)
                or _remembered_name(file, name) in self.remembered.parameters
                or has_secret(scrubber.mark(values))
            ):
                texts = marked_texts({name: Secret(values)}).get(name, [])
                found.setdefault(file, {})[name] = texts
        return found

    def _parameters(self) -> Iterator[tuple[str, str, Value]]:
        nested = (name for name, text in self.files.items() if looks_like_template(text))
        for file in ("", *nested):
            template = self.parsed(file) if file else self.template
            yield from ((file, *entry) for entry in get_section(template, "parameters").items())

    @property
    def secret_texts(self) -> SecretTexts:
        return merge_secrets(*self._secret.values())

    @property
    def secret_names(self) -> frozenset[str]:
        """The names of the secret parameters, in the form that `RememberedSecrets` stores."""
        return frozenset(_remembered_name(f, n) for f, names in self._secret.items() for n in names)

    @property
    def secret_values(self) -> frozenset[str]:
        return self.remembered.values.union(*self.secret_texts.values())


def _is_hidden(spec: Value) -> bool:
    """Return whether a parameter is hidden. As in Heat, any text hides it, even "false"."""
    if not isinstance(spec, dict):
        return False
    return bool(spec.get("hidden")) or str(spec.get("NoEcho")).lower() == "true"


def _remembered_name(file: str, parameter: str) -> str:
    """Return the name under which a secret parameter is remembered.

    The file's folder is left out, since each client spells it differently.
    """
    return f"{file.rpartition('/')[2]}/{parameter}" if file else parameter


class SecretFlow:
    """Tells which expressions and attributes in one template are made from a secret."""

    def __init__(
        self,
        documents: HeatDocuments,
        template: Value,
        tainted: Collection[str] = (),
        depth: int = 0,
        member: Value = None,
        outer: "SecretFlow | None" = None,
    ) -> None:
        """Trace the secrets in a template. `tainted` names its secret parameters.

        For a group, `member` is the resource definition that all members share. Its functions are
        traced in `outer`, the flow of the template that holds the group.
        """
        self._documents, self._template, self._depth = documents, template, depth
        self._member, self._outer = member, outer
        self._parameters = {*tainted}
        self._known: dict[tuple[str, str | None], bool] = {}

    def definition(self, resource: str) -> Value:
        return self._member or get_section(self._template, "resources").get(resource)

    def type_of(self, resource: str) -> str:
        name = str(get_entry(self.definition(resource), "type"))
        registry = get_section(self._documents.environment, "resource_registry")
        own = get_section(get_section(registry, "resources"), resource)
        for _ in range(limits.NESTING_DEPTH):
            mapped = own.get(name, registry.get(name))
            name = mapped if isinstance(mapped, str) else name
        return name

    def _secret_properties(self, resource: str) -> list[str]:
        properties = get_entry(self.definition(resource), "properties")
        written = properties if isinstance(properties, dict) else {}
        return [name for name, value in written.items() if self.uses_secret({name: value})]

    def nested_scope(self, resource: str) -> "SecretFlow | None":
        """Return the flow inside a nested template or a group, or None if it cannot be told."""
        kind, documents, depth = self.type_of(resource), self._documents, self._depth + 1
        if depth > limits.NESTING_DEPTH:
            return None
        if kind in documents.files and (template := documents.parsed(kind)):
            tainted = [*self._secret_properties(resource), *documents.secret_parameters(kind)]
            return SecretFlow(documents, template, tainted, depth)
        member = get_section(self.definition(resource), "properties").get(
            _MEMBER_KEYS.get(kind, "")
        )
        if isinstance(get_entry(member, "type"), str):
            return SecretFlow(documents, None, (), depth, member, self)
        return None

    def scope_at(self, path: str) -> "SecretFlow | None":
        """Return the flow of the template that holds the resource at this path, if it is known."""
        scope: SecretFlow | None = self
        for name in path.split("/")[:-1]:
            scope = scope.nested_scope(name) if scope else None
        return scope

    def has_secret_id(self, resource: str) -> bool:
        written = self.definition(resource)
        source = _ID_PROPERTIES.get(self.type_of(resource), "")
        return self.uses_secret(
            [get_section(written, "properties").get(source), get_entry(written, "external_id")]
        )

    def is_secret_output(self, name: str) -> bool:
        return self.uses_secret(get_section(self._template, "outputs").get(name))

    def is_secret_attribute(self, resource: str, name: str | None) -> bool:
        """Return whether a resource's attribute may hold a secret.

        `name` is None to ask about any attribute, and "" to ask about what `get_resource` gives.
        """
        if (resource, name) not in self._known:
            # Assume a secret while tracing, so that a template with a cycle does not recurse.
            self._known[resource, name] = True
            self._known[resource, name] = self._trace_attribute(resource, name)
        return self._known[resource, name]

    def _trace_attribute(self, resource: str, name: str | None) -> bool:
        kind, inner = self.type_of(resource), self.nested_scope(resource)
        if inner and inner._member:
            if name in ("", "removed_rsrc_list", "current_size"):
                return False
            if name in ("refs", "refs_map"):
                return inner.is_secret_attribute("0", "")
            indirect = name is None or name.startswith(("resource.", "attributes", "outputs"))
            return inner.is_secret_attribute("0", None if indirect else name)
        if inner:
            if name is None or name.startswith("resource."):
                names = get_section(inner._template, "resources")
                return bool(inner._parameters) or any(
                    inner.is_secret_attribute(n, None) for n in names
                )
            return inner.is_secret_output(name or "OS::stack_id")
        if kind in _GENERATORS or self.definition(resource) is None:
            return True
        if name == "":
            return self.has_secret_id(resource)
        if kind in _NESTING_TYPES or kind in _MEMBER_KEYS or not kind.startswith(("OS::", "AWS::")):
            return True
        tainted = self._secret_properties(resource)
        if name is None or name == "show":
            return bool(tainted) or kind.endswith(("KeyPair", "AccessKey", "Secret", "Handle"))
        echoed = name in tainted or (bool(tainted) and kind.startswith(_ECHOING))
        return echoed or bool(_SECRET_NAME.search(name))

    def uses_secret(self, written: Value) -> bool:
        """Return whether an expression, as the template writes it, may give a secret."""
        if self._outer:
            return self._outer.uses_secret(written)
        if isinstance(written, list):
            return any(map(self.uses_secret, written))
        if not isinstance(written, Mapping):
            return False
        return any(
            self._call_returns_secret(key, value) or self.uses_secret(value)
            for key, value in written.items()
        )

    def _call_returns_secret(self, function: str, arguments: Value) -> bool:
        first, *rest = arguments if isinstance(arguments, list) and arguments else [arguments]
        if function not in ("get_param", "Ref", "get_resource", "get_attr", "Fn::GetAtt"):
            return False
        if not isinstance(first, str):
            return function != "get_param" or bool(self._parameters)
        if function == "get_param" or (function == "Ref" and not self.definition(first)):
            return first in self._parameters
        if function in ("Ref", "get_resource"):
            return self.is_secret_attribute(first, "")
        return self.is_secret_attribute(
            first, rest[0] if rest and isinstance(rest[0], str) else None
        )
