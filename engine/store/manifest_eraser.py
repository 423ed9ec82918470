"""What the store needs in order to erase a manifest's secrets. The wiring provides it."""

from collections.abc import Callable, Collection, Mapping
from typing import Protocol

from ..model.definition import Definition
from ..model.values import Scrubber, Value


class ManifestSecretSet(Protocol):
    """The secrets that have been found in a manifest so far."""

    @property
    def known(self) -> Collection[str]: ...
    def collect(self, value: Value, /) -> object: ...
    def find_in(self, value: Value, /) -> Value: ...
    def mask_value(self, value: Value, /) -> Value: ...
    def mark_entries(self, entries: dict[str, Value], /) -> Value: ...


class ManifestErasing(Protocol):
    """Collects the secrets in a manifest's definitions, and returns the definitions without them.

    It is the counterpart of `TemplateEraser`.
    """

    needed: bool

    @property
    def secrets(self) -> ManifestSecretSet: ...
    @property
    def scrubber(self) -> Scrubber: ...
    def learn(self, definition: Definition) -> None: ...
    def marked(self, parameters: Mapping[str, Value]) -> dict[str, Value]: ...
    def erased(self, definition: Definition) -> Definition: ...


NewManifestEraser = Callable[[], ManifestErasing]
