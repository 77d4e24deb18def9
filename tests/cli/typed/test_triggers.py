"""When transitions fire, and in which order."""

import math

import numpy as np
import pytest
from scipy import stats

RISING = "t_end = 3\nstate = { x = 0, n = 0 }\nflow = { x = 1 }\n"
WAVE = 't_end = 20\nstate = { x = 0, v = 1 }\nflow = { x = "v", v = "-x" }\n'


def near(expected, error=1e-11):
    return pytest.approx(expected, rel=0, abs=error)


@pytest.mark.parametrize("depth", [1e-2, 1e-6, 1e-10, -1e-10])
def test_no_crossing_is_too_brief(typed, depth):
    times = typed(WAVE + f'transition = [{{ becomes = "x > {1 - depth!r}" }}]')["times"]
    assert times == near([math.asin(1 - depth) + 2 * math.pi * k for k in range(3)] if depth > 0 else [], 1e-7)


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("x > 0.5 && v < 0", [math.pi / 2]),
        ("v < 0 && x > 0.5", [math.pi / 2]),
        ("x > 0.5 && x < 0.500000001", [math.pi / 6, math.pi - math.asin(0.500000001)]),
        ("x > 0.5 || v < -0.99", [math.pi / 6, math.pi - math.acos(0.99)]),
        ("!(x < 0.5 || v > 0)", [math.pi / 2]),
        ("0.5 < x < 0.6 and not v > 0", [math.pi - math.asin(0.6)]),
        ("x == 0.5", [math.pi / 6, 5 * math.pi / 6]),
        ("abs(x) >= 0.5", [k * math.pi / 6 for k in (1, 7)]),
        ("max(x, v) < 0", [math.pi]),
        ("floor(1.5 * x) == -2", [math.pi + math.asin(2 / 3)]),
        ("x > 0 && sqrt(x) > 0.5", [math.asin(0.25)]),
        ("sqrt(x) > 0.5", [math.asin(0.25)]),
        ("x > 0.1 && log(x) > -1", [math.asin(1 / math.e)]),
        ("if(v > 0, x > 0.5, x < -0.5)", [math.pi / 6, 7 * math.pi / 6]),
    ],
)
def test_compound_conditions_turn_true_once_at_each_place(typed, condition, expected):
    times = typed(WAVE + f'transition = [{{ becomes = "{condition}" }}]', {"t_end": 6 * math.pi - 0.01})["times"]
    assert times == near([time + 2 * math.pi * turn for turn in range(3) for time in expected])


@pytest.mark.parametrize("tolerance", [1e-15, 1e-13, 1e-8, 1e-4])
@pytest.mark.parametrize(
    ("up", "down"),
    [
        ("x > 0.3", "x < 0.3"),
        ("x >= 0.3", "x <= 0.3"),
        ("x^3 >= 0.027", "exp(x) <= exp(0.3)"),
        ("sin(x) > 0", "3 * x < 0"),
    ],
)
def test_a_boundary_between_two_modes_is_crossed_once(typed, up, down, tolerance):
    chart = f"""mode = [{{ name = "low" }}, {{ name = "high" }}]
        transition = [{{ from = "low", to = "high", when = "{up}" }},
                      {{ from = "high", to = "low", when = "{down}" }}]"""
    summary = typed(WAVE + chart, {"t_end": 200, "tolerance": tolerance, "x": -0.5})
    assert summary["kinds"] == ["transition_0", "transition_1"] * 32


def test_the_first_that_is_written_acts(typed):
    triggers = ['when = "x >= 1"', 'when = "x * x > 1"', "at = 1", "every = 1", "after = 1", 'becomes = "t > 1"']
    for shift in range(len(triggers)):
        order = triggers[shift:] + triggers[:shift]
        modes = "".join(f'[[mode]]\nname = "m{k}"\n' for k in range(7))
        arrows = "".join(f'[[transition]]\nfrom = "m0"\nto = "m{k}"\n{text}\n' for k, text in enumerate(order, 1))
        summary = typed(RISING + modes + arrows)
        assert (summary["final"]["mode"], summary["times"]) == ("m1", near([1])), order[0]


def test_when_fires_on_entering_a_mode_and_becomes_does_not(typed):
    summary = typed(
        RISING
        + """mode = [{ name = "a" }, { name = "b" }, { name = "c" }]
        transition = [{ name = "late", from = "b", becomes = "x > 0.5" }, { name = "go", from = "a", to = "b", at = 1 },
                      { name = "on", from = "b", to = "c", when = "x > 0.5" }]"""
    )
    assert (summary["kinds"], summary["times"]) == (["go", "on"], [1, 1])


def test_a_record_is_made_although_another_transition_acts_first(typed):
    summary = typed(
        RISING + 'transition = [{ when = "x >= 0.7", do = { x = 0 } }, { name = "top", becomes = "x >= 0.7" }]'
    )
    assert summary["event_counts"] == {"transition_0": 4, "top": 4}


def test_a_jump_can_turn_a_condition_true(typed):
    summary = typed(RISING + 'transition = [{ name = "big", becomes = "n > 1" }, { every = 1, do = { n = "n + 1" } }]')
    assert summary["first_event_times"]["big"] == 2
    assert summary["event_counts"]["big"] == 1


def test_if_is_tested_only_when_the_trigger_fires(typed):
    chart = """mode = [{ name = "a" }, { name = "b" }]
        transition = [{ from = "a", to = "b", when = "x > 0.5", if = "t > 1" }, { every = 0.3 }]"""
    summary = typed(WAVE + chart)
    assert summary["first_event_times"]["transition_0"] == near(math.pi / 6 + 2 * math.pi)


def test_assignments_use_the_values_before(typed):
    final = typed(RISING + 'transition = [{ at = 3, do = { x = "n", n = "x" } }]')["final"]
    assert (final["x"], final["n"]) == (0, 3)


def test_scheduled_times_are_exact(typed):
    summary = typed(RISING + 'transition = [{ name = "tick", every = 0.1 }, { name = "once", at = [0.3, 0, 3] }]')
    assert summary["event_counts"] == {"tick": 30, "once": 3}
    ticks = [time for time, kind in zip(summary["times"], summary["kinds"], strict=True) if kind == "tick"]
    assert ticks == pytest.approx([k / 10 for k in range(1, 31)], rel=3e-16, abs=0)
    chained = typed(RISING + "transition = [{ after = 0.1 }]", {"t_end": 1000})["times"]
    assert chained == pytest.approx([k / 10 for k in range(1, 10001)], rel=3e-16, abs=0)


def test_a_frame_shows_the_state_after_a_tick_at_its_time(typed, carom):
    typed(RISING + 'transition = [{ every = 0.1, do = { n = "n + 1" } }]', {"output.frame_times": "[0.3, 0.6, 0.7]"})
    assert list(carom.datasets("typed.h5")["trajectory/n"]) == [0, 3, 6, 7, 30]


def test_a_clock_toggles_two_modes(typed):
    chart = """mode = [{ name = "a" }, { name = "b" }]
        transition = [{ from = "a", to = "b", every = 1 }, { from = "b", to = "a", every = 1 }]"""
    assert typed(RISING + chart)["times"] == [1, 2, 3]


@pytest.mark.parametrize(("target", "expected"), [("", [1]), (', to = "a"', [])])
def test_only_a_transition_with_a_target_restarts_the_timers(typed, target, expected):
    chart = f"""mode = [{{ name = "a" }}, {{ name = "b" }}]
        transition = [{{ name = "late", from = "a", to = "b", after = 1 }}, {{ from = "a", every = 0.7{target} }}]"""
    assert [event["t"] for event in typed(RISING + chart)["events"] if event["kind"] == "late"] == expected


def test_stop_ends_a_member_as_done(typed, carom):
    summary = typed(RISING + 'transition = [{ name = "end", when = "x >= 1.5", stop = true, do = { n = 7 } }]')
    assert (summary["failed"], summary["final"]) == (0, {"x": 1.5, "n": 7, "event_count": 1})
    stored = carom.datasets("typed.h5")
    np.testing.assert_array_equal(np.isnan(stored["trajectory/x"]), stored["trajectory/time"] > 1.5)


def test_a_transition_that_leaves_its_condition_true_is_reported(typed):
    summary = typed(RISING + 'transition = [{ name = "count", when = "x > 1", do = { n = "n + 1" } }]', fails=True)
    assert all(word in summary["reason"] for word in ("t = 1:", "count", "becomes"))


def test_a_transition_from_every_mode_does_not_loop_in_its_target(typed):
    summary = typed(RISING + 'mode = [{ name = "a" }, { name = "b" }]\ntransition = [{ to = "b", when = "x > 1" }]')
    assert summary["times"] == [1]


def test_a_mode_can_replace_a_formula_that_others_use(typed):
    summary = typed(
        """t_end = 3
        state = { x = 0 }
        formulas = { rate = "2 * half", half = 0.5 }
        flow = { x = "rate" }
        mode = [{ name = "a" }, { name = "b", formulas = { half = 5, own = "x" } }]
        transition = [{ to = "b", at = 1 }]"""
    )
    assert summary["final"] == {"x": 21, "rate": 10, "half": 5, "own": 21, "mode": "b", "event_count": 1}


def is_like(sample, distribution):
    """The seeds are fixed, and a true sample would fail one time in a thousand."""
    return stats.kstest(sample, distribution).pvalue > 1e-3


def test_draws_follow_their_distributions(typed, carom):
    typed(
        """t_end = 100
        state = { a = "uniform(2, 5)", b = "normal(1, 3)", c = 0, d = "a" }
        transition = [{ name = "wait", after = "exponential(2)", stop = true, do = { c = "uniform() - uniform()" } }]
        ensemble.replicas = 20000"""
    )
    stored = carom.datasets("typed.h5")
    assert is_like(stored["a"], stats.uniform(2, 3).cdf)
    assert is_like(stored["b"], stats.norm(1, 3).cdf)
    assert is_like(stored["c"], stats.triang(0.5, -1, 2).cdf)
    assert is_like(stored["wait_first_time"], stats.expon(scale=2).cdf)
    np.testing.assert_array_equal(stored["a"], stored["d"])


def test_a_rate_that_varies_gives_the_exact_waiting_times_and_counts(typed, carom):
    typed(
        """t_end = 4
        state = { x = 1 }
        flow = { x = "x" }
        transition = [{ name = "hit", rate = "x" }, { name = "late", rate = "3 * (t > 2)" },
                      { name = "none", rate = 0 }]
        ensemble.replicas = 5000"""
    )
    stored = carom.datasets("typed.h5")
    assert is_like(np.expm1(stored["hit_first_time"]), "expon")
    for name, mean in (("hit", math.expm1(4)), ("late", 6)):
        counts = stored[f"{name}_count"]
        assert counts.mean() == near(mean, 4 * math.sqrt(mean / 5000))
        assert counts.var() == pytest.approx(mean, rel=4 * math.sqrt((2 + 1 / mean) / 5000))
    assert np.nanmin(stored["late_first_time"]) > 2
    assert not stored["none_count"].any()
