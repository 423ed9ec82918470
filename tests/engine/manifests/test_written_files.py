"""The files that tasks write: who may read them, and what several writers leave in them."""

import io
import os
import re
import subprocess
import sys
import zipfile

import openpyxl
import pytest
from manifest_support import task

SECRET = "${{ var.db_password }}"
WRITERS = {
    "print": lambda data: task("print", {"data": data, "path": "o.txt"}),
    "export": lambda data: task(
        "export-excel", {"data": data, "path": "o.xlsx", "sheet": "${{ var.sheet }}"}
    ),
    "csv": lambda data: task("excel", {"action": "append", "file_path": "o.csv", "data": data}),
    "xlsx": lambda data: task("excel", {"action": "append", "file_path": "o.xlsx", "data": data}),
}
APPLY = """
import pathlib, sys
from stackview.engine import Engine, ManifestInputs
who = sys.argv[1]
with Engine(pathlib.Path("homes", who), pathlib.Path("config")) as engine:
    operation = engine.apply(engine.preview("m", ManifestInputs("m.yaml", {"who": who})))
    operation.wait()
    sys.exit(not operation.succeeded)
"""


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def mode(m):
    (file,) = m.folder.glob("o.*")
    return file.stat().st_mode & 0o777


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("existing", [False, True])
@pytest.mark.parametrize("password", ["Hunter2Secret99", "ab1"])
def test_a_file_that_gets_a_secret_is_private(m, writer, existing, password):
    if existing:
        m.apply(WRITERS[writer]([{"a": "plain"}]), var={"sheet": "one"})
        assert mode(m) == 0o644
    m.apply(WRITERS[writer]([{"a": f"x{SECRET}y"}]), var={"db_password": password, "sheet": "two"})
    assert mode(m) == 0o600
    m.apply(WRITERS[writer]([{"a": "plain"}]), var={"sheet": "three"})
    assert mode(m) == 0o600


def test_a_cell_under_a_secrets_name_makes_the_file_private(m):
    (m.folder / "o.csv").write_text("user,password\n")
    m.apply(WRITERS["csv"]([["ann", "Hunter2Secret99"]]))
    assert mode(m) == 0o600


def test_several_processes_lose_no_row_and_leave_no_other_file(m):
    row = [{"who": "${{ var.who }}", "n": "${{ item }}"}]
    m.inputs(
        task(
            "excel", {"action": "append", "file_path": "out/a.csv", "data": row}, loop=[*range(30)]
        ),
        task(
            "excel", {"action": "append", "file_path": "out/b.xlsx", "data": row}, loop=[*range(6)]
        ),
        task(
            "export-excel",
            {"path": "out/c.xlsx", "sheet": "${{ var.who }}${{ item }}", "data": row},
            loop=[*range(4)],
        ),
    )
    people = ["ann", "bob", "cyd"]
    runs = [subprocess.Popen([sys.executable, "-c", APPLY, who], cwd=m.folder) for who in people]
    assert [run.wait() for run in runs] == [0, 0, 0]
    for file, count in (("a.csv", 30), ("b.xlsx", 6)):
        rows = m.result("csv", {"file": f"out/{file}"})
        assert sorted(tuple(r.values()) for r in rows) == [
            (w, n) for w in people for n in range(count)
        ]
    assert len(openpyxl.load_workbook(m.folder / "out/c.xlsx").sheetnames) == 12
    assert {file.name for file in (m.folder / "out").iterdir()} == {"a.csv", "b.xlsx", "c.xlsx"}


def test_another_program_that_has_the_table_open_loses_no_row(m):
    (m.folder / "o.csv").write_text("a\n")
    with (m.folder / "o.csv").open("a") as other:
        m.apply(WRITERS["csv"](["ours"]))
        other.write("theirs\n")
    assert (m.folder / "o.csv").read_text() == "a\nours\ntheirs\n"


def save_with_results(file, formulas):
    """Save a workbook with one row of formulas.

    `formulas` maps each to its saved type and result.
    """
    book, stream = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["n", *(f"f{n}" for n in range(len(formulas)))])
    book.active.append([21, *formulas])
    book.save(stream)
    results = iter(formulas.values())

    def fill(found):
        kind, text = next(results)
        return f'{found[1]} t="{kind}">{found[2]}<v>{text}</v></c>'

    with zipfile.ZipFile(stream) as source, zipfile.ZipFile(file, "w") as target:
        for name in source.namelist():
            part = source.read(name).decode()
            target.writestr(name, re.sub(r'(<c r="\w+")>(<f>.*?</f>).*?</c>', fill, part))


def test_writing_to_a_workbook_keeps_the_results_of_its_formulas(m):
    formulas = {
        "=A2*2": ("n", "42"),
        '=A2&"<é"': ("str", "21&lt;é"),
        "=$A$2>1": ("b", "1"),
        '=""': ("str", ""),
        "=1/0": ("e", "#DIV/0!"),
    }
    save_with_results(m.folder / "o.xlsx", formulas)
    m.apply(WRITERS["xlsx"]({"n": 1}), WRITERS["export"]([{"a": 1}]), var={"sheet": "more"})
    first, second = m.result("csv", {"file": "o.xlsx"})
    assert ([*first.values()], second["n"]) == ([21, 42, "21<é", True, "", "#DIV/0!"], 1)
    assert openpyxl.load_workbook(m.folder / "o.xlsx").active["B2"].value == "=A2*2"


@pytest.mark.parametrize(
    "formula", ["=SUM(A:A)", "=SUM('Sheet'!$A$2:$A$99)", "=SUM(Staff[n])", '=INDIRECT("A3")']
)
def test_an_append_that_would_outdate_a_result_is_refused(m, formula):
    file = m.folder / "o.xlsx"
    save_with_results(file, {formula: ("n", "21")})
    before, entry = file.read_bytes(), WRITERS["xlsx"]({"n": 1})
    assert "the formula in Sheet!B2" in m.failure(entry)
    assert file.read_bytes() == before
    entry["spec"]["drop_results"] = True
    m.apply(entry)
    assert "B2 has no saved result" in m.failure(task("csv", {"file": "o.xlsx"}))
