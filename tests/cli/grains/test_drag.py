"""Uniform drag, which is the motion without drag on the clock s = (1 - exp(-gamma t)) / gamma."""

import numpy as np
import pytest
from grain_runs import (
    KICK,
    PAIR,
    REDUCED,
    SI,
    WALL,
    Run,
    arrivals,
    assert_estimate,
    assert_material,
    contacts,
    dot,
    head_on_restitutions,
    norm,
)

FLUID = "box = { dimensions = 3, packing_fraction = 0.2 }\nspecies.count = 300\n"
CHANNEL = """measure_from = 0
box = { size = [12, 7], boundary = ["periodic", "walls"], drag = 0.05 }
species = [{ count = 20 }, { count = 10, radius = 0.4, mass = 3 }]
output = { events = true, frame_interval = 0.5 }
"""


def rough_room(dimensions, units):
    return f"""box.size = {units.lengths(*([16, 16] if dimensions == 2 else [8, 8, 8]))}
        box.boundary = {["periodic"] * (dimensions - 1) + ["walls"]}
        species = [{{ {units.grain}, count = 80, temperature = {units.energy} }}]
        obstacle = [{{ shape = "ball", center = {units.lengths(*[4] * dimensions)}, radius = {units.length} }}]
        collisions = {{ restitution = 0.9, friction = 0.3, wall_friction = 0.5, elastic_speed = 0 }}
        output.events = true
        """


@pytest.mark.parametrize(("dimensions", "units"), [(2, REDUCED), (3, SI)])
def test_drag_is_the_same_motion_on_a_slower_clock(carom, dimensions, units):
    drag, times = 0.25 / units.time, np.array([1, 3, 12]) * units.time
    clock = -np.expm1(-drag * times) / drag
    text = rough_room(dimensions, units)
    slowed = Run(carom, text, {"t_end": times[-1], "output.frame_times": times.tolist(), "box.drag": drag})
    free = Run(carom, text, {"t_end": clock[-1], "output.frame_times": clock.tolist()})

    # Each ball has a few collisions, which amplify rounding errors by a few decades.
    decay = np.exp(-drag * slowed.time)[:, None, None]
    np.testing.assert_allclose(slowed.unwrapped, free.unwrapped, rtol=0, atol=1e-8 * units.length)
    np.testing.assert_allclose(slowed.frames("velocity") / decay, free.frames("velocity"), atol=1e-8 * units.speed)
    np.testing.assert_allclose(slowed.spins / decay, free.spins, rtol=0, atol=1e-8 / units.time)
    assert len(free.log["time"]) > 100
    np.testing.assert_allclose(-np.expm1(-drag * slowed.log["time"]) / drag, free.log["time"], rtol=1e-8)
    for name in ("velocity", "angular_velocity"):
        expected = free.log[name] * np.exp(-drag * slowed.log["time"])[:, None]
        np.testing.assert_allclose(slowed.log[name], expected, rtol=0, atol=1e-8 * abs(expected).max())


@pytest.mark.parametrize("t_end", [200, 1e4, 1e12])
def test_a_system_with_drag_stops_for_good_where_the_free_one_is_at_the_time_one_over_gamma(carom, t_end):
    text = rough_room(2, REDUCED)
    stopped, free = Run(carom, text, {"t_end": t_end, "box.drag": 0.25}), Run(carom, text, {"t_end": 4})
    np.testing.assert_allclose(stopped.unwrapped[-1], free.unwrapped[-1], rtol=0, atol=1e-8)
    assert stopped.summary["collisions"] == free.summary["collisions"]
    assert abs(stopped.frames("velocity")[-1]).max() < 1e-20
    assert abs(stopped.spins[-1]).max() < 1e-20


def test_a_thermostat_revives_a_system_that_has_stopped(carom):
    stages = """stage = [{ duration = 1e4 },
        { duration = 30, set = { "box.drag" = 0, thermostat = { temperature = 2, rate = 2 }, measure_from = 5 } }]"""
    assert_estimate(carom.summary(FLUID + stages, {"box.drag": 1})["mean_temperature"], 2, rel=0.05)


def test_the_mean_temperature_and_pressure_under_drag_are_exact(carom):
    text = "t_end = 8\nmeasure_from = 0\noutput = { events = true, frame_interval = 2 }\n" + FLUID
    run = Run(carom, text, {"box.drag": 0.3})
    np.testing.assert_allclose(run.observable("temperature"), np.exp(-0.6 * run.time), rtol=1e-12)
    temperature = -np.diff(np.exp(-0.6 * run.time)) / (0.6 * 2)
    assert run.summary["mean_temperature"]["mean"] == pytest.approx(temperature.mean(), rel=1e-10)

    hits = contacts(run, drag=0.3)
    virial = np.histogram(hits.time, run.time, weights=dot(hits.impulse, hits.separation))[0] / (3 * 2)
    pressure = (300 * temperature + virial) / run.volume
    np.testing.assert_allclose(run.observable("pressure")[1:], pressure, rtol=1e-9)
    assert run.summary["pressure"]["mean"] == pytest.approx(pressure.mean(), rel=1e-9)
    assert run.summary["energy_drift"] is None


def assert_that_drag_takes_the_heat_of_the_walls(run, drag):
    """Drag takes kinetic energy at the rate 2 gamma K, and a channel's conserved momentum starts at zero."""
    summary, energy = run.summary, run.observable("kinetic_energy")
    heat = sum(wall["mean"] for wall in summary["heat_by_wall"].values())
    freedoms = round(2 * energy[0] / run.observable("temperature")[0])
    lost = drag * freedoms * summary["mean_temperature"]["mean"]
    assert heat == pytest.approx(lost + (energy[-1] - energy[0]) / summary["time"], rel=1e-9)


def assert_that_flights_are_damped_and_never_overlap(run, drag):
    np.testing.assert_allclose(arrivals(run, drag=drag).position[:, 0], run.log["position"], rtol=0, atol=1e-9)
    position, (first, second) = run.frames("position"), np.triu_indices(run.count, 1)
    offset = position[:, first] - position[:, second]
    offset[..., 0] -= run.sides[0] * np.round(offset[..., 0] / run.sides[0])
    assert (norm(offset) - run.radius[first] - run.radius[second]).min() > -1e-9


def test_a_thermal_wall_keeps_its_temperature_under_drag(carom):
    run = Run(
        carom, CHANNEL + 't_end = 600\nwall = [{ side = "y-", temperature = 3 }, { side = "y+", temperature = 3 }]'
    )
    assert_that_flights_are_damped_and_never_overlap(run, 0.05)
    assert_that_drag_takes_the_heat_of_the_walls(run, 0.05)
    hits = contacts(run, drag=0.05)
    walls = hits[hits.kind == WALL]
    # The energy of the normal motion is exponentially distributed, with the mean T.
    energy = walls.parting**2 / walls.inverse_mass[:, 0] / 2
    for part in np.array_split(energy, 2):
        assert len(part) > 1000
        assert part.mean() == pytest.approx(3, rel=4 / np.sqrt(len(part)))


def test_a_vibrating_wall_keeps_its_own_time_under_drag(carom):
    run = Run(carom, CHANNEL + 't_end = 200\nwall = [{ side = "y-", amplitude = 0.3, frequency = 0.6 }]')
    assert_that_flights_are_damped_and_never_overlap(run, 0.05)
    assert_that_drag_takes_the_heat_of_the_walls(run, 0.05)
    omega = 2 * np.pi * 0.6
    assert (run.frames("position")[..., 1] - run.radius - 0.3 * np.sin(omega * run.time)[:, None]).min() > -1e-9

    hits = contacts(run, drag=0.05)
    floor = (hits.kind == WALL) & (hits.partner == 2)
    assert (hits.time[floor] > 150).sum() > 100
    height = run.log["position"][run.log["kind"] <= WALL][floor, 1] - run.radius[hits.particle[floor]]
    np.testing.assert_allclose(height, 0.3 * np.sin(omega * hits.time[floor]), rtol=0, atol=1e-9)
    wall_speed = 0.3 * omega * np.cos(omega * hits.time[floor])
    np.testing.assert_allclose(hits.parting[floor], hits.meeting[floor] + 2 * wall_speed, rtol=0, atol=1e-9)


def test_andersens_thermostat_balances_drag(carom):
    text = FLUID + "t_end = 120\nmeasure_from = 5\nthermostat = { temperature = 2, rate = 3 }"
    # dT/dt = rate (2 - T) - 2 gamma T.
    assert_estimate(carom.summary(text, {"box.drag": 0.5})["mean_temperature"], 2 * 3 / (3 + 1), rel=0.015)


def test_langevins_thermostat_balances_drag(carom):
    text = FLUID + 't_end = 80\nmeasure_from = 5\nthermostat = { kind = "langevin", temperature = 2, rate = 1.5 }'
    # dT/dt = 1.9 rate (2 - T) - 2 gamma T, since each kick keeps 0.9 of the velocity.
    assert_estimate(carom.summary(text, {"box.drag": 0.5})["mean_temperature"], 2 * 2.85 / (2.85 + 1), rel=0.02)


def test_kicks_keep_their_rate_under_drag(carom):
    run = Run(carom, CHANNEL + "t_end = 100\nthermostat = { temperature = 2, rate = 1 }", {"box.drag": 2})
    assert_that_flights_are_damped_and_never_overlap(run, 2)
    counts = np.histogram(run.log["time"][run.log["kind"] == KICK], [0, 50, 100])[0]
    assert counts == pytest.approx([1500, 1500], abs=4 * np.sqrt(1500))


def test_rescaling_makes_an_exact_sawtooth_under_drag(carom):
    text = FLUID + 't_end = 10\nmeasure_from = 0\nthermostat = { kind = "rescale", temperature = 2, rate = 2 }'
    mean = carom.summary(text, {"box.drag": 0.7})["mean_temperature"]["mean"]
    assert mean == pytest.approx(2 * -np.expm1(-0.7) / 0.7, rel=1e-10)


def test_the_kick_of_the_delta_model_is_a_true_speed_under_drag(carom):
    run = Run(carom, CHANNEL + "t_end = 200\ncollisions = { restitution = 0.8, extra_speed = 0.3 }")
    assert_that_flights_are_damped_and_never_overlap(run, 0.05)
    hits = contacts(run, drag=0.05)
    assert_material(hits[(hits.kind == PAIR) & (hits.time > 100)], 0.8, extra_speed=0.3, least=500)


def test_viscoelastic_restitution_follows_the_true_speed_under_drag(carom):
    law = "viscoelastic = { restitution = 0.95, speed = 1 }"
    run = Run(carom, CHANNEL + f"t_end = 60\ncollisions = {{ {law}, wall_{law}, elastic_speed = 0 }}")
    hits = contacts(run, drag=0.05)
    assert hits.time[-1] > 40
    assert_material(hits, head_on_restitutions(carom, hits.meeting, law), least=200)


def test_drag_does_not_act_while_radii_grow(carom):
    text = """box = { size = [20, 20], drag = 1 }
        species = [{ count = 50, spin = 2 }]
        stage = [{ growth_rate = 0.05, duration = 4 }, { duration = 1 }]
        output.frame_interval = 0"""
    run = Run(carom, text)
    np.testing.assert_allclose(run.spins[:, 0, 2], [2, 2, 2 / np.e], rtol=1e-12)
    np.testing.assert_allclose(run.observable("temperature"), [1, 1, np.exp(-2)], rtol=1e-9)


@pytest.mark.parametrize("drag", [0.1, 100])
def test_rescaling_holds_its_temperature_against_drag_by_default(carom, drag):
    text = f"""t_end = {2 / drag}
        box = {{ packing_fraction = 0.3, drag = {drag} }}
        species = [{{ count = 20 }}]
        thermostat.kind = "rescale"
        """
    assert carom.summary(text)["mean_temperature"]["mean"] == pytest.approx(1, rel=0.006)
