"""That a plot's picture is true to its numbers."""

import numpy as np
import pytest
from selenium.webdriver import ActionChains

BLUE, ORANGE = (0x3B, 0x7D, 0xDD), (0xF0, 0x8A, 0x24)
# Paints the page again, and gives each text that goes onto the plot, with its place.
TEXTS = """const [canvas, done] = arguments, painter = canvas.getContext("2d"), texts = [];
    painter.fillText = (text, x, y) => texts.push([text, x, y]);
    canvas.parentElement.style.marginRight = "1px";
    requestAnimationFrame(() => requestAnimationFrame(() => done(texts)));"""


def places_of(page, selector, colour):
    """The columns and rows of the pixels that have that colour, at the centres of the pixels."""
    pixels = page.pixels(selector).astype(int)
    rows, columns = np.nonzero((np.abs(pixels[..., :3] - colour).max(axis=2) < 5) & (pixels[..., 3] > 200))
    return columns + 0.5, rows + 0.5


@pytest.mark.parametrize(("heights", "scale"), [("from=1, to=9", float), ("from=0.2, to=2e5, log=true", np.log)])
def test_each_point_is_drawn_where_the_ticks_say(carom, page, heights, scale):
    carom("run", "bouncing_ball", "-o", "a.h5", t_end=0.01, **{"ensemble.grid.y0": f"{{{heights}, count=5}}"})
    page.open(carom("view", "a.h5", "--json")["output"])
    selector = "#primary canvas"
    texts = page.driver.execute_async_script(TEXTS, page[selector])
    ticks = np.array(
        [[float(text.replace(",", "")), x, y] for text, x, y in texts if text[-1].isdigit() and text[0] != "y"]
    )
    is_across = ticks[:, 2] == ticks[:, 2].max()
    across, up = ticks[is_across][:-1], ticks[~is_across]  # The last may have moved in from the edge.
    assert min(len(across), len(up)) >= 3
    to_column = np.polyfit([scale(value) for value in across[:, 0]], across[:, 1], 1)
    to_row = np.polyfit(up[:, 0], up[:, 2], 1)
    columns, rows = places_of(page, selector, BLUE)
    for x, y in page.curves(page[selector].get_attribute("aria-label"))[0]:
        column, row = np.polyval(to_column, scale(x)), np.polyval(to_row, y)
        # A dot of radius 3 covers more of this circle than a line could.
        assert np.count_nonzero(np.hypot(columns - column, rows - row) < 2.5) >= 16


def test_the_key_puts_a_curve_away_and_the_pointer_reads_one_out(carom, page):
    page.open(carom("view", carom("run", "stairs", "--json")["output"], "--json")["output"])
    selector = "#side canvas"
    canvas = page[selector]

    def point_at(column, row):
        return ActionChains(page.driver).move_to_element_with_offset(
            canvas, column - canvas.size["width"] / 2, row - canvas.size["height"] / 2
        )

    columns, rows = places_of(page, selector, ORANGE)
    point_at(columns.max(), rows[columns.argmax()]).perform()
    name, value, _, time = page[".readout"].text.split()
    times, values = page.curves("y and x")[1].T
    assert (name, float(value)) == ("x", pytest.approx(np.interp(float(time), times, values), rel=1e-4))
    assert float(time) > 0.95 * times[-1]

    point_at(columns[0] + 3, rows[0] + 2).click().perform()
    assert len(places_of(page, selector, ORANGE)[0]) == 0
    point_at(columns[0] + 3, rows[0] + 2).click().perform()
    assert len(places_of(page, selector, ORANGE)[0]) == len(columns)
