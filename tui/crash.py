"""Reports unexpected errors without revealing secrets."""

import traceback

from stackview.engine import StackviewError, log_crash


def format_error(error: BaseException) -> str:
    """Return an expected error's message, or else log the error and return its traceback.

    The traceback leaves out the error's message and all variables, since they may hold secrets.
    """
    if isinstance(error, StackviewError):
        return str(error)
    log_crash(error)
    calls = "".join(traceback.format_tb(error.__traceback__))
    return (
        f"{calls}{type(error).__name__}\n\n"
        "This is a fault in stackview. The report holds none of your values, so it can be shared."
    )
