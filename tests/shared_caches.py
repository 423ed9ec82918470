"""Lets a test reuse what an earlier test's engine or app has worked out, which saves CPU time.

A user's process makes one engine and one app, so the product has no need of this.
"""

import importlib.metadata
import sys
from functools import cache

import pytest
from sqlalchemy import create_engine
from textual.css import parse

from stackview.engine.store import sqlite_engine

_first_engine = create_engine("sqlite:///unused")
_compiled_sql = {}
_entry_points = importlib.metadata.entry_points


def _engine_sharing_compiled_sql(*arguments, **options):
    engine = create_engine(*arguments, **options)
    engine.dialect = _first_engine.dialect
    engine.update_execution_options(compiled_cache=_compiled_sql)
    return engine


@cache
def _entry_points_on(path, **selection):
    return _entry_points(**selection)


@pytest.fixture(scope="session", autouse=True)
def _share_caches():
    tokenize = parse.tokenize
    tokens = cache(lambda *source: tuple(tokenize(*source)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sqlite_engine, "create_engine", _engine_sharing_compiled_sql)
        patch.setattr(parse, "tokenize", lambda *source: iter(tokens(*source)))
        patch.setattr(
            importlib.metadata,
            "entry_points",
            lambda **what: _entry_points_on((*sys.path,), **what),
        )
        yield
