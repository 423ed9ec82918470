"""Reading files: encodings, YAML errors, and the files that a template names."""

import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from stackview.engine.language.files import read_text
from stackview.engine.language.loading import load_definition
from stackview.engine.language.reader import locate, parse
from stackview.engine.model.errors import InvalidInput

HEADER = "heat_template_version: wallaby\n"
LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_any_unicode_file_reads_like_a_clean_one(tmp_path, encoding):
    (tmp_path / "f").write_bytes("name: Åse\r\nday: 2020-01-02\r\n".encode(encoding))
    assert parse(read_text(tmp_path / "f"), "f", []) == {"name": "Åse", "day": "2020-01-02"}


@pytest.mark.parametrize("text", ["a: 1\n", "a: Å\n"])
@pytest.mark.parametrize(
    ("encoding", "mark"),
    [("utf-16-le", ""), ("utf-16-be", "")]
    + [(name, mark) for name in ("utf-32-le", "utf-32-be") for mark in ("", "\ufeff")],
)
def test_utf32_and_utf16_without_a_mark_are_refused(tmp_path, encoding, mark, text):
    (tmp_path / "f").write_bytes((mark + text).encode(encoding))
    with pytest.raises(InvalidInput, match=r"UTF-32, or UTF-16 without .* save it as UTF-8"):
        read_text(tmp_path / "f")


def test_unreadable_files_name_the_cause(tmp_path):
    (tmp_path / "latin").write_bytes("a: 1\nb: Å".encode("latin-1"))
    for name, cause in [("latin", "latin:2: .*UTF-8"), ("absent", "no such"), (".", "folder")]:
        with pytest.raises(InvalidInput, match=cause):
            read_text(tmp_path / name)


@pytest.mark.parametrize("text", ["a: 1\nb: 2\na: 3", '{"a": 1,\n\t"b": 2,\n\t"a": 3}'])
def test_duplicate_keys_warn_with_both_lines(text):
    warnings = []
    document = parse(text, "f", warnings)
    assert document == {"a": 3, "b": 2}
    assert "lines 1 and 3" in warnings[0].message
    assert locate(document, "f", ["b", "deeper"]).line == 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (LAUGHS, "limit of"),
        ("[" * 100_000, "limit of"),
        ("a: &a [*a]", "contains it"),
        ("a:\n\tb: hunter2", "tabs"),
        ("a: 'hunter2", "not valid YAML"),
        ("a: !hunter2", "quote"),
        ("a:\xa0hunter2\nb: 1", "line 1 has a no-break"),
        ("```yaml\na: hunter2", "Markdown fence"),
        ('{\n"a": "hunter2"\n"b": 1}', "f:3: it is not JSON"),
        ("a: *hunter2", "quote"),
        ("a: hunter2\0", "control character"),
    ],
    ids=lambda value: value[:12],
)
def test_bad_yaml_is_refused_without_quoting_it(text, cause):
    with pytest.raises(InvalidInput, match=cause) as error:
        parse(text, "f", [])
    assert "hunter2" not in str(error.value)


@pytest.fixture
def site(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "main.yaml").write_text(
        HEADER + "parameters: {a: {type: string}, b: {type: string}}\n"
        "resources: {r: {type: parts/inner.yaml}}"
    )
    (tmp_path / "parts/inner.yaml").write_text(HEADER + "outputs: {o: {value: {get_file: run}}}")
    (tmp_path / "parts/run").write_bytes(b"one\r\n")
    return tmp_path


@pytest.fixture
def url(site):
    handler = partial(SimpleHTTPRequestHandler, directory=site)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_files_are_found_beside_the_file_that_names_them(site):
    assert load_definition(site / "main.yaml").files[str(site / "parts/run")] == "one\r\n"


def test_existing_needs_no_files_and_keeps_earlier_values(site):
    old = load_definition(site / "main.yaml", parameters={"a": "1", "b": "2"})
    (site / "main.yaml").unlink()
    new = load_definition(None, parameters={"b": "3"}, existing=old)
    assert (new.files, new.parameters) == (old.files, {"a": "1", "b": "3"})


def test_urls_are_fetched_only_when_allowed(url):
    with pytest.raises(InvalidInput, match="--allow-urls"):
        load_definition(f"{url}/main.yaml")
    files = load_definition(f"{url}/main.yaml", allow_urls=True).files
    assert files[f"{url}/parts/run"] == "one\r\n"
    with pytest.raises(InvalidInput, match="404"):
        load_definition(f"{url}/absent.yaml", allow_urls=True)


def test_a_fetched_template_cannot_read_local_files(site, url):
    local = (site / "parts/run").as_uri()
    (site / "main.yaml").write_text(HEADER + f"outputs: {{o: {{value: {{get_file: '{local}'}}}}}}")
    with pytest.raises(InvalidInput, match="cannot read a local file"):
        load_definition(f"{url}/main.yaml", allow_urls=True)
