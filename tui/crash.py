"""What is said of an error that nobody expected."""

import traceback

from stackview.engine import StackviewError, log_crash


def format_error(error: BaseException) -> str:
    """The calls that led to it. Its message and all variables are left out: they may be secret."""
    if isinstance(error, StackviewError):
        return str(error)
    log_crash(error)
    calls = "".join(traceback.format_tb(error.__traceback__))
    return (
        f"{calls}{type(error).__name__}\n\n"
        "This is a fault in stackview. The report holds none of your values, so it can be shared."
    )
