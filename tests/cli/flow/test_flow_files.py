"""The result files of runs with shear, walls that travel, sinks and sources, as h5py reads them."""

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

FRAME = "particles/trajectory"

# It begins with three tracers, and fills until its frames have been widened twice.
FILLING = """
box = { size = [60, 60], boundary = "walls" }
species = [{ name = "tracer", count = 3, radius = 0.7, mass = 3 },
    { name = "gas", count = 0, radius.uniform = [0.3, 0.5] }]
wall = [{ side = "x+", absorbs = true }]
source = [{ species = "gas", region = { from = [20, 0], to = [59, 60] }, rate = 60, temperature = 4 }]
collisions.friction = 0.2
output = { frame_interval = 0.25, track = { species = "tracer", interval = 0.1 } }
"""
DRAINING = """
t_end = 6
box = { size = [12, 12], boundary = ["periodic", "walls"], gravity = [0, -4] }
species = [{ count = 20 }]
wall = [{ side = "y-", absorbs = true }]
output = { frame_interval = 0.5, track = { species = 0, interval = 0.5 } }
"""
SHEARED = """
t_end = 3
box = { size = [14, 12], shear_rate = 0.7 }
species = [{ count = 80 }]
collisions.restitution = 0.9
output.frame_interval = 0.05
"""
PISTON = """
t_end = 4
box = { size = [20, 10], boundary = ["walls", "periodic"] }
species = [{ count = 60 }]
wall = [{ side = "x-", velocity = [0.5, 0] }, { side = "x+", velocity = [-0.25, 0] }]
output.frame_interval = 1
"""


def times_of(data):
    """All elements link to one dataset of times, which is listed under the first of them alone."""
    return next(values for name, values in data.items() if name.startswith("observables/") and name.endswith("/time"))


def test_the_events_tell_who_is_in_each_frame(carom):
    data = carom.results("t_end = 4\n" + FILLING)
    kinds = np.array(data["events/kind@flag_meanings"].split())[data["events/kind"]].astype(str)
    assert set(kinds) == {"inserted", "absorbed_by_wall"}
    ids = data[f"{FRAME}/id/value"]
    assert ids.shape[1] / 2 < data["observables/particles/value"].max() > 134
    for frame, time in enumerate(times_of(data)):
        is_past = data["events/time"] < time
        entered, left = (
            data["events/particle"][is_past & (kinds == kind)] for kind in ("inserted", "absorbed_by_wall")
        )
        present = sorted({0, 1, 2, *entered} - {*left})
        count = len(present)
        assert_array_equal(ids[frame], present + [-1] * (ids.shape[1] - count))
        found = [data[f"observables/{name}/value"][frame] for name in ("particles", "inserted", "absorbed")]
        assert found == [count, len(entered), len(left)]
        for field in ("position", "velocity", "angular_velocity", "radius", "mass"):
            values = data[f"{FRAME}/{field}/value"][frame]
            assert np.isfinite(values[:count]).all()
            assert np.isnan(values[count:]).all()
        assert_array_equal(
            data[f"{FRAME}/species/value"][frame], np.select([ids[frame] < 0, ids[frame] < 3], [-1, 0], 1)
        )
    for field in ("id", "position", "velocity", "angular_velocity", "image", "radius", "mass", "species"):
        assert_array_equal(data[f"final_state/{field}"], data[f"{FRAME}/{field}/value"][-1, :count])


@pytest.mark.parametrize("course", ["t_end = 4\n" + FILLING, DRAINING, SHEARED], ids=["filling", "draining", "sheared"])
def test_a_run_that_is_stopped_often_gives_the_same_file(carom, course):
    name = carom.write(course, "flow.toml")
    whole = carom.json("run", name, "-o", "whole.h5md")
    for _ in range(12):
        carom("run", name, "-o", "broken.h5md", "--resume", "--max-seconds", 0, "--threads", 1, status=75)
    so_far = carom.json("info", "broken.h5md")
    carom("merge", "broken.h5md", "-o", "part.h5md")
    assert carom.json("info", "part.h5md")["particles"] == so_far["particles"]
    assert carom.json("run", name, "-o", "broken.h5md", "--resume")["state_hash"] == whole["state_hash"]
    carom.assert_same_results("whole.h5md", "broken.h5md")
    if "absorbs" in course:
        for result in ("whole.h5md", "broken.h5md"):
            with h5py.File(carom.folder / result) as file:
                assert file[f"{FRAME}/id/value"].fillvalue == -1


def test_a_run_that_is_extended_gives_the_file_of_a_long_one(carom):
    # The last frame of the short run is the first that needs more room, and it comes after the checkpoint.
    name = carom.write("measure_from = 0\n" + FILLING.replace("0.25", "1").replace("0.1 }", "1 }"))
    carom("run", name, "-o", "long.h5md", settings={"t_end": 4})
    carom("run", name, "-o", "grown.h5md", settings={"t_end": 1.9})
    assert (carom.datasets("grown.h5md")["observables/particles/value"] > 67).tolist() == [False, False, True]
    carom("run", name, "-o", "grown.h5md", "--resume", settings={"t_end": 4})
    carom.assert_same_results("long.h5md", "grown.h5md")


def test_a_box_that_runs_empty_has_frames_a_track_and_an_end(carom):
    summary = carom.summary(DRAINING)
    data = carom.datasets(summary["output"])
    assert data["observables/particles/value"][[0, -1]].tolist() == [20, 0]
    assert data["final_state/position"].shape == (0, 3)
    assert carom.json("info", summary["output"])["particles"] == 0
    left_at = data["events/time"][np.argsort(data["events/particle"])]
    is_there = data["timeseries/track/time"][:, None] <= left_at
    assert_array_equal(np.isfinite(data["timeseries/track/value"][..., 1]), is_there)
    assert_array_equal(
        data["timeseries/track/value"][..., 1][is_there],
        data[f"{FRAME}/position/value"][..., 1][data[f"{FRAME}/id/value"] >= 0],
    )


def test_the_edges_lean_with_the_strain_and_unwrap_every_path(carom):
    data = carom.results(SHEARED)
    edges, times = data[f"{FRAME}/box/edges/value"], times_of(data)
    assert_allclose(edges[:, 1, 0], (0.7 * 12 * times + 7) % 14 - 7, atol=1e-9)
    unwrapped = data[f"{FRAME}/position/value"] + data[f"{FRAME}/image/value"] @ edges
    assert data[f"{FRAME}/image/value"][..., 1].any()
    # A wrong period would make a step of the box's size, and a ball one box up moves 0.5 between two frames.
    assert abs(np.diff(unwrapped, axis=0)).max() < 2


def test_the_box_of_each_frame_reaches_from_piston_to_piston(carom):
    data = carom.results(PISTON)
    times = times_of(data)
    assert_allclose(data[f"{FRAME}/box/edges/value"][:, 0, 0], 20 - 0.75 * times)
    assert_allclose(data["observables/wall_x_min/value"], 0.5 * times)
    assert_allclose(data["observables/packing_fraction/value"], 60 * np.pi / 4 / (10 * (20 - 0.75 * times)))


@pytest.mark.parametrize("source", ["first.h5md", "first.xyz", "first.dump", "first.data", "first.gsd"])
def test_a_start_goes_on_from_a_tilted_frame(carom, source):
    carom("run", carom.write(SHEARED), "-o", "first.h5md", settings={"t_end": 1.1})
    carom("run", "case.toml", "-o", "long.h5md", settings={"t_end": 1.2})
    start = f't_end = 0.1\nstart.file = "{source}"\ncollisions.restitution = 0.9\n'
    if source != "first.h5md":
        carom("export", "first.h5md", "-o", source)
        assert "set box.shear_rate" in carom("run", carom.write(start), status=2).stderr
    later, whole = carom.results(start + "box.shear_rate = 0.7"), carom.datasets("long.h5md")

    def unwrapped(data):
        return data["final_state/position"] + data["final_state/image"] @ data[f"{FRAME}/box/edges/value"][-1]

    # GSD has single precision, and a few collisions enlarge its rounding.
    tolerance = 1e-3 if source.endswith("gsd") else 1e-9
    assert_allclose(later[f"{FRAME}/box/edges/value"][-1], whole[f"{FRAME}/box/edges/value"][-1], atol=tolerance)
    assert_allclose(unwrapped(later), unwrapped(whole), atol=tolerance)


def test_copies_of_a_tilted_frame_continue_its_images(carom):
    carom("run", carom.write(SHEARED), "-o", "first.h5md", settings={"t_end": 1.1})
    start = 't_end = 0\nbox.shear_rate = 0.7\nstart.file = "first.h5md"\nstart.temperature = 1\n'
    first, copied = carom.datasets("first.h5md"), carom.results(start + "start.replicate = [3, 1]")
    edges = first[f"{FRAME}/box/edges/value"][-1]
    assert_allclose(copied[f"{FRAME}/box/edges/value"][0], edges + np.diag([28, 0, 0]))
    expected = np.concatenate([first["final_state/position"] + copy * edges[0] for copy in range(3)])
    assert_allclose(copied["final_state/position"], expected)
    assert "only along x and z" in carom("run", carom.write(start + "start.replicate = [1, 2]"), status=2).stderr


def test_balls_that_overlap_across_a_tilted_side_are_pushed_apart(carom):
    # The tilt of 3 puts the image of the first ball at (5, 8.3), which is 0.6 above the second.
    header = 'Lattice="10 0 0 3 8 0 0 0 1" Properties=species:S:1:pos:R:3:radius:R:1 pbc="T T F"'
    carom.write(f"3\n{header}\nA 2 0.3 0 0.5\nA 5 7.7 0 0.5\nA 2 7.7 0 0.5\n", "a.xyz")
    start = 't_end = 0\nbox.shear_rate = 1\nstart.file = "a.xyz"\n'
    assert "start.regrow" in carom("run", carom.write(start), status=2).stderr
    positions = carom.results(start + "start.regrow = true")["final_state/position"]
    assert_allclose(positions[:, :2], [[2, 0.5], [5, 7.5], [2, 7.7]], atol=1e-3)


def test_a_triclinic_dump_may_have_scaled_positions_and_lean_far(carom):
    # The cell has the corner (1, 2) and the edges (10, 0) and (-7, 8), so the bounds along x reach from -6 to 11.
    header = "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n1\nITEM: BOX BOUNDS xy xz yz pp pp pp\n"
    header += "-6 11 -7\n2 10 0\n-0.5 0.5 0\n"
    carom.write(header + "ITEM: ATOMS id type xs ys zs ix iy iz\n1 1 0.25 0.75 0.5 1 2 0\n", "a.dump")
    data = carom.results('t_end = 0\nstart.file = "a.dump"\nbox.shear_rate = 1')
    edges = data[f"{FRAME}/box/edges/value"][0]
    assert_array_equal(edges, [[10, 0, 0], [3, 8, 0], [0, 0, 1]])
    unwrapped = data["final_state/position"] + data["final_state/image"] @ edges
    assert_allclose(unwrapped, [[1.25 * 10 - 2.75 * 7, 2.75 * 8, 0]])


@pytest.mark.parametrize(("course", "frame"), [(PISTON, 3), ("t_end = 2\n" + FILLING, 6)], ids=["piston", "filling"])
def test_a_start_takes_the_true_box_and_the_balls_that_are_present(carom, course, frame):
    carom("run", carom.write(course), "-o", "first.h5md")
    first = carom.datasets("first.h5md")
    start = carom.results(f't_end = 0\nstart = {{ file = "first.h5md", frame = {frame} }}')
    positions = first[f"{FRAME}/position/value"][frame]
    low = [first["observables/wall_x_min/value"][frame] if course is PISTON else 0, 0, 0]
    assert_array_equal(start["final_state/position"], positions[np.isfinite(positions[:, 0])] - low)
    assert_array_equal(start[f"{FRAME}/box/edges/value"][0], first[f"{FRAME}/box/edges/value"][frame])


def test_an_ensemble_counts_who_has_come_and_gone(carom):
    text = (
        "t_end = 2\nensemble = { replicas = 2, member_files = true, grid = { 'source.0.rate' = [20, 60] } }\n" + FILLING
    )
    carom("run", carom.write(text), "-o", "sweep.h5")
    carom("run", "case.toml", "-o", "sweep.h5", "--resume", settings={"t_end": 3})
    data = carom.datasets("sweep.h5")
    assert_allclose(data["inserted"], [[60, 60], [180, 180]], atol=3)
    assert data["absorbed"].all()
    assert_array_equal(data["particles"], 3 + data["inserted"] - data["absorbed"])
    assert len(carom.datasets("sweep.h5.members/000003.h5md")["final_state/id"]) == data["particles"][1, 1]


def test_the_size_of_a_result_with_a_source_is_foreseen(carom):
    name = carom.write("t_end = 8\n" + FILLING.replace("0.25", "0.05"))
    planned = carom.json("check", name)["output_bytes"]
    size = (carom.folder / carom.json("run", name)["output"]).stat().st_size
    assert 0.5 < size / planned < 1.5
