"""Starts, thermostats and growth with no key set."""

import re
import subprocess

import numpy as np
import pytest


def test_a_dense_mixture_starts_as_a_fluid(carom):
    text = """t_end = 30
        box = { dimensions = 3, packing_fraction = 0.56 }
        species = [{ name = "large", count = 432 }, { name = "small", count = 432, radius = 0.43 }]"""
    summary = carom.summary(text)
    assert summary["placement"] == {"large": "grow", "small": "grow"}
    # BMCSL gives 19.5 and lies a few per cent low here. The crystal has 16.7.
    assert summary["compressibility"]["mean"] == pytest.approx(20.2, rel=0.02)


@pytest.mark.parametrize(
    ("species", "fraction", "method"),
    [
        ("radius.uniform = [0.45, 0.55]", 0.7, "grow"),
        ("radius.uniform = [0.45, 0.55]", 0.45, "random"),
        ("radius = 1", 0.6, "lattice"),
    ],
)
def test_the_summary_names_the_placement(carom, species, fraction, method):
    summary = carom.summary(f"t_end = 0\nbox.packing_fraction = {fraction}\nspecies = {{ count = 300, {species} }}")
    assert (summary["placement"], summary["notes"]) == ({"0": method}, [])


@pytest.mark.parametrize(
    ("box", "vacancies", "counts"),
    [
        ("dimensions = 3, packing_fraction = 0.55", 8, [864, 1372]),
        ("packing_fraction = 0.75", 20, [896, 1116]),
    ],
)
def test_a_flawed_crystal_is_named_with_counts_that_fit(carom, box, vacancies, counts):
    text = f"t_end = 0\nbox = {{ {box} }}\nspecies = [{{ count = 1000 }}]"
    (note,) = carom.summary(text)["notes"]
    assert re.search(rf"is stretched .* has {vacancies} vacancies.* count of {counts[0]} or {counts[1]} ", note)
    for count in counts:
        assert carom.summary(text, {"species.0.count": count})["notes"] == []


def test_replicas_that_would_be_identical_are_refused_with_the_key_to_set(carom):
    first = carom.summary("t_end = 1\nbox.packing_fraction = 0.3\nspecies = { count = 50, temperature = 0.7 }")
    text = f't_end = 1\nstart.file = "{first["output"]}"\nensemble.replicas = 3'
    assert "Set start.temperature = 0.7," in carom("run", carom.write(text), status=2).stderr
    for settings in ({"start.temperature": 0.7}, {"thermostat.kind": "andersen"}):
        assert len(set(carom.results(text, settings)["state_hash"])) == 3


@pytest.mark.parametrize(
    "species", ["{ count = 50, speed = 3 }", "[{ count = 40 }, { count = 10, temperature = 6, velocity = [2, 0] }]"]
)
def test_a_thermostat_holds_the_starts_measured_temperature(carom, species):
    text = f"box.packing_fraction = 0.3\nspecies = {species}\n"
    start = carom.summary(text + "t_end = 0")
    held = carom.results(text + 't_end = 1\nthermostat = { kind = "rescale", rate = 1 }\ncollisions.restitution = 0.5')
    assert held["observables/temperature/value"][-1] == pytest.approx(start["temperature"], rel=1e-12)
    from_file = carom.summary(f't_end = 1\nstart.file = "{start["output"]}"\nthermostat.kind = "rescale"')
    assert from_file["temperature"] == pytest.approx(start["temperature"], rel=1e-9)


def test_a_thermostats_rate_suits_argon_in_si_units(carom):
    text = """t_end = 1e-10
        box = { dimensions = 3, packing_fraction = 0.3 }
        species = [{ count = 200, radius = 1.7e-10, mass = 6.6e-26, temperature = 1.4e-21 }]
        thermostat.temperature = 4e-21"""
    done = carom("run", carom.write(text))
    assert float(re.search(r"mean temperature +(\S+)", done.stdout)[1]) == pytest.approx(4e-21, rel=0.04, abs=0)


@pytest.mark.parametrize(("rate", "temperature"), [(0.01, 1), (0.1, 1), (30, 1), (0.01, 1e-14)])
def test_growth_at_any_speed_ends_in_a_packing_that_stays_jammed(carom, rate, temperature):
    rescaling = '{ kind = "rescale", temperature = 1 }'
    text = f"""box.packing_fraction = 0.2
        species = [{{ count = 300, radius.uniform = [0.4, 0.6], temperature = {temperature} }}]
        stage = [{{ growth_rate = {rate}, until.compressibility = 1e6 }},
                 {{ duration = 3e-4, set = {{ thermostat = {rescaling}, measure_from = 2e-4 }} }}]"""
    summary = carom.summary(text)
    assert summary["final_compressibility"] >= 1e6
    assert 0.83 < summary["packing_fraction"] < 0.855
    assert summary["compressibility"]["mean"] > 1e5
    assert re.search(r"final Z +1\.\d*e\+06", carom("info", summary["output"]).stdout)


def test_growth_from_rest_reaches_a_dense_packing_and_is_refused_a_compressibility(carom):
    text = "box.packing_fraction = 0.2\nspecies = [{ count = 300, radius.uniform = [0.4, 0.6], temperature = 0 }]\n"
    dense = carom.summary(text + "stage = [{ growth_rate = 0.01, until.packing_fraction = 0.82 }]")
    assert dense["packing_fraction"] == pytest.approx(0.82)
    jamming = carom.write(text + "stage = [{ growth_rate = 0.01, until.compressibility = 1e6 }]")
    assert "Give them a temperature" in carom("run", jamming, status=2).stderr


def test_regrow_moves_only_what_overlaps_and_by_the_overlap(carom):
    places = np.array([[5, 5], [5, 5.98], [0.49, 10], [15, 11.47], [20, 20], [20, 20], [25, 25], [26, 25]])
    np.savetxt(carom.folder / "start.csv", places, delimiter=",", header="x,y", comments="")
    text = """t_end = 0
        box = { size = [30, 30], boundary = "walls" }
        obstacle = [{ shape = "ball", center = [15, 10], radius = 1 }]
        start = { file = "start.csv", regrow = true }"""
    summary = carom.summary(text)
    moves = np.linalg.norm(carom.datasets(summary["output"])["final_state/position"][:, :2] - places, axis=1)
    np.testing.assert_allclose(moves, [0.01, 0.01, 0.01, 0.03, 0.5, 0.5, 0, 0], atol=2e-3)
    assert "the largest move is 0.5" in summary["notes"][0]


def test_regrow_mends_a_jammed_packing_that_has_been_rounded(carom):
    packing = carom.summary(
        "box.packing_fraction = 0.3\nspecies = { count = 200, radius.uniform = [0.4, 0.6] }\n"
        "stage = [{ growth_rate = 0.01, until.compressibility = 1e6 }]"
    )
    results = carom.datasets(packing["output"])
    rounded = results["final_state/position"][:, :2].round(5)
    np.savetxt(
        carom.folder / "start.csv",
        np.c_[rounded, results["final_state/radius"]],
        delimiter=",",
        header="x,y,radius",
        comments="",
    )
    text = f't_end = 0\nbox.size = {packing["box_size"]}\nstart = {{ file = "start.csv", regrow = true }}'
    assert 0 < abs(carom.results(text)["final_state/position"][:, :2] - rounded).max() < 1e-3


def test_a_long_set_up_shows_its_progress(carom):
    text = """t_end = 0
        box = { dimensions = 3, packing_fraction = 0.55 }
        species = { count = 3e5, radius.uniform = [0.4, 0.5] }"""
    with carom.start("run", carom.write(text), stderr=subprocess.PIPE, text=True) as run:
        line = next(line for line in run.stderr if "growing" in line)
        run.terminate()
    assert re.match(r"set-up, \d+ s so far: growing the balls \(\d+ %\)", line)
    assert run.returncode == 75


@pytest.mark.parametrize("seed", [1, 3])
def test_growth_ends_where_a_few_large_balls_jam_among_many_loose_ones(carom, seed):
    text = """box = { dimensions = 3, packing_fraction = 0.3 }
        species = [{ count = 200 }, { count = 5, radius = 2.5 }]
        stage = [{ growth_rate = 0.01, until.compressibility = 1e6 }]"""
    summary = carom.json("run", carom.write(text), "--max-seconds", 60, settings={"seed": seed})
    assert summary["final_compressibility"] >= 1e6
