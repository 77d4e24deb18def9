"""Every kind of grain gives the same bits on any number of threads, in both schedulers, and through a resume."""

import pytest

CASES = {
    "rough spheres": """t_end = 1
        box = { dimensions = 3, packing_fraction = 0.3 }
        species = [{ count = 4000, spin = [1, 0, 0] }, { count = 1000, radius = 0.4, inertia = 0.6 }]
        collisions = { restitution = 0.9, friction = 0.3, tangential_restitution = 0.4 }""",
    "materials": """t_end = 2
        box = { size = [100, 60], boundary = ["periodic", "walls"], gravity = [0, -0.05] }
        species = [{ name = "a", count = 1500 }, { name = "b", count = 500, mass = 3 }]
        collisions.viscoelastic = { restitution = 0.9, speed = 1 }
        pair = [{ species = ["a", "b"], restitution = 0.7, friction = 0.4, extra_speed = 0.1 }]
        wall = [{ side = "y-", amplitude = 0.2, frequency = 1, friction = 0.5 }]
        [[obstacle]]
        shape = "ball"
        center = [5, 9]
        radius = 2
        friction = 1
        repeat = { count = [9, 3], step = [11, 20] }""",
    "drag and Langevin": """t_end = 1.5
        box = { size = [100, 60], boundary = ["periodic", "walls"], drag = 0.5 }
        species.count = 2000
        collisions = { friction = 0.2, extra_speed = 0.05 }
        thermostat = { kind = "langevin", rate = 0.5 }
        wall = [{ side = "y-", temperature = 3 }, { side = "y+", amplitude = 0.2, frequency = 1 }]""",
    "sleeping disks": """t_end = 12
        box = { size = [120, 10], boundary = ["periodic", "walls"], gravity = [0, -1] }
        species = [{ count = 300, radius.uniform = [0.45, 0.55] }]
        collisions = { restitution = 0.3, wall_restitution = 0.3, friction = 1, wall_friction = 1, sleep = true }""",
    "sleeping spheres": """t_end = 12
        box = { size = [9, 9, 7], boundary = "walls", gravity = [0, 0, -1] }
        species = [{ count = 150, radius.uniform = [0.45, 0.55] }]
        collisions = { restitution = 0.3, wall_restitution = 0.3, sleep = true }""",
}


@pytest.mark.parametrize("case", CASES)
def test_threads_schedulers_and_stops_do_not_change_a_bit(carom, case):
    name = carom.write("output.frame_interval = 1\n" + CASES[case])
    whole = carom.json("run", name, "-o", "whole.h5md", "--threads", 1)
    assert whole["sleeping"] or "sleeping" not in case
    for options in (["--threads", 2], ["--engine", "reference"]):
        assert carom.json("run", name, *options)["state_hash"] == whole["state_hash"], options

    # The run is stopped twice near its start, and then ends early twice, when some balls are asleep.
    resume = ("run", name, "-o", "broken.h5md", "--resume")
    for threads in (2, 1):
        carom(*resume, "--max-seconds", 0, "--threads", threads, settings={"t_end": 0.7 * whole["time"]}, status=75)
    for share, engine in ((0.7, "tiled"), (0.9, "reference")):
        carom(*resume, "--engine", engine, settings={"t_end": share * whole["time"]})
    resumed = carom.json(*resume)
    for key in ("state_hash", "collisions", "rotational_energy", "sleeping", "mean_temperature", "pressure_tensor"):
        assert resumed[key] == whole[key], key


def test_the_state_hash_covers_spin(carom):
    hashes = {carom.json("run", "gas.toml", settings={"species.0.spin": spin})["state_hash"] for spin in (1, 2)}
    assert len(hashes) == 2


def test_an_ensemble_member_of_a_few_rough_balls_has_the_bits_of_a_single_run(carom):
    text = """t_end = 20
        box = { size = [5, 5], boundary = "walls" }
        species.count = 6
        collisions = { friction = 0.3, wall_tangential_restitution = 1 }"""
    members = carom.results(text, {"ensemble.replicas": 8})
    alone = carom.summary(text, {"seed": members["member_seed"][5]})
    assert alone["rotational_energy"] == members["rotational_energy"][5] > 0
    assert int(alone["state_hash"], 16) == members["state_hash"][5]
