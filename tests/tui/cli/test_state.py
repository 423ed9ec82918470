"""`stackview state`: backups, copies and keys."""

import stat

import pytest
from bench import hot, probe
from cryptography.fernet import Fernet

pytestmark = pytest.mark.sqlite


def test_a_backup_asks_only_to_overwrite_and_a_restore_always(cli, bench):
    bench.apply(hot({"a": probe()}))
    assert cli.json("--read-only state backup b.db")["stacks"] == 1
    assert "--yes" in cli("state backup b.db", status=2).stderr
    cli("state backup b.db --yes")
    bench.delete()
    assert "--yes" in cli("state restore b.db", status=2).stderr
    cli("state restore b.db", typed="n", status=2)
    assert "--read-only" in cli("--read-only state restore b.db --yes", status=2).stderr
    assert cli.json("list") == []
    assert "kept in" in cli("state restore b.db", typed="y").stdout
    assert [stack["name"] for stack in cli.json("list")] == ["s"]
    assert "missing.db" in cli("state restore missing.db --yes", status=2).stderr


def test_a_copy_asks_before_it_makes_anything(cli, bench):
    bench.apply(hot({"a": probe()}))
    cli("state copy one", status=2)
    cli("--read-only state copy one --yes", status=2)
    assert not (bench.folder / "one").exists()
    cli("state copy one", typed="y")
    assert cli.json("state copy one two --yes")["destination"].endswith("two/state.db")
    assert cli.json("--state two list") == cli.json("list")


def test_a_key_is_private_and_never_overwritten(cli, bench):
    output = cli("state keygen team.key").output
    key = (bench.folder / "team.key").read_text()
    assert Fernet(key).encrypt(b"")
    assert key.strip() not in output
    assert stat.S_IMODE((bench.folder / "team.key").stat().st_mode) == 0o600
    cli("state keygen team.key --yes", status=2)
    assert (bench.folder / "team.key").read_text() == key
