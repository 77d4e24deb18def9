"""The collapse guard with no key set, against closed forms and against runs that have no guard."""

import re
import subprocess

import numpy as np
import pytest

ROOM = 'box = { size = [20, 10], boundary = "walls", gravity = [0, -1] }\nstart.temperature = 0\n'
BED = """t_end = 150
measure_from = 50
box = {{ size = {size}, boundary = [{periodic} "walls"], gravity = [{zeros} -1] }}
species = [{{ count = {count}, radius.uniform = [0.45, 0.55], region = {{ from = [{zeros} 0], to = {top} }} }}]
collisions.restitution = 0.9
wall = [{{ side = "{axis}-", amplitude = 0.1, frequency = 2 }}]
"""
COOLING = "t_end = 1000\nbox.packing_fraction = 0.2\nspecies.count = 400\ncollisions.restitution = 0.8"


def last_velocities(carom, text, settings=None):
    return carom.results(text, settings)["final_state/velocity"][:, :2]


@pytest.mark.parametrize(("length", "speed"), [(1, 1), (1e-3, 0.1), (1e4, 1e-3)])
def test_balls_that_slide_on_the_floor_collide_with_their_restitution_in_any_units(carom, length, speed):
    text = f"""t_end = {3 * length / speed}
        box = {{ size = [{20 * length}, {10 * length}], boundary = "walls", gravity = [0, {-speed * speed / length}] }}
        start.temperature = 0
        collisions = {{ restitution = 0.5, wall_restitution = 0.5 }}
        species = [{{ radius = {length / 2}, positions = [[{2 * length}, {length / 2}]], velocity = [{speed}, 0] }},
                   {{ radius = {length / 2}, positions = [[{5 * length}, {length / 2}]] }}]"""
    np.testing.assert_allclose(last_velocities(carom, text)[:, 0] / speed, [0.25, 0.75], rtol=1e-3)


def test_a_ball_that_slides_into_a_corner_has_the_walls_restitution(carom):
    text = "t_end = 3\ncollisions.wall_restitution = 0.4\nspecies = [{ positions = [[2, 0.5]], velocity = [-1, 0] }]"
    assert last_velocities(carom, ROOM + text)[0, 0] == pytest.approx(0.4, rel=1e-12)


def test_a_ball_that_lands_on_a_resting_one_does_not_bounce_off_elastically(carom):
    text = """t_end = 2.1
        collisions = { restitution = 0.1, wall_restitution = 0.1 }
        species = [{ positions = [[2.5, 3.5], [2.5, 0.5]] }]"""
    # It lands at the speed 2, so the restitution allows 0.2 at most.
    assert abs(last_velocities(carom, ROOM + text)).max() < 0.2


@pytest.mark.parametrize(("meeting", "parting"), [(0.05, 0.05), (0.15, 0.1), (1, 0.5)])
def test_a_given_elastic_speed_is_the_slowest_parting_of_pairs_walls_and_obstacles(carom, meeting, parting):
    text = f"""t_end = {1 / meeting}
        box = {{ size = [20, 10], boundary = "walls" }}
        start.temperature = 0
        collisions = {{ restitution = 0.5, wall_restitution = 0.5, elastic_speed = 0.1 }}
        obstacle = [{{ shape = "ball", center = [8, 8], radius = 1 }}]
        species = [{{ positions = [[1, 2], [10, 8], [11.5, 5]], velocity = [{-meeting}, 0] }},
                   {{ positions = [[10, 5]], mass = 3 }}]"""
    wall, obstacle, light, heavy = last_velocities(carom, text)[:, 0]
    assert [wall, obstacle, light - heavy] == pytest.approx([parting] * 3, rel=1e-12)
    summary = carom.summary(text, {"collisions.collapse_time": 1e-9})
    assert (summary["collapse_time"], summary["elastic_speed"], summary["guarded_collisions"]) == (1e-9, None, 0)
    assert "collapse_time replaces" in summary["notes"][0]


@pytest.mark.parametrize(
    ("text", "replicas"),
    [
        (BED.format(size=[10, 60], periodic='"periodic",', zeros="0,", count=200, top=[10, 30], axis="y"), 10),
        (
            BED.format(size=[5, 5, 40], periodic='"periodic",' * 2, zeros="0, 0,", count=120, top=[5, 5, 15], axis="z"),
            8,
        ),
        (COOLING, 60),
    ],
    ids=["disks", "spheres", "cooling"],
)
def test_the_default_agrees_with_no_guard(carom, text, replicas):
    guarded, free = (
        carom.results(text, {"ensemble.replicas": replicas, **off}) for off in ({}, {"collisions.collapse_time": 0})
    )
    for name in ("mean_temperature", "potential_energy"):
        error = np.hypot(*(run[f"statistics/{name}_standard_error"] for run in (guarded, free)))
        assert guarded[f"statistics/{name}_mean"] == pytest.approx(
            free[f"statistics/{name}_mean"], rel=0.02, abs=3 * error
        )


def test_a_gas_forgets_a_cold_start(carom):
    text = """t_end = 300
        box.packing_fraction = 0.3
        species.count = 400
        collisions.restitution = 0.7
        thermostat = { temperature = 1, rate = 0.1 }"""
    cold = carom.summary(text, {"start.temperature": 1e-8})["mean_temperature"]
    free = carom.summary(text, {"collisions.collapse_time": 0})["mean_temperature"]
    assert cold["mean"] == pytest.approx(free["mean"], abs=4 * np.hypot(cold["error"], free["error"]))


@pytest.mark.parametrize("restitution", [0, 0.7])
def test_a_gas_goes_on_cooling_by_haffs_power_over_twelve_decades_of_speed(carom, restitution):
    text = f"""t_end = 1e15
        box.packing_fraction = 0.3
        species.count = 100
        collisions.restitution = {restitution}
        output.log_frames = {{ first = 1e3, count = 13 }}"""
    results = carom.results(text)
    times, temperatures = results["observables/collisions/time"][1:], results["observables/temperature/value"][1:]
    assert temperatures[-1] < 1e-24 * results["observables/temperature/value"][0]
    assert np.polyfit(np.log(times), np.log(temperatures), 1)[0] == pytest.approx(-2, abs=0.2)


def test_a_pile_that_closes_into_rings_comes_to_rest(carom):
    text = """t_end = 20
        box = { size = [10, 30], boundary = ["periodic", "walls"], gravity = [0, -1] }
        species = [{ count = 60, region = { from = [0, 4], to = [10, 30] } }]
        collisions = { restitution = 0.5, wall_restitution = 0.5 }
        obstacle = [{ shape = "ball", center = [0.5, 1], radius = 0.5, repeat = { count = [10, 1], step = [1, 1] } }]"""
    done = carom("run", carom.write(text))
    assert float(re.search(r"kinetic energy +(\S+)", done.stdout)[1]) < 0.02 * 60
    assert float(re.search(r"collapse guard +acted in \d+ of them, or (\S+) %", done.stdout)[1]) > 50


def test_the_time_left_follows_the_latest_rate(carom):
    # The first stage passes nearly all the time at once, and the second would take days.
    text = """box.packing_fraction = 0.3
        species = [{ count = 1000, temperature = 1e-24 }]
        output.frame_interval = 0
        stage = [{ duration = 1e12 }, { duration = 1e8, set.thermostat = { temperature = 1, rate = 1 } }]"""
    with carom.start("run", carom.write(text), stderr=subprocess.PIPE, text=True) as run:
        lines = [run.stderr.readline() for _ in range(3)]
        run.kill()
    assert re.search(r"(h|days) left", lines[-1]), lines
