"""The analyses under shear, in streams, between walls that travel, among obstacles, and with a changing number."""

import itertools

import h5py
import numpy as np
import pytest
from frame_arrays import analysis, frames, run
from scipy.sparse.csgraph import connected_components

RATE = 0.7
PATHS = ["msd", "scattering", "vacf"]
EVERY_FRAME = {"analysis.interval": 0.25}


def asking(*names):
    return {f"analysis.{name}": "{}" for name in names}


def analyse(carom, path, settings, *options):
    return carom.folder / carom.json("analyse", path, *options, settings=settings)["output"]


def both_ways(carom, text, settings):
    """The results of a run and of its stored frames, which are at the times of its samples."""
    _, path = run(carom, f"measure_from = 0\noutput.frame_interval = 0.25\n{text}", **settings, **EVERY_FRAME)
    return path, analyse(carom, path, settings)


def stored(path, name):
    with h5py.File(path) as file:
        return file[name][()]


def edges_in(path):
    return stored(path, "particles/trajectory/box/edges/value")


def offsets_between(places, edges):
    """The shortest vector from each place to each other, by trying the images of a box with these edges."""
    dimensions = len(edges)
    images = np.array(list(itertools.product(range(-2, 3), *[range(-1, 2)] * (dimensions - 1)))) @ edges
    offsets = (places[None] - places[:, None])[:, :, None] + images
    nearest = np.linalg.norm(offsets, axis=3).argmin(axis=2)
    return np.take_along_axis(offsets, nearest[:, :, None, None], axis=2)[:, :, 0]


def shell_volumes(bounds, dimensions):
    return np.diff(np.pi * bounds**2 if dimensions == 2 else 4 / 3 * np.pi * bounds**3)


def structure_factor_of(places, edges, k_max, bins):
    """For each bin, the number of the box's wave vectors, and the sum of their S(k)."""
    periods = np.array(list(itertools.product(range(-14, 15), repeat=len(edges))))
    waves = 2 * np.pi * periods[periods.any(axis=1)] @ np.linalg.inv(edges).T
    waves = waves[np.linalg.norm(waves, axis=1) < k_max]
    values = np.abs(np.exp(1j * waves @ places.T).sum(axis=1)) ** 2 / len(places)
    lengths = np.linalg.norm(waves, axis=1)
    return np.array([np.histogram(lengths, bins, (0, k_max), weights=weights)[0] for weights in (None, values)])


@pytest.mark.parametrize("size", [[13, 11], [6, 7, 5]])
def test_structure_is_measured_across_the_sheared_boundary(carom, size):
    text = f"""
        t_end = 2.5
        box = {{ size = {size}, shear_rate = {RATE} }}
        species = [{{ count = 80 }}]"""
    settings = asking("order", "speeds") | {
        "analysis.rdf": "{r_max=2.4,bins=12}",
        "analysis.structure_factor": "{k_max=4,bins=4}",
        "analysis.clusters": "{cutoff=1.15}",
    }
    paths = both_ways(carom, text, settings)
    data, dimensions = frames(paths[0]), len(size)
    pairs, waves, clusters, psi = 0, 0, [], []
    for places, edges in zip(data["position"], edges_in(paths[0]), strict=True):
        places, edges = places[:, :dimensions], edges[:dimensions, :dimensions]
        offsets = offsets_between(places, edges)
        distances = np.linalg.norm(offsets, axis=2) + np.diag([np.inf] * 80)
        pairs += np.histogram(distances, 12, (0, 2.4))[0]
        waves += structure_factor_of(places, edges, 4, 4)
        clusters.append(connected_components(distances < 1.15)[0])
        bonds = np.take_along_axis(offsets, distances.argsort(axis=1)[:, :6, None], axis=1)
        psi.append(np.abs(np.exp(6j * np.arctan2(bonds[..., 1], bonds[..., 0])).mean(axis=1)).mean())
    assert np.abs(edges_in(paths[0])[:, 1, 0]).max() > 0.4 * size[0]
    ideal = 11 * 80 * 79 * shell_volumes(np.linspace(0, 2.4, 13), dimensions) / np.prod(size)
    peculiar = data["velocity"] - RATE * (data["position"][..., 1:2] - size[1] / 2) * [1, 0, 0]
    for path in paths:
        np.testing.assert_allclose(analysis(path, "rdf").value, pairs / ideal, rtol=1e-12)
        # The terms of S(k) are summed in single precision.
        np.testing.assert_allclose(analysis(path, "structure_factor").value, waves[1] / waves[0], rtol=1e-4)
        np.testing.assert_array_equal(analysis(path, "structure_factor").vectors, waves[0] / 2)
        np.testing.assert_array_equal(analysis(path, "clusters")["count"], clusters)
        temperature = analysis(path, "speeds").temperature_by_species
        np.testing.assert_allclose(temperature, (peculiar**2).sum(axis=2).mean() / dimensions, rtol=1e-12)
        if dimensions == 2:
            np.testing.assert_allclose(analysis(path, "order").local, psi, rtol=1e-9)


POINTS_IN_SHEAR = f"""
    t_end = 4
    box = {{ size = [5, 4], shear_rate = {RATE} }}
    species = [{{ count = 70, radius = 1e-9 }}]"""


def test_displacements_and_velocities_are_taken_about_the_shear_flow(carom):
    paths = both_ways(carom, POINTS_IN_SHEAR, asking("msd", "vacf") | {"analysis.scattering.k": 2})
    data = frames(paths[0])
    # In free flight, the velocity about the flow changes at the rate -RATE v_y, whatever sides a ball crosses.
    start = data["velocity"][0] - RATE * (data["position"][0, :, 1:2] - 2) * [1, 0, 0]
    start -= start.mean(axis=0)
    change = -RATE * start[:, 1:2] * [1, 0, 0]
    times = data["time"][:, None, None]
    places, velocities = start * times + change * times**2 / 2, start + change * times
    # The first origin of the lags up to 8 intervals is the start, and the second is 8 intervals later.
    origins, lags = np.array([[0], [8]]), np.arange(1, 9)
    steps = places[origins + lags] - places[origins]
    products = (velocities[origins + lags] * velocities[origins]).sum(axis=(0, 2, 3))
    x, y = 2 * steps[..., 0], 2 * steps[..., 1]
    waves = (np.cos(x) + np.cos(y) + np.cos((x + y) / 2**0.5) + np.cos((x - y) / 2**0.5)) / 4
    for path in paths:
        np.testing.assert_allclose(analysis(path, "msd").value[:8], (steps**2).sum(axis=3).mean(axis=(0, 2)), rtol=1e-9)
        np.testing.assert_allclose(analysis(path, "scattering").value[:8], waves.mean(axis=(0, 2)), atol=1e-9)
        np.testing.assert_allclose(analysis(path, "vacf").value[1:9], products / (velocities[[0, 8]] ** 2).sum(), 1e-9)

    message = carom("analyse", paths[0], "--frames", "::4", settings=asking("msd"), status=2).stderr
    assert "a strain of 0.7 after the one before" in message


def test_the_gradient_of_a_shear_flow_is_no_heat(carom):
    text = f"""
        t_end = 1
        box = {{ size = [12, 60, 12], shear_rate = {RATE} }}
        species = [{{ count = 3000 }}]
        thermostat = {{ kind = "andersen", temperature = 1, rate = 10 }}"""
    for path in both_ways(carom, text, {"analysis.profile.bins": 3, "analysis.field.bins": [1, 3]}):
        profile, field = analysis(path, "profile"), analysis(path, "field").mean(["time", "x"])
        # A bin has 5000 velocities, so 5 % is four standard errors. Its gradient would add (0.7 * 20)^2 / 36 = 5.4.
        for temperature, velocity in (
            (profile.temperature, profile.velocity_x),
            (field.temperature, field.velocity[:, 0]),
        ):
            np.testing.assert_allclose(temperature, 1, rtol=0.05)
            np.testing.assert_allclose(velocity, RATE * np.array([-20, 0, 20]), atol=0.4)


def test_a_stream_that_speeds_up_is_neither_heat_nor_diffusion(carom):
    text = """
        t_end = 5
        box = { size = [20, 20], boundary = ["periodic", "walls"], gravity = [3, 0] }
        species = [{ count = 150 }]"""
    for path in both_ways(carom, text, asking("msd", "vacf") | {"analysis.profile.bins": 2}):
        profile = analysis(path, "profile")
        # Between smooth walls, the gas falls as a whole. Its mean speed varies by 225 / 12 in the square.
        np.testing.assert_allclose(profile.temperature, 1, rtol=0.1)
        np.testing.assert_allclose(profile.velocity_x, 7.5, rtol=0.06)
        assert analysis(path, "msd").value[-1] < 2 * 5**2
        assert np.abs(analysis(path, "vacf").value[8:]).max() < 0.3


def test_the_temperature_in_a_channel_is_about_the_local_flow(carom):
    text = """
        t_end = 110
        measure_from = 60
        output.frame_interval = 0.5
        box = { size = [24, 10], boundary = ["periodic", "walls"] }
        species = [{ count = 120 }]
        collisions.restitution = 0.7
        wall = [{ side = "y-", temperature = 0.1, velocity = [-4, 0] },
                { side = "y+", temperature = 0.1, velocity = [4, 0] }]
        analysis = { profile.bins = 1, field.bins = [2, 1] }"""
    _, path = run(carom, text)
    data = frames(path)
    heights = data["position"][120:, :, 1].ravel()
    along, across, _ = data["velocity"][120:].reshape(-1, 3).T
    residuals = along - np.polyval(np.polyfit(heights, along, 1), heights)
    assert along.var() > 2 * residuals.var()
    # The samples are at other times than the frames.
    expected = (residuals.var() + across.var()) / 2
    assert analysis(path, "profile").temperature.item() == pytest.approx(expected, rel=0.08)
    assert analysis(path, "field").temperature.mean().item() == pytest.approx(expected, rel=0.15)


@pytest.mark.parametrize(("side", "speed"), [("x+", -0.1), ("x+", 0.3), ("x-", -0.3)])
def test_densities_are_those_between_walls_that_travel(carom, side, speed):
    text = f"""
        measure_from = 0
        box = {{ size = [10, 10], boundary = ["walls", "periodic"] }}
        species = [{{ count = 600, radius = 1e-9 }}]
        start.temperature = 100
        wall = [{{ side = "{side}", velocity = [{speed}, 0] }}]
        output.frame_interval = 1
        stage = [{{ duration = 40 }}, {{ duration = 20, set.wall = [] }}]"""
    settings = {"analysis.rdf": "{r_max=4,bins=8}", "analysis.profile": '{axis="x",bins=5}', "analysis.field.bins": [7]}
    _, path = run(carom, text, **settings, **{"analysis.interval": 1, "analysis.stage": [0, 1]})
    low, high = (0, 10 + 40 * speed) if side == "x+" else (40 * speed, 10)
    ways = [(path, "_stage0", path)]
    ways.append(
        (analyse(carom, path, settings | {"analysis.stage": 0}), "", analyse(carom, path, settings, "--frames", "41:"))
    )
    for moving, suffix, still in ways:
        # The gas is ideal, and fast enough to stay even. The bounds are about four standard errors.
        np.testing.assert_allclose(analysis(moving, f"rdf{suffix}").value, 1, rtol=0.02)
        np.testing.assert_allclose(analysis(still, "rdf").value, 1, rtol=0.03)
        profile = analysis(moving, f"profile{suffix}")
        np.testing.assert_allclose(profile.density, 60 / ((10 + high - low) / 2), rtol=0.07)
        profile = analysis(still, "profile")
        np.testing.assert_allclose(profile.position, low + (high - low) * np.arange(0.1, 1, 0.2), atol=1e-9)
        assert profile.density.mean().item() == pytest.approx(60 / (high - low), rel=1e-12)

        field = analysis(moving, f"field{suffix}")
        half = (field.x[1] - field.x[0]).item() / 2
        lows, highs = (np.interp(field.time, [0, 40], ends)[:, None] for ends in ([0, low], [10, high]))
        widths = np.maximum(np.minimum(field.x.values + half, highs) - np.maximum(field.x.values - half, lows), 0)
        np.testing.assert_allclose(np.nansum(field.density.values * widths, axis=1) * 10, 600, rtol=1e-9)
        assert np.isnan(field.density.values[-1][widths[-1] == 0]).all()


SHAPES = {
    "dish": ([12, 12], 'shape = "ball", center = [6, 6], radius = 5, inside = true', np.pi * 25),
    "pipe": (
        [9, 9, 8],
        'shape = "cylinder", from = [4.5, 4.5, 0], to = [4.5, 4.5, 8], radius = 3, inside = true',
        np.pi * 72,
    ),
    "posts": (
        [12, 12],
        'shape = "ball", center = [1, 1], radius = 1.1, repeat = { count = [4, 4], step = [3, 3] }',
        144 - 16 * np.pi * 1.21,
    ),
}


@pytest.mark.parametrize("name", SHAPES)
def test_an_ideal_gas_is_even_in_the_volume_that_is_open(carom, name):
    size, shape, volume = SHAPES[name]
    text = f"""
        t_end = 8
        box.size = {size}
        species = [{{ count = 1500, radius = 1e-6 }}]
        start.temperature = 25
        obstacle = [{{ {shape} }}]"""
    paths = both_ways(carom, text, {"analysis.rdf": "{r_max=4,bins=8}", "analysis.profile.bins": 4})
    for path in paths:
        # Left out, the shapes would make g(r) wrong by 10 to 100 %. The noise of the pairs is about 0.5 %.
        np.testing.assert_allclose(analysis(path, "rdf").value, 1, rtol=0.02)
        np.testing.assert_allclose(analysis(path, "profile").density, 1500 / volume, rtol=0.06)
    # The inner ring holds about 100 balls, which leave it slowly, so its noise is 3 %. Up to half of a ring is closed.
    rings = {"analysis.profile": f"{{center={[side / 2 for side in size]},r_max=3.5,bins=2}}"}
    np.testing.assert_allclose(analysis(analyse(carom, paths[0], rings), "profile").density, 1500 / volume, rtol=0.12)


# The box starts empty, fills, and is drained again.
TURNOVER = """
    box = { size = [12, 12], boundary = ["periodic", "walls"] }
    species = [{ name = "early", count = 0 }, { name = "late", count = 0, radius = 0.3 }]
    output.frame_interval = 0.5
    [[stage]]
    duration = 3
    set.source = [{ species = "early", region = { from = [0, 0], to = [12, 12] }, rate = 10 }]
    [[stage]]
    duration = 3
    set.source = [{ species = "late", region = { from = [0, 0], to = [12, 12] }, rate = 10 }]
    [[stage]]
    duration = 3
    set.source = []
    [[stage]]
    duration = 6
    set = { "box.gravity" = [0, -9], wall = [{ side = "y-", absorbs = true }] }"""


def test_each_sample_is_normalised_by_its_own_numbers(carom):
    _, path = run(carom, TURNOVER)
    settings = asking("order", "speeds", "profile", "field") | {
        "analysis.rdf": "{r_max=3,bins=6}",
        "analysis.structure_factor": "{k_max=2,bins=1}",
        "analysis.clusters": "{cutoff=1.5}",
    }
    result = analyse(carom, path, settings)
    everything = [stored(path, f"particles/trajectory/{name}/value") for name in ("position", "species")]
    found, ideal, numbers, factors, alone = 0, 0, [], [], 0
    for places, species in zip(*everything, strict=True):
        places, species = places[species >= 0, :2], species[species >= 0]
        numbers.append(len(places))
        if len(places) == 0:
            continue
        offsets = places[None] - places[:, None]
        distances = np.hypot((offsets[..., 0] + 6) % 12 - 6, offsets[..., 1]) + np.diag([np.inf] * len(places))
        found += np.histogram(distances[species == 0][:, species == 1], 6, (0, 3))[0]
        ideal += np.sum(species == 0) * np.sum(species == 1) / 144
        waves = 2 * np.pi / 12 * np.arange(1, 4)[:, None]
        factors.append(np.mean(np.abs(np.exp(1j * waves * places[:, 0]).sum(axis=1)) ** 2) / len(places))
        alone += np.sum(distances.min(axis=1) >= 1.5)
    assert numbers[0] == numbers[-1] == 0
    assert max(numbers) > 50
    # Between two walls, the share 2 r / (pi L) of a circle around a random point is cut off.
    bounds = np.linspace(0, 3, 7)
    rings = np.diff(np.pi * bounds**2 - 4 * bounds**3 / (3 * 12))
    np.testing.assert_allclose(analysis(result, "rdf").by_species[0, 1], found / (ideal * rings), rtol=1e-4)
    assert analysis(result, "structure_factor").value.item() == pytest.approx(np.mean(factors), rel=1e-4)
    assert analysis(result, "clusters").share[0].item() == pytest.approx(alone / sum(numbers))
    assert analysis(result, "profile").density.mean().item() * 144 == pytest.approx(np.mean(numbers))
    np.testing.assert_allclose(analysis(result, "field").density.mean(["x", "y"]) * 144, numbers, atol=1e-9)
    order = analysis(result, "order")
    np.testing.assert_array_equal(np.isnan(order.local), np.equal(numbers, 0))
    assert order.average_local.item() == pytest.approx(np.nanmean(order.local))


def test_paths_are_followed_once_the_number_stays(carom):
    settings = asking(*PATHS) | {"analysis.stage": 2}
    _, path = run(carom, "measure_from = 0" + TURNOVER, **settings, **{"analysis.interval": 0.5})
    again = analyse(carom, path, settings)
    for name in PATHS:
        assert analysis(again, name).origins[1] >= 1
        np.testing.assert_array_equal(analysis(again, name).origins, analysis(path, name).origins)
    np.testing.assert_allclose(analysis(again, "msd").value[0], analysis(path, "msd").value[0], rtol=1e-9)
    assert "sinks or sources" in carom("analyse", path, settings=asking("msd"), status=2).stderr


PISTON = """
    t_end = 6
    box = { size = [12, 12], boundary = "walls" }
    species = [{ count = 60 }]
    wall = [{ side = "x+", velocity = [0.5, 0] }]
    obstacle = [{ shape = "ball", center = [5, 5], radius = 2 }]"""

FED = """
    box.size = [12, 12]
    species = [{ count = 0 }]
    source = [{ species = "0", region = { from = [0, 0], to = [12, 12] }, rate = 5 }]"""


@pytest.mark.parametrize(
    ("text", "more"), [(POINTS_IN_SHEAR, PATHS), (PISTON, PATHS), (FED, [])], ids=["shear", "piston", "source"]
)
def test_an_extended_run_has_the_analyses_of_an_unbroken_one(carom, text, more):
    settings = asking("rdf", "profile", "field", "order", "clusters", "speeds", *more) | EVERY_FRAME
    settings |= {"analysis.field.bins": 3, "analysis.structure_factor": "{k_max=3,vectors=50}"}
    carom("run", carom.write(text), "-o", "whole.h5md", "--threads", 2, settings=settings | {"t_end": 3})
    carom("run", "case.toml", "-o", "parts.h5md", "--threads", 1, settings=settings | {"t_end": 1.3})
    carom("run", "case.toml", "-o", "parts.h5md", "--resume", settings=settings | {"t_end": 3})
    whole, parts = carom.datasets("whole.h5md"), carom.datasets("parts.h5md")
    assert np.isfinite(whole["analysis/rdf/value"]).all()
    for path in whole:
        if path.startswith("analysis/"):
            np.testing.assert_array_equal(parts[path], whole[path], err_msg=path)


@pytest.mark.parametrize(
    ("text", "name", "cause"),
    [(TURNOVER, name, "sinks or sources") for name in [*PATHS, "contacts"]]
    + [(TURNOVER, "transport", "sinks and sources"), (PISTON, "transport", "a wall that travels")]
    + [(POINTS_IN_SHEAR, name, "box.shear_rate = 0") for name in ("transport", "contacts")],
    ids=lambda value: value[:16].strip(),
)
def test_an_analysis_without_a_meaning_is_refused(carom, text, name, cause):
    assert cause in carom("check", carom.write(text), settings=asking(name), status=2).stderr
