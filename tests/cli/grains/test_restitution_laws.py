"""Restitution that falls with speed, and the Delta model."""

import numpy as np
import pytest
from grain_runs import (
    PAIR,
    REDUCED,
    SI,
    Run,
    assert_estimate,
    assert_material,
    contacts,
    head_on_restitutions,
)


def viscoelastic(restitution, speed):
    return f"viscoelastic = {{ restitution = {restitution}, speed = {speed} }}"


@pytest.mark.parametrize(("restitution", "speed"), [(0.9, 1), (0.999, 0.02), (0.5, 300), (0.05, 1), (1, 1)])
def test_viscoelastic_balls_have_the_given_restitution_at_the_given_speed(carom, restitution, speed):
    measured = head_on_restitutions(carom, np.array([speed], dtype=float), viscoelastic(restitution, speed))
    assert measured == pytest.approx([restitution], rel=1e-12)


@pytest.mark.parametrize("restitution", [0.95, 0.6])
def test_slow_viscoelastic_impacts_follow_the_series_in_the_fifth_root_of_the_speed(carom, restitution):
    root = np.linspace(0.002, 0.02, 10)
    measured = head_on_restitutions(carom, root**5, viscoelastic(restitution, 1))
    # e = 1 - gamma x + (3/5) gamma^2 x^2 - ..., where x is the root.
    first, second, *_ = np.polynomial.polynomial.polyfit(root, (measured - 1) / root, 3)
    assert first < 0
    assert second / first**2 == pytest.approx(3 / 5, rel=1e-4)


@pytest.mark.parametrize("restitution", [0.95, 0.2])
def test_viscoelastic_restitution_falls_steadily_and_stays_positive_at_any_speed(carom, restitution):
    measured = head_on_restitutions(carom, np.logspace(-20, 12, 129), viscoelastic(restitution, 1))
    assert 1 > measured[0] > 0.999
    assert (np.diff(measured) < 0).all()
    assert 0 < measured[-1] < 0.1


def test_pairs_walls_and_obstacles_share_one_viscoelastic_law_of_the_normal_speed(carom):
    law = viscoelastic(0.9, 2)
    text = f"""t_end = 20
        box = {{ size = [12, 12], boundary = "walls" }}
        species = [{{ count = 30 }}, {{ count = 10, radius = 0.3, mass = 0.2 }}]
        obstacle = [{{ shape = "ball", center = [6, 6], radius = 2 }}]
        collisions = {{ {law}, wall_{law}, friction = 0.1, wall_friction = 0.1, elastic_speed = 0 }}
        output = {{ events = true, frame_interval = 0 }}"""
    hits = contacts(Run(carom, text))
    assert len(set(hits.kind)) == 3
    assert_material(hits, head_on_restitutions(carom, hits.meeting, law), beta=0, friction=0.1)


def test_a_viscoelastic_gas_cools_as_the_power_minus_five_thirds_of_time(carom):
    text = f"""t_end = 1e7
        box = {{ dimensions = 3, packing_fraction = 0.1 }}
        species.count = 200
        collisions.{viscoelastic(0.9, 1)}
        output = {{ log_frames = {{ first = 1e4, count = 13 }}, fields = [] }}"""
    run = Run(carom, text)
    # Haff's law for a constant restitution has the power -2. The series' second term adds under 0.01.
    power = np.polyfit(np.log(run.time[1:]), np.log(run.observable("temperature")[1:]), 1)[0]
    assert power == pytest.approx(-5 / 3, abs=0.03)


@pytest.mark.parametrize("dimensions", [2, 3])
def test_in_the_delta_model_even_a_graze_gets_the_whole_kick_and_a_wall_gives_none(carom, dimensions):
    text = f"""t_end = 30
        box = {{ dimensions = {dimensions}, packing_fraction = 0.2, boundary = "walls" }}
        species = [{{ count = 80 }}, {{ count = 40, radius = 0.7, mass = 5 }}]
        collisions = {{ restitution = 0.8, extra_speed = 0.2 }}
        output = {{ events = true, frame_interval = 0 }}"""
    hits = contacts(Run(carom, text))
    pairs = hits[hits.kind == PAIR]
    assert pairs.meeting.min() < 0.1
    assert_material(pairs, 0.8, extra_speed=0.2)
    assert_material(hits[hits.kind != PAIR])


@pytest.mark.parametrize(("units", "start"), [(REDUCED, 200), (SI, 2)], ids=["from above", "from below in SI"])
def test_the_steady_temperature_of_dilute_disks_in_the_delta_model(carom, units, start):
    text = f"""t_end = {6000 * units.time}
        measure_from = {600 * units.time}
        box.packing_fraction = 0.01
        species = [{{ {units.grain}, count = 400, temperature = {start * units.energy} }}]
        collisions = {{ restitution = 0.8, extra_speed = {units.speed} }}
        output.frame_interval = 0"""
    # T / (m Delta^2) is from a Monte Carlo solution of Boltzmann's equation.
    assert_estimate(carom.summary(text)["mean_temperature"], 21.25 * units.energy, rel=0.01)
