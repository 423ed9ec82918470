"""`stackview cloud set`, `add`, `remove` and `act`: change the local cloud's objects by hand."""

import json
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import click

from ..project_wording import owner_in_words
from .options import open_engine, yes_option
from .output import print_result
from .prompts import confirm

if TYPE_CHECKING:
    from stackview.engine import ProjectObject


def _parse_fields(_: click.Context, __: click.Parameter, given: Sequence[str]) -> dict[str, Any]:
    """Parse FIELD=VALUE arguments. A value is JSON if it can be, and otherwise text."""
    fields = {}
    for number, text in enumerate(given, 1):
        field, equals, value = text.partition("=")
        if not (field and equals):
            raise click.BadParameter(f"number {number} has no '='")
        try:
            fields[field] = value if field in ("name", "description") else json.loads(value)
        except (ValueError, RecursionError):
            if value.startswith(("[", "{")):
                raise click.BadParameter(f"the value of {field} is not valid JSON") from None
            fields[field] = value
    return fields


def _fields_argument(required: bool = False) -> Callable[[Callable[..., Any]], Any]:
    return click.argument(
        "fields", nargs=-1, required=required, metavar="FIELD=VALUE...", callback=_parse_fields
    )


def _in_words(item: "ProjectObject") -> str:
    return f"{item.kind} {item.name or item.id}, of {owner_in_words(item)}"


def _report(verb: str, item: "ProjectObject", as_json: bool) -> None:
    result = {"kind": item.kind, "id": item.id, "name": item.name}
    print_result(as_json, result, [f"{verb} {item.kind} {item.id}."])


@click.command("set")
@click.argument("target", metavar="OBJECT")
@_fields_argument(required=True)
@yes_option
def set_fields(target: str, fields: dict[str, Any], yes: bool, as_json: bool) -> None:
    """Change an object of the local cloud by hand.

    Its stack is not told, so `stackview check` finds drift. OBJECT is an id, a name or
    STACK/RESOURCE. Fields have the names of OpenStack's API, and a value is JSON or else text.

    \b
    stackview cloud set shop/web name=renamed 'metadata={"owner": "me"}'
    """
    edits = open_engine().edit_cloud()
    if not yes:
        confirm(f"Change {', '.join(fields)} of {_in_words(edits.find(target))}?")
    _report("Changed", edits.set(target, fields), as_json)


@click.command()
@click.argument("kind")
@_fields_argument()
@yes_option
def add(kind: str, fields: dict[str, Any], yes: bool, as_json: bool) -> None:
    """Add an object that no stack owns to the local cloud.

    KIND is such as volume or security_group_rule. Fields have the names of OpenStack's API. One
    such as security_group_id takes an id, a name or STACK/RESOURCE.

    \b
    stackview cloud add volume name=scratch size=1
    """
    edits = open_engine().edit_cloud()
    if not yes:
        confirm(f"Add a {kind} to the local cloud?")
    _report("Added", edits.add(kind, fields), as_json)


@click.command()
@click.argument("target", metavar="OBJECT")
@yes_option
def remove(target: str, yes: bool, as_json: bool) -> None:
    """Delete an object of the local cloud by hand.

    Its stack is not told, so `stackview check` finds drift. OBJECT is an id, a name or
    STACK/RESOURCE. An object that is in use is refused, as on a real cloud.
    """
    edits = open_engine().edit_cloud()
    if not yes:
        confirm(f"Delete {_in_words(edits.find(target))}?")
    _report("Deleted", edits.remove(target), as_json)


@click.command()
@click.argument("target", metavar="OBJECT")
@click.argument("action")
@_fields_argument()
@yes_option
def act(target: str, action: str, fields: dict[str, Any], yes: bool, as_json: bool) -> None:
    """Carry out an action on an object of the local cloud.

    OBJECT is an id, a name or STACK/RESOURCE. If you give an ACTION that it does not have, its
    actions are listed.

    \b
    stackview cloud act shop/web attach_volume volume_id=scratch
    """
    edits = open_engine().edit_cloud()
    if not yes:
        confirm(f"Carry out {action} on {_in_words(edits.find(target))}?")
    _report("Changed", edits.act(target, action, fields), as_json)
