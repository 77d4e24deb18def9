"""`carom live` in a browser."""

import tomllib
from pathlib import Path

import numpy as np
import pytest

BLUE = (0x3B, 0x7D, 0xDD)
AT_REST = """
t_end = 10
box = { size = [10, 10], boundary = "walls" }
species = { name = "<b>ball</b>", positions = [[5, 8]], temperature = 0 }
"""


def test_the_gravity_slider_makes_a_resting_ball_fall(live, page):
    Path("<i>rest.toml").write_text(AT_REST)
    with live("<i>rest.toml") as address:
        page.open(address)
        assert page["h1"].text == "<i>rest, live"
        page["#play"].click()
        page.until(lambda: page.time > 0.5)
        start = page.centre_of(BLUE)[0]
        page.until(lambda: page.time > 1.5)
        np.testing.assert_array_equal(page.centre_of(BLUE)[0], start)

        page.set("#slider-gravity", 0.5)
        page.until(lambda: page.centre_of(BLUE)[0][1] > start[1] + 100)
        assert page.centre_of(BLUE)[0][0] == pytest.approx(start[0], abs=0.5)

        page["#play"].click()
        page["#restart"].click()
        page.until(lambda: page.time == 0)
        np.testing.assert_array_equal(page.centre_of(BLUE)[0], start)
        page["#save-scenario"].click()
        saved = page.until(lambda: next(Path().glob("*-live.toml"), None))
        assert tomllib.loads(saved.read_text())["box"]["gravity"] == [0, -0.5]


def test_a_change_that_cannot_be_made_is_refused_with_the_reason(live, page):
    with live("cooling", **{"species.0.count": 200}) as address:
        page.open(address)
        page.until(lambda: page.time == 0)
        page.set("#slider-gravity", 0.1)
        assert "periodic" in page.until(lambda: page["#refusal"].text)
        page.until(lambda: page["#slider-gravity"].get_attribute("value") == "0")
        page.set("#field-radius", 5, "change")
        page.until(lambda: "cannot fit" in page["#refusal"].text)


def test_a_slider_moves_the_pendulums_bob_while_it_swings(live, page):
    with live("pendulum", alpha0=0.2) as address:
        page.open(address)
        page["#play"].click()
        page.until(lambda: page.time > 0.3)
        assert page["#mode"].text == "long"
        page.set("#slider-alpha_pin", -1)
        page.until(lambda: page["#mode"].text == "short")
        assert page.time > 0.3
        page["#play"].click()
        page.settle()


def test_the_page_says_when_the_server_has_stopped(live, page):
    with live("price") as address:
        page.open(address)
        page.until(lambda: page.time == 0)
    page["#play"].click()
    assert "has stopped" in page.until(lambda: page["#refusal"].text)
    assert all("ERR_CONNECTION_REFUSED" in problem for problem in page.problems())
