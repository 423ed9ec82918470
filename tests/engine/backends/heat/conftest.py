import pytest
from click.testing import CliRunner
from heat_mock import MockHeat, use_cloud

from stackview.engine import Engine
from stackview.engine.backends.heat import polling
from stackview.tui.cli import main


@pytest.fixture(autouse=True)
def quick_polls(monkeypatch):
    for name in ("BUSY_SECONDS", "IDLE_SECONDS", "LIST_SECONDS"):
        monkeypatch.setattr(polling, name, 0.2)


@pytest.fixture
def heat(tmp_path, monkeypatch):
    mock = MockHeat()
    use_cloud(tmp_path, monkeypatch, mock.endpoint)
    yield mock
    mock.close()


@pytest.fixture
def engine(heat):
    with Engine(cloud="lab") as made:
        yield made


@pytest.fixture
def cli(heat):
    def run(words, *more, status=0):
        arguments = ["--os-cloud", "lab", *words.split(), *map(str, more)]
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run
