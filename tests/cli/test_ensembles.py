"""Grids, draws, replicas and tables, and the file that they are written to."""

import json
import os
import signal
import subprocess
import time

import h5py
import numpy as np
import pytest
import xarray as xr

BALLS = """\
model = "bouncing_ball"
t_end = 3
[ensemble]
replicas = 5
[ensemble.grid]
y0 = { from = 1, to = 3, count = 7 }
k = [0.5, 0.1, 0.3]
[ensemble.random]
g = { normal = [9.81, 0.5] }
"""


def run_text(carom, text, *options, settings=None, status=0):
    (carom.folder / "sweep.toml").write_text(text)
    done = carom("run", "sweep.toml", "--json", *options, settings=settings, status=status)
    return done.stderr if status == 2 else json.loads(done.stdout)


def load(carom, summary, group=None):
    return xr.load_dataset(carom.folder / summary["output"], group=group, engine="h5netcdf")


@pytest.mark.parametrize("engine", ["h5netcdf", "netcdf4"])
def test_xarray_opens_every_group_with_named_axes(carom, engine):
    summary = run_text(carom, BALLS, settings={"output.frame_interval": 0.25, "output.events": "true"})
    tree = xr.open_datatree(carom.folder / summary["output"], engine=engine)
    assert tree.y.dims == ("y0", "k", "replica")
    np.testing.assert_array_equal(tree.y0, np.linspace(1, 3, 7))
    assert list(tree.k) == [0.5, 0.1, 0.3]
    assert (tree.status == 0).all()
    fall = np.sqrt(2 * (tree.y0 - 0.1) / tree.g)
    np.testing.assert_allclose(tree.bounce_first_time, fall, rtol=1e-14)

    assert tree["trajectory"].y.dims == ("y0", "k", "replica", "time")
    np.testing.assert_array_equal(tree["trajectory"].y[..., -1], tree.y)
    np.testing.assert_allclose(tree["trajectory"].y.sel(time=0.25), tree.y0 - tree.g / 32, rtol=1e-14)
    events = tree["events"]
    np.testing.assert_array_equal(np.bincount(events["member"]), tree.event_count.values.ravel())
    assert events.kind.attrs["flag_meanings"] == "bounce rest"

    statistics = tree["statistics"]
    np.testing.assert_allclose(statistics.g_mean, tree.g.mean("replica"))
    np.testing.assert_allclose(statistics.g_deviation, tree.g.std("replica", ddof=1))
    np.testing.assert_allclose(statistics.g_standard_error, tree.g.std("replica", ddof=1) / 5**0.5)
    quantiles = np.quantile(tree.g, statistics["quantile"].values, axis=-1)
    np.testing.assert_allclose(statistics.g_quantiles, np.moveaxis(quantiles, 0, -1))
    np.testing.assert_array_equal(statistics.rest_first_time_samples, tree.rest_count.sum("replica"))


@pytest.mark.parametrize("model", ["pendulum", "bouncing_ball", "stairs", "price"])
def test_any_thread_count_gives_the_same_file(carom, model):
    key = "price0" if model == "price" else "g"
    settings = {"ensemble.replicas": 1500, f"ensemble.random.{key}": "{ uniform = [5, 15] }", "output.events": "true"}
    runs = [carom.json("run", model, "--threads", threads, settings=settings) for threads in (1, 2, 8)]
    assert len({run["state_hash"] for run in runs}) == 1
    for group in (None, "statistics") if model == "price" else (None, "events", "statistics"):
        xr.testing.assert_identical(load(carom, runs[0], group), load(carom, runs[2], group))
    assert carom.json("run", model, settings={**settings, "seed": 2})["state_hash"] != runs[0]["state_hash"]


def test_more_replicas_or_draws_leave_the_earlier_ones_and_the_stored_scenario_repeats_the_run(carom):
    few = run_text(carom, BALLS)
    more = run_text(carom, BALLS, settings={"ensemble.replicas": 9, "ensemble.random.x0": "{ uniform = [0, 1] }"})
    np.testing.assert_array_equal(load(carom, more).y[..., :5], load(carom, few).y)
    assert run_text(carom, carom.json("info", more["output"])["config"])["state_hash"] == more["state_hash"]


def test_draws_follow_their_distributions(carom):
    settings = {
        "t_end": 0,
        "ensemble.replicas": 40_000,
        "ensemble.random": "{ x0 = { uniform = [2, 4] }, vx0 = { normal = [1, 3] }, g = { lognormal = [2, 0.5] } }",
    }
    drawn = load(carom, carom.json("run", "bouncing_ball", settings=settings))
    scaled = np.array([(drawn.x0 - 3) * 3**0.5, (drawn.vx0 - 1) / 3, (np.log(drawn.g) - 2) / 0.5])
    # Four standard errors.
    np.testing.assert_allclose(scaled.mean(axis=1), 0, atol=0.02)
    np.testing.assert_allclose(np.cov(scaled), np.eye(3), atol=0.03)


def test_grids_of_ratios_labels_whole_numbers_ends_and_tolerances(carom):
    text = """model = "stairs"
        [ensemble.grid]
        t_end = [0.5, 2.0]
        drag = { from = 0.01, to = 1, count = 3, log = true }
        drag_law = ["isotropic", "per_axis"]
        step_count = { from = 4, to = 8, count = 3 }
        tolerance = [1e-6, 1e-13]
    """
    result = load(carom, run_text(carom, text))
    point = {"t_end": 2.0, "drag": 0.1, "step_count": 6, "tolerance": 1e-6}
    alone = carom.json("run", "stairs", settings={**point, "drag_law": "isotropic"})["final"]
    isotropic = result.drag_law.attrs["flag_meanings"].split().index("isotropic")
    assert result.x.sel({**point, "drag_law": isotropic}) == alone["x"]


def test_a_table_lists_the_members_as_a_spreadsheet_saves_them(carom):
    (carom.folder / "rows.csv").write_text(
        "\ufeffDrops\r\n\r\nNote;Y0 (m);Drag law\r\na;2,5;isotropic\r\nb;3;per_axis\r\n"
    )
    done = carom("run", "stairs", "--json", settings={"ensemble.table": "rows.csv"})
    assert "ignoring the columns Note" in done.stderr
    result = load(carom, json.loads(done.stdout))
    assert (result.x.dims, list(result.y0)) == (("member",), [2.5, 3])
    assert result.x[0] == carom.json("run", "stairs", settings={"y0": 2.5, "drag_law": "isotropic"})["final"]["x"]

    for rows, expected in [("y0,k\n3,0.1\n3,2\n", "rows.csv:3: k is 2"), ("y0,darg\n3,1\n", '"drag"')]:
        (carom.folder / "rows.csv").write_text(rows)
        assert expected in carom("run", "stairs", settings={"ensemble.table": "rows.csv"}, status=2).stderr


@pytest.mark.parametrize(
    ("model", "settings", "status", "reason"),
    [
        ("bouncing_ball", {"ensemble.random.k": "{ normal = [0.9, 0.2] }"}, "invalid_parameters", "from 0 to 1"),
        ("bouncing_ball", {"ensemble.grid.y0": "[0.05, 1]"}, "invalid_parameters", "at least the radius"),
        ("bouncing_ball", {"ensemble.grid.k": "[0.2, 1]", "max_events": 10}, "too_many_events", "raise max_events"),
        ("pendulum", {"ensemble.grid.g": "[1, 1e8]", "max_steps": 1000}, "too_many_steps", "raise max_steps"),
        ("price", {"ensemble.grid.supply_slope": "[20, -1e6]"}, "overflow", "overflow"),
        ("gas.toml", {"ensemble.grid.species.0.radius": "[0.5, 5]"}, "invalid_parameters", "packing fraction"),
    ],
)
def test_a_member_that_fails_has_a_status_and_a_reason_and_the_others_finish(carom, model, settings, status, reason):
    summary = json.loads(carom("run", model, "--json", settings={"ensemble.replicas": 20, **settings}, status=1).stdout)
    result = load(carom, summary)
    names = dict(zip(result.status.flag_values, result.status.flag_meanings.split(), strict=True))
    assert {names[code] for code in result.status.values.ravel()} == {"done", status}
    failures = load(carom, summary, "failures")
    assert list(failures["member"]) == list(np.flatnonzero(result.status))
    assert summary["failed"] == failures.sizes["failure"]
    assert reason in summary["failures"][0]["reason"]
    output = result[{"price": "stock", "gas.toml": "pressure"}.get(model, "x")]
    np.testing.assert_array_equal(np.isnan(output), result.status != 0)


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ("k=0.4", "the ensemble varies k (sweep.toml:7)"),
        ("parameters.g=3", "the ensemble varies g"),
        ("ensemble.grid.g=[1, 2]", "cannot vary beside"),
        ("ensemble.grid.k=[0.5, 1.5]", "k is 1.5; use a number from 0 to 1"),
        ("ensemble.grid.k=[]", "give a list"),
        ("ensemble.grid.radios=[1]", "did you mean parameters.radius"),
        ("ensemble.grid.max_events=[1]", "cannot differ"),
        ("ensemble.grid.y0.count=0", "count is 0"),
        ("ensemble.grid.x0={ from = 0, to = 1, count = 3, log = true }", "neither may be zero"),
        ("ensemble.grid.x0={ from = 0, to = 1, step = 3 }", "unknown key"),
        ("ensemble.random.g={ normal = [1, -1] }", "deviation"),
        ("ensemble.random.g={ gauss = [1, 1] }", "unknown key"),
        ("ensemble.replicas=1e9", "the limit is 1e+10"),
        ("ensemble.member_files=true", "only particles"),
    ],
)
def test_a_bad_ensemble_gets_status_2(carom, setting, expected):
    assert expected in run_text(carom, BALLS, "--set", setting, status=2)
    assert carom.files() == ["gas.toml", "sweep.toml"]


def test_particle_members_can_be_repeated_alone_from_their_files(carom):
    settings = {"ensemble": '{ replicas = 2, member_files = true, grid = { "species.0.count" = [50, 80] } }'}
    summary = carom.json("run", "gas.toml", "-o", "e.h5", "--threads", 3, settings=settings)
    result = load(carom, summary)
    assert result.particles.values.tolist() == [[50, 50], [80, 80]]
    assert len(set(result.state_hash.values.ravel())) == 4
    member = carom.json("info", "e.h5.members/000003.h5md")
    assert member["compressibility"]["mean"] == result.compressibility[1, 1]
    alone = carom.json("run", "gas.toml", settings={"species.0.count": 80, "seed": int(result.member_seed[1, 1])})
    assert alone["state_hash"] == member["state_hash"] == f"{int(result.state_hash[1, 1]):016x}"

    (carom.folder / "e.h5").unlink()
    assert "--force" in carom("run", "gas.toml", "-o", "e.h5", settings=settings, status=2).stderr
    again = carom.json("run", "gas.toml", "-o", "e.h5", "--force", "--threads", 1, settings=settings)
    assert again["state_hash"] == summary["state_hash"]


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"box.boundary": "periodic", "box.gravity": "[0, 0]", "species.0.radius": "{ uniform = [0.3, 0.7] }"},
        {"collisions.restitution": 0.9},
    ],
)
def test_members_in_lanes_have_every_figure_of_the_reference_engine(carom, settings):
    def members(*options):
        arguments = ["run", "billiards", "--json", "--force", *options]
        done = carom(*arguments, settings={"ensemble.replicas": 40, **settings})
        return load(carom, json.loads(done.stdout))

    in_lanes = members("--threads", 1)
    assert (in_lanes.status == 0).all()
    xr.testing.assert_equal(in_lanes, members("--engine", "reference"))


def test_members_in_lanes_get_on_with_no_time_to_spare_and_end_as_if_unbroken(carom):
    settings = {"ensemble.replicas": 19, "t_end": 15}
    whole = json.loads(carom("run", "billiards", "--json", settings=settings).stdout)
    options = ["-o", "stopped.h5", "--threads", 1, "--resume", "--max-seconds", 0]
    command = carom.command("run", "billiards", *options, settings=settings)
    statuses = (subprocess.run(command, cwd=carom.folder, capture_output=True).returncode for _ in range(150))
    assert next(statuses) == 75
    assert next((status for status in statuses if status != 75), None) == 0
    xr.testing.assert_equal(load(carom, {"output": "stopped.h5"}), load(carom, whole))


def test_a_few_large_members_share_the_threads_with_the_same_bits(carom):
    settings = {"t_end": 0.05, "box.size": "[300, 300]", "species.0.count": 50_000, "ensemble.replicas": 3}
    hashes = {carom.json("run", "gas.toml", "--threads", n, settings=settings)["state_hash"] for n in (1, 2, 8)}
    assert len(hashes) == 1


@pytest.mark.skipif(bool(os.environ.get("CAROM_SANITIZE")), reason="a long average")
def test_disk_eos_gives_the_equation_of_state(carom):
    printed = carom("run", "disk-eos").stdout
    statistics = xr.load_dataset(carom.folder / "disk-eos.h5", group="statistics")
    phi = statistics["box.packing_fraction"].values
    # Kolafa and Rottner 2006, in x = phi / (1 - phi), and their correction for N disks.
    series = np.zeros(58)
    series[:8] = [1, 2, 1.12801775, 0.00181895291, -0.0526134737, 0.0504960168, -0.0325537792, 0.0134578632]
    series[8:13] = [0.00140888182, -0.00834273601, 0.00694127367, -0.00262254723, 0.000355746352]
    series[[22, 57]] = [-5.24672938e-9, 5.88054639e-23]
    below, at, above = ((p := phi + h) * np.polyval(series[::-1], p / (1 - p)) for h in (-1e-4, 0, 1e-4))
    expected = at / phi - phi * (above - 2 * at + below) / (1e-4 * (above - below)) / 1024
    np.testing.assert_allclose(statistics.compressibility_mean, expected, rtol=2e-3)
    error = statistics.compressibility_error_mean / 2
    assert (abs(statistics.compressibility_mean - expected) < 4 * error).all()
    assert printed.splitlines()[5].split()[-3].startswith("4.1")


def test_a_killed_ensemble_keeps_its_committed_members_and_marks_the_rest(carom):
    path = carom.folder / "pendulum-sweep.h5"
    settings = {"ensemble.grid.alpha0.count": 500_000, "t_end": 200}
    with carom.start("run", "pendulum-sweep", "--quiet", settings=settings) as process:
        try:
            while not path.exists() or carom.json("info", path)["members_committed"] == 0:
                assert process.poll() is None
                time.sleep(0.1)
        finally:
            process.send_signal(signal.SIGKILL)
    info = carom.json("info", path)
    assert not info["complete"]
    with h5py.File(path) as file:
        assert (file["status"][: info["members_committed"]] == 0).all()
        assert np.isfinite(file["alpha"][: info["members_committed"]]).all()
        assert (file["status"][-1], np.isnan(file["alpha"][-1])) == (-1, True)


@pytest.mark.skipif(bool(os.environ.get("CAROM_SANITIZE")), reason="sanitizers take memory of their own")
@pytest.mark.parametrize(
    ("scenario", "settings"),
    [
        # Three million members have 240 MB of results.
        ("pendulum-sweep", {"t_end": 0.1, "ensemble.grid.alpha0.count": 3_000_000}),
        ("billiards", {"t_end": 0.1, "ensemble.replicas": 400_000}),
    ],
)
def test_memory_does_not_grow_with_the_members(carom, scenario, settings):
    command = carom.command("run", scenario, "--threads", 2, "-o", "e.h5", settings=settings)
    with subprocess.Popen(command, cwd=carom.folder, stdout=subprocess.DEVNULL) as process:
        peak = 0
        while process.poll() is None:
            with open(f"/proc/{process.pid}/status") as status:
                peak = max([peak, *(1024 * int(line.split()[1]) for line in status if line.startswith("VmHWM"))])
            time.sleep(0.005)
    assert process.returncode == 0
    assert 0 < peak < 60e6
