import json
import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from numbers import Real
from threading import RLock
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray

from carom._errors import InputError
from carom._native import core
from carom._order import LocalOrder, local_order
from carom._scenario import Engine, ScenarioLike, read_execution, read_scenario
from carom._state_array import state_array

if TYPE_CHECKING:
    import pandas as pd

_PARTICLE = core.particle_type()
_FIELDS = {"positions": "position", "velocities": "velocity", "radii": "radius", "masses": "mass"}
# The core keeps these apart from the particles, so that smooth systems need no room for them.
_SPINS = "angular_velocities"


def _numbers(name: str, values: ArrayLike) -> NDArray[np.float64]:
    try:
        if np.iscomplexobj(values):
            raise TypeError("they are complex")
        return np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} cannot be read as real numbers ({error}); give an array") from error


def _fill(particles: NDArray[Any], dimensions: int, name: str, values: ArrayLike) -> None:
    """One number stands for the radius or mass of all."""
    numbers = _numbers(name, values)
    column = particles[_FIELDS[name]]
    shape = column[:, :dimensions].shape if column.ndim == 2 else column.shape
    if numbers.shape != shape and (column.ndim == 2 or numbers.ndim > 0):
        raise InputError(f"{name} has the shape {numbers.shape}; give {shape}, a row for each particle")
    column[tuple(map(slice, shape))] = numbers


def _spins_in(arrays: Mapping[str, ArrayLike], size: int, dimensions: int) -> NDArray[np.float64]:
    """The angular velocities with three columns, as the core takes them, or with no rows if they are not given."""
    if _SPINS not in arrays:
        return np.zeros((0, 3))
    numbers = _numbers(_SPINS, arrays[_SPINS])
    shape, each = ((size,), "one number for each disk") if dimensions == 2 else ((size, 3), "a row for each sphere")
    if numbers.shape != shape:
        raise InputError(f"{_SPINS} has the shape {numbers.shape}; give {shape}, {each}")
    return np.column_stack([np.zeros((size, 2)), numbers]) if dimensions == 2 else numbers


def _start_from(arrays: Mapping[str, ArrayLike], species: ArrayLike | None) -> core.Start:
    shape = _numbers("positions", arrays["positions"]).shape
    if len(shape) != 2 or shape[0] == 0 or shape[1] not in (2, 3):
        raise InputError(f"positions has the shape {shape}; give a row of 2 or 3 columns for each particle")
    particles = np.zeros(shape[0], _PARTICLE)
    particles["radius"], particles["mass"] = 0.5, 1
    names = [name for name in arrays if name in _FIELDS]
    for name in names:
        _fill(particles, shape[1], name, arrays[name])
    labels: dict[str, int] = {}
    if species is not None:
        if np.shape(species) != shape[:1]:
            raise InputError(f"species has the shape {np.shape(species)}; give {shape[:1]}, a name or number for each")
        particles["species"] = [labels.setdefault(str(label), len(labels)) for label in np.asarray(species).tolist()]
    return core.Start(particles, shape[1], [_FIELDS[name] for name in names], list(labels), _spins_in(arrays, *shape))


class Simulation:
    """A system of particles in memory, to be moved on step by step. It writes nothing.

    It goes through the scenario's stages with the same bits as `carom run`, however it is stepped. `t_end` is not
    needed, and the last stage has no end. Arrays are copies: assign a whole one to change the system. A change takes
    effect now, wakes every sleeper and restarts the averages; one that raises `InputError` has changed nothing.

    Args:
        scenario: A built-in name, a TOML file, or a dict of the same keys.
        threads: By default, one for each core that this process may use.
        set: Changes to the scenario, by dotted path.
        engine: The scheduler. Both give the same bits.
        positions: [particle, axis]. These take the place of the scenario's placement.
        velocities: With `positions`, like the next four. What is not given comes from the scenario.
        angular_velocities: [particle] for disks, and [particle, axis] for spheres.
        radii: One for each particle, or one for all.
        masses: Likewise.
        species: For each particle, the name or index of a [[species]] table, or any label if there are none.
    """

    __module__ = "carom"
    # So that assigning to a misspelt name is an error.
    __slots__ = ("__weakref__", "_clock", "_core", "_dimensions", "_is_in_use", "_lock", "_scenario", "_size")

    def __init__(
        self,
        scenario: ScenarioLike,
        threads: int | None = None,
        set: Mapping[str, Any] | None = None,
        *,
        engine: Engine = "tiled",
        positions: ArrayLike | None = None,
        velocities: ArrayLike | None = None,
        angular_velocities: ArrayLike | None = None,
        radii: ArrayLike | None = None,
        masses: ArrayLike | None = None,
        species: ArrayLike | None = None,
    ) -> None:
        given = {
            "positions": positions,
            "velocities": velocities,
            _SPINS: angular_velocities,
            "radii": radii,
            "masses": masses,
        }
        arrays = {name: values for name, values in given.items() if values is not None}
        if positions is None and (arrays or species is not None):
            raise InputError("a start from arrays needs positions; give them, or assign the other arrays afterwards")
        start = _start_from(arrays, species) if arrays else None
        self._scenario = read_scenario(scenario, set)
        self._core = core.Stepper(self._scenario, read_execution(threads, engine), start)
        self._lock = RLock()
        self._is_in_use = False
        # Summed exactly, so that ten steps of 0.1 end at 1.
        self._clock = Fraction(0)
        self._dimensions = self._core.dimensions()
        self._size = self._core.size()

    @contextmanager
    def _stepper(self) -> Iterator[core.Stepper]:
        """Other threads wait their turn. A signal handler, which runs in the middle of a step, cannot."""
        with self._lock:
            if self._is_in_use:
                raise RuntimeError("the simulation is in the middle of a step; use it once advance() has returned")
            self._is_in_use = True
            try:
                yield self._core
            finally:
                self._is_in_use = False

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Simulation cannot be copied or pickled; start another from its scenario or its arrays")

    def __len__(self) -> int:
        """The number of particles, which sinks and sources change."""
        return self._size

    def __repr__(self) -> str:
        return f"<carom.Simulation: {len(self)} {'disks' if self.dimensions == 2 else 'spheres'} at t = {self.time:g}>"

    def advance(self, dt: float) -> None:
        """Moves on by `dt`. Other threads run meanwhile, and Ctrl-C leaves the system whole, at an earlier `time`."""
        if not (isinstance(dt, Real) and 0 <= float(dt) < math.inf):
            raise InputError(f"cannot advance by {dt!r}; use a finite time from 0 up")
        with self._lock:
            self._advance_to(self._clock + Fraction(repr(float(dt))))

    def advance_to(self, time: float) -> None:
        """As `advance`, up to a time."""
        if not (isinstance(time, Real) and math.isfinite(time)):
            raise InputError(f"cannot advance to t = {time!r}; use a finite time from {self.time} on")
        self._advance_to(Fraction(repr(float(time))))

    def _advance_to(self, time: Fraction) -> None:
        with self._stepper() as stepper:
            try:
                stepper.advance_to(float(time))
            finally:
                self._clock = time if stepper.time() == float(time) else Fraction(stepper.time())
                self._size = stepper.size()

    def restart_averages(self) -> None:
        """Forgets the averages so far, such as the pressure's."""
        with self._stepper() as stepper:
            stepper.restart_averages()

    @property
    def time(self) -> float:
        """Since the start, or at the last step's end while another thread advances."""
        return float(self._clock)

    @property
    def dimensions(self) -> int:
        """2 or 3."""
        return self._dimensions

    @property
    def collisions(self) -> int:
        """Of pairs, since the start."""
        with self._stepper() as stepper:
            return stepper.collisions()

    @property
    def summary(self) -> dict[str, Any]:
        """The physical figures of `carom run --json`, now: `temperature`, `pressure`, `state_hash` and so on."""
        with self._stepper() as stepper:
            return dict(json.loads(stepper.summary()))

    @property
    def box_size(self) -> NDArray[np.float64]:
        """The sides at the start, when the box begins at the origin. `bounds` follows walls that move."""
        with self._stepper() as stepper:
            return np.array(stepper.box_size()[: self.dimensions])

    @property
    def bounds(self) -> NDArray[np.float64]:
        """The lowest and the highest corner, with the walls where they are now: [2, axis]."""
        with self._stepper() as stepper:
            return np.array(stepper.bounds())[:, : self.dimensions]

    @property
    def tilt(self) -> float:
        """How far shear has shifted the periodic image one box up in y along x."""
        with self._stepper() as stepper:
            return stepper.tilt()

    @property
    def shear_rate(self) -> float:
        """The flow along x is `shear_rate * (y - box_size[1] / 2)`, and `velocities` include it."""
        with self._stepper() as stepper:
            return stepper.shear_rate()

    @property
    def periodic(self) -> NDArray[np.bool_]:
        """For each axis, whether it is periodic and not walled."""
        with self._stepper() as stepper:
            return np.array(stepper.periodic()[: self.dimensions])

    @property
    def obstacles(self) -> "pd.DataFrame":
        """Those that are active, as in `ParticleRun.obstacles_at`."""
        from carom._surroundings import obstacle_table  # pandas is slow to import, and only the tables need it.

        with self._stepper() as stepper:
            return obstacle_table(stepper.obstacles(), self.dimensions)

    @property
    def walls(self) -> "pd.DataFrame":
        """As in `ParticleRun.walls_at`."""
        from carom._surroundings import wall_table

        periodic = self.periodic
        with self._stepper() as stepper:
            return wall_table(stepper.walls(), periodic)

    @property
    def sources(self) -> "pd.DataFrame":
        """As in `ParticleRun.sources_at`."""
        from carom._surroundings import source_table

        with self._stepper() as stepper:
            return source_table(stepper.sources(), self.dimensions)

    @property
    def ids(self) -> NDArray[np.int32]:
        """Which particle each row of the arrays stands for, in rising order. Only those that are present have a row."""
        with self._stepper() as stepper:
            return state_array(stepper.ids())

    @property
    def species_names(self) -> list[str]:
        """What the numbers in `species` stand for."""
        return self._core.species_names()

    @property
    def species(self) -> NDArray[np.int32]:
        """For each particle, an index into `species_names`."""
        return self._read("species")

    @property
    def images(self) -> NDArray[np.int32]:
        """How often each particle has crossed each periodic side."""
        return self._read("image")

    @property
    def unwrapped(self) -> NDArray[np.float64]:
        """The positions as if the periodic box had no end."""
        with self._lock:
            images = self.images
            unwrapped = self.positions + images * self.box_size
            unwrapped[:, 0] += images[:, 1] * self.tilt
            return state_array(unwrapped)

    @property
    def gravity(self) -> NDArray[np.float64]:
        """The acceleration of every particle."""
        with self._stepper() as stepper:
            return state_array(np.array(stepper.gravity()[: self.dimensions]))

    @gravity.setter
    def gravity(self, gravity: ArrayLike) -> None:
        numbers = _numbers("gravity", gravity)
        if numbers.shape != (self.dimensions,):
            raise InputError(f"gravity has the shape {numbers.shape}; give {self.dimensions} numbers")
        with self._stepper() as stepper:
            stepper.set_gravity([*numbers.tolist(), 0.0][:3])

    @property
    def positions(self) -> NDArray[np.float64]:
        """The centres, inside the box: [particle, axis]. New ones are wrapped, and what that takes adds to `images`."""
        return self._read("position")

    @positions.setter
    def positions(self, positions: ArrayLike) -> None:
        self.set_state(positions=positions)

    @property
    def velocities(self) -> NDArray[np.float64]:
        """[particle, axis]."""
        return self._read("velocity")

    @velocities.setter
    def velocities(self, velocities: ArrayLike) -> None:
        self.set_state(velocities=velocities)

    @property
    def angular_velocities(self) -> NDArray[np.float64]:
        """In radians for each unit of time: [particle] for disks, anticlockwise, and [particle, axis] for spheres."""
        with self._stepper() as stepper:
            spins = stepper.angular_velocities()
        return state_array(spins[:, 2] if self.dimensions == 2 else spins)

    @angular_velocities.setter
    def angular_velocities(self, angular_velocities: ArrayLike) -> None:
        self.set_state(angular_velocities=angular_velocities)

    @property
    def bonds(self) -> NDArray[np.int32]:
        """The two particles of each bond: [bond, 2]."""
        with self._stepper() as stepper:
            return state_array(stepper.bonds())

    @property
    def asleep(self) -> NDArray[np.bool_]:
        """For each particle, whether it is asleep. None is without `collisions.sleep`."""
        with self._stepper() as stepper:
            return state_array(stepper.asleep())

    @property
    def radii(self) -> NDArray[np.float64]:
        """[particle]."""
        return self._read("radius")

    @radii.setter
    def radii(self, radii: ArrayLike) -> None:
        self.set_state(radii=radii)

    @property
    def masses(self) -> NDArray[np.float64]:
        """[particle]."""
        return self._read("mass")

    @masses.setter
    def masses(self, masses: ArrayLike) -> None:
        self.set_state(masses=masses)

    def local_order(self) -> LocalOrder:
        """Each particle's `order` now, and whether it `is_crystalline`, with the keys of `analysis.order` if any."""
        with self._lock:
            return local_order(self._scenario, self.positions, self.bounds, self.periodic, self.tilt)

    def set_state(self, **arrays: ArrayLike) -> None:
        """Assigns several arrays at once, where one alone would overlap.

        They may be `positions`, `velocities`, `angular_velocities`, `radii` and `masses`. The others stay as they are.
        """
        if unknown := arrays.keys() - {*_FIELDS, _SPINS}:
            raise InputError(f"cannot set {', '.join(sorted(unknown))}; use {', '.join([*_FIELDS, _SPINS])}")
        with self._stepper() as stepper:
            spins = _spins_in(arrays, stepper.size(), self.dimensions)
            particles = stepper.particles()
            for name, values in arrays.items():
                if name in _FIELDS:
                    _fill(particles, self.dimensions, name, values)
            if arrays.keys() <= {"velocities"}:
                stepper.set_velocities(particles)
            elif arrays.keys() == {_SPINS}:
                stepper.set_angular_velocities(spins)
            else:
                stepper.set_particles(particles, spins)

    def _read(self, field: str) -> NDArray[Any]:
        with self._stepper() as stepper:
            column = stepper.particles()[field]
        return state_array(column[:, : self.dimensions] if column.ndim == 2 else column)
