"""With --read-only, a command is refused before it asks anything."""

import pytest
from bench import hot, probe


@pytest.mark.parametrize(
    "words",
    [
        "delete s",
        "suspend s",
        "listen",
        "replace s a",
        "update s --existing",
        "unprotect s a",
        "move s a b",
        "forget s a",
        "mark-unhealthy s a",
        "abandon s --output-file s.json",
        "cloud load cloud.yaml",
        "capacity provider create new",
        "capacity allocation set new --allocation rp=cn-1,DISK_GB=1",
    ],
)
def test_nothing_is_asked_before_the_refusal(bench, cli, words):
    bench.apply(hot({"a": probe()}))
    bench.write("cloud.yaml", {"latency": 0})
    stderr = cli(words, "--read-only", status=2, typed="y").stderr
    assert "--read-only" in stderr
    assert "[y/N]" not in stderr and "to go ahead" not in stderr
