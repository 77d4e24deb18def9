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
    """How far each disk has turned since the first of the `frames`. It is empty if the run has stored no spins.

    A run keeps no angles, so they are summed over all frames in between by the trapezoidal rule. That is exact for a
    disk whose spin stays the same between two frames.
    """
    try:
        spins = run.angular_velocities
    except InputError:
        return {}
    first, wanted = min(frames), set(frames)
    angle, earlier = np.zeros(spins.shape[1]), spins[first]
    angles = {first: angle}
    for frame in range(first + 1, max(frames) + 1):
        spin = spins[frame]
        angle = angle + (earlier + spin) / 2 * (run.times[frame] - run.times[frame - 1])
        earlier = spin
        if frame in wanted:
            angles[frame] = angle
    return angles


def turning_marks(ax: Axes, run: ParticleRun, frames: Sequence[int]) -> Callable[[int], None]:
    """Gives each disk a spoke, and returns the function that moves the spokes to one of the `frames`."""
    angles = _angles_in(run, frames) if run.dimensions == 2 and len(run.masses) <= _MOST_DISKS else {}
    if not angles:
        return lambda frame: None
    spokes = LineCollection([], color="0.15", linewidths=0.8, zorder=3)
    ax.add_collection(spokes, autolim=False)

    def move(frame: int) -> None:
        centres = run.positions_at(frame)
        directions = np.column_stack([np.cos(angles[frame]), np.sin(angles[frame])])
        spokes.set_segments(list(np.stack([centres, centres + run.radii_at(frame)[:, None] * directions], axis=1)))

    return move
