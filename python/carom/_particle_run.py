import json
from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray

from carom._analyses import contact_table, stored_name, without_padding
from carom._errors import InputError
from carom._events import event_table, turnover_table
from carom._frames import Frames, Reader, checked_index, read_joined
from carom._native import core
from carom._order import LocalOrder, local_order
from carom._part import Part, text_of
from carom._slots import GROUP, id_count, read_by_id, read_constant
from carom._surroundings import (
    columns_of,
    obstacle_table,
    source_table,
    stored_obstacles,
    stored_sources,
    stored_walls,
    wall_table,
)
from carom._variables import read_group


def _read_stored(parts: Sequence[Part], name: str, frames: range, particles: slice) -> NDArray[Any]:
    return read_joined(parts, [part.rows for part in parts], name, frames, particles)


def _read_axes(read: Reader, axes: tuple[int | slice, ...], frames: range, particles: slice) -> NDArray[Any]:
    return read(frames, particles)[:, :, *axes]


def _read_presence(ids: Reader, frames: range, particles: slice) -> NDArray[np.bool_]:
    return np.asarray(ids(frames, particles) >= 0)


def _read_all_present(count: int, frames: range, particles: slice) -> NDArray[np.bool_]:
    return np.ones((len(frames), len(range(count)[particles])), bool)


def _read_unwrapped(
    positions: Reader,
    images: Reader,
    sides: NDArray[np.float64],
    tilts: NDArray[np.float64],
    frames: range,
    particles: slice,
) -> NDArray[np.float64]:
    crossings = images(frames, particles)
    unwrapped = np.asarray(positions(frames, particles) + crossings * sides)
    unwrapped[..., 0] += crossings[..., 1] * tilts[frames.start : frames.stop, None]
    return unwrapped


class ParticleRun:
    """The committed frames of one system of particles, as `load` and `run` return them.

    Vectors have as many columns as the box has dimensions, but a disk's angular velocity is one number. Using what the
    run has not recorded raises `InputError`, which names the key that records it.

    Arrays over the particles are indexed by id. If sinks or sources change the number, they have a column for every
    particle that there has been, with NaN while it is absent. The methods whose names end in `_at` give only the
    particles that are present in one frame, in the order of `ids_at`.

    Attributes:
        path: The result file.
        complete: Whether the run has reached its end.
        dimensions: 2 or 3.
        box_size: The sides at the start, when the box begins at the origin. `bounds` follows walls that move.
        changes_number: Whether sinks or sources can change the number of particles.
        periodic: For each axis, whether it is periodic and not walled.
        species_names: What the numbers in `species` stand for.
        config: The scenario with its overrides and defaults, as TOML.
    """

    __module__ = "carom"

    def __init__(self, parts: Sequence[Part]) -> None:
        self._parts = parts
        self._first, self._last = parts[0], parts[-1]
        self._counts = [part.rows for part in parts]
        self.path: Path = self._first.path
        self.complete: bool = self._last.complete
        self.dimensions = int(self._first.attribute("parameters", "dimension"))
        self._axes = slice(self.dimensions)
        self._spin_axes = 2 if self.dimensions == 2 else self._axes
        self.box_size: NDArray[np.float64] = self._first.read(f"{GROUP}/box/edges/value", 0).diagonal()[self._axes]
        boundary = self._first.attribute(f"{GROUP}/box", "boundary")[self._axes]
        self.periodic: NDArray[np.bool_] = np.array([text_of(kind) == "periodic" for kind in boundary])
        self.species_names = [text_of(name) for name in self._last.attribute("parameters", "species_names")]
        self.config = self._last.config()
        self.changes_number: bool = self._first.has(f"{GROUP}/id")

    def __len__(self) -> int:
        """The number of frames."""
        return sum(self._counts)

    def __repr__(self) -> str:
        balls = "disks" if self.dimensions == 2 else "spheres"
        state = "" if self.complete else ", incomplete"
        return f"<carom.ParticleRun {self.path.name}: {self.counts[-1]} {balls}, {len(self)} frames{state}>"

    def close(self) -> None:
        """Lets go of the files. That also happens once nothing refers to them."""
        for part in self._parts:
            part.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    @cached_property
    def summary(self) -> dict[str, Any]:
        """The physical figures of `carom run --json`. Until the run is complete, only its size and time."""
        so_far = {
            "model": "particles",
            "complete": self.complete,
            "frames": len(self),
            "time": float(self.times[-1]),
            "particles": int(self.counts[-1]),
            "dimensions": self.dimensions,
        }
        figures: dict[str, Any] = json.loads(self._last.summary())
        return so_far | figures

    @cached_property
    def times(self) -> NDArray[np.float64]:
        """Of each frame."""
        return self._series(f"{GROUP}/box/edges/time")

    @cached_property
    def stages(self) -> NDArray[np.int64]:
        """The stage of each frame, from 0."""
        name = "observables/stage/value"
        return self._series(name) if self._first.has(name) else np.zeros(len(self), np.int64)

    @cached_property
    def counts(self) -> NDArray[np.int64]:
        """The number of particles in each frame."""
        if self.changes_number:
            return self._series("observables/particles/value")
        return np.full(len(self), self._id_count)

    @cached_property
    def present(self) -> Frames:
        """Whether each particle is in the box: [frame, particle]."""
        read: Reader = partial(_read_all_present, self._id_count)
        if self.changes_number:
            read = partial(_read_presence, self._frames("id")._read)
        return Frames(read, (len(self), self._id_count), bool)

    @cached_property
    def positions(self) -> Frames:
        """The centres, inside the box: [frame, particle, axis]."""
        return self._frames("position")

    @cached_property
    def velocities(self) -> Frames:
        """[frame, particle, axis]."""
        return self._frames("velocity")

    @cached_property
    def angular_velocities(self) -> Frames:
        """In radians for each unit of time: [frame, particle] for disks, and [frame, particle, axis] for spheres."""
        return self._frames("angular_velocity")

    @cached_property
    def images(self) -> Frames:
        """How often each particle has crossed each periodic side: [frame, particle, axis]."""
        return self._frames("image")

    @cached_property
    def unwrapped(self) -> Frames:
        """The positions as if the periodic box had no end: [frame, particle, axis]."""
        if not self.periodic.any():
            return self.positions
        read = partial(_read_unwrapped, self.positions._read, self.images._read, self.box_size, self.tilts)
        return Frames(read, self.positions.shape, np.float64)

    @cached_property
    def radii(self) -> NDArray[np.float64] | Frames:
        """[particle], or [frame, particle] if they grow or are swapped. `radii_at` works for both."""
        if not self._first.has(f"{GROUP}/radius/value"):
            return self._first.read(f"{GROUP}/radius")
        if self.changes_number:
            radii, are_constant = read_constant(self._parts, "radius", self._id_count)
            if are_constant:
                return radii
        return self._frames("radius")

    def ids_at(self, frame: int) -> NDArray[np.int32]:
        """The ids of the particles that are present, in rising order."""
        return self._at("id", frame) if self.changes_number else np.arange(self.counts[frame], dtype=np.int32)

    def positions_at(self, frame: int) -> NDArray[Any]:
        """[particle, axis]. The last frame of a complete run is that of `final_state`, whatever the frames hold."""
        return self._at("position", frame)

    def velocities_at(self, frame: int) -> NDArray[Any]:
        """As `positions_at`."""
        return self._at("velocity", frame)

    def angular_velocities_at(self, frame: int) -> NDArray[Any]:
        """As `positions_at`, but with one number for each disk."""
        return self._at("angular_velocity", frame)

    def radii_at(self, frame: int) -> NDArray[np.float64]:
        """[particle]."""
        return self._at("radius", frame)

    def masses_at(self, frame: int) -> NDArray[np.float64]:
        """[particle]."""
        return self._at("mass", frame)

    def species_at(self, frame: int) -> NDArray[np.int32]:
        """[particle]."""
        return self._at("species", frame)

    def local_order(self, frame: int = -1) -> LocalOrder:
        """Each particle's `order`, |psi6| or Q6, and whether it `is_crystalline`.

        It is computed from the frame, with the keys of the run's `analysis.order` if it has one.
        """
        scenario = core.Scenario.parse(self.config)
        return local_order(scenario, self.positions_at(frame), self.bounds[frame], self.periodic, self.tilts[frame])

    @cached_property
    def tilts(self) -> NDArray[np.float64]:
        """For each frame, how far shear has shifted the periodic image one box up in y along x."""
        return read_joined(self._parts, self._counts, f"{GROUP}/box/edges/value", range(len(self)), 1, 0)

    @cached_property
    def shear_rates(self) -> NDArray[np.float64]:
        """For each frame. The flow along x is `shear_rate * (y - box_size[1] / 2)`, and `velocities` include it."""
        name = "parameters/flow/shear_rate"
        return self._last.read(name)[self.stages] if self._last.has(name) else np.zeros(len(self))

    @cached_property
    def box_sizes(self) -> NDArray[np.float64]:
        """The sides, with the walls where they are: [frame, axis]."""
        return np.asarray(self.bounds[:, 1] - self.bounds[:, 0])

    @cached_property
    def bounds(self) -> NDArray[np.float64]:
        """The lowest and the highest corner, with the walls where they are: [frame, 2, axis]."""
        corners = np.tile([0 * self.box_size, self.box_size], (len(self), 1, 1))
        for axis, letter in enumerate("xyz"[self._axes]):
            for side, end in enumerate(("min", "max")):
                if self._first.has(name := f"observables/wall_{letter}_{end}/value"):
                    corners[:, side, axis] = self._series(name)
        return corners

    @cached_property
    def masses(self) -> NDArray[np.float64]:
        """[particle]. Where swaps exchange them, these are the first frame's, and `masses_at` has the others."""
        return self._constant("mass")

    @cached_property
    def species(self) -> NDArray[np.int32]:
        """For each particle, an index into `species_names`. Swaps may exchange these too; see `species_at`."""
        return self._constant("species")

    @cached_property
    def bonds(self) -> NDArray[np.int32]:
        """The two particles of each bond: [bond, 2]."""
        return self._pairs("connectivity/bonds", np.int32)

    @cached_property
    def bond_lengths(self) -> NDArray[np.float64]:
        """The shortest and the longest length that each bond allows: [bond, 2]."""
        return self._pairs("parameters/bond_lengths", np.float64)

    @cached_property
    def obstacles(self) -> pd.DataFrame:
        """A row for each obstacle, with what it does in the last frame, and whether it is `active` then.

        It has the `shape`, the `radius`, and the vectors `first` (a centre, end or point) and `second` (other end or
        normal). A mesh has `triangles` [triangle, corner, axis], and those vectors are the corners of the cuboid
        around it. The other columns are `inside`, `absorbs`, `temperature`, and `selective` if it acts on some species
        alone.
        """
        rows, active = stored_obstacles(self._last, self.stages[-1])
        return obstacle_table(rows, self.dimensions).assign(active=active)

    def obstacles_at(self, frame: int) -> pd.DataFrame:
        """The obstacles that are active in a frame, with what they do then. Each keeps its index."""
        rows, active = stored_obstacles(self._last, self.stages[frame])
        return obstacle_table([rows[index] for index in np.flatnonzero(active)], self.dimensions)

    def walls_at(self, frame: int) -> pd.DataFrame:
        """Each wall's `velocity`, `pressure` and `temperature`, and whether it `absorbs`, by its side, such as "x-"."""
        return wall_table(stored_walls(self._last, self.stages[frame]), self.periodic)

    def sources_at(self, frame: int) -> pd.DataFrame:
        """Each source's `species`, its region from `low` to `high`, `is_round`, `rate` and `recycles`."""
        return source_table(stored_sources(self._last, self.stages[frame]), self.dimensions)

    @cached_property
    def final_state(self) -> dict[str, NDArray[Any]]:
        """`position`, `velocity`, `image` and `radius` at the end, with all digits, whatever the frames hold.

        A run with spin also has `angular_velocity`. If the number can change, these have a row for each particle that
        is present, and there are also their `id`, `mass` and `species`. Swaps that exchange the last two add them too.
        """
        self._require(self.complete, "has no final state yet; resume it")
        names = [name for name in ("position", "velocity", "image") if self._last.has(f"final_state/{name}")]
        state = {name: self._last.read(f"final_state/{name}")[:, self._axes] for name in names}
        if self._last.has("final_state/angular_velocity"):
            state["angular_velocity"] = self._last.read("final_state/angular_velocity")[:, self._spin_axes]
        names = [name for name in ("radius", "id", "mass", "species") if self._last.has(f"final_state/{name}")]
        return state | {name: self._last.read(f"final_state/{name}") for name in names}

    @cached_property
    def observables(self) -> xr.Dataset:
        """Temperature, energies, momentum, counts, pressure and the walls' forces and heats, over the frames' `time`.

        Pressures, forces and heats are averages since the frame before, so they are NaN in the first frame.
        """
        names = self._first.names_in("observables")
        variables = {name: ("time", self._series(f"observables/{name}/value")) for name in names}
        return xr.Dataset(variables, coords={"time": self.times})

    @cached_property
    def analyses(self) -> dict[str, xr.Dataset]:
        """The result of every analysis that the scenario asks for, by name. It is empty until the run is complete."""
        names = self._last.names_in("analysis") if self.complete else []
        return {name: self._read_analysis(name) for name in names}

    def analysis(self, name: str, stage: int | None = None) -> xr.Dataset:
        """The result of one analysis, by default in the last stage in which it has run."""
        stored = stored_name(name, stage, self.config, lambda one: self._last.has(f"analysis/{one}"), self.path)
        self._require(self.complete, f"is incomplete, and its {name} is written at the end; resume it")
        return self.analyses[stored]

    @property
    def rdf(self) -> xr.Dataset:
        """g(r), as `value` and `by_species` over `r`."""
        return self.analysis("rdf")

    @property
    def msd(self) -> xr.Dataset:
        """The mean squared displacement, as `value` and `by_species` over `time`, and `diffusion`."""
        return self.analysis("msd")

    @property
    def speeds(self) -> xr.Dataset:
        """The distribution of speeds, as `value` and `by_species` over `speed`."""
        return self.analysis("speeds")

    @property
    def profile(self) -> xr.Dataset:
        """`density`, `packing_fraction`, `velocity` and `temperature` over `position`."""
        return self.analysis("profile")

    @property
    def structure_factor(self) -> xr.Dataset:
        """S(k), as `value` and `by_species` over `k`."""
        return self.analysis("structure_factor")

    @property
    def order(self) -> xr.Dataset:
        """The global order as `value`, `local` and `crystal_fraction` over `time`, and `correlation` over `r`."""
        return self.analysis("order")

    @property
    def scattering(self) -> xr.Dataset:
        """F_s(k, t) as `value` and `by_species`, and the non-Gaussian parameter `alpha2`, over the lag `time`."""
        return self.analysis("scattering")

    @property
    def vacf(self) -> xr.Dataset:
        """The velocity autocorrelation as `value` and `by_species`, and its `integral`, over the lag `time`."""
        return self.analysis("vacf")

    @property
    def transport(self) -> xr.Dataset:
        """The Einstein-Helfand curves `shear`, `bulk` and `heat` over the lag `time`, and their slopes."""
        return self.analysis("transport")

    @property
    def field(self) -> xr.Dataset:
        """`density`, `temperature` and `velocity` over `time` and the axes of the grid."""
        return self.analysis("field")

    @property
    def clusters(self) -> xr.Dataset:
        """The number of clusters as `value` over `size`, and `count`, `largest` and `mean_size` over `time`."""
        return self.analysis("clusters")

    @property
    def chains(self) -> xr.Dataset:
        """The root mean square `gyration` radius and `end_to_end` distance of the molecules, over `time`."""
        return self.analysis("chains")

    @property
    def contacts(self) -> xr.Dataset:
        """The distribution of forces as `value`, and `coordination` over `id`. See also `contact_list`."""
        return self.analysis("contacts")

    def contact_list(self, stage: int | None = None) -> pd.DataFrame:
        """A row for each contact: `particle`, `kind` and `partner` as in `events`, and the mean `force`."""
        return contact_table(self.analysis("contacts", stage))

    @cached_property
    def track(self) -> xr.DataArray:
        """The tracked particles' unwrapped positions, over `time`, `id` and `axis`; NaN while one is absent."""
        self._require(self._first.has("timeseries/track"), "has no track; run with output.track")
        counts = [part.track for part in self._parts]
        return xr.DataArray(
            self._series("timeseries/track/value", counts)[..., self._axes],
            {
                "time": self._series("timeseries/track/time", counts),
                "id": self._first.read("timeseries/track/id"),
                "axis": list("xyz"[self._axes]),
            },
            ("time", "id", "axis"),
        )

    @cached_property
    def events(self) -> pd.DataFrame:
        """A row for each change of a particle's motion, in time order. Unlike the frames, it is read whole."""
        self._require(self._first.has("events"), "has no event log; run with output.events = true")
        return event_table(self._parts, self.dimensions)

    @cached_property
    def absorbed(self) -> pd.DataFrame:
        """Who has left and when: a row for each time that a sink has taken a particle.

        It has the columns of `events`, in which `partner` is the wall or the obstacle, and the particle's `species` and
        `mass`.
        """
        return self._with_identities(self._turnover("absorbed_by_wall", "absorbed_by_obstacle"))

    @cached_property
    def inserted(self) -> pd.DataFrame:
        """The same for each time that a source, the `partner`, has added a particle or brought one back."""
        return self._with_identities(self._turnover("inserted"))

    def _turnover(self, *kinds: str) -> pd.DataFrame:
        self._require(self.changes_number, "has no sinks or sources; give a wall or an obstacle absorbs = true")
        return turnover_table(self._parts, self.dimensions, kinds)

    def _with_identities(self, events: pd.DataFrame) -> pd.DataFrame:
        ids = events["particle"].to_numpy()
        return events.assign(species=self.species[ids], mass=self.masses[ids])

    @cached_property
    def _id_count(self) -> int:
        if self.changes_number:
            return id_count(self._parts)
        name = f"{GROUP}/species/value" if self._first.has(f"{GROUP}/species/value") else f"{GROUP}/species"
        return self._first.look(lambda file: int(file[name].shape[-1]))

    def _pairs(self, name: str, dtype: type[np.generic]) -> NDArray[Any]:
        return self._first.read(name) if self._first.has(name) else np.zeros((0, 2), dtype)

    def _constant(self, field: str) -> NDArray[Any]:
        if not self.changes_number:
            return self._at(field, 0)
        values = read_constant(self._parts, field, self._id_count)[0]
        # Of a particle that has come and gone between two frames, only its source can tell.
        if sources := columns_of(self._last, "flow/sources"):
            births = self._turnover("inserted").drop_duplicates("particle")
            births = births[~(values[births["particle"].to_numpy()] >= 0)]
            frames = np.searchsorted(self.times, births["time"].to_numpy(), "right").clip(max=len(self) - 1)
            rows = np.searchsorted(sources["stage"], self.stages[frames]) + births["partner"].to_numpy()
            values[births["particle"].to_numpy()] = sources[field].take(rows, mode="clip")
        return values

    def _require(self, condition: bool, fault: str) -> None:
        if not condition:
            raise InputError(f"{self.path} {fault}")

    def _read_analysis(self, name: str) -> xr.Dataset:
        return without_padding(xr.Dataset(read_group(self._last, f"analysis/{name}")).load())

    def _series(self, name: str, counts: Sequence[int] | None = None) -> NDArray[Any]:
        counts = counts or self._counts
        return read_joined(self._parts, counts, name, range(sum(counts)))

    def _axes_of(self, field: str) -> tuple[int | slice, ...]:
        if field == "angular_velocity":
            return (self._spin_axes,)
        return (self._axes,) if field in ("position", "velocity", "image") else ()

    def _stored_name(self, field: str) -> str:
        name = f"{GROUP}/{field}/value"
        self._require(self._first.has(name), f'has no {field} in its frames; add "{field}" to output.fields')
        return name

    def _frames(self, field: str) -> Frames:
        name, axes = self._stored_name(field), self._axes_of(field)
        read: Reader = partial(_read_stored, self._parts, name)
        if self.changes_number:
            read = partial(read_by_id, self._parts, field, self._id_count)
        return Frames(
            partial(_read_axes, read, axes),
            (len(self), self._id_count, *[self.dimensions for axis in axes if isinstance(axis, slice)]),
            self._first.look(lambda file: file[name].dtype),
        )

    def _at(self, field: str, frame: int) -> NDArray[Any]:
        frame = checked_index(frame, len(self), "frame")
        if self.complete and frame == len(self) - 1 and field in self.final_state:
            return self.final_state[field]
        if self._first.has(f"{GROUP}/{field}") and not self._first.has(f"{GROUP}/{field}/value"):
            return self._first.read(f"{GROUP}/{field}")
        rows = _read_stored(self._parts, self._stored_name(field), range(frame, frame + 1), slice(self.counts[frame]))
        return np.asarray(rows[0][:, *self._axes_of(field)])
