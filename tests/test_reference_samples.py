"""Checks that the files in samples/reference work, and have every key of their format."""

from collections import defaultdict
from pathlib import Path
from typing import get_args

import yaml
from pydantic import BaseModel

from stackview.engine import ManifestInputs
from stackview.engine.clouds.simulated import cloud_file
from stackview.engine.manifests.language import loading, specs
from stackview.engine.placement import fleet_file, topology_file

FOLDER = Path(__file__).parents[1] / "samples/reference"


def read(name):
    return yaml.safe_load((FOLDER / name).read_text("utf-8"))


def models_in(annotation):
    """Yield the pydantic models that a type is made of, however deep."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
        parts = [field.annotation for field in annotation.model_fields.values()]
    else:
        parts = get_args(annotation)
    for part in parts:
        yield from models_in(part)


def entries_in(value):
    """Yield the parsed entries that a value is made of, however deep."""
    if isinstance(value, BaseModel):
        yield value
        value = dict(value)
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from entries_in(part)


def missing_keys(documents):
    """Return the keys that no document sets. `documents` has a list of them for each model."""
    keys = {(m, key) for model in documents for m in models_in(model) for key in m.model_fields}
    parsed = [model.model_validate(one) for model, listed in documents.items() for one in listed]
    given = {(type(entry), key) for entry in entries_in(parsed) for key in entry.model_fields_set}
    return sorted(f"{model.__name__}.{key}" for model, key in keys - given)


def flattened(entries, key):
    return [one for entry in entries for one in (entry, *flattened(entry.get(key, []), key))]


def test_the_fleet_file_has_every_key_and_its_flavors_fit(bench):
    fleet = read("fleet.yaml")
    providers = flattened(fleet["providers"], "children")
    inventories = [one for p in providers for one in p.get("inventories", {}).values()]
    documents = {
        fleet_file._FleetEntry: [{key: fleet[key] for key in fleet_file._FleetEntry.model_fields}],
        fleet_file._ProviderEntry: providers,
        fleet_file._InventoryEntry: [one for one in inventories if isinstance(one, dict)],
        topology_file.HostEntry: [p["host"] for p in providers if "host" in p],
        topology_file.CellEntry: [p["cell"] for p in providers if "cell" in p],
        topology_file.ClaimEntry: fleet["claims"].values(),
        topology_file.ConfigEntry: [fleet["scheduler"]],
    }
    assert missing_keys(documents) == []
    assert missing_keys({topology_file.ClaimEntry: [{"host": "cn-1"}]})[0] == "ClaimEntry.cells"
    text = (FOLDER / "fleet.yaml").read_text("utf-8")
    assert [key for key in topology_file._ALIAS_KEYS if key not in text] == []

    view = bench.engine.capacity.for_file(FOLDER / "fleet.yaml").view()
    assert list(view.audit()) == []
    assert [row.verdict for row in view.headroom(list(fleet["flavors"]))] == ["fits"] * 6


def test_the_cloud_file_has_every_key():
    assert missing_keys({cloud_file.Sections: [read("cloud.yaml")]}) == []


def test_the_manifests_have_every_key_of_every_module():
    local, remote = read("manifest.yaml"), read("remote-tasks.yaml")
    tasks = flattened(local["tasks"] + remote["tasks"], "sub_tasks")
    assert set(local) == set(loading._SECTIONS)
    assert {key for task in tasks for key in task} == set(loading._TASK_KEYS)
    given = defaultdict(set)
    for task in (task for task in tasks if "uses" in task):
        given[specs.module_name(task["uses"])].update(task["spec"])
    missing = {
        module: keys
        for module, rules in specs._SPECS.items()
        if (keys := {*rules.required, *rules.optional} - given[module])
    }
    # The sample's comments explain these.
    assert missing == {"excel": set(specs._TABLE), "csv": {"sheet"}, "python": {"timeout"}}


def test_the_manifests_are_valid_and_the_local_one_runs(bench, monkeypatch):
    monkeypatch.chdir(bench.folder)
    for name in ("manifest.yaml", "remote-tasks.yaml"):
        result = bench.engine.validate(ManifestInputs(FOLDER / name))
        assert (result.valid, list(result.warnings)) == (True, [])
    bench.complete(bench.engine.preview("m", ManifestInputs(FOLDER / "manifest.yaml")))
    assert bench.engine.describe("m", "joined").attributes["output"] == [
        {"team": "storage", "Owner": "Ann"},
        {"team": "network", "Owner": None},
    ]
    assert (bench.folder / "report.xlsx").exists()
    assert (bench.folder / "server.yaml").read_text().startswith("address: 10.0.0.")
