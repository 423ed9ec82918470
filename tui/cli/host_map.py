"""Prints a host's map: its cells' CPUs, page pools and devices, and who holds them."""

from stackview.engine import FleetView

from ..host_map import Line, guest_marks, lay_out, legend
from ..wording import why_no_cells
from .output import Styled, print_line, print_lines, print_table, terminal_width

_STYLES = {"ok": "green", "warn": "yellow", "bad": "red", "muted": "dim", "border": "dim"}
_STYLES |= {"bold": "bold"}
_OWNER_STYLES = ("bold magenta", "bold cyan")


def _style(role: str) -> str:
    name = role.partition(".")[0]
    if name.startswith("owner"):
        return _OWNER_STYLES[int(name[-1]) % len(_OWNER_STYLES)]
    return _STYLES.get(name, "")


def _styled(line: Line) -> list[Styled]:
    return [Styled(" " * bool(spot) + text, _style(role)) for text, role, spot in line]


def print_host_map(view: FleetView, name: str) -> None:
    """Print the map of a host and its guests. Print nothing for any other provider."""
    if name not in view.fleet.layout.hosts:
        return
    host = view.host_map(name)
    print_lines(["", *filter(None, [why_no_cells(host)])])
    if not host.cells and not host.devices:
        return
    print_lines(map(_styled, lay_out(host, terminal_width() - 1)))
    print_lines(["", _styled(legend(host))])
    if marks := guest_marks(host):
        print_line()
        rows = (
            (_styled([m]), host.guests[k].name, host.guests[k].details) for k, m in marks.items()
        )
        print_table(("", "GUEST", "HOLDS"), rows)
