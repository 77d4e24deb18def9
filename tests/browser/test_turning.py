"""The mark that shows how a disk turns, and the plots of spin."""

from pathlib import Path

import numpy as np
import pytest

BLUE = (0x3B, 0x7D, 0xDD)
TOP = """
t_end = 6
box.size = [3, 3]
species = { positions = [[1.5, 1.5]], temperature = 0, spin = 2 }
"""


def assert_spoke_points_at(page, angle):
    centre, width = page.centre_of(BLUE)
    rows, columns = np.nonzero(page.pixels()[:, :, 0] > 200)
    places = columns + 0.5 - centre[0] - 1j * (rows + 0.5 - centre[1])
    spoke = places[abs(places) < 0.4 * width].mean()
    # The page keeps an angle in 256ths of a turn.
    assert np.angle(spoke * np.exp(-1j * angle)) == pytest.approx(0, abs=0.04)


def test_the_spoke_turns_with_the_disk_even_if_frames_are_left_out(carom, page):
    Path("top.toml").write_text(TOP)
    carom("run", "top.toml", **{"output.frame_interval": 0.001})
    page.open(carom("view", "top.h5md", "--json")["output"])
    assert "5,000 of the 6,001 frames" in page["#notes"].text
    for frame in (0, 700, 4999):
        page.set("#scrub", frame)
        assert_spoke_points_at(page, 2 * page.time)
    # The energy is I w^2 / 2 with I = m r^2 / 2, and all of it is rotational.
    assert [curve[-1, 1] for curve in page.curves("Energy")] == [0, 0.25, 0.25]


def test_a_live_disk_turns_and_starts_again(carom, live, page):
    Path("top.toml").write_text(TOP)
    with live("top.toml") as address:
        page.open(address)
        page["#play"].click()
        page.until(lambda: page.time > 0.5)
        page["#play"].click()
        page.until(lambda: page.time == (page.settle() or page.time))
        assert_spoke_points_at(page, 2 * page.time)
        assert page.curves("Temperature")[1][-1, 1] == 0.5
        page["#restart"].click()
        page.until(lambda: page.time == 0)
        page.settle()
        assert_spoke_points_at(page, 0)
