"""One frame of a run, or a simulation as it is now, behind the same names."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from carom._order import LocalOrder
from carom._particle_run import ParticleRun
from carom._simulation import Simulation

System = ParticleRun | Simulation


def is_sheared(system: System) -> bool:
    if isinstance(system, Simulation):
        return system.shear_rate != 0 or system.tilt != 0
    return bool(system.shear_rates.any() or system.tilts.any())


def shown_axes(system: System) -> list[int]:
    """The axes across and up a picture. Spheres are seen along y, or along z if that shows the plane of a shear."""
    return [0, 1] if system.dimensions == 2 or is_sheared(system) else [0, 2]


def strip_depth(system: System) -> float:
    """How deep the strips are in which a sheared box shows the images above and below it."""
    return float(system.box_size[1]) / 10 if is_sheared(system) else 0.0


@dataclass
class Moment:
    """Its arrays have a row for each particle that is present. A simulation ignores the `frame`."""

    system: System
    frame: int

    @property
    def time(self) -> float:
        return self.system.time if isinstance(self.system, Simulation) else float(self.system.times[self.frame])

    @property
    def bounds(self) -> NDArray[Any]:
        return self.system.bounds if isinstance(self.system, Simulation) else self.system.bounds[self.frame]

    @property
    def tilt(self) -> float:
        return self.system.tilt if isinstance(self.system, Simulation) else float(self.system.tilts[self.frame])

    @property
    def shear_rate(self) -> float:
        system = self.system
        return system.shear_rate if isinstance(system, Simulation) else float(system.shear_rates[self.frame])

    def array(self, name: str) -> NDArray[Any]:
        """The "positions", "velocities", "radii", "species" or "ids"."""
        return np.asarray(self._read(name))

    def table(self, name: str) -> pd.DataFrame:
        """The "obstacles", "walls" or "sources"."""
        return pd.DataFrame(self._read(name))

    def speeds(self) -> NDArray[Any]:
        """Under shear they leave out the flow, which would only colour the picture by height."""
        velocities = self.array("velocities").astype(float)
        if self.shear_rate != 0:
            velocities[:, 0] -= self.shear_rate * (self.array("positions")[:, 1] - self.system.box_size[1] / 2)
        return np.asarray(np.linalg.norm(velocities, axis=1))

    def local_order(self) -> LocalOrder:
        return self.system.local_order() if isinstance(self.system, Simulation) else self.system.local_order(self.frame)

    def _read(self, name: str) -> Any:
        if isinstance(self.system, Simulation):
            return getattr(self.system, name)
        return getattr(self.system, f"{name}_at")(self.frame)
