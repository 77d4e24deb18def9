import os
import signal
import threading

import numpy as np
import pytest
from cases import GAS, command_json

import carom

TABLE = {"box": {"size": [10, 10], "boundary": "walls"}}


@pytest.mark.parametrize("name", ["billiards", "shaken", "sediment", "cooling", "jamming"])
def test_any_steps_give_the_commands_bits(name):
    changes = {
        "billiards": {},
        "cooling": {"species.0.count": 300, "stage.1.duration": 20},
        "jamming": {"stage.0.until.compressibility": 30, "stage.1.duration": 0.5},
    }.get(name, {"t_end": 4, "measure_from": 1})
    expected = command_json("run", name, *[part for key in changes for part in ("--set", f"{key}={changes[key]}")])
    simulation = carom.Simulation(name, threads=2, set=changes)
    for _ in range(37):
        simulation.advance(expected["time"] / 41)
    simulation.advance_to(expected["time"])
    for key in ("state_hash", "collisions", "pressure", "wall_pressure", "mean_temperature"):
        assert simulation.summary[key] == expected[key]


def test_decimal_steps_add_up_exactly():
    simulation = carom.Simulation(GAS)
    for _ in range(50):
        simulation.advance(0.1)
    run = carom.run(GAS)
    assert simulation.time == 5
    np.testing.assert_array_equal(simulation.positions, run.positions[-1])
    np.testing.assert_array_equal(simulation.unwrapped, run.unwrapped[-1])


def test_a_start_from_arrays_collides_as_theory_says():
    simulation = carom.Simulation(
        TABLE,
        positions=[[2, 5], [6, 5]],
        velocities=[[1, 0], [0, 0]],
        radii=[0.5, 1.5],
        masses=[1, 3],
        species=["light", "heavy"],
    )
    simulation.advance(3)
    # They touch at t = 2. The light one rebounds at (1 - 3) / (1 + 3), and the heavy one leaves at 2 / (1 + 3).
    np.testing.assert_allclose(simulation.velocities, [[-0.5, 0], [0.5, 0]], atol=1e-15)
    np.testing.assert_allclose(simulation.positions, [[3.5, 5], [6.5, 5]])
    assert (simulation.collisions, simulation.species_names) == (1, ["light", "heavy"])


def test_arrays_outrank_the_scenario_which_gives_the_rest():
    positions = np.array([[2.0, 2], [5, 5], [8, 2]])
    given = carom.Simulation("billiards", positions=positions, velocities=positions[::-1], radii=1)
    np.testing.assert_array_equal(given.velocities, positions[::-1])
    np.testing.assert_array_equal(given.radii, [1, 1, 1])
    drawn = carom.Simulation("billiards", positions=positions)
    np.testing.assert_allclose(np.linalg.norm(drawn.velocities, axis=1), 3)


def test_reversed_velocities_lead_back_to_the_start():
    simulation = carom.Simulation(GAS)
    start = simulation.unwrapped
    simulation.advance(2)
    simulation.velocities *= -1
    simulation.advance(2)
    assert simulation.collisions > 500
    np.testing.assert_allclose(simulation.unwrapped, start, atol=1e-6)


def test_positions_radii_and_gravity_can_be_set():
    simulation = carom.Simulation(GAS)
    simulation.advance(1)
    before, collisions = simulation.unwrapped, simulation.collisions
    simulation.positions += [17, 0]
    simulation.radii = 0.25
    np.testing.assert_allclose(simulation.unwrapped - before, [[17, 0]] * 200, atol=1e-12)
    assert (simulation.time, simulation.collisions, simulation.positions[:, 0].max() < 30) == (1, collisions, True)
    assert simulation.summary["packing_fraction"] == pytest.approx(200 * np.pi / 16 / 600)

    falling = carom.Simulation(TABLE, positions=[[5, 9]], velocities=[[0, 0]])
    falling.gravity = [0, -2]
    falling.advance(2)
    np.testing.assert_allclose(falling.positions, [[5, 5]])


def test_gravity_lasts_until_a_stage_changes_it():
    stages = [{"duration": 1}, {"duration": 1}, {"duration": 1, "set": {"box.gravity": [0, -3]}}]
    simulation = carom.Simulation(TABLE | {"stage": stages}, positions=[[5, 5]])
    simulation.gravity = [0, -1]
    for time, expected in [(1.5, -1), (2.5, -3)]:
        simulation.advance_to(time)
        assert simulation.gravity[1] == expected


def test_a_refused_change_changes_nothing():
    simulation = carom.Simulation(GAS)
    before = simulation.summary["state_hash"]
    for name, values, message in [
        ("positions", np.ones((200, 2)), "overlap"),
        ("positions", np.ones((200, 3)), "shape"),
        ("velocities", np.full((200, 2), np.nan), "particle 0"),
        ("velocities", "fast", "real numbers"),
        ("radii", -1, "radius"),
        ("gravity", [0, np.inf], "gravity"),
    ]:
        with pytest.raises(carom.InputError, match=message):
            setattr(simulation, name, values)
    with pytest.raises(ValueError, match="copy"):
        simulation.velocities[0] = 1
    with pytest.raises(AttributeError):
        simulation.velocity = 0
    for dt in (-1, np.nan, np.inf, "1"):
        with pytest.raises(carom.InputError, match="finite time"):
            simulation.advance(dt)
    assert simulation.summary["state_hash"] == before
    with pytest.raises(carom.InputError, match="hybrid"):
        carom.Simulation("pendulum")


def test_other_threads_run_and_ctrl_c_leaves_the_system_whole():
    simulation = carom.Simulation(GAS, threads=1)
    # The timer's thread could never send the signal if advance() held the interpreter's lock.
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        simulation.advance(1e9)
    assert 0 < simulation.time < 1e9
    simulation.advance(1)
    unbroken = carom.Simulation(GAS)
    unbroken.advance_to(simulation.time)
    assert simulation.summary["state_hash"] == unbroken.summary["state_hash"]


def test_threads_take_turns():
    simulation = carom.Simulation(GAS)
    threads = [threading.Thread(target=lambda: [simulation.advance(0.05) for _ in range(25)]) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert simulation.summary["state_hash"] == carom.run(GAS).summary["state_hash"]


def test_the_guard_follows_velocities_that_are_set():
    pair = carom.Simulation(
        TABLE, set={"collisions.restitution": 0.5}, positions=[[2, 5], [4, 5]], velocities=[[0, 1e6], [0, 1e6]]
    )
    for speed in (1e-9, 1e5):
        pair.set_state(positions=[[2, 5], [4, 5]])
        pair.velocities = [[speed, 0], [0, 0]]
        pair.advance(2 / speed)
        np.testing.assert_allclose(pair.velocities[:, 0] / speed, [0.25, 0.75])


def test_a_displaced_wall_stays_where_it_is_when_positions_are_set():
    piston = {"wall": [{"side": "x+", "amplitude": -4, "frequency": 0.25}]}
    table = carom.Simulation(TABLE | piston, positions=[[2, 5]], velocities=[[0, 0]])
    table.advance(1)
    with pytest.raises(carom.InputError, match="outside the box"):
        table.positions = [[8, 5]]
    table.positions = [[3, 5]]
    np.testing.assert_allclose(table.bounds, [[0, 0], [6, 10]])
    table.advance(1)
    np.testing.assert_allclose(table.bounds, [[0, 0], [10, 10]])
