"""The options that commands share, and the engine that they run on."""

from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any

import click

from stackview.engine import Engine, Inputs

from .common_options import engine_arguments
from .output import warn

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

# The engine reports an unreadable file, so that the command and the screen say the same.
FILE = click.Path(path_type=Path, readable=False)

yes_option = click.option(
    "--yes", "-y", is_flag=True, help="Go ahead without asking. A script must give this."
)
ignored_yes_option = click.option("--yes", "-y", is_flag=True, expose_value=False, hidden=True)
message_option = click.option(
    "--message",
    "-m",
    metavar="TEXT",
    help="Record the reason in the history. It may have up to 2,000 characters.",
)
reveal_option = click.option("--reveal", is_flag=True, help="Show secrets instead of masking them.")
# This option is for the engine, so `open_engine` reads it and the command is not given it.
signal_url_option = click.option(
    "--signal-url",
    metavar="URL",
    expose_value=False,
    callback=lambda context, _, url: context.meta.update(signal_url=url),
    help="The address at which guests and alarms reach this machine. An example is "
    "http://192.0.2.7:8600. The default is `signal_url` in config.yaml.",
)


def open_engine() -> Engine:
    """Return an engine for this command. It is closed, and its warnings printed, at the end."""
    context = click.get_current_context()
    signal_url = context.meta.get("signal_url")
    engine = context.with_resource(Engine(signal_url=signal_url, **engine_arguments(context)))
    context.call_on_close(lambda: warn(engine.warnings))
    return engine


def combine_options(*options: Decorator) -> Decorator:
    """Return one decorator that applies these in the order in which they are listed."""

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


def parse_key_values(
    _: click.Context, option: click.Parameter, given: Sequence[str]
) -> dict[str, str]:
    """Parse repeated KEY=VALUE options into a map, as a Click callback.

    Errors never quote an option's text, since it may be a secret.
    """
    pairs = {}
    for number, text in enumerate(given, 1):
        key, equals, value = text.partition("=")
        if not (key and equals):
            which = f"number {number}" if len(given) > 1 else "it"
            form = getattr(option, "metavar", "")
            raise click.BadParameter(f"{which} is not {form} (not shown, as it may be a secret)")
        pairs[key] = value
    return pairs


def _parameter_values(
    context: click.Context, option: click.Parameter, given: Sequence[str]
) -> tuple[dict[str, str], bool]:
    """Parse the --parameter options, and say whether the value should be split at `;`.

    As in Heat's client, it is split only if the option was given once.
    """
    return parse_key_values(context, option, given), len(given) == 1 and ";" in given[0]


_INPUTS = combine_options(
    click.option("--template", "-t", metavar="FILE", help="The Heat template."),
    click.option(
        "--environment",
        "-e",
        "environments",
        multiple=True,
        metavar="FILE",
        help="An environment file. Repeat it for more; later ones win.",
    ),
    click.option(
        "--parameter",
        "-P",
        "parameters",
        multiple=True,
        metavar="KEY=VALUE",
        callback=_parameter_values,
        help="Set a parameter. It overrides the environments. Repeat it, or give it once as "
        "'A=1;B=2'.",
    ),
    click.option(
        "--parameter-file",
        "parameter_files",
        multiple=True,
        metavar="KEY=FILE",
        callback=parse_key_values,
        help="Set a parameter to a file's text. This keeps a secret out of the process list. "
        "Repeatable.",
    ),
    click.option(
        "--existing",
        is_flag=True,
        help="Start from the template and parameters that the stack was last given.",
    ),
    click.option(
        "--rehearse",
        is_flag=True,
        help="On the local cloud, assume that missing images, flavors and networks exist. "
        "Guests' signals are assumed too, and each assumption is a warning.",
    ),
    click.option("--allow-urls", is_flag=True, help="Fetch files that are named by a URL."),
    click.option(
        "--search-dir",
        "search_dirs",
        multiple=True,
        metavar="FOLDER",
        help="Also look here for nested templates and other files. Repeatable.",
    ),
    click.option(
        "--map-url",
        "url_dirs",
        multiple=True,
        metavar="PREFIX=FOLDER",
        callback=parse_key_values,
        help="Read the URLs that start with PREFIX from a folder. They are never fetched. "
        "Repeatable.",
    ),
)


def input_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options for a template and its values to a command, as one argument `inputs`."""

    @wraps(command)
    def wrapper(**given: Any) -> Any:
        files = {key: Path(file).expanduser() for key, file in given.pop("parameter_files").items()}
        names = ("template", "environments", "existing", "rehearse", "allow_urls")
        values, split = given.pop("parameters")
        others = {name: given.pop(name) for name in (*names, "search_dirs", "url_dirs")}
        inputs = Inputs(parameters=values, parameter_files=files, split_parameter=split, **others)
        return command(inputs=inputs, **given)

    return _INPUTS(wrapper)


def has_inputs(inputs: Inputs) -> bool:
    return inputs != Inputs()
