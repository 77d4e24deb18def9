"""That the pages of runs and ensembles show the stored numbers of their analyses, and the balls' order."""

import itertools
from pathlib import Path

import h5py
import numpy as np
import pytest
from selenium.webdriver import Keys

ORANGE = (0xF0, 0x8A, 0x24)
RAMP = np.array([list(stop.to_bytes(3)) for stop in [0x3D348B, 0x2F6BB3, 0x1FA0A0, 0x6CC464, 0xF7D038]])
MIXTURE = """t_end = 6
    measure_from = 0
    box = { dimensions = 2, packing_fraction = 0.4 }
    species = [{ name = "a", count = 50 }, { name = "b", count = 50, radius = 0.4 }]
    [analysis]
    interval = 0.5
    structure_factor = { k_max = 8, bins = 10 }
    field = { bins = [4, 3] }
    """ + "".join(f"{name} = {{}}\n" for name in ["order", "scattering", "vacf", "transport", "clusters", "profile"])


@pytest.fixture
def show(carom, page):
    def run_and_open(toml, **settings):
        Path("case.toml").write_text(toml)
        result = carom("run", "case.toml", "--json", **settings)["output"]
        page.open(carom("view", result, "--json")["output"])
        return h5py.File(result)

    return run_and_open


def titles(page):
    return page.run("return [...document.querySelectorAll('#side h2')].map((title) => title.textContent)")


def assert_curve(shown, across, up, is_log_x=False, is_log_y=False):
    points = np.stack([across, up], axis=1)
    kept = np.isfinite(points[:, 0]) & ((points[:, 0] > 0) | (not is_log_x)) & ((points[:, 1] > 0) | (not is_log_y))
    np.testing.assert_array_equal(shown, points[kept])


def assert_map(page, title, expected, steps=0.51):
    """A map has 254 steps from its lowest value to its highest."""
    cells = np.array(page.run("return [...arguments[0].cells]", page[f'canvas[aria-label="{title}"]']), dtype=float)
    span = np.nanmax(expected) - np.nanmin(expected)
    np.testing.assert_allclose(cells, np.ravel(expected), atol=steps * span / 254, rtol=0)


def test_a_run_has_the_stored_curves_maps_and_figures(show, page):
    result = show(MIXTURE)
    stored = result["analysis"]
    for curve, array in zip(
        page.curves("Order and crystal fraction"), ["value", "local", "crystal_fraction"], strict=True
    ):
        assert_curve(curve, stored["order/time"], stored["order"][array])
    assert_curve(page.curves("Correlation of the order")[0], stored["order/r"], stored["order/correlation"])
    _, mixed, _ = page.curves("Structure factor S(k)")
    assert_curve(mixed, stored["structure_factor/k"], stored["structure_factor/by_species"][0, 1])
    assert_curve(page.curves("Velocity autocorrelation")[1], stored["vacf/time"], stored["vacf/by_species"][1], True)
    assert_curve(page.curves("Clusters of each size")[0], stored["clusters/size"], stored["clusters/value"], True, True)
    assert_curve(page.curves("Profile of the velocity")[1], stored["profile/position"], stored["profile/velocity_y"])
    np.testing.assert_array_equal(page.curves("Pressure tensor")[1][:, 1], result["observables/pressure_xy/value"])
    assert not {"Q4 and Q6", "Force on the walls"} & set(titles(page))
    assert "local order" in page["#facts"].text

    assert_map(page, "Density field", stored["field/density"][0])
    page.press(Keys.END)
    last = np.isfinite(stored["field/time"]).sum() - 1
    assert_map(page, "Temperature field", stored["field/temperature"][last])
    assert_map(page, "Velocity field", np.linalg.norm(stored["field/velocity"][last], axis=-1), steps=3)
    page.set('[aria-label="Component of Velocity field"]', "y", "change")
    assert_map(page, "Velocity field", stored["field/velocity"][last, :, :, 1])
    # The brightest cell of the picture is where the velocity is largest, with y upwards.
    pixels = page.pixels('canvas[aria-label="Velocity field"]').astype(int)
    coloured = np.argwhere((np.ptp(pixels[..., :3], axis=2) > 60) & (pixels[..., 3] == 255))
    brightest = np.argwhere(abs(pixels[..., :3] - RAMP[-1]).max(axis=2) < 4).mean(axis=0)
    down, across = (brightest - coloured.min(axis=0)) / np.ptp(coloured, axis=0)
    assert int(4 * across) * 3 + int(3 * (1 - down)) == np.argmax(stored["field/velocity"][last, :, :, 1])


def test_stages_walls_and_fields_over_one_and_three_axes(show, page):
    result = show("""box = { size = [8, 8, 8], boundary = ["periodic", "periodic", "walls"] }
        species = { count = 150 }
        wall = [{ side = "z-", temperature = 3 }]
        analysis = { order = { stage = 0 }, speeds = { stage = [0, 1] }, field = { bins = 3 } }
        stage = [{ duration = 2, set = { "analysis.field.bins" = [1, 1, 5] } }, { duration = 2 }]""")
    assert {"Q4 and Q6, stage 0", "Distribution of speeds, stage 0", "Distribution of speeds"} <= set(titles(page))
    (heat,) = page.curves("Heat from the walls")
    np.testing.assert_array_equal(heat[:, 1], result["observables/wall_z_min_heat/value"])
    assert len(page.curves("Force on the walls")) == 2
    assert page["#facts"].text.count("heat from wall") == 1
    early, late = result["analysis/field_stage0"], result["analysis/field"]
    assert_map(page, "Density field, stage 0", early["density"][:][np.isfinite(early["time"])])
    density, temperature = late["density"][0], late["temperature"][0]
    weights = density * np.isfinite(temperature)
    assert_map(page, "Temperature field", np.nansum(weights * temperature, axis=1) / weights.sum(axis=1))


def test_analysed_frames_have_no_empty_plot(show, carom, page):
    frames = show(MIXTURE).filename
    assert "Energy" in titles(page)
    analysed = carom("analyse", frames, "-o", "analysed.h5md", "--json", **{"analysis.order": "{}"})["output"]
    page.open(carom("view", analysed, "--json")["output"])
    assert "Order and crystal fraction" in titles(page)
    for title in titles(page):
        assert any(np.isfinite(curve).all(axis=-1).any() for curve in page.curves(title) if curve.size), title


def test_a_sweep_has_the_means_of_its_replicas(show, page):
    means = show(MIXTURE, **{"ensemble.grid": "{t_end = [3, 6]}", "ensemble.replicas": 2})["statistics"]
    page.set('[aria-label="Quantity of Order and crystal fraction"]', "local", "change")
    curves = page.curves("Order and crystal fraction")
    assert len(curves[0]) < len(curves[1])
    for point, curve in enumerate(curves):
        assert_curve(curve, means["order_time_mean"][point], means["order_local_mean"][point])
    assert_curve(
        page.curves("Structure factor S(k)")[1], means["structure_factor_k_mean"][1], means["structure_factor_mean"][1]
    )
    page.set('[aria-label="Grid point of Density field"]', "6", "change")
    assert_map(
        page, "Density field", means["field_density_mean"][1, np.isfinite(means["field_time_mean"][1]).sum() - 1]
    )
    assert "local_order" in page["#outcome"].text


def lattice(cell, basis):
    corners = np.array(list(itertools.product(range(4), repeat=len(cell))))
    positions = (corners[:, None] + basis).reshape(-1, len(cell)) * cell + 0.1
    return f"""t_end = 0.1
        box.size = {(4 * np.array(cell)).tolist()}
        species = {{ positions = {positions.tolist()}, radius = 0.4, temperature = 0 }}"""


def main_colour(page):
    """The shares of red, green and blue in the balls, which the shading of spheres hardly changes."""
    pixels = page.pixels().astype(float)
    balls = pixels[(np.ptp(pixels[..., :3], axis=2) > 60) & (pixels[..., 3] == 255)][:, :3]
    return np.median(balls / balls.sum(axis=1, keepdims=True), axis=0)


def is_coloured(page, colour):
    return np.allclose(main_colour(page), np.divide(colour, np.sum(colour)), atol=0.006)


TRIANGULAR = lattice([1, 3**0.5], [[0, 0], [0.5, 0.5]])
FCC = lattice([1.5] * 3, [[0, 0, 0], [0.5, 0.5, 0], [0.5, 0, 0.5], [0, 0.5, 0.5]])


@pytest.mark.parametrize(("toml", "order"), [(TRIANGULAR, 1), (FCC, 0.5745)], ids=["triangular", "fcc"])
def test_a_lattice_has_the_colour_of_its_order(show, page, toml, order):
    show(toml)
    page.set("#colour", "order", "change")
    assert is_coloured(page, [np.interp(order, np.linspace(0, 1, len(RAMP)), part) for part in RAMP.T])
    page.set("#colour", "crystal", "change")
    assert is_coloured(page, ORANGE)


def test_a_live_lattice_is_crystalline(live, page):
    Path("lattice.toml").write_text(TRIANGULAR)
    with live("lattice.toml") as address:
        page.open(address)
        page.set("#colour", "crystal", "change")
        page.until(lambda: "crystalline" in page[".legend:not(#marks)"].text)
        assert is_coloured(page, ORANGE)
        page.driver.get("about:blank")
