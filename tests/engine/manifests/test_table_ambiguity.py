"""A table is read as it was meant, or a message says what is ambiguous."""

import pytest
from manifest_support import task

LOADS = [("csv", {"file": "t.csv"}), ("excel", {"action": "load", "file_path": "t.csv"})]


@pytest.mark.parametrize(("module", "spec"), LOADS)
@pytest.mark.parametrize(
    ("text", "quota"),
    [
        ("quota;price\n1.200;10,5\n30;1.300,75\n", "1.200"),
        ("quota;price\n1.234;10,5\n30;2,25\n", "1.234"),
        ('quota,price\n1.234,"10,5"\n', "1.234"),
        ('quota,price\n1.234,"10,5 €"\n', "1.234"),
        ('quota,share\n1.234,"10,5%"\n', "1.234"),
        ("quota;total\n1.234;1.234.567\n", "1.234"),
        ('quota,price\n"1,200",10.5\n', "1,200"),
        ("quota;price\n1,234;10.5\n", "1,234"),
        ("quota;name\n1.234;Ann\n", "1.234"),
        ("quota\n1.234\n", "1.234"),
        ("quota\n1,5\n2,25\n", "1,5"),
        ("quota;price\n1.234;10.5\n", 1.234),
        ("quota,name\n1.234,Ann\n", 1.234),
        ("quota;name\n0.125;Ann\n", 0.125),
    ],
)
def test_a_number_with_two_readings_stays_text(m, module, spec, text, quota):
    (m.folder / "t.csv").write_text(text)
    assert m.result(module, spec)[0]["quota"] == quota
    warned = any("t.csv:2: the column 'quota' stays text" in line for line in m.logged_lines("it"))
    assert warned == isinstance(quota, str)


@pytest.mark.parametrize(
    "names",
    [
        ["Lee; Ann", "Ray; Bob"],
        ["Lee, Ann", "Ray, Bob"],
        ["Lee | Ann"],
        ["Lee; Ann", "Ray, Bob", "Cy"],
        ["Cy", "Lee;Ann", "Di", "Ed"],
    ],
)
def test_one_column_whose_cells_hold_a_separator(m, names):
    (m.folder / "t.csv").write_text("\n".join(["name", *names]) + "\n")
    more = ["a;b", "c,d", "e\tf"]
    m.result("excel", {"action": "append", "file_path": "t.csv", "data": [[n] for n in more]})
    assert m.result(*LOADS[0]) == [{"name": name} for name in names + more]


@pytest.mark.parametrize(
    "title", ["Staff\n\n", "Staff;\n", "# Exported today\n# By Ann\n", "Staff, spring\n\n"]
)
def test_a_title_above_the_header_is_skipped(m, title):
    (m.folder / "t.csv").write_text(f"{title}name;city\nAnn;Oslo\nBob;Rome\n")
    assert m.result(*LOADS[0])[0] == {"name": "Ann", "city": "Oslo"}


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("top\na;b\nc;d\n", {1: {"top": "a;b"}, 2: {"a": "c", "b": "d"}}),
        ("top\n\na\nb\n", {1: {"top": "a"}, 3: {"a": "b"}}),
    ],
)
def test_a_row_that_may_be_a_title_or_a_header_is_refused(m, text, readings):
    (m.folder / "t.csv").write_text(text)
    reason = m.failure(task(*LOADS[0]))
    for row, first in readings.items():
        assert f"'header_row: {row}'" in reason
        assert m.result("csv", {"file": "t.csv", "header_row": row})[0] == first


def test_a_comma_in_every_row_is_text_beside_a_bare_semicolon(m):
    (m.folder / "t.csv").write_text("last, first;age\nLee, Ann;41\n")
    assert m.result(*LOADS[0]) == [{"last, first": "Lee, Ann", "age": 41}]
