"""Lees-Edwards shear, against exact balances, kinetic theory and DynamO's published test."""

import numpy as np
import pytest

SPHERES = """box = { dimensions = 3, packing_fraction = 0.2617993878, shear_rate = 1 }
species.count = 1372
collisions.restitution = 0.9
"""


def series(data, name):
    return data[f"observables/{name}/value"]


def frames(data, field):
    return data[f"particles/trajectory/{field}/value"]


def test_two_disks_meet_across_the_sliding_side(carom):
    # The image of the upper disk lies 0.6 below the lower one, and comes from the right at 10 x 0.2.
    data = carom.results("""t_end = 2
        box = { size = [20, 10], shear_rate = 0.2 }
        species = { positions = [[5, 0.3], [8, 9.7]], temperature = 0 }
        output.events = true""")
    assert data["events/time"][0] == pytest.approx((3 - 0.8) / 2, rel=1e-12)
    normal = np.array([-0.8, 0.6, 0])
    np.testing.assert_allclose(data["events/velocity"][0], 2 * 0.8 * normal, atol=1e-12)
    np.testing.assert_allclose(data["events/partner_velocity"][0], -2 * 0.8 * normal, atol=1e-12)


@pytest.mark.parametrize("box", ["size = [9, 10, 8]", "size = [14, 60]", "size = [90, 9]"])
@pytest.mark.parametrize("rate", [0.4, -0.4])
def test_the_stress_does_exactly_the_work_that_elastic_balls_gain(carom, box, rate):
    data = carom.results(f"t_end = 12\nbox = {{ {box}, shear_rate = {rate} }}\nspecies.count = 300")
    edges, time = frames(data, "box/edges"), data["observables/collisions/time"]
    sides = np.diag(edges[0])
    about_flow = frames(data, "velocity").copy()
    about_flow[..., 0] -= rate * (frames(data, "position")[..., 1] - sides[1] / 2)
    energy = (about_flow**2).sum(axis=(1, 2)) / 2
    np.testing.assert_allclose(series(data, "kinetic_energy"), energy, rtol=1e-11)
    work = -rate * sides.prod() * series(data, "pressure_xy")[1:] * np.diff(time)
    np.testing.assert_allclose(np.diff(energy), work, rtol=0, atol=1e-10 * energy[-1])
    assert series(data, "temperature")[0] == pytest.approx(1, rel=1e-12)
    assert energy[-1] > 1.3 * energy[0]
    slid = (edges[:, 1, 0] - rate * sides[1] * time) / sides[0]
    np.testing.assert_allclose(slid, slid.round(), atol=1e-11)


def test_collisions_take_the_rest_of_the_work(carom):
    text = "t_end = 5\nbox = { size = [20, 20], shear_rate = 0.5 }\nspecies.count = 150\noutput.events = true\n"
    data = carom.results(text + "collisions = { restitution = 0.8, elastic_speed = 0 }")
    velocity = frames(data, "velocity")[0].copy()
    lost = 0
    columns = (
        data[f"events/{name}"][: data["parameters/events_committed"]]
        for name in ("particle", "velocity", "partner", "partner_velocity")
    )
    for one, after, other, other_after in zip(*columns, strict=True):
        # The impulse is (1 + e) g / 2, and the loss (1 - e^2) g^2 / 4.
        lost += ((after - velocity[one]) ** 2).sum() * (1 - 0.8) / (1 + 0.8)
        velocity[one], velocity[other] = after, other_after
    work = -0.5 * 400 * (series(data, "pressure_xy")[1:] * np.diff(data["observables/collisions/time"])).sum()
    energy = series(data, "kinetic_energy")
    assert lost > 0.3 * energy[0]
    assert energy[-1] - energy[0] == pytest.approx(work - lost, abs=1e-9 * energy[0])


def test_the_steady_state_is_that_of_dynamo_and_of_enskogs_equation(carom):
    summary = carom.summary("t_end = 400\n" + SPHERES)
    assert summary["mean_free_time"]["mean"] == pytest.approx(0.1132, rel=0.01)
    assert summary["mean_temperature"]["mean"] == pytest.approx(1.308, rel=0.05)
    assert summary["pressure_tensor"]["mean"][0][1] / 0.5 == pytest.approx(-1.179, rel=0.05)
    assert summary["shear_viscosity"]["mean"] == -summary["pressure_tensor"]["mean"][0][1]
    assert 0 < summary["shear_viscosity"]["error"] < 0.01


def test_the_steady_state_scales_to_si_units(carom):
    length, mass, rate = 1e-3, 1.3e-6, 50
    summary = carom.summary(f"""t_end = {150 / rate}
        box = {{ dimensions = 3, packing_fraction = 0.2617993878, shear_rate = {rate} }}
        species = {{ count = 500, radius = {length / 2}, mass = {mass} }}
        start.temperature = {1e-3 * mass * (length * rate) ** 2}
        collisions.restitution = 0.9""")
    assert summary["mean_temperature"]["mean"] / (mass * (length * rate) ** 2) == pytest.approx(1.308, rel=0.05)


def test_slow_shear_gives_the_viscosity_of_equilibrium(carom):
    fluid = "box = { dimensions = 3, packing_fraction = 0.2617993878 }\nspecies.count = 256\noutput.fields = []\n"
    sheared = carom.summary(f't_end = 1500\nthermostat.kind = "rescale"\n{fluid}', {"box.shear_rate": 0.2})
    at_rest = carom.summary(f"t_end = 3000\nanalysis.transport = {{}}\n{fluid}")
    assert sheared["mean_temperature"]["mean"] == pytest.approx(1, rel=0.03)
    assert sheared["shear_viscosity"]["mean"] == pytest.approx(at_rest["viscosity"]["mean"], rel=0.1)
    assert sheared["shear_viscosity"]["mean"] == pytest.approx(0.551, rel=0.1)  # Enskog's value


@pytest.mark.parametrize("kind", ["andersen", "langevin", "rescale"])
def test_a_thermostat_acts_about_the_flow(carom, kind):
    # The flow reaches 7.5, so a thermostat at rest would hold nothing like this temperature, and flatten the flow.
    data = carom.results(f"""t_end = 30
        box = {{ size = [10, 300], shear_rate = 0.05 }}
        species.count = 1000
        thermostat = {{ kind = "{kind}", temperature = 2, rate = 1 }}""")
    assert series(data, "temperature")[30:].mean() == pytest.approx(2, rel=0.03)
    slope = np.polyfit(frames(data, "position")[-1, :, 1], frames(data, "velocity")[-1, :, 0], 1)[0]
    assert slope == pytest.approx(0.05, rel=0.05)


def test_a_stage_starts_and_stops_the_flow_without_heating_it(carom):
    data = carom.results("""box.size = [20, 200]
        species.count = 1000
        stage = [{ duration = 1 }, { duration = 1, set.box.shear_rate = 0.03 },
                 { duration = 5, set.box.shear_rate = 0 }]""")
    np.testing.assert_allclose(series(data, "temperature"), 1, rtol=0.01)
    assert frames(data, "box/edges")[-1, 1, 0] == pytest.approx(6)
    at_rest = series(data, "kinetic_energy")[series(data, "stage") == 2]
    np.testing.assert_allclose(at_rest, at_rest[0], rtol=1e-12)


def test_rough_balls_turn_with_the_flow(carom):
    data = carom.results("t_end = 60\n" + SPHERES + "collisions.tangential_restitution = 0.8")
    np.testing.assert_allclose(frames(data, "angular_velocity")[30:].mean(axis=(0, 1)), [0, 0, -0.5], atol=0.04)


def test_shear_that_jams_the_balls_ends_the_run(carom):
    name = carom.write("""t_end = 100
        box = { packing_fraction = 0.83, shear_rate = 0.1 }
        species = [{ count = 30 }, { count = 30, radius = 0.7 }]
        collisions = { restitution = 0.8, friction = 0.5 }""")
    assert "shear has jammed the balls at t = " in carom("run", name, status=1).stderr


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"box.boundary": '["walls", "periodic"]'}, "walls along x, across the flow"),
        ({"box.boundary": '["periodic", "walls"]'}, "walls along y"),
        ({"box.gravity": "[0, -1]"}, "gravity"),
        ({"box.drag": 1}, "drag"),
        ({"obstacle": '[{ shape = "ball", center = [3, 3], radius = 1 }]'}, "obstacles"),
    ],
)
def test_shear_that_has_no_meaning_is_refused(carom, settings, cause):
    message = carom("run", "gas.toml", settings={"box.shear_rate": 1} | settings, status=2).stderr
    assert "box.shear_rate" in message
    assert cause in message
