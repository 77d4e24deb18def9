"""Random formulas against Python's own arithmetic, and random systems against SciPy."""

import math
import random

import numpy as np
import pytest
from scipy.integrate import quad, solve_ivp

# Each form is written for Carom and for Python. The arguments are kept within each function's domain.
SMOOTH = [
    *((text, text) for text in ("({} + {})", "({} - {})", "({} * {})", "(-{})", "sin({})", "cos({})", "atan({})")),
    *(
        (text, text)
        for text in ("tanh({})", "exp(sin({}))", "sinh(cos({}))", "cosh(sin({}))", "tan(sin({}))", "asinh({})")
    ),
    *(
        (text, text)
        for text in ("asin(0.9 * sin({}))", "acos(0.9 * cos({}))", "atanh(0.9 * sin({}))", "expm1(sin({}))")
    ),
    *((text, text) for text in ("log(2 + sin({}))", "log10(2 + cos({}))", "log2(2 + cos({}))", "log1p(0.9 * sin({}))")),
    *(
        (text, text)
        for text in ("hypot({}, 0.5)", "acosh(3 + sin({}))", "({} - {} / 3 * 2 - 1)", "pow(2 + sin({}), cos({}))")
    ),
    ("({} / (1 + {}^2))", "({} / (1 + {}**2))"),
    ("sqrt(1 + {}^2)", "sqrt(1 + {}**2)"),
    ("(-sin({})^2)", "(-sin({})**2)"),
    ("((2 + sin({}))^-1.5)", "((2 + sin({}))**-1.5)"),
    ("(2^sin({})^2)", "(2**sin({})**2)"),
]
KINKED = [
    *((text, text) for text in ("abs({})", "min({}, {})", "max({}, {})", "floor(2 * {} + 0.3)", "ceil({} + 0.3)")),
    ("sign({} + 0.01)", "copysign(1, {} + 0.01)"),
    ("mod({} + 0.01, 0.7)", "modulo({} + 0.01, 0.7)"),
    ("atan2({} + 0.01, {})", "atan2({} + 0.01, {})"),
    ("if({} + 0.01 < {}, {}, {})", "choose({} + 0.01 < {}, {}, {})"),
    ("if({} > 0.1 && !({} > 0.5) || {} <= -1.1, {}, 1)", "choose({} > 0.1 and not ({} > 0.5) or {} <= -1.1, {}, 1)"),
    ("zigzag({})", "zigzag({})"),
]
PYTHON = vars(math) | {
    "modulo": lambda a, b: a % b,
    "choose": lambda condition, yes, no: yes if condition else no,
    "zigzag": lambda x: float(np.interp(x, [-1, 0.2, 0.5, 2], [1, -1, 2, 0])),
}
HEAD = "tables.zigzag = { x = [-1, 0.2, 0.5, 2], y = [1, -1, 2, 0] }\n"


def draw_formula(dice, names, forms, depth):
    """Returns the formula for Carom and for Python."""
    if depth == 0 or dice.random() < 0.1:
        leaf = dice.choice(names) if dice.random() < 0.75 else f"{dice.uniform(0.1, 2):.6f}"
        return leaf, leaf
    typed, python = dice.choice(forms)
    parts = [draw_formula(dice, names, forms, depth - 1) for _ in range(typed.count("{}"))]
    return typed.format(*(part[0] for part in parts)), python.format(*(part[1] for part in parts))


def function_of(names, python):
    return eval(f"lambda {', '.join(names)}: {python}", PYTHON)


def section(name, entries):
    return f"[{name}]\n" + "".join(f'{key} = "{value}"\n' for key, value in entries.items())


@pytest.mark.parametrize("seed", range(5))
def test_random_formulas_have_the_values_that_python_gives(typed, seed):
    dice = random.Random(seed)
    values = {name: dice.uniform(-2, 2) for name in ("a", "B", "x", "y")}
    formulas = {f"f{k}": draw_formula(dice, list(values), SMOOTH + KINKED, 4) for k in range(400)}
    final = typed(
        f"t_end = 0\n{HEAD}"
        + section("parameters", {name: values[name] for name in "aB"})
        + section("state", {name: values[name] for name in "xy"})
        + section("formulas", {name: texts[0] for name, texts in formulas.items()})
    )["final"]
    for name, (text, python) in formulas.items():
        assert final[name] == pytest.approx(function_of(values, python)(**values), rel=1e-12, abs=1e-13), text


@pytest.mark.parametrize("seed", range(25))
def test_random_smooth_systems_agree_with_scipy(typed, seed):
    dice = random.Random(seed)
    start = {name: dice.uniform(-1, 1) for name in "xyz"}
    rates = {name: draw_formula(dice, [*start, "t"], SMOOTH, 3) for name in start}
    flow = {name: f"{texts[0]} - {name}^3" for name, texts in rates.items()}
    final = typed("t_end = 3\n" + section("state", start) + section("flow", flow))["final"]

    functions = [function_of("txyz", texts[1]) for texts in rates.values()]
    solution = solve_ivp(
        lambda t, state: [function(t, *state) for function in functions] - state**3,
        (0, 3),
        list(start.values()),
        "DOP853",
        rtol=3e-14,
        atol=1e-15,
    )
    assert [final[name] for name in start] == pytest.approx(solution.y[:, -1], rel=1e-11, abs=1e-11), flow


def integral_across_kinks(function, end):
    """A quadrature cannot see a narrow pulse, so this halves each piece in which the formula takes other branches."""
    total = 0
    pieces = [(end * k / 400, end * (k + 1) / 400) for k in range(400)]
    while pieces:
        low, high = pieces.pop()
        if high - low > 1e-14 and function(low)[1] != function(high)[1]:
            pieces += [(low, (low + high) / 2), ((low + high) / 2, high)]
        else:
            total += quad(lambda t: function(t)[0], low, high, epsabs=1e-13, full_output=True)[0]
    return total


def with_branches(python):
    """Returns a function of t that gives the formula's value, and the branches that it took."""
    taken = []
    branches = {
        "abs": lambda x: x > 0,
        "min": lambda a, b: a < b - 1e-14,
        "max": lambda a, b: a < b - 1e-14,
        "floor": math.floor,
        "ceil": math.ceil,
        "copysign": lambda _, x: x > 0,
        "atan2": lambda y, _: y > 0,
        "choose": lambda condition, *_: condition,
        "zigzag": lambda x: sum(x > knot for knot in (-1, 0.2, 0.5, 2)),
        "modulo": lambda a, b: a // b,
    }
    plain = PYTHON | {"abs": abs, "min": min, "max": max}

    def noting(name):
        return lambda *arguments: (taken.append(branches[name](*arguments)), plain[name](*arguments))[1]

    function = eval(f"lambda t: {python}", plain | {name: noting(name) for name in branches})

    def evaluate(t):
        taken.clear()
        return function(t), tuple(taken)

    return evaluate


@pytest.mark.parametrize("seed", range(3))
def test_random_flows_with_kinks_agree_with_quadrature(typed, seed):
    dice = random.Random(seed)
    rates = {f"x{k}": draw_formula(dice, ["t", "sin(3 * t)"], SMOOTH[:8] + KINKED, 3) for k in range(12)}
    flow = {name: texts[0] for name, texts in rates.items()}
    final = typed(f"t_end = 2\n{HEAD}" + section("state", dict.fromkeys(rates, 0)) + section("flow", flow))["final"]
    for name, (text, python) in rates.items():
        assert final[name] == pytest.approx(integral_across_kinks(with_branches(python), 2), abs=1e-10), text
