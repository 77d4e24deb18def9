"""Kills the writer before each successive call that changes a file, or fills the disk there."""

import itertools
import os
import shutil
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest

PARTICLES = """t_end = 0.2
box.size = [4, 4]
species.count = 8
output = { frame_interval = 0.1, fields = ["position"], events = true, checkpoint_seconds = 1e-9 }
"""
LARGE_FRAMES = """t_end = 0.04
box.packing_fraction = 0.3
species.count = 17000
output = { frame_interval = 0.01, fields = ["position"] }
"""
# Its frames outgrow their room twice, the second time after the checkpoint that the result keeps.
FILLING = """t_end = 0.29
box.size = [60, 60]
species.count = 0
source = [{ species = 0, region = { from = [0, 0], to = [60, 60] }, rate = 500, temperature = 1 }]
output = { frame_interval = 0.1, fields = ["position"] }
"""
MEMBERS = """model = "bouncing_ball"
t_end = 1
output.events = true
ensemble.grid.y0 = [1, 2]
"""
POSITIONS = "particles/trajectory/position/value"


def faulty_runs(carom, arguments, fault, stride=1):
    """Puts the result back as it was before each run, and yields after each that the fault has ended."""
    kept = carom.folder / "kept"
    shutil.copytree(carom.folder / "out", kept)
    library = Path(carom.command()[0]).parent / "tests" / "libcarom_disk_faults.so"
    for call in itertools.count(1, stride):
        shutil.rmtree(carom.folder / "out")
        shutil.copytree(kept, carom.folder / "out")
        environment = {**os.environ, "LD_PRELOAD": str(library), fault: str(call)}
        done = subprocess.run(
            carom.command(*arguments), cwd=carom.folder, env=environment, capture_output=True, text=True, timeout=60
        )
        if done.returncode == 0:
            assert call > 30
            return
        if fault == "KILL_AT":
            assert done.returncode == -9
        else:
            assert (done.returncode, "No space left on device" in done.stderr) == (1, True), done.stderr
        yield


def check_committed_rows(folder, whole, kinds=((POSITIONS, "frame"), ("events/velocity", "event"))):
    for path in folder.rglob("*.h5md"):
        with h5py.File(path) as file:
            parameters = file["parameters"]
            for series, kind in kinds:
                first, count = parameters.attrs.get(f"first_{kind}", 0), parameters[f"{kind}s_committed"][()]
                if count > 0:
                    np.testing.assert_array_equal(file[series][:count], whole[series][first : first + count])


@pytest.mark.parametrize(("fault", "stride"), [("KILL_AT", 1), ("FULL_AT", 5)])
@pytest.mark.parametrize("has_stopped", [False, True])
def test_a_particle_run_survives(carom, has_stopped, fault, stride):
    name = carom.write(PARTICLES)
    expected = carom.json("run", name, "-o", "whole.h5md")
    assert expected["collisions"] > 0
    whole = carom.datasets("whole.h5md")
    (carom.folder / "out").mkdir()
    arguments = ["run", name, "-o", "out/a.h5md", "--resume", "--threads", 1]
    if has_stopped:
        carom(*arguments, "--max-seconds", 0, status=75)
    for _ in faulty_runs(carom, arguments, fault, stride):
        check_committed_rows(carom.folder / "out", whole)
        assert carom.json(*arguments)["state_hash"] == expected["state_hash"]
        with h5py.File(carom.folder / "out" / "a.h5md") as file:
            for series in (POSITIONS, "events/time"):
                np.testing.assert_array_equal(file[series], whole[series])
        assert os.listdir(carom.folder / "out") == ["a.h5md"]


def test_a_run_whose_frames_grow_wider_survives(carom):
    name = carom.write(FILLING)
    carom("run", name, "-o", "whole.h5md")
    (carom.folder / "out").mkdir()
    arguments = ["run", name, "-o", "out/a.h5md", "--resume", "--threads", 1]
    for _ in faulty_runs(carom, arguments, "KILL_AT", stride=37):
        carom(*arguments)
        carom.assert_same_results("whole.h5md", "out/a.h5md")


@pytest.mark.parametrize("fault", ["KILL_AT", "FULL_AT"])
def test_frames_that_another_thread_writes_survive(carom, fault):
    name = carom.write(LARGE_FRAMES)
    carom("run", name, "-o", "whole.h5md")
    whole = carom.datasets("whole.h5md")
    (carom.folder / "out").mkdir()
    arguments = ["run", name, "-o", "out/a.h5md", "--resume", "--threads", 1]
    for _ in faulty_runs(carom, arguments, fault, stride=5):
        check_committed_rows(carom.folder / "out", whole, [(POSITIONS, "frame")])
        carom(*arguments)
        with h5py.File(carom.folder / "out" / "a.h5md") as file:
            np.testing.assert_array_equal(file[POSITIONS], whole[POSITIONS])


@pytest.mark.parametrize(("fault", "stride"), [("KILL_AT", 1), ("FULL_AT", 5)])
def test_an_ensemble_that_is_being_extended_survives(carom, fault, stride):
    name = carom.write(MEMBERS)
    expected = carom.json("run", name, "-o", "whole.h5", settings={"ensemble.replicas": 2})
    events = carom.datasets("whole.h5")["events/time"]
    (carom.folder / "out").mkdir()
    carom("run", name, "-o", "out/a.h5")
    arguments = ["run", name, "-o", "out/a.h5", "--resume", "--threads", 1, "--set", "ensemble.replicas=2"]
    for _ in faulty_runs(carom, arguments, fault, stride):
        assert carom.json(*arguments)["state_hash"] == expected["state_hash"]
        with h5py.File(carom.folder / "out" / "a.h5") as file:
            np.testing.assert_array_equal(file["events/time"], events)
        assert os.listdir(carom.folder / "out") == ["a.h5"]


def test_a_longer_ensemble_that_is_killed_leaves_one_whole_run_of_members(carom):
    name = carom.write(
        "t_end = 1\nbox.size = [4, 4]\nspecies.count = 2\noutput = { frame_interval = 0, fields = [] }\n"
        "ensemble = { replicas = 2, member_files = true }"
    )
    (carom.folder / "out").mkdir()
    carom("run", name, "-o", "out/a.h5")
    arguments = ["run", name, "-o", "out/a.h5", "--resume", "--threads", 1, "--set", "t_end=2"]

    def ends_of(files):
        return {carom.json("info", file)["time"] for file in files}

    for _ in faulty_runs(carom, arguments, "KILL_AT", stride=19):
        info = carom.json("info", "out/a.h5")
        assert info["complete"]
        if "t_end = 1" in info["config"]:
            assert ends_of(carom.folder.glob("out/a.h5.members/*")) == {1}
        carom(*arguments)
        assert ends_of(carom.folder.glob("out/a.h5.members/*")) == {2}
        assert sorted(os.listdir(carom.folder / "out")) == ["a.h5", "a.h5.members"]
