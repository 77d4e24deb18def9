"""Pictures of runs with shear, moving walls, shapes, sinks and sources."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest
from PIL import Image, ImageSequence

import carom

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

BLUE, ORANGE = (0x1F, 0x77, 0xB4), (0xFF, 0x7F, 0x0E)
SOLID, SINK, THERMAL, SOURCE = (0x59, 0x59, 0x59), (0x8E, 0x1B, 0x6B), (0xC8, 0x40, 0x1E), (0x12, 0x80, 0x5C)
WALLED = {"size": [10, 10], "boundary": "walls"}


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")


def has_colour(pixels, colour):
    return (abs(np.asarray(pixels)[..., :3] - np.array(colour)) < 6).all(axis=2)


def places_of(ax, colour):
    """Where the picture has this colour, in the units of the box."""
    ax.figure.set_dpi(200)
    ax.figure.canvas.draw()
    rows, columns = np.nonzero(has_colour(ax.figure.canvas.buffer_rgba(), colour)[::-1])
    return ax.transData.inverted().transform(np.stack([columns, rows], axis=1) + 0.5)


def extent_of(ax, colour):
    places = places_of(ax, colour)
    return [places.min(axis=0), places.max(axis=0)]


@pytest.mark.parametrize("dimensions", [2, 3])
def test_a_ball_across_a_sheared_side_comes_back_shifted_by_the_tilt(dimensions):
    # The ball moves with the flow, at 0.15 * 4.9, so it gets to x = 5.47. The tilt is then 2 * 0.15 * 10.
    scenario = {
        "t_end": 2,
        "box": {"size": [10] * dimensions, "shear_rate": 0.15},
        "species": {"positions": [[4, 9.9, 5][:dimensions]], "velocity": [0.735, 0, 0][:dimensions], "temperature": 0},
    }
    run, simulation = carom.run(scenario), carom.Simulation(scenario)
    simulation.advance_to(2)
    for system in (run, simulation):
        ball = places_of(carom.plot.snapshot(system), BLUE)
        assert ball[ball[:, 1] > 5, 0].mean() == pytest.approx(5.47, abs=0.03)
        assert ball[ball[:, 1] < 5, 0].mean() == pytest.approx(5.47 - 3, abs=0.03)
    np.testing.assert_allclose(carom.plot.snapshot(run, color="speed").collections[-1].get_array(), 0, atol=1e-12)
    with pytest.raises(carom.InputError, match=r"analysis\.msd"):
        carom.plot.displacement(run)


def test_a_wall_is_drawn_where_it_has_travelled_to():
    wall = {"side": "x-", "velocity": [-3, 0], "absorbs": True}
    ball = {"positions": [[5, 5]], "temperature": 0}
    run = carom.run({"t_end": 2, "box": WALLED, "species": ball, "wall": wall, "output": {"frame_interval": 1}})
    ax = carom.plot.snapshot(run, 1)
    assert ax.get_xlim() == (-6, 10)
    np.testing.assert_allclose(extent_of(ax, SINK), [[-3, 0], [-3, 10]], atol=0.1)


def test_a_film_follows_the_balls_that_leave_and_the_obstacles_of_each_stage():
    falling = {"velocity": [0, -1], "temperature": 0}
    scenario = {
        "box": WALLED,
        "species": [falling | {"positions": [[2, 1]]}, falling | {"positions": [[5, 3]]}],
        "wall": {"side": "y-", "absorbs": True},
        "obstacle": {"shape": "ball", "center": [8, 8], "radius": 1, "name": "plug", "temperature": 1},
        "collisions": {"friction": 0.1},
        "stage": [{"duration": 1.5}, {"duration": 1.5, "set": {"obstacle.plug.active": False}}],
        "output": {"frame_interval": 0.5},
    }
    run = carom.run(scenario)
    with Image.open(carom.plot.animate(run, "film.gif", frames=[0, 2, 4, 6])) as film:
        pictures = [picture.convert("RGB") for picture in ImageSequence.Iterator(film)]
    seen = [[has_colour(picture, colour).sum() > 50 for colour in (BLUE, ORANGE, THERMAL)] for picture in pictures]
    assert seen == [[True, True, True], [False, True, True], [False, True, False], [False, False, False]]
    for colouring in ("species", "speed", "order", "crystal"):
        carom.plot.snapshot(run, color=colouring).figure.canvas.draw()


def test_an_empty_box_shows_its_source():
    source = {"species": "grain", "region": {"from": [1, 5], "to": [7, 9]}, "rate": 1}
    run = carom.run({"t_end": 3, "box": WALLED, "species": {"name": "grain", "count": 0}, "source": source})
    np.testing.assert_allclose(extent_of(carom.plot.snapshot(run, 0), SOURCE), [[1, 5], [7, 9]], atol=0.05)


def write_octahedron(path):
    """Its corners lie 4 from the middle of the box. Half of its triangles face inwards."""
    text = "solid\n"
    for signs in np.ndindex(2, 2, 2):
        corners = "".join(f"vertex {x} {y} {z}\n" for x, y, z in 5 + np.diag(8 * np.array(signs) - 4))
        text += f"facet normal 0 0 0\nouter loop\n{corners}endloop\nendfacet\n"
    path.write_text(text + "endsolid\n")


@pytest.mark.parametrize(
    ("shape", "norm"),
    [
        ({"shape": "ball", "center": [5, 5, 5], "radius": 4}, 2),
        ({"shape": "cylinder", "from": [5, 1, 5], "to": [5, 9, 5], "radius": 4}, 2),
        ({"shape": "cylinder", "from": [5, 5, 1], "to": [5, 5, 9], "radius": 4}, np.inf),
        ({"shape": "mesh", "file": "octahedron.stl"}, 1),
    ],
)
def test_a_container_is_an_outline_around_its_ball(shape, norm):
    write_octahedron(Path("octahedron.stl"))
    scenario = {
        "box": {"size": [10, 10, 10], "boundary": "walls"},
        "species": {"positions": [[5.8, 5, 5.8]], "temperature": 0},
        "obstacle": shape | {"inside": True, "temperature": 1},
    }
    ax = carom.plot.snapshot(carom.Simulation(scenario))
    np.testing.assert_allclose(extent_of(ax, BLUE), [[5.3, 5.3], [6.3, 6.3]], atol=0.04)
    np.testing.assert_allclose(extent_of(ax, THERMAL), [[1, 1], [9, 9]], atol=0.06)
    outline = places_of(ax, THERMAL) - 5
    # The octahedron also has creases along the axes.
    np.testing.assert_allclose(np.linalg.norm(outline[abs(outline).min(axis=1) > 0.1], norm, axis=1), 4, atol=0.08)
