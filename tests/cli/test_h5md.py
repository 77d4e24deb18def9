import os
import tomllib

import h5py
import MDAnalysis
import numpy as np
import pytest


def run_and_open(carom, settings):
    summary = carom.json("run", "gas.toml", settings=settings)
    return summary, h5py.File(carom.folder / summary["output"])


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("boundary", ["periodic", "walls"])
@pytest.mark.parametrize("size", [[30, 20], [30, 20, 10]])
def test_mdanalysis_reads_the_box_times_and_positions(carom, size, boundary):
    # Two balls that meet nothing, so their positions are known.
    start = np.array([[3, 4, 5], [20, 10, 2]])[:, : len(size)]
    velocity = [1.5, 0.25, 0.5][: len(size)]
    settings = {
        "box.size": size,
        "box.boundary": boundary,
        "species": f"[{{ positions = {start.tolist()}, velocity = {velocity}, temperature = 0 }}]",
        "output.frame_interval": 2,
    }
    universe = MDAnalysis.Universe(str(carom.folder / carom.json("run", "gas.toml", settings=settings)["output"]))
    assert [frame.time for frame in universe.trajectory] == [0, 2, 4, 5]
    padding = [(0, 0), (0, 3 - len(size))]
    for frame in universe.trajectory:
        np.testing.assert_allclose(frame.dimensions, [*[*size, 1][:3], 90, 90, 90])
        np.testing.assert_allclose(frame.positions, np.pad(start + frame.time * np.array(velocity), padding))
        np.testing.assert_allclose(frame.velocities, np.pad([velocity, velocity], padding))


def test_the_layout_is_h5md(carom):
    summary, file = run_and_open(carom, {"box.boundary": '["periodic", "walls"]', "species.0.name": "argon"})
    assert list(file["h5md"].attrs["version"]) == [1, 1]
    assert file["h5md/creator"].attrs["version"].decode() == carom("--version").stdout.split()[1]
    assert list(file["particles"]) == ["trajectory"]
    group = file["particles/trajectory"]
    assert group["box"].attrs["dimension"] == 3
    assert list(group["box"].attrs["boundary"]) == [b"periodic", b"none", b"none"]
    assert group["position/value"].attrs["unit"] == "Angstrom"
    shapes = {"position/value": "<f8", "velocity/value": "<f8", "image/value": "<i4"}
    assert all((group[name].shape, group[name].dtype) == ((101, 200, 3), kind) for name, kind in shapes.items())
    assert (set(group["radius"]), set(group["mass"]), set(group["species"])) == ({0.5}, {1}, {0})

    for element in [group["box/edges"], group["velocity"], group["image"], *file["observables"].values()]:
        assert (element["step"], element["time"]) == (group["position/step"], group["position/time"])
        assert len(element["value"]) == 101
    assert np.all(np.diff(group["position/step"]) > 0)

    parameters = file["parameters"]
    assert (parameters.attrs["dimension"], parameters["frames_committed"][()]) == (2, 101)
    assert list(parameters.attrs["species_names"]) == [b"argon"]
    assert file["observables/collisions/value"][-1] == summary["collisions"]


def test_frames_agree_with_their_observables_and_never_overlap(carom):
    settings = {"box.size": "[7, 7, 8]", "species.0.mass": 2, "species.1.count": 5, "species.1.radius": 0.9}
    _, file = run_and_open(carom, settings)
    group = file["particles/trajectory"]
    size = np.diag(group["box/edges/value"][0])
    positions, velocities, mass, radius = (
        group[name][()] for name in ("position/value", "velocity/value", "mass", "radius")
    )
    energy = 0.5 * np.einsum("n,fnk,fnk->f", mass, velocities, velocities)
    np.testing.assert_allclose(file["observables/kinetic_energy/value"], energy, rtol=1e-13)
    np.testing.assert_allclose(file["observables/temperature/value"], 1, rtol=1e-13)
    assert np.all((positions >= 0) & (positions < size))

    # With no momentum, the unwrapped centre of mass stands still.
    images = group["image/value"][()]
    assert np.any(images != 0)
    assert np.ptp(np.einsum("n,fnk->fk", mass, positions + images * size), axis=0).max() < 1e-9

    first, second = np.triu_indices(len(mass), 1)
    for frame in positions:
        separation = frame[first] - frame[second]
        separation -= size * np.round(separation / size)
        assert np.min(np.linalg.norm(separation, axis=1) / (radius[first] + radius[second])) > 1 - 1e-9


def test_a_large_system_is_written_in_pieces_and_keeps_the_rows_order(carom):
    rng = np.random.default_rng(1)
    sites = rng.permutation(np.mgrid[1:401:2, 1:401:2].reshape(2, -1).T) + rng.uniform(-0.2, 0.2, (40_000, 2))
    rows = np.column_stack([sites, rng.normal(size=sites.shape), rng.uniform(0.3, 0.7, len(sites))])
    np.savetxt(carom.folder / "start.csv", rows, header="x y vx vy radius")
    settings = {"box.size": "[400, 400]", "start.file": "start.csv", "species": "[]", "t_end": 0.1}
    _, file = run_and_open(carom, {**settings, "output.frame_interval": 0.05})
    group = file["particles/trajectory"]
    np.testing.assert_array_equal(group["position/value"][0, :, :2], rows[:, :2])
    np.testing.assert_array_equal(group["velocity/value"][0, :, :2], rows[:, 2:4])
    np.testing.assert_array_equal(group["radius"], rows[:, 4])
    np.testing.assert_array_equal(group["position/value"][2], file["final_state/position"])
    assert np.abs(group["position/value"][2, :, :2] - rows[:, :2]).max() < 1


@pytest.mark.parametrize("settings", [{"output.precision": "single"}, {"output.fields": "[]"}])
def test_the_final_state_is_whole_whatever_the_frames_hold(carom, settings):
    _, full = run_and_open(carom, {})
    _, reduced = run_and_open(carom, settings)
    for name in ("position", "velocity", "image"):
        np.testing.assert_array_equal(reduced["final_state"][name], full[f"particles/trajectory/{name}/value"][-1])
    assert len(reduced["observables/temperature/time"]) == 101
    if "output.fields" in settings:
        assert "position" not in reduced["particles/trajectory"]
    else:
        path = "particles/trajectory/position/value"
        np.testing.assert_array_equal(reduced[path], full[path][()].astype(np.float32), strict=True)


def test_large_frames_hold_their_own_moment_while_the_run_goes_on(carom):
    # Frames of this size are written by another thread, except a run's last, which is the yardstick.
    settings = {"species.0.count": 17000, "box.packing_fraction": 0.4, "output.frame_interval": 0.125}
    _, file = run_and_open(carom, {**settings, "t_end": 0.5})
    assert file["parameters/frames_committed"][()] == 5
    for frame in (1, 3):
        _, shorter = run_and_open(carom, {**settings, "t_end": frame / 8, "output.frame_interval": 0})
        for field in ("position", "velocity", "image"):
            path = f"particles/trajectory/{field}/value"
            np.testing.assert_array_equal(file[path][frame], shorter[path][1])


def test_the_stored_scenario_repeats_the_run(carom):
    summary, file = run_and_open(carom, {"seed": 7, "box.packing_fraction": 0.3})
    config = file["parameters"].attrs["config"]
    assert tomllib.loads(config)["seed"] == 7
    (carom.folder / "again.toml").write_text(config)
    assert carom.json("run", "again.toml")["state_hash"] == summary["state_hash"]


@pytest.mark.skipif(bool(os.environ.get("CAROM_SANITIZE")), reason="a sanitizer holds on to freed memory")
def test_memory_does_not_grow_with_the_length_of_the_run(carom):
    def peak_megabytes(t_end):
        settings = {"t_end": t_end, "output.frame_interval": 0.1, "output.precision": "single"}
        with carom.start("run", "gas.toml", "--quiet", "-o", "long.h5md", "--force", settings=settings) as process:
            # The peak since exec; getrusage would count this interpreter's memory too.
            peak = 0
            while process.poll() is None:
                with open(f"/proc/{process.pid}/status") as status:
                    peak = next((int(line.split()[1]) for line in status if line.startswith("VmHWM")), peak)
        assert process.returncode == 0
        return peak / 1000

    # The longer run writes 130 MB more.
    assert peak_megabytes(2000) < peak_megabytes(200) + 10
