from contextlib import closing

import pytest
from forks import Forks


@pytest.fixture(scope="session")
def forks():
    with closing(Forks()) as server:
        yield server
