import re
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from PIL import Image
from selenium.webdriver import ActionChains, Keys

PALETTE = [0x3B7DDD, 0xF08A24, 0x2FA86B, 0xE0484F, 0x9467D6, 0x1FB5C4, 0xE377C2, 0xB5B52A, 0xA9745B, 0x7086A8]
COLOURS = [tuple(colour.to_bytes(3)) for colour in PALETTE]
MARKUP = '</script><img src=x onerror="console.error(1)"><!--'


@pytest.fixture
def show(carom, page):
    """Runs a scenario, opens its page, and gives its result."""

    def run_and_open(scenario, status=0, **settings):
        result = carom("run", scenario, "--json", status=status, **settings)["output"]
        page.open(carom("view", result, "--json")["output"])
        return h5py.File(result)

    return run_and_open


def fit_picture(places, pixels):
    """The scale at which `places` are drawn, and the largest misfit in pixels. Only a shift and a scale are free."""
    places, pixels = (np.array(points) - np.mean(points, axis=0) for points in (places, pixels))
    places[:, 1] *= -1
    scale = (places * pixels).sum() / (places**2).sum()
    return scale, abs(scale * places - pixels).max()


def test_disks_are_drawn_at_their_places_and_size(show, page):
    positions = show("billiards")["particles/trajectory/position/value"]
    places, centres, widths = [], [], []
    for frame in (0, 371):
        page.set("#scrub", frame)
        assert page.time == pytest.approx(frame / 10)
        places += list(positions[frame, :, :2])
        for centre, width in map(page.centre_of, COLOURS):
            centres.append(centre)
            widths.append(width)
    scale, misfit = fit_picture(places, centres)
    assert scale > 40
    assert misfit < 1
    # Without the darker rim, which takes two pixels on each side.
    np.testing.assert_allclose(np.array(widths) + 4, scale, atol=2)


def sphere_centres(page):
    pixels = page.pixels().astype(int)
    red, green, blue, _ = np.moveaxis(pixels, 2, 0)
    masks = [blue > 2 * red + 10, (red > 3 * blue + 10), (green > 2 * red + 10) & (green > blue + 10)]
    masks[0] &= blue > green + 10
    boxes = [np.argwhere(mask)[:, ::-1] for mask in masks]
    return [(box.min(axis=0) + box.max(axis=0)) / 2 if len(box) > 200 else None for box in boxes]


def test_spheres_turn_and_can_be_sliced(show, page):
    places = np.array([[2, 2, 2], [8, 5, 3], [4, 8, 8]])
    Path("three.toml").write_text(f"t_end = 1\nbox.size = [10, 10, 10]\nspecies.positions = {places.tolist()}")
    show("three.toml")
    before = sphere_centres(page)
    # Turned back to face the y axis, and then tilted until seen from straight above.
    ActionChains(page.driver).drag_and_drop_by_offset(page["#stage"], 75, 220).perform()
    page.settle()
    scale, misfit = fit_picture(places[:, :2], sphere_centres(page))
    assert scale > 20
    assert misfit < 1.5
    assert fit_picture(places[:, :2], before)[1] > 20
    page.set("#slice", "z", "change")
    page.set("#slice-at", 0.8)
    assert [centre is not None for centre in sphere_centres(page)] == [False, False, True]


def test_playing_keys_zoom_and_the_cursor(show, page):
    show("billiards")
    cursor_at_start = page[".cursor"].location["x"]
    page.press(Keys.ARROW_RIGHT, Keys.ARROW_RIGHT)
    assert page.time == 0.2
    page.press(Keys.END)
    assert page.time == 100
    assert page[".cursor"].location["x"] > cursor_at_start + 200
    page.press(Keys.HOME, "]", " ")
    page.until(lambda: page.time > 1)
    page["#play"].click()
    paused_at = page.time
    page.settle()
    assert (page.time, page["#speed"].get_attribute("value")) == (paused_at, "2×")  # noqa: RUF001

    page.press(Keys.HOME)
    width = page.centre_of(COLOURS[0])[1] + 4
    page.press("-")
    assert page.centre_of(COLOURS[0])[1] + 4 == pytest.approx(width / 1.4, abs=2)
    page.press("0", "s")
    with Image.open(page.until(lambda: next(Path().glob("billiards.png"), None))) as picture:
        assert set(COLOURS) <= {colour[:3] for _, colour in picture.getcolors(1 << 24)}


def test_colours_follow_speed_and_plots_hold_the_data(show, page):
    result = show("galperin", **{"analysis.speeds": "{}"})
    page.set("#colour", "speed", "change")
    page.press("+", "0")
    # The light ball is at rest, and the heavy one has the speed at which the scale ends.
    resting, moving = (page.centre_of(colour)[0] for colour in [(0x3D, 0x34, 0x8B), (245, 208, 57)])
    assert resting[0] < moving[0]
    np.testing.assert_array_equal(page.curves("Collisions so far")[0][:, 1], result["observables/collisions/value"])
    np.testing.assert_array_equal(
        page.curves("Distribution of speeds")[1][:, 1], result["analysis/speeds/by_species"][1]
    )


@pytest.mark.parametrize(("model", "modes"), [("pendulum", {"long", "short"}), ("stairs", {"flight"})])
def test_a_hybrid_models_ball_follows_its_trajectory(show, page, model, modes):
    result = show(model)
    frames = [0, 45, 190, 420]
    centres, shown_modes = [], set()
    for frame in frames:
        page.set("#scrub", frame)
        centres.append(page.centre_of(COLOURS[0])[0])
        shown_modes.add(page["#mode"].text)
    scale, misfit = fit_picture(np.stack([result[f"trajectory/{axis}"][frames] for axis in "xy"], axis=1), centres)
    assert scale > 50
    assert misfit < 1.5
    assert shown_modes == modes
    assert sum(map(len, page.curves("Phase portrait")[1:])) == len(result["events/time"])


def test_events_are_marked_at_their_places_however_few_the_frames(show, page):
    show("pendulum", **{"output.frame_interval": 1})
    for dots in page.curves("Phase portrait")[1:]:
        np.testing.assert_allclose(dots[:, 0], [np.pi / 12] * 11, atol=1e-12)


def test_an_ensemble_has_its_means_errors_map_and_histogram(show, page):
    grid = "{y0 = [1, 2, 3], k = [0.2, 0.4]}"
    settings = {"ensemble.grid": grid, "ensemble.replicas": 30, "ensemble.random.g": "{normal = [10, 1]}"}
    result = show("bouncing_ball", **settings)
    page.set("#outcome", "bounce_first_time", "change")
    page.set("#hold-1", "0.4", "change")
    mean, lower, upper = page.curves("Mean bounce_first_time against y0")
    np.testing.assert_allclose(mean[:, 1], result["statistics/bounce_first_time_mean"][:, 1])
    np.testing.assert_allclose((upper - lower)[:, 1] / 2, result["statistics/bounce_first_time_standard_error"][:, 1])
    assert page.curves("Histogram of 90 members")[0][:, 1].sum() == 2 * 90
    # The time of the first bounce rises with the height, from the scale's dark end to its bright one.
    pixels = page.pixels("#primary canvas").astype(int)
    row = pixels[len(pixels) // 4, :, 1]
    assert np.diff(row[[len(row) // 4, len(row) // 2, 4 * len(row) // 5]]).min() > 20


def test_a_large_system_becomes_a_field_and_says_so(carom, page):
    Path("half.toml").write_text(
        "t_end = 0.001\nbox.size = [600, 600]\nspecies = { count = 60000, region = { from = [0, 0], to = [300, 600] } }"
    )
    carom("run", "half.toml", **{"output.frame_interval": 0})
    assert "60,000 particles" in carom("view", "half.h5md").stdout
    page.open("half.html")
    assert "field of 61 × 61 cells" in page["#notes"].text  # noqa: RUF001
    pixels = page.pixels().astype(int)
    filled = np.argwhere(np.ptp(pixels[..., :3], axis=2) > 50)
    assert np.ptp(filled[:, 1]) / np.ptp(filled[:, 0]) == pytest.approx(0.5, abs=0.02)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("scenario", "settings", "note"),
    [
        ("billiards", {"t_end": 1e4, "output.fields": "[position]"}, "5,000 of the 100,001 frames"),
        ("cooling", {"t_end": 0.1, "output.frame_interval": 5e-4}, "of the 201 frames"),
        ("price", {"ensemble.grid.price0": "{from = 0, to = 3, count = 4e5}"}, "of the 400,000 members"),
    ],
)
def test_long_results_are_reduced_to_fit(show, page, scenario, settings, note):
    show(scenario, **settings)
    assert note in page["#notes"].text
    assert Path(f"{scenario}.html").stat().st_size < 25e6


SHORTENED = {
    "blast": {"t_end": 2, "measure_from": 1},
    "brownian": {"t_end": 30},
    "coexistence": {"t_end": 1, "measure_from": 0},
    "condensation": {"stage.1.duration": 5},
    "gas-liquid": {"t_end": 1, "measure_from": 0},
    "polymer": {"stage.1.duration": 5},
    "swap-glass": {"t_end": 1},
    "cooling": {"stage.1.duration": 2},
    "disk-eos": {"t_end": 2, "measure_from": 1},
    "galton": {"t_end": 20, "measure_from": 0},
    "glass": {"stage.1.duration": 1, "stage.2.duration": 1},
    "jamming": {"stage.0.until.compressibility": 20},
    "melting": {"t_end": 1, "measure_from": 0},
    "sediment": {"t_end": 3, "measure_from": 0},
    "shaken": {"t_end": 5, "measure_from": 0},
    "sinai": {"t_end": 1e4},
    "spheres": {"species.0.count": 60000, "t_end": 0.01, "measure_from": 0},
}


@pytest.mark.slow
@pytest.mark.parametrize("name", [path.stem for path in (Path(__file__).parents[2] / "data/scenarios").glob("*.toml")])
def test_every_built_in_scenario_has_a_page_that_fits_a_phone(show, page, name):
    show(name, **SHORTENED.get(name, {}))
    page.open(f"{name}.html", width=360, scheme="dark")
    page.press(Keys.END)
    assert page.run("return document.documentElement.scrollWidth <= innerWidth")
    assert (page.pixels("#primary canvas")[..., 3] > 0).sum() > 300
    assert page.run("return performance.getEntriesByType('resource').length") == 0


def test_awkward_results_have_pages(carom, page, show):
    show("billiards", **{"output.fields": "[]"})
    assert "only the final state" in page["#notes"].text
    show("bouncing_ball", status=1, **{"ensemble.grid.y0": "[0.01, 1]"})
    assert "Member 0 failed" in page["#notes"].text
    show("pendulum", status=1, max_events=3)
    page.press(Keys.END)
    show("price", t_end=0)
    show("stairs", **{"ensemble.replicas": 1})
    show("sinai", t_end=1, **{"box.boundary": "walls", "obstacle": '{shape="plane", point=[0.3, 0], normal=[1, 1]}'})
    shutil.copytree(Path(__file__).parents[1] / "stored" / "format-1", "stored")
    for name in ("finished.h5md", "members.h5", "shard-1.h5", "stopped.h5md"):
        page.open(carom("view", f"stored/{name}", "--json")["output"])
    assert "incomplete" in page["#notes"].text


def test_names_stay_text(carom, page):
    name = re.sub("/", "", MARKUP)
    carom("run", "brownian", "-o", f"{name}.h5md", t_end=21, **{"species.0.name": f"'{MARKUP}'"})
    carom("view", f"{name}.h5md", "-o", "page.html")
    page.open("page.html")
    assert (page["h1"].text, page[".legend span"].text) == (f"{name}.h5md", MARKUP)
    assert page.run("return document.images.length") == 0


def test_bad_input_is_refused_and_changes_no_file(carom):
    carom("run", "price")
    Path("price.html").write_text("mine")
    assert "--force" in carom("view", "price.h5", status=2).stderr
    assert ".html" in carom("view", "price.h5", "-o", "price.h5", "--force", status=2).stderr
    assert "price.html" in carom("view", "price.html", "-o", "other.html", status=2).stderr
    assert sorted(path.name for path in Path().iterdir()) == ["price.h5", "price.html"]
    assert Path("price.html").read_text() == "mine"


def test_a_displaced_wall_is_drawn_where_it_is(show, page):
    Path("piston.toml").write_text("""t_end = 1
        box = { size = [20, 10], boundary = "walls" }
        species = [{ positions = [[2, 5]], temperature = 0 }]
        wall = [{ side = "x+", amplitude = -10, frequency = 0.25 }]""")
    show("piston.toml")

    def width_of_box(frame):
        page.set("#scrub", frame)
        assert page.time == pytest.approx(frame / 100)
        pixels = page.pixels()
        row = pixels[len(pixels) // 3]
        return np.ptp(np.nonzero((row != row[0]).any(axis=1))[0])

    assert width_of_box(100) / width_of_box(0) == pytest.approx(0.5, abs=0.02)
