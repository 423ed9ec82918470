"""Works out the template of an `OS::Heat::Stack`, and the site in which its members live."""

from collections.abc import Iterable
from copy import deepcopy

from ..clouds.sites import LOCAL_REGION, Sites
from ..language.remote_templates import may_hold_secret, remote_stack_properties
from ..language.sources import StackSources
from ..model.errors import CloudError, InvalidInput
from ..model.records import Record, is_within
from ..model.sites import Hop
from ..model.values import Unknown, Value, conceal, format_value, has_secret, has_unknown, reveal
from ..resources.containers import LOCATION, conceal_each_value
from ..resources.contract import Properties
from .scopes import Node


def take_template(node: Node, properties: Properties, sources: StackSources) -> Properties:
    """Set the node's `template`, and return the properties without that text.

    The text is not recorded or compared: the members' changes show what an edit does, and the text
    may hold the defaults of hidden parameters. Raises `InvalidInput`.
    """
    rest = dict(properties)
    text, node.template = rest.pop("template"), None
    if has_unknown(text):
        return rest
    node.template = sources.file_with_text(reveal(text))
    if node.template is None:
        if has_secret(text) and not sources.is_written_inline(reveal(text)):
            message = "a secret cannot be part of the template's text; pass it under 'parameters'"
            raise InvalidInput(node.spec.locate(["template"]).problem(message))
        node.template = sources.add_inline(reveal(text), node.scope.file, node.spec.name)
    declared = sources.template(node.template).parameters
    if isinstance(given := rest.get("parameters"), dict):
        hidden = (n for n in given if n in declared and declared[n].hidden and given[n] is not None)
        rest["parameters"] = given | {name: conceal(given[name]) for name in hidden}
    return rest


def conceal_templates(node: Node, properties: Properties, sources: StackSources) -> Properties:
    """Return a group's properties, with its members' template texts masked if they hold secrets."""
    if not any(may_hold_secret(p["template"]) for p in remote_stack_properties(properties)):
        return properties
    properties = deepcopy(properties)
    for member in [*remote_stack_properties(properties)]:
        if not sources.file_with_text(text := member["template"]):
            sources.add_inline(text, node.scope.file, node.spec.name)
        member["template"] = conceal(text)
    return properties


def locate_members(node: Node, properties: Properties, sites: Sites) -> Properties:
    """Set the node's `inner_site`, and return the properties with the `location` that names it.

    There is no location if the members live where the node does. While the context is unknown, so
    is the location, and the site is None. Raises `InvalidInput`.
    """
    context, node.inner_site = conceal_each_value(properties.get("context") or {}), None
    if has_unknown(context):
        return properties | {LOCATION: Unknown(node.path)}
    hop = Hop(**{name: value for name, value in reveal(context).items() if value})
    location: Value
    try:
        if sites.home.simulated:
            node.inner_site, location = node.scope.site, _assumed_location(hop, sites.may_assume)
        else:
            node.inner_site = site = sites.enter(node.scope.site, hop)
            location = "" if site.place == node.scope.site.place else site.place
    except CloudError as error:
        raise InvalidInput(node.spec.locate(["context"]).problem(str(error))) from None
    if not location:
        return properties
    is_secret = has_secret(context.get("region_name"))
    return properties | {LOCATION: conceal(location) if is_secret else location}


def rerouted_records(node: Node, records: Iterable[Record]) -> list[Record]:
    """Return the members of a remote stack that were recorded with another route to its site.

    Their credential may have been revoked since, so they must take the new route.
    """
    site = node.inner_site
    if site is None or not site.cloud:
        return []
    within = (r for r in records if r.path != node.path and is_within(r.path, node.path))
    return [r for r in within if r.site.place == site.place and r.site.route != site.route]


def _assumed_location(hop: Hop, may_assume: bool) -> str:
    """Return words for what the local cloud stands in for, or "" if that is its own region."""
    words = ["another cloud"] if hop.credential_secret_id else []
    if hop.region_name not in ("", LOCAL_REGION):
        words.append(f"the region {format_value(hop.region_name)}")
    if words and not may_assume:
        raise CloudError(
            f"the local cloud is only the region {LOCAL_REGION}, and cannot reach {words[0]}; "
            "in a rehearsal (--rehearse in a shell) it stands in for that"
        )
    return f"assumed: {', '.join(words)}" if words else ""
