"""The options by which `validate`, `preview` and `apply` take a manifest."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Any

import click

from stackview.engine import Engine, Inputs, ManifestInputs, Plan

from .options import combine_options, has_inputs, parse_key_values

_OPTIONS = combine_options(
    click.option(
        "--file",
        "-f",
        "files",
        multiple=True,
        metavar="MANIFEST",
        help="A manifest to use instead of a template.",
    ),
    click.option(
        "--var",
        "--set",
        "-v",
        "variables",
        multiple=True,
        metavar="KEY=VALUE",
        callback=parse_key_values,
        help="Set a manifest's variable, as text. It overrides --var-file. Repeatable.",
    ),
    click.option(
        "--env",
        "environment",
        multiple=True,
        metavar="KEY=VALUE",
        help="Set an environment variable for a manifest's tasks. With -f, -e means the same. "
        "Repeatable.",
    ),
    click.option(
        "--var-file",
        "variable_files",
        multiple=True,
        metavar="FILE",
        help="Read a manifest's variables from this file's `var` section. Repeatable.",
    ),
)

name_option = click.option(
    "--name",
    "manifest_name",
    metavar="NAME",
    help="Name the manifest. By default, it is named after its file.",
)


def manifest_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add -f and its options to a command, as one argument `manifest`, which is None without -f.

    Put this decorator below `input_options`.
    """

    @wraps(command)
    def wrapper(inputs: Inputs, **given: Any) -> Any:
        names = ("files", "variables", "environment", "variable_files")
        files, variables, environment, variable_files = map(given.pop, names)
        if not files:
            if variables or environment or variable_files or given.get("manifest_name"):
                raise click.UsageError("--name, -v, --env and --var-file go with -f MANIFEST")
            return command(inputs=inputs, manifest=None, **given)
        if len(files) > 1:
            raise click.UsageError("give one -f; a manifest's `import` joins others to it")
        for_stacks = any(given.get(name) for name in ("refresh", "revision", "saved"))
        if for_stacks or has_inputs(replace(inputs, environments=())):
            raise click.UsageError("a manifest's inputs are -v, -e and --var-file; give no others")
        option = click.Option(["-e"], metavar="KEY=VALUE")
        try:
            pairs = parse_key_values(
                click.get_current_context(), option, [*map(str, inputs.environments), *environment]
            )
        except click.BadParameter as error:
            raise click.UsageError(f"with -f, -e sets a variable: {error.message}") from None
        manifest = ManifestInputs(files[0], variables, pairs, variable_files)
        return command(inputs=Inputs(), manifest=manifest, **given)

    return _OPTIONS(wrapper)


def plan_manifest(engine: Engine, manifest: ManifestInputs, *names: str | None) -> Plan:
    """Preview a manifest under the one name that was given, or else under its default name."""
    given = {name for name in names if name is not None}
    if len(given) > 1:
        raise click.UsageError("give the manifest one name")
    return engine.preview(given.pop() if given else manifest.default_name, manifest)
