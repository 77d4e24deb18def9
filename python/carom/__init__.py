"""Exact, parallel event-driven simulation of hard disks, spheres and hybrid systems.

>>> import carom
>>> run = carom.run("billiards")
>>> carom.plot.snapshot(run).figure.savefig("billiards.png")
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from carom._errors import InputError, RunError
from carom._native import core

if TYPE_CHECKING:
    from carom import plot
    from carom._analyse import analyse
    from carom._frames import Frames
    from carom._load import load
    from carom._particle_run import ParticleRun
    from carom._run import run, scenarios
    from carom._simulation import Simulation

__version__ = core.version()
__all__ = [
    "Frames",
    "InputError",
    "ParticleRun",
    "RunError",
    "Simulation",
    "analyse",
    "load",
    "plot",
    "run",
    "scenarios",
]

# NumPy, xarray and Matplotlib take a second to import, which the command would otherwise spend at every start.
_HOMES = {
    "Frames": "_frames",
    "ParticleRun": "_particle_run",
    "Simulation": "_simulation",
    "analyse": "_analyse",
    "load": "_load",
    "run": "_run",
    "scenarios": "_run",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name == "plot":
            return import_module("carom.plot")
        if name not in _HOMES:
            raise AttributeError(f"module 'carom' has no attribute {name!r}")
        return getattr(import_module(f"carom.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
