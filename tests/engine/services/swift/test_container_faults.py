"""Containers on a mock of Swift, which fails and lags on demand."""

import json

import pytest
from bench import actions, attr, change_of, hot, resource

from stackview.engine import InvalidInput


class Cluster:
    """Makes the mock's Swift behave like a real cluster, with lagging listings and a proxy."""

    def __init__(self, mock):
        self._containers, self._answer = mock.containers, mock._swift
        # A deleted object stays listed until so many deletes of its container have been refused.
        self.lag = 0
        self.deleted = set()
        # Objects that are listed only once a delete of the container has been refused.
        self.late = set()
        self.account_lags = False
        # Whether a proxy in front of Swift unquotes a path and then resolves it.
        self.resolves_paths = False

    def answer(self, method, names, query, headers):
        names = "/".join(names).split("/") if names else []
        while self.resolves_paths and ".." in names[1:]:
            at = names.index("..")
            del names[at - 1 : at + 1]
        if not names and self.account_lags:
            return 204, None
        container, name = self._containers.get(names[0]) if names else None, "/".join(names[1:])
        if container and method == "HEAD" and name:
            return (200 if name in container["objects"] else 404), None
        if not (container and method == "DELETE" and self.lag):
            return self._answer(method, names, query, headers)
        if name:
            known, self.deleted = name in self.deleted, self.deleted | {name}
            return (404 if known else 204), None
        self.lag -= 1
        container["objects"] |= self.late
        if not self.lag:
            container["objects"] -= self.deleted
        return 409, "<html><h1>Conflict</h1></html>"


@pytest.fixture(autouse=True)
def cluster(mock, monkeypatch):
    cluster = Cluster(mock)
    monkeypatch.setattr(mock, "_swift", cluster.answer)
    return cluster


def container(**properties):
    files = resource("Swift::Container", name="my files?", **properties)
    return hot({"files": files}, outputs={"url": {"value": attr("files", "WebsiteURL")}})


def test_a_container_from_start_to_end(mock, mocked):
    first = container(**{"X-Container-Read": ".r:*", "X-Container-Meta": {"Owner": "Åsa ✓"}})
    mock.fail("PUT /swift", None, acts=True)
    assert mocked.apply(first).outputs["url"] == f"{mock.url}/swift/v1/AUTH_p1/my%20files%3F"
    assert mocked.run_check().succeeded
    held = mock.containers["my files?"]
    mocked.apply(container(**{"X-Container-Meta": {"Team": "web"}}))
    assert held["headers"].keys() == {"x-container-meta-team", "x-container-meta-stackview-mark"}

    held["objects"] |= {"a", "b/c d", "e?f", "../g", "h"}
    failure = mocked.force(mocked.engine.preview_delete("s"), "holds 5 objects")
    assert "holds 5 objects" in failure.reason
    mocked.engine.forget("s")
    with pytest.raises(InvalidInput, match="already has a container"):
        mocked.preview(container())
    objects = mock.containers.pop("my files?")["objects"]
    mocked.apply(container(PurgeOnDelete=True))
    mock.containers["my files?"]["objects"] = objects
    mocked.delete()
    assert not mock.containers


def test_a_namesake_that_appears_after_a_failed_create_is_left_alone(mock, mocked):
    mock.fail("PUT /swift", 403)
    assert not mocked.run(mocked.preview(container(PurgeOnDelete=True))).succeeded
    mock.containers["my files?"] = {"headers": {}, "objects": {"theirs"}}
    mocked.delete()
    assert mock.containers["my files?"]["objects"] == {"theirs"}


def test_a_container_that_somebody_has_made_anew_is_not_the_stacks(mock, mocked):
    mocked.apply(container(PurgeOnDelete=True))
    theirs = mock.containers["my files?"] = {"headers": {}, "objects": {"theirs"}}
    public = container(PurgeOnDelete=True, **{"X-Container-Read": ".r:*"})
    assert "no longer exists" in mocked.force(mocked.preview(public), "no longer exists").reason
    assert not mocked.run_check().succeeded
    mocked.delete()
    assert mock.containers == {"my files?": theirs}
    assert theirs == {"headers": {}, "objects": {"theirs"}}


def test_an_adopted_container_is_still_the_stacks(mock, mocked):
    mocked.apply(container())
    mocked.engine.abandon("s", mocked.folder / "s.json")
    mocked.complete(mocked.engine.preview_adopt("t", mocked.folder / "s.json"))
    mocked.delete("t")
    assert not mock.containers


def test_a_purge_waits_for_a_listing_that_lags(mock, cluster, mocked):
    mocked.apply(container(PurgeOnDelete=True))
    mock.containers["my files?"]["objects"] = {"a", "b", "c"}
    cluster.lag, cluster.late = 3, {"listed late"}
    mocked.delete()
    assert not mock.containers and cluster.deleted == {"a", "b", "c", "listed late"}


def test_a_purge_gives_up_on_a_listing_that_never_catches_up(mock, cluster, mocked):
    mocked.apply(container(PurgeOnDelete=True))
    mock.containers["my files?"]["objects"], cluster.lag = {"a"}, 1000
    assert "still lists objects" in mocked.run(mocked.engine.preview_delete("s")).failure.reason
    cluster.lag = 1
    mocked.complete(mocked.engine.preview_retry("s"))
    assert not mock.containers


def test_a_lost_answer_is_recovered_though_the_account_does_not_list_the_container(
    mock, cluster, mocked
):
    cluster.account_lags = True
    mock.fail("PUT /swift", None, acts=True)
    mocked.apply(container())
    mocked.delete()
    assert not mock.containers


def test_a_purge_does_not_follow_a_name_out_of_its_container(mock, cluster, mocked):
    mocked.apply(container(PurgeOnDelete=True))
    mock.containers["my files?"]["objects"] = {"../other/precious"}
    mock.containers["other"] = {"headers": {}, "objects": {"precious"}}
    cluster.resolves_paths = True
    failure = mocked.run(mocked.engine.preview_delete("s")).failure
    assert "would send the delete elsewhere" in failure.reason
    assert mock.containers["other"]["objects"] == {"precious"}


def test_sync_is_turned_off_before_anything_is_deleted(mock, mocked):
    mocked.apply(container(PurgeOnDelete=True))
    held = mock.containers["my files?"]
    held["objects"], held["headers"]["x-container-sync-to"] = {"a"}, "//realm/site/AUTH_x/mirror"
    mock.fail("POST /swift", 204)
    failure = mocked.run(mocked.engine.preview_delete("s")).failure
    assert "keeps x-container-sync-to" in failure.reason and held["objects"] == {"a"}
    mocked.complete(mocked.engine.preview_retry("s"))
    assert not mock.containers and "x-container-sync-to" not in held["headers"]


def test_access_that_swift_does_not_take_away_fails_the_update(mock, mocked):
    mocked.apply(container(**{"X-Container-Read": ".r:*", "X-Container-Meta": {"a_b": "c"}}))
    mock.fail("POST /swift", 204)
    reason = mocked.run(mocked.preview(container())).failure.reason
    assert "X-Container-Read is still set" in reason and "X-Container-Meta is" in reason
    mocked.complete(mocked.engine.preview_retry("s"))
    assert [*mock.containers["my files?"]["headers"]] == ["x-container-meta-stackview-mark"]


def test_the_successor_of_a_lost_container_is_not_deleted_in_its_place(mock, mocked):
    template = container(PurgeOnDelete=True)
    mock.containers["my files?"] = {"headers": {}, "objects": set()}
    entry = {"resource_id": "my files?", "type": "OS::Swift::Container", "resource_data": {}}
    abandoned = {
        "name": "s",
        "template": template,
        "resources": {"files": entry},
        "environment": {},
    }
    mocked.complete(mocked.engine.preview_adopt("s", mocked.write("s.json", json.dumps(abandoned))))
    del mock.containers["my files?"]
    plan = mocked.preview(template, refresh=True)
    assert actions(plan) == {"files": "replace"} and not change_of(plan, "files").effects
    mocked.complete(plan)
    assert "my files?" in mock.containers
