"""A sample plugin: Local::File keeps a text file, such as an inventory, on this machine."""

import os
import uuid
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from stackview.engine import (
    Custom,
    Existing,
    Observation,
    Pattern,
    Property,
    ResourceError,
    ResourceType,
    Schema,
    Step,
)

Properties = dict[str, Any]


class File(ResourceType):
    schema = Schema(
        description="A text file. One that is already there is never overwritten.",
        properties={
            "path": Property("string", required=True, constraints=[Custom("local.path")]),
            "content": Property("string", default="", update_allowed=True),
            "mode": Property(
                "string", default="600", update_allowed=True, constraints=[Pattern("[4-7][0-7]{2}")]
            ),
        },
        attributes={"size": "integer"},
    )

    def holds(self, properties: Properties) -> Iterable[str]:
        if isinstance(properties["path"], str):
            yield f"the file {properties['path']}"

    def summary(self, properties: Properties, attributes: Any) -> str:
        return str(properties["path"])

    def observe(self, existing: Existing) -> Observation:
        path = Path(existing.properties["path"])
        if not (existing.data.get("ours") and path.is_file()):
            return Observation("absent", reason="the file is gone")
        now = {
            "content": path.read_bytes().decode(errors="replace"),
            "mode": f"{path.stat().st_mode & 0o777:o}",
        }
        return Observation("sound", {k: v for k, v in now.items() if v != existing.properties[k]})

    def attributes(self, existing: Existing) -> Properties:
        return {"size": Path(existing.properties["path"]).stat().st_size}

    async def create(self, step: Step) -> None:
        path = step.properties["path"]
        if not step.data.get("ours"):
            if await step.call(os.path.lexists, path):
                raise ResourceError(f"{path} exists already")
            # Saved first: after a kill, the file is known to be ours to finish or to delete.
            step.data["ours"] = True
            await step.save()
        await self.update(step)

    async def update(self, step: Step) -> None:
        await step.call(_write, step.properties)

    async def delete(self, step: Step) -> None:
        if step.data.get("ours"):
            await step.call(Path(step.properties["path"]).unlink, missing_ok=True)
            step.data["ours"] = False

    async def release(self, step: Step, successor: Properties) -> bool:
        """A replacement is made before its predecessor goes, and may want the same path."""
        same_path: bool = successor["path"] == step.properties["path"]
        if same_path:
            await self.delete(step)
        return same_path

    async def restore(self, step: Step) -> None:
        await self.create(step)


def _write(properties: Properties) -> None:
    path = Path(properties["path"])
    draft = path.with_name(f".{uuid.uuid4()}")
    try:
        draft.touch(0o600, exist_ok=False)
        try:
            draft.write_bytes(properties["content"].encode())
            draft.chmod(int(properties["mode"], 8))
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise ResourceError(f"{path} cannot be written: {error.strerror}") from None


def _path_fault(value: str) -> str | None:
    return None if Path(value).is_absolute() else "it is not absolute"


def resource_mapping() -> dict[str, type[ResourceType]]:
    return {"Local::File": File}


def constraint_mapping() -> dict[str, Callable[[str], str | None]]:
    return {"local.path": _path_fault}
