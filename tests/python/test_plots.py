import json
import subprocess
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest
from cases import GAS, MIXTURE
from PIL import Image

import carom


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")


def test_a_snapshot_has_each_ball_at_its_place_and_size():
    run = carom.run("billiards")
    ax = carom.plot.snapshot(run, 17)
    ax.figure.canvas.draw()
    pixels = np.asarray(ax.figure.canvas.buffer_rgba())[::-1, :, :3]
    for colour, centre in zip(plt.colormaps["tab10"].colors, run.positions[17], strict=True):
        rows, columns = np.nonzero((pixels == np.round(255 * np.array(colour))).all(axis=2))
        points = ax.transData.inverted().transform(np.stack([columns, rows], axis=1) + 0.5)
        if colour[0] != colour[1]:  # Grey is the text's too.
            np.testing.assert_allclose([points.min(0), points.max(0)], [centre - 0.5, centre + 0.5], atol=0.06)


def test_curves_show_the_results_numbers_and_names_stay_text():
    run = carom.run(MIXTURE, set={"analysis.rdf": {}, "analysis.msd": {}})
    np.testing.assert_array_equal(carom.plot.rdf(run).lines[0].get_ydata(), run.rdf["value"])
    np.testing.assert_array_equal(carom.plot.displacement(run).lines[0].get_ydata(), run.msd["value"])
    shown = carom.plot.observables(run, "collisions").lines[0].get_xydata()
    assert shown[-1].tolist() == [2, run.summary["collisions"]]
    for ax in (carom.plot.rdf(run, by_species=True), carom.plot.snapshot(run, color="speed")):
        ax.figure.savefig("figure.png")
    with pytest.raises(carom.InputError, match="temperature"):
        carom.plot.observables(run, "heat")


def test_displacement_from_frames_is_ballistic_at_first():
    run = carom.run(GAS, set={"output.log_frames": {"first": 1e-4, "count": 10}})
    time, shown = carom.plot.displacement(run, by_species=True).lines[0].get_xydata()[0]
    assert shown == pytest.approx(2 * 199 / 200 * time**2, rel=1e-2)


def test_a_phase_portrait_without_damping_keeps_its_energy():
    swing = carom.run("pendulum", set={"mu": 0, "alpha0": -0.2})
    alpha, omega = carom.plot.phase_portrait(swing).lines[0].get_data()
    np.testing.assert_allclose(omega**2 / 2 - 9.81 * np.cos(alpha), -9.81 * np.cos(0.2))
    assert len(carom.plot.observables(swing).lines) == 4


def test_a_sweep_is_a_curve_with_errors_or_a_map():
    grid = {"ensemble.grid": {"y0": [3, 1, 2], "k": [0.1, 0.2]}}
    noisy = carom.run("bouncing_ball", set=grid | {"ensemble.replicas": 8, "ensemble.random.g": {"normal": [10, 1]}})
    outcome = "bounce_first_time"
    line, _, (bars,) = carom.plot.sweep(noisy, outcome, at={"k": 0.2}).containers[0]
    expected = noisy.sel(k=0.2).sortby("y0")
    np.testing.assert_allclose(line.get_xydata()[:, 1], expected[f"{outcome}_mean"])
    np.testing.assert_allclose(np.ptp(bars.get_segments(), axis=1)[:, 1] / 2, expected[f"{outcome}_standard_error"])
    assert len(carom.plot.sweep(noisy, outcome, "g").lines[0].get_xdata()) == 48

    mesh = carom.plot.sweep(carom.run("bouncing_ball", set=grid), outcome, y="y0").collections[0]
    np.testing.assert_allclose(mesh.get_array(), np.sqrt(2 * np.array([[0.9] * 2, [1.9] * 2, [2.9] * 2]) / 9.81))
    assert carom.plot.sweep(noisy, outcome, "g", "y0").collections[0].get_offsets()[:, 1].tolist()[::16] == [3, 1, 2]
    by_ratios = {"rest_speed": {"from": 1e-6, "to": 1e-2, "count": 5, "log": True}, "drag_law": ["isotropic"]}
    ax = carom.plot.sweep(carom.run("stairs", set={"ensemble.grid": by_ratios}), "mode")
    np.testing.assert_allclose(np.log10(ax.get_xlim()), [-6.5, -1.5])
    with pytest.raises(carom.InputError, match=r"0\.1 to 0\.2"):
        carom.plot.sweep(noisy, outcome, at={"k": 3})
    with pytest.raises(carom.InputError, match="member=i"):
        carom.plot.phase_portrait(noisy)


def test_films_have_the_chosen_frames():
    with Image.open(carom.plot.animate(carom.run("billiards"), "balls.gif", frames=slice(6), color="speed")) as film:
        assert film.n_frames == 6
    with Image.open(carom.plot.animate(carom.run("stairs"), "stairs.gif", frames=slice(0, 400, 100))) as film:
        assert film.n_frames == 4
    with pytest.raises(carom.InputError, match="gif"):
        carom.plot.animate(carom.load("stairs.h5"), "stairs.avi")
    assert sorted(path.name for path in Path().iterdir()) == ["balls.gif", "billiards.h5md", "stairs.gif", "stairs.h5"]


@pytest.mark.heavy
def test_an_mp4_has_the_chosen_frames():
    film = carom.plot.animate(carom.run(MIXTURE), "balls.mp4")
    probe = subprocess.run(["ffprobe", "-show_streams", "-of", "json", film], capture_output=True, check=True)
    assert json.loads(probe.stdout)["streams"][0]["nb_frames"] == "5"


def test_a_snapshot_has_a_displaced_wall_where_it_is():
    run = carom.run(
        GAS, set={"t_end": 1, "box.boundary": "walls", "wall": [{"side": "x+", "amplitude": 3, "frequency": 0.25}]}
    )
    ax = carom.plot.snapshot(run)
    assert run.bounds[-1, 1, 0] == pytest.approx(run.box_size[0] + 3)
    assert ax.spines["right"].get_position() == ("data", run.bounds[-1, 1, 0])
    assert ax.get_xlim()[1] >= run.bounds[-1, 1, 0]
