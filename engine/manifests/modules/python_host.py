"""Calls a Python task's `run(spec)`. It is run as a script, and imports nothing from the engine."""

import json
import os
import runpy
import sys
import traceback
from pathlib import Path
from typing import Any


def run_file(path: Path, spec: Any) -> str:
    """Call `run(spec)` of a file, and return JSON with either its `output` or an `error`."""
    sys.argv = [str(path)]
    sys.path.insert(0, str(path.parent))
    try:
        run = runpy.run_path(str(path), run_name=path.stem).get("run")
        if not callable(run):
            return json.dumps({"error": f"{path} does not define run(spec)"})
        output = run(spec)
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f":{frame.lineno}" for frame in frames if frame.filename == str(path)]
        place = f"{path.name}{lines[-1] if lines else ''}"
        return json.dumps({"error": f"{place}: {type(error).__name__}: {error}"})
    try:
        return json.dumps({"output": output}, allow_nan=False)
    except (TypeError, ValueError) as error:
        return json.dumps({"error": f"{path.name}: run() must return JSON data: {error}"})


if __name__ == "__main__":
    with os.fdopen(int(sys.argv[2]), "r+b") as file:
        given = json.loads(file.read())
        file.seek(0)
        file.truncate()
        file.write(run_file(Path(sys.argv[1]), given).encode())
