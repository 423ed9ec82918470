"""`stackview logs`: prints a server's console log."""

import time

import click

from ..wording import clean
from .options import open_engine
from .output import print_json, warn, write


@click.command()
@click.argument("name")
@click.argument("resource")
@click.option(
    "--follow",
    "-f",
    is_flag=True,
    help="Keep printing new lines until Ctrl-C. It reads the log every 2 to 10 seconds.",
)
@click.option("--lines", type=click.IntRange(0), metavar="N", help="Start with the last N lines.")
def logs(name: str, resource: str, follow: bool, lines: int | None, as_json: bool) -> None:
    """Print the console log of the server RESOURCE, a path or an id, in the stack NAME.

    Nova gives only the end of a log, usually 100 KiB. The stack's secrets are masked, but in a
    stack of Heat's only those that stackview knows. The local cloud boots nothing, so it has no
    logs.

    \b
    stackview logs shop web/0 --lines 20 --follow
    """
    log = open_engine().servers.console_log(name, resource)
    in_line = False
    try:
        piece = log.read(follow=follow, lines=lines)
        while True:
            text = clean(piece.text, lines=True)
            if not as_json:
                if piece.notice:
                    write("\n" * in_line)
                    warn([piece.notice])
                    in_line = False
                write(text)
                in_line = not text.endswith("\n") if text else in_line
            elif text or piece.notice or not follow:
                print_json({"text": text, "notice": piece.notice or None})
            if log.ended or not follow:
                return
            time.sleep(log.pause)
            piece = log.read(follow=True)
    finally:
        write("\n" * in_line)
