"""The same templates, with the same outcomes, on either cloud."""

from bench import actions, attr, hot, probe, ref, resource, server


def apply_and_verify(world, template):
    """Apply a template, and assert that nothing has drifted or is left to plan."""
    stack = world.apply(template)
    check = world.run_check()
    assert check.succeeded, check.failure
    assert actions(world.preview(template, refresh=True)) == {}
    return stack


def tiny(**properties):
    return server(flavor="m1.tiny", **properties)


def outputs(**values):
    return {name: {"value": value} for name, value in values.items()}


def routed(version):
    port = 22 if version == 1 else 2222
    rules = [
        {"protocol": "tcp", "port_range_min": port, "port_range_max": port},
        {"protocol": "icmp", "remote_mode": "remote_group_id", "description": f"v{version}"},
    ]
    return hot(
        {
            "net": resource("Neutron::Net", name=f"net{version}"),
            "subnet": resource("Neutron::Subnet", network=ref("net"), cidr="10.7.0.0/24"),
            "router": resource("Neutron::Router", external_gateway_info={"network": "public"}),
            "interface": resource(
                "Neutron::RouterInterface", router=ref("router"), subnet=ref("subnet")
            ),
            "group": resource("Neutron::SecurityGroup", description=f"v{version}", rules=rules),
            "rule": resource(
                "Neutron::SecurityGroupRule",
                security_group=ref("group"),
                port_range_min=80,
                port_range_max=80 + version,
            ),
            "port": resource(
                "Neutron::Port",
                network=ref("net"),
                fixed_ips=[{"subnet": ref("subnet"), "ip_address": "10.7.0.11"}],
                security_groups=[ref("group")],
            ),
            # It does not name the interface that Neutron needs first.
            "bound": resource(
                "Neutron::FloatingIP", floating_network="public", port_id=ref("port")
            ),
        },
        outputs=outputs(leads_to=attr("bound", "fixed_ip_address"), name=attr("net", "name")),
    )


def test_implicit_order_attributes_and_two_sources_of_rules(world):
    assert world.apply(routed(1)).outputs == {"leads_to": "10.7.0.11", "name": "net1"}
    assert apply_and_verify(world, routed(2)).outputs == {"leads_to": "10.7.0.11", "name": "net2"}
    rules = world.behind_its_back.read("security_group", world.ids()["group"])[
        "security_group_rules"
    ]
    assert {rule["port_range_max"] for rule in rules} == {None, 82, 2222}


def equipped(version):
    networks = [{"network": "private"}, {"port": ref("port")}][:version]
    return hot(
        {
            "key": resource("Nova::KeyPair", name="contract", save_private_key=True),
            "apart": resource("Nova::ServerGroup", policies=["anti-affinity"]),
            "port": resource("Neutron::Port", network="private"),
            "server": tiny(
                name=f"server{version}",
                key_name=ref("key"),
                networks=networks,
                metadata={f"key{version}": version},
                tags=[f"v{version}"],
                scheduler_hints={"group": ref("apart")},
                user_data=f"v{version}",
                user_data_format="RAW",
                user_data_update_policy="REBUILD",
            ),
            "root": resource("Cinder::Volume", size=1, image="cirros"),
            "on_volume": resource(
                "Nova::Server",
                flavor="m1.tiny",
                networks=[{"network": "private"}],
                block_device_mapping_v2=[{"volume_id": ref("root")}],
                scheduler_hints={"group": ref("apart")},
            ),
            "data": resource(
                "Cinder::Volume", size=version, description=f"v{version}", metadata={"v": version}
            ),
            "copy": resource("Cinder::Volume", size=1, source_volid=ref("root"), read_only=True),
        },
        outputs=outputs(private=attr("server", "networks", "private")),
    )


def test_servers_and_volumes(world):
    assert len(apply_and_verify(world, equipped(1)).outputs["private"]) == 1
    cloud, ids = world.behind_its_back, world.ids()
    assert len({cloud.read("server", ids[name])["host"] for name in ("server", "on_volume")}) == 2

    assert len(apply_and_verify(world, equipped(2)).outputs["private"]) == 2
    assert world.ids() == ids
    item = cloud.read("server", ids["server"])
    assert (item["name"], item["metadata"], item["tags"]) == ("server2", {"key2": "2"}, ["v2"])
    assert cloud.read("volume", ids["data"])["size"] == 2

    world.complete(world.engine.preview_suspend("s"))
    assert cloud.read("server", ids["server"])["status"] == "SUSPENDED"
    world.complete(world.engine.preview_resume("s"))
    assert cloud.read("server", ids["server"])["status"] == "ACTIVE"


def handed_over(version, **more):
    """Return a template whose server each version replaces, taking over its ports and volume."""
    devices = [
        {"image": "cirros", "volume_size": 1, "delete_on_termination": True},
        {"volume_id": ref("data"), "boot_index": -1},
    ]
    networks = [
        {"subnet": "private-subnet", "fixed_ip": "10.0.0.77", "floating_ip": ref("address")},
        {"port": ref("port")},
    ]
    machine = resource(
        "Nova::Server",
        flavor="m1.tiny",
        networks=networks,
        block_device_mapping_v2=devices,
        availability_zone="nova",
        config_drive=True,
        admin_pass="a password",
        personality={"/etc/motd": "hello"},
        user_data=f"v{version}",
    )
    return hot(
        {
            "address": resource("Neutron::FloatingIP", floating_network="public"),
            "port": resource("Neutron::Port", network="private"),
            "data": resource("Cinder::Volume", size=1),
            "server": machine,
            **more,
        }
    )


def test_a_replacement_takes_over_and_a_rollback_gives_back(world):
    cloud = world.behind_its_back

    def has_everything(ids):
        port = cloud.read("port", cloud.read("floatingip", ids["address"])["port_id"])
        assert port["fixed_ips"][0]["ip_address"] == "10.0.0.77"
        assert port["device_id"] == cloud.read("port", ids["port"])["device_id"] == ids["server"]
        assert cloud.read("volume", ids["data"])["attachments"][0]["server_id"] == ids["server"]

    apply_and_verify(world, handed_over(1))
    ids, failing = world.ids(), probe(fail=True, _depends_on="server")
    operation = world.run(world.preview(handed_over(2, failing=failing)), rollback=True)
    assert operation.failure.resource == "failing"
    assert (world.engine.show("s").status, world.ids()) == ("ROLLBACK_COMPLETE", ids)
    has_everything(ids)
    apply_and_verify(world, handed_over(2))
    assert world.ids()["server"] != ids["server"]
    has_everything(world.ids())


def administered(version, host):
    grants = [{"role": ref("role"), "project": ref("project")}]
    return hot(
        {
            "project": resource("Keystone::Project", description=f"v{version}", tags=["a"]),
            "role": resource("Keystone::Role", name=f"role{version}"),
            "group": resource("Keystone::Group", roles=grants[: version - 1]),
            "user": resource(
                "Keystone::User",
                password=f"a password {version}",
                groups=[ref("group")][: 2 - version],
                roles=grants[: 2 - version],
            ),
            "flavor": resource(
                "Nova::Flavor",
                name="contract",
                ram=256 * version,
                vcpus=1,
                extra_specs={f"note:v{version}": "x"},
            ),
            "private": resource(
                "Nova::Flavor",
                ram=256,
                vcpus=1,
                is_public=False,
                extra_specs={f"note:v{version}": "x"},
                tenants=[ref("project")],
            ),
            "rack": resource(
                "Nova::HostAggregate", name="rack", hosts=[host], metadata={f"v{version}": "x"}
            ),
        }
    )


def test_what_an_admin_makes(world):
    cloud = world.behind_its_back
    hosts = [host["name"] for host in cloud.search("host")]
    apply_and_verify(world, administered(1, hosts[0]))
    assert cloud.read("user", world.ids()["user"])["groups"] == [world.ids()["group"]]
    apply_and_verify(world, administered(2, hosts[1]))
    ids = world.ids()
    user = cloud.read("user", ids["user"])
    assert (user["groups"], user["roles"]) == ([], [])
    grant = {"role_id": ids["role"], "project_id": ids["project"]}
    assert cloud.read("group", ids["group"])["roles"] == [grant]
    assert cloud.lookup("flavor", "contract")["ram"] == 512
    assert cloud.read("flavor", ids["private"])["extra_specs"] == {"note:v2": "x"}
    assert cloud.read("aggregate", ids["rack"])["hosts"] == [hosts[1]]


def test_the_aws_types(world):
    ssh = {"IpProtocol": "tcp", "FromPort": "22", "ToPort": "22", "CidrIp": "0.0.0.0/0"}
    template = hot(
        {
            "group": resource(
                "AWS::EC2::SecurityGroup", GroupDescription="ssh", SecurityGroupIngress=[ssh]
            ),
            "instance": resource(
                "AWS::EC2::Instance",
                ImageId="cirros",
                InstanceType="m1.tiny",
                SubnetId=world.id_of("subnet", "private-subnet"),
                SecurityGroups=[ref("group")],
            ),
            "volume": resource("AWS::EC2::Volume", AvailabilityZone="nova", Size=1),
            "attachment": resource(
                "AWS::EC2::VolumeAttachment",
                InstanceId=ref("instance"),
                VolumeId=ref("volume"),
                Device="/dev/vdb",
            ),
            "address": resource("AWS::EC2::EIP"),
            "binding": resource(
                "AWS::EC2::EIPAssociation", EIP=ref("address"), InstanceId=ref("instance")
            ),
        },
        outputs=outputs(public=ref("address"), private=attr("instance", "PrivateIp")),
    )
    found = apply_and_verify(world, template).outputs
    address = world.behind_its_back.lookup("floatingip", found["public"])
    assert address["fixed_ip_address"] == found["private"]


def upload_for_the_fake_driver(world, image):
    """Upload data to a snapshot, which Nova's fake driver would leave empty for ever."""
    glance, _ = world.behind_its_back.connection.api("image").open()
    formats = {"/disk_format": "raw", "/container_format": "bare"}
    patch = [{"op": "replace", "path": path, "value": value} for path, value in formats.items()]
    as_patch = {"Content-Type": "application/openstack-images-v2.1-json-patch"}
    assert glance.patch(f"/images/{image}", json=patch, headers=as_patch).ok
    as_data = {"Content-Type": "application/octet-stream"}
    assert glance.put(f"/images/{image}/file", data=b"disk", headers=as_data).ok


def test_a_snapshot_is_kept_of_a_server_that_asks_for_one(world):
    images = world.objects("image")
    world.apply(
        hot({"server": tiny(networks=[{"network": "private"}], _deletion_policy="Snapshot")})
    )
    deleting = world.engine.apply(world.engine.preview_delete("s"))
    [(_, kept)] = world.until(lambda: world.objects("image") - images)
    if world.is_real:
        assert world.objects("server") and not deleting.wait(0)
        upload_for_the_fake_driver(world, kept)
    assert deleting.wait(600) and deleting.succeeded, deleting.failure
    assert world.behind_its_back.read("image", kept)["status"] == "active"
    world.remove("image", kept)


def test_a_network_with_another_s_subnet_is_not_deleted(world):
    world.apply(hot({"net": resource("Neutron::Net")}))
    foreign = world.make("subnet", network_id=world.ids()["net"], cidr="10.8.0.0/24", ip_version=4)
    operation = world.run(world.engine.preview_delete("s"))
    assert f"in use by subnet {foreign['id']}" in operation.failure.reason
    world.remove("subnet", foreign["id"])
    world.complete(world.engine.preview_retry("s"))


def test_a_flavor_that_somebody_has_made_anew_under_its_id_is_not_the_stacks(world):
    sizes = {"ram": 512, "vcpus": 1, "disk": 1}
    apply_and_verify(
        world, hot({"flavor": resource("Nova::Flavor", name="given", flavorid="77", **sizes)})
    )
    world.remove("flavor", "77")
    world.make("flavor", id="77", name="given", **sizes)
    assert not world.run_check().succeeded
    world.delete()
    assert world.behind_its_back.read("flavor", "77")
