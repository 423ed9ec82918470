"""The AWS resource types that Heat maps onto OpenStack's services."""
