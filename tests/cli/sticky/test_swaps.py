"""Swap Monte Carlo, which must leave every equilibrium average as it is, and the distributions of sizes."""

import tomllib

import numpy as np
import pytest
from sticky_runs import WELL, distances, frames, series

MIXTURE = "box.dimensions = 3\nspecies = { count = 200, radius.power_law = [0.36, 0.81, -3] }\n"
TWO_KINDS = "box.dimensions = 3\nspecies = [{ count = 150, radius = 0.4 }, { count = 150, radius = 0.55, mass = 3 }]\n"


STICKY = TWO_KINDS + WELL + "t_end = 200\nbox.packing_fraction = 0.3\n"


@pytest.mark.parametrize(
    ("system", "swap", "keys"),
    [
        (MIXTURE + "t_end = 400\nbox.packing_fraction = 0.5", "{}", {"compressibility": 0.003}),
        (STICKY + "thermostat.temperature = 2", "{ rate = 1 }", {"compressibility": 0.02, "pair_energy": 0.003}),
        (STICKY + "start.temperature = 2", "{ rate = 1 }", {"mean_temperature": 0.003, "pair_energy": 0.003}),
    ],
    ids=["hard", "wells in a bath", "wells at a fixed energy"],
)
def test_swaps_leave_the_averages_unchanged(carom, system, swap, keys):
    plain, swapped = (carom.summary(f"{system}\noutput.fields = []", more) for more in ({}, {"swap": swap}))
    assert plain["swap_acceptance"] is None
    assert 0.01 < swapped["swap_acceptance"] < 0.9
    for key, most_error in keys.items():
        error = np.hypot(plain[key]["error"], swapped[key]["error"])
        assert error < most_error * abs(plain[key]["mean"])
        assert swapped[key]["mean"] == pytest.approx(plain[key]["mean"], abs=4 * error)


@pytest.mark.parametrize("contact", [1, 0.8])
def test_the_accepted_share_is_that_of_all_swaps_that_would_fit_in_the_frames(carom, contact):
    summary = carom.summary(f"""t_end = 100
        box = {{ dimensions = 3, packing_fraction = 0.42 }}
        species = [{{ count = 50, radius.uniform = [0.3, 0.7] }}, {{ count = 30, radius = 0.6 }}]
        collisions.contact = [[0, 1, {1.1 * contact}]]
        swap = {{}}""")
    data = carom.datasets(summary["output"])
    apart = distances(data, *np.indices((80, 80)))
    factor = 1.1 * contact / (frames(data, "radius")[0, :50].mean() + 0.6)
    shares = []
    for distance, radius, species in zip(apart, frames(data, "radius"), frames(data, "species"), strict=True):
        touching = (radius[:, None] + radius) * np.where(species[:, None] == species, 1, factor)
        # Entry [a, b, c] says whether c is in the way of b at the place of a.
        blocks = (distance[:, None] < touching) & (distance > 0)[:, None] & (distance > 0)
        fits = ~blocks.any(axis=2)
        shares.append((fits & fits.T)[radius[:, None] != radius].mean())
    assert summary["swap_acceptance"] == pytest.approx(np.mean(shares), abs=4 * np.std(shares) / len(shares) ** 0.5)


def test_swaps_act_in_their_stage_alone_and_keep_the_set_of_radii(carom):
    stages = "stage = [{ duration = 1 }, { duration = 5, set.swap = {} }, { duration = 1, set.swap.rate = 0 }]"
    data = carom.results(f"{MIXTURE}{WELL}box.packing_fraction = 0.4\noutput.frame_interval = 0.5\n{stages}")
    radii, stage = frames(data, "radius"), series(data, "stage")
    assert (np.sort(radii) == np.sort(radii[0])).all()
    assert (np.diff(radii, axis=0).any(axis=1) == (stage[1:] == 1)).all()
    np.testing.assert_allclose(series(data, "total_energy"), series(data, "total_energy")[0], rtol=1e-11)


@pytest.mark.parametrize(
    ("more", "least", "most"),
    [
        ("t_end = 1\nbox.packing_fraction = 0.01\nswap = {}", 0.3, 2),
        ("t_end = 1\nbox.packing_fraction = 0.58\nswap = {}", 300, 600),
    ],
)
def test_the_default_rate_follows_the_collisions(carom, more, least, most):
    config = tomllib.loads(carom.json("check", carom.write(MIXTURE + more))["config"])
    assert least < config["swap"]["rate"] < most


def test_the_built_in_glass_relaxes_only_with_swaps(carom):
    swapped = carom.json("run", "swap-glass")
    assert swapped["relaxation_time"] < 40
    caged = carom.results(f't_end = 100\nstart.file = "{swapped["output"]}"\nanalysis.scattering = {{}}')
    assert np.nanmin(caged["analysis/scattering/value"]) > 0.45


@pytest.mark.parametrize("exponent", [-3, -1, 2])
def test_radii_follow_a_power_law(carom, exponent):
    text = f"t_end = 0\nbox.packing_fraction = 0.1\nspecies = {{ count = 1e4, radius.power_law = [1, 3, {exponent}] }}"
    radii = np.sort(carom.results(text)["particles/trajectory/radius"])
    below = np.log(radii) / np.log(3) if exponent == -1 else (radii ** (exponent + 1) - 1) / (3.0 ** (exponent + 1) - 1)
    # Kolmogorov and Smirnov's statistic passes this once in a thousand times.
    assert abs(below - np.linspace(0, 1, 10_000)).max() < 0.0195


@pytest.mark.parametrize(
    "text", ["0.25\n0.5\n0.75\n", "id;Diameter (mm)\r\n1;0,5\r\n2;1\r\n3;1,5\r\n", "radius\n.25\n.5\n.75"]
)
def test_a_file_gives_the_radii_and_their_number(carom, text):
    data = carom.results(f't_end = 0\nbox.size = [9, 9]\nspecies.radius.file = "{carom.write(text, "radii.csv")}"')
    assert data["particles/trajectory/radius"].tolist() == [0.25, 0.5, 0.75]
