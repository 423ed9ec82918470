"""Runs the manual's examples, and checks its links. `-k tutorial` tests one page.

A page runs from top to bottom in one shell on a terminal, in an empty folder with a new state.

- A `yaml` or `sh` block whose first line is a comment with a file name (`# shop.yaml`) writes that
  file, in the shell's current folder.
- A `console` block is run. A `$ ` line is a command, which may go on after a backslash or in a
  here-document. `# exits 2` at its end gives a status other than 0. The other lines must be in the
  output, in that order. White space does not count, and `...` stands for anything. If the command
  asks a question, the answer is what the page shows after the question.
- An `sh` block needs a server, so it is not run, but its `stackview` commands must parse.
"""

import os
import re
import shlex
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from urllib.parse import unquote

import click
import pexpect
import pytest
from markdown_it import MarkdownIt

from stackview.tui.cli import main

ROOT = Path(__file__).parents[1]
FOLDERS = ("docs", "engine", "samples", "tests", "themes", "tui")
PROMPT = r"<<exit (\d+)>>"
QUESTION = r"\[y/N\] |to go ahead: "
COMMAND = re.compile(
    r"^\$ (?P<command>.*<<-? ?['\"]?(?P<end>\w+).*\n(?:.*\n)*?(?P=end)$|(?:.*\\\n)*.*)\n"
    r"(?P<shown>(?:(?!\$ ).*\n)*)",
    re.MULTILINE,
)


def files(pattern):
    inner = (path for folder in FOLDERS for path in (ROOT / folder).rglob(pattern))
    return sorted(path.relative_to(ROOT).as_posix() for path in (*ROOT.glob(pattern), *inner))


PAGES = files("*.md")
MANUAL = [
    page for page in PAGES if re.match(r"README|docs/(tutorial\.md|guides/|reference/)", page)
]


def tokens(path):
    return MarkdownIt().enable("table").parse(path.read_text("utf-8"))


class Shell:
    """A reader's shell: bash on a terminal, with no cloud and no settings of the developer's."""

    def __init__(self, folder):
        (folder / "work").mkdir()
        environment = {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "HOME": str(folder),
            "STACKVIEW_HOME": str(folder / "state"),
            "XDG_CONFIG_HOME": str(folder / "config"),
            "LANG": "C.UTF-8",
            "TERM": "dumb",
            "PS1": "<<exit $?>>",
        }
        self._bash = pexpect.spawn(
            "bash --norc --noediting +o history",
            cwd=folder / "work",
            env=environment,
            dimensions=(50, 200),
            echo=False,
            encoding="utf-8",
            timeout=120,
        )
        self._bash.delaybeforesend = None
        self._script = folder / "command.sh"
        self._bash.expect(PROMPT)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._bash.close()

    def save(self, name, text):
        path = Path(self.run("pwd", [])[1].strip()) / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")

    def run(self, command, answers):
        """Run a command, and type `answers` at its questions. Return its status and output."""
        self._script.write_text(f"{command}\n", "utf-8")
        self._bash.sendline(f". {shlex.quote(str(self._script))}")
        output = ""
        while self._bash.expect([PROMPT, QUESTION]):
            output += self._bash.before + self._bash.after
            assert answers, f"`{command}` asks, and the page shows no answer:\n{output}"
            output += f"{answers[0]}\n"
            self._bash.sendline(answers.pop(0))
        return int(self._bash.match[1]), output + self._bash.before


def first_missing(shown, output):
    """Return the first line of `shown` that is not in `output` after the ones before it."""
    text, position = " ".join(output.split()), 0
    for line in filter(str.strip, shown.splitlines()):
        parts = (re.escape(part.strip()) for part in " ".join(line.split()).split("..."))
        found = re.compile(rf"(?<!\w){'.*?'.join(parts)}(?!\w)").search(text, position)
        if not found:
            return line
        position = found.end()
    return None


def run_block(shell, block, place):
    assert block.startswith("$ "), f"{place}: a console block starts with `$ `"
    for step in COMMAND.finditer(block):
        command, shown = step["command"], step["shown"]
        status, output = shell.run(command, re.findall(f"(?:{QUESTION})(.*)", shown))
        report = f"{place}\n$ {command}\n{output}"
        expected = re.search(r"# exits (\d+)$", command)
        assert status == (int(expected[1]) if expected else 0), f"it exits {status}, at {report}"
        missing = first_missing(shown, output)
        assert missing is None, f"the output lacks {missing!r}, at {report}"


def stackview_commands(script):
    """Yield the arguments of each `stackview` command in a shell script."""
    for line in script.replace("\\\n", " ").splitlines():
        start = r"(?:^|[|;&(!]|\b(?:if|then|do|else|exec|uv run))\s*(?:\w+=\S*\s+)*stackview(?!\S)"
        for found in re.finditer(start, re.sub(r"(^|\s)#.*", "", line)):
            # The command ends at an operator or a redirection that is outside quotes.
            words = re.match(r"""(?:'[^']*'|"[^"]*"|(?!\d>)[^|;&<>)#])*""", line[found.end() :])
            yield shlex.split(words[0])


def parse(arguments):
    """Parse a command line as the real command does, without running it."""
    command, context, name = main, None, "stackview"
    # --help and --version raise Exit, and --debug starts a log that must be closed.
    with suppress(click.exceptions.Exit), ExitStack() as contexts:
        while True:
            context = command.make_context(name, list(arguments), parent=context)
            contexts.callback(context.close)
            if not isinstance(command, click.Group):
                return
            if not (rest := command.make_parser(context).parse_args(list(arguments))[1]):
                return
            name, command, arguments = command.resolve_command(context, rest)
            context.invoked_subcommand = name


@pytest.mark.parametrize("page", MANUAL)
def test_examples_work(page, tmp_path):
    with Shell(tmp_path) as shell:
        for block in (token for token in tokens(ROOT / page) if token.type == "fence"):
            place = f"{page}:{block.map[0] + 1}"
            name = re.match(r"# ([\w./-]+\.\w+)\n", block.content)
            if name and block.info in ("yaml", "sh"):
                shell.save(name[1], block.content)
            if block.info == "console":
                run_block(shell, block.content, place)
            elif block.info == "sh":
                for arguments in stackview_commands(block.content):
                    try:
                        parse(arguments)
                    except click.UsageError as error:
                        pytest.fail(f"{place}: {shlex.join(arguments)}: {error.format_message()}")


def test_messages_in_the_troubleshooting_guide_are_real():
    page = (ROOT / "docs/guides/troubleshoot.md").read_text("utf-8")
    symptoms = re.findall(r"^(?:#+ .*|- `[^`]+`)", page, re.MULTILINE)
    quoted = [text for text in re.findall(r"`([^`]+)`", "\n".join(symptoms)) if " " in text]
    # A message that is put together from parts is checked by the page's own example instead.
    known = re.findall(r"^error: .*", page, re.MULTILINE)
    for folder in ("engine", "tui"):
        known += [path.read_text("utf-8") for path in (ROOT / folder).rglob("*.py")]
    assert len(quoted) > 10
    assert [text for text in quoted if not any(text in source for source in known)] == []


def anchors(path):
    """Return the anchors that GitHub gives to a page's headings."""
    found, parsed = set(), tokens(path)
    for index, token in enumerate(parsed):
        if token.type == "heading_open":
            words = (part for part in parsed[index + 1].children if part.type != "html_inline")
            title = "".join(part.content for part in words).lower()
            slug = re.sub(r"[^\w\- ]", "", title).replace(" ", "-")
            names = (slug, *(f"{slug}-{number}" for number in range(1, len(found) + 1)))
            found.add(next(name for name in names if name not in found))
    return found


def links(path):
    """Yield the target of each link and picture of a page."""
    for block in tokens(path):
        for token in (block, *(block.children or ())):
            if token.type in ("link_open", "image"):
                yield unquote(token.attrs.get("href", token.attrs.get("src")))
            elif token.type.startswith("html_"):
                yield from re.findall(r'(?:src|href)="([^"]*)"', token.content)


def is_broken(link, page):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    if not target.exists():
        return True
    return bool(anchor) and target.suffix == ".md" and anchor not in anchors(target)


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    local = [link for link in links(ROOT / page) if not re.match(r"https?://|mailto:", link)]
    assert [link for link in local if is_broken(link, ROOT / page)] == []


def test_pages_that_the_source_names_exist():
    patterns = ("*.py", "*.yaml", "*.toml", "*.sh", "*.tcss", "Makefile")
    named = [
        (name, link)
        for pattern in patterns
        for name in files(pattern)
        for link in re.findall(
            r"(?<![\w/.-])docs/[\w/-]+\.\w+(?:#[\w-]+)?", (ROOT / name).read_text("latin-1")
        )
    ]
    assert named
    assert [(name, link) for name, link in named if is_broken(link, ROOT / "README.md")] == []


def test_a_wrong_example_is_noticed(tmp_path):
    with Shell(tmp_path) as shell:
        run_block(shell, "$ cat >a <<'EOF'\none\ntwo 2\nEOF\n$ cat \\\n  a\none\n... 2\n", "")
        run_block(shell, "$ read -p 'Go? [y/N] ' a; echo \"<$a>\"\nGo? [y/N] y\n<y>\n", "")
        for block in ("$ cat a\ntwo\none\n", "$ cat a\ntw\n", "$ false\n", "$ true # exits 2\n"):
            with pytest.raises(AssertionError):
                run_block(shell, block, "")
    script = "a=$(stackview output shop 'b;c') # stackview x\nA=1 stackview list --jsno 2>f | cat"
    good, bad = stackview_commands(script)
    assert (good, bad) == (["output", "shop", "b;c"], ["list", "--jsno"])
    parse(good)
    for arguments in (bad, ["capacity", "hedroom"], ["show"]):
        with pytest.raises(click.UsageError):
            parse(arguments)
    glossary = ROOT / "docs/glossary.md"
    assert [is_broken(link, glossary) for link in ("#stacks", "#stack", "a.md")] == [0, 1, 1]
