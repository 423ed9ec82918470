"""A server's console log and ssh command, and the comparison with a stack of real Heat."""

import json
import random
import time

import pytest
from bench import attr, hot, ref, resource, server
from click.testing import CliRunner

from stackview.engine import Refused, Secret
from stackview.engine.clouds.openstack.errors import ApiError
from stackview.engine.model.errors import CloudError
from stackview.engine.model.values import Scrubber
from stackview.engine.services.nova.console_log import ConsoleLog
from stackview.tui.cli import main

SECRET = "kanary-secret"


def log_of(answers, exists=True):
    """Return a log whose reads get these answers in turn. An answer may be an error."""
    answers = iter(answers)

    def fetch(_):
        if isinstance(answer := next(answers), Exception):
            raise answer
        return answer

    return ConsoleLog(fetch, lambda: exists, lambda: Scrubber([Secret(SECRET)]))


@pytest.mark.parametrize("seed", range(5))
def test_a_sliding_tail_is_followed_without_repeats_losses_or_secrets(seed):
    chance = random.Random(seed)
    kinds = ["same", "same", "", f"key {SECRET}", "[ OK ] {n}", "step {n}"]
    whole = "".join(chance.choice(kinds).format(n=n) + "\n" for n in range(400))
    ends = [0]
    while ends[-1] < len(whole):
        ends.append(ends[-1] + chance.randrange(120))
    log = log_of(whole[max(end - 400, 0) : end] for end in ends)
    pieces = [log.read(follow=True) for _ in ends]
    assert "".join(piece.text for piece in pieces) == whole.replace(SECRET, "******")
    assert not any(piece.notice for piece in pieces)


def test_a_gap_and_passing_errors_are_told_and_a_quiet_log_is_read_less_often():
    not_ready = ApiError("not ready", 409)
    log = log_of(
        [not_ready, not_ready, "a\nb\n", "", *["a\nb\n"] * 5, "y\nz\n", ApiError("no", 403)]
    )
    first, again, text, *quiet = (log.read(follow=True) for _ in range(9))
    assert "not ready" in first.notice and not again.notice and text.text == "a\nb\n"
    assert not any(piece.text or piece.notice for piece in quiet) and log.pause == 10
    later = log.read(follow=True)
    assert later.text == "y\nz\n" and "may be missing" in later.notice and log.pause == 2
    with pytest.raises(CloudError):
        log.read(follow=True)
    gone = log_of([ApiError("gone", 404)], exists=False)
    assert "deleted" in gone.read(follow=True).notice and gone.ended
    assert log_of(["a\n\x1b]0;b\x07\nc"]).read(lines=2).text == "]0;b\nc"


def test_ssh_takes_the_best_address_and_only_a_plain_user(bench):
    def user(name):
        return server(user_data=f"#cloud-config\nuser: {json.dumps(name)}", user_data_format="RAW")

    resources = {
        "port": resource("Neutron::Port", network="private"),
        "ip": resource("Neutron::FloatingIP", floating_network="public", port_id=ref("port")),
        "web": server(networks=[{"port": ref("port")}]),
        "named": user("deploy"),
        "option": user("-oProxyCommand=x"),
        "code": user("a;b"),
    }
    stack = bench.apply(
        hot(resources, outputs={"ip": {"value": attr("ip", "floating_ip_address")}})
    )
    command = bench.engine.servers.ssh_command
    assert command("s", "web").arguments == ("ssh", f"cirros@{stack.outputs['ip']}")
    users = [command("s", path).arguments[1].split("@")[0] for path in ("named", "option", "code")]
    assert users == ["deploy", "cirros", "cirros"]
    with pytest.raises(Refused, match="port is not a server; the stack's servers are"):
        command("s", "port")


@pytest.mark.peer
@pytest.mark.timeout(600)
def test_a_member_reads_and_compares_a_stack_of_ours_and_one_of_heat(member):
    def run(words, status=0):
        arguments = [*words.split(), "--os-cloud", "peer-member", "--state", member.engine.home]
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    inner = hot({"web": server(flavor="m1.tiny", networks=[{"network": "private"}])})
    parameters = {"word": {"type": "string"}, "key": {"type": "string", "hidden": True}}
    values = {name: {"value": {"get_param": name}} for name in parameters}
    resources = {f"{name}_copy": resource("Heat::Value", **one) for name, one in values.items()}
    template = hot(resources | {"site": resource("in.yaml")}, parameters=parameters, outputs=values)
    member.write("in.yaml", inner)
    heat = member.behind_its_back.connection.api("orchestration")
    body = {"stack_name": "theirs", "parameters": {"word": "two", "key": "ANOTHER"}}
    body |= {"template": template, "files": {"in.yaml": json.dumps(inner)}}
    path = f"/stacks/theirs/{heat.call_once('POST', '/stacks', body)['stack']['id']}"

    def status():
        time.sleep(1)
        return heat.get(path)["stack"]["stack_status"]

    try:
        # The fake hypervisor's log has a line with this word.
        member.apply(template, {"word": "one", "key": "ANOTHER"})
        member.until(lambda: status() != "CREATE_IN_PROGRESS")
        for name in ("s", "heat:theirs"):
            assert run(f"logs {name} site/web").stdout == "FAKE CONSOLE OUTPUT\n******\nLAST LINE\n"
            assert member.engine.servers.ssh_command(name, "site/web").text.startswith(
                "ssh cirros@"
            )
        assert run("output theirs word").stdout == "two\n"
        assert run("output theirs key", 2).stdout == ""
        found = json.loads(run("diff s theirs --json").stdout)
        assert (found["template"], found["files"]) == (None, [])
        assert found["parameters"] == [{"property": "word", "before": "one", "after": "two"}]
        assert [one["resource"] for one in found["resources"]] == ["word_copy"]
        assert "Heat hides key" in found["notes"][0]
        assert "message is not recorded" in run("delete theirs --dry-run -m why").stderr
        log = member.engine.servers.console_log("s", "site/web")
        assert log.read(follow=True).text and not log.read(follow=True).text
        member.delete()
        assert "deleted" in log.read(follow=True).notice
    finally:
        heat.call("DELETE", path)
        member.until(lambda: status() == "DELETE_COMPLETE")
