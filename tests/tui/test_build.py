"""The Build tab, by keys."""

import gc
import re
import sys
from contextlib import asynccontextmanager, nullcontext

import pytest
from bench import hot, probe
from screen_support import Terminal, terminal
from textual import events

from stackview.engine import Engine, Inputs
from stackview.tui.app import Stackview
from stackview.tui.samples import sample

SITE = """\
# Keep this comment.
heat_template_version: 2021-04-16

parameters:
  size: {type: number, default: 1, constraints: [{range: {min: 1, max: 9}}]}

resources:
  net:
    type: OS::Neutron::Net

  disk:
    type: OS::Cinder::Volume
    depends_on: net
    properties:
      size: {get_param: size}  # and this one
"""


def row(*parts):
    return re.compile(".*".join(map(re.escape, parts)))


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("VISUAL", raising=False)


@pytest.fixture
def site(bench):
    return bench.write("site.yaml", SITE)


@asynccontextmanager
async def editing(engine, file, size=(80, 24), first="✔ valid"):
    app = Stackview(engine, file=file)
    async with app.run_test(size=size) as pilot:
        screen = Terminal(app, pilot)
        await screen.see(first)
        yield screen


async def add_comment(screen, words):
    await screen.press("G", "i")
    await screen.type(f"# {words}")
    await screen.press("escape")
    await screen.see("unsaved")


async def choose(screen, words):
    await screen.see("type to search")
    await screen.type(words)
    await screen.press("enter")


async def test_review_a_changed_template_in_five_keys(bench, site):
    bench.complete(bench.engine.preview("shop", Inputs(site)))
    site.write_text(SITE.replace("default: 1", "default: 3"))
    async with terminal(bench.engine, (80, 24)) as screen:
        await screen.see("shop · CREATE_COMPLETE")
        for key, then in (
            ("3", "site.yaml"),
            ("enter", "✔ valid"),
            ("p", row("▌Update shop", "made from this file")),
            ("enter", "enter preview"),
            ("enter", "1 to update"),
        ):
            await screen.press(key)
            await screen.see(then)
        await screen.see("~ disk", "- 1", "+ 3")
    assert len(bench.engine.history("shop")) == 1


async def test_from_a_root_cause_in_a_nested_file_to_its_repair(bench):
    inner = bench.write("inner.yaml", hot({"fine": probe(), "sick": probe(fail=True)}))
    template = hot({"tier": {"type": "My::Tier"}})
    registry = {"resource_registry": {"My::Tier": "inner.yaml"}}
    bench.run(bench.preview(template, environment=registry))
    async with terminal(bench.engine, (80, 24)) as screen:
        await screen.see("CREATE_FAILED")
        await screen.press("e")
        await screen.see("inner.yaml · stack s", "✔ valid", row("▌", "sick"))
        await screen.type("/true")
        await screen.press("enter", "i", "end", "ctrl+w")
        await screen.type("false")
        await screen.press("escape", "p")
        await choose(screen, "Save")
        await screen.see("Parameters of s from main.yaml", "enter preview")
        await screen.press("enter")
        await screen.apply()
        await screen.see("s · UPDATE_COMPLETE")
        assert "fail: false" in inner.read_text()

        # The stack's environment still gives My::Tier its meaning.
        await screen.press("e")
        await screen.see("main.yaml · stack s", "✔ valid")
        await screen.press("tab", "enter")
        await screen.see("inner.yaml · stack s", "esc main.yaml")
        await screen.press("escape")
        await screen.see("main.yaml · stack s")


async def test_problems_and_the_graph_follow_the_text(bench, site):
    async with editing(bench.engine, site, (120, 32)) as screen:
        await screen.see("○ net", "└─ ○ disk", within="#graph")
        await screen.press("G", "k", "i", "end", "enter")
        await screen.type("sise: '[/etc/x]'")
        await screen.see(row("16✖       sise: '[/etc/x]'", "✖ unknown property 'sise'"))
        await screen.see(row("✖ 16", "did you mean 'size'"), within="#problems")
        await screen.see(row("▌", "✖ disk"), within="#graph")

        await screen.type(" {")
        await screen.see("not valid YAML", "out of date", "disk")
        await screen.press("ctrl+u")
        await screen.type("  extra:")
        await screen.press("enter")
        await screen.type("type: OS::Heat::Nome")
        await screen.see("3 resources", "did you mean 'OS::Heat::None'")

        # After escape, letters and digits are keys again.
        await screen.press("escape", "g")
        await screen.press("]")
        await screen.see(row("▌", "✖ extra"), within="#graph")
        await screen.press("tab", "g")
        await screen.until(lambda: screen.app.screen.area.row == 7, "the cursor on net")
        await screen.press("tab", "enter")
        await screen.until(lambda: screen.app.screen.area.row == 15, "the cursor on extra")
        await screen.press("1", "3")
        await screen.see("unsaved", "extra")
    assert site.read_text() == SITE


async def test_a_resource_from_the_catalog_is_previewed_unsaved_and_then_saved(bench, site):
    async with editing(bench.engine, site) as screen:
        await screen.command("line 9")
        await screen.press("a")
        await choose(screen, "cinder volume")
        await screen.see("3 resources", "✔ valid", row("▌", "volume"))
        await screen.press("p")
        await screen.see("New stack from site.yaml (unsaved text)", "enter preview")
        await screen.press("tab", "7", "enter")
        await screen.see("3 to create", "+ volume")
        assert site.read_text() == SITE
        await screen.press("escape", "escape", "ctrl+s")
        await screen.gone("unsaved")
        await screen.press("p")
        await screen.see(row("size", "7", "~ was 1"))
    new = "  volume:\n    type: OS::Cinder::Volume\n    properties:\n      size: 10\n\n"
    assert site.read_text() == SITE.replace("  disk:\n", f"{new}  disk:\n")


async def test_the_form_counts_a_single_choice(bench, site):
    site.write_text(
        "heat_template_version: 2021-04-16\nparameters:\n"
        "  tier: {type: string, default: a, constraints: [allowed_values: [a]]}\n"
    )
    async with editing(bench.engine, site) as screen:
        await screen.see("✔ valid")
        await screen.press("p")
        await screen.see(row("tier", "▾ 1 choice "))


async def test_an_outside_edit_is_loaded_and_never_overwritten_unasked(bench, site):
    async with editing(bench.engine, site) as screen:
        site.write_text(SITE.replace("net", "lan"))
        await screen.see("○ lan")
        await screen.press("G", "i")
        await screen.type("# mine")
        theirs = SITE.replace("net", "wan")
        site.write_text(theirs)
        await screen.see("unsaved, and changed on disk", "typing")
        await screen.press("ctrl+s")
        await choose(screen, "Compare")
        await screen.see("-   wan:", "+   lan:", "+ # mine")
        await screen.press("escape")
        await choose(screen, "Load")
        await screen.see("○ wan")
        assert site.read_text() == theirs

        await screen.press("escape", "u")
        await screen.see("○ lan", "unsaved")
        site.write_text(SITE)
        await screen.see("Changed on disk")
        site.write_text(SITE + "# later still\n")
        await choose(screen, "Overwrite")
        # What was written after the question is asked about too.
        await screen.see("type to search")
        assert site.read_text().endswith("# later still\n")
        await choose(screen, "Overwrite")
        await screen.until(lambda: site.read_text().endswith("# mine"))

        site.unlink()
        await screen.see("deleted on disk")
        await screen.press("ctrl+s")
        await screen.gone("deleted on disk")
    assert site.read_text() == SITE.replace("net", "lan") + "# mine"


async def test_unsaved_edits_are_asked_about(bench, site):
    bench.write("other.yaml", hot())
    async with editing(bench.engine, site) as screen:
        await add_comment(screen, "one")
        await screen.command("open other.yaml")
        await choose(screen, "back")
        await screen.see("site.yaml · unsaved")
        await screen.command("open other.yaml")
        await choose(screen, "Discard")
        await screen.see("No resources yet")
        assert site.read_text() == SITE

        await screen.command("open site.yaml")
        await screen.see("2 resources")
        await add_comment(screen, "two")
        await screen.press("1", "q")
        await choose(screen, "Save")
        await screen.until(lambda: screen.app.return_code == 0, "the end")
    assert site.read_text() == SITE + "# two"


async def test_a_sample_is_saved_as_a_copy_with_its_parts(bench):
    original = sample("templates/three-tier.yaml")
    text = original.read_text()
    taken = bench.write("three-tier.yaml", "precious")
    async with editing(bench.engine, original) as screen:
        await add_comment(screen, "mine")
        await screen.command(f"w {original}")
        await screen.see("It was not saved", "program")
        await screen.press("escape", "ctrl+s")
        await screen.see("A sample is saved as a copy")
        await screen.press("enter")
        await screen.see("Overwrite it?")
        await screen.press("n")
        await screen.command("w shop.yaml")
        await screen.see("─ shop.yaml ─", "✔ valid")
    assert (original.read_text(), taken.read_text()) == (text, "precious")
    assert (bench.folder / "shop.yaml").read_text() == text + "# mine"
    assert bench.engine.validate(Inputs(bench.folder / "shop.yaml")).valid


async def test_saving_changes_nothing_but_the_edit(bench):
    text = SITE.replace("Keep", "K\u2028# é \x85#").replace("\n", "\r\n")
    real = bench.folder / "real.yaml"
    real.write_bytes(f"\ufeff{text}".encode("utf-16-be"))
    real.chmod(0o640)
    link = bench.folder / "link.yaml"
    link.symlink_to(real)
    async with editing(bench.engine, link) as screen:
        await add_comment(screen, "ü")
        await screen.press("i", "enter", "ctrl+s")
        await screen.gone("unsaved")
    assert real.read_bytes() == f"\ufeff{text}# ü\r\n".encode("utf-16-be")
    assert link.is_symlink()
    assert real.stat().st_mode & 0o777 == 0o640


async def test_the_users_own_editor(bench, site, monkeypatch):
    script = "import sys\nopen(sys.argv[-1], 'a').write(f'\\n# by {sys.argv[1]}\\n')"
    program = bench.write("my editor.py", script)
    async with editing(bench.engine, site) as screen:
        # There is no terminal here to hand over.
        monkeypatch.setattr(screen.app, "suspend", nullcontext)
        monkeypatch.setenv("EDITOR", "no-such-editor --wait")
        await screen.press("e")
        await screen.see("EDITOR names the editor 'no-such-editor'")
        await screen.press("escape")
        monkeypatch.setenv("VISUAL", f"{sys.executable} '{program}' 'a; $b'")
        await add_comment(screen, "first")
        await screen.press("e")
        await screen.see("Save first?")
        await screen.press("y")
        await screen.see("# by a; $b")
        await screen.gone("unsaved")
    assert site.read_text() == SITE + "# first\n# by a; $b\n"


async def test_garbage_is_collected_while_the_external_editor_runs(bench, site, monkeypatch):
    held = []

    def editor(_):
        held.append(gc.isenabled())
        site.write_text(SITE + "# edited\n")
        return 0

    monkeypatch.setenv("VISUAL", sys.executable)
    async with editing(bench.engine, site) as screen:
        monkeypatch.setattr(screen.app, "suspend", nullcontext)
        monkeypatch.setattr("subprocess.call", editor)
        # The command's event loop does this when a key wakes it.
        gc.disable()
        try:
            await screen.press("e")
            await screen.see("# edited")
        finally:
            gc.enable()
    assert held == [True]


async def test_what_cannot_be_opened_is_named(bench):
    (bench.folder / "folder").mkdir()
    (bench.folder / "binary").write_bytes(b"\x7fELF\x02\x01\x01\0\0\xff")
    (bench.folder / "large").write_bytes(b"#\n" * 2**21)
    (bench.folder / "latin").write_bytes("a:\n# é".encode("latin-1"))
    async with editing(bench.engine, bench.folder / "gone", (200, 24), "be opened") as screen:
        assert "gone: no such file" in screen.app.screen.viewer.text
        for name, cause in (
            ("folder", "folder: this is a folder"),
            ("binary", "binary file"),
            ("large", "2 MiB"),
            ("latin", "latin:2:"),
        ):
            await screen.press("escape")
            await screen.app.show_file(bench.folder / name)
            await screen.see("It cannot be opened")
            assert cause in screen.app.screen.viewer.text
        await screen.press("escape")
        await screen.see("Edit a file in")


async def test_a_manifest_is_checked_and_previewed_as_typed(bench):
    tasks = 'tasks:\n  - id: first\n    uses: "@modules/date"\n'
    async with editing(bench.engine, bench.write("jobs.yaml", tasks)) as screen:
        await screen.see("1 task", "○ first")
        await screen.press("G", "i", "tab")
        await screen.type("- id: second")
        await screen.see("a task needs 'uses'")
        await screen.press("enter")
        await screen.type('uses: "@modules/date"')
        await screen.see("2 tasks", "✔ valid")
        await screen.press("escape", "p")
        await screen.see("enter preview")
        await screen.press("enter")
        await screen.see("Run jobs (unsaved text)", "▸ second")


async def test_read_only_edits_and_previews_but_shows_no_secret_and_applies_nothing(bench):
    parameters = {
        "pin": {"type": "number", "hidden": True, "default": "kestrel"},
        "flavor": {"type": "string", "constraints": [{"custom_constraint": "nova.flavor"}]},
    }
    file = bench.write(
        "a.yaml", hot({"x": probe(value={"get_param": "pin"})}, parameters=parameters)
    )
    bench.engine.cloud_objects()
    with Engine(bench.engine.home, bench.engine.config, read_only=True) as engine:
        async with editing(engine, file, (120, 32), "****** is not a number") as screen:
            assert screen.text.count("kestrel") == 1
            await screen.type("/kestrel")
            await screen.press("enter", "i", "ctrl+k")
            await screen.type("47110815")
            await screen.press("ctrl+s", "escape", "escape")
            await screen.see("✔ valid", "○ x")
            await screen.gone("unsaved")
            await screen.press("p")
            await screen.see("required", "secret", "enter preview")
            assert "47110815" not in screen.text
            await screen.press("tab", "tab", "ctrl+o")
            await choose(screen, "m1.tiny")
            await screen.press("enter")
            await screen.see("1 to create", "******")
            await screen.press("a")
            assert "47110815" not in screen.text
            assert "a apply" not in screen.text
    assert "47110815" in file.read_text()
    assert bench.engine.stacks() == []


async def test_indenting_pasting_undoing_and_the_mouse(bench, site):
    async with editing(bench.engine, site) as screen:
        area = screen.app.screen.area
        await screen.pilot.click(area, (8, 7))
        await screen.see(row("▌", "net"), "i type")
        await screen.pilot.double_click(area, (8, 7))
        await screen.see("esc stop typing")
        await screen.press("home", "home", "shift+down", "shift+end", "tab", "tab", "shift+tab")
        deeper = SITE.replace("  net:\n ", "    net:\n   ")
        await screen.until(lambda: area.content == deeper)
        await screen.press("shift+tab", "ctrl+c")
        assert "net:\n    type: OS::Neutron::Net" in screen.app.clipboard
        await screen.gone("unsaved")

        await screen.press("end")
        screen.app.post_message(events.Paste("\r\n# \x1b[31m[/x]\u2028q"))
        await screen.see("[31m[/x]", "control character")
        assert "\x1b" not in screen.text
        assert area.content == SITE.replace("::Net", "::Net\n# \x1b[31m[/x]\u2028q")
        await screen.press("escape", "u")
        await screen.see("✔ valid")
        assert area.content == SITE


async def test_the_graph_is_not_drawn_from_an_environment_or_a_former_file(bench, site):
    bench.write("env.yaml", {"parameters": {"size": 2}})
    async with editing(bench.engine, site) as screen:
        await screen.press("o")
        await screen.see("Edit a file in")
        await screen.press("escape")
        await screen.see("○ disk")
        await screen.command("open env.yaml")
        await screen.see("an environment")
        assert "disk" not in screen.text
        assert "p preview" not in screen.text


async def test_after_an_apply_build_shows_the_file_again(bench, site):
    async with editing(bench.engine, site) as screen:
        await screen.press("p")
        await screen.see("enter preview")
        await screen.press("enter")
        await screen.apply()
        await screen.see("site · CREATE_COMPLETE")
        await screen.press("3")
        await screen.see("# Keep this comment.", "i type")
