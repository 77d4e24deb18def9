import json
import os
import shutil
import signal
import subprocess
import time

import h5py
import MDAnalysis
import numpy as np
import pytest
import xarray as xr

RICH = """
box = { size = [30, 30], boundary = ["periodic", "walls"], gravity = [0, -0.2] }
species = [{ count = 150, radius.uniform = [0.4, 0.5] }, { name = "tracer", count = 3, radius = 1 }]
collisions = { restitution = 0.9, contact = [[0, "tracer", 1.3]] }
thermostat.rate = 0.2
wall = [{ side = "y-", amplitude = 0.2, frequency = 0.7 }]
obstacle = [{ shape = "ball", center = [5, 8], radius = 2 }, { shape = "segment", from = [16, 5], to = [22, 7] }]
output = { events = true, frame_interval = 0.3, track = { species = "tracer", interval = 0.07 } }
analysis = { interval = 0.03, rdf = {}, msd = {}, speeds = {}, profile = {} }
"""
STAGES = """stage = [{ growth_rate = 0.1, until.packing_fraction = 0.17 },
    { duration = 1, set = { "thermostat.kind" = "rescale", "wall.0.frequency" = 2, measure_from = 0.4 } }]"""


def run_in_steps(carom, *arguments, settings=None):
    """Stops at every chance, with other threads and engines. Returns the summary and the number of stops."""
    for stops in range(1000):
        options = ["--threads", 1 + stops % 3, "--engine", ["tiled", "reference"][stops % 2]]
        command = carom.command(
            "run", *arguments, "--resume", "--max-seconds", 0, "--json", *options, settings=settings
        )
        done = subprocess.run(command, cwd=carom.folder, capture_output=True, text=True, timeout=300)
        if done.returncode != 75:
            assert done.returncode == 0, done.stderr
            return json.loads(done.stdout), stops
    raise AssertionError("the run makes no progress")


# Each of the hundreds of stops starts a process, which sanitizers slow down. The stages pass through the same code.
UNSTAGED = [] if os.environ.get("CAROM_SANITIZE") else ["t_end = 2\nmeasure_from = 0.5", "t_end = 2"]


@pytest.mark.parametrize("course", [*UNSTAGED, STAGES])
def test_a_run_that_is_stopped_again_and_again_has_the_same_bits(carom, course):
    name = carom.write(course + RICH)
    whole = carom.json("run", name, "-o", "whole.h5md")
    resumed, stops = run_in_steps(carom, name, "-o", "broken.h5md")
    assert stops > 20
    assert (resumed["state_hash"], resumed["frames"]) == (whole["state_hash"], whole["frames"])
    carom.assert_same_results("whole.h5md", "broken.h5md")
    assert carom.files() == ["broken.h5md", "case.toml", "gas.toml", "whole.h5md"]
    assert len(MDAnalysis.Universe(carom.folder / "broken.h5md").trajectory) == whole["frames"]
    assert xr.load_dataset(carom.folder / "broken.h5md", group="events", engine="h5netcdf").position.dims == (
        "event",
        "axis",
    )


def test_segments_are_one_run_to_info_merge_and_a_start(carom):
    settings = {"output.frame_interval": 0.01}
    for _ in range(4):
        stopped = json.loads(
            carom(
                "run",
                "gas.toml",
                "-o",
                "a.h5md",
                "--resume",
                "--max-seconds",
                0,
                "--json",
                settings=settings,
                status=75,
            ).stdout
        )
    info = carom.json("info", "a.h5md")
    assert (info["complete"], info["segments"], info["frames"], info["time"]) == (False, 4, 5, 0.04)
    assert stopped["frames"] == 5
    assert carom.json("merge", "a.h5md", "-o", "joined.h5md")["frames"] == 5
    carom("run", "gas.toml", "-o", "whole.h5md", settings=settings)
    positions = "particles/trajectory/position/value"
    np.testing.assert_array_equal(carom.datasets("joined.h5md")[positions], carom.datasets("whole.h5md")[positions][:5])
    carom("run", carom.write('t_end = 0\nstart = { file = "a.h5md", frame = -2 }'), "-o", "next.h5md")
    np.testing.assert_array_equal(carom.datasets("next.h5md")[positions][0], carom.datasets("whole.h5md")[positions][3])
    (carom.folder / "a.h5md.parts" / "segment-0002.h5md").unlink()
    assert "a segment of the run is missing" in carom("info", "a.h5md", status=2).stderr
    shutil.copy(carom.folder / "next.h5md", carom.folder / "a.h5md.parts" / "segment-0002.h5md")
    assert "a segment of another run" in carom("info", "a.h5md", status=2).stderr


def test_a_series_that_outgrows_its_file_goes_on_in_a_segment(carom):
    # A crystal jams much later than the plan guesses.
    text = """
        box.packing_fraction = 0.86
        species.count = 30
        start.cells = [5, 3]
        stage = [{ growth_rate = 0.01, until.compressibility = 1000 }]
        output.frame_interval = 0.01"""
    summary = carom.json("run", carom.write(text))
    assert summary["frames"] > 2 * carom.json("check", "case.toml")["frames"]
    steps = carom.datasets(summary["output"])["observables/collisions/step"]
    np.testing.assert_array_equal(steps, np.arange(summary["frames"]))


@pytest.mark.parametrize("ends", [(0, 1), (0.9, 1.0, 3.1)])
def test_a_larger_t_end_extends_a_finished_run(carom, ends):
    name = carom.write(RICH)
    for t_end in ends:
        extended = carom.json("run", name, "-o", "extended.h5md", "--resume", settings={"t_end": t_end})
    assert (
        carom.json("run", name, "-o", "whole.h5md", settings={"t_end": ends[-1]})["pressure_tensor"]
        == extended["pressure_tensor"]
    )
    carom.assert_same_results("whole.h5md", "extended.h5md")


def test_defaults_stay_as_first_resolved_and_a_complete_run_is_left_alone(carom):
    first = carom.json("run", "gas.toml", "-o", "a.h5md", "--resume")
    before = (carom.folder / "a.h5md").stat().st_mtime_ns
    again = carom.json("run", "gas.toml", "-o", "a.h5md", "--resume")
    assert (again["state_hash"], again["run_seconds"]) == (first["state_hash"], 0)
    assert (carom.folder / "a.h5md").stat().st_mtime_ns == before
    for _ in range(2):
        assert carom.json("run", "gas.toml", "-o", "a.h5md", "--resume", settings={"t_end": 10})["frames"] == 201
    carom("run", "price", "-o", "p.h5", settings={"t_end": 2})
    carom("run", "price", "-o", "p.h5", "--resume", settings={"t_end": 4})
    assert len(carom.datasets("p.h5")["trajectory/time"]) == 2001


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("seed", 2),
        ("t_end", 4),
        ("species.0.count", 201),
        ("thermostat.kind", "rescale"),
        ("output.frame_interval", 1),
        ("ensemble.replicas", 2),
    ],
)
def test_any_other_change_is_refused_by_its_key(carom, key, value):
    carom("run", "gas.toml", "-o", "a.h5md", "--max-seconds", 0, status=75)
    message = carom("run", "gas.toml", "-o", "a.h5md", "--resume", settings={key: value}, status=2).stderr
    assert f"cannot resume a.h5md: {key} is" in message
    carom("run", "gas.toml", "-o", "a.h5md", "--resume", settings={"output.checkpoint_seconds": 1})


def test_a_changed_start_file_is_refused_and_a_moved_one_is_not(carom):
    carom.write("x,y\n2,2\n5,5\n", "a.csv")
    name = carom.write('t_end = 50\nbox.size = [9, 9]\nstart.file = "a.csv"')
    carom("run", name, "-o", "a.h5md", "--max-seconds", 0, status=75)
    shutil.copy(carom.folder / "a.csv", carom.folder / "b.csv")
    carom.write("x,y\n2,2\n5,6\n", "a.csv")
    assert "start.file holds other values" in carom("run", name, "-o", "a.h5md", "--resume", status=2).stderr
    carom("run", name, "-o", "a.h5md", "--resume", settings={"start.file": "b.csv"})


def wait_for(carom, name, process):
    while not (carom.folder / name).exists():
        assert process.poll() is None
        time.sleep(0.02)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_the_run_with_a_checkpoint_and_no_second_process_writes_meanwhile(carom, number):
    arguments = ["run", "gas.toml", "-o", "a.h5md", "--quiet"]
    with carom.start(*arguments, settings={"t_end": 1e7}) as process:
        try:
            wait_for(carom, "a.h5md", process)
            for option in ("--resume", "--force"):
                assert "another process is writing" in carom(*arguments, option, status=2).stderr
        finally:
            process.send_signal(number)
    assert process.returncode == 75
    assert [path.name for path in (carom.folder / "a.h5md.parts").iterdir()] == ["run.checkpoint"]
    carom(*arguments, "--force")
    assert carom.files() == ["a.h5md", "gas.toml"]


def test_a_newer_a_truncated_and_a_corrupted_checkpoint_get_a_clear_message(carom):
    carom("run", "gas.toml", "-o", "a.h5md", "--max-seconds", 0, status=75)
    path = carom.folder / "a.h5md.parts" / "run.checkpoint"
    whole = path.read_bytes()
    flipped = [
        whole[:at] + bytes([whole[at] ^ 0x40]) + whole[at + 1 :] for at in range(21, len(whole), len(whole) // 23)
    ]
    for damaged in [b"", whole[:-1], whole[:500], *flipped]:
        path.write_bytes(damaged)
        assert "is damaged" in carom("run", "gas.toml", "-o", "a.h5md", "--resume", status=2).stderr
    path.write_bytes(whole[:17] + b"\x09" + whole[18:])
    assert "format version 9" in carom("run", "gas.toml", "-o", "a.h5md", "--resume", status=2).stderr


def test_long_members_go_on_from_their_own_checkpoints(carom):
    name = carom.write("t_end = 0.4\nensemble = { replicas = 3, member_files = true }" + RICH)
    carom("run", name, "-o", "whole.h5")
    assert run_in_steps(carom, name, "-o", "broken.h5")[1] > 10
    carom.assert_same_results("whole.h5", "broken.h5")
    carom.assert_same_results("whole.h5.members/000002.h5md", "broken.h5.members/000002.h5md")
    assert len(list((carom.folder / "broken.h5.members").iterdir())) == 3
    assert not (carom.folder / "broken.h5.parts").exists()


def test_an_ensemble_resumes_and_takes_more_replicas_without_redoing_members(carom):
    name = carom.write("""model = "bouncing_ball"
        t_end = 3
        output = { events = true, frame_interval = 1 }
        ensemble = { replicas = 500, grid.y0 = [1, 2, 3], random.g.normal = [9, 1] }""")
    more = {"ensemble.replicas": 2000}
    carom("run", name, "-o", "whole.h5", settings=more)
    assert run_in_steps(carom, name, "-o", "broken.h5")[1] > 0
    shutil.copy(carom.folder / "broken.h5", carom.folder / "marked.h5")
    assert run_in_steps(carom, name, "-o", "broken.h5", settings=more)[1] > 2
    carom.assert_same_results("whole.h5", "broken.h5")
    with h5py.File(carom.folder / "marked.h5", "r+") as file:
        file["y"][2, 499] = 123
    carom("run", name, "-o", "marked.h5", "--resume", settings=more)
    assert carom.datasets("marked.h5")["y"][2, 499] == 123


def test_a_finished_ensemble_stays_whole_until_a_longer_one_is(carom):
    name = carom.write(
        "t_end = 1\nbox.packing_fraction = 0.3\nspecies.count = 30\noutput.frame_interval = 0.5\n"
        "ensemble = { replicas = 3, member_files = true }"
    )
    arguments, longer = [name, "-o", "a.h5"], {"t_end": 3}
    finished = carom.json("run", *arguments)

    def contents():
        return [path.read_bytes() for path in [carom.folder / "a.h5", *sorted(carom.folder.glob("a.h5.members/*"))]]

    before = contents()
    while carom.json("info", "a.h5").get("successor", {}).get("members_committed", 0) < 1:
        carom("run", *arguments, "--resume", "--max-seconds", 0, "--threads", 1, settings=longer, status=75)
    info = carom.json("info", "a.h5")
    assert (info["complete"], info["state_hash"]) == (True, finished["state_hash"])
    assert carom.json("run", *arguments, "--resume")["state_hash"] == finished["state_hash"]
    assert contents() == before

    carom("run", *arguments, "--resume", settings=longer)
    for settings in ({}, longer):
        carom("run", name, "-o", "whole.h5", "--resume", settings=settings)
    for part in ("", *(f".members/{member:06}.h5md" for member in range(3))):
        carom.assert_same_results(f"a.h5{part}", f"whole.h5{part}")
    assert not (carom.folder / "a.h5.parts").exists()


def test_a_finished_ensemble_keeps_its_statistics_while_replicas_are_added(carom):
    arguments = ["run", "gas.toml", "-o", "a.h5", "--resume", "--threads", 1]
    carom(*arguments, settings={"ensemble.replicas": 2, "t_end": 0.1})
    before = (carom.folder / "a.h5").read_bytes()
    while carom.json("info", "a.h5").get("successor", {}).get("members_committed", 0) < 3:
        carom(*arguments, "--max-seconds", 0, settings={"ensemble.replicas": 50, "t_end": 0.1}, status=75)
        assert (carom.folder / "a.h5").read_bytes() == before
