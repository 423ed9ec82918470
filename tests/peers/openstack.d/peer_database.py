"""Makes the services' database calls cheaper. It changes no query and no answer."""

from functools import lru_cache

from pymysql import connections
from sqlalchemy.engine import CreateEnginePlugin

# Each answer describes its columns again, and Neutron's have hundreds.
connections.FieldDescriptorPacket = lru_cache(maxsize=None)(connections.FieldDescriptorPacket)


class LargerCaches(CreateEnginePlugin):
    """Keeps every compiled statement. Nova and Neutron have more than the 500 kept by default."""

    def __init__(self, url, options):
        options["query_cache_size"] = 20_000

    def update_url(self, url):
        return url
