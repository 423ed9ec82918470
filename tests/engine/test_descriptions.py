"""The lines that explain types and their properties."""

from fnmatch import filter as matching

from stackview.engine.clouds.discovery import service_names
from stackview.engine.resources import catalog
from stackview.engine.resources.descriptions import service_descriptions, service_notes
from stackview.engine.resources.registry import service_of

# The types that well-known production templates use, but for Mistral's, which cannot be created.
IN_PRODUCTION = {
    "Aodh": "Alarm GnocchiAggregationByResourcesAlarm",
    "Barbican": "CertificateContainer Secret",
    "Cinder": "Volume VolumeAttachment VolumeType",
    "Heat": "AutoScalingGroup CloudConfig MultipartMime None RandomString ResourceGroup "
    "ScalingPolicy SoftwareConfig SoftwareDeployment Stack Value WaitCondition WaitConditionHandle "
    "DeployedServer ResourceChain SoftwareDeploymentGroup StructuredConfig StructuredDeployment",
    "Neutron": "FloatingIP FloatingIPAssociation HealthMonitor LoadBalancer Net Pool Port "
    "ProviderNet Router RouterGateway RouterInterface SecurityGroup SecurityGroupRule Subnet "
    "QoSBandwidthLimitRule QoSPolicy",
    "Neutron::LBaaS": "HealthMonitor Listener LoadBalancer Pool PoolMember",
    "Nova": "Flavor FloatingIP FloatingIPAssociation KeyPair Server ServerGroup",
    "Octavia": "HealthMonitor Listener LoadBalancer Pool PoolMember",
}


def paths(properties, prefix=""):
    for name, spec in properties.items():
        yield prefix + name
        yield from paths((spec.items or spec).properties or {}, f"{prefix}{name}.")


def gaps(views):
    for view in views:
        yield from [view.name] * (not view.description.endswith("."))
        yield from gaps(view.parts)


def test_every_line_names_a_real_property():
    for service in service_names():
        own = [name for name in catalog.type_names() if service_of(name) == service]
        real = {name: set(paths(catalog.schema_of(name).properties)) for name in own}
        real["*"] = set().union(*real.values())
        for name, lines in service_descriptions(service).items():
            assert lines.keys() <= real[name], name


def test_every_note_is_shown_for_the_types_that_it_names(bench):
    creatable = [row.name for row in bench.engine.types() if row.creatable]
    for service in service_names():
        for patterns, notes in service_notes(service).items():
            assert all(isinstance(note, str) and note.endswith(".") for note in notes), patterns
            for pattern in patterns.split():
                details = map(bench.engine.describe_type, matching(creatable, pattern))
                shown = [detail.notes for detail in details if not detail.inert]
                assert shown, pattern
                assert all({*notes} <= {*found} for found in shown), pattern


def test_a_type_has_the_notes_of_the_type_that_carries_it_out(bench):
    def notes(name, *environments):
        return bench.engine.describe_type(name, environments).notes

    assert notes("OS::Neutron::LBaaS::Pool") == notes("OS::Octavia::Pool") != []
    mapped = bench.write("env.yaml", {"resource_registry": {"OS::Nova::Server": "OS::Heat::None"}})
    assert notes("OS::Nova::Server", mapped) == notes("OS::Trove::Cluster") == []


def test_the_types_of_production_templates_have_no_gaps(bench):
    for service, names in IN_PRODUCTION.items():
        for name in names.split():
            detail = bench.engine.describe_type(f"OS::{service}::{name}")
            assert detail.description, detail.name
            assert not list(gaps(detail.properties)), detail.name
