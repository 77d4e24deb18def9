"""The bonds between particles."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from carom.plot._moment import Moment, shown_axes


def draw_bonds(ax: Axes, moment: Moment) -> list[Artist]:
    """Draws each bond as two halves, one from either ball, so that one across a periodic side leaves the box."""
    system = moment.system
    if len(system.bonds) == 0:
        return []
    ends = moment.array("positions")[system.bonds].astype(float)
    way = ends[:, 1] - ends[:, 0]
    for axis in np.flatnonzero(system.periodic)[::-1]:
        periods = np.round(way[:, axis] / system.box_size[axis])
        way[:, axis] -= periods * system.box_size[axis]
        if axis == 1:
            way[:, 0] -= periods * moment.tilt
    middles = ends + np.stack([way, -way], axis=1) / 2
    halves = np.stack([ends, middles], axis=2)[..., shown_axes(system)].reshape(-1, 2, 2)
    lines = LineCollection(list(halves), colors="0.15", linewidths=1 if len(halves) <= 6000 else 0.3)
    return [ax.add_collection(lines, autolim=False)]
