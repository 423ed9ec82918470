"""Lays a dependency graph out as a tree in which each node appears once."""

from collections.abc import Iterator, Mapping, Sequence

from stackview.engine import join_names

# Deeper levels are not indented further, or a long chain would leave no room for names.
_MAX_DEPTH = 8


def other_parents_note(verb: str, others: Sequence[str], parents: Sequence[str]) -> str:
    """Return words such as `also uses net` for those of a node's parents that no line shows."""
    also = "also " * (len(others) < len(parents))
    return f"{also}{verb} {join_names(others, 4)}" if others else ""


def tree_rows(
    parents: Mapping[str, Sequence[str]], containers: Mapping[str, str] | None = None
) -> Iterator[tuple[str, str, list[str]]]:
    """Yield for each row the node's name, the guide lines before it, and its other parents.

    Each node hangs from its last parent, or else from its container.
    """
    position = {name: number for number, name in enumerate(parents)}
    children: dict[str | None, list[str]] = {}
    above: dict[str, str | None] = {}
    for name, own in parents.items():
        # Only an earlier node can be the parent, so that none is lost in a loop.
        earlier = [p for p in own or [(containers or {}).get(name, "")] if p in above]
        above[name] = max(earlier, key=position.__getitem__, default=None)
        children.setdefault(above[name], []).append(name)
    pending = [(name, "", "") for name in reversed(children.get(None, []))]
    while pending:
        name, guides, indent = pending.pop()
        yield name, guides, [other for other in parents[name] if other != above[name]]
        for number, child in enumerate(reversed(children.get(name, []))):
            if len(indent) >= 3 * _MAX_DEPTH:
                pending.append((child, indent + "   ", indent))
                # Its indentation no longer shows its parent, so list all of them.
                above[child] = None
            else:
                corner, line = ("├─ ", "│  ") if number else ("└─ ", "   ")
                pending.append((child, indent + corner, indent + line))
