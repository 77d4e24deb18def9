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
from carom._frames import Frames, Reader, read_joined
from carom._native import core
from carom._obstacles import obstacle_table
from carom._order import LocalOrder, local_order
from carom._part import Part, text_of
from carom._variables import labels_of, read_group

_GROUP = "particles/trajectory"


def _read_field(
    parts: Sequence[Part], name: str, axes: tuple[int | slice, ...], frames: range, particles: slice
) -> NDArray[Any]:
    return read_joined(parts, [part.rows for part in parts], name, frames, particles)[:, :, *axes]


def _read_unwrapped(
    positions: Reader, images: Reader, sides: NDArray[np.float64], frames: range, particles: slice
) -> NDArray[np.float64]:
    return np.asarray(positions(frames, particles) + images(frames, particles) * sides)


class ParticleRun:
    """The committed frames of one system of particles, as `load` and `run` return them.

    Vectors have as many columns as the box has dimensions, but a disk's angular velocity is one number. Using what the
    run has not recorded raises `InputError`, which names the key that records it.

    Attributes:
        path: The result file.
        complete: Whether the run has reached its end.
        dimensions: 2 or 3.
        box_size: The sides. The box begins at the origin.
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
        self.box_size: NDArray[np.float64] = self._first.read(f"{_GROUP}/box/edges/value", 0).diagonal()[self._axes]
        boundary = self._first.attribute(f"{_GROUP}/box", "boundary")[self._axes]
        self.periodic: NDArray[np.bool_] = np.array([text_of(kind) == "periodic" for kind in boundary])
        self.species_names = [text_of(name) for name in self._last.attribute("parameters", "species_names")]
        self.config = self._last.config()
        self._particles: int = self._first.look(lambda file: len(file[f"{_GROUP}/species"]))

    def __len__(self) -> int:
        """The number of frames."""
        return sum(self._counts)

    def __repr__(self) -> str:
        balls = "disks" if self.dimensions == 2 else "spheres"
        state = "" if self.complete else ", incomplete"
        return f"<carom.ParticleRun {self.path.name}: {self._particles} {balls}, {len(self)} frames{state}>"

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
            "particles": self._particles,
            "dimensions": self.dimensions,
        }
        figures: dict[str, Any] = json.loads(self._last.summary())
        return so_far | figures

    @cached_property
    def times(self) -> NDArray[np.float64]:
        """Of each frame."""
        return self._series(f"{_GROUP}/box/edges/time")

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
        read = partial(_read_unwrapped, self.positions._read, self.images._read, self.box_size)
        return Frames(read, self.positions.shape, np.float64)

    @cached_property
    def radii(self) -> NDArray[np.float64] | Frames:
        """[particle], or [frame, particle] if they grow. `radii_at` works for both."""
        if self._first.has(f"{_GROUP}/radius/value"):
            return self._frames("radius")
        return self._first.read(f"{_GROUP}/radius")

    def radii_at(self, frame: int) -> NDArray[np.float64]:
        """[particle]."""
        return self.radii[frame] if isinstance(self.radii, Frames) else self.radii

    def positions_at(self, frame: int) -> NDArray[Any]:
        """[particle, axis]. The last frame of a complete run is that of `final_state`, whatever the frames hold."""
        if self.complete and frame in (-1, len(self) - 1):
            return self.final_state["position"]
        return self.positions[frame]

    def local_order(self, frame: int = -1) -> LocalOrder:
        """Each particle's `order`, |psi6| or Q6, and whether it `is_crystalline`.

        It is computed from the frame, with the keys of the run's `analysis.order` if it has one.
        """
        return local_order(core.Scenario.parse(self.config), self.positions_at(frame), self.box_size, self.periodic)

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
        """[particle]."""
        return self._first.read(f"{_GROUP}/mass")

    @cached_property
    def species(self) -> NDArray[np.int32]:
        """For each particle, an index into `species_names`."""
        return self._first.read(f"{_GROUP}/species")

    @cached_property
    def obstacles(self) -> pd.DataFrame:
        """`shape`, `radius`, and the vectors `first` (a centre, end or point) and `second` (other end or normal)."""
        names = ["shape", "first", "second", "radius"] if self._first.has("parameters/obstacles") else []
        columns = [self._first.read(f"parameters/obstacles/{name}") for name in names]
        return obstacle_table(list(zip(*columns, strict=True)), self.dimensions)

    @cached_property
    def final_state(self) -> dict[str, NDArray[Any]]:
        """`position`, `velocity`, `image` and `radius` at the end, with all digits, whatever the frames hold.

        A run with spin also has `angular_velocity`.
        """
        self._require(self.complete, "has no final state yet; resume it")
        names = [name for name in ("position", "velocity", "image") if self._last.has(f"final_state/{name}")]
        state = {name: self._last.read(f"final_state/{name}")[:, self._axes] for name in names}
        if self._last.has("final_state/angular_velocity"):
            state["angular_velocity"] = self._last.read("final_state/angular_velocity")[:, self._spin_axes]
        return state | {"radius": self._last.read("final_state/radius")}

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
    def contacts(self) -> xr.Dataset:
        """The distribution of forces as `value`, and `coordination` over `id`. See also `contact_list`."""
        return self.analysis("contacts")

    def contact_list(self, stage: int | None = None) -> pd.DataFrame:
        """A row for each contact: `particle`, `kind` and `partner` as in `events`, and the mean `force`."""
        return contact_table(self.analysis("contacts", stage))

    @cached_property
    def track(self) -> xr.DataArray:
        """The tracked particles' unwrapped positions, over `time`, `id` and `axis`."""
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
        counts = [part.events for part in self._parts]
        table = pd.DataFrame(
            {name: self._series(f"events/{name}", counts) for name in ("time", "kind", "particle", "partner")}
        )
        kinds = self._first.look(lambda file: labels_of(file["events/kind"].attrs))
        table["kind"] = pd.Categorical.from_codes(table["kind"].to_numpy(), pd.Index(list(kinds.values())))
        for name in ("position", "velocity", "partner_position", "partner_velocity"):
            for axis, column in zip("xyz"[self._axes], self._series(f"events/{name}", counts).T, strict=False):
                table[f"{name}_{axis}"] = column
        for name in ("angular_velocity", "partner_angular_velocity"):
            if self._first.has(f"events/{name}"):
                columns = dict(zip("xyz", self._series(f"events/{name}", counts).T, strict=True))
                for axis in "xyz"[self._spin_axes]:
                    table[f"{name}_{axis}"] = columns[axis]
        return table

    def _require(self, condition: bool, fault: str) -> None:
        if not condition:
            raise InputError(f"{self.path} {fault}")

    def _read_analysis(self, name: str) -> xr.Dataset:
        return without_padding(xr.Dataset(read_group(self._last, f"analysis/{name}")).load())

    def _series(self, name: str, counts: Sequence[int] | None = None) -> NDArray[Any]:
        counts = counts or self._counts
        return read_joined(self._parts, counts, name, range(sum(counts)))

    def _frames(self, field: str) -> Frames:
        name = f"{_GROUP}/{field}/value"
        self._require(self._first.has(name), f'has no {field} in its frames; add "{field}" to output.fields')
        axes: tuple[int | slice, ...] = ()
        if field != "radius":
            axes = (self._spin_axes if field == "angular_velocity" else self._axes,)
        return Frames(
            partial(_read_field, self._parts, name, axes),
            (len(self), self._particles, *[self.dimensions for axis in axes if isinstance(axis, slice)]),
            self._first.look(lambda file: file[name].dtype),
        )
