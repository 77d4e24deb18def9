"""Pages of runs with shear, moving walls, shapes, sinks and sources."""

import json
from pathlib import Path

import numpy as np
import pytest
from selenium.webdriver import ActionChains

pytestmark = pytest.mark.slow

BLUE, ORANGE, GREEN = (0x3B, 0x7D, 0xDD), (0xF0, 0x8A, 0x24), (0x2F, 0xA8, 0x6B)
SOLID, SINK, THERMAL, SOURCE = (0x87, 0x91, 0xA3), (0x8E, 0x1B, 0x6B), (0xC8, 0x40, 0x1E), (0x12, 0x80, 0x5C)
INK = (0x1C, 0x23, 0x30)


class Picture:
    """The stage of a page that shows the rectangle from `low` to `high`, with a margin of ten pixels."""

    def __init__(self, page, low, high):
        self.pixels = page.pixels()
        self.size = np.array(self.pixels.shape[1::-1])
        self.middle, self.scale = np.add(low, high) / 2, ((self.size - 20) / np.subtract(high, low)).min()

    def places(self, colour):
        """The x and y of every pixel that has this colour."""
        found = np.argwhere((abs(self.pixels - np.array([*colour, 255])) < 4).all(axis=2))[:, ::-1] + 0.5
        return self.middle + (found - self.size / 2) * [1, -1] / self.scale

    def extent(self, colour):
        places = self.places(colour)
        return [places.min(axis=0), places.max(axis=0)]


@pytest.fixture
def show(carom, page):
    def run_and_open(text):
        Path("flow.toml").write_text(text)
        carom("run", "flow.toml")
        page.open(carom("view", "flow.h5md", "--json")["output"])

    return run_and_open


def test_a_ball_across_a_sheared_side_comes_back_shifted_by_the_tilt(show, page):
    # The ball moves with the flow, at 0.15 * 4.9, so it gets to x = 5.47. The tilt is then 2 * 0.15 * 10.
    show("""t_end = 2
        box = { size = [10, 10], shear_rate = 0.15 }
        species = { positions = [[4, 9.9]], velocity = [0.735, 0], temperature = 0 }
        output.frame_interval = 1""")
    page.set("#scrub", 2)
    picture = Picture(page, [0, -1], [10, 11])
    ball = picture.places(BLUE)
    assert ball[ball[:, 1] > 5, 0].mean() == pytest.approx(5.47, abs=0.03)
    assert ball[ball[:, 1] < 5, 0].mean() == pytest.approx(5.47 - 3, abs=0.03)
    marks = picture.places(INK)
    assert marks[marks[:, 1] > 10.8, 0].mean() == pytest.approx(3, abs=0.03)
    assert marks[marks[:, 1] < -0.8, 0].mean() == pytest.approx(7, abs=0.03)
    page.set("#colour", "speed", "change")
    assert "speed about the flow" in page[".status"].text


def test_the_picture_has_room_for_a_wall_that_leaves_the_box(show, page):
    show("""t_end = 2
        box = { size = [10, 5], boundary = "walls" }
        species = { positions = [[5, 2]], temperature = 0 }
        wall = [{ side = "x-", velocity = [-3, 0], absorbs = true }, { side = "y+", velocity = [1, 0] }]
        output.frame_interval = 1""")
    for frame in (0, 1, 2):
        page.set("#scrub", frame)
        picture = Picture(page, [-6, 0], [10, 5])
        np.testing.assert_allclose(picture.extent(SINK), [[-3 * frame, 0], [-3 * frame, 5]], atol=0.08)
        np.testing.assert_allclose(picture.places(BLUE).mean(axis=0), [5, 2], atol=0.03)
    np.testing.assert_allclose(page.curves("Places of the walls")[0], [[0, 0], [1, -3], [2, -6]])


def test_obstacles_show_what_they_do_in_each_stage(show, page):
    show("""box = { size = [10, 10], boundary = "walls" }
        species = { positions = [[5, 8]], temperature = 0 }
        obstacle = [
          { shape = "ball", center = [5, 5], radius = 4, inside = true, temperature = 1 },
          { shape = "ball", center = [4, 4], radius = 1, name = "plug" },
        ]
        stage = [
          { duration = 1 },
          { duration = 1, set."obstacle.plug.absorbs" = true },
          { duration = 1, set."obstacle.plug.active" = false },
        ]
        output.frame_interval = 0.5""")
    for frame, colour in [(1, SOLID), (3, SINK), (5, None), (1, SOLID)]:
        page.set("#scrub", frame)
        picture = Picture(page, [0, 0], [10, 10])
        np.testing.assert_allclose(picture.extent(THERMAL), [[1, 1], [9, 9]], atol=0.05)
        np.testing.assert_allclose(picture.places(BLUE).mean(axis=0), [5, 8], atol=0.03)
        for tried in (SOLID, SINK):
            area = (np.linalg.norm(picture.places(tried) - 4, axis=1) < 1.5).sum() / picture.scale**2
            assert area == pytest.approx(np.pi if tried == colour else 0, abs=0.1)
        assert ("absorbs" in page["#marks"].text) == (colour == SINK)


def test_balls_keep_their_colours_while_others_leave(show, page):
    show("""t_end = 4
        box = { size = [10, 10], boundary = "walls" }
        species = [
          { positions = [[2, 1]], velocity = [0, -1], temperature = 0, radius = 0.3 },
          { positions = [[5, 3]], velocity = [0, -1], temperature = 0, radius = 0.8 },
        ]
        wall = { side = "y-", absorbs = true }
        output.frame_interval = 1""")
    page.set("#scrub", 1)
    picture = Picture(page, [0, 0], [10, 10])
    assert (len(picture.places(BLUE)), page["#count"].text) == (0, "1 disk")
    # Without the darker rim.
    np.testing.assert_allclose(picture.extent(ORANGE), [[4.2, 1.2], [5.8, 2.8]], atol=0.07)
    page.set("#scrub", 3)
    assert (len(Picture(page, [0, 0], [10, 10]).places(ORANGE)), page["#count"].text) == (0, "0 disks")
    assert page.curves("Number of particles")[0][:, 1].tolist() == [2, 1, 1, 0, 0]
    assert "absorbed 2" in page["#facts"].text.replace("\n", " ")


def test_an_empty_box_fills_from_its_source(show, page):
    show("""t_end = 4
        box = { size = [10, 10], boundary = "walls" }
        species = { name = "<b>grain</b>", count = 0, temperature = 0 }
        source = { species = "<b>grain</b>", region = { from = [1, 5], to = [7, 9] }, rate = 1 }
        output.frame_interval = 1""")
    picture = Picture(page, [0, 0], [10, 10])
    np.testing.assert_allclose(picture.extent(SOURCE), [[1, 5], [7, 9]], atol=0.05)
    assert len(picture.places(BLUE)) == 0
    page.set("#scrub", 4)
    assert len(Picture(page, [0, 0], [10, 10]).places(GREEN)) > 100
    for colouring in ("species", "speed", "order"):
        page.set("#colour", colouring, "change")
        page.set("#scrub", 0)


def write_tube(path, around, along):
    """An open tube of radius 4 around the line x = y = 5, from z = 1 to 9, as a binary STL file."""
    angle, z = np.meshgrid(np.arange(around + 1) % around * 2 * np.pi / around, np.linspace(1, 9, along + 1))
    grid = np.stack([5 + 4 * np.cos(angle), 5 + 4 * np.sin(angle), z], axis=2)
    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
    rows = np.zeros(2 * around * along, [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
    rows["corners"] = np.concatenate(
        [np.stack(corners, axis=2).reshape(-1, 3, 3) for corners in ([a, b, c], [a, c, d])]
    )
    path.write_bytes(bytes(80) + len(rows).to_bytes(4, "little") + rows.tobytes())


@pytest.mark.parametrize(
    "shape",
    [
        'shape = "ball", center = [5, 5, 5], radius = 4, inside = true',
        'shape = "cylinder", from = [5, 5, 1], to = [5, 5, 9], radius = 4, inside = true',
        'shape = "mesh", file = "tube.stl"',
    ],
)
def test_a_ball_is_seen_through_the_shape_around_it(show, page, shape):
    write_tube(Path("tube.stl"), 200, 100)
    show(f"""t_end = 0.1
        box = {{ size = [10, 10, 10], boundary = "walls" }}
        species = {{ positions = [[5, 5, 5]], temperature = 0, radius = 1 }}
        obstacle = {{ {shape}, temperature = 1 }}""")
    # Turned to face the y axis, and then tilted until seen from straight above.
    ActionChains(page.driver).drag_and_drop_by_offset(page["#stage"], 75, 220).perform()
    page.settle()
    red, _, blue, _ = np.moveaxis(page.pixels().astype(int), 2, 0)
    ball, rim = np.argwhere(blue > 2 * red + 10), np.argwhere(red > 2 * blue + 10)
    radius = np.ptp(ball, axis=0).mean() / 2
    assert len(ball) == pytest.approx(np.pi * radius**2, rel=0.1)
    np.testing.assert_allclose(np.linalg.norm(rim - ball.mean(axis=0), axis=1) / radius, 4, rtol=0.05)
    assert len(rim) > 4 * radius
    if "mesh" in shape:
        assert "40,000 triangles are merged" in page["#notes"].text
        assert len(json.dumps(json.loads(page["#data"].get_attribute("textContent"))["meshes"])) < 400_000
