"""`stackview validate` and `stackview graph`."""

import pytest
from bench import hot, probe

DIAMOND = hot(
    {
        "a": probe(),
        "b": probe(_depends_on="a"),
        "c": probe(_depends_on="a"),
        "d": probe(_depends_on=["b", "c"]),
    }
)


@pytest.fixture
def diamond(bench):
    bench.write("main.yaml", DIAMOND)


def test_validate_reports_every_error_with_its_place(cli, bench):
    bench.write("main.yaml", hot({"a": probe(valeu=1), "b": probe(fial=True)}))
    found = cli.json("validate -t main.yaml", status=2)
    assert not found["valid"]
    assert [error["line"] for error in found["errors"]] == [6, 10]
    assert set(found["errors"][0]) == {"message", "file", "line", "path"}
    assert "main.yaml:6" in cli("validate -t main.yaml", status=2).stderr
    assert cli.json("validate", status=2)["errors"]


def test_validate_makes_no_state(cli, bench, diamond):
    assert "main.yaml is valid" in cli("validate -t main.yaml").stdout
    assert not (bench.folder / "state").exists()


def test_the_tree_draws_each_resource_once(cli, diamond):
    lines = [
        line.split("OS::Heat::TestResource")
        for line in cli("graph -t main.yaml").stdout.splitlines()
    ]
    assert [name.rstrip() for name, _ in lines] == ["a", "├─ b", "└─ c", "   └─ d"]
    assert lines[-1][1].strip() == "also uses b"


def test_a_long_chain_stays_narrow(cli, bench):
    chain = {f"r{n}": probe(_depends_on=[f"r{n - 1}"] * bool(n)) for n in range(60)}
    bench.write("main.yaml", hot(chain))
    lines = cli("graph -t main.yaml").stdout.splitlines()
    assert len(lines) == 60
    assert max(map(len, lines)) <= 80
    assert lines[-1].endswith("  uses r58")


def test_a_subgraph_and_its_reverse(cli, bench, diamond):
    assert cli.json("graph -t main.yaml --from b") == {
        "resources": ["b", "d"],
        "edges": [["d", "b"]],
    }
    bench.apply(DIAMOND)
    turned = cli.json("graph s --reverse --from", bench.ids()["b"])
    assert turned == {"resources": ["d", "b"], "edges": [["b", "d"]]}
    assert "did you mean 'b'" in cli("graph -t main.yaml --from bb", status=2).stderr
    cli("graph s -t main.yaml", status=2)


def test_names_are_quoted_for_dot_and_mermaid(cli, bench):
    bench.write("main.yaml", hot({'a"];\\': probe(), "end": probe(_depends_on='a"];\\')}))
    assert '"end" -> "a\\"];\\\\";' in cli("graph -t main.yaml --format dot").stdout
    drawn = cli("graph -t main.yaml --format mermaid").stdout
    assert 'n0["a#34;#93;#59;#92;<br>' in drawn
    assert "n1 --> n0" in drawn
