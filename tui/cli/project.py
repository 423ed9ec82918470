"""The commands that look across the whole project: find and used-by."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import click

from stackview.engine import Engine, StackviewError, counted

from .. import project_wording as wording
from .failures import FAILED
from .options import open_engine
from .output import Line, Styled, print_error, print_line, print_result, table, titled_table, warn
from .trees import tree_rows

if TYPE_CHECKING:
    from stackview.engine import ObjectOwner, ProjectSnapshot, Use


def _owner_json(owner: "ObjectOwner | None", ours: Sequence[str]) -> dict[str, str | None]:
    """Return an owner's keys. A stack of Heat's has its prefix if one of ours has its name."""
    if owner is None:
        return {"stack": None, "resource": None}
    return {
        "stack": owner.address if owner.stack in ours else owner.stack,
        "resource": owner.resource,
    }


def _use_json(use: "Use", ours: Sequence[str]) -> dict[str, Any]:
    user = _owner_json(use.by, ours) | {"kind": use.kind, "id": use.id, "name": use.name}
    return _owner_json(use.used, ours) | {"by": user}


def _fail_if_incomplete(snapshot: "ProjectSnapshot", what: str) -> None:
    """Exit with status 1 if an empty answer may only be due to what could not be read."""
    if snapshot.unread:
        print_error(f"{what} among what could be read, and the rest is not known")
        click.get_current_context().exit(FAILED)


@click.command()
@click.argument("text")
def find(text: str, as_json: bool) -> None:
    """Find the project's objects by TEXT, and show the stack and resource that own each.

    TEXT is an IP or MAC address, the first four or more characters of an id, or a part of a name.
    An image, a flavor, a key pair or a host finds the servers that use it. A real cloud tells only
    admins a server's host. Case is ignored, and secrets and metadata are not searched.

    It exits 1 if nothing matches and part of the project could not be read.

    \b
    stackview find 10.0.0.50
    stackview find m1.large --os-cloud prod
    """
    if not text.strip():
        raise click.BadParameter("it is empty", param_hint="TEXT")
    engine = open_engine()
    snapshot = engine.project.read()
    found, ours = snapshot.find(text), engine.stack_names()
    warn(wording.unread_notes(snapshot))
    result = [
        _owner_json(o.owner, ours) | {"kind": o.kind, "id": o.id, "name": o.name} for o in found
    ]
    rows = []
    for item in found:
        label, value = snapshot.matched_by(item, text)
        match = f"{label} {value}" if label not in ("name", "id", "resource") else ""
        rows.append((wording.owner_in_words(item), item.kind, item.name, item.id, match))
    heading = ("OWNER", "KIND", "NAME", "ID", "MATCH" * any(row[-1] for row in rows))
    print_result(as_json, result, titled_table(heading, rows) if found else ())
    if not found:
        _fail_if_incomplete(snapshot, "nothing matches")
        note = f"; note that {wording.HIDDEN_HOSTS}" * snapshot.hides_hosts
        print_line(f"Nothing on {engine.cloud_label} matches{note}.", err=True)


@click.command("used-by")
@click.argument("name", required=False)
@click.argument("resource", required=False)
def used_by(name: str | None, resource: str | None, as_json: bool) -> None:
    """Show which other stacks and unowned objects use the stack NAME, or its RESOURCE.

    Without NAME, it draws the graph between all the stacks. It exits 1 if it finds no user and part
    of the project could not be read.

    \b
    stackview used-by
    stackview used-by backbone subnet
    """
    engine = open_engine()
    if name is None:
        snapshot = engine.project.read()
        uses = [use for found in snapshot.uses.values() for use in found]
        lines = _graph_lines(snapshot)
    else:
        stack = engine.show(name)
        path = resource and engine.describe(name, resource).resource.path
        snapshot = engine.project.read(
            engine.binding_for(stack.address) if stack.kind.on_cloud else None
        )
        uses = snapshot.used_by(stack.address, path)
        lines = _user_lines(uses)
    warn(wording.unread_notes(snapshot))
    ours = engine.stack_names()
    listed = [_use_json(use, ours) for use in uses]
    edges = sorted({(use["by"]["stack"], use["stack"]) for use in listed if use["by"]["stack"]})
    print_result(as_json, {"edges": edges, "uses": listed, "unread": snapshot.unread}, lines)
    if not uses:
        _fail_if_incomplete(snapshot, "no use from outside is found")
        what = "it" if name else "any stack"
        print_line(f"No other stack and no unowned object uses {what}.", err=True)


def _user_lines(uses: Sequence["Use"]) -> Iterator[Line]:
    by_resource = wording.users_by_resource(uses)
    rows = [
        (path * (not n), user)
        for path, users in by_resource.items()
        for n, user in enumerate(users)
    ]
    yield from titled_table(("RESOURCE", "USED BY"), rows) if rows else ()


def _graph_lines(snapshot: "ProjectSnapshot") -> Iterator[Line]:
    """Draw each stack below one that it uses."""
    needs, rows = wording.stack_graph(snapshot.uses), []
    for stack, guides, _ in tree_rows(needs):
        notes = []
        for used in needs[stack]:
            own = (use for use in snapshot.uses[used] if use.by and use.by.address == stack)
            notes.append(f"uses {used}: {', '.join(wording.users_by_resource(own))}")
        if unowned := wording.count_unowned_users(snapshot.used_by(stack)):
            notes.append(f"used by {counted(unowned, 'unowned object')}")
        rows.append(([Styled(guides, "dim"), stack], Styled("; ".join(notes), "dim")))
    yield from table(rows)


def outside_user_lines(engine: Engine, name: str, path: str) -> Iterator[Line]:
    """Yield the section of `show` that lists a resource's users from outside its stack."""
    try:
        uses, unread = engine.project.users_of(engine.show(name), path)
    except StackviewError as error:
        uses, unread = [], {"the project": str(error)}
    if uses or unread:
        yield from ("", Styled("Used from outside by", "bold"))
    users = (user for found in wording.users_by_resource(uses).values() for user in found)
    yield from (f"  {user}" for user in dict.fromkeys(users))
    if unread:
        yield Styled(f"  not known in full: {', '.join(unread)} could not be read", "yellow")
