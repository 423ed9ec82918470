"""A program may end while a search runs on one of its threads."""

import subprocess
import sys

# Splitting several rows of random numbers in half at once takes a solver very long.
PROGRAM = """
import random, threading
from stackview.engine.advice.control import SearchControl
from stackview.engine.advice.program import Program

program, numbers, solving = Program(), random.Random(1), threading.Event()
chosen = [program.variable() for _ in range(50)]
for _ in range(6):
    row = {at: numbers.randrange(100) for at in chosen}
    program.equal(row, sum(row.values()) // 2)
# The first report comes before the solver starts.
reports = []
control = SearchControl(600, lambda _: solving.set() if reports else reports.append(1))
threading.Thread(target=program.minimise, args=([{}], control), daemon=True).start()
solving.wait()
"""


def test_ending_during_a_search_does_not_abort_the_process():
    ended = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, check=False)
    assert (ended.returncode, ended.stderr) == (0, b"")
