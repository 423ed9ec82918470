"""Every kind of file that stackview reads: a clean example, and a function that reads it.

Each example holds a name with letters outside ASCII and, where it can, an unquoted date.
"""

import io
import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from unittest import mock

import yaml
from bench import hot, resource
from click.testing import CliRunner
from manifest_support import task

from stackview.engine import Engine, Inputs, InvalidInput, ManifestInputs, Refused, StackviewError
from stackview.tui.cli import main
from stackview.tui.theming import load_themes

NAME, DAY = "Åse", "2020-01-02"
TEMPLATE = f"""\
heat_template_version: 2021-04-16
description: some
parameters:
  größe: {{type: string, default: {DAY}}}
resources:
  {NAME}:
    type: OS::Heat::Value
    properties:
      value: {{get_param: größe}}
outputs:
  out:
    value: {{get_attr: [{NAME}, value]}}
"""
CFN = f"""\
AWSTemplateFormatVersion: 2010-09-09
Description: some
Parameters:
  größe: {{Type: String, Default: {DAY}}}
Resources:
  {NAME}:
    Type: OS::Heat::Value
    Properties:
      value: {{Ref: größe}}
"""
ENVIRONMENT = f"parameter_defaults:\n  größe: {NAME} {DAY}\n  other: {DAY}\n"
VARIABLES = f"var:\n  name: {NAME}\n  day: {DAY}\n"
PRINTING = (
    "tasks:\n  - id: it\n    uses: '@modules/print'\n    spec:\n      data: ${{ var.name }} "
    "${{ var.day }}\n"
)
FLEET = f"providers:\n  - name: {NAME}\n    aggregates: [{DAY}]\n    inventories:\n      VCPU: 8\n"
CAPABILITIES = f"""\
<capabilities>
  <!-- {NAME} -->
  <host><topology><cells>
    <cell id='0'><memory unit='KiB'>4194304</memory><cpus><cpu id='0'/></cpus></cell>
  </cells></topology></host>
</capabilities>
"""
CLOUDS = f"""\
clouds:
  own:
    auth:
      auth_url: http://127.0.0.1:9/v3
      project_name: {NAME} {DAY}
      username: me
      password: none
"""
ROLES = "background surface selection border text muted accent ok busy warn bad needs needed"
THEME = f"# {NAME}\n" + "".join(f'{role}: "#102030"\n' for role in ROLES.split())
TABLE = f"name,day\n{NAME},{DAY}\n"


@dataclass(frozen=True)
class FileKind:
    """One kind of file: its name, a clean example, and how to have stackview read it."""

    file: str
    # The clean content, or a function that makes it from the bench.
    clean: str | Callable
    # Reads the file. It is given the bench, the path, and a list to add warnings to.
    read: Callable
    # A text that the result of the clean file contains.
    shows: str = NAME
    # The message for an empty file, or None if an empty file is accepted.
    empty: str | None = None

    def content(self, bench):
        return self.clean if isinstance(self.clean, str) else self.clean(bench)

    def outcome(self, bench, path):
        """Read the file. Return the result as text, or None if it was refused, and all messages."""
        messages = []
        try:
            result = repr(self.read(bench, path, messages))
        except StackviewError as error:
            result = None
            messages.append(error)
        return result, "\n".join(map(str, messages))


def as_json(text):
    return json.dumps(yaml.load(text, yaml.BaseLoader), indent=2, ensure_ascii=False)


def changes(bench, inputs, messages):
    with bench.reopened() as engine:
        plan = engine.preview("größe", inputs)
        messages += (*plan.warnings, *engine.warnings)
    return [(change.resource, change.diff) for change in plan.changes]


def template(bench, path, messages):
    return changes(bench, Inputs(path), messages)


def nested(bench, path, messages):
    return changes(bench, bench.inputs(hot({"outer": resource(str(path))})), messages)


def environment(bench, path, messages):
    return changes(bench, Inputs(bench.write("main.yaml", TEMPLATE), [path]), messages)


def global_environment(bench, path, messages):
    return changes(bench, bench.inputs(TEMPLATE), messages)


def included(bench, path, messages):
    value = resource("Heat::Value", value={"get_file": str(path)})
    return changes(bench, bench.inputs(hot({"r": value})), messages)


def parameter(bench, path, messages):
    return changes(bench, bench.inputs(TEMPLATE, parameter_files={"größe": path}), messages)


def run(bench, inputs, messages):
    plan = bench.engine.preview("m", inputs)
    operation = bench.run(plan)
    events = bench.engine.events("m", operation=bench.engine.show("m").latest.number)
    messages += (*plan.warnings, *(event.reason for event in events))
    if not operation.succeeded:
        raise Refused(operation.failure.reason)
    return [event.reason for event in events if event.resource and NAME in event.reason]


def manifest(bench, path, messages):
    return run(bench, ManifestInputs(path), messages)


def imported(bench, path, messages):
    return manifest(bench, bench.write("m.yaml", {"import": [str(path)]}), messages)


def variables(bench, path, messages):
    own = bench.write("m.yaml", "var: {name: nobody, day: never}\n" + PRINTING)
    return run(bench, ManifestInputs(own, variable_files=[path]), messages)


def table(bench, path, messages):
    load = task("excel", {"file_path": str(path), "action": "load"}, id="it")
    manifest(bench, bench.write("m.yaml", {"tasks": [load]}), messages)
    return bench.engine.describe("m", "it").attributes["output"]


def workbook(bench):
    import openpyxl

    book, stream = openpyxl.Workbook(), io.BytesIO()
    for row in TABLE.split():
        book.active.append(row.split(","))
    book.save(stream)
    return stream.getvalue()


def spacectl(bench, path, messages):
    """Run a task whose service is misspelt, so that the file is read but nothing is called."""
    bench.write(".spaceone/environment.yml", "environment: own")
    call = task("resource", {"resource_type": "Ase.Domain", "mode": "READ_ONLY", "data": {}})
    try:
        with mock.patch.dict(os.environ, HOME=str(bench.folder)):
            return manifest(bench, bench.write("m.yaml", {"tasks": [call]}), messages)
    except Refused as error:
        if "did you mean" not in str(error):
            raise
        return str(error).partition("did you mean")[2]


def command(words):
    def read(bench, path, messages):
        result = CliRunner().invoke(main, [*words.split(), str(path)], catch_exceptions=False)
        if result.exit_code:
            raise Refused(result.stderr)
        messages.append(result.stderr)
        return result.stdout

    return read


def fleet(bench, path, messages):
    return yaml.safe_load(command("capacity show --json --fleet")(bench, path, messages))


def cloud(bench, path, messages):
    messages += bench.engine.load_cloud(path)
    return sorted(item.name for item in bench.engine.cloud_objects() if item.kind == "image")


def abandoned(bench):
    bench.apply(TEMPLATE)
    bench.engine.abandon("s", bench.folder / "handed.json")
    return as_written(bench.folder / "handed.json")


def adopt(bench, path, messages):
    with bench.reopened() as engine:
        plan = engine.preview_adopt("again", path)
        messages += (*plan.warnings, *engine.warnings)
    return [(change.resource, change.diff) for change in plan.changes]


def saved(bench):
    bench.engine.save_plan(bench.preview(TEMPLATE), bench.folder / "saved.json")
    return as_written(bench.folder / "saved.json")


def as_written(path):
    return json.dumps(json.loads(path.read_bytes()), indent=2, ensure_ascii=False)


def plan(bench, path, messages):
    return bench.engine.load_plan(path).changes


def handle(bench):
    bench.apply(hot({"h": resource("Heat::WaitConditionHandle")}))
    return as_json(f"status: SUCCESS\nid: one\nreason: {NAME} {DAY}\n")


def signal(bench, path, messages):
    command("signal s h --data-file")(bench, path, messages)
    return [e.reason for e in bench.engine.events("s") if e.resource == "h"][-1].split()[-2:]


def configuration(bench, path, messages):
    with bench.reopened() as engine:
        engine.types()
        return [w.file for w in engine.warnings if NAME in str(w) or messages.append(w)]


def theme(bench, path, messages):
    themes, warnings = load_themes(path.parents[1])
    if path.stem not in themes:
        raise InvalidInput(warnings)
    messages += warnings
    return themes[path.stem]


def clouds(bench, path, messages):
    places = {"OS_CLIENT_CONFIG_FILE": str(path)}
    with mock.patch.dict(os.environ, places), Engine(bench.engine.home, cloud="own") as engine:
        label = engine.cloud_label
        messages += engine.warnings
        return label


_CONFIG, _SHOWN = "config/stackview", f"{NAME} {DAY}"
KINDS = {
    "HOT": FileKind("ü.yaml", TEMPLATE, template, f"'{DAY}'", "empty"),
    "HOT in JSON": FileKind("ü.json", as_json(TEMPLATE), template, f"'{DAY}'", "empty"),
    "CFN": FileKind("ü.template", CFN, template, f"'{DAY}'", "empty"),
    "CFN in JSON": FileKind("ü.json", as_json(CFN), template, f"'{DAY}'", "empty"),
    "nested template": FileKind("ü.yaml", TEMPLATE, nested, f"outer/{NAME}", "empty"),
    "environment": FileKind("ü.yaml", ENVIRONMENT, environment, _SHOWN),
    "environment.d": FileKind(
        f"{_CONFIG}/environment.d/ü.yaml", ENVIRONMENT, global_environment, _SHOWN
    ),
    "get_file": FileKind("ü.sh", f"#!/bin/sh\necho {_SHOWN}\n", included, _SHOWN),
    "parameter file": FileKind("ü.txt", f"{_SHOWN}\nmore\n", parameter, _SHOWN),
    "manifest": FileKind("ü.yaml", VARIABLES + PRINTING, manifest, _SHOWN, "empty"),
    "import": FileKind("ü.yaml", VARIABLES + PRINTING, imported, _SHOWN, "empty"),
    "var file": FileKind("ü.yaml", VARIABLES, variables, _SHOWN, "empty"),
    "spacectl": FileKind(
        ".spaceone/environments/own.yml",
        f"endpoints:\n  {NAME}: {DAY}\n",
        spacectl,
        NAME,
        "no endpoint",
    ),
    "CSV": FileKind("ü.csv", TABLE, table, f"'{DAY}'"),
    "xlsx": FileKind("ü.xlsx", workbook, table, f"'{DAY}'", "not an xlsx"),
    "fleet": FileKind("ü.yaml", FLEET, fleet, f"'{DAY}'", "empty"),
    "cloud": FileKind("ü.yaml", f"images:\n  - {NAME}\n  - {DAY}\n", cloud, f"'{DAY}'", "empty"),
    "capabilities": FileKind("ü.xml", CAPABILITIES, command("capacity discover"), "4096", "empty"),
    "adopt": FileKind("ü.json", abandoned, adopt, NAME, "not the file of an abandoned stack"),
    "plan": FileKind("ü.json", saved, plan, NAME, "empty"),
    "signal": FileKind("ü.json", handle, signal, NAME, "empty"),
    "config": FileKind(
        f"{_CONFIG}/config.yaml", f"plugin_dirs:\n  - {_SHOWN}\n", configuration, _SHOWN
    ),
    "theme": FileKind(f"{_CONFIG}/themes/ü.yaml", THEME, theme, "16, 32, 48", "gives colours"),
    "clouds.yaml": FileKind("ü.yaml", CLOUDS, clouds, _SHOWN, "no cloud"),
}
