"""What Octavia's types and both clouds share about load balancers."""

from ..model.errors import CloudError

# The action that deletes a load balancer or a pool together with all that it holds.
CASCADE = "delete_with_children"


class ObjectBusy(CloudError):
    """The cloud refused a change because another is still under way."""
