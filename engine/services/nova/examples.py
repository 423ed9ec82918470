"""A resource that the examples of several specs refer to."""

from ...resources.spec import Example

SERVER = Example(
    "OS::Nova::Server", image="cirros", flavor="m1.tiny", networks=[{"network": "private"}]
)
