import re

import h5py
import MDAnalysis
import numpy as np
import pytest

FLUID = """
box = { dimensions = 2, packing_fraction = 0.2 }
species = [{ name = "ball", count = 100 }]
"""
DILUTE = "box = { dimensions = 3, packing_fraction = 0.2 }\n"
WALLED = FLUID.replace("dimensions = 2", 'boundary = "walls"')


def series(carom, summary, name):
    with h5py.File(carom.folder / summary["output"]) as file:
        return file[name][()]


def test_stages_that_change_nothing_keep_the_bits_and_count_times_from_their_start(carom):
    whole = carom.json("run", carom.write(f"t_end = 8\nmeasure_from = 6{FLUID}"))
    stages = """stage = [{ duration = 5, set.output.frame_times = [1, 4] },
                         { duration = 3, set.measure_from = 1 }]"""
    staged = carom.json("run", carom.write(FLUID + stages))
    assert (staged["state_hash"], staged["pressure"]) == (whole["state_hash"], whole["pressure"])
    assert list(series(carom, staged, "observables/stage/time")) == [0, 1, 4, 5, 6, 8]
    assert list(series(carom, staged, "observables/stage/value")) == [0, 0, 0, 0, 1, 1]
    assert [stage["time"] for stage in staged["stages"]] == [5, 8]


def test_changes_last_into_later_stages_and_the_stored_scenario_repeats_the_run(carom):
    stages = """
        [[stage]]
        duration = 5
        set = { "collisions.restitution" = 0.5, "box.gravity" = [0, -0.1] }
        [[stage]]
        duration = 5
        [[stage]]
        duration = 5
        set = { thermostat = { kind = "rescale", temperature = 3, rate = 2 }, "collisions.restitution" = 1 }
        [[stage]]
        duration = 5
        set = { "thermostat.kind" = "none" }"""
    summary = carom.json("run", carom.write(WALLED + stages))
    energies = series(carom, summary, "observables/total_energy/value")
    assert len(energies) == 401
    assert energies[200] < 0.9 * energies[100] < 0.81 * energies[0]
    assert summary["stages"][2]["temperature"] == pytest.approx(3, rel=1e-12)
    assert summary["stages"][3]["gravity"] == [0, -0.1]
    assert abs(summary["energy_drift"]) < 1e-12
    config = carom.json("info", summary["output"])["config"]
    assert carom.json("run", carom.write(config))["state_hash"] == summary["state_hash"]


def test_saved_radii_are_the_true_ones_frame_by_frame(carom):
    stages = """
        output.frame_interval = 2
        stage = [{ growth_rate = 0.05, duration = 10 }, { growth_rate = -0.1, until.packing_fraction = 0.1125 }]"""
    summary = carom.json("run", carom.write(FLUID + stages))
    times = series(carom, summary, "particles/trajectory/radius/time")
    np.testing.assert_allclose(times, [0, 2, 4, 6, 8, 10, 12, 14, 15])
    expected = np.where(times <= 10, 0.5 * (1 + 0.05 * times), 0.75 * (1 - 0.1 * (times - 10)))
    radii = series(carom, summary, "particles/trajectory/radius/value")
    np.testing.assert_allclose(radii, np.tile(expected, (100, 1)).T, rtol=1e-13)
    np.testing.assert_allclose(series(carom, summary, "final_state/radius"), 0.375, rtol=1e-13)
    assert summary["temperature"] == pytest.approx(1, rel=1e-12)
    assert len(MDAnalysis.Universe(carom.folder / summary["output"]).trajectory) == summary["frames"] == 9


def test_an_ensemble_sweeps_what_a_stage_sets(carom):
    text = FLUID + 'stage = [{ duration = 5 }]\nensemble.grid = { "stage.0.set.collisions.restitution" = [0.5, 1] }'
    cold, warm = series(carom, carom.json("run", carom.write(text)), "temperature")
    assert cold < 0.5
    assert warm == pytest.approx(1)


@pytest.mark.parametrize(
    ("lines", "status"),
    [
        (
            f"{DILUTE}stage = [{{ growth_rate = 0.05, until.packing_fraction = 0.8 }}]",
            1,
        ),
        (f"{DILUTE}stage = [{{ growth_rate = 0.05, duration = 100 }}]", 1),
        ("box = { dimensions = 3, packing_fraction = 0.8 }\nt_end = 1", 2),
    ],
)
def test_an_impossible_density_fails_and_says_how_far_it_got(carom, lines, status):
    result = carom("run", carom.write(f"species = [{{ count = 300 }}]\n{lines}"), status=status)
    assert 0.6 < float(re.search(r"jammed at\D*([\d.]+\d)", result.stderr)[1]) < 0.66


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("", "t_end is missing"),
        ("t_end = 1\nstage = [{ duration = 1 }]", "cannot stand beside stage"),
        ("stage = [{ growth_rate = 1 }]", "stage.0 has no end"),
        ("stage = [{ until.packing_fraction = 0.5 }]", "Give the stage a growth_rate"),
        ("stage = [{ growth_rate = 1, until.packing_fraction = 0.1 }]", "use a negative growth rate"),
        ("stage = [{ growth_rate = -1, duration = 2 }]", "shrink the radii to nothing"),
        ("stage = [{ duration = 1, set.seed = 2 }]", "a stage cannot set seed"),
        ('stage = [{ duration = 1, set."collisions.restitutoin" = 1 }]', "did you mean collisions.restitution"),
        ('stage = [{ duration = 1, set."box.gravity" = [0, -1e-20] }]', "at least 1e-15"),
        ("measure_from = 2\nstage = [{ duration = 5 }, { duration = 1 }]", "the last stage's duration"),
        ('t_end = 1\nwall = [{ side = "y-", temperature = 1 }]', "where the box has no wall"),
        ('t_end = 1\nobstacle = [{ shape = "ball", center = [1, 1] }]', "without `radius`"),
        ('t_end = 1\nobstacle = [{ shape = "segment", from = [1, 1], to = [1, 1] }]', "has no length"),
        ('t_end = 1\nobstacle = [{ shape = "plane", point = [1, 1], normal = [0, 1] }]', "which is periodic"),
        ('t_end = 1\ncollisions.contact = [["ball", "bal", 1]]', 'Use one of "ball"'),
        ('t_end = 1\ncollisions.contact = [["ball", 1]]', "two species and a distance"),
        ('t_end = 1\noutput.track.species = "tracer"', "no such species"),
        ("t_end = 1\nanalysis.rdf.r_max = 50", "half the shortest periodic side"),
        ('t_end = 1\nanalysis.profile.axis = "z"', "the box has two dimensions"),
    ],
)
def test_bad_physics_is_refused_with_its_place_and_what_would_work(carom, lines, message):
    result = carom("run", carom.write(f"{lines}{FLUID}"), status=2)
    assert "case.toml" in result.stderr
    assert message in result.stderr
