"""The spokes that show how disks turn in a film."""

from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from numpy.typing import NDArray

from carom._errors import InputError
from carom._particle_run import ParticleRun

# More disks than this are too small for a spoke to show.
_MOST_DISKS = 3000


def _angles_in(run: ParticleRun, frames: Sequence[int]) -> dict[int, NDArray[np.float64]]:
    """How far each disk has turned since the first of the `frames`, or since it came. It is empty without stored spins.

    A run keeps no angles, so they are summed over all frames in between by the trapezoidal rule. That is exact for a
    disk whose spin stays the same between two frames.
    """
    first, wanted = min(frames), set(frames)
    try:
        _ = run.angular_velocities
    except InputError:
        return {}
    ids, spins = run.ids_at(first), run.angular_velocities_at(first)
    angle = np.zeros(len(ids))
    angles = {first: angle}
    for frame in range(first + 1, max(frames) + 1):
        earlier_ids, earlier_spins, earlier_angle = ids, spins, angle
        ids, spins = run.ids_at(frame), run.angular_velocities_at(frame)
        _, now, then = np.intersect1d(ids, earlier_ids, assume_unique=True, return_indices=True)
        angle = np.zeros(len(ids))
        duration = run.times[frame] - run.times[frame - 1]
        angle[now] = earlier_angle[then] + (earlier_spins[then] + spins[now]) / 2 * duration
        if frame in wanted:
            angles[frame] = angle
    return angles


def turning_marks(ax: Axes, run: ParticleRun, frames: Sequence[int]) -> Callable[[int], None]:
    """Gives each disk a spoke, and returns the function that moves the spokes to one of the `frames`."""
    angles = _angles_in(run, frames) if run.dimensions == 2 and run.counts.max() <= _MOST_DISKS else {}
    if not angles:
        return lambda frame: None
    spokes = LineCollection([], color="0.15", linewidths=0.8, zorder=3)
    ax.add_collection(spokes, autolim=False)

    def move(frame: int) -> None:
        centres = run.positions_at(frame)
        directions = np.column_stack([np.cos(angles[frame]), np.sin(angles[frame])])
        spokes.set_segments(list(np.stack([centres, centres + run.radii_at(frame)[:, None] * directions], axis=1)))

    return move
