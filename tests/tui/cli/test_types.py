"""`stackview types` and its subcommands."""

import json

from click.testing import CliRunner

from stackview.tui.cli import main


def run(*arguments, status=0):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def listed(*arguments):
    return {
        row["name"]: row for row in json.loads(run("types", "list", "--json", *arguments).stdout)
    }


def test_list_filters():
    assert "OS::Quantum::Net" in listed("--all").keys() - listed().keys()
    assert {row["status"] for row in listed("--status", "hidden").values()} == {"hidden"}
    assert set(listed("nova::server", "--creatable")) == {
        "OS::Nova::Server",
        "OS::Nova::ServerGroup",
    }
    assert run("types", "list", "Trove::Cluster").stdout.split()[-2:] == ["supported", "no"]


def test_a_type_says_what_it_was_tested_against():
    rows = listed()
    names = ("Aodh::EventAlarm", "Aodh::Alarm", "Heat::RandomString", "Trove::Cluster")
    assert [rows[f"OS::{name}"]["tested_on"] for name in names] == ["real", "simulator", None, None]
    assert run("types", "list", "Aodh::EventAlarm").stdout.split()[-2:] == ["real", "service"]
    assert "only on the simulator: Aodh 2025.1" in run("types", "show", "OS::Aodh::Alarm").stdout


def test_show():
    text = run("types", "show", "OS::Nova::Server").stdout
    assert "change: in place (reboot) if flavor_update_policy is RESIZE" in text
    assert "Notes\n  - Deleting or replacing a server destroys" in text
    assert "cannot be created" in run("types", "show", "OS::Trove::Cluster").stdout
    assert json.loads(run("types", "show", "OS::Heat::None", "--json").stdout)["inert"]
    assert "OS::Nova::Server" in run("types", "show", "OS::Nova::Sever", status=2).stderr
    assert "gone.yaml" in run("types", "show", "gone.yaml", status=2).stderr


def test_a_printed_template_validates(tmp_path):
    for options in ([], ["--json"], ["--format", "cfn"]):
        file = tmp_path / "new.yaml"
        file.write_text(run("types", "template", "OS::Cinder::Volume", *options).stdout)
        run("validate", "-t", str(file))
        assert "size" in run("types", "show", str(file)).stdout


def test_a_broken_plugin_warns_beside_the_json(bench):
    bench.write("config/stackview/config.yaml", {"plugin_dirs": ["plugins"]})
    bench.write("config/stackview/plugins/bad.py", "print('noise')\nraise SystemExit")
    result = run("types", "list", "--json")
    assert json.loads(result.stdout)
    assert "bad.py:2" in result.stderr
