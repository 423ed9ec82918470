"""The errors in templates and environments, and the places at which they are reported."""

import copy
import random

import pytest
import yaml

from stackview.engine.language.context import Undecided, UnknownContext
from stackview.engine.model.errors import InvalidInput, Location
from stackview.engine.model.properties import check_properties
from stackview.engine.model.values import Secret, Unknown
from stackview.engine.resources.catalog import schema_of, type_names

INVALID = """\
paramters: {}
resources:
  server:
    type: Lab::Server
    depends_on: [sever]
    properties:
      name:
        list_join: oops
outputs:
  address:
    value: {get_attr: [servr, ip]}
"""
VARIED = """\
parameter_groups: [{label: a, parameters: [size]}]
parameters:
  size: {type: number, default: 2, constraints: [{range: {min: 1}}, {modulo: {step: 2, offset: 0}}]}
  name: {type: string, default: a, constraints: [{allowed_pattern: a}, {allowed_values: [a]}]}
  blob: {type: json, default: {a: 1}}
conditions: {big: {not: {equals: [{get_param: size}, 1]}}}
resources:
  one: {type: Lab::A, condition: big, deletion_policy: Retain, metadata: {a: 1}}
  two: {type: Lab::A, depends_on: [one], properties: {a: {get_attr: [one, a]}}}
  three: {type: Lab::A, external_id: x}
outputs: {o: {value: {if: [big, 1, 2]}, condition: big}}
"""
ENVIRONMENT = """\
parameters: {blob: {b: [1]}, name: a}
parameter_defaults: {size: 4}
parameter_merge_strategies: {blob: deep_merge, default: overwrite}
resource_registry: {base_url: ., Lab::*: X::*, resources: {one: {hooks: [pre-create], Lab::A: B}}}
"""


def test_all_errors_are_reported_with_their_places(bind):
    problems = bind(INVALID).problems
    assert [(problem.line, problem.path) for problem in problems] == [
        (2, "paramters"),
        (6, "resources.server.depends_on.0"),
        (9, "resources.server.properties.name.list_join"),
        (12, "outputs.address.value.get_attr"),
    ]
    assert "did you mean 'parameters'" in problems[0].message
    assert "did you mean 'server'" in problems[3].message


def test_a_bad_value_is_blamed_on_the_environment_that_gave_it(bind):
    with pytest.raises(InvalidInput) as error:
        bind(
            "parameters: {pin: {type: number, hidden: true}}",
            environments=["parameters:\n  pin: hunter2"],
        )
    (problem,) = error.value.problems
    assert (problem.file[-9:], problem.line) == ("env0.yaml", 2)
    assert "hunter2" not in problem.message


def test_a_condition_on_an_unknown_parameter_is_undecided(bind):
    template = bind(
        "parameters: {wanted: {type: boolean, default: true}}\n"
        "resources: {box: {type: Lab::Box, condition: {get_param: wanted}}}"
    ).template
    with pytest.raises(Undecided):
        template.bind({"wanted": Unknown("other")}, {}, UnknownContext(), Location())


@pytest.mark.parametrize("pattern", ["(a|aa)+$", "((a{999}){999}){999}"])
def test_a_pattern_cannot_hang(bind, pattern):
    rules = f"[{{allowed_pattern: '{pattern}'}}]"
    with pytest.raises(InvalidInput, match="limit of"):
        bind(f"parameters: {{p: {{type: string, constraints: {rules}}}}}", {"p": "a" * 90 + "!"})


def test_properties_get_new_names_and_defaults_and_keep_their_marks():
    given = {"network_id": Unknown("net"), "fixed_ips": [{"subnet_id": Secret("s")}], "name": None}
    schema = schema_of("OS::Neutron::Port").properties
    values, problems = check_properties(schema, given, lambda keys: Location())
    assert problems == []
    assert (values["network"], values["fixed_ips"]) == (Unknown("net"), [{"subnet": Secret("s")}])
    assert values["admin_state_up"] is True
    assert "name" not in values


def test_every_default_in_the_catalog_meets_its_own_constraints():
    for name in type_names():
        _, problems = check_properties(schema_of(name).properties, {}, lambda keys: Location())
        assert all("required" in problem.message for problem in problems), name


def test_a_damaged_template_or_environment_gives_only_clean_errors(bind):
    rng = random.Random(3)
    originals = [yaml.safe_load(VARIED), yaml.safe_load(ENVIRONMENT)]
    junk = [None, True, 0, 1.5, "", "x", [], [[]], [None], {}, {"a": {}}, {"get_param": "blob"}]

    def slots(data):
        for key in data if isinstance(data, dict) else range(len(data)):
            yield data, key
            if isinstance(data[key], dict | list):
                yield from slots(data[key])

    for _ in range(300):
        files = copy.deepcopy(originals)
        holder, key = rng.choice(list(slots(files)))
        holder[key] = rng.choice(junk)
        template, environment = map(yaml.safe_dump, files)
        try:
            problems = bind(template, environments=[ENVIRONMENT, environment]).problems
        except InvalidInput as error:
            problems = error.problems
        assert all(problem.file for problem in problems)
