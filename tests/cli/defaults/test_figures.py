"""The analyses' figures with no key set."""

import itertools
import signal
import time

import numpy as np
import pytest

DILUTE = "box = { dimensions = 3, packing_fraction = 0.001 }\nspecies.count = 1000\nanalysis.msd = {}\n"
DROP = """t_end = 5
box.size = [1e6, 1e6]
species = [{ count = 5000, region = { center = [5e5, 5e5], radius = 65 } }]
analysis.rdf = {}
"""


def test_diffusion_is_given_only_once_the_displacement_is_linear(carom):
    ballistic = carom.summary(DILUTE + "t_end = 20")
    assert ballistic["diffusion"] is None
    assert any("no diffusion constant" in note for note in ballistic["notes"])
    # Chapman and Enskog's value for a dilute gas.
    expected = 1.019 * 3 / (8 * 6e-3 / np.pi * np.sqrt(np.pi))
    assert carom.summary(DILUTE + "t_end = 6000")["diffusion"] == pytest.approx(expected, rel=0.08)


@pytest.mark.parametrize(
    "box", ["dimensions = 3, packing_fraction = 0.6", 'packing_fraction = 0.1, boundary = "walls"']
)
def test_balls_in_a_crystal_or_a_small_box_do_not_diffuse(carom, box):
    assert (
        carom.summary(f"t_end = 600\nbox = {{ {box} }}\nspecies.count = 32\nanalysis.msd = {{}}")["diffusion"] is None
    )


@pytest.mark.parametrize("boundary", ['"periodic"', '["periodic", "walls", "periodic"]'])
def test_in_a_bath_each_species_diffuses_at_einsteins_rate(carom, boundary):
    text = f"""t_end = 4000
        box = {{ size = [200, 6, 200], boundary = {boundary} }}
        species = [{{ count = 100 }}, {{ count = 1, mass = 1000 }}]
        thermostat = {{ temperature = 1, rate = 1 }}
        analysis.msd.interval = 0.5"""
    light, heavy = carom.results(text)["analysis/msd/diffusion_by_species"]
    assert light == pytest.approx(1, rel=0.1)
    assert heavy == pytest.approx(1e-3, rel=0.25)


LORENTZ = """box.size = [30, 30]
species = { count = 50, radius = 0.05 }
obstacle = { shape = "ball", center = [1, 1], radius = 0.85, repeat = { count = [15, 15], step = [2, 2] } }
"""
WIDOM_ROWLINSON = """box.size = [20, 20]
species = [{ name = "a", count = 100, radius = 0.01 }, { name = "b", count = 100, radius = 0.01 }]
collisions.contact = [["a", "b", 1]]
"""
CORNERS = [[10, 10], [30, 10], [30, 30], [10, 30], [10, 10]]
CONTAINER = "box.size = [400, 400]\nspecies = { count = 100, region = { from = [10, 10], to = [30, 30] } }\n" + "".join(
    f'[[obstacle]]\nshape = "segment"\nfrom = {start}\nto = {end}\n' for start, end in itertools.pairwise(CORNERS)
)


@pytest.mark.parametrize("text", ['box = { size = [20, 20], boundary = "walls" }\nspecies.count = 100', CONTAINER])
@pytest.mark.parametrize("end", [50, 200])
def test_a_container_that_bends_the_displacement_gives_no_diffusion(carom, text, end):
    summary = carom.summary(f"t_end = {end}\nanalysis.msd = {{}}\n" + text)
    assert summary["diffusion"] is None
    assert any("container" in note for note in summary["notes"])


def test_a_wide_container_gives_einsteins_rate(carom):
    text = 't_end = 2000\nbox = { size = [200, 200], boundary = "walls" }\nspecies = { count = 200, radius = 0.01 }\n'
    summary = carom.summary(text + "thermostat = { temperature = 1, rate = 1 }\nanalysis.msd = {}")
    assert summary["diffusion"] == pytest.approx(1, rel=0.08)


def test_among_obstacles_the_displacement_and_the_velocities_give_one_diffusion(carom):
    results = carom.results("t_end = 3000\nanalysis = { msd = {}, vacf = {} }\n" + LORENTZ, {"species.0.count": 200})
    integral = np.interp(3, results["analysis/vacf/time"], results["analysis/vacf/integral"])
    assert results["analysis/msd/diffusion"] == pytest.approx(integral, rel=0.15)


@pytest.mark.parametrize("text", [LORENTZ, WIDOM_ROWLINSON, CONTAINER])
def test_the_lags_begin_in_free_flight_whatever_ends_it(carom, text):
    summary = carom.summary("t_end = 300\nanalysis.vacf = {}\n" + text)
    results = carom.datasets(summary["output"])
    assert results["analysis/vacf/time"][1] < summary["mean_free_time"]["mean"] / 8
    assert results["analysis/vacf/value"][1] > 0.85


def test_statistics_of_speeds_are_on_common_bins(carom):
    text = """t_end = 50
        box.packing_fraction = 0.3
        species = [{ count = 500, temperature = 0.7 }]
        analysis.speeds = {}
        ensemble.replicas = 20"""
    results = carom.results(text)
    assert len(set(results["speeds_speed"][:, 0])) > 1
    speeds, density = results["statistics/speeds_speed_mean"], results["statistics/speeds_mean"]
    assert density.sum() * 2 * speeds[0] == pytest.approx(1, rel=1e-12)
    assert (density * speeds**2).sum() * speeds[0] == pytest.approx(0.7, rel=0.005)


def test_every_replica_counts_at_the_last_lag_and_none_below_the_shortest_wave(carom):
    text = """t_end = 30
        measure_from = 0
        box.packing_fraction = 0.5
        species = { count = 100, radius.uniform = [0.3, 0.7] }
        analysis = { msd = {}, structure_factor = {} }
        ensemble.replicas = 16"""
    results = carom.results(text)
    assert len(set(results["msd_time"][:, -1])) > 1
    assert results["statistics/msd_mean"][-1] == pytest.approx(results["msd"][:, -1].mean(), rel=1e-3)
    middles = results["statistics/structure_factor_k_mean"]
    is_empty = middles + middles[0] < np.nanmin(results["structure_factor_mean_k"])
    assert is_empty.sum() == 2
    assert np.isnan(results["statistics/structure_factor_mean"][is_empty]).all()


def test_statistics_of_drawn_boxes_and_ends_are_on_common_coordinates(carom):
    text = """species = [{ positions = [[2.25, 2]], velocity = [0, 1] }]
        start.temperature = 0
        box.size = [10, 10]
        measure_from = 0
        analysis = { profile = { axis = "x", bins = 200 }, msd = {} }
        ensemble = { replicas = 8, random = { "box.size.0".uniform = [10, 20], t_end.uniform = [5, 10] } }"""
    statistics = {name.removeprefix("statistics/"): values for name, values in carom.results(text).items()}
    covered = statistics["profile_position_mean"][statistics["profile_packing_fraction_mean"] > 0]
    assert [covered.min(), covered.max()] == pytest.approx([1.75, 2.75], abs=0.2)
    lags, squares = statistics["msd_time_mean"][5:15], statistics["msd_mean"][5:15]
    np.testing.assert_allclose(squares, lags**2, rtol=0.02)


@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize("is_radial", [False, True])
def test_a_profiles_packing_fraction_is_the_share_that_balls_cover(carom, dimensions, is_radial):
    boundary = ["periodic", "walls", "periodic"][:dimensions]
    centres, centre = np.array([[0.3, 1.2, 2], [2.6, 2.5, 3.5]])[:, :dimensions], np.array([1.0, 0.8, 2])[:dimensions]
    text = f"""t_end = 0
        box = {{ size = {[4] * dimensions}, boundary = {boundary} }}
        species = [{{ positions = {centres.tolist()}, radius = 1 }}]
        analysis.profile = {{ bins = 10, {f"center = {centre.tolist()}" if is_radial else 'axis = "x"'} }}"""
    points = np.random.default_rng(1).uniform(0, 4, (2_000_000, dimensions))

    def distances_to(place):
        offsets = points - place
        return np.linalg.norm(offsets - 4 * np.round(offsets / 4) * (np.array(boundary) == "periodic"), axis=1)

    is_covered = (distances_to(centres[0]) < 1) | (distances_to(centres[1]) < 1)
    places, edges = (
        (distances_to(centre), np.linspace(0, 2, 11)) if is_radial else (points[:, 0], np.linspace(0, 4, 11))
    )
    expected = np.histogram(places[is_covered], edges)[0] / np.histogram(places, edges)[0]
    np.testing.assert_allclose(carom.results(text)["analysis/profile/packing_fraction"], expected, atol=0.02)


def test_the_range_of_g_follows_a_drop_whether_placed_or_read(carom):
    placed = carom.summary(DROP)
    spacing = np.sqrt(np.pi * 65**2 / 5000)
    assert carom.datasets(placed["output"])["analysis/rdf/r"][-1] == pytest.approx(5 * spacing, rel=0.02)
    read = carom.results(f't_end = 0\nstart = {{ file = "{placed["output"]}", frame = 0 }}\nanalysis.rdf = {{}}')
    assert read["analysis/rdf/r"][-1] == pytest.approx(5 * spacing, rel=0.3)


def test_a_signal_stops_a_long_sample_and_the_run_resumes_within_it(carom):
    arguments = ["run", carom.write(DROP), "--quiet", "--threads", 1]
    settings = {"t_end": 0, "species.0.count": 30000, "species.0.region.radius": 200, "analysis.rdf.r_max": 1000}
    with carom.start(*arguments, "-o", "a.h5md", settings=settings) as run:
        while not (carom.folder / "a.h5md").exists():
            assert run.poll() is None
            time.sleep(0.01)
        run.send_signal(signal.SIGTERM)
    assert run.returncode == 75
    carom(*arguments, "-o", "a.h5md", "--resume", settings=settings)
    results = carom.datasets("a.h5md")
    rings = np.pi * np.diff(np.linspace(0, 1000, 201) ** 2)
    # Every pair is in range, and must have been counted once.
    assert (results["analysis/rdf/value"] * rings).sum() / 1e12 == pytest.approx(1, rel=1e-12)
