"""Finds the git commit that a definition's files come from, and whether they differ from it.

Git is only asked for stored objects. `git status` and `git diff` are avoided, because they run the
filters and the file monitor that a repository configures.
"""

import io
import os
import subprocess
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

from ..model.definition import Definition
from ..model.errors import InvalidInput
from ..model.git_commit import GitCommit
from .file_keys import is_url
from .files import decode, read_bytes

_TIMEOUT_SECONDS = 10
_SAMPLES = Path(__file__).resolve().parents[2] / "samples"
_SETTINGS = ("-c", "core.fsmonitor=false", "-c", f"core.hooksPath={os.devnull}")
# A partial clone would otherwise fetch what it lacks, through a program that it names.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}


def find_commit(definition: Definition, other_files: Iterable[Path | str] = ()) -> GitCommit | None:
    """Return the commit that is checked out where the template is, or None if that is not known.

    It is dirty if a file of the definition, or one of `other_files` as it is on disk, is in a
    repository whose commit does not hold the same text. Files in no repository do not count.
    """
    if is_url(definition.template):
        return None

    @cache
    def repository_of(folder: Path) -> Path | None:
        if os.path.exists(folder / ".git"):  # noqa: PTH110 - Unlike Path.exists, it never raises.
            return folder
        return None if folder.parent == folder else repository_of(folder.parent)

    template = Path(os.path.realpath(definition.template))
    if template.is_relative_to(_SAMPLES) or not (home := repository_of(template.parent)):
        return None
    by_repository: dict[Path, dict[Path, str | None]] = {}
    texts: dict[str, str | None] = {**dict.fromkeys(map(str, other_files)), **definition.files}
    for key, text in texts.items():
        path = Path(os.path.realpath(key))
        if not is_url(key) and (repository := repository_of(path.parent)):
            by_repository.setdefault(repository, {})[path] = text
    if not (found := _compare(home, by_repository.pop(home, {}))):
        return None
    others = (_compare(*entry) for entry in by_repository.items())
    return GitCommit(found.id, found.dirty or any(not one or one.dirty for one in others))


def _compare(repository: Path, texts: Mapping[Path, str | None]) -> GitCommit | None:
    """Compare files with a repository's HEAD. A text of None is read from the disk."""
    # Git reads one name from each line, so any other name counts as changed.
    paths = [path for path in texts if str(path).isprintable()]
    names = [f"HEAD:{path.relative_to(repository).as_posix()}" for path in paths]
    answers = _read_objects(repository, ["HEAD", *names])
    if not (head := answers[0]):
        return None
    same = (_is_same(path, texts[path], one) for path, one in zip(paths, answers[1:], strict=True))
    return GitCommit(head[0], len(paths) < len(texts) or not all(same))


def _is_same(path: Path, text: str | None, stored: tuple[str, bytes] | None) -> bool:
    if stored is None:
        return False
    with suppress(InvalidInput):
        if text is not None:
            return decode(stored[1], "") == decode(text.encode(errors="replace"), "")
    with suppress(InvalidInput):
        on_disk = read_bytes(path) if path.is_file() else None
        return on_disk == stored[1] or bool(
            on_disk and decode(on_disk, "") == decode(stored[1], "")
        )
    return False


def _read_objects(repository: Path, names: list[str]) -> list[tuple[str, bytes] | None]:
    """Return each named object's id and content, or None for one that git does not give."""
    # Inside a hook, variables such as GIT_DIR name some other repository.
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name.startswith("GIT_CONFIG")
    }
    try:
        output = subprocess.run(
            ["git", "-C", str(repository), *_SETTINGS, "cat-file", "--batch"],
            input=os.fsencode("\n".join(names) + "\n"),
            env=inherited | _OFFLINE,
            capture_output=True,
            timeout=_TIMEOUT_SECONDS,
            check=False,
        ).stdout
    except (OSError, subprocess.TimeoutExpired):
        output = b""
    stream = io.BytesIO(output)
    found: list[tuple[str, bytes] | None] = []
    for _ in names:
        # The header is `ID TYPE SIZE`, or `NAME missing`.
        header = stream.readline().split()
        if len(header) == 3 and header[2].isdigit():
            found.append((header[0].decode(), stream.read(int(header[2]) + 1)[:-1]))
        else:
            found.append(None)
    return found
