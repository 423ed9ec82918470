"""Role assignments and domains take away only what their stack gave."""

from bench import hot, ref, resource


def assignment(*roles):
    given = [{"role": role, "project": "plot{estate}"} for role in roles]
    return resource("Keystone::UserRoleAssignment", user="ann{estate}", roles=given)


def test_an_assignment_and_a_domain_leave_what_others_made(world):
    cloud = world.behind_its_back
    world.apply(hot({"domain": resource("Keystone::Domain", name="estate")}), name="domain")
    domain = world.ids("domain")["domain"]
    user = world.make("user", name="ann", domain_id=domain)["id"]
    project = world.make("project", name="plot", domain_id=domain)["id"]
    reader, member = (world.id_of("role", name) for name in ("reader", "member"))
    cloud.act("user", user, "grant", {"role_id": reader, "project_id": project})

    def held():
        return {entry["role_id"] for entry in cloud.read("user", user)["roles"]}

    for name in ("first", "renamed"):
        world.apply(hot({name: assignment("reader", "member")}))
        assert held() == {reader, member}
    world.delete()
    assert held() == {reader}

    world.force(world.engine.preview_delete("domain"), "in use by")
    assert cloud.read("domain", domain)["enabled"]
    world.remove("user", user)
    world.remove("project", project)


def test_the_catalog_is_named_within_one_plan(bench):
    resources = {
        "endpoint": resource(
            "Keystone::Endpoint", service="books", region="Child", interface="public", url="u"
        ),
        "service": resource("Keystone::Service", name="books", type="ledger"),
        "child": resource("Keystone::Region", id="Child", parent_region=ref("parent")),
        "parent": resource("Keystone::Region"),
    }
    empty = bench.objects()
    bench.apply(hot(resources))
    assert (
        bench.behind_its_back.read("keystone.endpoint", bench.ids()["endpoint"])["region_id"]
        == "Child"
    )
    bench.delete()
    assert bench.objects() == empty
