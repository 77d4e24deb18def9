"""Gravity along a periodic axis, and walls that slide, travel or bear a pressure."""

import re

import numpy as np
import pytest


def series(data, name):
    return data[f"observables/{name}/value"]


def frames(data, field):
    return data[f"particles/trajectory/{field}/value"]


def assert_bears(summary, side, pressure):
    borne = summary["pressure_by_wall"][side]
    assert borne["error"] < 0.02 * pressure
    assert borne["mean"] == pytest.approx(pressure, abs=3 * borne["error"])


def test_a_smooth_channel_falls_freely_and_stays_as_warm(carom):
    summary = carom.summary("""t_end = 100
        box = { size = [20, 20], boundary = ["periodic", "walls"], gravity = [0.3, 0] }
        species.count = 150""")
    assert summary["momentum"][0] == pytest.approx(150 * 0.3 * 100, rel=1e-11)
    assert summary["temperature"] == pytest.approx(1, rel=1e-9)
    assert summary["mean_temperature"]["mean"] == pytest.approx(1, rel=1e-9)
    assert abs(summary["energy_drift"]) < 1e-11


def test_the_bumps_of_a_steady_chute_bear_its_weight(carom):
    summary = carom.json("run", "chute")
    along = sum(force["mean"][0] for force in summary["force_by_obstacle"])
    assert along == pytest.approx(200 * 0.5, rel=0.05)
    assert summary["momentum"][0] > 200


def test_a_ball_rolls_down_a_periodic_slope(carom):
    data = carom.results("""t_end = 20
        box = { size = [3, 4], boundary = ["periodic", "walls"], gravity = [0.2, -1] }
        species = { positions = [[1, 0.5]], temperature = 0 }
        collisions = { wall_restitution = 0, wall_friction = 1, elastic_speed = 0.001 }""")
    assert frames(data, "velocity")[-1, 0, 0] == pytest.approx(20 * 0.2 / (1 + 1 / 2), rel=1e-3)


def test_a_rough_floor_that_slides_drags_a_ball_until_it_rolls(carom):
    text = """t_end = 2
        box = { size = [10, 4], boundary = ["periodic", "walls"] }
        species = { positions = [[1, 1]], temperature = 0, velocity = [0, -1] }
        wall = [{ side = "y-", velocity = [3, 0] }]"""
    assert carom.summary(text)["momentum"] == [0, 1]
    rough = carom.summary(text, {"wall.0.tangential_restitution": 0})
    assert rough["momentum"] == pytest.approx([3 * 0.5 / (1 + 0.5), 1], rel=1e-12)


def test_thermal_walls_that_slide_drive_couette_flow(carom):
    data = carom.results("""t_end = 1500
        box = { size = [20, 20], boundary = ["periodic", "walls"] }
        species.count = 200
        wall = [{ side = "y-", temperature = 1, velocity = [0.5, 0] },
                { side = "y+", temperature = 1, velocity = [2.5, 0] }]""")
    height, speed = frames(data, "position")[30:, :, 1].ravel(), frames(data, "velocity")[30:, :, 0].ravel()
    slope, middle = np.polyfit(height - 10, speed, 1)
    assert middle == pytest.approx(1.5, abs=0.08)
    # The gas slips by about a free path at each wall.
    assert 0.8 * 2 / 19 < slope < 2 / 19


@pytest.mark.parametrize("drag", [0, 0.1])
def test_a_ball_gains_twice_the_speed_of_the_wall(carom, drag):
    data = carom.results(f"""t_end = 9
        box = {{ size = [10, 4], boundary = "walls", drag = {drag} }}
        species = {{ positions = [[5.5, 2]], temperature = 0 }}
        wall = [{{ side = "x+", velocity = [-0.5, 0] }}]
        output.events = true""")
    assert data["events/time"][0] == pytest.approx(8, rel=1e-12)
    assert data["events/velocity"][0, 0] == pytest.approx(-1, rel=1e-12)
    assert frames(data, "box/edges")[-1, 0, 0] == pytest.approx(5.5, rel=1e-12)


def test_slow_compression_is_adiabatic(carom):
    # The centres have the width less a diameter, so Henderson's Z holds far from the walls alone; they are far apart.
    summary = carom.summary("""t_end = 2000
        box = { size = [200, 10], boundary = ["walls", "periodic"] }
        species.count = 400
        wall = [{ side = "x+", velocity = [-0.05, 0] }]""")
    assert summary["box_size"] == pytest.approx([100, 10], rel=1e-12)
    assert summary["packing_fraction"] == pytest.approx(400 * np.pi / 4 / 1000, rel=1e-12)
    fraction = np.geomspace(400 * np.pi / 4 / 1995, 400 * np.pi / 4 / 995, 200)
    compressibility = (1 + fraction**2 / 8) / (1 - fraction) ** 2
    assert np.log(summary["temperature"]) == pytest.approx(np.trapezoid(compressibility, np.log(fraction)), rel=0.01)


def test_the_work_of_a_wall_that_leaves_the_box_is_the_energy_that_the_gas_loses(carom):
    text = """t_end = 400
        measure_from = 0
        box = { size = [20, 20], boundary = "walls" }
        species.count = 200
        wall = [{ side = "x-", velocity = [-0.5, 0] }]"""
    summary = carom.summary(text)
    assert summary["box_size"] == pytest.approx([220, 20], rel=1e-12)
    assert 400 * summary["heat_by_wall"]["x-"]["mean"] == pytest.approx(summary["kinetic_energy"] - 200, rel=1e-10)
    assert summary["kinetic_energy"] < 40


@pytest.mark.parametrize(("pressure", "density", "has_error_bars"), [(1.6347, 0.502, False), (4.0087, 0.700, True)])
def test_a_wall_under_pressure_finds_the_density_of_that_pressure(carom, pressure, density, has_error_bars):
    summary = carom.summary(f"""t_end = 1000
        box = {{ size = [60, 6, 6], boundary = ["walls", "periodic", "periodic"] }}
        species.count = 512
        thermostat = {{ temperature = 1, rate = 0.2 }}
        wall = [{{ side = "x+", pressure = {pressure} }}]
        measure_from = 300
        output.frame_interval = 1""")
    assert summary["pressure_by_wall"]["x+"]["mean"] == pytest.approx(pressure, rel=0.01)
    # The thermostat's kicks pass to the wall at rest. Its hits are a Poisson process with Rayleigh's speeds.
    hits = pressure * 36 * 700 / (2 * np.pi) ** 0.5
    assert summary["pressure_by_wall"]["x-"]["mean"] == pytest.approx(pressure, rel=3 * (4 / np.pi / hits) ** 0.5)
    if has_error_bars:
        for side in ("x-", "x+"):
            assert_bears(summary, side, pressure)
    data = carom.datasets(summary["output"])
    widths = frames(data, "box/edges")[300:, 0, 0, None]
    in_middle = abs(frames(data, "position")[300:, :, 0] - widths / 2) < 6
    assert in_middle.sum(axis=1).mean() / (12 * 36) == pytest.approx(density, rel=0.01)


def test_a_wall_under_pressure_comes_to_rest_without_a_thermostat(carom):
    length, mass, energy = 3e-10, 6.6e-26, 4e-21
    time, pressure = length * (mass / energy) ** 0.5, 0.1 * energy / length**2
    summary = carom.summary(f"""t_end = {12000 * time}
        box = {{ size = [{30 * length}, {15 * length}], boundary = "walls" }}
        species = {{ count = 100, radius = {length / 2}, mass = {mass} }}
        start.temperature = {energy}
        wall = [{{ side = "x-", pressure = {pressure} }}]""")
    data = carom.datasets(summary["output"])
    assert summary["pressure_by_wall"]["x-"]["mean"] == pytest.approx(pressure, rel=0.01, abs=0)
    temperature = series(data, "temperature")
    assert temperature[-20:].mean() == pytest.approx(temperature[20:40].mean(), rel=0.02)


def test_a_lid_under_pressure_settles_on_a_granular_bed(carom):
    summary = carom.summary("""t_end = 60
        measure_from = 40
        box = { size = [10, 20], boundary = ["periodic", "walls"], gravity = [0, -1] }
        species = { count = 50, radius.uniform = [0.4, 0.6] }
        collisions = { restitution = 0.6, wall_restitution = 0.6 }
        wall = [{ side = "y+", pressure = 3 }]""")
    assert summary["pressure_by_wall"]["y+"]["mean"] == pytest.approx(3, rel=0.05)
    assert summary["pressure_by_wall"]["y-"]["mean"] == pytest.approx(3 + 50 / 10, rel=0.05)


def test_the_density_at_a_flat_wall_is_the_pressure_over_the_temperature(carom):
    summary = carom.summary("""t_end = 600
        box = { size = [10, 8, 8], boundary = ["walls", "periodic", "periodic"] }
        species.count = 200
        output = { frame_interval = 0.1, fields = ["position"] }""")
    depth = 4.5 - abs(frames(carom.datasets(summary["output"]), "position")[100:, :, 0] - 5)
    counts, edges = np.histogram(depth, 10, (0, 0.25))
    density = counts / (len(depth) * 2 * 64 * 0.025)
    at_contact = np.exp(np.polyfit((edges[1:] + edges[:-1]) / 2, np.log(density), 1)[1])
    assert at_contact == pytest.approx(summary["pressure"]["mean"], rel=0.02)


@pytest.mark.parametrize(
    ("settings", "least_fraction"),
    [
        ({}, 0.75),
        ({"thermostat.temperature": 1}, 0.75),
        ({"collisions.restitution": 0.5, "collisions.wall_restitution": 0.5}, 0.7),
        (
            {
                "collisions.restitution": 0.5,
                "collisions.friction": 0.5,
                "collisions.sleep": "true",
                "box.gravity": "[-1, 0]",
            },
            0.65,
        ),
        ({"t_end": 130}, 0.75),
        ({"species.0.count": 1}, 0.07),
    ],
)
def test_a_wall_that_would_crush_the_balls_ends_the_run(carom, settings, least_fraction):
    name = carom.write("""t_end = 300
        box = { size = [20, 10], boundary = "walls" }
        species = [{ count = 100, radius.uniform = [0.45, 0.55] }]
        wall = [{ side = "x+", velocity = [-0.1, 0] }]""")
    message = carom("run", name, settings=settings, status=1).stderr
    found = re.search(r"wall x\+ would crush the balls. It has got to x = (\S+) at t = (\S+),.* is ([\d.]+);", message)
    assert found, message
    place, time, fraction = map(float, found.groups())
    assert place == pytest.approx(20 - 0.1 * time, abs=1e-4)
    assert least_fraction < fraction < 0.9


@pytest.mark.parametrize(
    ("wall", "cause"),
    [
        ("velocity = [1, 0], pressure = 2", "moved along x in two ways"),
        ("pressure = 2, amplitude = 0.1, frequency = 1", "moved along x in two ways"),
        ("absorbs = true, temperature = 1", "absorbs"),
        ("velocity = [1]", "velocity"),
    ],
)
def test_a_wall_that_cannot_be_is_refused(carom, wall, cause):
    settings = {"box.boundary": '"walls"', "wall": f'[{{ side = "x+", {wall} }}]'}
    assert cause in carom("run", "gas.toml", settings=settings, status=2).stderr
