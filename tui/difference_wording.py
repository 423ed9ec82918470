"""The words and glyphs with which the command and the screen show a comparison or a revision."""

from stackview.engine import Diff

DIFFERENCE_GLYPHS = {"added": "+", "removed": "-", "changed": "~"}
# The engine gives this in place of a text that may be secret.
_MASK = "******"
_SHORT_COMMIT = 7


def describe_file_difference(file: Diff) -> str:
    """Return a sentence on how a file differs, or "" if the lines of its texts show that."""
    if _MASK in (file.before, file.after):
        what = "Added" if file.before is None else "Removed" if file.after is None else "Changed"
        return f"{what}. Its content may be secret, and is not shown."
    if (file.before or "").splitlines() != (file.after or "").splitlines():
        return ""
    if None in (file.before, file.after):
        return f"{'Added' if file.before is None else 'Removed'}. It is empty."
    return "Only a secret or a line's end has changed."


def commit_label(commit: str | None, dirty: bool | None) -> str:
    """Return a git commit as `1a2b3c4` or `1a2b3c4-dirty`, or "" if there is none."""
    return commit[:_SHORT_COMMIT] + "-dirty" * bool(dirty) if commit else ""
