"""The fixture `cli`, which runs the command in this process."""

import json

import pytest
from click.testing import CliRunner

from stackview.tui.cli import main, prompts


class CliInvoker:
    """Runs `stackview` in this process, in the bench's folder and on its state."""

    def __init__(self, monkeypatch):
        self._monkeypatch = monkeypatch

    def __call__(self, words, *more, status=0, typed=None):
        """Run a command, assert that it exits with `status`, and return Click's result.

        If `typed` is given, the command sees a terminal, on which that text is the answer to its
        prompt.
        """
        self._monkeypatch.setattr(prompts, "is_terminal", lambda _: typed is not None)
        answer = None if typed is None else f"{typed}\n"
        result = CliRunner().invoke(main, [*words.split(), *more], answer, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    def json(self, words, *more, **how):
        return json.loads(self(words, *more, "--json", **how).stdout)

    def events(self, words, *more, **how):
        lines = self(words, *more, "--json", **how).stdout.splitlines()
        return [(event["resource"], event["status"]) for event in map(json.loads, lines)]


@pytest.fixture
def cli(bench, monkeypatch):
    monkeypatch.chdir(bench.folder)
    monkeypatch.setenv("COLUMNS", "80")
    return CliInvoker(monkeypatch)
