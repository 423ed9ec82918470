"""Placement's providers and allocations, and Nova's and Heat's view of them, on the mock cloud."""

from collections import Counter

UNITS = {"reserved": 0, "allocation_ratio": 1.0, "min_unit": 1, "max_unit": 9999, "step_size": 1}
SMALL = {"vcpus": 2, "ram": 1024, "disk": 0, "swap": 0, "extra_specs": {}}
RACK = "0b7c3a52-0000-4000-8000-000000000001"
NOVA = "/compute/v2.1"


class MockCapacity:
    """Serves a fleet of identical hosts, named `h0` and so on, from the mock cloud.

    A host's UUID is `id-NAME`. Generations change only when a test changes them.
    """

    def __init__(self, mock, hosts):
        self.mock, self.held, self.servers, self.groups = mock, {}, {}, []
        self.zones, self.generations, self.down = {}, Counter(), set()
        self.inventories = {}
        mock.canned |= {
            "/placement/resource_providers": self._providers,
            "/placement/allocation_candidates": self._candidates,
            f"{NOVA}/os-hypervisors/detail": self._hypervisors,
            f"{NOVA}/os-availability-zone/detail": self._zones,
            f"{NOVA}/os-aggregates": {"aggregates": [{"name": "fast", "hosts": ["h1.service"]}]},
            f"{NOVA}/flavors/detail": {"flavors": [{"id": "1", "name": "small", **SMALL}]},
            f"{NOVA}/servers/detail": lambda _: {"servers": list(self.servers.values())},
            f"{NOVA}/os-server-groups": lambda _: {"server_groups": self.groups},
            f"{NOVA}/os-migrations": {
                "migrations": [
                    {"uuid": "moving", "status": "finished"},
                    {"uuid": "lost", "status": "error"},
                ]
            },
            f"{NOVA}/os-keypairs": {"keypairs": []},
            f"{NOVA}/limits": self._limits,
        }
        for number in range(hosts):
            self._add_host(f"h{number}")

    def _add_host(self, name):
        self.inventories[name] = {
            "VCPU": UNITS | {"total": 4, "allocation_ratio": 4.0, "max_unit": 4},
            "MEMORY_MB": UNITS | {"total": 4608, "reserved": 512},
        }
        parts = {
            "inventories": lambda: self.inventories[name],
            "usages": lambda: self._used(name),
            "traits": list,
            "aggregates": lambda: [RACK] * (name == "h2"),
            "allocations": lambda: {
                id: {"resources": held} for id, (on, held) in self.held.items() if on == name
            },
        }
        for part, read in parts.items():
            path = f"/placement/resource_providers/id-{name}/{part}"
            self.mock.canned[path] = lambda _, part=part, read=read: {part: read()}

    def allocate(self, id, host, kind="unknown", **amounts):
        """Give a consumer an allocation on a host, without a server in Nova."""
        self.held[id] = (host, amounts or {"VCPU": 2, "MEMORY_MB": 1024})
        held = {f"id-{host}": {"resources": self.held[id][1]}}
        self.mock.canned[f"/placement/allocations/{id}"] = {
            "consumer_type": kind,
            "allocations": held,
        }

    def boot(self, id, name, host, cells=(), **amounts):
        """Add a server to Nova, with its allocation and the NUMA `cells` of its topology."""
        self.allocate(id, host, **amounts)
        self.servers[id] = {
            "id": id,
            "name": name,
            "status": "ACTIVE",
            "image": {"id": "cirros"},
            "flavor": {"original_name": "small", **SMALL},
            "OS-EXT-AZ:availability_zone": self.zones.get(host, "nova"),
            "OS-EXT-SRV-ATTR:hypervisor_hostname": host,
        }
        self.mock.canned[f"{NOVA}/servers/{id}"] = {"server": self.servers[id]}
        self.mock.canned[f"{NOVA}/servers/{id}/topology"] = {"nodes": list(cells)}

    def delete(self, id):
        del self.held[id], self.servers[id], self.mock.canned[f"{NOVA}/servers/{id}"]

    def add_heat_stack(self, name, server):
        """Add a Heat stack in which `server` is member 0 of the group `web`."""

        def resource(resource_name, stack, physical):
            links = [{"rel": "stack", "href": f"http://heat/v1/p1/stacks/x/{stack}"}]
            return {
                "resource_name": resource_name,
                "physical_resource_id": physical,
                "links": links,
            }

        self.mock.catalog["orchestration"] = "/heat/v1/p1"
        link = {"rel": "self", "href": f"{self.mock.url}/heat/v1/"}
        versions = {"versions": [{"id": "v1.0", "status": "CURRENT", "links": [link]}]}
        stack = {"id": "top", "stack_name": name, "stack_status": "CREATE_COMPLETE"}
        self.mock.canned |= dict.fromkeys(["/heat", "/heat/", "/heat/v1", "/heat/v1/"], versions)
        self.mock.canned |= {
            "/heat/v1/p1/stacks": {"stacks": [stack]},
            f"/heat/v1/p1/stacks/{name}/top/resources": {
                "resources": [resource("0", "inner", server), resource("web", "top", "inner")]
            },
        }

    def _used(self, name):
        return sum((Counter(held) for on, held in self.held.values() if on == name), Counter())

    def _providers(self, _):
        entries = [
            {"uuid": f"id-{name}", "name": name, "generation": self.generations[name]}
            | {"parent_provider_uuid": None, "root_provider_uuid": f"id-{name}"}
            for name in self.inventories
        ]
        return {"resource_providers": entries}

    def _candidates(self, query):
        cls, amount = query["resources"].split(":")
        summaries = {}
        for name, inventories in self.inventories.items():
            used = self._used(name)
            resources = {
                c: {"capacity": int((i["total"] - i["reserved"]) * i["allocation_ratio"])}
                | {"used": used[c]}
                for c, i in inventories.items()
            }
            if used[cls] + int(amount) <= resources[cls]["capacity"]:
                summaries[f"id-{name}"] = {"resources": resources, "traits": []}
        requests = [{"allocations": {id: {"resources": {cls: int(amount)}}}} for id in summaries]
        return {"provider_summaries": summaries, "allocation_requests": requests}

    def _hypervisors(self, _):
        listed = [
            {"id": f"id-{name}", "service": {"host": f"{name}.service"}, "status": "enabled"}
            | {"state": "down" if name in self.down else "up"}
            for name in self.inventories
        ]
        return {"hypervisors": listed}

    def _zones(self, _):
        listed = [
            {"zoneName": self.zones.get(n, "nova"), "hosts": {f"{n}.service": {"nova-compute": {}}}}
            for n in self.inventories
        ]
        return {"availabilityZoneInfo": listed}

    def _limits(self, _):
        servers = len(self.servers)
        absolute = {"maxTotalInstances": 4, "totalInstancesUsed": servers, "maxTotalKeypairs": -1}
        absolute |= {"maxTotalCores": -1, "maxTotalRAMSize": -1, "maxServerGroups": -1}
        absolute |= {"totalCoresUsed": 0, "totalRAMUsed": 0, "totalServerGroupsUsed": 0}
        return {"limits": {"absolute": absolute}}
