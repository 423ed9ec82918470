"""One `--parameter 'a=1;b=2'` sets both, as in Heat's client."""

import pytest
from bench import hot

DECLARED = {
    "a": {"type": "string", "default": "-"},
    "b": {"type": "string", "default": "-"},
    "items": {"type": "comma_delimited_list", "default": ""},
}


@pytest.fixture(autouse=True)
def template(bench):
    bench.write("t.yaml", hot(parameters=DECLARED))


def values(cli):
    return {k: v for k, v in cli.json("show s")["parameters"].items() if v not in ("-", [])}


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (["a=1;b=2"], {"a": "1", "b": "2"}),
        (["a=x=y; b=;"], {"a": "x=y", "b": ""}),
        (["items=1;items=2"], {"items": ["1", "2"]}),
        (["a=Server=db;Password=x"], {"a": "Server=db;Password=x"}),
        (["a=pass;b"], {"a": "pass;b"}),
        (["a=pass;"], {"a": "pass;"}),
        (["a=1;b=2", "items=3"], {"a": "1;b=2", "items": ["3"]}),
    ],
)
def test_a_value_is_split_only_if_every_piece_names_a_parameter(cli, given, expected):
    cli("create s -t t.yaml --yes", *(word for text in given for word in ("-P", text)))
    assert values(cli) == expected


def test_with_existing_the_stored_template_decides_the_split(cli):
    cli("create s -t t.yaml --yes -P a=0")
    cli("update s --existing --yes -P a=1;b=2")
    assert values(cli) == {"a": "1", "b": "2"}


def test_a_value_that_names_only_some_stays_whole_with_a_warning(cli):
    result = cli("create s -t t.yaml --yes -P a=1;b=2;canary=3")
    assert "sets no 'b'" in result.stderr
    assert "canary" not in result.stderr
    assert values(cli) == {"a": "1;b=2;canary=3"}


def test_a_name_that_is_repeated_is_refused(cli):
    assert "'a' more than once" in cli("create s -t t.yaml --yes -P a=1;a=2", status=2).stderr


def test_a_value_given_through_the_python_api_is_never_split(bench):
    assert bench.apply(hot(parameters=DECLARED), {"a": "1;b=2"}).parameters["a"] == "1;b=2"
