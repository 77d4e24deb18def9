"""What summaries, notes, ensembles and analyses make of friction, materials, drag and sleep."""

import subprocess

import numpy as np
import pytest

ROUGH = "collisions.tangential_restitution = 1\n"
FLUID = "t_end = 4\nmeasure_from = 0\nbox.packing_fraction = 0.3\nspecies.count = 60\n"
# One ball that comes to rest on the floor.
RESTING = """box = { size = [4, 4], boundary = "walls", gravity = [0, -1] }
start.temperature = 0
species = [{ positions = [[2, 0.6]] }]
collisions.wall_restitution = 0.5
collisions.elastic_speed = 0.001
"""
AT_REST, SLEPT, IDLE = "collisions.sleep = true lets", "sleepers pass no force on", "collisions.sleep has no effect"


def notes_on_sleep(summary):
    return [text for text in (AT_REST, SLEPT, IDLE) for note in summary["notes"] if text in note]


def test_the_summary_has_the_energy_of_rotation_and_an_asymmetric_tensor(carom):
    smooth = carom.summary(FLUID)
    assert (smooth["rotational_energy"], smooth["rotational_temperature"], smooth["sleeping"]) == (0, None, 0)
    rough = carom.summary(FLUID + ROUGH)
    assert rough["kinetic_energy"] + rough["rotational_energy"] == pytest.approx(smooth["kinetic_energy"], rel=1e-12)
    assert rough["rotational_temperature"] == pytest.approx(2 * rough["rotational_energy"] / 60, rel=1e-12)
    assert rough["pressure_tensor"]["mean"][0][1] != rough["pressure_tensor"]["mean"][1][0]
    assert f"temperature {rough['rotational_temperature']:.6g}, energy" in carom("info", rough["output"]).stdout


def test_spin_adds_to_the_memory_estimate(carom):
    name = carom.write(FLUID)
    smooth, rough = (carom.json("check", name, settings=keys) for keys in ({}, {"collisions.friction": 0.3}))
    assert 0 < rough["memory_bytes"] - smooth["memory_bytes"] <= 80 * 60


@pytest.mark.parametrize("ensemble", ["", 'ensemble.grid = { "species.0.mass" = [1, 2] }'])
@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"t_end": 40}, [AT_REST]),
        ({"t_end": 4}, []),
        ({"t_end": 40, "collisions.sleep": "true"}, [SLEPT]),
        ({"t_end": 4, "collisions.sleep": "true", "box.gravity": [0, 0]}, [IDLE]),
        ({"t_end": 4, "collisions.sleep": "true", "thermostat.temperature": 1}, [IDLE]),
    ],
)
def test_notes_say_what_sleep_would_do_or_has_done(carom, ensemble, settings, expected):
    assert notes_on_sleep(carom.summary(RESTING + ensemble, settings)) == expected


def test_a_sleeping_ball_is_counted_and_leaves_no_pressure(carom):
    summary = carom.summary(RESTING + "t_end = 10\ncollisions.sleep = true")
    assert (summary["sleeping"], summary["kinetic_energy"], summary["wall_pressure"]) == (1, 0, None)
    assert "1 of 1" in carom("info", summary["output"]).stdout
    idle = carom.json("check", "case.toml", settings={"box.gravity": [0, 0]})
    assert notes_on_sleep(idle) == [IDLE]


@pytest.mark.parametrize("ensemble", ["", 'ensemble.grid = { "species.0.mass" = [1, 2] }'])
def test_a_slow_run_names_sleep_long_before_its_end(carom, ensemble):
    name = carom.write(RESTING + "t_end = 1e8\n" + ensemble)
    with carom.start("run", name, "--max-seconds", 100, stderr=subprocess.PIPE, text=True) as run:
        has_said_so = any(AT_REST in line for line in run.stderr)
        run.kill()
    assert has_said_so


def test_a_sweep_that_grows_into_friction_gains_the_columns_of_spin(carom):
    def sweep(values, *options):
        carom(
            "run",
            carom.write(FLUID + f'ensemble.grid = {{ "collisions.tangential_restitution" = {values} }}'),
            *options,
        )
        return carom.datasets(options[1])

    assert not {"rotational_energy", "pressure_yx", "sleeping"} & sweep([-1.0], "-o", "grown.h5").keys()
    grown, fresh = sweep([-1.0, 1.0], "-o", "grown.h5", "--resume"), sweep([-1.0, 1.0], "-o", "fresh.h5")
    for name in ("rotational_energy", "rotational_temperature", "state_hash"):
        np.testing.assert_array_equal(grown[name], fresh[name])
    assert fresh["rotational_energy"][0] == 0 < fresh["rotational_energy"][1]
    assert (fresh["pressure_xy"] == fresh["pressure_yx"]).tolist() == [True, False]


def test_an_ensemble_counts_sleepers_and_has_the_heat_of_a_wall_with_its_own_material(carom):
    text = RESTING.replace("collisions.wall_restitution = 0.5", 'wall = [{ side = "y-", restitution = 0.5 }]')
    sweep = carom.results(text + 't_end = 10\nmeasure_from = 0\nensemble.grid = { "collisions.sleep" = [false, true] }')
    assert sweep["sleeping"].tolist() == [0, 1]
    assert [name for name in sweep if name.endswith("_heat") and "/" not in name] == ["wall_y_min_heat"]
    # The floor takes the energy of a fall by 0.1.
    assert sweep["wall_y_min_heat"][0] == pytest.approx(-0.1 / 10, rel=1e-3)


MIXTURE = """t_end = 1
box.packing_fraction = 0.3
species = [{ name = "a", count = 20 }, { name = "b", count = 20 }]
analysis.transport = {}
"""


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"collisions.friction": 0.1}, "leaves out spin"),
        ({"collisions.tangential_restitution": 1}, "leaves out spin"),
        ({"collisions.viscoelastic": "{ restitution = 0.9, speed = 1 }"}, "inelastic collisions"),
        ({"collisions.extra_speed": 0.1}, "extra_speed adds energy"),
        ({"pair": '[{ species = ["a", "b"], restitution = 0.9 }]'}, "inelastic collisions"),
        ({"pair": '[{ species = ["a", "a"], friction = 0.1 }]'}, "leaves out spin"),
        ({"pair": '[{ species = ["b", "a"], extra_speed = 0.1 }]'}, "extra_speed adds energy"),
        ({"box.drag": 0.1}, "drag takes up"),
        ({"thermostat": '{ kind = "langevin", temperature = 1 }'}, "a thermostat changes"),
        ({"species.0.spin": 1}, "leaves out spin"),
    ],
)
def test_transport_refuses_what_breaks_its_conservation_laws(carom, settings, reason):
    assert reason in carom("run", carom.write(MIXTURE), settings=settings, status=2).stderr


def test_transport_takes_materials_that_are_smooth_and_elastic(carom):
    plain = carom.results(MIXTURE, {"t_end": 20})
    listed = carom.results(MIXTURE, {"t_end": 20, "pair": '[{ species = ["a", "b"], restitution = 1 }]'})
    for curve in ("shear", "bulk", "heat"):
        np.testing.assert_allclose(listed[f"analysis/transport/{curve}"], plain[f"analysis/transport/{curve}"])


def test_contacts_refuse_a_stage_in_which_balls_may_sleep(carom):
    name = carom.write(RESTING + "t_end = 1\ncollisions.sleep = true\nanalysis.contacts = {}")
    assert "sleeping balls have none" in carom("run", name, status=2).stderr


def test_the_force_of_a_rough_contact_is_the_net_one(carom):
    # A superball hops on the floor, and reverses its slip each time. Those impulses are over twice the normal ones, and
    # cancel, so that the floor bears just the weight.
    results = carom.results("""t_end = 3
        box = { size = [4, 4], boundary = "walls", gravity = [0, -1] }
        start.temperature = 0
        species = [{ positions = [[2, 0.500001]], velocity = [0.01, 0], mass = 3 }]
        collisions.wall_tangential_restitution = 1
        analysis.contacts = {}""")
    assert results["analysis/contacts/mean_force"] == pytest.approx(3, rel=0.005)


def test_drag_adds_nothing_to_the_force_of_a_contact(carom):
    results = carom.results("""t_end = 1
        box = { size = [1.002, 1.003], boundary = "walls", drag = 1 }
        start.temperature = 0
        species = [{ positions = [[0.501, 0.501]], velocity = [1, 1] }]
        output.events = true
        analysis.contacts.window = 1e6""")
    count = results["parameters/events_committed"]
    times, walls, velocities = (results[f"events/{name}"][:count] for name in ("time", "partner", "velocity"))
    forces = [2 * abs(velocities[walls == wall, wall // 2]).sum() / times[-1] for wall in range(4)]
    np.testing.assert_allclose(results["analysis/contacts/force"][:4], forces, rtol=1e-9)


@pytest.mark.parametrize(
    ("settings", "free_time"),
    [
        # The gas is so dilute that the friction, and not the collisions, ends a flight.
        ({"thermostat": '{ kind = "langevin", temperature = 1, rate = 50 }'}, 1 / 50),
        ({"box.drag": 50}, 1 / 50),
        # It heats up to T = 21 Delta^2, and dilute disks collide at the rate 8 phi sqrt(T / pi).
        ({"collisions": "{ restitution = 0.8, extra_speed = 10 }"}, 1 / (8 * 0.01 * (2100 / np.pi) ** 0.5)),
    ],
)
def test_the_first_lag_follows_the_time_in_which_velocities_change(carom, settings, free_time):
    text = "t_end = 10\nbox.packing_fraction = 0.01\nspecies.count = 20\nanalysis.vacf = {}"
    lags = carom.results(text, settings)["analysis/vacf/time"]
    assert lags[1] == pytest.approx(free_time / 16, rel=0.3)


@pytest.mark.parametrize(
    "text",
    [FLUID.replace("t_end = 4", "t_end = 100") + "box.drag = 20", RESTING + "t_end = 100\ncollisions.sleep = true"],
    ids=["stopped by drag", "asleep"],
)
def test_a_system_that_comes_to_a_stop_has_no_diffusion(carom, text):
    results = carom.results(text, {f"analysis.{name}": {} for name in ("msd", "vacf", "scattering", "speeds", "field")})
    assert np.isnan(results["analysis/msd/diffusion"])
    assert not results["final_state/velocity"].any()
    speeds = results["analysis/speeds/speed"]
    assert results["analysis/speeds/value"].sum() * (speeds[1] - speeds[0]) == pytest.approx(1)
