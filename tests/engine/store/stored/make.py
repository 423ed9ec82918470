"""Store a state as this version writes it: `python tests/engine/store/stored/make.py`.

Run it for a release with a new migration. The dumps of earlier releases stay as they are.
"""

import os
import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parents[2]))


def main():
    from bench import Bench
    from state_support import populate

    from stackview.engine.store import current_operator, schema

    with TemporaryDirectory() as name:
        folder = Path(name).resolve()
        os.chdir(folder)
        os.environ.pop("STACKVIEW_STATE", None)
        os.environ["XDG_CONFIG_HOME"] = str(folder / "config")
        with Bench(folder) as bench:
            populate(bench)
        with closing(sqlite3.connect(folder / "state" / "state.db")) as connection:
            text = "\n".join(connection.iterdump())
    text = text.replace(str(folder), "/srv/stacks").replace(
        current_operator(), "operator@workstation"
    )
    (HERE / f"{schema.HEAD}.sql").write_text(f"{text}\n")


if __name__ == "__main__":
    main()
