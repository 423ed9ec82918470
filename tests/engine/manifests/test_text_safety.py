"""Text put into a shell task reaches real bash unaltered, and is never run as code.

Nor can text change the meaning of a condition.
"""

import csv
import random

import pytest
from manifest_support import append_line, shell, task

from stackview.engine import InvalidInput

FRAGMENTS = [
    *"'\"\\`$(){}[]<>|&;#*?~!%=- \t\n\r\x01\x7f\x1bé하😀",
    *("$(touch ran)", "`touch ran`", "; touch ran;", "\ntouch ran\n", "${IFS}", "$HOME", "\\n"),
    *("\nEOF\n", "${{ var.other }}", "{% if 1 %}", "' or 'a' == 'a", "__value0__", "{}", "-n"),
]
# Each script writes the value V to the file F, between the two texts that follow it.
PLACES = [
    ("printf %s V > F", "", ""),
    ('printf %s "V" > F', "", ""),
    ("printf %s 'V' > F", "", ""),
    ("printf %s $'\\tV\\t' > F", "\t", "\t"),
    ("printf %s a'b V c'\"'V\" > F", "ab ", None),
    ('printf %s "$V" > F', "$", ""),
    ('printf %s "\\V" > F', "\\", ""),
    ('x=V; printf %s "$x" > F # it\'s V', "", ""),
    ('x=(V); printf %s "${x[0]}" > F', "", ""),
    ("printf %s \"$(printf '%s.' 'V')\" > F", "", "."),
    ('printf %s "`printf %s. V`" > F', "", "."),
    ('printf %s "$(case a in a) printf %s. V;; esac)" > F', "", "."),
    ('printf %s "${none:-V}" > F', "", ""),
    ("printf %s ${none:-'V'} > F", "", ""),
    ("[[ V == V && (a < b) ]] && (printf %s V) > F", "", ""),
    ("bash -c 'printf %s \"$1\"' _ V > F", "", ""),
    ("cat <<< V > F", "", "\n"),
    ('cat <<EOF > F\nit\'s "V"\nEOF', "it's \"", '"\n'),
    ("cat > F <<'EOF'\n$x `y` \\ V\nEOF", "$x `y` \\ ", "\n"),
    ("cat > F <<-\\EOF\n\tV\n\tEOF", "", "\n"),
    ("printf %s \"$(cat <<'EOF'\n) V.\nEOF\n)\" > F", ") ", "."),
]


def texts(seed, count):
    rng = random.Random(seed)
    return ["", *("".join(rng.choices(FRAGMENTS, k=rng.randint(1, 7))) for _ in range(count))]


def script(value):
    lines = (line.replace("> F", f"> ${{{{ item.n }}}}.{n}") for n, (line, *_) in enumerate(PLACES))
    return "\n".join(line.replace("V", value) for line in lines)


@pytest.mark.parametrize("source", ["variable", "cell", "reply"])
def test_any_text_arrives_unaltered(m, source):
    values = texts(source, 25)
    rows = [
        {"n": n, "text": f"x{text}" if source == "cell" else text} for n, text in enumerate(values)
    ]
    first, items = append_line("start"), "${{ var.rows }}"
    if source == "cell":
        with (m.folder / "cells.csv").open("w", newline="") as file:
            csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
        first, items = task("csv", {"file": "cells.csv"}, id="it"), "${{ tasks.it.output }}"
    elif source == "reply":
        m.bench.write("reply.py", f"def run(spec):\n    return {rows!r}\n")
        first, items = task("reply.py", id="it"), "${{ tasks.it.output }}"
    m.apply(first, shell(script("${{ item.text }}"), loop=items), given={"rows": rows})
    for row in rows:
        for n, (line, before, after) in enumerate(PLACES):
            text = row["text"]
            expected = before + text + (f" c'{text}" if after is None else after)
            assert (m.folder / f"{row['n']}.{n}").read_bytes().decode() == expected, line
    assert not (m.folder / "ran").exists()


def test_no_text_changes_a_condition(m):
    conditions = {
        "${{ item }} == 'gold'": "skip",
        "'${{ item }}' == 'gold'": "skip",
        '"${{ item }}" != "gold"': "run",
        "'<${{ item }}>' == ${{ '<' ~ item ~ '>' }}": "run",
        "${{ item }} in ['gold'] or False": "skip",
    }
    values = [*texts(1, 150), "True", "'gold'", "gold' or '1"]
    tasks = (
        append_line("x", when=c, loop="${{ var.all }}", id=f"t{n}")
        for n, c in enumerate(conditions)
    )
    plan = m.preview(*tasks, given={"all": values})
    got = [change.action for change in plan.changes if not change.container]
    assert got == [action for action in conditions.values() for _ in values]


@pytest.mark.parametrize(
    "line",
    [
        "echo $(( V + 1 ))",
        "(( V )); echo $[V]",
        'let "n = V"',
        "[[ 1 -eq 1 && V -gt 0 ]]",
        "a=(1); echo ${a[V]}",
        "s=abcdef; echo ${s:V}",
        "a[V]=1",
        "n=V; echo $((n + 1))",
        "declare -i n; n='V'",
        "for n in V; do [[ $n -eq 1 ]] || true; done",
        "test -v V || true",
        "eval echo V",
        'bash -c "echo V"',
        "bash <<EOF\necho V\nEOF",
        "cat <<'EOF' | sh -e\necho V\nEOF",
        "bash <<< 'echo V'",
        "RANDOM=V",
        "printf V x",
    ],
)
def test_where_bash_evaluates_only_a_harmless_value_passes(m, line):
    entry = shell(line.replace("V", "${{ var.x }}"))
    m.apply(entry, given={"x": "3"})
    with pytest.raises(InvalidInput):
        m.preview(entry, given={"x": "a[$(touch ran)]"})


def test_only_raw_is_code_and_the_values_inside_it_are_not(m):
    var = {"line": "echo ${{ var.x }} > out.txt", "x": "a; touch ran"}
    with pytest.raises(InvalidInput, match="raw"):
        m.preview(shell("${{ var.line }}"), var=var)
    m.apply(shell("${{ var.line | raw }}"), var=var)
    assert m.out == "a; touch ran\n"


def test_a_long_value_and_a_long_script_arrive(m):
    run = f"# '{'x' * 200_000}\nprintf %s '${{{{ var.x }}}}' | wc -c > out.txt"
    m.apply(shell(run), given={"x": "y" * 300_000})
    assert m.out.strip() == "300000"
    with pytest.raises(InvalidInput, match="NUL"):
        m.preview(shell("echo ${{ var.x }}"), given={"x": "a\0"})


def test_a_range_takes_whole_numbers_and_nothing_else(m):
    entry = shell("echo {1..${{ var.n }}} > out.txt")
    for given, expected in (("3", "1 2 3"), ("2}$(touch ran){", "{1..2}$(touch ran){}")):
        m.apply(entry, given={"n": given})
        assert m.out == expected + "\n"


def test_a_shell_with_a_script_of_its_own_takes_any_input(m):
    m.bench.write("copy.sh", "cat > out.txt\n")
    m.apply(shell("bash copy.sh <<EOF\n${{ var.x }}\nEOF"), given={"x": "a; $(b)"})
    assert m.out == "a; $(b)\n"


def test_a_printed_environment_shows_no_key_and_no_password_of_a_url(m, monkeypatch):
    monkeypatch.setenv("STACKVIEW_KEY", "canary".ljust(43, "A") + "=")
    monkeypatch.setenv("ONE_STATE", "postgresql://me:canary%2Done@db/x")
    monkeypatch.setenv("OTHER_STATE", "postgresql://db/x?password=canary-two&user=me")
    m.apply(shell("env | grep -e _STATE -e STACKVIEW_KEY; echo canary-one", id="it"))
    logged = "\n".join(m.logged_lines("it"))
    assert "postgresql://me:******@db/x" in logged
    assert "canary" not in logged
