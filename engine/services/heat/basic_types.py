"""Heat's small types that need no cloud: values, random strings, delays and test resources."""

import random
import secrets
import string
from collections.abc import Collection, Iterable, Mapping

from ...model.errors import ResourceError
from ...model.plan_inputs import Observation
from ...model.properties import to_type
from ...model.values import (
    Secret,
    Unknown,
    Value,
    conceal,
    format_value,
    has_secret,
    has_unknown,
    reveal,
)
from ...resources.contract import Consequence, Properties, PropertyError
from ...resources.object_type import BuiltInType
from ...resources.step import Existing, Step

_CHARACTERS = {
    "lettersdigits": string.ascii_letters + string.digits,
    "letters": string.ascii_letters,
    "lowercase": string.ascii_lowercase,
    "uppercase": string.ascii_uppercase,
    "digits": string.digits,
    "hexdigits": string.digits + "ABCDEF",
    "octdigits": string.octdigits,
}
_VALUE_TYPES = {"comma_delimited_list": "list", "json": "map"}


class NoneResource(BuiltInType):
    """Takes any properties and creates nothing."""

    name = "OS::Heat::None"
    pure = True


class StoredValue(BuiltInType):
    """Gives its `value` property back as an attribute."""

    name = "OS::Heat::Value"
    pure = heat_validates_check = True

    def check(self, properties: Properties) -> Iterable[PropertyError]:
        value, kind = properties["value"], reveal(properties.get("type"))
        if isinstance(kind, str) and not isinstance(value, Unknown):
            try:
                to_type(_VALUE_TYPES.get(kind, kind), reveal(value))
            except ValueError as expected:
                yield ["value"], f"expected {expected}, not {format_value(value)}"

    def foresee(self, properties: Properties) -> dict[str, Value]:
        # As in Heat, the type checks the value but does not convert it.
        return {"value": properties["value"]}

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        return "" if has_secret(attributes["value"]) else format_value(attributes["value"], 40)


class RandomString(BuiltInType):
    """Generates a string once, and keeps it as a secret."""

    name = "OS::Heat::RandomString"
    pure = True
    reference_attribute = "value"

    def check(self, properties: Properties) -> Iterable[PropertyError]:
        plain = reveal(properties)
        if not has_unknown(plain) and not all(alphabet for alphabet, _ in _alphabets(plain)):
            yield ["character_sequences"], "a sequence must not be empty"

    def attributes(self, existing: Existing) -> dict[str, Value]:
        return {"value": conceal(existing.data.get("value"))}

    async def create(self, step: Step) -> None:
        alphabets = _alphabets(step.properties) or [(_CHARACTERS["lettersdigits"], 0)]
        chosen = [secrets.choice(alphabet) for alphabet, least in alphabets for _ in range(least)]
        every = sorted({character for alphabet, _ in alphabets for character in alphabet})
        chosen += (secrets.choice(every) for _ in range(step.properties["length"] - len(chosen)))
        secrets.SystemRandom().shuffle(chosen)
        step.data["value"] = Secret("".join(chosen))


def _alphabets(properties: Properties) -> list[tuple[str, int]]:
    """Return each set of characters that a random string draws on, and how many it must take."""
    classes = [(_CHARACTERS[c["class"]], c["min"]) for c in properties["character_classes"]]
    return classes + [(s["sequence"], s["min"]) for s in properties.get("character_sequences", [])]


class TestResource(BuiltInType):
    """A resource that waits and fails on request, for trying out templates and the engine.

    `client_name` and `entity_name` are ignored. Heat polls that client and discards the answer.
    """

    name = "OS::Heat::TestResource"
    makes_cloud_calls = False

    def consequence(self, name: str, before: Properties, after: Properties) -> Consequence:
        if name == "value" and after["update_replace"]:
            return Consequence(True, certain=not has_unknown(after["update_replace"]))
        return super().consequence(name, before, after)

    def foresee(self, properties: Properties) -> dict[str, Value]:
        # As in Heat, an update to empty text leaves the output as it was.
        return {"output": properties["value"]} if reveal(properties["value"]) != "" else {}

    def attributes(self, existing: Existing) -> dict[str, Value]:
        emptied = existing.properties.get("value") == ""
        return {"output": existing.data.get("value", "")} if emptied else {}

    def affected_attributes(self, changed: Collection[str]) -> Collection[str]:
        return ()

    def observe(self, existing: Existing) -> Observation:
        if existing.data.get("failed"):
            return Observation("broken", reason="it was told to fail")
        return super().observe(existing)

    async def create(self, step: Step) -> None:
        await self._work(step, "create")

    async def update(self, step: Step) -> None:
        await self._work(step, "update")

    async def delete(self, step: Step) -> None:
        await self._work(step, "delete")

    async def _work(self, step: Step, action: str) -> None:
        """Wait, and fail if told to. A negative time means for ever."""
        waits = step.properties.get("action_wait_secs", {})
        seconds = float(waits.get(action, step.properties.get("wait_secs", 0)))
        if action == "update" and "value" not in step.changed:
            seconds = 0
        while seconds < 0:
            await step.sleep(60)
        if seconds:
            await step.sleep(seconds)
        step.data["failed"] = step.properties.get("fail", False) and action != "delete"
        if step.data["failed"]:
            raise ResourceError(f"the test resource {step.path} failed, as it was told to")
        if step.properties.get("value"):
            step.data["value"] = step.marked["value"]


class Delay(BuiltInType):
    """Waits for a while in each of the actions that its `actions` property lists."""

    name = "OS::Heat::Delay"
    pure = only_waits = True

    async def create(self, step: Step) -> None:
        await _delay(step, "CREATE")

    async def delete(self, step: Step) -> None:
        await _delay(step, "DELETE")

    async def suspend(self, step: Step) -> None:
        await _delay(step, "SUSPEND")

    async def resume(self, step: Step) -> None:
        await _delay(step, "RESUME")


async def _delay(step: Step, action: str) -> None:
    given = step.properties
    jitter = given["max_jitter"] * given["jitter_multiplier"] * random.random()
    if action in given["actions"] and (seconds := given["min_wait"] + jitter):
        step.report(f"waiting {seconds:.1f} s")
        await step.sleep(seconds)
