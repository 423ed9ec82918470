"""Damaged input gives either a result or a refusal that names its place, and never a crash.

The seed and the number of rounds come from `faults`. Manifests are previewed, never run.
"""

import json
import re
from importlib.resources import files
from pathlib import Path
from random import Random

import pytest
from bench import hot, resource, server
from faults import ROUNDS, SEED
from file_kinds import KINDS
from manifest_support import CASES as MANIFEST_CASES
from mutation import garbled, mutated, restructured
from sample_stacks import STACKS

from stackview.engine import Inputs, InvalidInput, ManifestInputs, Refused

ENGINE, SAMPLES = Path(__file__).parent / "engine", files("stackview.samples")
FLEETS = [json.loads(file.read_bytes()) for file in sorted(ENGINE.glob("placement/cases/*.json"))]
CONFIG = "concurrency: 4\nplugin_dirs: [more]\nkeys: {stack: {new: [N, f2]}}\nascii: true\n"
# How an operation reports an exception that no code expected.
UNEXPECTED = re.compile(r"unexpected [A-Z]")

pytestmark = pytest.mark.timeout(120 * ROUNDS)


def rounds(count):
    return (Random(f"{SEED}/{number}") for number in range(count * ROUNDS))


def samples(folder, *more):
    found = (file for file in (SAMPLES / folder).iterdir() if file.name.endswith(".yaml"))
    return [*sorted(file.read_text(encoding="utf-8") for file in found), *more]


def assert_located(problems):
    for problem in problems:
        assert problem.file, problem
        assert problem.line, problem


def clean(attempt, *arguments, **options):
    """Call `attempt` and return its result, or None if it was refused with a proper message."""
    try:
        return attempt(*arguments, **options)
    except InvalidInput as error:
        assert_located(error.problems)
    except Refused as error:
        assert str(error)
    return None


def write_damaged(folder, texts, random):
    """Write the files in `texts`, one of them with random damage."""
    victim = random.choice(sorted(texts))
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(mutated(text, random) if name == victim else text.encode())


def try_template(engine, inputs):
    found = engine.validate(inputs)
    assert_located(found.errors)
    if found.valid:
        engine.graph(inputs)
        if plan := clean(engine.preview, "s", inputs):
            json.dumps(plan.to_json())


def try_manifest(engine, inputs):
    found = engine.validate(inputs)
    assert_located(found.errors)
    if found.valid:
        clean(engine.preview, "m", inputs)


@pytest.fixture(autouse=True)
def no_services(tmp_path, monkeypatch):
    """Hide spacectl's configuration, so that a manifest's preview calls no service."""
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)


def test_templates_and_environments(bench):
    steps = [
        step
        for file in sorted(ENGINE.glob("heat_cases/*.json"))
        for case in json.loads(file.read_bytes())
        for step in case["steps"]
        if "files" in step
    ]
    folder = SAMPLES / "templates/parts"
    parts = {f"parts/{file.name}": file.read_text(encoding="utf-8") for file in folder.iterdir()}
    own = [{"files": {"main.yaml": text, **parts}} for text in samples("templates")]
    own += [{"files": {"main.yaml": json.dumps(hot(stack))}} for stack in STACKS.values()]
    for random in rounds(300):
        step = random.choice(own if random.random() < 0.3 else steps)
        write_damaged(bench.folder, step["files"], random)
        given = step.get("environment", ()), step.get("parameters", {})
        try_template(bench.engine, Inputs("main.yaml", *given, rehearse=True))


def test_what_a_preview_lets_through_is_built_or_fails_cleanly(bench):
    for random in rounds(25):
        stack = hot(STACKS[random.choice(sorted(STACKS))])
        inputs = bench.inputs(json.dumps(restructured(stack, random), indent=1))
        plan = clean(bench.engine.preview, f"s{random.getrandbits(40)}", inputs)
        if plan and not plan.refusals and plan.fit.verdict != "no-fit":
            failure = bench.run(plan).failure
            assert not (failure and UNEXPECTED.search(failure.reason)), failure
            bench.run(bench.engine.preview_delete(plan.stack))


def test_manifests(bench):
    cases = [*MANIFEST_CASES, *({"files": {"main.yaml": text}} for text in samples("manifests"))]
    for random in rounds(200):
        case = random.choice(cases)
        write_damaged(bench.folder, case["files"], random)
        try_manifest(bench.engine, ManifestInputs(Path("main.yaml"), case.get("set", {})))


def test_fleets_and_clouds(bench):
    fleets = (json.dumps(case["fleet"]) for case in FLEETS[:5])
    cloud = (SAMPLES / "demo/cloud.yaml").read_text(encoding="utf-8")
    texts = samples("fleets", *fleets, *[cloud] * 4)
    for random in rounds(80):
        write_damaged(bench.folder, {"f.yaml": random.choice(texts)}, random)
        if clean(bench.engine.capacity.for_file("f.yaml").view):
            clean(bench.engine.load_cloud, Path("f.yaml"), dry_run=True)


def test_queries(bench):
    views, outcomes = {}, dict.fromkeys(("refused", "none", "candidates"), 0)
    for random in rounds(1000):
        number = random.randrange(8)
        case = FLEETS[number]
        if number not in views:
            file = bench.write("f.yaml", json.dumps(case["fleet"]))
            views[number] = bench.engine.capacity.for_file(file).view()
        parts = [p for one in random.sample(case["queries"], 2) for p in one["query"].split("&")]
        query = "&".join(part for part in parts if random.random() < 0.6).encode()
        query = garbled(query, random) if random.random() < 0.7 else query
        try:
            found = list(views[number].candidates(query.decode(errors="surrogateescape"), 20))
        except Refused as error:
            assert str(error) and not UNEXPECTED.search(str(error))
            outcomes["refused"] += 1
        else:
            assert len(found) <= 20
            outcomes["candidates" if found else "none"] += 1
    # Mixed and damaged queries must reach the search too, and not only the parser's refusals.
    assert min(outcomes.values()) >= sum(outcomes.values()) / 100, outcomes


@pytest.mark.parametrize(
    "name", ["adopt", "plan", "config", "capabilities", "theme", "CSV", "xlsx"]
)
def test_other_files(bench, name):
    kind = KINDS[name]
    content, path = CONFIG if name == "config" else kind.content(bench), bench.folder / kind.file
    path.parent.mkdir(parents=True, exist_ok=True)
    for random in rounds(10 if name in ("CSV", "xlsx") else 30):
        path.write_bytes(mutated(content, random))
        result, messages = kind.outcome(bench, path)
        assert result is not None or messages
        assert not UNEXPECTED.search(messages)


def test_what_decides_a_templates_shape_may_be_the_stacks_own_id(bench):
    named = {"equals": [{"get_param": "OS::stack_id"}, ""]}
    template = hot({"a": resource("Heat::None", _condition={"not": named})})
    assert list(bench.engine.graph(bench.inputs(template)).resources) == ["a"]


def test_a_list_as_a_servers_group_does_not_fit(bench):
    plan = bench.preview(hot({"s": server(scheduler_hints={"group": []})}))
    assert "must be one server group's id" in plan.fit.reasons[0]


def test_a_map_in_place_of_a_name_is_refused_at_preview(bench):
    port = resource("Neutron::Port", network="private", security_groups=[{"get_resouce": "g"}])
    with pytest.raises(InvalidInput, match="security group's name or id"):
        bench.preview(hot({"port": port}))
