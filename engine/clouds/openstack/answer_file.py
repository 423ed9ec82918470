"""Keeps some of a real cloud's answers in a file, for forecasts after a start without the cloud."""

import hashlib
import json
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from ...model.atomic_write import write_atomically
from ...model.cloud_binding import CloudBinding
from ...model.errors import CloudError
from ...model.values import Scrubber
from ...placement import Allocation, Fleet, HostClaim, Provider, SchedulerConfig
from .errors import ApiError, MissingService
from .read_cache import DatedAnswers

_FORMAT = 1
_KEEP_SECONDS = 30 * 24 * 3600
# Users write what they like in these fields, and no verdict depends on them.
_FREE_TEXT = {"description", "public_key", "metadata", "OS-EXT-SRV-ATTR:user_data", "fault"}
_FREE_TEXT |= {"adminPass", "connection_info", "extra_dhcp_opts", "locations", "direct_url"}
_FleetParts = tuple[list[Provider], dict[str, Allocation], dict[str, HostClaim], SchedulerConfig]


@dataclass(frozen=True)
class AnswerFile:
    """An owner-only file of answers. One that cannot be read or written counts as empty."""

    path: Path

    @classmethod
    def named(cls, folder: Path, *identity: object) -> "AnswerFile":
        return cls(folder / f"{hashlib.sha256(repr(identity).encode()).hexdigest()[:16]}.json")

    def _read(self) -> dict[str, Any]:
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            saved, since = json.loads(self.path.read_bytes()), time.time() - _KEEP_SECONDS
            if saved["format"] == _FORMAT:
                recent = {key: one for key, one in saved["answers"].items() if one[0] > since}
                return {"binding": saved["binding"], "answers": recent}
        return {"binding": None, "answers": {}}

    def load(self) -> tuple[CloudBinding, DatedAnswers] | None:
        """Return the cloud that gave the answers, and the answers, or None if there are none."""
        saved = self._read()
        with suppress(ValueError, LookupError, TypeError, AttributeError):
            answers = {key: (at, _decode(*how)) for key, (at, *how) in saved["answers"].items()}
            return (CloudBinding.parse(saved["binding"]), answers) if answers else None
        return None

    def save(self, binding: str, answers: DatedAnswers, secrets: Scrubber) -> None:
        """Add answers to the file, and drop each, old or new, that holds one of the secrets."""
        saved = self._read()
        kept = saved["answers"] if saved["binding"] == binding else {}
        for key, (read_at, value) in answers.items():
            kept.pop(key, None)
            with suppress(ValueError):
                kept[key] = [read_at, *_encode(value)]
        texts = {key: json.dumps(entry[2:], ensure_ascii=False) for key, entry in kept.items()}
        kept = {key: kept[key] for key, text in texts.items() if secrets.scrub(text) == text}
        text = json.dumps({"format": _FORMAT, "binding": binding, "answers": kept})
        with suppress(OSError):
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_atomically(self.path, text, replace=True, private=True)
            for other in self.path.parent.glob("*.json"):
                if other.stat().st_mtime < time.time() - _KEEP_SECONDS and other != self.path:
                    other.unlink()


@cache
def _fleet_format() -> TypeAdapter[_FleetParts]:
    return TypeAdapter(_FleetParts)


def _without_free_text(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: type(value)() if key in _FREE_TEXT else value for key, value in fields.items()}


def _encode(value: Any) -> tuple[str, Any]:
    """Return an answer's kind, and its content as JSON data. Raises `ValueError` if it has none."""
    if isinstance(value, Fleet):
        parts = [*value.providers.values()], {**value.allocations}, {**value.claims}, value.config
        data = _fleet_format().dump_python(parts, mode="json", warnings=False)
        if _fleet_format().validate_python(data) != parts:
            raise ValueError("the fleet would not be read back as it is")
        return "fleet", data
    if isinstance(value, ApiError):
        return "status", value.status  # Its message may quote what was asked for.
    if isinstance(value, CloudError):
        return "missing" if isinstance(value, MissingService) else "error", str(value)
    if isinstance(value, tuple):
        return "versions", value[1:]
    if isinstance(value, bool):
        return "flag", value
    return "body", value.json(object_hook=_without_free_text)


def _decode(kind: str, data: Any) -> object:
    from requests import Request, Response

    match kind:
        case "fleet":
            return Fleet(*_fleet_format().validate_python(data))
        case "status":
            return ApiError(f"the cloud refused to answer (HTTP {data})", data)
        case "missing" | "error":
            return (MissingService if kind == "missing" else CloudError)(data)
        case "versions":
            return None, *(version and tuple(version) for version in data)
        case "flag":
            return bool(data)
    response = Response()
    response.status_code, response.request = 200, Request("GET", "http://saved/").prepare()
    response._content = json.dumps(data).encode()
    return response
