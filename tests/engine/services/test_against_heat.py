"""Real Heat and stackview create the same template on the real services, one after the other.

There is one template for each family of types, made of the examples in their specs. The objects
and the attributes must agree, but for what differs between any two runs.
"""

import json
import re
from collections import defaultdict
from copy import deepcopy

import pytest
from bench import attr, hot, resource
from heat_stack import HeatStack
from image_server import served_image
from sample_stacks import SPECS, STACKS
from spec_examples import ExampleWriter

from stackview.engine.clouds.kinds import require_kind
from stackview.engine.resources.registry import TypeRegistry

pytestmark = [pytest.mark.peer, pytest.mark.timeout(1200)]
TYPES = TypeRegistry()

# The types that Heat 2025.1 cannot create on these services, and why.
HEAT_CANNOT = {
    "OS::Neutron::VPNService": "Heat waits for a status that only the first connection brings",
    "OS::Neutron::IPsecSiteConnection": "it needs a VPNService",
    "OS::Octavia::Quota": "Heat passes the limits to Octavia's client in a way that it refuses",
}
# Changes to the examples, without which Heat cannot create or delete them. None removes.
FOR_HEAT = {
    # Heat sets these while the download runs, which at times writes the image back without them.
    "OS::Glance::WebImage": {"extra_properties": {}},
    "OS::Keystone::Domain": {"enabled": False},
    "OS::Neutron::Trunk": {"admin_state_up": True},
    "OS::Nova::Quota": {"injected_files": None},
}
# The commonest types are compared only where another needs them, which saves minutes.
COMMON = {definition["type"] for stack in STACKS.values() for definition in stack.values()}
# The differences that are meant, by the type and the field or attribute, and why.
MEANT = {
    ("OS::Heat::Stack", "stack_name"): "each generates a name of its own",
    ("OS::Manila::Share", "share_server_id"): "Heat gives a null as the text `None`",
}
# By type: how to tell that an object, which Heat has called complete, has stopped changing.
SETTLED = {
    "OS::Glance::WebImage": lambda image: "os_glance_import_task" not in image,
    "OS::Manila::Share": lambda share: share["access_rules_status"] == "active",
    # Octavia makes a balancer active only after the child that changed.
    "OS::Octavia::LoadBalancer": lambda balancer: balancer["provisioning_status"] == "ACTIVE",
}
ID = re.compile(r"[0-9a-f]{8}([-_]?[0-9a-f]{4}){3}[-_]?[0-9a-f]{12}")
ADDRESS = re.compile(r".*_address|hostname|fqdn")
# The fields whose values the services choose anew each time.
CHOSEN = re.compile(
    r"(created|updated)(_at)?|.*timestamp|revision_number|standard_attr_id|mac_address|serial"
    r"|provider:segmentation_id"
)


def family_templates():
    """Return the resources of each family's template."""
    families = defaultdict(list)
    for name, spec in SPECS.items():
        # `aws/test_vpc.py` compares AWS's types, which make several objects each.
        if not (spec.untested or name in {*HEAT_CANNOT, *COMMON} or name.startswith("AWS::")):
            families[name.split("::")[1]].append(spec)
    templates = {}
    for family, specs in families.items():
        writer = ExampleWriter()
        examples = {}
        for spec in specs:
            changed = spec.example | FOR_HEAT.get(spec.name, {})
            given = {name: value for name, value in changed.items() if value is not None}
            examples[spec.name.split("::")[2]] = writer.write(spec.name, given, spec.example_needs)
        templates[family] = writer.needed | examples
    return templates


REMOTE = hot(
    {"net": resource("Neutron::Net", name={"get_param": "name"})},
    parameters={"name": {"type": "string"}},
    outputs={key: {"value": attr("net", key)} for key in ("name", "mtu", "status")},
)
FAMILIES = family_templates() | {
    "Heat": {
        "Stack": resource(
            "Heat::Stack",
            template=json.dumps(REMOTE),
            parameters={"name": "far"},
            context={"region_name": "RegionTwo"},
        )
    }
}


def with_outputs(resources):
    """Return a template that has an output for each attribute of each example."""
    outputs = {
        f"{name}.{attribute}": {"value": attr(name, attribute)}
        for name, definition in resources.items()
        if not name.startswith("needed")
        for attribute in TYPES.get(definition["type"]).schema.attributes
    }
    return hot(resources, outputs=outputs)


def flattened(value, path, blur):
    """Yield the dotted path and the blurred value of each part of a value that is not empty."""
    field = path.rpartition(".")[2]
    if CHOSEN.fullmatch(field):
        return
    if isinstance(value, dict):
        for key, part in value.items():
            yield from flattened(part, f"{path}.{key}", blur)
    elif isinstance(value, list):
        parts = sorted(str(sorted(flattened(part, field, blur))) for part in value)
        yield from [(path, parts)] if parts else ()
    elif value not in (None, ""):
        yield path, blur(field, value) if isinstance(value, str) else value


def read(world, definition, ids, id):
    """Return a resource's object. If it is its owner's only one, Heat does not give its id."""
    cloud, kind = world.behind_its_back, require_kind(TYPES.get(definition["type"]).kind)
    if kind.api.owner_field:
        id = kind.singleton_id(ids[definition["properties"]["project"]["get_resource"]])
    elif definition["type"] == "OS::Cinder::EncryptedVolumeType":
        owner = ids[definition["properties"]["volume_type"]["get_resource"]]
        id = cloud.search(kind.key, volume_type_id=owner)[0]["id"]
    item = cloud.read(kind.key, id)
    assert item, f"{definition} has no object"
    return item


def has_settled(world, resources, ids):
    """Say whether the services have finished the work that Heat does not wait for."""
    return all(
        SETTLED[definition["type"]](read(world, definition, ids, ids[name]))
        for name, definition in resources.items()
        if definition["type"] in SETTLED
    )


def observe(world, resources, ids, outputs, older):
    """Return each field of the stack's objects, and each output, in a form that can be compared.

    The id or the generated name of one of the stack's objects becomes the name of its resource.
    Any other id but the `older` ones is blurred, and so is an address that the cloud chose.
    """
    written, found, labels = json.dumps(resources), {}, {}
    for name, definition in resources.items():
        resource_type, id = TYPES.get(definition["type"]), ids[name]
        if resource_type.kind and not resource_type.is_link:
            item = read(world, definition, ids, id)
            found[name], labels[item["id"].rpartition("/")[2]] = item, f"<{name}>"
            if item["name"] not in written:
                labels[item["name"]] = ""

    def blur(field, text):
        for given in sorted(labels, key=len, reverse=True):
            text = text.replace(given, labels[given])
        text = ID.sub(lambda id: id[0] if id[0] in older or id[0] in written else "<id>", text)
        if ADDRESS.fullmatch(field) and text not in written:
            return re.sub(r"(?<=\d)([.-])\d+\b(?![.-]\d)", r"\1*", text)
        return text

    parts = (flattened(part, name, blur) for name, part in (found | outputs).items())
    return {path: value for part in parts for path, value in part if value != ""}


@pytest.fixture
def resources(real, family):
    """Yield a family's resources, with what only a test can give, and clear up what they leave."""
    given = deepcopy(FAMILIES[family])
    secrets = real.objects("barbican.secret") if "Order" in given else None
    with served_image() as url:
        if "WebImage" in given:
            given["WebImage"]["properties"]["location"] = url
        yield given
    if secrets is not None:
        real.clear()
        for key in real.objects("barbican.secret") - secrets:
            real.remove(*key)


@pytest.mark.parametrize("family", FAMILIES)
def test_heat_and_stackview_make_the_same(real, real_services, leak_check, resources):
    older = {id for _, id in leak_check.objects(real)}
    template = with_outputs(resources)
    stack = HeatStack(real_services, template)
    try:
        stack.wait_for("CREATE_COMPLETE")
        ids = stack.ids()
        real.until(lambda: has_settled(real, resources, ids))
        theirs = observe(real, resources, ids, stack.outputs(), older)
    finally:
        stack.delete()

    real.apply(template)
    outputs = real.engine.show("s", reveal=True).outputs
    ours = observe(real, resources, real.ids(), outputs, older)

    differences = []
    for path in sorted(theirs.keys() | ours.keys()):
        name, _, field = path.partition(".")
        if theirs.get(path) != ours.get(path) and (resources[name]["type"], field) not in MEANT:
            differences.append(f"{path}: Heat {theirs.get(path)!r}, ours {ours.get(path)!r}")
    if differences:
        pytest.fail("\n".join(differences))
