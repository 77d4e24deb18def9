"""The sticks that show bonds."""

from pathlib import Path

import numpy as np

GREY = (0x80, 0x88, 0x90, 255)


def test_a_stick_joins_bonded_balls_also_across_a_periodic_side(carom, page):
    Path("row.toml").write_text("""t_end = 1
        box.size = [12, 8]
        species = { positions = [[1, 4], [4, 4], [7, 4], [10, 4]], temperature = 0 }
        bond = [{ pairs = [[0, 1], [0, 3]], length = [1, 3.5] }]""")
    carom("run", "row.toml")
    page.open(carom("view", "row.h5md", "--json")["output"])
    columns = np.flatnonzero((page.pixels() == GREY).all(axis=2).any(axis=0))
    places = 12 * (columns - columns[0]) / (columns[-1] - columns[0])
    shown = [abs(places - x).min() < 0.1 for x in (0.4, 2, 3, 5.5, 8.5, 11)]
    assert shown == [True, True, True, False, False, True]
