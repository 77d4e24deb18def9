"""Time averages, transients and error bars with no key set."""

import numpy as np
import pytest

WALLED = 'box = { packing_fraction = 0.3, boundary = "walls" }\nspecies.count = 200\n'
PERIODIC = "box.packing_fraction = 0.3\nspecies.count = 200\n"
THERMAL_WALL = 'wall = [{ side = "y-", temperature = 1 }]\n'
SHAKEN = """t_end = 400
measure_from = 100
box = { size = [30, 40], boundary = ["periodic", "walls"], gravity = [0, -1] }
species.count = 150
collisions.restitution = 0.9
wall = [{ side = "y-", amplitude = 0.2, frequency = 1 }]
output = { frame_interval = 0.0137, fields = [] }
analysis = { interval = 1, speeds = {}, profile.bins = 40 }
"""
PISTON = """box = { size = [100, 40], boundary = "walls" }
species.count = 500
wall = [{ side = "x+", amplitude = -50, frequency = 0.00025 }]
"""


def mean_of_frames(results, since):
    return results["observables/temperature/value"][results["observables/collisions/time"] >= since].mean()


def test_a_periodic_orbit_has_the_virial_theorems_temperature(carom):
    text = """t_end = 2000
        box = { size = [4, 10], boundary = "walls", gravity = [0, -2] }
        species = [{ positions = [[2, 1.5]], temperature = 0 }]
        analysis.speeds.interval = 2"""
    summary = carom.summary(text)
    assert summary["mean_temperature"]["mean"] == pytest.approx(2 / 3, rel=1e-10)
    assert summary["pressure_tensor"]["mean"] == [[0, 0], [0, pytest.approx(4 / 3 / 40, rel=1e-10)]]
    # A thousand random phases give it to 3 %.
    sampled = carom.datasets(summary["output"])["analysis/speeds/temperature_by_species"]
    assert sampled == pytest.approx(2 / 3, rel=0.1)


def test_nothing_falls_in_step_with_a_floor(carom):
    summary = carom.summary(SHAKEN)
    results = carom.datasets(summary["output"])
    expected = mean_of_frames(results, 100)
    assert summary["mean_temperature"]["mean"] == pytest.approx(expected, rel=1e-3)
    assert results["analysis/speeds/temperature_by_species"] == pytest.approx(expected, rel=0.01)
    # In a steady state, nothing flows through any height. In step, the lowest bin has the flow 1.
    assert abs(results["analysis/profile/velocity"][:10]).max() < 0.15
    plain = carom.summary(SHAKEN[: SHAKEN.index("output")] + "output.frame_interval = 0")
    assert (plain["state_hash"], plain["mean_temperature"]) == (summary["state_hash"], summary["mean_temperature"])


def test_nothing_falls_in_step_with_a_rescaling(carom):
    text = """t_end = 200
        measure_from = 0
        collisions.restitution = 0.7
        thermostat = { kind = "rescale", rate = 0.125 }
        output = { frame_interval = 0.00731, fields = [] }
        analysis.speeds = {}"""
    summary = carom.summary(PERIODIC + text)
    results = carom.datasets(summary["output"])
    expected = mean_of_frames(results, 0)
    assert expected < 0.8
    assert summary["mean_temperature"]["mean"] == pytest.approx(expected, rel=1e-3)
    assert results["analysis/speeds/temperature_by_species"] == pytest.approx(expected, rel=0.02)


def test_displacements_of_an_orbit_average_over_its_phases(carom):
    # The ball crosses a gap of 1 at the speed 1. Over half a crossing, its mean squared displacement is 1/6.
    text = """t_end = 4000
        box = { size = [2, 2], boundary = "walls" }
        species = [{ positions = [[0.5, 1]], temperature = 0, velocity = [1, 0] }]
        analysis.msd.interval = 0.5"""
    assert carom.results(text)["analysis/msd/value"][0] == pytest.approx(1 / 6, rel=0.08)


def test_a_melting_lattice_is_left_out_of_the_averages_and_the_analyses(carom):
    text = "t_end = 20\nbox = { dimensions = 3, packing_fraction = 0.48 }\nspecies.count = 4000\nanalysis.rdf.r_max = 2"
    summary = carom.summary(text)
    z = summary["compressibility"]
    # Kolafa, Labik and Malijevsky's equation of state.
    assert z["mean"] == pytest.approx(11.39, abs=max(4 * z["error"], 0.03))
    assert z["error"] < 0.05
    assert 2 < summary["measured_from"] <= 12
    given = carom.summary(text, {"measure_from": summary["measured_from"], "analysis.interval": 0.2})
    assert given["measured_from"] == summary["measured_from"]
    assert given["compressibility"]["mean"] == pytest.approx(z["mean"], rel=1e-12)
    found, told = (carom.datasets(run["output"]) for run in (summary, given))
    assert found["analysis/rdf/samples"] == pytest.approx(told["analysis/rdf/samples"], abs=1)
    np.testing.assert_allclose(found["analysis/rdf/value"], told["analysis/rdf/value"], atol=0.12)


def test_a_hot_start_neither_warms_nor_coarsens_the_speeds(carom):
    text = "t_end = 100\nstart.temperature = 1e4\nthermostat = { temperature = 1, rate = 1 }\nanalysis.speeds = {}"
    results = carom.results(PERIODIC + text)
    assert results["analysis/speeds/temperature_by_species"] == pytest.approx(1, rel=0.04)
    assert results["analysis/speeds/speed"][-1] < 16


@pytest.mark.parametrize(
    "text",
    [
        "t_end = 100\nmeasure_from = 30\n" + WALLED + THERMAL_WALL,
        "t_end = 300\n" + WALLED + 'wall = [{ side = "y-", temperature = 1 }, { side = "y+", temperature = 3 }]',
        "t_end = 150\nthermostat = { rate = 0.1, temperature = 3 }\n" + PERIODIC,
        "t_end = 2000\nbox = { dimensions = 3, packing_fraction = 0.001 }\nspecies.count = 100",
        "t_end = 100\n" + WALLED,
    ],
    ids=["thermal wall", "two walls", "Andersen", "dilute", "elastic walls"],
)
def test_errors_match_the_scatter_of_replicas(carom, text):
    # 100 replicas fix the scatter to 7 %.
    members = carom.results(text, {"ensemble.replicas": 100})
    is_driven = "temperature" in text
    for name in ["pressure", "compressibility", "mean_free_time", "pressure_xx"] + ["mean_temperature"] * is_driven:
        errors = members[f"{name}_error"]
        assert np.isfinite(errors).mean() > 0.9
        assert np.nanmean(errors) / members[name].std(ddof=1) == pytest.approx(1, abs=0.3), name


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("t_end = 0.5\n" + PERIODIC, "too short"),
        ("t_end = 60\nstart.temperature = 20\n" + WALLED + THERMAL_WALL, "still drifts"),
        ("t_end = 100\ncollisions.restitution = 0.99\n" + PERIODIC, "still drifts"),
        ("t_end = 500\n" + PISTON, "still drifts"),
    ],
)
def test_a_run_that_cannot_know_its_error_has_none_and_says_why(carom, text, reason):
    done = carom("run", carom.write(text), "-o", "a.h5md")
    summary = carom.json("info", "a.h5md")
    assert [summary[name]["error"] for name in ("pressure", "mean_temperature", "mean_free_time")] == [None] * 3
    (note,) = summary["notes"]
    assert reason in note
    assert f"carom: {note}" in done.stderr
    assert "2 of the 2 members have no error bars" in carom.summary(text, {"ensemble.replicas": 2})["notes"][0]


def test_a_piston_that_is_stopped_stays_and_counts_in_the_volume(carom):
    stages = """stage = [{ duration = 1000 },
        { duration = 800, set.wall = [{ side = "x+", amplitude = -50, frequency = 0 }] }]"""
    held = carom.summary(PISTON + stages)
    assert held["box_size"] == pytest.approx([50, 40])
    assert held["packing_fraction"] == pytest.approx(500 * np.pi / 4 / 2000)
    assert held["temperature"] == pytest.approx(held["stages"][0]["temperature"], rel=1e-10)
    assert carom.datasets(held["output"])["observables/wall_x_max/value"][100:] == pytest.approx(50)
    small = {"box.size": "[50, 40]", "wall": "[]", "t_end": 800, "start.temperature": held["temperature"]}
    plain = carom.summary(PISTON, small)
    for name in ("pressure", "compressibility"):
        assert held[name]["mean"] == pytest.approx(
            plain[name]["mean"], abs=4 * np.hypot(held[name]["error"], plain[name]["error"])
        )


@pytest.mark.parametrize(("amplitude", "middle"), [(0.5, 0), (0.1, 0.3)])
def test_a_wall_that_is_started_again_does_not_jump(carom, amplitude, middle):
    stages = f"""output = {{ frame_interval = 0.001, fields = [] }}
        wall = [{{ side = "y-", amplitude = 0.3, frequency = 0.25 }}]
        stage = [{{ duration = 1 }}, {{ duration = 1, set.wall = [] }},
                 {{ duration = 4, set.wall = [{{ side = "y-", amplitude = {amplitude}, frequency = 0.25 }}] }}]"""
    places = carom.results(WALLED + stages)["observables/wall_y_min/value"]
    assert abs(np.diff(places)).max() <= 0.5 * np.pi / 2 * 0.001
    assert places[1000:2001] == pytest.approx(0.3)
    assert [places[2000:].min(), places[2000:].max()] == pytest.approx(
        [middle - amplitude, middle + amplitude], abs=1e-5
    )


def test_growth_between_moving_walls_ends_at_the_true_packing_fraction(carom):
    summary = carom.summary(PISTON + "stage = [{ growth_rate = 0.002, until.packing_fraction = 0.3 }]")
    assert summary["box_size"][0] < 85
    assert summary["packing_fraction"] == pytest.approx(0.3, rel=1e-12)
