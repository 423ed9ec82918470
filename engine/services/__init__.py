"""One package or module for each service. They are found by `clouds/discovery.py`."""
