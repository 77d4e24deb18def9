"""A stage's list of walls or pairs keeps the coefficients that it does not name."""

import pytest

FLOOR = """box = { size = [10, 30], boundary = "walls" }
    start.temperature = 0
    species = [{ positions = [[5, 5]], velocity = [0, -1] }]
    wall = [{ side = "y-", restitution = 0.2 }]
    """
PAIRS = """box.size = [30, 10]
    start.temperature = 0
    species = [{ name = "a", positions = [[5, 5]], velocity = [1, 0] }, { name = "b", positions = [[10, 5]] }]
    pair = [{ species = ["a", "b"], restitution = 0.2 }]
    """


def energy_after(carom, text, change):
    return carom.summary(f"{text}stage = [{{ duration = 1 }}, {{ duration = 6, set.{change} }}]")["kinetic_energy"]


@pytest.mark.parametrize(
    ("walls", "restitution"),
    [
        ('[{ side = "y-", amplitude = 1e-12, frequency = 1 }]', 0.2),
        ('[{ side = "x-", temperature = 1 }]', 0.2),
        ('[{ side = "y-", viscoelastic = { restitution = 0.6, speed = 1 } }]', 0.6),
        ("[]", 1),
    ],
)
def test_a_floor_keeps_its_material(carom, walls, restitution):
    assert energy_after(carom, FLOOR, f"wall = {walls}") == pytest.approx(restitution**2 / 2)


@pytest.mark.parametrize(
    ("pairs", "restitution"),
    [
        ('[{ species = ["a", "a"], restitution = 0.9 }]', 0.2),
        ('[{ species = ["b", "a"], friction = 0.5 }]', 0.2),
        ('[{ species = ["b", "a"], restitution = 0.6 }]', 0.6),
        ("[]", 1),
    ],
)
def test_a_pair_keeps_its_material(carom, pairs, restitution):
    assert energy_after(carom, PAIRS, f"pair = {pairs}") == pytest.approx((1 + restitution**2) / 4)
