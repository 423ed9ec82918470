"""A kill just after any call that changes the cloud leaves no orphan and makes no duplicate."""

import pytest
from bench import Bench, actions
from kill_support import SOAK, kills
from sample_stacks import HANDOVERS, STACKS, copy_state, count_by_kind, stack


def assert_retried(folder, template, expected):
    with Bench(folder) as killed:
        assert killed.engine.show("s").interrupted
        killed.complete(killed.engine.preview_retry("s"))
        assert count_by_kind(killed) == expected, folder.name
        assert actions(killed.preview(template, refresh=True)) == {}, folder.name


@pytest.mark.parametrize("family", STACKS)
def test_a_killed_creation_is_finished_or_cleared_away(bench, monkeypatch, family):
    empty = bench.objects()
    for folder in kills(bench, bench.preview(stack(family)), monkeypatch):
        with Bench(copy_state(folder, folder / "twin")) as killed:
            killed.delete()
            assert killed.objects() == empty, folder.name
        assert_retried(folder, stack(family), count_by_kind(bench))


@pytest.mark.parametrize("family", HANDOVERS)
def test_a_killed_replacement_is_finished_or_turned_back(built, monkeypatch, family):
    with built(family) as bench:
        template = stack(family, **HANDOVERS[family])
        folders = kills(bench, bench.preview(template), monkeypatch)
        # At the last kill the old objects are gone, so going back must create them again.
        with Bench(copy_state(folders[-1], bench.folder / "back")) as killed:
            killed.apply(stack(family))
            assert count_by_kind(killed) == count_by_kind(bench)
        for folder in folders:
            assert_retried(folder, template, count_by_kind(bench))


@pytest.mark.skipif(not SOAK, reason="part of a soak")
@pytest.mark.parametrize("family", STACKS)
def test_a_killed_replacement_or_deletion_is_cleared_away(built, monkeypatch, family):
    with built(family) as bench:
        template = stack(family, **HANDOVERS.get(family, {}))
        folders = kills(bench, bench.preview(template), monkeypatch)
        with Bench(copy_state(bench.folder, bench.folder / "going")) as going:
            folders += kills(going, going.engine.preview_delete("s"), monkeypatch)
            left = count_by_kind(going)
        for folder in folders:
            with Bench(folder) as killed:
                killed.delete()
                assert count_by_kind(killed) == left, folder
