"""Lets only one thread at a time load modules.

Most modules are imported on first use, and the screen's threads may enter one package at once by
different modules. Python locks each module by itself, so such threads can deadlock, which it ends
with an error or by handing out a half-made module. Under one lock for all, that cannot happen.
"""

import importlib
import os
import sys
import threading
from typing import Any

# Every `import` and `import_module` loads through this private function, which has no public hook.
_importlib: Any = vars(importlib)["_bootstrap"]
_find_and_load = _importlib._find_and_load
_lock = threading.RLock()


def _load_in_turn(name: str, *arguments: object) -> object:
    # `import_module` comes here even for a module that is loaded, and that need not wait its turn.
    if name in sys.modules:
        return _find_and_load(name, *arguments)
    with _lock:
        return _find_and_load(name, *arguments)


def _renew_lock() -> None:
    global _lock
    _lock = threading.RLock()


def serialize_imports() -> None:
    """From now on, make a thread that loads a module wait until no other thread does."""
    if _importlib._find_and_load is not _load_in_turn:
        _importlib._find_and_load = _load_in_turn
        os.register_at_fork(after_in_child=_renew_lock)
