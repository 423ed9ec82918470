"""Make the stored files of this folder with the first release, commit 7d8fffd.

Run it with that release's `stackview` package on PYTHONPATH. Today's code must never remake them.
"""

import gzip
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

from click.testing import CliRunner

from stackview.tui.cli import main

HERE = Path(__file__).resolve().parent
# The state records the paths of the templates.
FOLDER = Path("/tmp/stacks")
COMMANDS = """
create shop -t shop.yaml -P password=released-secret --yes
apply -f jobs.yaml --yes
state backup backup.db
preview shop -t shop.yaml -P password=released-secret -P count=2 -P script=second --out update.plan
preview site -t site.yaml -P given=text --out create.plan
preview jobs -f jobs.yaml -v word=second --out run.plan
"""

FOLDER.mkdir()
for file in HERE.glob("*.yaml"):
    shutil.copy(file, FOLDER)
os.chdir(FOLDER)
os.environ.update(STACKVIEW_HOME=f"{FOLDER}/state", XDG_CONFIG_HOME=f"{FOLDER}/config")
with patch("getpass.getuser", lambda: "operator"), patch("socket.gethostname", lambda: "desk"):
    for command in COMMANDS.strip().splitlines():
        result = CliRunner().invoke(main, command.split(), catch_exceptions=False)
        assert result.exit_code == 0, result.output
with closing(sqlite3.connect("state/state.db")) as connection:
    (HERE / "state.sql").write_text("\n".join([*connection.iterdump(), ""]))
(HERE / "backup.db.gz").write_bytes(gzip.compress(Path("backup.db").read_bytes(), mtime=0))
for file in FOLDER.glob("*.plan"):
    shutil.copy(file, HERE)
shutil.rmtree(FOLDER)
