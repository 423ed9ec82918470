"""A real OpenStack cloud, through openstacksdk. The SDK is imported when a cloud is first named."""
