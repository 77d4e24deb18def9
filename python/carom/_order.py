from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from carom._native import core


class LocalOrder(NamedTuple):
    """The bond-orientational order of each particle.

    Attributes:
        order: |psi_l| of a disk or Q_l of a sphere, from 0 to 1.
        is_crystalline: Whether the particle has enough solid bonds.
    """

    order: NDArray[np.float64]
    is_crystalline: NDArray[np.bool_]


def local_order(
    scenario: core.Scenario,
    positions: NDArray[Any],
    bounds: NDArray[np.float64],
    periodic: NDArray[np.bool_],
    tilt: float,
) -> LocalOrder:
    """The scenario gives the keys of `analysis.order`, if it has any."""
    low, high = bounds
    order, flags = core.local_order(scenario, positions - low, (high - low).tolist(), periodic.tolist(), tilt)
    return LocalOrder(order, flags.astype(bool))
