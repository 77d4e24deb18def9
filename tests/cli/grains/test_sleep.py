"""Resting balls fall asleep, wake when they must, and leave a pile as it would be without sleep."""

import numpy as np
import pytest
from grain_runs import PAIR, REDUCED, SI, SLEEP, WAKE, Run, in_both_units, norm

ROOM = 'box = { size = [20, 20], boundary = "walls", gravity = [0, -1] }\nstart.temperature = 0\n'
RESTING = (
    ROOM
    + """collisions = { wall_restitution = 0.5, sleep = true }
species = [{ positions = [[5, 0.5]] }]
output = { events = true, frame_interval = 0.25 }
"""
)


def pile(count, size, units=REDUCED):
    """Balls of slightly different sizes that fall from all over a closed box."""
    return f"""box.size = {units.lengths(*size)}
        box.boundary = "walls"
        box.gravity = {[0] * (len(size) - 1) + [-units.gravity]}
        species = [{{ count = {count}, radius.uniform = {units.lengths(0.45, 0.55)}, mass = {units.mass} }}]
        start.temperature = {units.energy}
        collisions = {{ restitution = 0.5, wall_restitution = 0.5, sleep = true }}
        """


def asleep(run):
    return ~run.frames("velocity").any(axis=2)


def test_a_sleeping_pile_has_the_height_of_one_that_stays_awake(carom):
    text = pile(100, [10, 20]) + "ensemble.replicas = 4"
    sleeping = carom.results(text, {"t_end": 40})
    awake = carom.results(text, {"t_end": 16, "collisions.sleep": "false"})
    assert awake["kinetic_energy"].mean() < 1e-3 * awake["potential_energy"].mean()
    # The potential energy is the weight times the height of the centre of mass. Replicas differ by 1.2 %, but two runs
    # from the same start differ by much less.
    assert sleeping["potential_energy"].mean() == pytest.approx(awake["potential_energy"].mean(), rel=0.02)
    assert (sleeping["sleeping"] == 100).all()
    assert sleeping["collisions"].sum() < awake["collisions"].sum() / 2


@pytest.mark.parametrize(
    ("count", "size", "units", "friction"),
    [
        (400, [20, 60], REDUCED, 0),
        (200, [15, 40], SI, 0.5),
        (200, [6, 6, 25], REDUCED, 0.5),
        (150, [5, 5, 25], SI, 0),
    ],
    ids=["smooth disks", "rough disks in SI", "rough spheres", "smooth spheres in SI"],
)
def test_a_pile_falls_asleep_and_no_sleeper_hangs_in_the_air(carom, count, size, units, friction):
    settings = {"collisions.friction": friction, "collisions.wall_friction": friction} if friction else {}
    run = Run(carom, pile(count, size, units) + f"t_end = {100 * units.time}", settings)
    assert run.summary["sleeping"] == count
    np.testing.assert_array_equal(run.observable("sleeping"), asleep(run).sum(axis=1))
    assert not run.spins[-1].any()
    assert run.observable("collisions")[-1] == run.observable("collisions")[-5]

    position, radius, up = run.frames("position")[-1] / units.length, run.radius / units.length, len(size) - 1
    offset = position[:, None] - position
    gap = norm(offset) - radius[:, None] - radius + np.eye(count) * 2
    floor_gap = position[:, up] - radius
    assert min(gap.min(), floor_gap.min()) > -1e-9
    # Every ball must lie on the floor or on a lower ball. By induction, the floor then carries them all.
    lies_on_a_ball = ((gap < 0.02) & (offset[..., up] > 0)).any(axis=1)
    assert np.flatnonzero(~lies_on_a_ball & (floor_gap > 0.02)).tolist() == []


@in_both_units
def test_all_sleepers_wake_when_a_stage_shakes_the_floor(carom, units):
    floor = f'{{ side = "y-", amplitude = {0.2 * units.length}, frequency = {1 / units.time} }}'
    stages = f"stage = [{{ duration = {50 * units.time} }}, {{ duration = {4 * units.time}, set.wall = [{floor}] }}]"
    run = Run(carom, pile(60, [10, 20], units) + stages)
    shaken = run.observable("stage") == 1
    last_at_rest = np.flatnonzero(~shaken)[-1]
    assert run.observable("sleeping")[last_at_rest] == 60
    assert not run.observable("sleeping")[shaken].any()
    assert not asleep(run)[shaken].any()
    rise = run.frames("position")[shaken, :, 1].max(axis=0) - run.frames("position")[last_at_rest, :, 1]
    assert rise.min() > 0.05 * units.length


@pytest.mark.parametrize(
    ("mass", "sleep", "wakes"),
    [(1, "{ wake_speed = 3.3 }", True), (1, "{ wake_speed = 3.9 }", False), (1, "true", True), (1e-5, "true", False)],
)
def test_a_hard_hit_wakes_a_sleeper_and_a_soft_one_bounces_off_it(carom, mass, sleep, wakes):
    text = f"""t_end = 6.2
        collisions = {{ restitution = 0.5, wall_restitution = 0.5, sleep = {sleep} }}
        species = [{{ positions = [[5, 1]] }}, {{ positions = [[5.6, 19.8]], mass = {mass} }}]
        obstacle = [{{ shape = "ball", center = [4.7, 0.6], radius = 0 }},
                    {{ shape = "ball", center = [5.3, 0.6], radius = 0 }}]
        output = {{ events = true, frame_times = [5.9] }}"""
    run = Run(carom, ROOM + text, {"box.size": [20, 21]})
    assert run.observable("sleeping").tolist() == [0, 1, 0 if wakes else 1]
    # The ball lands at the speed 6, of which 4.8 is along the normal. It would give an equal ball 3.6.
    hit, normal = np.flatnonzero(run.log["kind"] == PAIR)[0], np.array([0.6, 0.8, 0])
    given = 1.5 * 4.8 * mass / (1 + mass) if wakes else 0
    np.testing.assert_allclose(run.log["velocity"][hit], -given * normal, rtol=2e-3)
    rebound = np.array([0, -6, 0]) + (1.5 * 4.8 - given) * normal
    np.testing.assert_allclose(run.log["partner_velocity"][hit], rebound, rtol=0, atol=0.01)
    assert (run.frames("position")[1, 0] == run.frames("position")[2, 0]).all() != wakes


def test_a_soft_push_moves_a_sleeper_on_a_level_floor(carom):
    text = """t_end = 40
        collisions = { restitution = 0.9, wall_restitution = 0.5, sleep = true }
        species = [{ positions = [[10, 0.5]] }, { positions = [[8, 0.5]], velocity = [0.06, 0], mass = 20 }]"""
    run = Run(carom, ROOM + text)
    assert run.observable("sleeping").max() == 1
    assert run.summary["momentum"][0] == pytest.approx(20 * 0.06, rel=1e-9)


@pytest.mark.parametrize("row", [2, 6])
def test_a_smooth_ball_that_is_laid_on_a_sleeping_row_parts_it(carom, row):
    # The top ball is tossed up, and lands too softly to wake a sleeper that does not lie on the floor.
    floor = [[10 + 1.001 * (place - (row - 1) / 2), 0.5] for place in range(row)]
    text = f"""t_end = 60
        collisions = {{ restitution = 0.5, wall_restitution = 0.5, sleep = {{ wake_speed = 5 }} }}
        species = [{{ positions = {floor} }}, {{ positions = [[10, 1.37]], velocity = [0, 2] }}]
        output.frame_times = [3.5]"""
    run = Run(carom, ROOM + text)
    assert run.observable("sleeping")[1] == row
    np.testing.assert_allclose(run.frames("position")[-1, :, 1], 0.5, rtol=0, atol=0.01)


def test_a_ball_that_glides_between_walls_comes_to_rest_and_then_costs_nothing(carom):
    assert carom.summary(RESTING, {"t_end": 1e15, "species.0.velocity": [1, 0], "output": "{}"})["sleeping"] == 1


def test_a_slow_wall_pushes_a_row_of_sleepers_along(carom):
    # The row lies on pegs, and the wall's hits are too soft to wake it.
    text = """t_end = 200
        collisions = { restitution = 0.5, wall_restitution = 0.5, sleep = { wake_speed = 1 } }
        species = [{ positions = [[1, 1], [2.05, 1], [3.1, 1]] }]
        wall = [{ side = "x-", amplitude = 2, frequency = 0.00125 }]
        [[obstacle]]
        shape = "ball"
        center = [0.475, 0.2]
        radius = 0.45
        repeat = { count = [10, 1], step = [1.05, 0] }"""
    run = Run(carom, ROOM + text)
    assert run.observable("sleeping").max() > 0
    assert run.frames("position")[-1, :, 0].min() >= 2.5 - 1e-9


def test_a_sleeper_falls_when_its_support_is_knocked_away(carom):
    # A light ball lies between two heavy ones. The hammer touches only the left one, and drives it away from the rest.
    text = """t_end = 10
        species = [{ name = "top", positions = [[10, 1.3]] },
                   { name = "left", positions = [[9.4, 0.5]], mass = 1e4 },
                   { name = "right", positions = [[10.6, 0.5]], mass = 1e4 },
                   { name = "hammer", positions = [[10, 19.3]], mass = 1e4 }]
        output = { events = true, frame_times = [5.9] }
        [collisions]
        restitution = 0.3
        wall_restitution = 0
        contact = [["hammer", "top", 0], ["hammer", "right", 0]]
        sleep = true"""
    run = Run(carom, ROOM + text)
    assert asleep(run)[1].tolist() == [True, True, True, False]
    after = (run.log["time"] > 5.9) & (run.log["particle"] == 0)
    assert run.log["kind"][after][0] == WAKE
    assert 6 < run.log["time"][after][0] < 7
    assert run.frames("position")[:, 0, 1] == pytest.approx([1.3, 1.3, 0.5], abs=0.02)


def test_the_event_log_tells_when_each_ball_sleeps(carom):
    run = Run(carom, pile(30, [6, 15]) + "t_end = 30\noutput = { events = true, frame_interval = 0.5 }")
    log, sleeping = run.log, asleep(run)
    assert (log["kind"] == SLEEP).sum() >= 30
    assert not log["velocity"][log["kind"] == SLEEP].any()
    for ball in range(30):
        own = log["particle"] == ball
        rows = np.flatnonzero(own | ((log["kind"] == PAIR) & (log["partner"] == ball)))
        position = np.where(own[rows, None], log["position"][rows], log["partner_position"][rows])
        velocity = np.where(own[rows, None], log["velocity"][rows], log["partner_velocity"][rows])
        stands = ~velocity.any(axis=1) & (log["kind"][rows] != WAKE)
        # A frame at the time of a check of support shows the outcome of that check.
        latest = np.searchsorted(log["time"][rows], run.time, side="right") - 1
        frames, latest = latest >= 0, latest[latest >= 0]
        np.testing.assert_array_equal(sleeping[frames, ball], stands[latest])
        span = (run.time[frames] - log["time"][rows][latest])[:, None] * ~stands[latest, None]
        flown = position[latest] + velocity[latest] * span + np.array([0, -0.5, 0]) * span**2
        np.testing.assert_allclose(run.frames("position")[frames, ball], flown, rtol=0, atol=1e-10)


def test_sleepers_leave_pressures_and_forces_undefined(carom):
    text = pile(30, [8, 15]) + 'measure_from = 0\nobstacle = [{ shape = "ball", center = [4, 1], radius = 1 }]'
    names = ("pressure", "compressibility", "wall_pressure", "pressure_tensor", "pressure_by_wall", "force_by_obstacle")
    summary = carom.summary(text, {"t_end": 30})
    assert summary["sleeping"] > 0
    assert [name for name in names if summary[name]] == []
    # Nothing has slept yet at this time.
    early = carom.summary(text, {"t_end": 1.9})
    assert early["pressure_tensor"]
    assert early["pressure_by_wall"]


def test_the_mean_temperature_of_a_pile_that_falls_asleep_is_that_of_dense_frames(carom):
    text = pile(40, [8, 12]) + "t_end = 20\nmeasure_from = 0\noutput = { frame_interval = 0.004, fields = [] }"
    run = Run(carom, text)
    assert run.observable("sleeping")[len(run.time) * 3 // 4] > 20
    temperature = run.observable("temperature")
    dense = (temperature[1:] + temperature[:-1]).mean() / 2
    assert run.summary["mean_temperature"]["mean"] == pytest.approx(dense, rel=1e-3)


def test_a_resting_ball_sleeps_soon_after_the_start_and_soon_after_a_change(carom):
    run = Run(carom, RESTING + 'stage = [{ duration = 5 }, { duration = 5, set."box.gravity" = [0, -4] }]')
    first, second = run.log["time"][run.log["kind"] == SLEEP]
    # Nothing sleeps for 2 sqrt(diameter / g), and support is checked a few times in each such root.
    assert 2 <= first < 3
    assert 5 + 1 <= second < 5 + 1.5


@pytest.mark.parametrize(
    "settings",
    [
        {"t_end": 10, "collisions.sleep": "false"},
        {"t_end": 10, "box.gravity": [0, 0]},
        {"t_end": 10, "thermostat.temperature": 1e-8},
        {"stage.0.duration": 10, "stage.0.growth_rate": 1e-4},
        {"t_end": 10, "species.0.velocity": [1, 0]},
        {"t_end": 10, "species.0.velocity": [0.02, 0], "collisions.sleep": "{ speed = 0.01 }"},
    ],
    ids=["off", "weightless", "thermostat", "growth", "sliding", "faster than a given speed"],
)
def test_what_keeps_a_ball_on_the_floor_awake(carom, settings):
    assert SLEEP not in Run(carom, RESTING, settings).log["kind"]


def test_a_ball_does_not_fall_asleep_at_the_top_of_its_flight(carom):
    settings = {"t_end": 7, "species.0.velocity": [0, 4], "collisions.sleep": "{ speed = 1, wake_speed = 2 }"}
    run = Run(carom, RESTING, settings)
    assert run.frames("position")[-1, 0, 1] == pytest.approx(0.5 + 4 * 7 - 7**2 / 2)


def test_a_note_suggests_sleep_for_a_pile_that_rests_without_it(carom):
    text = pile(40, [8, 12]) + "t_end = 40"
    assert any("sleep" in note for note in carom.summary(text, {"collisions.sleep": "false"})["notes"])
    assert not any("sleep" in note for note in carom.summary(text, {"collisions.sleep": "false", "t_end": 2})["notes"])


def test_no_note_suggests_sleep_where_it_cannot_help_or_has_been_turned_off(carom):
    shaken = 't_end = 20\nwall = [{ side = "y-", amplitude = 0.01, frequency = 1 }]'
    measured = 'stage = [{ duration = 20 }, { duration = 20, set."collisions.sleep" = false }]'
    for text, settings in ((shaken, {"collisions.sleep": "false"}), (measured, {})):
        summary = carom.summary(pile(40, [8, 12]) + text, settings)
        assert 2 * summary["guarded_collisions"] > summary["collisions"] + summary["wall_collisions"] > 2e4
        assert not any("sleep = true" in note for note in summary["notes"])
