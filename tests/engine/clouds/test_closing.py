"""A closed engine keeps no connection to a cloud, where each would hold a thread of a service."""

import openstack_mock
from bench import hot, resource


def test_closing_the_engine_closes_its_connections(mocked, monkeypatch):
    handler, connections = openstack_mock._Handler, set()
    serve = handler.handle

    def counted(self):
        connections.add(self)
        serve(self)
        connections.remove(self)

    monkeypatch.setattr(handler, "protocol_version", "HTTP/1.1")
    monkeypatch.setattr(handler, "handle", counted)
    mocked.preview(hot({"net": resource("Neutron::Net")}))
    assert connections
    closed, mocked.engine = mocked.engine, mocked.reopened()
    closed.close()
    mocked.until(lambda: not connections)
