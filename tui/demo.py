"""`stackview demo`: the real engine and screen, on a temporary state with sample stacks."""

import json
import shutil
import signal
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any

import yaml

from stackview.engine import Engine, Inputs

from .samples import sample

# The order matters: billing fails because it asks for an address that monitoring has taken.
# Its preview foresees that, so it is forced.
_STACKS: dict[str, tuple[str, dict[str, str]]] = {
    "monitoring": ("demo/monitoring.yaml", {}),
    "packet-core": ("templates/pinned-workers.yaml", {"flavor": "c4.dpdk"}),
    "billing": ("demo/billing.yaml", {}),
}
# What somebody has done by hand to the stack `bastion`, which uses the stack `backbone`.
_OPEN_SSH = {"direction": "ingress", "protocol": "tcp", "port_range_min": 22, "port_range_max": 22}


def add_drift(engine: Engine, samples: Path | None = None) -> None:
    """Create a stack that uses another, change it by hand, and check it."""
    for name in ("backbone", "bastion"):
        template = (samples or sample("")) / f"demo/{name}.yaml"
        engine.apply(engine.preview(name, Inputs(template))).wait()
    by_hand = engine.edit_cloud()
    by_hand.add("security_group_rule", _OPEN_SSH | {"security_group_id": "bastion/access"})
    by_hand.set("bastion/host", {"name": "bastion-do-not-touch"})
    engine.check("bastion").wait()


def populate(engine: Engine, latency: float | None = None) -> None:
    """Load the demo's cloud and create its stacks. `latency` overrides the cloud file's."""
    cloud = _read_sample("demo/cloud.yaml")
    _create_stacks(engine, cloud, sample(""), {})
    _load_cloud(engine, cloud, latency)


def set_up_story(engine: Engine, folder: Path, latency: float | None = None) -> None:
    """Create the state in which the story begins, from copies of the templates in `folder`.

    billing fails while there is room for its large server. Other guests then take that room.
    """
    for name in ("demo", "templates"):
        # The installed files may be read-only, so their permissions are not copied.
        for file in sample(name).rglob("*.yaml"):
            copy = folder / file.relative_to(sample(""))
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
    cloud, story = _read_sample("demo/cloud.yaml"), _read_sample("demo/story.yaml")
    cloud["flavors"] |= story.pop("flavors")
    _create_stacks(engine, cloud, folder, {"billing": {"db_flavor": "c12.pinned"}})
    add_drift(engine, folder)
    _load_cloud(engine, cloud | {key: cloud[key] | more for key, more in story.items()}, latency)


def _read_sample(name: str) -> Any:
    return yaml.load(sample(name).read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))


def _load_cloud(engine: Engine, cloud: dict[str, Any], latency: float | None) -> None:
    with TemporaryDirectory(dir=engine.home.parent) as folder:
        file = Path(folder, "cloud.json")
        file.write_text(json.dumps(cloud if latency is None else cloud | {"latency": latency}))
        engine.load_cloud(file)


def _create_stacks(
    engine: Engine, cloud: dict[str, Any], samples: Path, more: dict[str, dict[str, str]]
) -> None:
    """Load a cloud and create the stacks on it. `more` has further parameters, by stack."""
    # Nobody is watching yet, so nothing needs to take time.
    _load_cloud(engine, cloud, 0)
    for name, (template, parameters) in _STACKS.items():
        inputs = Inputs(samples / template, parameters=parameters | more.get(name, {}))
        engine.apply(engine.preview(name, inputs), force=True).wait()


@contextmanager
def _temporary_folder() -> Iterator[str]:
    """Yield a temporary folder, which is removed even on SIGHUP or SIGTERM."""

    def end(number: int, _: object) -> None:
        shutil.rmtree(folder, ignore_errors=True)
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    fatal = [n for n in (signal.SIGHUP, signal.SIGTERM) if signal.getsignal(n) == signal.SIG_DFL]
    try:
        with TemporaryDirectory(prefix="stackview-demo-", ignore_cleanup_errors=True) as folder:
            for number in fatal:
                signal.signal(number, end)
            yield folder
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)


def open_story(parent: Path, read_only: bool = False) -> Engine:
    """Set the story up in a new folder within `parent`, and return an engine to show it with."""
    from .render import FOLDER_LABELS

    folder = Path(mkdtemp(dir=parent)).resolve()
    FOLDER_LABELS[folder] = ".../"
    with Engine(folder / "state", folder / "config") as engine:
        set_up_story(engine, folder)
    shown = Engine(engine.home, engine.config, read_only=read_only)
    # The user's keys apply, but no other setting: a webhook must not hear of the demo.
    shown.preferences = Engine().preferences
    return shown


def run(read_only: bool = False, ascii: bool = False) -> None:
    """Create the demo's state, show it on the screen, and remove it afterwards."""
    from . import app
    from .demo_story import next_step

    with _temporary_folder() as folder, ExitStack() as engines:

        def open_fresh() -> Engine:
            return engines.enter_context(open_story(Path(folder), read_only))

        # A stack on a real cloud would be lost with the state.
        app.run(
            open_fresh(), other_clouds=False, ascii=ascii, guide=next_step, open_fresh=open_fresh
        )
