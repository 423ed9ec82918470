"""The actions on the selected server: its console log, and logging in with `ssh`."""

import shutil
from functools import partial
from typing import TYPE_CHECKING

from stackview.engine import Refused

from ...actions import Action, declare
from ...other_programs import run_in_terminal
from ...wording import clean
from ..dialogs import Option, Pick
from .selection import SelectionActions

if TYPE_CHECKING:
    from stackview.engine import SshCommand

_SERVERS = ("OS::Nova::Server", "AWS::EC2::Instance")
# The status with which ssh itself fails. Any other is that of the last remote command.
_SSH_FAILED = 255


class ServerActions(SelectionActions):
    """Carries out the `resource.*` actions that only a server has."""

    ACTIONS = declare(
        "resource",
        Action("logs", "O", "logs", "Follow a server's console log", 45, "logs"),
        Action("ssh", "exclamation_mark", "ssh", "Run or copy a server's ssh command", 46, "ssh"),
    )

    def can_logs(self) -> bool:
        resource = self._selection.resource
        if not (resource and resource.id and self._is_live() and self._stack.kind.on_cloud):
            return False
        # Heat gives a type by the name that an environment has mapped, which may be a server's.
        mapped = self._stack.in_heat and not resource.type.startswith(("OS::", "AWS::"))
        return not resource.container and (resource.type in _SERVERS or mapped)

    can_ssh = can_logs

    def action_logs(self) -> None:
        from ..console_log import ConsoleLogPage

        assert self._selection.resource
        stack, path = self._stack, self._selection.resource.path
        self._app.push_screen(ConsoleLogPage(stack.address, path, f"{path} in {stack.name}"))

    def action_ssh(self) -> None:
        assert self._selection.resource
        name, path = self._stack.address, self._selection.resource.path
        self._jobs.ask_first(lambda: self._engine.servers.ssh_command(name, path), self._offer)

    def _offer(self, command: "SshCommand") -> None:
        text, options = command.explanation, [Option(False, "Copy it")]
        if command.simulated:
            text += " The local cloud boots nothing, so there is nothing to log in to."
        elif not self._engine.read_only:
            options.insert(0, Option(True, "Run it"))
        Pick(clean(command.shown), options, text).open(partial(self._run_or_copy, command))

    def _run_or_copy(self, command: "SshCommand", run: bool) -> None:
        if not run:
            self._app.copy_to_clipboard(command.text)
            return
        try:
            if not shutil.which(command.arguments[0]):
                raise Refused("There is no ssh program on the PATH.")
            run_in_terminal(self._app, command.arguments, pause_after=_SSH_FAILED)
        except Refused as error:
            self._app.show_error(error)
