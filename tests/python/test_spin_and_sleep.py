import numpy as np
import pytest
from matplotlib.figure import Figure

import carom
from carom.plot._turning import turning_marks

TABLE = {"box": {"size": [10, 10], "boundary": "walls"}}
FLOOR = {
    "box": {"size": [10, 10], "boundary": "walls", "gravity": [0, -1]},
    "collisions": {"wall_restitution": 0.5, "sleep": True},
    "start": {"temperature": 0},
    "species": [{"positions": [[2, 0.6], [6, 0.7]]}],
}


def rough_gas(dimensions):
    return {
        "t_end": 2,
        "box": {"dimensions": dimensions, "packing_fraction": 0.2},
        "species": {"count": 40},
        "collisions": {"friction": 0.3, "restitution": 0.9},
        "output": {"frame_interval": 1, "events": True, "fields": ["position", "velocity", "angular_velocity"]},
    }


@pytest.mark.parametrize(("dimensions", "shape", "axes"), [(2, (40,), "z"), (3, (40, 3), "xyz")])
def test_frames_events_and_a_simulation_have_the_same_spins(dimensions, shape, axes):
    run = carom.run(rough_gas(dimensions))
    simulation = carom.Simulation(rough_gas(dimensions))
    simulation.advance(2)
    spins = simulation.angular_velocities
    assert (spins.shape, run.angular_velocities.shape) == (shape, (3, *shape))
    np.testing.assert_array_equal(run.angular_velocities[-1], spins)
    np.testing.assert_array_equal(run.angular_velocities[:, 7][-1], spins[7])
    np.testing.assert_array_equal(run.final_state["angular_velocity"], spins)
    last = run.events.iloc[-1]
    for prefix, ball in (("", last["particle"]), ("partner_", last["partner"])):
        assert [last[f"{prefix}angular_velocity_{axis}"] for axis in axes] == np.ravel(spins[ball]).tolist()
    energy = (0.5 if dimensions == 2 else 0.4) * 0.5**2 * (spins**2).sum() / 2
    assert energy > 0
    assert [simulation.summary["rotational_energy"], run.observables["rotational_energy"][-1]] == pytest.approx(
        [energy] * 2
    )
    assert "rotational_energy" in [line.get_label() for line in carom.plot.observables(run).lines]


def test_a_smooth_system_has_no_spin_until_it_is_given_one():
    simulation = carom.Simulation(TABLE, positions=[[2, 5], [6, 5]], velocities=[[1, 0], [0, 0]])
    assert (simulation.angular_velocities.tolist(), simulation.asleep.tolist()) == ([0, 0], [False, False])
    simulation.positions += 1
    assert simulation.summary["rotational_temperature"] is None
    simulation.angular_velocities = [1, -2]
    simulation.angular_velocities *= 2
    simulation.advance(4)
    assert (simulation.angular_velocities.tolist(), simulation.collisions) == ([2, -4], 1)
    with pytest.raises(carom.InputError, match='add "angular_velocity" to output'):
        _ = carom.run(TABLE | {"t_end": 1, "species": {"count": 2}}).angular_velocities


def test_new_positions_keep_spin_inertia_and_materials():
    ring = TABLE | {"species": [{"inertia": 1, "spin": 7}], "wall": [{"side": "y-", "tangential_restitution": 0}]}
    simulation = carom.Simulation(ring, positions=[[2, 5]], velocities=[[0, -1]], angular_velocities=[-4])
    assert simulation.angular_velocities.tolist() == [-4]
    simulation.positions = [[2, 1]]
    simulation.advance(1)
    # The floor ends the slip, and keeps the angular momentum about the contact: v = -q r omega / (1 + q).
    np.testing.assert_allclose(simulation.velocities, [[1, 1]])
    np.testing.assert_allclose(simulation.angular_velocities, [-2])


def test_a_start_from_arrays_takes_the_spin_of_its_species():
    assert carom.Simulation(TABLE | {"species": [{"spin": 7}]}, positions=[[2, 5]]).angular_velocities.tolist() == [7]


def test_perfectly_rough_spheres_retrace_their_paths():
    simulation = carom.Simulation(rough_gas(3) | {"collisions": {"tangential_restitution": 1}})
    start = simulation.unwrapped
    simulation.advance(1)
    simulation.set_state(velocities=-simulation.velocities, angular_velocities=-simulation.angular_velocities)
    simulation.advance(1)
    assert simulation.collisions > 40
    np.testing.assert_allclose(simulation.unwrapped, start, atol=1e-8)
    np.testing.assert_allclose(simulation.angular_velocities, 0, atol=1e-8)


@pytest.mark.parametrize(
    "arrays",
    [
        {"angular_velocities": np.ones((40, 2))},
        {"angular_velocities": np.full(40, np.nan)},
        {"angular_velocities": np.full(40, np.inf), "velocities": np.zeros((40, 2))},
        {"angular_velocities": np.ones(40), "velocities": np.full((40, 2), np.nan)},
    ],
)
def test_spins_that_are_refused_change_nothing(arrays):
    simulation = carom.Simulation(rough_gas(2))
    simulation.advance(1)
    before = simulation.summary
    with pytest.raises(carom.InputError):
        simulation.set_state(**arrays)
    assert simulation.summary == before


def test_gravity_is_refused_under_drag():
    simulation = carom.Simulation(TABLE, set={"box.drag": 1}, positions=[[2, 5]], velocities=[[1, 0]])
    with pytest.raises(carom.InputError, match="drag"):
        simulation.gravity = [0, -1]
    simulation.positions = [[3, 5]]
    simulation.advance(1)
    np.testing.assert_allclose(simulation.velocities, [[np.exp(-1), 0]])


def test_sleepers_are_shown_and_wake_at_a_change():
    simulation = carom.Simulation(FLOOR)
    simulation.advance(10)
    assert (simulation.asleep.tolist(), simulation.summary["sleeping"]) == ([True, True], 2)
    simulation.positions = [[2, 0.6], [6, 9]]
    assert not simulation.asleep.any()
    simulation.advance(4)
    assert simulation.asleep.tolist() == [True, False]


@pytest.mark.filterwarnings("ignore:pressures and forces are left out")
def test_a_loaded_run_has_the_events_of_sleep():
    stages = [{"duration": 10}, {"duration": 0.01, "set": {"box": {"gravity": [0, 1]}}}]
    run = carom.run(FLOOR | {"stage": stages, "output": {"events": True}})
    assert sorted(run.events["particle"][run.events["kind"] == "sleep"]) == [0, 1]
    assert "wake" in run.events["kind"].cat.categories
    assert (run.observables["sleeping"].max(), run.observables["sleeping"][-1]) == (2, 0)


def test_a_spoke_turns_with_its_disk(tmp_path):
    output = {"frame_interval": 0.25, "fields": ["position", "angular_velocity"]}
    species = [{"positions": [[5, 5]], "spin": np.pi / 2}]
    run = carom.run(TABLE | {"t_end": 1, "start": {"temperature": 0}, "species": species, "output": output})
    ax = Figure().subplots()
    turning_marks(ax, run, [0, 4])(4)
    np.testing.assert_allclose(ax.collections[0].get_segments(), [[[5, 5], [5, 5.5]]])
    assert carom.plot.animate(run, tmp_path / "spin.gif", frames=[4, 0], dpi=20).exists()
