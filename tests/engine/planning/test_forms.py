"""The form that is made from a template's parameters."""

from bench import hot


def test_a_group_may_name_a_pseudo_parameter(bench):
    groups = [{"label": "All", "parameters": ["OS::stack_name", "size"]}]
    template = hot(parameters={"size": {"type": "number"}}, parameter_groups=groups)
    form = bench.engine.form(bench.inputs(template))
    assert [(field.name, field.group) for field in form.fields] == [("size", "All")]


def test_a_null_in_an_environment_leaves_the_default(bench):
    template = hot(parameters={"size": {"type": "number", "default": 3}})
    inputs = bench.inputs(template, environment={"parameters": {"size": None}})
    (field,) = bench.engine.form(inputs).fields
    assert (field.required, field.value) == (False, "3")
