"""Typed models against exact and published values, and against the reference cases of the built-in models."""

import json
import math
import re
from pathlib import Path

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.optimize import brentq

CASES = json.loads((Path(__file__).parents[2] / "reference" / "hybrid_cases.json").read_text())
IN_FLIGHT = [case for case in CASES if not {"slide", "roll"} & {event["kind"] for event in case["events"]}]
SCENARIOS = {
    "pendulum": "typed-pendulum",
    "bouncing_ball": "typed-ball",
    "stairs": "typed-stairs",
    "price": "typed-price",
}
SHORT_NAMES = {"pin_distance": "L", "short_length": "l", "step_width": "w", "step_height": "h", "step_count": "n"}

BALL = """
t_end = 5
parameters = { g = 9.81, e = 0.7, floor = 0 }
state = { y = "floor + 1", v = 0 }
flow = { y = "v", v = "-g" }
[[transition]]
name = "bounce"
do = { v = "-e * v" }
"""
APEX = '\n[[transition]]\nname = "apex"\nbecomes = "v < 0"'


def exactly(expected):
    return pytest.approx(expected, rel=0, abs=1e-9)


def time_of_pile(summary):
    assert "resting mode" in summary["reason"]
    return float(re.search(r"pile up at t = ([\d.e+-]+):", summary["reason"])[1])


@pytest.mark.parametrize("case", IN_FLIGHT, ids=[case["name"] for case in IN_FLIGHT])
def test_reference_case(carom, case):
    settings = {SHORT_NAMES.get(name, name.removesuffix("0")): value for name, value in case["params"].items()}
    if case["model"] == "stairs":
        settings |= {"r": settings.pop("radius"), "isotropic": int(settings.pop("drag_law") == "isotropic")}
    result = carom.json("run", SCENARIOS[case["model"]], settings={"t_end": case["t_end"], **settings})
    near = {"rel": case["tolerance"], "abs": case["tolerance"]}
    assert [event["kind"] for event in result["events"]] == [event["kind"] for event in case["events"]]
    assert [event["t"] for event in result["events"]] == pytest.approx([e["t"] for e in case["events"]], **near)
    for name, value in case["final"].items():
        if (name, case["model"]) != ("mode", "stairs"):
            assert result["final"][name] == (value if isinstance(value, str) else pytest.approx(value, **near)), name


@pytest.mark.parametrize("floor", [0, 0.1])
@pytest.mark.parametrize(
    "trigger",
    [
        'when = "y <= floor && v < 0"',
        'when = "y <= floor"',
        'when = "y < floor"',
        'becomes = "y <= floor"',
        'when = "y == floor"',
    ],
)
def test_a_ball_without_a_resting_mode_ends_where_its_bounces_do(typed, carom, trigger, floor):
    summary = typed(BALL + trigger, {"floor": floor}, fails=True)
    assert summary["times"][0] == exactly(0.451523640986)
    assert time_of_pile(summary) == exactly(2.558633965586)
    stored = carom.datasets("typed.h5")
    assert stored["status@flag_meanings"].split()[stored["status"] + 1] in ("zeno", b"zeno")
    before = stored["trajectory/time"] < 2.558633965586
    assert np.all(stored["trajectory/y"][before] >= floor - 1e-15)
    assert np.all(np.isnan(stored["trajectory/y"][~before]))


@pytest.mark.parametrize("e", [0, 0.01, 0.7, 0.9])
@pytest.mark.parametrize("trigger", ['when = "y <= floor && v < 0"', 'when = "y <= floor"'])
def test_bounces_below_the_rounding_of_the_height_end_too(typed, trigger, e):
    summary = typed(BALL + trigger + APEX, {"floor": 0.1, "e": e, "t_end": 100}, fails=True)
    # The apex is lost in the rounding of y once it is below 1e-16, which leaves 1e-8 / (1 - e) of the time.
    assert time_of_pile(summary) == pytest.approx(math.sqrt(2 / 9.81) * (1 + e) / (1 - e), abs=2e-8 / (1 - e))


def test_bounces_that_only_rounding_keeps_up_are_a_pile_too(typed):
    settings = {"floor": 0.1, "e": 0.99, "t_end": 100, "max_events": 20_000}
    summary = typed(BALL + 'when = "y <= floor && v < 0"' + APEX, settings, fails=True)
    # Carom then gives the time from which on events were under 2^-30 t apart, with two of them to a bounce.
    assert time_of_pile(summary) == pytest.approx(math.sqrt(2 / 9.81) * 199, rel=2 * 2**-30 / 0.01 * 1.02)


def test_the_rimless_wheel_settles_into_its_gait(carom):
    steps = [event["t"] for event in carom.json("run", "rimless-wheel", settings={"t_end": 60})["events"]]
    assert steps[-1] - steps[-2] == exactly(1.034549811423)
    final = carom.json("run", "rimless-wheel", settings={"t_end": repr(steps[-1])})["final"]
    assert final["omega"] == exactly(1.095462839648)
    assert carom.json("run", "rimless-wheel", settings={"gamma": 0.02})["final"]["mode"] == "standing"


def test_two_tanks_switch_ever_faster(typed):
    summary = typed(
        """t_end = 10
        state = { a = 1, b = 1 }
        mode = [{ name = "first", flow = { a = 0.25, b = -0.5 } }, { name = "second", flow = { a = -0.5, b = 0.25 } }]
        transition = [{ from = "first", to = "second", when = "b <= 0" },
                      { from = "second", to = "first", when = "a <= 0" }]
        """,
        fails=True,
    )
    assert summary["times"][:40] == exactly([8 - 12 / 2**k for k in range(1, 41)])
    assert time_of_pile(summary) == exactly(8)


TABLE = """
t_end = 400
parameters = { A = 1.3 }
state = { y = "A * sin(0.7) + 0.01", v = 3.1, phase = 0, speed = 0 }
formulas = { table = "A * sin(t + 0.7)", w = "A * cos(t + 0.7)" }
flow = { y = "v", v = -1 }
[[transition]]
when = "y <= table && v < w"
do = { v = "w + (w - v) / 2", speed = "w + (w - v) / 2", phase = "mod(t + 0.7, 2 * pi)" }
"""


def test_a_ball_on_a_shaken_table_bounces_once_a_period(typed):
    summary = typed(TABLE, {"t_end": 600})
    assert (summary["final"]["phase"], summary["final"]["speed"]) == exactly((0.634215869, math.pi))
    assert summary["times"][-1] - summary["times"][-2] == exactly(2 * math.pi)


def test_a_ball_that_chatters_on_the_table_never_gets_below_it(typed, carom):
    assert time_of_pile(typed(TABLE, {"A": 0.3, "t_end": 40}, fails=True)) < 40
    stored = carom.datasets("typed.h5")
    assert np.nanmin(stored["trajectory/y"] - stored["trajectory/table"]) > -1e-14


@pytest.mark.parametrize("friction", ["0.1 * sign(v)", "if(v > 0, 0.1, -0.1)", "if(v < 0, -0.1, 0.1)"])
def test_dry_friction_stops_an_oscillator(typed, friction):
    summary = typed(
        f"""t_end = 30
        state = {{ x = 1.05, v = 0, turns = 0, first = 0, second = 0, third = 0, fourth = 0 }}
        flow = {{ x = "v", v = "-x - {friction}" }}
        [[transition]]
        becomes = "v == 0"
        do = {{ turns = "x", first = "second", second = "third", third = "fourth", fourth = "turns" }}
        """
    )
    final = summary["final"]
    assert summary["times"] == exactly([k * math.pi for k in range(1, 6)])
    assert [final[name] for name in ("first", "second", "third", "fourth")] == exactly([-0.85, 0.65, -0.45, 0.25])
    assert (final["x"], final["v"]) == (exactly(-0.05), 0)


def test_the_buck_converter_settles(carom):
    assert carom.json("run", "buck-converter", settings={"t_end": 0.4})["final"]["sample"] == pytest.approx(
        11.96951154, abs=5e-9
    )


def test_the_buck_converter_as_one_formula(typed):
    summary = typed(
        """t_end = 0.4
        state = { v = 12, i = 0.55 }
        formulas = { ramp = "3.8 + 4.4 * mod(t, 400e-6) / 400e-6" }
        flow = { v = "(i - v / 22) / 47e-6", i = "(if(8.4 * (v - 11.3) < ramp, 20, 0) - v) / 20e-3" }
        """
    )
    assert summary["final"]["v"] == pytest.approx(11.96951154, abs=5e-9)


def test_the_period_of_the_buck_converter_doubles_where_its_multiplier_is_minus_one(carom):
    def after_a_period(supply, state):
        rows = [state + step for step in 1e-5 * np.array([[0, 0], [1, 0], [-1, 0], [0, 0.1], [0, -0.1]])]
        carom.write("v,i\n" + "".join(f"{v:.17g},{i:.17g}\n" for v, i in rows), "starts.csv")
        settings = {"t_end": 400e-6, "E": f"{supply:.17g}", "ensemble.table": "starts.csv"}
        carom("run", "buck-converter", "-o", "map.h5", "--force", settings=settings)
        stored = carom.datasets("map.h5")
        ends = np.stack([stored["v"], stored["i"]], axis=1)
        return ends[0], np.stack([(ends[1] - ends[2]) / 2e-5, (ends[3] - ends[4]) / 2e-6], axis=1)

    def excess(supply):
        state = np.array([12.03, 0.608])
        for _ in range(4):
            end, jacobian = after_a_period(supply, state)
            state = state - np.linalg.solve(jacobian - np.eye(2), end - state)
        return np.linalg.eigvals(jacobian).real.min() + 1

    assert excess(24.516565) > 0 > excess(24.516575)


def test_the_relief_valve_starts_from_zero_pressure(carom):
    # With t = s^2 the start is smooth, so that SciPy keeps its accuracy there.
    def flow(s, state):
        x, v, p = state
        return 2 * s * np.array([v, -1.25 * v - x - 10 + p, 20 * (3 - x * math.sqrt(max(p, 0)))])

    expected = solve_ivp(flow, (0, 1), [0.2, 0, 0], "DOP853", rtol=1e-13, atol=1e-15).y[:, -1]
    final = carom.json("run", "relief-valve", settings={"t_end": 1})["final"]
    assert [final[name] for name in "xvp"] == pytest.approx(expected, abs=1e-10)


def test_the_relief_valve_is_steady_above_the_critical_flow(carom):
    def growth(q):
        """The logarithm of the ratio of two swings about the equilibrium, which are 200 periods apart."""
        x = brentq(lambda x: x * math.sqrt(x + 10) - q, 0, 10, xtol=1e-15)
        settings = {"q": q, "x": repr(x + 1e-5), "p": repr(x + 10)}
        peaks = [
            carom.json("run", "relief-valve", settings={**settings, "t_end": end})["final"]["peak"] for end in (50, 400)
        ]
        return math.log((peaks[1] - x) / (peaks[0] - x))

    assert growth(8.4911175) > 0 > growth(8.4911185)


def test_the_relief_valve_closes_at_a_small_flow_and_opens_again(carom):
    summary = carom.json("run", "relief-valve", settings={"q": 0.2})
    assert summary["event_counts"]["close"] == summary["event_counts"]["open"] > 0


def test_the_thermostat_has_the_period_of_its_two_exponentials(carom):
    times = [event["t"] for event in carom.json("run", "thermostat")["events"]]
    assert times[:3] == exactly(np.cumsum([5 * math.log(20 / 14), 5 * math.log(16 / 14), 5 * math.log(16 / 14)]))
