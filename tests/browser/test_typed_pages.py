"""The shapes, the state chart and the sliders of typed models."""

import tomllib
from pathlib import Path

import numpy as np
import pytest
from selenium.webdriver.common.keys import Keys

BLUE = (0x3B, 0x7D, 0xDD)
RED = (0xE0, 0x48, 0x4F)
CART = """
model = "equations"
t_end = 10
parameters = { speed = { value = 1, range = [-2, 2], help = "<b>Speed</b>" } }
state = { x = 0 }
mode = [{ name = "rolling", flow = { x = "speed" } }, { name = "parked" }]
transition = [{ name = "park", to = "parked", when = "x >= 4 || x<-9" }, { name = "end", at = 8, stop = true }]
shape = [
  { kind = "circle", center = ["x", 1], radius = 0.5 },
  { kind = "rectangle", center = [0, -1], size = [1, 2], angle = "pi / 2", color = "red", mode = "parked" },
]
"""


def lit_mode(page):
    return page['#chart [aria-current="true"]'].text


def test_the_shapes_move_and_the_chart_lights_the_mode(carom, page):
    Path("cart.toml").write_text(CART)
    carom("run", "cart.toml")
    Path("cart.toml").unlink()
    carom("view", "cart.h5")
    page.open("cart.html")
    start, diameter = page.centre_of(BLUE)
    assert lit_mode(page) == "rolling"
    assert not (page.pixels() == (*RED, 255)).all(axis=2).any()
    assert "park when x >= 4 || x<-9" in page["#chart ul"].text

    page.press(Keys.END)
    assert (page.time, lit_mode(page)) == (8, "parked")
    # The diameter is 1, so it gives the scale. It is known to two pixels.
    assert (page.centre_of(BLUE)[0] - start) / diameter == pytest.approx([4, 0], abs=0.08)
    centre, width = page.centre_of(RED)
    assert np.append(centre - start, width) / diameter == pytest.approx([0, 2, 2], abs=0.04)


def test_a_slider_changes_a_typed_model_as_it_runs(live, page):
    Path("cart.toml").write_text(CART)
    with live("cart.toml", speed=0) as address:
        page.open(address)
        page["#play"].click()
        page.until(lambda: page.time > 0.2)
        assert (page["#slider-speed"].get_attribute("min"), lit_mode(page)) == ("-2", "rolling")
        page.set("#slider-speed", 2)
        page.until(lambda: lit_mode(page) == "parked")
        assert page.time > 2.2
        page["#play"].click()

        page.set("#field-state\\.x", 5, "change")
        page.until(lambda: page.time == 0)
        assert lit_mode(page) == "parked"
        page["#save-scenario"].click()
        saved = tomllib.loads(page.until(lambda: next(Path().glob("*-live.toml"), None)).read_text())
        assert (saved["state"]["x"], saved["parameters"]["speed"]["value"]) == (5, 2)
