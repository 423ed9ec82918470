"""A state that is not as it was written."""

from ..model.errors import StateError


class UnreadableRow(Exception):
    """A row is not what was stored. The text says how, and quotes nothing of it."""


class DamagedState(StateError):
    def __init__(self, label: str, how: object) -> None:
        self.how = str(how)
        super().__init__(
            f"the state in {label} is damaged: {how}. It was left as it is. Put a backup in its "
            "place with `stackview state restore FILE`, or use another state with --state"
        )
