import resource
import signal
import time

import h5py
import numpy as np
import pytest


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("1,1,1\n5,5,1\n1.5,1,1\n", ["start.csv:4", "start.csv:2", "0.5 apart", "at least 1"]),
        ("1,1,1\nnan,5,1\n", ["start.csv:3", '"nan"', "finite"]),
        ("1,1,0\n", ["start.csv:2", "mass is 0", "positive"]),
        ("1,19.9,1\n", ["start.csv:2", "y is 19.9", "0.5 to 19.5"]),
    ],
)
def test_a_bad_start_file_gets_status_2(carom, rows, expected):
    (carom.folder / "start.csv").write_text("x,y,mass\n" + rows)
    settings = {"start.file": "start.csv", "species": "[]", "box.boundary": "walls"}
    for command in ("run", "check"):
        done = carom(command, "gas.toml", settings=settings, status=2)
        assert [part for part in expected if part not in done.stderr] == []
        assert done.stdout == ""
    assert carom.files() == ["gas.toml", "start.csv"]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("run gas.toml --set box.packing_fraction=0.95", "do not fit"),
        ("run gas.toml --set box.packing_fraction=0.6 --set start.placement=random", 'use placement = "lattice"'),
        ("run gas.toml --set t_edn=1", "did you mean t_end?"),
        ("run gas.toml --set t_end", "KEY=VALUE"),
        ("run gas.toml --set species.0.count=2e9", "of memory"),
        ("run gas.toml --set output.frame_interval=1e-11", "is free there"),
        ("run gas.toml --threads 0", "--threads"),
        ("run gas.toml --engine fast", "reference"),
        ("run gas.toml --fast", "--fast"),
        ("run gas.toml -o absent/out.h5md", "no folder"),
        ("run gas.toml -o . --force", "not a plain file"),
        ("run gas.toml -o gas.toml --force", "is an input"),
        ("run absent.toml", "billiards"),
        ("run", "SCENARIO"),
        ("walk", "walk"),
        ("new shperes", "did you mean spheres?"),
        ("info absent.h5md", "no file"),
        ("info gas.toml", "not a result"),
    ],
)
def test_bad_arguments_get_status_2_and_leave_nothing(carom, arguments, expected):
    assert expected in carom(*arguments.split(), status=2).stderr
    assert carom.files() == ["gas.toml"]


def test_a_result_is_replaced_only_with_force_and_only_by_a_run_that_starts(carom):
    assert [carom.json("run", "gas.toml")["output"] for _ in range(2)] == ["gas.h5md", "gas-2.h5md"]
    result = carom.folder / "gas.h5md"
    before = result.read_bytes()
    # HDF5 1.10 stamps the root group with the time whatever it is told, so the bytes may differ.
    carom.assert_same_results("gas.h5md", "gas-2.h5md")
    assert "--force" in carom("run", "gas.toml", "-o", "gas.h5md", status=2).stderr
    carom("run", "gas.toml", "-o", "gas.h5md", "--force", settings={"box.packing_fraction": 0.95}, status=2)
    assert result.read_bytes() == before
    carom("run", "gas.toml", "-o", "gas.h5md", "--force", settings={"t_end": 1})
    assert carom.json("info", "gas.h5md")["time"] == 1
    assert carom.files() == ["gas-2.h5md", "gas.h5md", "gas.toml"]


def test_a_stalled_clock_gets_status_1_and_the_particles(carom):
    species = "[{ positions = [[0.5, 9]] }, { positions = [[0.5, 2], [1.5, 2]], velocity = [1, 0] }]"
    settings = {"box.size": "[2, 20]", "box.boundary": "walls", "species": species, "start.temperature": 0}
    message = carom("run", "gas.toml", settings=settings, status=1).stderr
    assert "stalled" in message
    assert "are 1, 2." in message
    info = carom.json("info", "gas.h5md")
    assert (info["complete"], info["frames"]) == (False, 1)


def check_committed_frames(carom, name, settings):
    """They are the first frames of an unbroken run."""
    info = carom.json("info", name)
    assert not info["complete"]
    carom("run", "gas.toml", "-o", "whole.h5md", settings={**settings, "t_end": info["time"]})
    with h5py.File(carom.folder / name) as broken, h5py.File(carom.folder / "whole.h5md") as whole:
        path = "particles/trajectory/position/value"
        np.testing.assert_array_equal(broken[path][: info["frames"]], whole[path])


def test_a_killed_run_keeps_its_committed_frames(carom):
    settings = {"t_end": 1e5, "output.frame_interval": 8}
    with carom.start("run", "gas.toml", "--quiet", settings=settings) as process:
        try:
            while not (carom.folder / "gas.h5md").exists() or carom.json("info", "gas.h5md")["frames"] < 3:
                assert process.poll() is None
                time.sleep(0.1)
        finally:
            process.send_signal(signal.SIGKILL)
    check_committed_frames(carom, "gas.h5md", settings)


@pytest.mark.parametrize("limit", [10_000, 2_000_000])
def test_a_full_disk_gets_status_1_and_keeps_the_committed_frames(carom, limit):
    settings = {"output.frame_interval": 2**-8}
    message = carom(
        "run",
        "gas.toml",
        settings=settings,
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    ).stderr
    assert "cannot write gas.h5md: File too large" in message
    if limit < 100_000:
        assert carom.files() == ["gas.toml"]
    else:
        check_committed_frames(carom, "gas.h5md", settings)


def test_info_refuses_a_newer_a_truncated_and_a_foreign_file(carom):
    carom("run", "gas.toml")
    result = carom.folder / "gas.h5md"
    (carom.folder / "cut.h5md").write_bytes(result.read_bytes()[:5000])
    assert "damaged" in carom("info", "cut.h5md", status=2).stderr
    with h5py.File(result, "r+") as file:
        file["parameters"].attrs["format_version"] = 99
    assert "format version 99" in carom("info", "gas.h5md", status=2).stderr
    h5py.File(carom.folder / "empty.h5", "w").close()
    assert "did not write it" in carom("info", "empty.h5", status=2).stderr


@pytest.mark.parametrize(
    ("scenario", "path", "value", "command"),
    [
        ("gas.toml", "particles/trajectory/position/value", [], ["export", "-o", "a.gsd"]),
        ("gas.toml", "particles/trajectory/radius", [], ["view"]),
        ("stairs", "events/event", [], ["export", "-o", "a.csv", "--table", "events"]),
        ("stairs", "parameters/events_committed", -5, ["export", "-o", "a.csv", "--table", "events"]),
        ("stairs", "parameters/members_committed", 2**30, ["export", "-o", "a.csv"]),
        ("stairs", "mode", 2**30, ["merge"]),
        ("stairs", "events/kind", [2**30] * 100, ["merge"]),
    ],
)
def test_a_result_that_another_program_has_changed_is_called_damaged(carom, scenario, path, value, command):
    carom("run", scenario, "-o", "a.h5")
    with h5py.File(carom.folder / "a.h5", "a") as file:
        del file[path]
        file[path] = value
    assert "a.h5 is damaged" in carom(command[0], "a.h5", *command[1:], status=2).stderr
