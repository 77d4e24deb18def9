"""Walls and obstacles that absorb, and sources, against kinetic theory and Beverloo's law."""

import numpy as np
import pytest

BY_WALL, BY_OBSTACLE, INSERTED = 7, 8, 9

RAIN = """t_end = 40
box = { size = [20, 20], boundary = "walls", gravity = [0, -1] }
species = [{ count = 0, radius.uniform = [0.2, 0.4], density = 2, temperature = 0 }]
wall = [{ side = "y-", absorbs = true }]
source = [{ region = { from = [0, 15], to = [20, 20] }, rate = 5 }]
"""


def events(data, kind):
    rows = data["parameters/events_committed"]
    chosen = data["events/kind"][:rows] == kind
    names = ("time", "particle", "partner", "position", "velocity")
    return {name: data[f"events/{name}"][:rows][chosen] for name in names}


def test_a_sink_records_who_left_and_when(carom):
    summary = carom.summary("""t_end = 10
        box = { size = [10, 10], boundary = "walls" }
        species = { positions = [[2, 2], [7, 5], [2, 8]], temperature = 0, velocity = [1, 0] }
        wall = [{ side = "x+", absorbs = true }]
        obstacle = [{ shape = "ball", center = [6, 8], radius = 0.5, absorbs = true }]""")
    assert (summary["particles"], summary["absorbed"], summary["packing_fraction"]) == (0, 3, 0)
    data = carom.datasets(summary["output"])
    by_wall, by_obstacle = events(data, BY_WALL), events(data, BY_OBSTACLE)
    assert (by_wall["particle"].tolist(), by_wall["time"].tolist()) == ([1, 0], [2.5, 7.5])
    assert (by_obstacle["particle"].tolist(), by_obstacle["time"].tolist()) == ([2], [3])
    assert by_obstacle["position"].tolist() == [[5, 8, 0]]
    assert by_obstacle["velocity"].tolist() == [[1, 0, 0]]


@pytest.mark.parametrize("dimensions", [2, 3])
def test_effusion_has_the_rate_and_the_energy_of_kinetic_theory(carom, dimensions):
    # The balls pass through each other, so the gas is ideal, and thermal walls keep it Maxwellian. The hole is a ball
    # that absorbs, and what it takes is put back.
    count, side, reach = 400, 40, 0.2 if dimensions == 2 else 1.5
    walls = ", ".join(f'{{ side = "{axis}{end}", temperature = 1 }}' for axis in "xyz"[:dimensions] for end in "-+")
    summary = carom.summary(f"""t_end = 60000
        box = {{ size = {[side] * dimensions}, boundary = "walls" }}
        species = {{ count = {count}, radius = {reach / 2}, mass = 2 }}
        collisions.contact = [[0, 0, 0]]
        wall = [{walls}]
        obstacle = [{{ shape = "ball", center = {[side / 2] * dimensions}, radius = {reach / 2}, absorbs = true }}]
        source = [{{ region = {{ from = {[0] * dimensions}, to = {[side] * dimensions} }}, recycle = true }}]
        output.fields = []""")
    area = 2 * np.pi * reach if dimensions == 2 else 4 * np.pi * reach**2
    density = count / (side - reach) ** dimensions
    assert summary["absorption_rate"]["mean"] == pytest.approx(density * area * np.sqrt(1 / (2 * np.pi * 2)), rel=0.04)
    left = events(carom.datasets(summary["output"]), BY_OBSTACLE)
    assert (left["velocity"] ** 2).sum(axis=1).mean() == pytest.approx((dimensions + 1) / 2, rel=0.04)


def test_the_built_in_gas_leaks_at_the_rate_of_its_hole(carom):
    summary = carom.json("run", "effusion")
    data = carom.datasets(summary["output"])
    number, temperature = (data[f"observables/{name}/value"] for name in ("particles", "temperature"))
    flux = number / 399.5**2 * np.sqrt(temperature / (2 * np.pi))
    expected = (4 - 0.5) * np.trapezoid(flux, data["observables/absorbed/time"])
    assert summary["absorbed"] == pytest.approx(expected, rel=0.08)
    # Each disk takes 3/2 T and has held T, so the temperature goes as the square root of the number.
    assert summary["temperature"] == pytest.approx(np.sqrt(summary["particles"] / 4000), rel=0.05)


def test_a_source_fills_an_empty_box_at_its_rate(carom):
    summary = carom.summary(RAIN)
    assert summary["inserted"] == 200 == summary["absorbed"] + summary["particles"]
    data = carom.datasets(summary["output"])
    came, left = events(data, INSERTED), events(data, BY_WALL)
    np.testing.assert_allclose(came["time"], np.arange(1, 201) / 5, rtol=0, atol=1e-9)
    assert came["particle"].tolist() == list(range(200))
    assert came["position"][:, 1].min() > 15.2
    # Most fall freely, and those have the speed of their fall.
    fall = came["position"][left["particle"], 1] - left["position"][:, 1]
    assert np.median(abs(left["time"] - came["time"][left["particle"]] - np.sqrt(2 * fall))) < 1e-12
    present = data["particles/trajectory/id/value"] >= 0
    radius, mass = (data[f"particles/trajectory/{name}/value"][present] for name in ("radius", "mass"))
    assert 0.2 <= radius.min() < 0.21
    assert 0.39 < radius.max() <= 0.4
    np.testing.assert_allclose(mass, 2 * np.pi * radius**2, rtol=1e-14)
    assert summary["absorption_rate"]["mean"] == pytest.approx(5, rel=0.05)


def test_stages_that_are_shorter_than_a_batch_do_not_starve_a_source(carom):
    stages = ", ".join(f"{{ duration = 0.02, set.collisions.restitution = {1 - k / 1000} }}" for k in range(25))
    summary = carom.summary(f"""box.size = [200, 200]
        species.count = 2048
        source = [{{ region = {{ from = [0, 0], to = [200, 200] }}, rate = 60 }}]
        output.frame_interval = 0
        stage = [{stages}]""")
    assert 30 - 4 <= summary["inserted"] <= 30


def test_the_mean_temperature_is_that_of_the_balls_that_are_there(carom):
    summary = carom.summary(RAIN, {"measure_from": 10, "output.frame_interval": 0.007})
    data = carom.datasets(summary["output"])
    late = data["observables/absorbed/time"] > 10
    energy, number = (data[f"observables/{name}/value"][late].mean() for name in ("kinetic_energy", "particles"))
    assert summary["mean_temperature"]["mean"] == pytest.approx(energy / number, rel=0.01)


def hopper_rate(carom, opening, count):
    """Of a flat-bottomed bin whose grains are put back a little above the bed. A fast guard makes that bed cheap."""
    top = 6 + count / 14
    return carom.summary(f"""t_end = 70
        measure_from = 20
        box = {{ size = [20, {top + 6}], boundary = "walls", gravity = [0, -1] }}
        species = {{ count = {count}, radius.uniform = [0.4, 0.6], region = {{ from = [0, 2], to = [20, {top}] }} }}
        start.temperature = 0.01
        obstacle = [{{ shape = "segment", from = [0, 2], to = [{10 - opening / 2}, 2] }},
                    {{ shape = "segment", from = [{10 + opening / 2}, 2], to = [20, 2] }}]
        wall = [{{ side = "y-", absorbs = true }}]
        source = [{{ region = {{ from = [0, {top}], to = [20, {top + 6}] }}, recycle = true }}]
        output.fields = []
        [collisions]
        restitution = 0.85
        friction = 0.3
        wall_restitution = 0.85
        wall_friction = 0.5
        elastic_speed = 0.15""")["absorption_rate"]["mean"]


def test_a_hopper_follows_beverloo_whatever_the_height_of_its_bed(carom):
    shallow, narrow, wide = hopper_rate(carom, 5, 300), hopper_rate(carom, 5, 550), hopper_rate(carom, 8, 550)
    assert shallow == pytest.approx(narrow, rel=0.1)
    assert np.log(wide / narrow) / np.log((8 - 1.4) / (5 - 1.4)) == pytest.approx(1.5, abs=0.2)


def test_a_thermal_obstacle_brings_the_gas_to_its_temperature(carom):
    summary = carom.summary("""t_end = 6000
        box.size = [16, 16]
        species.count = 60
        obstacle = [{ shape = "ball", center = [8, 8], radius = 4, temperature = 3 }]""")
    assert summary["mean_temperature"]["mean"] == pytest.approx(3, rel=0.03)
    assert summary["energy_drift"] is None


@pytest.mark.parametrize(
    ("settings", "status", "cause"),
    [
        ({"source.0.region": "{ from = [0, 25], to = [20, 30] }"}, 2, "no room: a ball of radius"),
        ({"obstacle": '[{ shape = "plane", point = [0, 14], normal = [0, -1] }]'}, 2, "no room: obstacles leave"),
        ({"source.0.rate": 500}, 1, "has no room: at t = "),
        ({"source.0.recycle": "true", "wall": "[]", "species.0.count": 3}, 2, "nothing absorbs"),
        ({"source": "[{ region = { center = [5, 5], radius = 2 } }]", "species.0.count": 3}, 2, "give `rate`"),
    ],
)
def test_a_source_that_cannot_work_says_why(carom, settings, status, cause):
    assert cause in carom("run", carom.write(RAIN), settings=settings, status=status).stderr
