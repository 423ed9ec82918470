"""`stackview demo`: the real engine and screen, on a temporary state with sample stacks."""

import shutil
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from stackview.engine import Engine, Inputs

from .samples import sample

# The order matters: billing fails because it asks for an address that monitoring has taken.
# Its preview foresees that, so it is forced.
_STACKS = {
    "monitoring": ("demo/monitoring.yaml", {}),
    "packet-core": ("templates/pinned-workers.yaml", {"flavor": "c4.dpdk"}),
    "billing": ("demo/billing.yaml", {}),
}
# What somebody has done by hand to the stack `bastion`, which uses the stack `backbone`.
_OPEN_SSH = {"direction": "ingress", "protocol": "tcp", "port_range_min": 22, "port_range_max": 22}


def add_drift(engine: Engine) -> None:
    """Create a stack that uses another, change it by hand, and check it."""
    for name in ("backbone", "bastion"):
        engine.apply(engine.preview(name, Inputs(sample(f"demo/{name}.yaml")))).wait()
    by_hand = engine.edit_cloud()
    by_hand.add("security_group_rule", _OPEN_SSH | {"security_group_id": "bastion/access"})
    by_hand.set("bastion/host", {"name": "bastion-do-not-touch"})
    engine.check("bastion").wait()


def populate(engine: Engine, latency: float | None = None, *, drift: bool = False) -> None:
    """Load the demo's cloud and create its stacks. `latency` overrides the cloud file's."""
    cloud = yaml.safe_load(sample("demo/cloud.yaml").read_bytes())

    def load(seconds: float) -> None:
        with TemporaryDirectory(dir=engine.home.parent) as folder:
            file = Path(folder, "cloud.yaml")
            file.write_text(yaml.safe_dump(cloud | {"latency": seconds}, sort_keys=False))
            engine.load_cloud(file)

    # Nobody is watching yet, so nothing needs to take time.
    load(0)
    for name, (template, parameters) in _STACKS.items():
        inputs = Inputs(sample(template), parameters=parameters)
        engine.apply(engine.preview(name, inputs), force=True).wait()
    if drift:
        add_drift(engine)
    load(cloud["latency"] if latency is None else latency)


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


def run(read_only: bool = False, ascii: bool = False) -> None:
    """Create the demo's state, show it on the screen, and remove it afterwards."""
    from . import app

    with (
        _temporary_folder() as folder,
        Engine(Path(folder, "state"), Path(folder, "config")) as engine,
    ):
        populate(engine, drift=True)
        with Engine(engine.home, engine.config, read_only=read_only) as shown:
            # A stack on a real cloud would be lost with the state.
            app.run(shown, other_clouds=False, ascii=ascii)
