"""Containers and buckets, on the local cloud and on the real Swift."""

import json
from urllib.parse import quote

import pytest
from bench import actions, change_of, hot, resource

from stackview.engine import InvalidInput


def container(name="my files? é", **properties):
    return resource("Swift::Container", name=name, **properties)


def container_and_bucket(version):
    meta = {"Owner_Name": f" Åsa {version} ", "count": version, "Empty": "", f"V{version}": True}
    access = {
        "X-Container-Read": ".referrer : *.example.com,, .ref:-bad.example.com , .rlistings",
        "X-Container-Write": "some project:*",
    }
    bucket = resource(
        "AWS::S3::Bucket",
        AccessControl="PublicRead" if version == 1 else "Private",
        Tags=[{"Key": "cost_centre", "Value": f"v{version}"}],
        WebsiteConfiguration={"IndexDocument": "index.html", "ErrorDocument": "error.html"},
    )
    files = container(**{"X-Container-Meta": meta}, **(access if version == 1 else {}))
    return hot({"files": files, "bucket": bucket})


def apply_and_verify(world, template):
    world.apply(template)
    check = world.run_check()
    assert check.succeeded, check.failure
    assert actions(world.preview(template, refresh=True)) == {}


def headers_of(world, path):
    return world.behind_its_back.read("container", world.ids()[path])["headers"]


@pytest.mark.parametrize("world_name", ["local", pytest.param("member", marks=pytest.mark.peer)])
def test_headers_are_normalised_removed_and_checked_for_drift(request, world_name):
    world = request.getfixturevalue(world_name)
    apply_and_verify(world, container_and_bucket(1))
    first, headers = world.ids(), headers_of(world, "files")
    assert headers["x-container-read"] == ".r:.example.com,.r:-bad.example.com,.rlistings"
    assert headers["x-container-write"] == "some project:*"
    assert headers["x-container-meta-owner-name"] == "Åsa 1"
    assert headers_of(world, "bucket")["x-container-read"] == ".r:*"

    assert actions(world.preview(container_and_bucket(2))) == {
        "files": "update",
        "bucket": "replace",
    }
    apply_and_verify(world, container_and_bucket(2))
    gone = {"x-container-read", "x-container-write", "x-container-meta-v1"}
    assert gone.isdisjoint(headers_of(world, "files"))
    assert "x-container-read" not in headers_of(world, "bucket")

    cloud, ids = world.behind_its_back, world.ids()
    cloud.update("container", ids["files"], {"headers": {"X-Container-Meta-Owner-Name": "Bo"}})
    cloud.update("container", ids["bucket"], {"headers": {"X-Container-Meta-Web-Index": "x"}})
    plan = world.preview(container_and_bucket(2), refresh=True)
    assert [d.before["Owner_Name"] for d in change_of(plan, "files").diff] == ["Bo"]
    assert [d.property for d in change_of(plan, "bucket").diff] == ["WebsiteConfiguration"]
    world.delete()
    assert not any(cloud.read("container", id) for id in (*first.values(), *ids.values()))


@pytest.mark.parametrize(
    ("properties", "why"),
    [
        ({"X-Container-Meta": {"cost centre": "a"}}, "without spaces"),
        ({"X-Container-Meta": {"a_b": "1", "A-B": "2"}}, "takes them for one"),
        ({"X-Container-Meta": {"stackview_mark": "1"}}, "is reserved"),
        ({"X-Container-Meta": {"a": "two\nlines"}}, "only one line"),
        ({"X-Container-Write": ".r:*"}, "only for reading"),
        ({"X-Container-Read": ".r:"}, "needs a host"),
        ({"X-Container-Read": ".x:y"}, "only designator"),
    ],
)
def test_headers_that_swift_cannot_take_are_refused_at_preview(bench, properties, why):
    with pytest.raises(InvalidInput, match=why):
        bench.preview(hot({"files": container(**properties)}))


def test_only_a_container_that_is_purged_loses_data(bench):
    def template(**more):
        return hot({f"c{n}": container(None, PurgeOnDelete=bool(n), **more) for n in (0, 1)})

    bench.apply(template())
    replacing = bench.preview(template(**{"X-Container-Read": ".r:*"}))
    for plan in (replacing, bench.engine.preview_delete("s")):
        assert {c.resource: c.effects for c in plan.changes} == {"c0": (), "c1": ("data-loss",)}


class Swift:
    """Calls Swift directly, as a user's own client would."""

    def __init__(self, world):
        self.proxy, _ = world.behind_its_back.connection.api("object-store").open()

    def __call__(self, method, path, data=None, query=None, **headers):
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        url = "/" + quote(path, safe="")
        response = self.proxy.request(url, method, data=data, params=query, headers=headers)
        assert response.ok, (method, path, response.status_code)
        return response

    def names(self, name):
        return [entry["name"] for entry in self("GET", name, query={"format": "json"}).json()]


@pytest.fixture
def swift(member):
    """Return a client for Swift, and create a container `other` that belongs to no stack."""
    swift = Swift(member)
    swift("PUT", "other")
    yield swift
    for name in swift.names("other"):
        swift("DELETE", f"other/{name}")
    swift("DELETE", "other")


def fill_with_versions(swift, name, enabled):
    swift("PUT", f"{name}/before versioning", b"zero")
    swift("POST", name, X_Versions_Enabled="true")
    for path in ("page", "page", "deleted", "a/../b"):
        swift("PUT", f"{name}/{path}", b"text")
    swift("DELETE", f"{name}/deleted")
    swift("POST", name, X_Versions_Enabled=enabled)
    swift("PUT", f"{name}/page", b"last")


def fill_with_references(swift, name):
    swift("PUT", "other/part", b"data")
    swift("PUT", f"{name}/link", b"", X_Symlink_Target="other/part")
    swift("PUT", f"{name}/dynamic", b"", X_Object_Manifest="other/part")
    manifest = json.dumps([{"path": "other/part"}])
    swift("PUT", f"{name}/static", manifest, query={"multipart-manifest": "put"})
    for path in ("..", ".", "../other/part", "folder/", "/rooted", "50% ?#é", "%2E%2E"):
        swift("PUT", f"{name}/{path}", b"odd")
    assert len(swift.names(name)) == 10


@pytest.mark.peer
def test_a_purge_deletes_all_of_a_containers_own_data_and_nothing_else(member, swift):
    names = ("stacked", "history", "versioned", "suspended", "references")
    member.apply(hot({name: container(name, PurgeOnDelete=True) for name in names}))
    swift("POST", "stacked", X_Versions_Location="other")
    swift("POST", "history", X_History_Location="other")
    for name in ("stacked", "history") * 3:
        swift("PUT", f"{name}/page of {name}", b"text")
    fill_with_versions(swift, "versioned", "true")
    fill_with_versions(swift, "suspended", "false")
    fill_with_references(swift, "references")
    elsewhere = swift.names("other")
    assert len(elsewhere) == 5

    member.delete()
    assert not any(member.behind_its_back.read("container", name) for name in names)
    assert swift.names("other") == elsewhere and swift("GET", "other/part").content == b"data"


@pytest.mark.peer
def test_older_versions_are_not_deleted_without_a_purge(member, swift):
    member.apply(hot({"files": container("files")}))
    swift("POST", "files", X_Versions_Enabled="true")
    answers = [swift("PUT", "files/page", b"text"), swift("DELETE", "files/page")]
    versions = [{"version-id": answer.headers["X-Object-Version-Id"]} for answer in answers]
    assert "older versions" in member.run(member.engine.preview_delete("s")).failure.reason
    assert swift("GET", "files/page", query=versions[0]).content == b"text"
    for version in versions:
        swift("DELETE", "files/page", query=version)
    member.complete(member.engine.preview_retry("s"))


def test_a_bucket_is_never_open_to_writes_or_to_other_projects(world):
    levels = {"PublicReadWrite": ".r:*", "AuthenticatedRead": None, "BucketOwnerRead": None}
    world.apply(hot({name: resource("AWS::S3::Bucket", AccessControl=name) for name in levels}))
    headers = {name: headers_of(world, name) for name in levels}
    assert {name: found.get("x-container-read") for name, found in headers.items()} == levels
    assert not any("x-container-write" in found for found in headers.values())
