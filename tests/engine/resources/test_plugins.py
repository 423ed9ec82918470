import inspect
from importlib.resources import files
from pathlib import Path

import pytest
from bench import actions, attr, change_of, hot

from stackview.engine import InvalidInput, Refused, ResourceType
from stackview.engine.resources.plugin_guard import guard_plugin_type
from stackview.tui.import_lock import serialize_imports

GOOD = """
from stackview.engine import *
class Thing(ResourceType):
    schema = Schema({"word": Property("string", update_allowed=True)}, {"echo": "string"})
def resource_mapping():
    return {"My::Thing": Thing}
"""
SECRET = "hunter2-hunter2"


def install(bench, **plugins):
    bench.write("config/stackview/config.yaml", {"plugin_dirs": ["plugins"]})
    for name, text in plugins.items():
        bench.write(f"config/stackview/plugins/{name}.py", text)


def with_method(method):
    return GOOD.replace("def resource_mapping", f"    {method}\ndef resource_mapping")


def thing(word="a"):
    return hot(
        {"t": {"type": "My::Thing", "properties": {"word": {"get_param": "word"}}}},
        parameters={"word": {"type": "string", "hidden": True, "default": word}},
    )


@pytest.fixture
def sample(bench):
    folder = files("stackview.samples") / "plugins"
    bench.write("config/stackview/config.yaml", {"plugin_dirs": [str(folder)]})

    def template(path="out.txt", **properties):
        file = {
            "type": "Local::File",
            "properties": {"path": str(bench.folder / path), **properties},
        }
        return hot({"f": file}, outputs={"size": {"value": attr("f", "size")}})

    return template


def test_the_sample_creates_updates_repairs_replaces_and_deletes(bench, sample):
    file = bench.folder / "out.txt"
    assert bench.apply(sample(content="one")).outputs == {"size": 3}
    assert actions(bench.preview(sample(content="one"))) == {}
    wanted = sample(content="three", mode="644")
    assert actions(bench.preview(wanted)) == {"f": "update"}
    assert bench.apply(wanted).outputs == {"size": 5}
    assert file.stat().st_mode & 0o777 == 0o644

    file.write_text("edited")
    assert bench.engine.check("s").wait(30)
    assert [diff.property for diff in bench.engine.show("s").resources["f"].drift] == ["content"]
    bench.complete(bench.preview(wanted, refresh=True))
    assert file.read_text() == "three"

    file.unlink()
    bench.complete(bench.preview(wanted, refresh=True))
    assert file.read_text() == "three"

    assert change_of(bench.preview(sample("new.txt")), "f").action == "replace"
    bench.apply(sample("new.txt"))
    assert [path.name for path in bench.folder.glob("*.txt")] == ["new.txt"]
    bench.delete()
    assert not list(bench.folder.glob("*.txt"))
    assert bench.engine.warnings == []


def test_the_sample_leaves_somebody_elses_file_alone(bench, sample):
    file = bench.write("out.txt", "mine")
    assert "exists already" in bench.run(bench.preview(sample())).failure.reason
    bench.delete()
    assert file.read_text() == "mine"


def test_a_plugins_constraint_serves_parameters(bench, sample):
    rule = {"type": "string", "constraints": [{"custom_constraint": "local.path"}]}
    template = hot(parameters={"p": rule})
    assert bench.engine.validate(bench.inputs(template, {"p": "/a"})).valid
    assert "not absolute" in str(bench.engine.validate(bench.inputs(template, {"p": "a"})).errors)


def test_the_manuals_example_works(bench):
    manual = (Path(__file__).parents[3] / "docs/plugins.md").read_text()
    install(bench, greeting=manual.split("```python\n")[1].split("```")[0])
    stack = bench.apply(bench.engine.type_template("Demo::Greeting"), {"name": "world"})
    assert stack.outputs == {"text": "Hello, world"}


@pytest.mark.parametrize(
    ("text", "said", "line"),
    [
        ("\ndef (", "SyntaxError", 2),
        ("import no_such_module", "no_such_module", 1),
        ("import sys\nprint('bye')\nsys.exit(3)", "end the program", 3),
        ("from heat.engine import resource", "written for Heat", 1),
        ("x = 1", "neither resource_mapping()", None),
        ("def resource_mapping(): return [1]", "must return a dict", None),
        ("def resource_mapping(): return 1 / 0", "ZeroDivisionError", 1),
        ("def resource_mapping(): return {'A::B': dict}", "not a subclass", None),
        ("def constraint_mapping(): return {'ip_addr': len}", "taken", None),
        ("def constraint_mapping(): return {'mine': 3}", "must be a function", None),
        (GOOD, "already given by", None),
        (GOOD.replace("My::Thing", "OS::Nova::Server"), "already given by stackview", None),
        (GOOD.replace("My::", "B::").replace("Property(", "dict(a="), "not a Property", None),
        (with_method("def create(self, step): pass").replace("My::", "B::"), "async def", None),
    ],
)
def test_a_broken_plugin_is_a_warning(bench, capsys, text, said, line):
    serialize_imports()  # As on the screen, where its frame lies between ours and the plugin's.
    install(bench, a_good=GOOD, broken=text)
    assert bench.engine.validate(bench.inputs(thing())).valid
    (warning,) = bench.engine.warnings
    assert (said in warning.message, Path(warning.file).name) == (True, "broken.py"), warning
    assert warning.line == line
    assert capsys.readouterr().out == ""


def test_a_missing_folder_is_a_warning(bench):
    install(bench)
    assert bench.engine.validate(bench.inputs(hot())).valid
    assert "cannot be read" in bench.engine.warnings[0].message


def test_entry_points_and_shared_code(bench, monkeypatch):
    bench.write("site/installed_thing.py", GOOD)
    bench.write("site/thing-1.dist-info/METADATA", "Name: thing\nVersion: 1\n")
    points = "[stackview.plugins]\nthing = installed_thing\ngone = no_such_module\n"
    bench.write("site/thing-1.dist-info/entry_points.txt", points)
    monkeypatch.syspath_prepend(bench.folder / "site")
    install(bench, _shared=GOOD.replace("My::", "B::"), json="from ._shared import *")
    assert {t.name for t in bench.engine.types() if t.source == "plugin"} == {
        "My::Thing",
        "B::Thing",
    }
    assert [warning.file for warning in bench.engine.warnings] == ["no_such_module"]


@pytest.mark.parametrize(
    "method",
    [
        "def check(self, p): raise ValueError(p['word'].value.upper())",
        "def check(self, p): yield ['word'], 'bad: ' + p['word'].value",
        "def check(self, p): return ['only text']",
        "def foresee(self, p): return None",
        "def holds(self, p): raise SystemExit(p['word'])",
        "def check_in_cloud(self, p, before, context): raise ValueError(p['word'])",
        "def demand(self, p, context): raise ResourceError('no room for ' + p['word'])",
    ],
)
def test_a_failing_method_refuses_the_preview_and_keeps_secrets(bench, method):
    install(bench, failing=with_method(method))
    with pytest.raises(Refused) as refusal:
        bench.preview(thing(SECRET))
    assert "plugin for My::Thing" in str(refusal.value) or "bad: ******" in str(refusal.value)
    assert SECRET not in str(refusal.value).lower()


def test_every_method_of_the_contract_is_guarded():
    methods = [name for name, value in vars(ResourceType).items() if inspect.isfunction(value)]
    guarded = guard_plugin_type(ResourceType(), "My::Thing")
    assert "check" in methods and sorted(vars(guarded)) == sorted(methods)


@pytest.mark.parametrize(
    ("method", "answer", "why"),
    [
        ("summary", 3, "it returned int, not str"),
        ("foresee", [], "it returned list, not dict"),
        ("demand", {}, "it returned dict, not Demand"),
        ("diagnostics", ["text"], "it returned str, not Diagnostic"),
        ("check", [("only one",)], "ValueError"),
    ],
)
def test_a_result_of_the_wrong_type_is_refused(method, answer, why):
    plugin = type("Plugin", (ResourceType,), {method: lambda *_: answer})()
    with pytest.raises(InvalidInput, match=rf"failed in {method}\(\): {why}"):
        getattr(guard_plugin_type(plugin, "My::Thing"), method)({})


def test_a_refusal_keeps_secrets(bench):
    install(bench, a=with_method("def consequence(s, n, a, b): return Consequence(refusal=b[n])"))
    bench.apply(thing())
    with pytest.raises(Refused, match=r"word: \*{6}$"):
        bench.preview(thing(SECRET))


def test_a_step_that_exits_fails_its_resource(bench):
    install(bench, failing=with_method("async def create(self, step): raise SystemExit"))
    assert "end the program" in bench.run(bench.preview(thing())).failure.reason


def test_a_plugin_implements_a_heat_type_with_heats_schema(bench):
    install(bench, queue=GOOD.replace("My::Thing", "OS::Zaqar::Queue"))
    queue = {"type": "OS::Zaqar::Queue", "properties": {"name": "q"}}
    assert bench.apply(hot({"q": queue})).status == "CREATE_COMPLETE"
