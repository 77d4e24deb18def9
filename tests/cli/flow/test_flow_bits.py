"""Every kind of flow gives the same result on any number of threads, in both schedulers, and through a resume."""

import pytest

CASES = {
    "shear": """t_end = 1.2
        box = { dimensions = 3, packing_fraction = 0.3, shear_rate = 1 }
        species.count = 7000
        collisions = { restitution = 0.9, friction = 0.3 }""",
    "pistons": """t_end = 10
        box = { size = [40, 30], boundary = "walls", gravity = [0, -0.1] }
        species.count = 400
        collisions = { friction = 0.2, wall_friction = 0.2 }
        wall = [{ side = "x-", velocity = [0.2, 1] }, { side = "y+", pressure = 2 }]""",
    "sinks and sources": """t_end = 10
        box = { size = [40, 30], boundary = ["periodic", "walls"], gravity = [0.2, -1] }
        species = [{ name = "old", count = 300 }, { name = "new", count = 0, radius.uniform = [0.2, 0.4] }]
        collisions = { restitution = 0.8, friction = 0.3 }
        wall = [{ side = "y-", absorbs = true }]
        source = [{ species = "old", region = { from = [0, 20], to = [40, 30] }, recycle = true },
                  { species = "new", region = { center = [20, 20], radius = 8 }, rate = 20 }]""",
}


@pytest.mark.parametrize("case", CASES)
def test_threads_schedulers_and_stops_do_not_change_a_flow(carom, case):
    keys = ("absorbed", "inserted", "box_size", "mean_temperature", "pressure_tensor")
    carom.assert_same_bits("output.frame_interval = 0.2\n" + CASES[case], keys)
