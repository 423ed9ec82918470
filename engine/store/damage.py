"""The errors for a state that is damaged."""

from ..model.errors import StateError


class UnreadableRow(Exception):
    """A row is not as stackview wrote it. The message says how, and quotes nothing of the row."""


class DamagedState(StateError):
    """The state cannot be trusted. The message says how to restore it."""

    def __init__(self, label: str, how: object) -> None:
        self.how = str(how)
        super().__init__(
            f"the state in {label} is damaged: {how}. It was left as it is. Put a backup in its "
            "place with the shell command `stackview state restore FILE`, "
            "or use another state with --state"
        )
