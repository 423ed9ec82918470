"""Changes to the local cloud's providers and allocations."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from placement_support import fleet_of, host

from stackview.engine import plan_drain
from stackview.engine.capacity.service import Capacity
from stackview.engine.clouds.directory import CloudDirectory
from stackview.engine.clouds.simulated.cloud import LocalCloud
from stackview.engine.clouds.simulated.cloud_file import read_cloud_file
from stackview.engine.model.errors import InvalidInput, NoFit, NotFound, Refused, StalePlan
from stackview.engine.model.views import Owner
from stackview.engine.placement.edits import ProviderEdit
from stackview.engine.store.database import open_database


def capacity_of(local, owners=None):
    store = SimpleNamespace(owners=lambda: owners or {}, ids_with_secret_names=set)
    return Capacity(local, lambda: store, CloudDirectory(None, local, None), lambda *_: None, None)


@pytest.fixture
def open_cloud(tmp_path):
    """Return a function that opens the same state with nothing cached, as another process would."""
    databases = []

    def opened():
        databases.append(open_database(os.environ.get("STACKVIEW_STATE") or tmp_path / "state"))
        return LocalCloud(databases[-1])

    document = {
        "providers": [host("a", (10, 8), (10, 8)), host("b", (1, 8))],
        "allocations": {"vm": {"a_numa0": {"VCPU": 8}}},
    }
    (tmp_path / "cloud.json").write_text(json.dumps(document))
    opened().load(read_cloud_file(tmp_path / "cloud.json"))
    yield opened
    for database in databases:
        database.close()


@pytest.fixture
def capacity(open_cloud):
    cloud = open_cloud()
    return capacity_of(lambda: cloud)


def stored(open_cloud):
    return capacity_of(open_cloud).view().fleet


def test_over_capacity_usage_may_shrink_but_not_grow(capacity):
    capacity.set_allocation("other", {"a_numa0": {"VCPU": 2}}).apply()
    change = capacity.edit_provider(
        "a_numa0", ProviderEdit(inventories={"VCPU": {"allocation_ratio": 0.5}})
    )
    assert change.lines == ["~ provider a_numa0", "  ~ VCPU: allocation_ratio 1.0 → 0.5"]
    assert change.warnings == ["a_numa0 will be over capacity: 10 VCPU allocated of 5 VCPU"]
    change.apply()
    assert capacity.view().report().by_name["a_numa0"].own["VCPU"].share == 2
    capacity.set_allocation("vm", {"a_numa0": {"VCPU": 7}}).apply()
    with pytest.raises(NoFit):
        capacity.set_allocation("vm", {"a_numa0": {"VCPU": 8}})
    assert [finding.kind for finding in capacity.view().audit()] == ["over-capacity"]


def test_a_claim_is_all_or_nothing_and_capacity_can_change_hands():
    fleet = fleet_of(host("h", (4, 4)), old={"h_numa0": {"VCPU": 4}})
    before = fleet.copy()
    with pytest.raises(NoFit):
        fleet.claim({"x": {"h_numa0": {"MEMORY_MB": 1}}, "y": {"h_numa0": {"VCPU": 1}}})
    assert (fleet.allocations, fleet.available) == (before.allocations, before.available)
    fleet.claim({"new": {"h_numa0": {"VCPU": 3}}, "old": {}})
    assert (fleet.used("h_numa0", "VCPU"), before.used("h_numa0", "VCPU")) == (3, 4)
    assert fleet.providers["h_numa0"].generation == 1


def test_only_one_of_several_racing_claims_gets_the_last_slot(open_cloud):
    def claim(pair):
        number, cloud = pair
        try:
            with cloud.writing() as connection:
                cloud.ledger.claim(connection, {f"racer{number}": {"b_numa0": {"VCPU": 1}}})
        except NoFit:
            return False
        return True

    clouds = [open_cloud() for _ in range(4)]
    for cloud in clouds:
        with cloud.writing() as connection:
            assert cloud.ledger.fleet(connection).free("b_numa0", "VCPU") == 1
    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(claim, enumerate(clouds))) == 1
    orphans = capacity_of(open_cloud).view().audit()
    assert [(finding.kind, finding.subject[:5]) for finding in orphans] == [("orphan", "racer")]


def test_a_rolled_back_claim_is_forgotten(open_cloud):
    cloud = open_cloud()
    with pytest.raises(KeyboardInterrupt), cloud.writing() as connection:
        cloud.ledger.claim(connection, {"x": {"b_numa0": {"VCPU": 1}}})
        with cloud.reading() as reader:
            assert "x" not in cloud.ledger.snapshot(reader).allocations
        raise KeyboardInterrupt
    with cloud.writing() as connection:
        cloud.ledger.claim(connection, {"y": {"b_numa0": {"VCPU": 1}}})
        held = cloud.ledger.fleet(connection)
    assert set(held.allocations) == {"vm", "y"}
    assert (stored(open_cloud).providers, stored(open_cloud).available) == (
        held.providers,
        held.available,
    )


def test_a_subtree_and_its_allocations_follow_a_move_and_a_rename(capacity, open_cloud):
    gpu = ProviderEdit(parent="a_numa0", inventories={"PGPU": {"total": 1}})
    capacity.create_provider("gpu", gpu).apply()
    capacity.edit_provider("a_numa0", ProviderEdit(parent="b", rename="b_numa1")).apply()
    fleet = stored(open_cloud)
    assert (fleet.providers["gpu"].parent, fleet.providers["gpu"].root) == ("b_numa1", "b")
    assert fleet.allocations == {"vm": {"b_numa1": {"VCPU": 8}}}
    capacity.edit_provider("b_numa1", ProviderEdit(make_root=True)).apply()
    assert stored(open_cloud).providers["gpu"].root == "b_numa1"
    capacity.delete_provider("gpu").apply()
    assert "gpu" not in stored(open_cloud).providers


def test_a_server_learns_its_hosts_new_name(capacity, open_cloud):
    cloud = open_cloud()
    server = cloud.create(
        "server", {"name": "s", "flavorRef": cloud.lookup("flavor", "m1.tiny")["id"]}, "t"
    )
    capacity.edit_provider(server["host"], ProviderEdit(rename="renamed")).apply()
    assert cloud.read("server", server["id"])["host"] == "renamed"


@pytest.mark.parametrize(
    ("name", "edit", "refusal"),
    [
        ("a", ProviderEdit(parent="a_numa0"), "loop"),
        ("a", ProviderEdit(parent="a"), "loop"),
        ("a", ProviderEdit(parent="bb"), "did you mean 'b'"),
        ("a", ProviderEdit(rename="b"), "already named"),
        ("a", ProviderEdit(rename="x" * 201), "limit is 200"),
        ("a", ProviderEdit(generation=7), "generation is 0, not 7"),
        ("a", ProviderEdit(add_traits=frozenset(["FAST"])), "unknown trait"),
        ("a", ProviderEdit(add_aggregates=frozenset(["zone:x", "zone:y"])), "one zone"),
        ("a", ProviderEdit(inventories={"DISK_GB": {"reserved": 1}}), "needs a total"),
        ("a", ProviderEdit(inventories={"DISK_GB": {"total": 0}}), "between 1 and"),
        ("a", ProviderEdit(inventories={"DISK_GB": {"total": float("inf")}}), "whole number"),
        ("a_numa0", ProviderEdit(inventories={"VCPU": {"reserved": 11}}), "more than total"),
        ("a_numa0", ProviderEdit(inventories={"VCPU": None}), "8 VCPU allocated"),
    ],
)
def test_refused_edits(capacity, name, edit, refusal):
    with pytest.raises(Refused, match=refusal):
        capacity.edit_provider(name, edit)


def test_refused_deletes(capacity):
    with pytest.raises(Refused, match="has children"):
        capacity.delete_provider("a")
    with pytest.raises(Refused, match="in use by vm"):
        capacity.delete_provider("a_numa0")
    with pytest.raises(NotFound):
        capacity.unset_allocations(["nobody"])


def test_a_change_does_no_more_than_it_showed(capacity, open_cloud):
    shown = capacity.unset_allocations(["vm"])
    capacity.set_allocation("vm", {"b_numa0": {"VCPU": 1}}).apply()
    with pytest.raises(StalePlan):
        shown.apply()
    assert "vm" in stored(open_cloud).allocations
    assert "vm" in capacity.view().fleet.allocations


def test_every_error_in_a_fleet_file_is_given_with_its_line(tmp_path):
    file = tmp_path / "fleet.yaml"
    file.write_text(
        "providers:\n"
        "  - name: a\n"
        "    traits: [FAST]\n"
        "    inventories:\n"
        "      VCPUS: 4\n"
        "      MEMORY_MB: {total: lots}\n"
        "      DISK_GB: {total: 4, reserve: 1}\n"
        "  - name: a\n"
        "allocations:\n"
        "  vm: {b: {VCPU: 1}}\n"
    )
    with pytest.raises(InvalidInput) as caught:
        capacity_of(None).for_file(file).view()
    assert [problem.line for problem in caught.value.problems] == [3, 5, 6, 7, 8, 10]
    assert "did you mean 'reserved'" in str(caught.value)


def test_a_drain_knows_the_clouds_servers_groups_and_stacks(open_cloud):
    cloud = open_cloud()
    group = cloud.create("server_group", {"name": "g", "policy": "anti-affinity"}, "g")
    fields = {
        "flavorRef": cloud.lookup("flavor", "m1.tiny")["id"],
        "scheduler_hints": {"group": group["id"]},
    }
    servers = [cloud.create("server", {"name": name, **fields}, name) for name in "xy"]
    owners = {server["id"]: Owner("shop", f"web/{server['host']}") for server in servers}
    view = capacity_of(lambda: cloud, owners).view()
    drain = plan_drain(view, ["b"])
    (move,) = drain.moves
    assert (drain.verdict, move.name, move.shape_assumed) == ("no-fit", "shop/web/b", False)
    assert "anti-affinity" in move.reason
    assert view.audit() == []
