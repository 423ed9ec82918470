"""Regenerates docs/keys.md from the registry of actions: `python docs/key_reference.py`."""

from pathlib import Path

from stackview.tui import keys
from stackview.tui.actions import Action, load_all_actions

FILE = Path(__file__).with_name("keys.md")
# The heading of each scope, in the page's order. Any other scope follows under its own name.
HEADINGS = {
    "app": "Everywhere",
    "page": "Every page",
    "move": "Moving",
    "pane": "The focused pane",
    "stack": "Stacks: the selected stack",
    "resource": "Stacks: the selected resource",
    "tree": "Trees of resources",
    "search": "Search",
    "project": "Search, and the graph between stacks",
    "preview": "Preview",
    "history": "History",
    "compare": "Compare",
    "timeline": "Timeline",
    "import": "Import",
    "capacity": "Capacity",
    "host_map": "Capacity: a host's map",
    "fit": "Capacity: the question",
    "build": "Build",
    "field": "Build: a resource's form",
    "file": "Build: the file",
    "editor": "Build: the editor",
    "typing": "Build: while typing",
    "source": "Picking a file",
    "form": "Parameters",
    "types": "Types",
    "command_line": "After `/` or `:`",
    "dialog": "Dialogs",
}
INTRODUCTION = """\
# Keys

<!-- Made by docs/key_reference.py. -->

On the screen, `?` lists the keys of the focused pane, and `ctrl+p` searches them. To change one,
name its action's id in `config.yaml`, in `~/.config/stackview` or `$XDG_CONFIG_HOME/stackview`:

```yaml
keys:
  stack.new: N
  move.down: [n, down]
  page.help: ["?", f2]  # Signs need quotes.
  stack.delete: []      # No key. :delete still works.
```

- The keys given replace the action's own. The footer, the help, the palette and the hints follow.
- A key is one character, or `enter`, `escape`, `tab`, `space`, `backspace`, `delete`, `insert`,
  `home`, `end`, `pageup`, `pagedown`, `up`, `down`, `left`, `right` or `f1` to `f24`, with any of
  `ctrl+`, `alt+` and `shift+` that your terminal can send. A text field keeps the keys that it
  types or edits with.
- An entry with an unknown id or key is left out, with a warning that gives its line. `:warnings`
  shows them again.
- If another action on the same page has the key, yours takes it, and a warning names the other.
"""


def row(action: Action) -> str:
    labels = " ".join(f"`{keys.label(key)}`" for key in action.keys.split())
    command = f"`:{action.command} {action.argument or ''}".rstrip() + "`" if action.command else ""
    cells = (labels, command, action.help, f"`{action.id}`")
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def reference() -> str:
    actions = load_all_actions()
    others = sorted({action.scope for action in actions.values()} - set(HEADINGS))
    lines = [INTRODUCTION]
    for scope in (*HEADINGS, *others):
        own = [row(action) for id, action in sorted(actions.items()) if action.scope == scope]
        if own:
            lines += [f"## {HEADINGS.get(scope) or scope.capitalize()}", ""]
            lines += ["| Keys | Command | What it does | Id |", "| --- | --- | --- | --- |"]
            lines += [*own, ""]
    return "\n".join(lines)


if __name__ == "__main__":
    FILE.write_text(reference(), encoding="utf-8")
