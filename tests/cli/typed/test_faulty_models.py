"""Faulty typed models get a message that points to the fault."""

import re

import pytest

MODEL = """model = "equations"
t_end = 1
[parameters]
gravity = 9.81
k = { value = 0.2, range = [0, 1] }
[state]
y = 2.0
vy = 0.0
[formulas]
weight = "gravity"
[flow]
y = "vy"
vy = "-weight"
[[mode]]
name = "flight"
[[mode]]
name = "rest"
[[transition]]
name = "land"
from = "flight"
to = "rest"
when = "y <= 0 && vy < 0"
do = { vy = 0 }
[[shape]]
kind = "circle"
center = [0, "y"]
"""

# Each case replaces a part of the model. The message must point to the letter after the §, and have these words.
FAULTS = [
    ('"-weight"', '"-2 * §wieght"', "did you mean weight?"),
    ('"vy"\n', '"§vyy"\n', "did you mean vy?"),
    ('"-weight"', '"§Gravity"', "did you mean gravity?"),
    ('"-weight"', '"§sqr(y)"', "did you mean sqrt?"),
    ('"-weight"', '"""\n  -weight \\\n  + 1\n  + §wieght"""', "did you mean weight?"),
    ('"-weight"', "'''1 +\r\n§wieght'''", "did you mean weight?"),
    ('"-weight"', '"\\t1 +\\u0020§wieght"', "did you mean weight?"),
    ('"gravity"', '"mass * gravity"\nmass = "2 * force"\nforce = "1 + §weight"', "weight -> mass -> force -> weight"),
    ("y = 2.0\nvy = 0.0", 'y = "vy"\nvy = "§y"', "y -> vy -> y"),
    ('to = "rest"', 'to = "§rset"', 'no mode "rset"; did you mean rest?'),
    ('from = "flight"', 'from = ["rest", "§air"]', "the modes are flight, rest"),
    ("y <= 0 &&", "y §= 0 &&", "write =="),
    ("y <= 0 &&", "y <= 0 §&", "write &&"),
    ("y <= 0 &&", "y §≤ 0 &&", "write <="),
    ("y <= 0 &&", "y §&&", "needs a condition"),
    ('"y <= 0 && vy < 0"', '"§y"', "a condition is needed"),
    ('"-weight"', '"2 §y"', "write * for a product"),
    ('"-weight"', '"§k(y + 1)"', "k * (...)"),
    ('"-weight"', '"0§,5 * y"', "decimal point"),
    ('"-weight"', '"§\N{MINUS SIGN}weight"', "hyphen"),
    ('"-weight"', '"2 * §(y + 1"', "never closed"),
    ('"-weight"', '"y +§"', "ends where"),
    ('"-weight"', '"§1e999"', "double precision"),
    ('"-weight"', '"§sin(y, 1)"', "sin takes 1 argument, and has 2"),
    ('"-weight"', '"§normal(0, 1)"', "only do, after and [state]"),
    ('y = "vy"', "yy = §1", "did you mean y?"),
    ("{ vy = 0 }", "{ k = §0 }", "only what is in [state] can change"),
    ("gravity = 9.81", 'gravity = "2 * §k"', "[formulas]"),
    ("gravity = 9.81", "gravity = 9.81\nt = §1", "Carom's own"),
    ("gravity = 9.81", 'gravity = 9.81\n"a b" = §1', "cannot be a name"),
    ("vy = 0.0", "vy = 0.0\nk = §1", "taken by parameters.k"),
    ('name = "rest"', 'name = "§flight"', "another mode has this name"),
    ('name = "land"', 'name = "§<b>land"', "cannot be a name"),
    ("do = { vy = 0 }", "every = §1", "has the trigger when already"),
    ('when = "y <= 0 && vy < 0"', 'at = "§y"', "parameters alone"),
    ('center = [0, "y"]', 'center = [0, "§z"]', 'unknown name "z"'),
    ('center = [0, "y"]', 'center = [0, "y"]\nsize = §[1, 1]', "no use for size"),
]


@pytest.mark.parametrize(("old", "new", "words"), FAULTS, ids=[fault[2] for fault in FAULTS])
def test_a_fault_is_given_with_its_line_and_column(carom, old, new, words):
    marked = MODEL.replace(old, new, 1)
    before = marked[: marked.index("§")].split("\n")
    message = carom("run", carom.write(marked.replace("§", "")), status=2).stderr
    assert f"case.toml:{len(before)}:{len(before[-1]) + 1}: " in message
    assert words in message
    assert "case.h5" not in carom.files()


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"k": 2}, "is 2; use a number from 0 to 1"),
        ({"k": "pi"}, "use a number from 0 to 1"),
        ({"gravty": 2}, "did you mean parameters.gravity?"),
        ({"flow.vy": "y +* 2"}, '--set flow.vy=y +* 2: flow.vy = "y +* 2": found "*"'),
        ({"transition.land": "{ to = 'rest' }"}, "no trigger"),
        ({"parameters.k.range": "[1, 0]"}, "[lowest, highest]"),
        ({"tables.f": "[[0, 1], [0, 2]]"}, "must rise"),
        ({"tables.f": "{ x = [0, 1], y = [1] }"}, "one y for each x"),
        ({"tables.sin": "[[0, 1], [1, 2]]"}, "a function already"),
        ({"ensemble.grid.k": "[0.5, 3]"}, "use a number from 0 to 1"),
        ({"ensemble.grid.flow.y": "[1, 2]"}, "vary parameters"),
    ],
)
def test_a_faulty_setting_is_refused(carom, settings, words):
    assert words in carom("run", carom.write(MODEL), settings=settings, status=2).stderr


def test_a_model_without_its_first_line_is_told_what_it_lacks(carom):
    assert 'model = "equations"' in carom("run", carom.write(MODEL.split("\n", 1)[1]), status=2).stderr


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"transition.0": "{ every = 'k - 1' }"}, "every of the transition transition_0 is -0.8"),
        ({"transition.0": "{ after = '-y' }"}, "after of the transition transition_0 is -2"),
        ({"transition.land.do.vy": "1 / y"}, "sets vy to inf"),
    ],
)
def test_a_value_that_cannot_be_used_ends_the_member(carom, settings, words):
    assert words in carom("run", carom.write(MODEL), settings=settings, status=1).stdout


@pytest.mark.parametrize("nest", ["({})", "sin({})", "-{}", "1^{}", "if(y > 0, 1, {})"])
def test_the_limit_on_nesting(carom, nest):
    formula = "y"
    for _ in range(200):
        formula = nest.format(formula)
    carom("run", carom.write(MODEL.replace("-weight", formula)), settings={"t_end": 0.01})
    too_deep = MODEL.replace("-weight", nest.format(formula))
    assert re.search(r"case.toml:13:\d+: .* nested over 200 deep", carom("run", carom.write(too_deep), status=2).stderr)


def test_the_limit_on_terms(carom):
    def with_terms(count):
        return f'model = "equations"\nt_end = 1e-5\nstate.x = 1\nflow.x = "{"+".join(["x"] * (count - 1))}"'

    assert carom.summary(with_terms(100_000))["final"]["x"] == pytest.approx(2.718281828459045**0.99999, rel=1e-13)
    assert "over 100000 terms" in carom("run", carom.write(with_terms(100_001)), status=2).stderr


def test_formulas_may_build_on_each_other_without_limit(carom):
    chain = "".join(f'f{k} = "(f{k + 1} + f{k + 1}) / 2"\n' for k in range(1000))
    text = f'model = "equations"\nt_end = 1\nstate.x = 1\nflow.x = "f0"\n[formulas]\n{chain}f1000 = "-x^2"'
    assert carom.summary(text)["final"]["x"] == pytest.approx(0.5, rel=1e-13)
