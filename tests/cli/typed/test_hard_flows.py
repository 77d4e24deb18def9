"""Flows with kinks, without a Taylor series, on extreme scales, or stiff."""

import math

import numpy as np
import pytest
from scipy import integrate, special


def model(t_end, state, flow, more=""):
    def table(entries):
        return "{ " + ", ".join(f'{name} = "{value}"' for name, value in entries.items()) + " }"

    return f"t_end = {t_end!r}\nstate = {table(state)}\nflow = {table(flow)}\n{more}"


def area(function, end):
    return integrate.quad(function, 0, end, epsabs=1e-14, epsrel=1e-13, limit=500)[0]


# Each case is the rate of x, its start, the end of the run, and x then.
SCALAR_CASES = [
    ("abs(sin(t))", 0, 10 * math.pi, 20),
    ("sign(sin(t))", 0, 9.5 * math.pi, math.pi / 2),
    ("floor(t)", 0, 10.5, 50),
    ("floor(-t) + ceil(t) + round(t)", 0, 3, 4.5),
    ("floor(x) + 1", 0, 1 + 1 / 2 + 1 / 3, 3),
    ("mod(t, 0.1)", 0, 7, 0.35),
    ("min(t, 2 - t, 0.5)", 0, 2, 0.75),
    (
        "max(sin(t), 0.9999999)",
        0,
        3,
        3 * 0.9999999 + 2 * (math.sin(math.acos(0.9999999)) - 0.9999999 * math.acos(0.9999999)),
    ),
    ("if(t > 1 && t < 1.000001, 1e6, 0)", 0, 50, 1e6 * (1.000001 - 1)),
    ("clamp(-x, -1, 1)", 3, 4, math.exp(-2)),
    ("hat(t)", 0, 9, 3),
    ("hat(4 - t)", 0, 6, 3),
    ("hat(x) + 1", 1, math.log(3) / 2, 2),
    ("if(t > 1, log(t - 0.5), 0)", 0, 1.5, 0.5 * math.log(2) - 0.5),
    ("-sign(x)", 1, 3, 0),
    ("sign(x)", 0, 3, 0),
    ("if(x >= 0, 1, -1)", 0, 3, 3),
    ("if(x < 1, 1, 0)", 0, 3, 1),
    ("t - 2 * sign(x)", 0, 3, 0.5),
    ("-floor(x) - 0.5", 2, 9, 0),
    ("clamp(t - 5 * sign(x), -1, 1)", 0, 7, 1.5),
    ("-sign(floor(x) + 0.5)", 2, 9, 0),
    ("ceil(if(x < 1, 0.5, 1.5))", 0, 2, 3),
    ("abs(sign(x))", -1, 2, 1),
    ("floor(x) - x^3", 1, 2, 1),
    ("max(sin(3 * t), 0)^1.5", 0, 2 * math.pi, special.beta(1.25, 0.5)),
    ("sqrt(abs(mod(1 - t, 0.7)))", 0, 2.4, 2 / 3 * (0.3**1.5 + 3 * 0.7**1.5)),
    ("sqrt(t)", 0, 4, 16 / 3),
    ("t^0.1", 0, 1, 1 / 1.1),
    ("sqrt(abs(t - 1))", 0, 2, 4 / 3),
    ("cbrt(t - 1)", 0, 9, 0.75 * 15),
    ("sqrt(max(1 - t^2, 0))", 0, 2, math.pi / 4),
    ("asin(min(t, 1))", 0, 2, math.pi - 1),
    ("sqrt((t - 1)^2)", 0, 3, 2.5),
    ("1 + sqrt(x)", 0, 4 - 2 * math.log(3), 4),
    ("-sqrt(x)", 1, 1.5, 1 / 16),
    ("-sqrt(x)", 1, 5, 0),
    ("-x^0.7", 1, 5, 0),
    ("-x^0.3", 1, 5, 0),
    ("-sign(x - 1) * sqrt(abs(x - 1))", 3, 5, 1),
    ("if(t > 3, 1, -sqrt(x))", 1, 5, 2),
    ("(t - 1)^n", 0, 3, (2**4 - 1) / 4),
    ("sin(t) / t", 0, 5, special.sici(5)[0]),
    ("1 / sqrt(t)", 0, 4, 4),
    ("sin(t^3)", 0, 2, area(lambda t: math.sin(t**3), 2)),
    ("cos(t^4)", 1, 1.5, 1 + area(lambda t: math.cos(t**4), 1.5)),
    ("t^30", 1, 1.1, 1 + 1.1**31 / 31),
    ("exp(-((t - 50) / 0.01)^2)", 1, 100, 1 + 0.01 * math.sqrt(math.pi)),
    ("2^(-(t - 500)^2)", 1, 1000, 1 + math.sqrt(math.pi / math.log(2))),
    ("tanh(1000 * (t - 50))", 0, 130, 30),
    ("1 / (1 + exp(-100 * (t - 50)))", 1, 130, 81),
    ("atan2(sin(t), cos(t))", 0, 2 * math.pi + 1, 0.5),
    ("-x", 1, 200, math.exp(-200)),
]


@pytest.mark.parametrize(("rate", "start", "t_end", "expected"), SCALAR_CASES, ids=[case[0] for case in SCALAR_CASES])
def test_one_variable(typed, rate, start, t_end, expected):
    more = "parameters.n = 3\ntables.hat = [[1, 0], [2, 2], [3, 1], [4, 0]]\n" if "hat" in rate or "^n" in rate else ""
    summary = typed(model(t_end, {"x": start}, {"x": rate}, more))
    assert summary["final"]["x"] == pytest.approx(expected, rel=1e-11, abs=1e-11 if expected == 0 else 0)
    assert summary["final"]["event_count"] == 0


@pytest.mark.parametrize("rate", ["-sqrt(h)", "-h^n"])
def test_a_tank_is_empty_when_its_level_touches_zero(typed, carom, rate):
    more = 'parameters.n = 0.5\ntransition = [{ name = "empty", when = "h <= 0", stop = true }]'
    typed(model(9, {"h": 2}, {"h": rate}, more), {"ensemble.grid.h": "{ from = 0.1, to = 10, count = 200 }"})
    stored = carom.datasets("typed.h5")
    np.testing.assert_allclose(stored["empty_first_time"], 2 * np.sqrt(stored["state.h"]), rtol=1e-11)


def test_a_hertz_contact_gives_the_energy_back(typed):
    more = 'formulas.E = "v^2 / 2 + 9.81 * y + 0.4e10 * max(-y, 0)^2.5"\ntransition = [{ becomes = "y < 0" }]'
    summary = typed(model(10, {"y": 1, "v": 0}, {"y": "v", "v": "-9.81 + 1e10 * max(-y, 0)^1.5"}, more))
    assert summary["final"]["E"] == pytest.approx(9.81, rel=1e-10)
    assert len(summary["times"]) == 11


def test_drag_against_the_velocity_passes_through_rest(typed):
    flow = {"vx": "-vx * hypot(vx, vy)", "vy": "-1 - vy * hypot(vx, vy)"}
    final = typed(model(2, {"vx": 0, "vy": 1}, flow))["final"]
    assert final["vy"] == pytest.approx(-math.tanh(2 - math.pi / 4), abs=1e-12)


def test_a_block_on_a_belt_sticks_and_slips(typed):
    flow = {"x": "v", "v": "-x - sign(v - 0.5)"}
    # It rides until the spring pulls with the friction's force, at t = 2. Then it swings about x = 1.
    final = typed(model(5, {"x": 0, "v": 0.5}, flow))["final"]
    assert (final["x"], final["v"]) == pytest.approx((1 + 0.5 * math.sin(3), 0.5 * math.cos(3)), abs=1e-12)


def test_two_blocks_with_coupled_friction_start_one_after_the_other(typed):
    # A force t pulls the lower block. The floor holds it until t = 3; the upper one rides along until t = 5.
    flow = {"low": "t - 3 * sign(low) - sign(low - up)", "up": "sign(low - up)"}
    final = typed(model(7, {"low": 0, "up": 0}, flow))["final"]
    assert (final["low"], final["up"]) == pytest.approx((1 + 4, 1 + 2), abs=1e-12)


def test_a_long_chain_with_friction_keeps_its_balance_of_energy(typed):
    blocks = range(1, 13)
    state = {"x0": 0, "x13": 0, "heat": 0} | {f"x{k}": math.sin(k * k) for k in blocks} | {f"v{k}": 0 for k in blocks}
    flow = {f"x{k}": f"v{k}" for k in blocks} | {"heat": " + ".join(f"0.05 * abs(v{k})" for k in blocks)}
    flow |= {f"v{k}": f"x{k - 1} - 2 * x{k} + x{k + 1} - 0.05 * sign(v{k})" for k in blocks}

    def energy(at):
        return at["heat"] + sum((at[f"x{k + 1}"] - at[f"x{k}"]) ** 2 / 2 for k in range(13))

    final = typed(model(100, state, flow))["final"]
    assert [final[f"v{k}"] for k in blocks] == [0] * 12
    assert energy(final) == pytest.approx(energy(state), rel=1e-11)


def test_switches_that_pile_up_are_reported(typed):
    summary = typed(model(10, {"x": 1, "v": 0}, {"x": "v", "v": "-2 * sign(x) - sign(v)"}), fails=True)
    assert "pile up" in summary["reason"]


@pytest.mark.parametrize(("size", "period"), [(1e-12, 1e-9), (1e-10, 1e-15), (1e11, 3e7), (1e20, 1e16), (1e-25, 1)])
def test_the_units_do_not_matter(typed, size, period):
    rate = 2 * math.pi / period
    flow = {"x": "v", "v": f"-{rate**2 * size!r} * sin(x / {size!r})", "other": f"cos(t / {period!r}) / {period!r}"}
    summary = typed(model(3 * period, {"x": size, "v": 0, "other": 1}, flow, 'transition = [{ becomes = "x < 0" }]'))
    quarter = special.ellipk(math.sin(0.5) ** 2) / rate
    assert summary["times"] == pytest.approx([quarter, 5 * quarter, 9 * quarter], rel=1e-10, abs=0)


@pytest.mark.parametrize(
    ("rate", "start", "words"),
    [
        ("x^2", 1, "overflow"),
        ("1 / (1 - t)", 0, "t = 1"),
        ("1 / t", 0, "rate of x is infinite"),
        ("-1 / x", 1, "t = 0.5"),
        ("tan(t)", 0, "t = 1.570796"),
        ("sqrt(1 - t)", 0, "rate of x is not a number at t = 1"),
        ("log(x)", -1, "rate of x is not a number at t = 0"),
        ("max(log(x), 1)", -1, "rate of x is not a number at t = 0"),
        ("1", "sqrt(-1)", "x starts as"),
    ],
)
def test_a_motion_that_ends_is_not_continued(typed, rate, start, words):
    assert words in typed(model(2, {"x": start}, {"x": rate}), fails=True)["reason"]


STIFF = [
    ({"x": 0}, {"x": "-1e7 * (x - cos(t))"}),
    ({"x": 2, "v": 0}, {"x": "v", "v": "1e5 * (1 - x^2) * v - x"}),
    (
        {"a": 1, "b": 0, "c": 0},
        {"a": "-0.04 * a + 1e4 * b * c", "b": "0.04 * a - 1e4 * b * c - 3e7 * b^2", "c": "3e7 * b^2"},
    ),
]


@pytest.mark.parametrize(("state", "flow"), STIFF)
def test_a_stiff_model_is_told_so(typed, state, flow):
    assert "is stiff" in typed(model(1e4, state, flow), {"max_steps": 50_000}, fails=True)["reason"]


def test_a_stiff_model_that_finishes_gets_a_note_and_the_right_answer(typed):
    summary = typed(model(0.2, *STIFF[0]))
    assert "is stiff" in summary["notes"][0]
    assert summary["final"]["x"] == pytest.approx(math.cos(0.2) + 1e-7 * math.sin(0.2), abs=1e-12)


def test_a_fast_oscillation_is_not_called_stiff(typed):
    summary = typed(model(1e4, {"x": 1, "v": 0}, {"x": "v", "v": "-1e6 * sin(x)"}), {"max_steps": 50_000}, fails=True)
    assert "raise max_steps" in summary["reason"]
    assert "stiff" not in summary["reason"]


def test_a_chain_of_decays_keeps_its_digits_as_it_dies_out(typed):
    final = typed(model(100, {"a": 6e23, "b": 0, "c": 0}, {"a": "-2 * a", "b": "2 * a - b", "c": "b"}))["final"]
    expected = [6e23 * share for share in (math.exp(-200), 2 * (math.exp(-100) - math.exp(-200)), 1)]
    np.testing.assert_allclose([final[name] for name in "abc"], expected, rtol=1e-12)


def test_a_linear_model_may_be_as_stiff_as_it_likes(typed):
    final = typed(model(1, {"x": 1, "y": 0}, {"x": "-x", "y": "1e12 * (x - y)"}))["final"]
    np.testing.assert_allclose([final["x"], final["y"]], 1 / math.e, rtol=1e-11)
