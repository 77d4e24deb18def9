import copy
import multiprocessing
import pickle
import shutil
import signal
import subprocess
import sys
import time
import tomllib
import tracemalloc
from pathlib import Path

import h5py
import numpy as np
import pytest
import xarray as xr
from cases import AWKWARD_NAMES, GAS, MIXTURE, PROGRAM, ROOT, command, command_json, leave_in_segments

import carom


def test_a_name_a_path_and_a_dict_give_the_commands_bits():
    expected = command_json("run", "billiards", "--set", "species.0.count=12")["state_hash"]
    Path("mine.toml").write_text(command("new", "billiards").stdout)
    table = tomllib.loads(Path("mine.toml").read_text())
    table["box"]["size"] = np.array([10, 10])
    for scenario, count in [("billiards", 12), ("mine.toml", "12"), (Path("mine.toml"), np.int64(12)), (table, 12.0)]:
        assert carom.run(scenario, set={"species.0.count": count}).summary["state_hash"] == expected
    assert carom.__version__ == tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert "billiards" in carom.scenarios()


@pytest.mark.parametrize(
    ("scenario", "changes"),
    [
        ("biliards", {}),
        ("billiards", {"box.sise": 1}),
        ("billiards", {"species.0.count": -1}),
        ("pendulum", {"mu": -1}),
    ],
)
def test_bad_input_raises_the_commands_message(scenario, changes):
    settings = [part for key, value in changes.items() for part in ("--set", f"{key}={value}")]
    with pytest.raises(carom.InputError) as raised:
        carom.run(scenario, set=changes)
    assert f"carom: {raised.value}\n" == command("run", scenario, *settings, status=2).stderr
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: carom.run(7), "a path or a dict"),
        (lambda: carom.run({"t_end": None}), "t_end is None"),
        (lambda: carom.run(GAS, threads=0), "threads is 0"),
        (lambda: carom.run(GAS, engine="fast"), "tiled"),
        (lambda: carom.load("missing.h5md"), "missing.h5md"),
        (lambda: carom.load(ROOT / "README.md"), "README.md"),
        (lambda: carom.run(GAS).events, "output.events"),
        (lambda: carom.run(GAS).rdf, "analysis.rdf"),
        (lambda: carom.run(GAS, set={"output.fields": ["position"]}).velocities, "output.fields"),
        (lambda: carom.load(carom.run(GAS).path, member=0), "single run"),
    ],
)
def test_other_bad_input_says_what_would_work(call, message):
    with pytest.raises(carom.InputError, match=message):
        call()


def test_an_existing_result_is_kept_unless_forced_and_a_loaded_one_stays_readable():
    first = carom.run(GAS, "gas.h5md")
    with pytest.raises(carom.InputError, match="force"):
        carom.run(GAS, "gas.h5md")
    second = carom.run(GAS, "gas.h5md", set={"species.0.count": 50}, force=True)
    assert (first.positions[-1].shape, second.positions[-1].shape) == ((200, 2), (50, 2))
    assert carom.run(GAS, "gas.h5md", set={"species.0.count": 50, "t_end": 6}, resume=True).times[-1] == 6
    with second:
        pass
    with pytest.raises(carom.InputError, match="closed"):
        second.positions[0]


def test_frames_index_as_an_array_does():
    run = carom.run(GAS)
    with h5py.File(run.path) as file:
        stored = {
            name: file[f"particles/trajectory/{name}/value"][..., :2] for name in ("position", "velocity", "image")
        }
    assert stored["image"].any()
    wholes = [stored["position"], stored["velocity"], stored["position"] + stored["image"] * [30, 20]]
    s = np.s_
    keys = [0, -1, s[:], s[5:2], s[::-7], [3, 1, 1, 2], s[:, 7], s[:, -1, 0], s[..., 1], s[4, 10:3:-2], s[2:9, [5, 0]]]
    keys += [s[3, 5, 1], s[-2:, 10:50:3], run.times > 4, s[1, run.species == 0], np.int64(4), np.array(2)]
    for frames, whole in zip([run.positions, run.velocities, run.unwrapped], wholes, strict=True):
        assert frames.shape == whole.shape == (101, 200, 2)
        np.testing.assert_array_equal(frames, whole)
        np.testing.assert_array_equal(list(frames), whole)
        for key in keys:
            np.testing.assert_array_equal(frames[key], whole[key], strict=True)
    for key in (101, -102, s[0, 200], s[..., None], [[0, 1], [2, 3]]):
        with pytest.raises(IndexError):
            run.positions[key]


def test_a_particle_run_has_its_figures_analyses_and_events():
    more = {
        "analysis.rdf": {},
        "analysis.msd": {},
        "output.events": True,
        "output.track": {"species": AWKWARD_NAMES[0]},
    }
    run = carom.run(MIXTURE, set=more)
    assert (run.species_names, run.periodic.tolist(), run.box_size.tolist()) == (AWKWARD_NAMES, [1, 1, 0], [9, 10, 11])
    np.testing.assert_array_equal(run.radii, [0.6] * 60 + [0.4] * 90)
    energy = (run.masses[:, None] * run.velocities[:] ** 2).sum(axis=(1, 2)) / 2
    np.testing.assert_allclose(run.observables["kinetic_energy"], energy, rtol=1e-13)
    assert (sorted(run.analyses), run.rdf["by_species"].shape[:2]) == (["msd", "rdf"], (2, 2))
    np.testing.assert_array_equal(run.track[-1], run.unwrapped[-1, :60])
    pairs = run.events[run.events["kind"] == "pair"]
    assert (len(pairs), len(run.events) - len(pairs)) == (run.summary["collisions"], run.summary["wall_collisions"])
    gaps = pairs["position_z"] - pairs["partner_position_z"]
    assert gaps.abs().max() == pytest.approx(1.1, abs=0.1 + 1e-12)


def test_growing_radii_are_indexed_by_frame():
    run = carom.run({**{key: GAS[key] for key in ("box", "species")}, "stage": [{"growth_rate": 0.1, "duration": 2}]})
    np.testing.assert_allclose(run.radii[:, 3], 0.5 * (1 + 0.1 * run.times), rtol=1e-12)
    np.testing.assert_array_equal(run.radii_at(-1), run.final_state["radius"])


def test_segments_are_joined():
    arguments = ["billiards", "--set", "t_end=1e9", "--set", "output.frame_interval=2e3"]
    leave_in_segments("long.h5md", *arguments)
    run = carom.load("long.h5md")
    assert (run.complete, command_json("info", "long.h5md")["segments"]) == (False, 2)
    assert len(run) == run.summary["frames"] == command_json("info", "long.h5md")["frames"]
    whole = carom.run("billiards", set={"t_end": run.times[-1], "output.frame_interval": 2e3})
    np.testing.assert_array_equal(run.positions, whole.positions)
    xr.testing.assert_equal(run.observables, whole.observables)


def test_stored_results_load():
    shutil.copytree(ROOT / "tests" / "stored" / "format-1", "stored")
    stopped, finished = carom.load("stored/stopped.h5md"), carom.load("stored/finished.h5md")
    np.testing.assert_array_equal(stopped.positions[0], finished.positions[0])
    assert (stopped.complete, finished.complete) == (False, True)
    whole, shard = carom.load("stored/members.h5", member=1), carom.load("stored/shard-1.h5", member=1)
    assert int(whole["event_count"]) == int(shard["event_count"])


def test_a_run_in_progress_shows_committed_frames_only():
    settings = ["--set", "t_end=1e5", "--set", "output.frame_interval=1", "--set", "output.fields=[position,velocity]"]
    Path("gas.toml").write_text("box.size = [30, 20]\nspecies.count = 200")
    with subprocess.Popen([PROGRAM, "run", "gas.toml", "-o", "gas.h5md", "--threads", "1", "-q", *settings]) as writer:
        try:
            runs = {}
            while len(runs) < 3:
                assert writer.poll() is None
                if Path("gas.h5md").exists():
                    run = carom.load("gas.h5md")
                    runs[len(run)] = run
                time.sleep(0.05)
            for count, run in runs.items():
                np.testing.assert_array_equal(run.times, np.arange(count))
                assert (run.velocities[-1] ** 2).sum() / 2 == pytest.approx(199)
        finally:
            writer.kill()


def test_frames_are_read_one_at_a_time():
    scenario = {"t_end": 0.1, "box": {"packing_fraction": 0.1}, "species": {"count": 20000}}
    path = carom.run(scenario).path
    tracemalloc.start()
    run = carom.load(path)
    assert sum(len(frame) for frame in run.unwrapped) == 101 * 20000 == len(run.positions[:, 5]) * 20000
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < path.stat().st_size / 20


def test_a_hybrid_run_is_a_dataset_over_time():
    ball = carom.run("bouncing_ball")
    falling = ball.sel(time=slice(0, 0.6))
    np.testing.assert_allclose(falling["y"], 2 - 9.81 / 2 * falling["time"] ** 2, atol=1e-13)
    assert ball["event_time"][0] == pytest.approx(np.sqrt(2 * 1.9 / 9.81))
    assert (ball["final_y"], ball.sizes["event"]) == (0.1, ball["event_count"])
    for twin in (copy.deepcopy(ball), pickle.loads(pickle.dumps(ball))):
        xr.testing.assert_identical(twin, ball)


def test_an_ensemble_is_a_dataset_and_a_member_is_its_own_run():
    changes = {"ensemble.grid": {"k": [0.2, 0.5], "y0": [1, 2, 3]}, "ensemble.replicas": 2}
    output = {"output.frame_interval": 0.1, "output.events": True}
    sweep = carom.run("bouncing_ball", "sweep.h5", set=changes | output)
    assert sweep["trajectory_y"].dims == ("k", "y0", "replica", "time")
    np.testing.assert_allclose(sweep["bounce_first_time_mean"][1], np.sqrt(2 * (sweep["y0"] - 0.1) / 9.81))
    member, alone = carom.load("sweep.h5", member=9), carom.run("bouncing_ball", set={"k": 0.5, "y0": 2} | output)
    assert (member["k"], member["y0"], member["replica"]) == (0.5, 2, 1)
    xr.testing.assert_equal(member.drop_vars(["k", "y0", "replica"]), alone)
    with pytest.raises(carom.InputError, match="0 to 11"):
        carom.load("sweep.h5", member=12)


def test_uncommitted_members_are_missing():
    carom.run("pendulum", "sweep.h5", set={"ensemble.grid": {"mu": [0, 0.1, 0.2], "g": [9, 10]}}).close()
    with h5py.File("sweep.h5", "r+") as file:
        file["parameters/members_committed"][()], file["parameters/complete"][()] = 3, 0
    sweep = carom.load("sweep.h5")
    assert np.isnan(sweep["alpha"][1, 1])
    assert sweep["status"].to_numpy().tolist() == [[0, 0], [0, -1], [-1, -1]]
    for name in ("alpha", "catch_count"):
        np.testing.assert_array_equal(sweep[name].notnull(), sweep["status"] == 0)


def test_stored_frames_are_analysed_as_by_the_command():
    run = carom.run(GAS, "gas.h5md")
    expected = command_json("analyse", "gas.h5md", "--set", "analysis.order={}", "--frames", "1:5:2")
    for frames in (slice(1, 5, 2), [1, 3], np.array([1, 3]), "1:5:2"):
        result = carom.analyse("gas.h5md", set={"analysis.order": {}}, frames=frames)
        assert result.summary["local_order"] == expected["local_order"]
        np.testing.assert_array_equal(result.analyses["order"]["time"], run.times[1:5:2])
        np.testing.assert_array_equal(result.positions[0], run.positions[3])
    with pytest.raises(carom.InputError, match="measure it in a run"):
        carom.analyse("gas.h5md", set={"analysis.transport": {}})


def test_failed_members_give_a_warning_and_their_reasons():
    with pytest.warns(UserWarning, match="1 of the members failed"):
        sweep = carom.run("bouncing_ball", set={"ensemble.grid": {"y0": [2, 0.01]}})
    assert "radius" in sweep["failure_reason"].item()
    np.testing.assert_array_equal(sweep["rest_count"], [1, np.nan])


def test_a_particle_member_needs_its_own_file():
    sweep = carom.run(GAS, "kept.h5", set={"ensemble": {"replicas": 2, "member_files": True}})
    assert carom.load("kept.h5", member=1).summary["collisions"] == sweep["collisions"][1]
    carom.run(GAS, "kept.h5", set={"ensemble.replicas": 2}, force=True)
    with pytest.raises(carom.InputError, match="member_files"):
        carom.load("kept.h5", member=1)


def test_forked_processes_read_the_same_frames():
    run = carom.run(GAS)
    expected = run.positions[:]

    def check():
        for frame in np.random.default_rng().integers(len(run), size=1500):
            np.testing.assert_array_equal(run.positions[frame], expected[frame])

    children = [multiprocessing.get_context("fork").Process(target=check) for _ in range(3)]
    for child in children:
        child.start()
    for child in children:
        child.join()
    assert [child.exitcode for child in children] == [0, 0, 0]


def test_a_pickled_run_is_tied_to_its_file():
    run = carom.run(GAS, "gas.h5md")
    last = run.unwrapped[-1]
    pickled = pickle.dumps(run)
    np.testing.assert_array_equal(pickle.loads(pickled).unwrapped[-1], last)
    carom.run(GAS, "gas.h5md", set={"seed": 2}, force=True)
    with pytest.raises(carom.InputError, match="replaced"):
        pickle.loads(pickled)


def test_ctrl_c_leaves_a_run_that_resumes():
    script = "import carom; carom.run('billiards', 'a.h5md', set={'t_end': 1e9, 'output.frame_interval': 1e5})"
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE, text=True) as child:
        while not Path("a.h5md").exists():
            assert child.poll() is None
            time.sleep(0.05)
        child.send_signal(signal.SIGINT)
        assert "KeyboardInterrupt" in child.communicate(timeout=30)[1]
    assert Path("a.h5md.parts/run.checkpoint").exists()


def test_the_package_holds_the_command():
    done = subprocess.run([sys.executable, "-m", "carom", "run", "biliards"], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (2, command("run", "biliards", status=2).stderr)


def test_a_missing_library_is_named_with_its_package():
    shutil.copytree(Path(carom.__file__).parent, "carom")
    (core,) = Path("carom").glob("_core*.so")
    core.write_bytes(core.read_bytes().replace(b"libtbb.so.", b"libtbb.no."))
    done = subprocess.run([sys.executable, "-c", "import carom"], capture_output=True, text=True)
    assert "Install libtbb-dev" in done.stderr


def test_load_shows_a_finished_ensemble_while_a_longer_one_is_under_way():
    Path("case.toml").write_text(
        "t_end = 1\nbox.packing_fraction = 0.3\nspecies.count = 30\nensemble = { replicas = 2, member_files = true }"
    )
    carom.run("case.toml", "a.h5")
    command("run", "case.toml", "-o", "a.h5", "--resume", "--set", "t_end=9", "--max-seconds", 0, status=75)
    members = carom.load("a.h5")
    assert (members.attrs["complete"], list(members.time.values)) == (1, [1, 1])
    assert carom.load("a.h5", member=0).times[-1] == 1


def test_a_typed_model_runs_from_a_dict(tmp_path):
    model = {
        "model": "equations",
        "t_end": 2,
        "parameters": {"K": {"value": 1, "range": [0, 9]}},
        "state": {"x": 1},
        "flow": {"x": "-K * x"},
        "transition": [{"name": "half", "becomes": "x < 0.5"}],
    }
    sweep = carom.run(model, tmp_path / "sweep.h5", set={"ensemble.grid.K": [1, 2, 4]})
    np.testing.assert_allclose(sweep.half_first_time, np.log(2) / sweep.K, rtol=1e-13)
    with pytest.raises(carom.InputError, match=r'flow.x = "-k \* x": unknown name "k"; did you mean K\?'):
        carom.run(model | {"flow": {"x": "-k * x"}}, tmp_path / "faulty.h5")
