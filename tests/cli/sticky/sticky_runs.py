"""What the tests of wells, bonds and swaps share."""

import numpy as np
import pytest

WELL = "collisions.well = { range = 1.5, depth = 1 }\n"
STEP_IN, STEP_OUT, STEP_BOUNCE, BOND = 10, 11, 12, 13


def near(expected, estimate, most_error):
    """Within four standard errors, which must themselves be small enough for that to mean something."""
    assert estimate["error"] < most_error
    return estimate["mean"] == pytest.approx(expected, abs=4 * estimate["error"])


def frames(data, field):
    return data[f"particles/trajectory/{field}/value"]


def series(data, name):
    return data[f"observables/{name}/value"]


def events(data):
    count = data["parameters/events_committed"]
    return {path[7:]: data[path][:count] for path in data if path.startswith("events/") and "@" not in path}


def distances(data, first, second, frame=slice(None)):
    """Between the nearest images, in a periodic box without tilt."""
    positions, sides = frames(data, "position")[frame], np.diag(frames(data, "box/edges")[0])
    apart = positions[..., first, :] - positions[..., second, :]
    return np.linalg.norm(apart - sides * np.round(apart / sides), axis=-1)
