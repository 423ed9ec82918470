"""Turns an exception into a message and an exit status."""

from collections.abc import Iterator
from contextlib import contextmanager

import click
from click.exceptions import Exit

FAILED, REFUSED, INTERRUPTED = 1, 2, 130
_LOCAL_CLOUD_HINT = (
    "This is the local cloud. Name a real one with --os-cloud, "
    "or give --rehearse to assume that what is missing exists."
)


@contextmanager
def report_errors() -> Iterator[None]:
    """Print any error that the block raises, without a traceback, and exit with its status."""
    try:
        yield
    except click.UsageError as error:
        if error.message.startswith("Got unexpected extra argument"):
            # Click's message quotes the extra argument, which may be part of a secret with a space
            # in it.
            message = "there are too many arguments; quote a value that holds spaces"
            raise click.UsageError(message, error.ctx) from None
        raise
    except (Exit, click.ClickException, BrokenPipeError):
        raise
    except KeyboardInterrupt:
        raise Exit(INTERRUPTED) from None
    except Exception as error:
        raise Exit(_report(error)) from None


def _report(error: Exception) -> int:
    """Print an error, and return the exit status for it."""
    from stackview.engine import InvalidInput, StackviewError, log_crash

    from .output import ignore_closed_output, print_error, print_lines, wrap_lines

    ignore_closed_output()
    if isinstance(error, StackviewError):
        problems = error.problems if isinstance(error, InvalidInput) else []
        for problem in problems:
            print_error(problem)
        if not problems:
            print_error(error)
        elif any(problem.code == "not-in-local-cloud" for problem in problems):
            print_lines(wrap_lines(_LOCAL_CLOUD_HINT), err=True)
        return REFUSED
    if isinstance(error, OSError) and error.strerror:
        print_error(f"{error.filename}: {error.strerror}" if error.filename else error.strerror)
    else:
        log_crash(error)
        print_error(_crash_report(error))
    return FAILED


def _crash_report(error: Exception) -> str:
    """Describe an unexpected exception by its type and its innermost frames.

    The exception's message is left out, since it may quote a secret.
    """
    from pathlib import Path
    from traceback import walk_tb

    places = [
        f"{'/'.join(Path(frame.f_code.co_filename).parts[-2:])}:{line} in {frame.f_code.co_name}"
        for frame, line in walk_tb(error.__traceback__)
    ]
    heading = f"unexpected {type(error).__name__}, a fault in stackview; please report these lines"
    return "\n".join([heading, *places[:-6:-1]])
