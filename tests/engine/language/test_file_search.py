"""Finding files in further folders, and reading URLs from folders."""

import shutil

import pytest
from bench import actions, attr, group, hot, resource

from stackview.engine import Inputs, InvalidInput
from stackview.engine.backends.heat.definitions import _HeatFiles
from stackview.engine.language.file_search import FileSearch
from stackview.engine.language.loading import load_definition

SITE = "https://templates.invalid/main"


def part(text):
    return hot(outputs={"text": {"value": text}})


def whole(**types):
    outputs = {name: {"value": attr(name, "text")} for name in types}
    return hot({name: {"type": kind} for name, kind in types.items()}, outputs=outputs)


def test_a_file_is_taken_from_its_own_place_or_else_the_first_folder_that_has_it(bench):
    for folder, names in {".": "a", "one": "ab", "two": "abcd"}.items():
        for name in names:
            bench.write(f"{folder}/{name}.yaml", part(f"{name} in {folder}"))
    bench.write("two/e.yaml", part({"get_file": "note.txt"}))
    for folder in ("one", "two"):
        bench.write(f"{folder}/note.txt", f"note in {folder}")
    template = whole(a="a.yaml", b="b.yaml", c="My::Part", e="e.yaml")
    template["parameters"] = {"file": {"type": "string", "default": "note.txt"}}
    template["resources"]["d"] = group(1, {"type": "d.yaml"})
    template["outputs"]["d"] = {"value": attr("d", "text")}
    template["outputs"]["computed"] = {"value": {"get_file": {"get_param": "file"}}}
    environment = {"resource_registry": {"My::Part": "c.yaml"}}
    folders = [bench.folder / "one", bench.folder / "two"]
    assert bench.apply(template, None, environment, search_dirs=folders).outputs == {
        "a": "a in .",
        "b": "b in one",
        "c": "c in two",
        "d": ["d in two"],
        "e": "note in two",
        "computed": "note in one",
    }

    assert not actions(bench.engine.preview_reapply("s"))
    bench.write("b.yaml", part("now beside it"))
    bench.write("two/c.yaml", part("edited"))
    outputs = bench.complete(bench.engine.preview_reapply("s")).outputs
    assert (outputs["b"], outputs["c"]) == ("now beside it", "edited")
    shutil.rmtree(folders[1])
    assert not actions(bench.engine.preview("s", Inputs(existing=True)))


def test_urls_are_read_from_the_folder_of_the_longest_prefix(bench):
    bench.write("all/lib/a b.yaml", part({"get_file": "../note.txt"}))
    bench.write("all/note.txt", "a note")
    bench.write("all/new/b.yaml", part("old"))
    bench.write("new/b.yaml", part("new"))
    mapped = {SITE: bench.folder / "all", f"{SITE}/new/": bench.folder / "new"}
    template = whole(a=f"{SITE}/lib/a%20b.yaml", b=f"{SITE}/new/b.yaml")
    assert bench.apply(template, url_dirs=mapped).outputs == {"a": "a note", "b": "new"}
    bench.write("new/b.yaml", part("newer"))
    assert bench.complete(bench.engine.preview_reapply("s")).outputs["b"] == "newer"

    for url, cause in {
        f"{SITE}-other/b.yaml": "fetched only with --allow-urls",
        f"{SITE}/%2e%2e/new/b.yaml": r"main.yaml:\d+: .* leads out of the folder",
        f"{SITE}/lost.yaml": "all/lost.yaml: no such file",
    }.items():
        with pytest.raises(InvalidInput, match=cause):
            bench.preview(whole(a=url), url_dirs=mapped)


def test_errors_name_the_file_that_was_read_and_the_folder_that_is_wrong(bench):
    bench.write("lib/a.yaml", hot({"r": resource("Heat::Valeu")}))
    for given, cause in [
        ({"search_dirs": [bench.folder / "lib"]}, r"lib/a.yaml:\d+: .*OS::Heat::Value"),
        ({"search_dirs": [bench.folder / "lob"]}, "lob: no such folder"),
        ({"url_dirs": {"templates": bench.folder}}, "must start with http"),
        ({"url_dirs": {"https://me:hunter2@a.invalid": bench.folder}}, "a login or a query"),
    ]:
        with pytest.raises(InvalidInput, match=cause) as error:
            bench.preview(hot({"a": {"type": "a.yaml"}}), **given)
        assert "hunter2" not in str(error.value)


def test_heat_is_sent_the_files_under_the_names_that_the_template_uses(bench):
    texts = {
        name: bench.write(f"lib/{name}", part(name[0])).read_text() for name in ("a.yaml", "b.yaml")
    }
    template, lib = whole(a="a.yaml", b=f"{SITE}/b.yaml"), bench.folder / "lib"
    search = FileSearch.checked([lib], {SITE: lib})
    definition = load_definition(bench.write("main.yaml", template), search=search)
    sent = _HeatFiles(definition, {})
    assert sent.rewrite(template, definition.template) == template
    sent.add_remaining_files()
    assert sent.files == {
        "a.yaml": texts["a.yaml"].strip(),
        f"{SITE}/b.yaml": texts["b.yaml"].strip(),
    }
