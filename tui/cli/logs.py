"""`stackview logs`: prints a server's console log."""

import time

import click

from ..wording import clean
from .options import open_engine
from .output import print_json, warn, write


@click.command()
@click.argument("name")
@click.argument("resource")
@click.option("--follow", "-f", is_flag=True, help="Go on until Ctrl-C, or the server is deleted.")
@click.option("--lines", type=click.IntRange(0), metavar="N", help="Start with the last N lines.")
def logs(name: str, resource: str, follow: bool, lines: int | None, as_json: bool) -> None:
    """Print the console log of the server RESOURCE, a path or an id, in the stack NAME."""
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
