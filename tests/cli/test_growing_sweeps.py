"""Sweeps that --resume gives more grid values, table rows and replicas, or a later end.

To prove that a member has not been run again, the tests put a mark into its stored results, which only a copy keeps.
"""

import json
import os
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from test_clusters import mpirun, with_mpi
from test_crashes import faulty_runs

BALLS = """model = "bouncing_ball"
t_end = 2
output = { events = true, frame_interval = 0.5 }
ensemble = { replicas = 2, grid = { y0 = [1, 2], k = [0.1, 0.3] }, random.g.normal = [9, 1] }
"""
DISKS = """t_end = 1
box.packing_fraction = 0.3
species.count = 12
analysis.msd = {}
"""
FILES = DISKS + 'ensemble = { replicas = 2, member_files = true, grid = { "box.packing_fraction" = [0.2, 0.4] } }'
TABLE = DISKS + 'ensemble = { replicas = 2, table = "rows.csv" }'
# A run with no time to spare stops at each frame and sample, so these tests need few.
COARSE = "\noutput.frame_interval = 0.5\nanalysis.interval = 0.5"
HEADER = "box.packing_fraction,start.placement\n"
FRACTIONS = "ensemble.grid.box.packing_fraction"
POSITIONS = "particles/trajectory/position/value"
MARK = 123.0


def grow(carom, settings=None, *options, status=0, output="a.h5"):
    return carom(
        "run", "case.toml", "-o", output, "--resume", "--threads", 1, *options, settings=settings, status=status
    )


def stop_after(carom, members, settings=None):
    """Runs in the smallest steps, until the newest part of the result has committed so many members."""
    for _ in range(50):
        stopped = grow(carom, settings, "--max-seconds", 0, "--json", status=75)
        if json.loads(stopped.stdout)["members_committed"] >= members:
            return
    pytest.fail("the sweep does not get on")


def mark(carom, name, dataset, index):
    with h5py.File(carom.folder / name, "r+") as file:
        file[dataset][index] = MARK


def read(carom, name, dataset):
    with h5py.File(carom.folder / name) as file:
        return file[dataset][()]


def contents(carom, pattern="a.h5*"):
    paths = [inner for path in carom.folder.glob(pattern) for inner in [path, *path.rglob("*")]]
    return {path: path.read_bytes() for path in paths if path.is_file()}


def assert_files_fit(carom, name="a.h5"):
    """Each member that is done has a file under its number, with its own end and state. No other member has one."""
    folder = carom.folder / f"{name}.members"
    done = np.flatnonzero(read(carom, name, "status") == 0)
    assert sorted(path.name for path in folder.iterdir()) == [f"{member:06}.h5md" for member in done]
    times, hashes = read(carom, name, "time").ravel(), read(carom, name, "state_hash").ravel()
    for member in done:
        summary = json.loads(read(carom, folder / f"{member:06}.h5md", "parameters/summary"))
        assert (summary["time"], int(summary["state_hash"], 16)) == (times[member], hashes[member])


def run_alone(carom, seed, settings, ends=(1,)):
    """Runs one member as a single system, and extends it to each of the ends in turn."""
    name = carom.write(DISKS, "alone.toml")
    for t_end in ends:
        summary = carom.json(
            "run", name, "-o", f"{seed}.h5md", "--resume", settings={**settings, "seed": seed, "t_end": t_end}
        )
    return int(summary["state_hash"], 16)


def test_growth_at_the_end_gives_the_fresh_sweep(carom):
    carom.write(BALLS)
    grow(carom)
    for settings in ({"ensemble.grid.y0": "[1, 2, 3]"}, {"ensemble.grid.y0": "[1, 2, 3, 4]", "ensemble.replicas": 3}):
        grow(carom, settings)
    grow(carom, settings, output="fresh.h5")
    carom.assert_same_results("a.h5", "fresh.h5")


def test_values_go_anywhere_and_old_members_keep_their_bits(carom):
    carom.write(BALLS)
    grow(carom)
    mark(carom, "a.h5", "y", (1, 1, 1))
    old = carom.datasets("a.h5")
    grow(carom, {"ensemble.grid.k": "[0.1, 0.2, 0.3]"})
    settings = {"ensemble.grid.y0": "[0.5, 1, 2, 3]", "ensemble.grid.k": "[0.1, 0.2, 0.3]", "ensemble.replicas": 3}
    grow(carom, settings)
    new = carom.datasets("a.h5")
    kept = np.ix_([1, 2], [0, 2], [0, 1])
    for name in ("g", "y", "status", "trajectory/y"):
        np.testing.assert_array_equal(new[name][kept], old[name], err_msg=name)
    numbers = np.arange(36).reshape(4, 3, 3)[kept].ravel()
    is_old = np.isin(new["events/member"], numbers)
    np.testing.assert_array_equal(new["events/member"][is_old], numbers[old["events/member"]])
    np.testing.assert_array_equal(new["events/time"][is_old], old["events/time"])
    assert len(np.unique(new["g"])) == 36
    np.testing.assert_allclose(new["statistics/y_mean"], new["y"].mean(axis=2), rtol=1e-12)

    # Each point has the draws of the fresh sweep's point that seed_point names, and the last row has its own.
    grow(carom, settings, output="fresh.h5")
    fresh = carom.datasets("fresh.h5")
    np.testing.assert_array_equal(new["g"].reshape(12, 3), fresh["g"].reshape(12, 3)[new["parameters/seed_point"]])
    np.testing.assert_array_equal(new["trajectory/y"][3], fresh["trajectory/y"][3])
    before = contents(carom)
    grow(carom, settings)
    assert contents(carom) == before


@pytest.mark.parametrize(
    ("first", "second", "places", "is_rounded"),
    [
        ("{ from = 0.1, to = 0.7, count = 4 }", "{ from = 0.0, to = 0.9, count = 10 }", [1, 3, 5, 7], True),
        ("[0.3, 0.6]", "{ from = 0.0, to = 0.9, count = 10 }", [3, 6], True),
        (
            "{ from = 0.02, to = 0.5, count = 4, log = true }",
            "{ from = 0.02, to = 0.5, count = 10, log = true }",
            [0, 3, 6, 9],
            False,
        ),
    ],
)
def test_a_range_grows_if_it_has_the_old_values_up_to_rounding(carom, first, second, places, is_rounded):
    carom.write('model = "bouncing_ball"\nt_end = 1\nensemble.grid.k = [0.1]')
    grow(carom, {"ensemble.grid.k": first})
    mark(carom, "a.h5", "y", ...)
    old = read(carom, "a.h5", "k")
    grow(carom, {"ensemble.grid.k": second})
    assert list(np.flatnonzero(read(carom, "a.h5", "y") == MARK)) == places
    np.testing.assert_array_equal(read(carom, "a.h5", "k")[places], old)
    if is_rounded:
        assert list(np.linspace(0, 0.9, 10)[places]) != list(old)
    before = contents(carom)
    grow(carom, {"ensemble.grid.k": second})
    assert contents(carom) == before


def test_a_sweep_of_one_member_keeps_its_frames_and_a_sweep_of_ends_its_times(carom):
    carom.write('model = "bouncing_ball"\nt_end = 1\nensemble.grid.y0 = [2]')
    grow(carom)
    frames = read(carom, "a.h5", "trajectory/y")
    for values in ("[1, 2]", "[1, 2, 3]"):
        grow(carom, {"ensemble.grid.y0": values})
    np.testing.assert_array_equal(read(carom, "a.h5", "trajectory/y")[1], frames[0])

    carom.write('model = "bouncing_ball"\nt_end = 1\noutput.frame_interval = 1\nensemble.grid.t_end = [2, 2.5]')
    grow(carom, output="b.h5")
    for output in ("b.h5", "fresh.h5"):
        grow(carom, {"ensemble.grid.t_end": "[1, 2, 2.5, 4]"}, output=output)
    np.testing.assert_array_equal(read(carom, "b.h5", "trajectory/y"), read(carom, "fresh.h5", "trajectory/y"))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"ensemble.grid.y0": "[1]"}, "ensemble.grid.y0 lacks 2"),
        ({"ensemble.grid.y0": "[1, 2.000001, 3]"}, "ensemble.grid.y0 lacks 2"),
        ({"ensemble.grid.k": "[0.3, 0.2, 0.1]"}, "ensemble.grid.k has 0.3 in another order"),
        ({"ensemble.grid.y0": "[0.5, 1, 2]", "ensemble.grid.t_end": "[2]"}, "ensemble.grid.t_end is [2] here"),
        ({"ensemble.grid.y0": "[0.5, 1, 2]", "ensemble.replicas": 1}, "ensemble.replicas is 1 here, and 2 there"),
        ({"ensemble.grid.y0": "[0.5, 1, 2]", "seed": 2}, "seed is 2 here"),
    ],
)
def test_anything_but_growth_is_refused_and_touches_nothing(carom, settings, message):
    carom.write(BALLS)
    grow(carom)
    before = contents(carom)
    assert f"cannot resume a.h5: {message}" in grow(carom, settings, status=2).stderr
    assert message in carom("check", "case.toml", "-o", "a.h5", "--resume", settings=settings, status=2).stderr
    assert contents(carom) == before


@pytest.mark.parametrize("has_row_hashes", [True, False])
def test_a_table_that_is_edited_in_place_takes_rows_anywhere(carom, has_row_hashes):
    carom.write(TABLE.replace("species.count = 12", 'species = { count = 12, name = "a" }'))
    header = "box.packing_fraction,species.0.name\n"
    carom.write(header + "0.2,big ball\n0.4,other\n", "rows.csv")
    grow(carom)
    mark(carom, "a.h5", "temperature", ...)
    old = carom.datasets("a.h5")
    if not has_row_hashes:
        with h5py.File(carom.folder / "a.h5", "r+") as file:
            del file["parameters/row_hash"]
    before = contents(carom)
    for rows, message in [("0.2,big ball\n0.41,other\n", "lost or changed"), ("0.4,other\n0.2,big ball\n", "moved")]:
        carom.write(header + rows, "rows.csv")
        assert f"ensemble.table has {message} row 2" in grow(carom, status=2).stderr
    assert contents(carom) == before

    carom.write(header + "0.1,other\n0.2,big ball\n0.3,new\n0.4,other\n", "rows.csv")
    grow(carom)
    new = carom.datasets("a.h5")
    assert [new["species.0.name@labels"][row[0]] for row in new["species.0.name"]] == [
        "other",
        "big ball",
        "new",
        "other",
    ]
    assert list(new["temperature"][:, 0] == MARK) == [False, True, False, True]
    np.testing.assert_array_equal(new["state_hash"][1::2], old["state_hash"])
    assert run_alone(carom, new["member_seed"][0, 1], {"box.packing_fraction": 0.1}) == new["state_hash"][0, 1]


def test_an_unfinished_table_grows_around_rows_that_have_not_run(carom):
    carom.write(TABLE.replace("replicas = 2", "member_files = true") + COARSE)
    carom.write(HEADER + "0.2,lattice\n0.3,auto\n0.4,auto\n", "rows.csv")
    grow(carom, output="first.h5")
    stop_after(carom, 1)
    carom.write(HEADER + "0.1,auto\n0.2,lattice\n0.3,auto\n0.35,auto\n0.4,auto\n", "rows.csv")
    grow(carom)
    np.testing.assert_array_equal(read(carom, "a.h5", "state_hash")[[1, 2, 4]], read(carom, "first.h5", "state_hash"))
    assert_files_fit(carom)


def test_members_files_follow_their_members(carom):
    carom.write(FILES.replace('"box.packing_fraction"', "measure_from"))
    grow(carom)
    old = carom.datasets("a.h5")
    mark(carom, "a.h5.members/000003.h5md", POSITIONS, 0)
    # The new first point begins to measure after its end, so it fails, and the files under its numbers must go.
    grow(carom, {"ensemble.grid.measure_from": "[9, 0.2, 0.3, 0.4]", "ensemble.replicas": 3}, status=1)
    new = carom.datasets("a.h5")
    assert_files_fit(carom)
    assert (read(carom, "a.h5.members/000010.h5md", POSITIONS)[0] == MARK).all()
    np.testing.assert_array_equal(new["member_seed"][1::2, :2], old["member_seed"])
    assert len(np.unique(new["member_seed"])) == 12
    assert run_alone(carom, new["member_seed"][2, 0], {}) == new["state_hash"][2, 0]
    assert not (carom.folder / "a.h5.parts").exists()


def test_a_sweep_grows_again_and_again_while_its_growth_is_unfinished(carom):
    carom.write(FILES.replace("replicas = 2", "replicas = 1") + COARSE)
    steps = [
        {FRACTIONS: "[0.2, 0.4]"},
        {FRACTIONS: "[0.2, 0.4, 0.45, 0.5]"},
        {FRACTIONS: "[0.1, 0.2, 0.4, 0.45, 0.5]"},
        {FRACTIONS: "[0.1, 0.2, 0.4, 0.45, 0.5]", "t_end": 2},
        {FRACTIONS: "[0.1, 0.2, 0.3, 0.4, 0.45, 0.5]", "t_end": 3, "ensemble.replicas": 2},
    ]
    grow(carom, steps[0])
    stop_after(carom, 3, steps[1])
    for settings in steps[1:-1]:
        grow(carom, settings, "--max-seconds", 0, status=75)
    stop_after(carom, 2, steps[-2])
    grow(carom, steps[-1])
    for settings in steps:
        grow(carom, settings, output="unbroken.h5")
    assert_files_fit(carom)
    carom.assert_same_results("a.h5", "unbroken.h5")
    for member in (0, 2, 8, 11):
        carom.assert_same_results(f"a.h5.members/{member:06}.h5md", f"unbroken.h5.members/{member:06}.h5md")


def test_members_go_on_to_a_later_end_as_each_would_alone(carom):
    carom.write(FILES)
    grow(carom)
    lags = read(carom, "a.h5", "msd").shape[-1]
    mark(carom, "a.h5.members/000000.h5md", POSITIONS, 0)
    (carom.folder / "a.h5.members/000001.h5md").unlink()
    assert "1 of the 4 members have no final state" in grow(carom, {"t_end": 2}).stderr
    assert "run again" not in grow(carom, {"t_end": 3}, "--max-seconds", 0, status=75).stderr
    assert "run again" not in grow(carom, {"t_end": 5, "ensemble.replicas": 3}).stderr
    assert_files_fit(carom)
    assert (read(carom, "a.h5.members/000000.h5md", POSITIONS)[0] == MARK).all()
    new = carom.datasets("a.h5")
    assert new["msd"].shape[-1] > lags
    # These have been run again, have gone on, and have been added.
    for member, fraction in [(1, 0.2), (3, 0.4), (5, 0.4)]:
        seed = new["member_seed"].flat[member]
        run_alone(carom, seed, {"box.packing_fraction": fraction}, ends=(1, 2, 5))
        carom.assert_same_results(f"a.h5.members/{member:06}.h5md", f"{seed}.h5md")
        np.testing.assert_array_equal(new["msd"][divmod(member, 3)], read(carom, f"{seed}.h5md", "analysis/msd/value"))


@pytest.mark.parametrize("has_files", ["false", "true"])
def test_members_without_final_states_are_run_again_as_in_a_fresh_sweep(carom, has_files):
    carom.write(FILES.replace("true", has_files))
    grow(carom)
    for path in carom.folder.glob("a.h5.members/*"):
        with h5py.File(path, "r+") as file:
            del file["parameters/checkpoint"]
    assert "run again from the start" in grow(carom, {"t_end": 2}).stderr
    grow(carom, {"t_end": 2}, output="fresh.h5")
    carom.assert_same_results("a.h5", "fresh.h5")


COLLAPSING = """t_end = 0.5
box = { size = [6, 12], boundary = "walls", gravity = [0, -1] }
species.count = 20
collisions = { restitution = 0.3, wall_restitution = 0.3, elastic_speed = 0 }
ensemble = { replicas = 2, member_files = true }
"""
ENDLESS = 'model = "bouncing_ball"\nt_end = 2\nmax_events = 20\nparameters.k = 0\nensemble.grid.y0 = [0.101, 1, 500]'


@pytest.mark.parametrize(("text", "status"), [(COLLAPSING, 0), (ENDLESS, 1)], ids=["particles", "hybrid"])
def test_a_result_is_kept_if_its_members_fail_on_the_way_to_a_later_end(carom, text, status):
    carom.write(text)
    grow(carom, status=status)
    # A member that had failed before loses nothing.
    assert "is kept as" not in grow(carom, {"t_end": 2.01 if status else 0.51}, status=status).stderr
    assert not contents(carom, "a-earlier*")
    old = {str(path).replace("a.h5", "a-earlier-2.h5"): data for path, data in contents(carom).items()}
    (carom.folder / "a-earlier.h5").write_text("another file")
    assert "is kept as a-earlier-2.h5" in grow(carom, {"t_end": 50}, status=1).stderr
    assert {str(path): data for path, data in contents(carom, "a-earlier-2.h5*").items()} == old
    assert (carom.folder / "a-earlier.h5").read_text() == "another file"
    assert read(carom, "a.h5", "status")[1] != 0 == read(carom, "a-earlier-2.h5", "status")[1]


def test_an_unfinished_growth_can_be_given_up_for_a_smaller_one(carom):
    carom.write(FILES + COARSE)
    grow(carom)
    grow(carom, {"t_end": 9}, "--max-seconds", 0, status=75)
    assert "delete the folder a.h5.parts" in grow(carom, {"t_end": 2}, status=2).stderr
    shutil.rmtree(carom.folder / "a.h5.parts")
    grow(carom, {"t_end": 2})
    assert (read(carom, "a.h5", "time") == 2).all()
    assert_files_fit(carom)


@pytest.mark.parametrize(("text", "output"), [(FILES, "a.h5"), (DISKS, "a.h5md")])
def test_a_much_later_end_says_what_the_kept_intervals_cost(carom, text, output):
    carom.write(text)
    grow(carom, output=output)
    for end, is_noted in [(5, False), (1000, True)]:
        checked = carom("check", "case.toml", "-o", output, "--resume", settings={"t_end": end})
        assert ("up to 1000 times as many frames" in checked.stderr) == is_noted


def test_columns_are_found_by_name_and_padded(carom):
    carom.write(DISKS + 'analysis.rdf = {}\nensemble.grid."analysis.rdf.bins" = [4, 6]')
    grow(carom)
    old = read(carom, "a.h5", "rdf")
    with h5py.File(carom.folder / "a.h5", "r+") as file:
        del file["kinetic_energy"], file["rdf_samples"]
    grow(carom, {"ensemble.grid.analysis.rdf.bins": "[4, 9, 6]"})
    new = carom.datasets("a.h5")
    for name in ("kinetic_energy", "rdf_samples"):
        assert list(np.isnan(new[name])) == [True, False, True]
    np.testing.assert_array_equal(new["rdf"][::2], np.pad(old, [(0, 0), (0, 3)], constant_values=np.nan))


def test_the_widest_stored_member_keeps_its_bins_if_the_sample_misses_it(carom):
    carom.write(DISKS + 'analysis.rdf = {}\nensemble.table = "rows.csv"')
    carom.write("analysis.rdf.bins\n4\n9\n", "rows.csv")
    grow(carom)
    old = read(carom, "a.h5", "rdf")
    carom.write("analysis.rdf.bins\n4\n9\n" + "4\n" * 70, "rows.csv")
    grow(carom)
    new = read(carom, "a.h5", "rdf")
    np.testing.assert_array_equal(new[:2], old)
    assert (np.isnan(new[2:]) == np.isnan(old[0])).all()


def test_a_sweep_of_the_first_format_grows(carom):
    shutil.copy(Path(__file__).parents[1] / "stored/format-1/members.h5", carom.folder / "a.h5")
    shutil.copy(Path(__file__).parents[1] / "stored/format-1/members.toml", carom.folder / "case.toml")
    mark(carom, "a.h5", "price", ...)
    grow(carom, {"ensemble.grid.price0": "[0.5, 1, 2]"})
    assert list(read(carom, "a.h5", "price")[:, 0] == MARK) == [False, True, True]


def test_shards_grow_as_long_as_they_keep_their_members(carom):
    carom.write(BALLS)
    more = {"ensemble.grid.k": "[0.1, 0.2, 0.3]"}
    for settings in ({}, more):
        grow(carom, settings)
        for shard in range(2):
            grow(carom, settings, "--shard", f"{shard}/2", output=f"{shard}.h5")
    carom("merge", "0.h5", "1.h5", "-o", "joined.h5")
    carom.assert_same_results("a.h5", "joined.h5")

    grow(carom, more, "--shard", "1/2", output="fresh.h5")
    assert "grown in other steps" in carom("merge", "0.h5", "fresh.h5", status=2).stderr
    grow(carom, {}, "--shard", "0/3", output="third.h5")
    assert "merge the shards" in grow(carom, more, "--shard", "0/3", output="third.h5", status=2).stderr
    assert "run them again" in grow(carom, {"ensemble.replicas": 3}, "--shard", "0/3", output="third.h5").stderr


def test_merged_shards_go_on_from_the_files_that_are_moved_beside_them(carom):
    carom.write(FILES)
    for shard in range(2):
        grow(carom, {}, "--shard", f"{shard}/2", output=f"{shard}.h5")
        shutil.copytree(carom.folder / f"{shard}.h5.members", carom.folder / "a.h5.members", dirs_exist_ok=True)
    carom("merge", "0.h5", "1.h5", "-o", "a.h5")
    assert "run again" not in grow(carom, {FRACTIONS: "[0.1, 0.2, 0.4]", "t_end": 2}).stderr
    assert_files_fit(carom)


@with_mpi
def test_ranks_grow_a_sweep_as_one_process_does(carom):
    carom.write(FILES)
    for output in ("a.h5", "alone.h5"):
        grow(carom, output=output)
    carom.write(FILES.replace("[0.2, 0.4]", "[0.1, 0.2, 0.4]").replace("t_end = 1", "t_end = 2"))
    grow(carom, output="alone.h5")
    mpirun(carom, "case.toml", "-o", "a.h5", "--resume", "--threads", 1, status=0)
    carom.assert_same_results("a.h5", "alone.h5")
    assert_files_fit(carom)


@pytest.mark.skipif(bool(os.environ.get("CAROM_SANITIZE")), reason="the faults cannot be preloaded")
@pytest.mark.parametrize(("fault", "stride"), [("KILL_AT", 23), ("FULL_AT", 61)])
def test_a_growing_sweep_survives(carom, fault, stride):
    name = carom.write(
        "t_end = 1\nspecies.count = 2\nbox.packing_fraction = 0.1\n"
        'output = { frame_interval = 0, fields = ["position"] }\n'
        'ensemble = { member_files = true, grid = { "box.packing_fraction" = [0.2] } }'
    )
    (carom.folder / "out").mkdir()
    for output in ("out/a.h5", "whole.h5"):
        grow(carom, output=output)
        mark(carom, f"{output}.members/000000.h5md", POSITIONS, 0)
    old = contents(carom, "out")
    carom.write((carom.folder / name).read_text().replace("[0.2]", "[0.1, 0.2]").replace("t_end = 1", "t_end = 2"))
    expected = json.loads(grow(carom, {}, "--json", output="whole.h5").stdout)["state_hash"]
    positions = [read(carom, f"whole.h5.members/{member:06}.h5md", POSITIONS) for member in range(2)]

    arguments = ["run", name, "-o", "out/a.h5", "--resume", "--threads", 1]
    for _ in faulty_runs(carom, arguments, fault, stride):
        info = carom.json("info", "out/a.h5")
        assert info["complete"]
        if info["state_hash"] != expected:
            assert {path: path.read_bytes() for path in old} == old
        assert carom.json(*arguments)["state_hash"] == expected
        assert_files_fit(carom, "out/a.h5")
        for member in range(2):
            np.testing.assert_array_equal(
                read(carom, f"out/a.h5.members/{member:06}.h5md", POSITIONS), positions[member]
            )
        assert sorted(os.listdir(carom.folder / "out")) == ["a.h5", "a.h5.members"]
