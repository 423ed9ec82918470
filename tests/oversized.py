"""Input past each documented limit, for the tests of the refusals and the benchmark of their cost.

A case writes its files in the current folder. Each of its commands refuses it in the same words.
"""

import io
import json
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bench import attr, group, hot, resource
from manifest_support import task

from stackview.engine.model import limits

PLANNING = ("preview s -t main.yaml", "apply s -t main.yaml --yes")
CHECKING = ("validate -t main.yaml", "graph -t main.yaml", *PLANNING)
RUNNING = ("apply -f main.yaml --yes",)
MANIFEST = ("validate -f main.yaml", "preview m -f main.yaml", *RUNNING)
FLEET = ("capacity show --fleet main.yaml", "cloud load main.yaml --yes")
NOTHING = resource("Heat::None")
ENDLESS = "{% for a in range(99999) %}" * 3 + "{% endfor %}" * 3
SLOW = {"allowed_pattern": "(a|aa)+$"}, "a" * 80 + "!"


@dataclass(frozen=True)
class Case:
    """One oversized input: the `words` that its refusal contains, and the commands to try."""

    words: str
    commands: tuple[str, ...]
    # Returns the content of main.yaml, or a list of file names and contents.
    make: Callable[[], object]
    # If true, it takes a second or more, so the tests lower the limits and try one command.
    costly: bool = False
    status: int = 2

    def write(self, folder=Path()):
        made = self.make()
        for name, content in made if isinstance(made, list) else [("main.yaml", made)]:
            text = json.dumps(content) if isinstance(content, dict) else content
            (folder / name).write_bytes(text.encode() if isinstance(text, str) else text)


def value(content, **more):
    return resource("Heat::Value", value=content, **more)


def each(count, made):
    return {f"r{n}": made(n) for n in range(count)}


def chain(first, step, length=60):
    """Return a template of values, each of which is `step` applied to the one before it."""
    return hot(each(length, lambda n: value(step(attr(f"r{n - 1}", "value")) if n else first)))


def joined(part, times=2):
    return {"list_join": ["", [part] * times]}


def replaced(part, times=2):
    return {"str_replace": {"template": "x" * times, "params": {"x": part}}}


def long_text(digits):
    return replaced(long_text(digits - 1), 10) if digits else "y"


def many_keys():
    keys = [chr(0x4E00 + n) for n in range(3_000)]
    text = "x" * 100_000 + "".join(keys)
    return {"str_replace": {"template": text, "params": dict.fromkeys(["x", *keys], "y")}}


def repeated(*lengths):
    loops = {f"%{n}%": list(map(str, range(length))) for n, length in enumerate(lengths)}
    return {"repeat": {"for_each": loops, "template": "%0%"}}


def laughs(lead):
    """Return YAML whose aliases expand to 9 to the power of 12 items."""
    steps = (f"  a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(12))
    return f"{lead}:\n  a0: &a0 [lol]\n" + "".join(steps)


def fan_out(**keys):
    names = ["main.yaml", *(f"n{depth}.yaml" for depth in range(4))]
    types = [*names[1:], "OS::Heat::None"]
    return [
        (name, hot({f"r{n}": {"type": inner, **keys} for n in range(30)}))
        for name, inner in zip(names, types, strict=True)
    ]


def growing_outputs():
    inner = hot(
        parameters={"p": {"type": "string"}}, outputs={"o": {"value": joined({"get_param": "p"})}}
    )
    outer = each(60, lambda n: resource("inner.yaml", p=attr(f"r{n - 1}", "o") if n else "ab"))
    return [("main.yaml", hot(outer)), ("inner.yaml", inner)]


def slow_patterns(default):
    rule, text = SLOW
    parameter = {"type": "string", "constraints": [rule]} | ({"default": text} if default else {})
    inner = hot(parameters=each(20, lambda _: parameter))
    outer = hot({"g": group(20, resource("inner.yaml", **each(20, lambda _: text)))})
    return [("main.yaml", inner if default else outer), ("inner.yaml", inner)]


def yaql(expression):
    return hot(each(10, lambda n: value({"yaql": {"expression": expression, "data": n}})))


def scaling(size, member):
    return resource("Heat::AutoScalingGroup", min_size=size, max_size=size, resource=member)


def printing(expression, **keys):
    return {"tasks": [task("print", {"data": "${{ " + expression + " }}"}, **keys)]}


def workbook(sheet, strings=b""):
    import openpyxl

    plain, packed, book = io.BytesIO(), io.BytesIO(), openpyxl.Workbook()
    book.active.append(["name"])
    book.save(plain)
    with zipfile.ZipFile(plain) as old, zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            data = old.read(name).replace(b"</sheetData>", sheet + b"</sheetData>")
            new.writestr(name, data, compresslevel=1)
        new.writestr("xl/moreStrings.xml", strings, compresslevel=1)
    return table("t.xlsx", packed.getvalue())


def table(name, content):
    load = task("excel", {"file_path": name, "action": "load"})
    return [("main.yaml", {"tasks": [load]}), (name, content)]


def devices(count):
    children = [{"name": f"g{n}", "inventories": {"PGPU": 1}} for n in range(count)]
    return {"providers": [{"name": "h", "children": children}]}


def half_of(count):
    return "&".join(["group_policy=none", *(f"resources{n}=PGPU:1" for n in range(count // 2))])


def querying(query):
    return (f"capacity candidates {query}",)


RESOURCES, TEXT, TOGETHER = "limit of 100,000 resources", "limit of 16 MiB", "together"
CASES = {
    "a huge file": Case(
        "size limit of 16 MiB", CHECKING + MANIFEST + FLEET, lambda: "#" * (limits.FILE_BYTES + 1)
    ),
    "deep YAML": Case(
        "limit of 100 levels", CHECKING + MANIFEST + FLEET, lambda: "a: " + "[" * 10**6
    ),
    "deep JSON": Case("limit of 100 levels", CHECKING, lambda: "[" * 10**6 + "]" * 10**6),
    "billion laughs": Case("aliases expand past", CHECKING + MANIFEST + FLEET, lambda: laughs("x")),
    "countless lists": Case(
        " maps and lists", CHECKING, lambda: "- []\n" * 3 * limits.DOCUMENT_COLLECTIONS, True
    ),
    "a long number": Case("limit of 1,000 digits", CHECKING, lambda: "a: " + "9" * 10**6),
    "a long JSON number": Case("limit of 1,000 digits", CHECKING, lambda: f"[{'9' * 4000}]"),
    "a flat stack": Case(
        RESOURCES, CHECKING, lambda: hot(each(limits.TOTAL_RESOURCES + 1, lambda _: NOTHING)), True
    ),
    "a group of a billion": Case(RESOURCES, CHECKING, lambda: hot({"g": group(10**9, NOTHING)})),
    "groups in groups": Case(
        RESOURCES, CHECKING, lambda: hot({"g": group(90_000, group(99, NOTHING))})
    ),
    "groups side by side": Case(
        RESOURCES, CHECKING, lambda: hot(each(9, lambda _: group(40_000, NOTHING)))
    ),
    "scaling a billion": Case(RESOURCES, CHECKING, lambda: hot({"g": scaling(10**9, NOTHING)})),
    "scaling groups in groups": Case(
        RESOURCES, CHECKING, lambda: hot({"g": scaling(900, scaling(900, NOTHING))})
    ),
    "a fan-out": Case(RESOURCES, CHECKING, fan_out),
    "a conditional fan-out": Case(
        RESOURCES, CHECKING, lambda: fan_out(condition={"equals": [1, 1]}), True
    ),
    "a template in itself": Case(
        "limit of 5", CHECKING, lambda: hot(each(50, lambda _: resource("main.yaml")))
    ),
    "large members": Case(
        TOGETHER, CHECKING, lambda: hot({"g": group(90_000, value([0] * 9_000))})
    ),
    "repeat": Case(
        "limit of 100,000 items", CHECKING, lambda: hot({"r": value(repeated(*[100] * 5))})
    ),
    "repeat in an output": Case(
        "limit of 100,000 items",
        CHECKING,
        lambda: hot(outputs={"o": {"value": repeated(*[100] * 5)}}),
    ),
    "many repeats": Case(
        TOGETHER, CHECKING, lambda: hot(each(200, lambda _: value(repeated(300, 300)))), True
    ),
    "replacing in itself": Case(TEXT, CHECKING, lambda: hot({"r": value(long_text(12))})),
    "replacing many keys": Case("searches", CHECKING, lambda: hot({"r": value(many_keys())}), True),
    "many long texts": Case(
        TOGETHER, CHECKING, lambda: hot(each(500, lambda _: value(long_text(7)))), True
    ),
    "joining along a chain": Case(TEXT, PLANNING, lambda: chain("ab", joined)),
    "replacing along a chain": Case(TEXT, PLANNING, lambda: chain("ab", replaced)),
    "lists along a chain": Case(
        "over the limit of", PLANNING, lambda: chain([0], lambda part: [part, part]), True
    ),
    "concatenating along a chain": Case(
        "over the limit of",
        PLANNING,
        lambda: chain([0], lambda part: {"list_concat": [part, part]}),
        True,
    ),
    "nesting along a chain": Case(
        "limit of 150 levels", PLANNING, lambda: chain(0, lambda part: [part], 200)
    ),
    "outputs along a chain": Case(TEXT, PLANNING, growing_outputs),
    "slow defaults": Case(
        "pattern took over the limit", CHECKING, lambda: slow_patterns(True), True
    ),
    "slow properties": Case(
        "pattern took over the limit", CHECKING, lambda: slow_patterns(False), True
    ),
    "endless yaql": Case("limit of 2 s", CHECKING, lambda: yaql("pow(9, pow(9, 9)) > 0"), True),
    "a long range in yaql": Case("limit of 200 items", CHECKING, lambda: yaql("range(1000000000)")),
    "a range in Jinja": Case("limit of", MANIFEST, lambda: printing("range(10**9) | list")),
    "a power in Jinja": Case("limit of", MANIFEST, lambda: printing("9 ** (9**9)")),
    "text in Jinja": Case("limit of", MANIFEST, lambda: printing("'x' * 10**10")),
    "endless Jinja": Case(
        "takes more than the limit",
        MANIFEST,
        lambda: {"tasks": [task("print", {"data": ENDLESS})] * 9},
        True,
    ),
    "long texts in a loop": Case(
        TOGETHER, MANIFEST, lambda: printing("'x' * 10**7", loop=[0] * 9_000), True
    ),
    "a long loop": Case("limit of 10,000", MANIFEST, lambda: printing("item", loop=[0] * 20_000)),
    "a zip bomb": Case(
        "unpacked, it is over the limit",
        RUNNING,
        lambda: workbook(b" " * limits.WORKBOOK_UNPACKED_BYTES),
        True,
        1,
    ),
    "countless cells": Case(
        "table is over the limit",
        RUNNING,
        lambda: workbook(b"<row><c><v>1</v></c></row>" * 4 * limits.TABLE_CELLS),
        True,
        1,
    ),
    "countless strings": Case(
        "table is over the limit",
        RUNNING,
        lambda: workbook(b"", b"<si><t>a</t></si>" * 6 * limits.TABLE_CELLS),
        True,
        1,
    ),
    "a far row": Case(
        "over the limit",
        RUNNING,
        lambda: workbook(b'<row r="2000000000"><c><v>1</v></c></row>'),
        True,
        1,
    ),
    "far columns": Case(
        "over the limit", RUNNING, lambda: workbook(b'<row><c r="XFD1"/></row>' * 10**5), True, 1
    ),
    "a long CSV file": Case(
        "over the limit", RUNNING, lambda: table("t.csv", "a,b\n" * 4 * limits.TABLE_CELLS), True, 1
    ),
    "a sparse CSV file": Case(
        "table is over the limit",
        RUNNING,
        lambda: table("t.csv", ",".join(map(str, range(9000))) + "\n1" * 10**5),
        False,
        1,
    ),
    "a huge inventory": Case(
        "2147483647", FLEET, lambda: {"providers": [{"name": "h", "inventories": {"VCPU": 10**30}}]}
    ),
    "a huge flavor": Case(
        "100,000 CPUs", FLEET, lambda: {"flavors": {"f": {"vcpus": 10**9, "ram": 1}}}
    ),
    "countless candidates": Case(
        "alone is over the limit",
        querying("--fleet main.yaml " + half_of(40)),
        lambda: devices(40),
        True,
    ),
    "countless groups": Case(
        "128 groups", querying("&".join(f"resources{n}=VCPU:1" for n in range(2000))), str
    ),
}
