"""The modules for tables and data: csv, excel, export-excel, print, concat, join and date."""

import datetime

import openpyxl
import pytest
from manifest_support import task
from openpyxl.worksheet.table import Table

ROWS = [
    {"name": "하늘", "zip": "04524", "seats": 2},
    {"name": "Lee, Sol", "zip": "12345", "seats": 5},
]
CLEAN = 'name,zip,seats\n하늘,04524,2\n"Lee, Sol",12345,5\n'
SEMICOLONS = "name;zip;seats\r\n하늘;04524;2\r\nLee, Sol;12345;5\r\n"
FORMULAS = ["=1+1", "+82 10", "-x", "@SUM(A1)", "'=already"]


def excel(action, file="t.csv", **more):
    return {"action": action, "file_path": file, **more}


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        f"\ufeff{CLEAN}".encode("utf-16-be"),
        CLEAN.rstrip().replace("\n", "\r").encode(),
        SEMICOLONS.encode(),
        f"sep=;\r\n{SEMICOLONS}".encode(),
        SEMICOLONS.replace(";", "\t").encode("utf-16"),
        f"Staff, spring;;\r\n;;\r\n{SEMICOLONS};;\r\n".encode(),
        ("Staff list\n" + CLEAN.replace("\n", "\n\n")).encode(),
    ],
)
def test_a_csv_reads_and_grows_the_same_however_it_was_saved(m, saved):
    (m.folder / "t.csv").write_bytes(saved)
    more = {"seats": 1, "name": '민아 "M"; a,\nb', "zip": "007"}
    m.apply(
        task("excel", excel("load"), id="before"),
        task("excel", excel("append", data=more)),
        task("csv", {"file": "t.csv"}, id="after"),
    )
    assert (m.output("before"), m.output("after")) == (ROWS, [*ROWS, more])
    assert (m.folder / "t.csv").read_bytes().startswith(saved)


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("cp1252", "Müller"),
        ("cp1250", "Łukasz"),
        ("cp1251", "Привет"),
        ("cp949", "하늘"),
        ("cp850", "Müller"),
        ("utf-16-be", "하늘"),
    ],
)
def test_an_encoding_without_a_mark_must_be_named_and_is_kept(m, encoding, name):
    file = m.folder / "t.csv"
    file.write_bytes(f"name\n{name}\n".encode(encoding))
    for spec in (excel("load"), excel("append", data=["x"])):
        assert "give 'encoding'" in m.failure(task("excel", spec))
    m.result("excel", excel("append", data=[name], encoding=encoding))
    assert m.result("csv", {"file": "t.csv", "encoding": encoding}) == [{"name": name}] * 2
    assert file.read_bytes() == f"name\n{name}\n{name}\n".encode(encoding)


def test_a_table_that_cannot_be_read_names_the_cause(m):
    file = m.folder / "t.csv"
    file.write_bytes("name\n하늘\n".encode("utf-16-be"))
    assert "without a byte-order mark" in m.failure(task("excel", excel("load", encoding="utf-16")))
    for name in ("cp12345", "base64"):
        assert "there is no encoding" in m.failure(task("excel", excel("load", encoding=name)))
    for text, message in {
        "a,b\n1,2\n1,2,3\n": "t.csv:3",
        'a,b\n"1,2\n': "t.csv:2",
        "a,a\n": "twice",
    }.items():
        file.write_text(text)
        assert message in m.failure(task("excel", excel("load")))


def test_a_workbook_is_read_and_extended_with_its_formats_and_other_sheets(m):
    book = openpyxl.Workbook()
    sheet = book.active
    for row in (["Staff"], [], ["name", "zip", "since"], ["하늘", 4524, datetime.date(2024, 2, 1)]):
        sheet.append(row)
    sheet["B4"].number_format = "00000"
    book.create_sheet("other", 0).append(["kept"])
    book.save(m.folder / "t.xlsx")
    m.result("excel", excel("append", "t.xlsx", data=[["Sol", "007", None]]))
    assert m.result("excel", excel("print", "t.xlsx")) == [
        {"name": "하늘", "zip": "04524", "since": "2024-02-01"},
        {"name": "Sol", "zip": "007", "since": ""},
    ]
    assert m.logged_lines("it")[:2] == ["name  zip    since", "하늘  04524  2024-02-01"]
    assert openpyxl.load_workbook(m.folder / "t.xlsx")["other"]["A1"].value == "kept"
    sheet["C4"] = "=1+1"
    book.save(m.folder / "t.xlsx")
    assert "C4 has no saved result" in m.failure(task("excel", excel("load", "t.xlsx")))


@pytest.mark.parametrize("file", ["t.csv", "t.xlsx"])
def test_a_written_cell_is_never_a_formula(m, file):
    rows = [{"=h": text, "n": -1} for text in FORMULAS]
    assert m.result("excel", excel("append", file, data=rows)) == {"appended": 5}
    assert m.result("excel", excel("load", file)) == rows
    if file == "t.csv":
        assert {line[0] for line in (m.folder / file).read_text().splitlines()} == {"'"}
    else:
        assert {c.data_type for c in openpyxl.load_workbook(m.folder / file).active["A"]} == {"s"}


def test_a_failed_append_leaves_the_file_whole(m, monkeypatch):
    saved = "name\nMüller\n".encode("cp1252")
    (m.folder / "t.csv").write_bytes(saved)

    def failure(data):
        return m.failure(task("excel", excel("append", data=data, encoding="cp1252")))

    assert "lacks a character" in failure([["a"], ["하"]])
    assert "did you mean 'name'" in failure({"nme": 1})

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    assert "No space" in failure({"name": "x"})
    assert "No space" in failure({"name": "x" * 2**17})
    assert (m.folder / "t.csv").read_bytes() == saved and not list(m.folder.glob(".stackview-*"))


def test_a_missing_file(m):
    assert m.result("excel", excel("load", not_exists="ignore")) == []
    assert "no such file" in m.failure(task("excel", excel("load")))
    assert "no such file" in m.failure(task("excel", excel("append", data=[1], not_exists="error")))


def test_export_and_print(m):
    spec = {"path": ["out", "r.xlsx"], "data": [{"a": 1}, {"b": "=x"}], "fill_na": "-"}
    m.apply(
        task("export-excel", spec | {"sheet": "${{ item }}"}, loop=["one", "two"]),
        task(
            "print",
            {"data": [{"a": 1}], "output": "${{ item }}", "path": "p.${{ item }}"},
            loop=["csv", "yaml"],
        ),
        task("print", {"data": {"a": "é"}}, id="shown"),
    )
    rows = m.folder / "out/r.xlsx"
    assert list(openpyxl.load_workbook(rows)["two"].values) == [("a", "b"), (1, "-"), ("-", "=x")]
    assert (m.folder / "p.csv").read_text() == "a\n1\n"
    assert (m.folder / "p.yaml").read_text() == "results:\n- a: 1\n"
    assert m.logged_lines("shown") == ["{", '    "a": "é"', "}"]


def test_concat_join_and_date(m):
    m.apply(task("concat", {"data": [1]}, id="all"), task("concat", {"data": [2]}, id="all"))
    assert m.output("all-2") == [1, 2]
    spec = {
        "origin_data": [{"k": 1, "v": "a"}, {"k": 2, "v": "b"}],
        "other_data": [{"k": 2, "v": "x"}, {"k": 3, "v": "y"}],
        "join_keys": ["k"],
    }
    rows = [
        {"k": 1, "v_x": "a", "v_y": None},
        {"k": 2, "v_x": "b", "v_y": "x"},
        {"k": 3, "v_x": None, "v_y": "y"},
    ]
    for how, expected in {
        "left": rows[:2],
        "inner": rows[1:2],
        "right": rows[1:],
        "outer": rows,
    }.items():
        assert m.result("join", spec | {"how": how}) == expected
    assert m.result("join", spec | {"output": {"columns": ["v_y|other"]}})[1] == {"other": "x"}
    dates = m.result("date", {"base_date": "2024-03-01"})
    assert [dates[k] for k in ("date-1d", "month-3m", "year-1y")] == [
        "2024-02-29",
        "2023-12",
        "2023",
    ]
    assert m.result("date", {"base_date": "now/m+1h"})["datetime"].endswith("-01T01:00:00Z")


def test_csv_recognises_numbers_and_booleans_where_no_cell_changes(m):
    (m.folder / "t.csv").write_text("price,on,zip,release\n1.5,TRUE,007,1.10\n2,false,12,1.9\n")
    rows = m.result("csv", {"file": "t.csv"})
    assert [str([*row.values()]) for row in rows] == [
        "[1.5, True, '007', '1.10']",
        "[2, False, '12', '1.9']",
    ]
    assert "t.csv:2: the column 'release' stays text" in m.logged_lines("it")[0]
    assert m.result("excel", excel("load"))[0]["on"] == "TRUE"


def test_appended_rows_join_a_formatted_table(m):
    book = openpyxl.Workbook()
    for row in (["name", "seats"], ["Sol", 1]):
        book.active.append(row)
    book.active.add_table(Table(displayName="Staff", ref="A1:B2"))
    book.save(m.folder / "t.xlsx")
    m.result("excel", excel("append", "t.xlsx", data=[["Mina", 2], ["Lee", 3]]))
    table = openpyxl.load_workbook(m.folder / "t.xlsx").active.tables["Staff"]
    assert table.ref == table.autoFilter.ref == "A1:B4"
