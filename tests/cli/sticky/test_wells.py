"""Wells, shoulders and steps, against exact results, published values and the event log."""

import numpy as np
import pytest
from sticky_runs import STEP_BOUNCE, STEP_IN, STEP_OUT, WELL, distances, events, frames, near, series

QUIET = "output.fields = []\n"


def fluid(density, count, dimensions=3):
    side = (count / density) ** (1 / dimensions)
    return f"box.size = {[side] * dimensions}\nspecies.count = {count}\n"


@pytest.mark.parametrize(
    ("depth", "kinds", "speeds"),
    [
        (3, [STEP_IN, 0, STEP_OUT], [-2, 2, 1]),
        (-0.75, [STEP_IN, 0, STEP_OUT], [-0.5, 0.5, 1]),
        (-2, [STEP_BOUNCE], [1]),
    ],
)
def test_two_disks_that_meet_head_on(carom, depth, kinds, speeds):
    data = carom.results(f"""t_end = 4
        box.size = [20, 20]
        species = [{{ positions = [[12, 5]], velocity = [-1, 0] }}, {{ positions = [[8, 5]], velocity = [1, 0] }}]
        start.temperature = 0
        collisions.well.depth = {depth}
        output.events = true""")
    log = events(data)
    assert log["kind"].tolist() == kinds
    assert log["time"][0] == pytest.approx(1.25, rel=1e-14)
    np.testing.assert_allclose(log["velocity"][:, 0], speeds, rtol=1e-14)
    np.testing.assert_allclose(series(data, "total_energy"), 1, rtol=1e-14)


def test_the_liquid_has_the_published_pressure_and_energy(carom):
    summary = carom.summary("t_end = 900\nthermostat.temperature = 2\n" + fluid(0.668482, 500) + WELL + QUIET)
    assert summary["compressibility"]["mean"] == pytest.approx(2.7034, rel=0.01)
    assert summary["pair_energy"]["mean"] == pytest.approx(-4.9459, rel=0.002)


def test_the_vapour_has_the_energy_of_monte_carlo_in_si_units(carom):
    diameter, depth, mass = 3.4e-10, 1.65e-21, 6.6e-26
    side, period = diameter * 5000 ** (1 / 3), diameter * (mass / depth) ** 0.5
    summary = carom.summary(f"""t_end = {1000 * period}
        box.size = {[side] * 3}
        species = {{ count = 500, radius = {diameter / 2}, mass = {mass} }}
        collisions.well.depth = {depth}
        thermostat.temperature = {2 * depth}
        {QUIET}""")
    assert summary["pair_energy"]["mean"] / depth == pytest.approx(-0.787, abs=0.004)


@pytest.mark.parametrize(("dimensions", "depth"), [(3, 1), (2, 1), (3, -1)])
def test_two_balls_have_the_second_virial_coefficient_and_share_their_time_by_volume(carom, dimensions, depth):
    text = f"t_end = 4e5\nbox.size = {[4] * dimensions}\nspecies.count = 2\ncollisions.well.depth = {depth}\n"
    summary = carom.summary(text + "thermostat = { temperature = 1, rate = 0.3 }")
    core, volume = 2 * np.pi / 3 if dimensions == 3 else np.pi / 2, 4**dimensions
    second_virial = core * (1 - (1.5**dimensions - 1) * np.expm1(depth))
    # The partition function of two balls is exactly V (V - 2 B2).
    assert near((1 + volume / (volume - 2 * second_virial)) / 2, summary["compressibility"], 0.003)
    share = 2 * core * (1.5**dimensions - 1) * np.exp(depth) / (volume - 2 * second_virial)
    assert (dimensions, depth) != (3, 1) or share == pytest.approx(0.351634, abs=1e-6)
    assert near(-depth * share / 2, summary["pair_energy"], 0.002)


@pytest.mark.parametrize("density", [0.05, 0.7])
def test_the_share_of_climbs_that_succeed_is_boltzmanns_factor(carom, density):
    text = (
        f"t_end = {2.5 / density**2:.0f}\nthermostat.temperature = 1.5\nstart.temperature = 1.5\noutput.events = true\n"
    )
    kinds = np.bincount(events(carom.results(text + fluid(density, 256) + WELL + QUIET))["kind"])
    assert kinds[STEP_OUT] / (kinds[STEP_OUT] + kinds[STEP_BOUNCE]) == pytest.approx(np.exp(-1 / 1.5), rel=0.02)


def test_each_pair_of_species_has_its_own_steps_around_its_own_contact_distance(carom):
    data = carom.results("""t_end = 20
        box = { dimensions = 3, packing_fraction = 0.25 }
        species = [{ name = "a", count = 60, radius.uniform = [0.3, 0.5] }, { name = "b", count = 40, mass = 5 },
                   { name = "c", count = 30, radius = 0.7 }]
        collisions.steps = [[1.8, 0.3], [1.4, -1], [1.1, 2]]
        pair = [{ species = ["a", "b"], well = { range = 1.3, depth = 2 } }, { species = ["c", "c"], steps = [] }]""")
    first, second = np.triu_indices(130, 1)
    radius, species = data["particles/trajectory/radius"], data["particles/trajectory/species"]
    reduced = distances(data, first, second) / (radius[first] + radius[second])
    energy = np.select([reduced < 1.1, reduced < 1.4, reduced < 1.8], [2, -1, 0.3])
    pair = 3 * species[first] + species[second]
    energy = np.select([pair == 1, pair == 8], [-2.0 * (reduced < 1.3), 0], energy)
    assert reduced.min() > 1 - 1e-9
    np.testing.assert_allclose(series(data, "potential_energy"), energy.sum(axis=1), atol=1e-9)
    np.testing.assert_allclose(series(data, "total_energy"), series(data, "total_energy")[0], rtol=1e-12)


def test_energy_does_not_drift_in_ten_million_events(carom):
    summary = carom.summary(f"""t_end = 950
        box = {{ dimensions = 3, packing_fraction = 0.3 }}
        species = [{{ count = 200, chain.length = 10 }}, {{ count = 300, radius = 0.4, mass = 7 }}]
        collisions.steps = [[1.7, 0.4], [1.3, -0.8]]
        start.temperature = 2
        {QUIET}""")
    assert summary["collisions"] + summary["step_events"] > 1e7
    assert abs(summary["energy_drift"]) < 1e-10


def test_the_pressure_of_each_frame_is_the_sum_over_the_event_log(carom):
    data = carom.results("t_end = 3\noutput = { events = true, frame_interval = 1 }\n" + fluid(0.4, 100) + WELL)
    log, side = events(data), frames(data, "box/edges")[0, 0, 0]
    velocity, kinetic, virial, earlier = frames(data, "velocity")[0].copy(), 0, 0, 0
    for row, (one, other) in enumerate(zip(log["particle"], log["partner"], strict=True)):
        apart = log["position"][row] - log["partner_position"][row]
        kinetic += velocity.T @ velocity * (log["time"][row] - earlier)
        virial += np.outer(log["velocity"][row] - velocity[one], apart - side * np.round(apart / side))
        velocity[one], velocity[other], earlier = log["velocity"][row], log["partner_velocity"][row], log["time"][row]
    kinetic += velocity.T @ velocity * (3 - earlier)
    # The centre of mass is at rest, and the canonical pressure counts its share too.
    stress = kinetic * 100 / 99 + virial
    assert series(data, "step_events")[-1] == np.count_nonzero(log["kind"]) > 2 * series(data, "collisions")[-1]
    for name, entry in (("xx", stress[0, 0]), ("yz", stress[1, 2])):
        assert series(data, f"pressure_{name}")[1:].sum() * side**3 == pytest.approx(entry, rel=1e-9)


def test_the_conductivity_at_rest_is_that_between_two_thermal_walls(carom):
    liquid = "box.dimensions = 3\nbox.packing_fraction = 0.2\nstart.temperature = 2\n" + WELL + QUIET
    at_rest = carom.summary(f"""{liquid}species.count = 108
        stage = [{{ duration = 50, set.thermostat.kind = "rescale" }},
                 {{ duration = 4000, set.thermostat.kind = "none", set.analysis.transport = {{}} }}]""")
    settings = {"box.size": [1, 1, 4], "box.boundary": '["periodic", "periodic", "walls"]', "measure_from": 200}
    data = carom.results(
        f"""t_end = 1500\n{liquid}species.count = 300
        wall = [{{ side = "z-", temperature = 2.6 }}, {{ side = "z+", temperature = 1.6 }}]
        analysis = {{ interval = 0.5, profile.bins = 10 }}""",
        settings,
    )
    slope = np.polyfit(data["analysis/profile/position"][2:8], data["analysis/profile/temperature"][2:8], 1)[0]
    flux = series(data, "wall_z_min_heat")[15:].mean() / frames(data, "box/edges")[0, 0, 0] ** 2
    assert at_rest["thermal_conductivity"]["mean"] == pytest.approx(-flux / slope, rel=0.15)


def test_the_stress_of_steps_does_the_work_of_shear(carom):
    data = carom.results("t_end = 10\nbox = { size = [9, 10, 8], shear_rate = 0.3 }\nspecies.count = 300\n" + WELL)
    work = -0.3 * 720 * series(data, "pressure_xy")[1:] * np.diff(data["observables/collisions/time"])
    np.testing.assert_allclose(np.diff(series(data, "total_energy")), work, rtol=0, atol=1e-8)
    assert work.sum() > 100


def test_the_built_in_vapour_condenses(carom):
    sizes = carom.datasets(carom.json("run", "condensation")["output"])["analysis/clusters/mean_size"]
    assert sizes[np.isfinite(sizes)][-1] > 10 * sizes[0]


def test_wells_grow_with_the_radii(carom):
    grown = "start.temperature = 2\nthermostat = {}\n" + WELL + QUIET + fluid(0.2, 256)
    summary = carom.summary(
        grown + "stage = [{ growth_rate = 0.02, until.packing_fraction = 0.35 }, { duration = 200 }]"
    )
    assert summary["pair_energy"]["mean"] == pytest.approx(-4.9459, rel=0.005)
