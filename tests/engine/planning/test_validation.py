"""Validation accepts and refuses the same templates as Heat 27.0.1 does before a create."""

import pytest
from bench import actions, attr, group, hot, ref, resource, server

from stackview.engine import Refused

NEIGHBOURS = {
    "net": resource("Neutron::Net"),
    "value": resource("Heat::Value", value="x"),
    "plain": server(),
    "agent": server(user_data_format="SOFTWARE_CONFIG"),
}
LATE_VALUE = attr("value", "value")
BAD_PORT = resource("Neutron::Port", network="n", mac_address="zz")


def validate(bench, template, environment=None):
    return bench.engine.validate(bench.inputs(template, None, environment))


def subnet(**properties):
    return resource("Neutron::Subnet", network=ref("net"), **properties)


def scaling(member, least=1):
    return resource("Heat::AutoScalingGroup", min_size=least, max_size=2, resource=member)


@pytest.mark.parametrize(
    "item",
    [
        server(networks=[{"port": "p", "fixed_ip": LATE_VALUE}]),
        server(networks=[{"uuid": ref("net")}]),
        subnet(cidr="10.0.0.0/24", gateway_ip="auto"),
        subnet(subnetpool=LATE_VALUE),
        resource("Neutron::Port", network_id="n", value_specs={"port_security_enabled": False}),
        resource("Neutron::RouterInterface", router_id="r", subnet_id=ref("net")),
        resource("Cinder::Volume", size=LATE_VALUE),
        resource("Heat::SoftwareDeployment", server=ref("agent")),
        resource("Heat::Value", value=attr("net", "show")),
        scaling({"type": "No::Such"}, least=0),
    ],
)
def test_what_heat_accepts_is_valid(bench, item):
    result = validate(bench, hot(NEIGHBOURS | {"it": item}))
    assert (result.errors, result.warnings) == ([], [])


@pytest.mark.parametrize(
    ("item", "said"),
    [
        (server(networks=[{"port": ref("net")}], security_groups=["a"]), "belong on the port"),
        (server(networks=[{"fixed_ip": "10.0.0.1"}]), "is needed"),
        (server(networks=[{"allocate_network": "auto"}, {"network": "n"}]), "stand alone"),
        (
            server(block_device_mapping_v2=[{"volume_id": LATE_VALUE}]),
            "more than one thing to boot",
        ),
        (resource("Nova::Server", flavor="f"), "bootable"),
        (subnet(cidr=LATE_VALUE), "before anything is created"),
        (subnet(cidr="10.0.0.0/24", subnetpool="p"), "only one"),
        (subnet(cidr="10.0.0.0/24", ipv6_ra_mode="slaac"), "when 'ip_version' is 4"),
        (resource("Neutron::Net", value_specs={"shared": True}), "value_specs"),
        (resource("Neutron::Port", network="a", network_id="b"), "old name"),
        (resource("Neutron::RouterInterface", router="r"), "'subnet' or 'port'"),
        (resource("Neutron::SecurityGroup", name="default"), "reserved"),
        (resource("Cinder::Volume", image="i"), "needs a size"),
        (resource("Heat::SoftwareDeployment", server=ref("plain")), "SOFTWARE_CONFIG"),
        (resource("Heat::AccessPolicy", AllowedResources=["gone"]), "name of a resource"),
        (resource("Octavia::Pool", lb_algorithm="ROUND_ROBIN", protocol="TCP"), "listener"),
        (resource("Mistral::CronTrigger", pattern="* * * * *", workflow=LATE_VALUE), "are null"),
        (scaling({"type": "No::Such"}), "unknown type"),
        (scaling(server(imag="a")), "did you mean 'image'"),
        (scaling(server(), least=3), "must not be more"),
    ],
)
def test_what_heat_refuses_is_an_error(bench, item, said):
    (error,) = validate(bench, hot(NEIGHBOURS | {"it": item})).errors
    assert said in error.message
    assert error.line and error.path.startswith("resources.it")


@pytest.mark.parametrize(
    ("item", "is_open"),
    [
        (resource("Heat::SoftwareDeployment", server="id"), True),
        (resource("Heat::StructuredDeployments", servers={}), True),
        (scaling(server()), True),
        (resource("Heat::Stack", template="heat_template_version: 2021-04-16"), False),
        (resource("Heat::SoftwareConfig"), False),
    ],
)
def test_attributes_beyond_the_schema(bench, item, is_open):
    template = hot({"it": item}, outputs={"o": {"value": attr("it", "other")}})
    assert validate(bench, template).valid == is_open


@pytest.mark.parametrize(
    "item",
    [
        resource("bad_value.yaml"),
        resource("bad_parameter.yaml"),
        group(2, BAD_PORT),
        group(1, resource("needs.yaml", size=0)),
        server(networks=[{"network": ref("net"), "fixed_ip": "zz"}]),
        resource("Neutron::Net", _metadata={"a": {"get_param": "gone"}}),
        resource("Nova::ServerGroup", policies=[]),
    ],
)
def test_an_error_that_heat_finds_late_is_a_warning_until_the_preview(bench, item):
    size = {"type": "number", "constraints": [{"range": {"min": 1}}]}
    bench.write("bad_value.yaml", hot({"port": BAD_PORT}))
    bench.write("needs.yaml", hot(parameters={"size": size}))
    bench.write("bad_parameter.yaml", hot({"inner": resource("needs.yaml")}))
    template = hot(NEIGHBOURS | {"it": item})
    result = validate(bench, template)
    assert (result.errors, len(result.warnings)) == ([], 1)
    with pytest.raises(Refused) as refusal:
        bench.preview(template)
    assert result.warnings[0].location in [problem.location for problem in refusal.value.problems]


@pytest.mark.parametrize(
    "item",
    [
        resource("Neutron::Net", nme="a"),
        resource("Nova::Server", image="cirros"),
        resource("Heat::Value", value=attr("net", "nope")),
        resource("Neutron::RouterInterface", router="r"),
    ],
)
def test_what_heat_refuses_inside_a_nested_template(bench, item):
    bench.write("inner.yaml", hot(NEIGHBOURS | {"it": item}))
    (error,) = validate(bench, hot({"outer": resource("inner.yaml")})).errors
    assert error.message.endswith("(in outer)")


def test_a_template_that_stands_in_for_a_type_needs_its_interface(bench):
    template = hot({"a": resource("Heat::RandomString")})
    environment = {"resource_registry": {"OS::Heat::RandomString": "inner.yaml"}}
    bench.write("inner.yaml", hot())
    assert "attributes value" in validate(bench, template, environment).errors[0].message
    bench.write("inner.yaml", hot(outputs={"value": {"value": "fixed"}}))
    assert validate(bench, template, environment).valid


@pytest.mark.parametrize(
    ("resources", "limit"),
    [
        ({"g": group(10**9, resource("Heat::None"))}, "100,000 resources"),
        ({"g": group(1000, group(1000, resource("Heat::None")))}, "100,000 resources"),
        ({f"r{n}": resource("main.yaml") for n in range(50)}, "deeper than the limit of 5"),
        ({"g": group(10, resource("main.yaml"))}, "deeper than the limit of 5"),
    ],
)
def test_limits_are_named(bench, resources, limit):
    (error,) = validate(bench, hot(resources)).errors
    assert limit in error.message
    with pytest.raises(Refused, match=limit):
        bench.preview(hot(resources))


def test_a_cloudformation_stack_is_a_container(bench):
    inner = """
        HeatTemplateFormatVersion: '2012-12-12'
        Parameters: {Word: {Type: String}}
        Resources:
          Kept: {Type: 'OS::Heat::Value', Properties: {value: {Ref: Word}}}
        Outputs:
          Said: {Value: {'Fn::GetAtt': [Kept, value]}}
          Region: {Value: {Ref: 'AWS::Region'}}
    """
    bench.write("parts/inner.json", inner)

    def template(**parameters):
        url = {"list_join": ["/", ["parts", "inner.json"]]}
        stack = resource("AWS::CloudFormation::Stack", TemplateURL=url, Parameters=parameters)
        values = [attr("c", "Outputs.Said"), attr("c", "Outputs.Region"), ref("c")]
        return hot(
            {"c": stack}, outputs={"o": {"value": values}, "bad": {"value": attr("c", "Said")}}
        )

    stack = bench.apply(template(Word="one"))
    assert stack.outputs["o"][:2] == ["one", "ap-southeast-1"]
    assert stack.outputs["o"][2].startswith("arn:openstack:heat:")
    assert list(stack.output_errors) == ["bad"]
    assert actions(bench.preview(template(Word="one"))) == {}
    assert actions(bench.preview(template(Word="two"))) == {"c": "update", "c/Kept": "update"}
    assert "'Wrd'" in validate(bench, template(Wrd="a")).errors[0].message
    assert bench.delete().status == "DELETE_COMPLETE"


def test_a_nested_stack_gives_its_reference_as_an_attribute(bench):
    bench.write("inner.yaml", hot())
    both = {"o": {"value": [ref("n"), attr("n", "OS::stack_id")]}}
    reference, attribute = bench.apply(hot({"n": resource("inner.yaml")}, outputs=both)).outputs[
        "o"
    ]
    assert reference == attribute


def test_a_resources_description_stands_in_for_the_property(bench):
    volumes = {
        "a": resource("Cinder::Volume", size=1, _description="outer"),
        "b": resource("Cinder::Volume", size=1, description="own", _description="outer"),
    }
    said = {name: {"value": attr(name, "display_description")} for name in volumes}
    assert bench.apply(hot(volumes, outputs=said)).outputs == {"a": "outer", "b": "own"}


def test_a_nested_templates_unknown_property_is_at_its_own_line(bench):
    bench.write("inner.yaml", "heat_template_version: 2021-04-16")
    text = "heat_template_version: 2021-04-16\nresources:\n  a:\n    type: inner.yaml\n"
    found = bench.engine.validate(bench.inputs(text + "    properties:\n      sise: 1\n"))
    assert [(error.line, error.path) for error in found.errors] == [
        (6, "resources.a.properties.sise")
    ]
