"""`carom analyse`: analyses of stored frames, from Carom and from other programs."""

import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import gsd.hoomd
import h5py
import numpy as np
import pytest

STORED = Path(__file__).parents[1] / "stored"

MIXTURE = """\
t_end = 4
measure_from = 0
seed = 7
box = { packing_fraction = 0.3, dimensions = 3 }
species = [{ name = "big", count = 60, mass = 2 }, { name = "small", count = 90, radius = 0.35 }]
output.frame_interval = 0.25
"""

SNAPSHOTS = ["rdf", "speeds", "profile", "structure_factor", "order", "field", "clusters"]
PATHS = ["msd", "scattering", "vacf"]


def asking(*names, **keys):
    return {f"analysis.{name}": "{}" for name in names} | {key.replace("__", "."): value for key, value in keys.items()}


def analyses_in(carom, name):
    """The arrays of a result's analyses, by paths such as "rdf/value"."""
    found = carom.datasets(name).items()
    return {
        path.removeprefix("analysis/"): array for path, array in found if path[:9] == "analysis/" and "@" not in path
    }


def analyse(carom, file, settings, *options):
    summary = carom.json("analyse", file, *options, settings=settings)
    return summary, analyses_in(carom, summary["output"])


def assert_agree(found, wanted, tolerance=1e-9):
    assert sorted(found) == sorted(wanted)
    for path in wanted:
        np.testing.assert_allclose(found[path], wanted[path], rtol=tolerance, atol=tolerance, err_msg=path)


def refusal(carom, file, settings, *options):
    before = carom.files()
    message = carom("analyse", file, *options, settings=settings, status=2).stderr
    assert carom.files() == before
    return message


def walk(frames=9, count=40, side=8.0, step=0.2, dimensions=3):
    """Unwrapped random walks of points, which overlap freely. Single precision holds their coordinates exactly."""
    random = np.random.default_rng(3)
    places = random.uniform(0, side, (count, 3)) + random.normal(0, step, (frames, count, 3)).cumsum(axis=0)
    places[..., dimensions:] = 0
    return np.round(places * 4096) / 4096


def dump_text(places, side=8.0, low=-3.0, columns="id type x y z", steps=None, flags="pp pp pp"):
    """The rows are in another order in each frame, and a third of the particles are of the second type."""
    random = np.random.default_rng(5)
    text = []
    for frame, (own, length) in enumerate(zip(places, np.broadcast_to(side, len(places)), strict=True)):
        ids = np.arange(len(own))
        values = {"id": ids + 1, "type": 1 + (ids % 3 == 0)}
        for axis, letter in enumerate("xyz"):
            values |= {letter: low + own[:, axis] % length, f"{letter}u": low + own[:, axis]}
            values[f"i{letter}"] = own[:, axis] // length
        rows = np.column_stack([values[name] for name in columns.split()])[random.permutation(len(own))]
        text.append(f"ITEM: TIMESTEP\n{steps[frame] if steps else 100 * frame}\nITEM: NUMBER OF ATOMS\n{len(own)}\n")
        text.append(f"ITEM: BOX BOUNDS {flags}\n" + f"{low} {low + length}\n" * 3 + f"ITEM: ATOMS {columns}\n")
        text += [" ".join(f"{value:.17g}" for value in row) + "\n" for row in rows]
    return "".join(text)


def xyz_text(places, comment='Lattice="8 0 0 0 8 0 0 0 8"'):
    frames = ([f"{len(own)}", comment, *(f"Ar {x} {y} {z}" for x, y, z in own)] for own in places)
    return "".join(line + "\n" for frame in frames for line in frame)


def write_gsd(path, places, side=8.0):
    """As HOOMD writes it by default: only the first frame has velocities."""
    with gsd.hoomd.open(path, "w") as file:
        for step, own in enumerate(places):
            frame = gsd.hoomd.Frame()
            frame.configuration.step, frame.configuration.box = 100 * step, [side, side, side, 0, 0, 0]
            frame.particles.N, frame.particles.position = len(own), own % side - side / 2
            frame.particles.types, frame.particles.typeid = ["A", "B"], np.arange(len(own)) % 3 == 0
            frame.particles.velocity = None if step else np.ones((len(own), 3))
            file.append(frame)


def write_h5md(path, places, side=8.0):
    with h5py.File(path, "w") as file:
        group = file.create_group("particles/all")
        group["position/value"], group["position/step"] = places % side, 100
        group["image/value"], group["image/step"] = (places // side).astype(int), 100
        group["species"] = 1 + (np.arange(places.shape[1]) % 3 == 0)
        group["box/edges"] = [side] * 3
        group["box"].attrs.update(dimension=3, boundary=["periodic"] * 3)


def separations(places, side):
    between = places[None] - places[:, None]
    return between - side * np.round(between / side)


def bonds_to_nearest(places, side, count):
    between = separations(places, side)
    nearest = np.argsort(np.linalg.norm(between, axis=2), axis=1)[:, 1 : count + 1]
    bonds = np.take_along_axis(between, nearest[..., None], axis=1)
    return bonds / np.linalg.norm(bonds, axis=2, keepdims=True)


def test_the_frames_of_a_run_give_what_the_run_has_measured(carom):
    settings = asking(*SNAPSHOTS, *PATHS, analysis__interval=0.25)
    run = carom.json("run", carom.write(MIXTURE), "-o", "run.h5md", settings=settings)
    summary, found = analyse(carom, "run.h5md", asking(*SNAPSHOTS, *PATHS), "--threads", 1)
    assert_agree(found, analyses_in(carom, "run.h5md"))
    assert (summary["frames"], summary["clock"], summary["time"]) == (17, "time", 4)
    assert summary["packing_fraction"] == pytest.approx(0.3)
    for figure in ("global_order", "local_order", "crystal_fraction"):
        assert summary[figure] == pytest.approx(run[figure])

    for export in ("run.xyz", "run.dump"):
        carom("export", "run.h5md", "-o", export)
    assert_agree(analyse(carom, "run.xyz", asking(*SNAPSHOTS, *PATHS, seed=7))[1], found)
    # A dump has steps and no times.
    of_dump = analyse(carom, "run.dump", asking(*SNAPSHOTS, seed=7))[1]
    assert_agree(of_dump, {path: found[path] * (4 if path.endswith("/time") else 1) for path in of_dump})


def test_stages_growth_and_contact_distances_are_those_of_the_run(carom):
    scenario = """\
        box = { size = [20, 20] }
        species = [{ name = "a", count = 80 }, { name = "b", count = 80 }]
        collisions.contact = [["a", "b", 0.7]]
        output.frame_interval = 0.5
        analysis = { interval = 0.5, clusters = { range = 1.3 }, msd = {} }
        stage = [{ duration = 1, growth_rate = 0.1 }, { duration = 4, set = { measure_from = 1 } }]
    """
    carom("run", carom.write(scenario), "-o", "run.h5md")
    settings = asking("msd", analysis__clusters__range=1.3, analysis__stage=1, measure_from=1)
    summary, found = analyse(carom, "run.h5md", settings)
    assert (summary["frames"], summary["measured_from"]) == (7, 2)
    assert_agree(found, analyses_in(carom, "run.h5md"))


def test_moving_walls_count_where_they_are(carom):
    scenario = """\
        t_end = 3
        box = { size = [12, 20], boundary = ["periodic", "walls"], gravity = [0, -1] }
        species = [{ count = 40 }]
        wall = [{ side = "y-", amplitude = 0.8, frequency = 0.45 }]
        output = { frame_interval = 0.5, precision = "single" }
    """
    carom("run", carom.write(scenario), "-o", "run.h5md")
    carom("export", "run.h5md", "-o", "run.dump")
    settings = asking(analysis__rdf="{r_max=5, bins=10}")
    (summary, found), (_, of_dump) = (analyse(carom, file, settings) for file in ("run.h5md", "run.dump"))
    assert summary["box_size"] == pytest.approx([12, 20 - 0.8 * np.sin(2 * np.pi * 0.45 * 3)])
    assert_agree(found, of_dump)


def test_segments_and_members_are_read_like_one_run(carom):
    carom("run", "gas.toml", "-o", "parts.h5md", settings={"output.frame_interval": 1, "t_end": 2})
    carom("run", "gas.toml", "-o", "parts.h5md", "--resume", settings={"output.frame_interval": 1})
    carom("run", "gas.toml", "-o", "whole.h5md", settings={"output.frame_interval": 1})
    settings = asking("rdf", "msd")
    assert_agree(analyse(carom, "parts.h5md", settings)[1], analyse(carom, "whole.h5md", settings)[1], 0)

    members = {"ensemble.replicas": 2, "ensemble.member_files": "true", "output.frame_interval": 1}
    carom("run", "gas.toml", "-o", "sweep.h5", settings=members)
    assert analyse(carom, "sweep.h5.members/000001.h5md", settings)[0]["frames"] == 6
    assert "member_files" in refusal(carom, "sweep.h5", settings)


@pytest.mark.parametrize("name", ["format-1/finished", "format-1/inelastic", "format-1/stopped", "format-2/shaken"])
def test_stored_runs_give_all_their_committed_frames(carom, name):
    file = STORED / f"{name}.h5md"
    summary, found = analyse(carom, file, asking("rdf", "order"))
    described = carom.json("info", file)
    assert (summary["frames"], summary["time"]) == (described["frames"], described["time"])
    assert found["rdf/samples"] == described["frames"]
    assert np.isfinite(found["order/local"]).all()


def test_formats_agree_with_each_other_and_with_the_definitions(carom):
    places, side = walk(), 8.0
    write_gsd(carom.folder / "a.gsd", places)
    write_h5md(carom.folder / "a.h5", places)
    files = ["a.gsd", "a.h5", carom.write(dump_text(places), "wrapped.dump")]
    files += [carom.write(dump_text(places, columns="id type xu yu zu"), "unwrapped.dump")]
    files += [carom.write(dump_text(places, columns="x y z ix iy iz type id"), "images.dump")]
    settings = asking("rdf", "order", "msd", analysis__structure_factor="{k_max=3, bins=6}")
    found, *others = (analyse(carom, file, settings)[1] for file in files)
    for other in others:
        assert_agree(other, found)

    waves = 2 * np.pi / side * (np.indices((9, 9, 9)).reshape(3, -1).T - 4)
    lengths = np.linalg.norm(waves, axis=1)
    factors = (np.abs(np.exp(1j * places @ waves.T).sum(axis=1)) ** 2).mean(axis=0) / 40
    wanted = [factors[(lengths >= low) & (lengths < low + 0.5)].mean() for low in np.arange(1, 6) / 2]
    np.testing.assert_allclose(found["structure_factor/value"][1:], wanted, rtol=1e-5)

    # By the addition theorem, Q6 squared is the mean of Legendre's P6 over all pairs of bonds.
    legendre = np.polynomial.Legendre.basis(6)
    for frame, own in enumerate(places):
        bonds = bonds_to_nearest(own, side, 12)
        local = np.sqrt(legendre(bonds @ bonds.transpose(0, 2, 1)).mean(axis=(1, 2))).mean()
        whole = np.sqrt(legendre(bonds.reshape(-1, 3) @ bonds.reshape(-1, 3).T).mean())
        assert (found["order/local"][frame], found["order/value"][frame]) == pytest.approx((local, whole))
    np.testing.assert_array_equal(found["order/time"], 100 * np.arange(9))

    # All lags up to the eighth begin at the first frame.
    np.testing.assert_array_equal(found["msd/time"], 100 * np.arange(1, 9))
    np.testing.assert_allclose(found["msd/value"], ((places[1:] - places[0]) ** 2).sum(axis=2).mean(axis=1))


def test_disks_in_a_file_without_a_box(carom):
    places = walk(dimensions=2)
    file = carom.write(xyz_text(places - [4, 4, 0], comment="no box here"), "disks.xyz")
    assert "gives no box; set box.size" in refusal(carom, file, asking("order"))
    summary, found = analyse(carom, file, asking("order", box__size="[8, 8]", start__origin="[-4, -4]"))
    bonds = np.array([bonds_to_nearest(own, 8, 6) for own in places])
    psi = ((bonds[..., 0] + 1j * bonds[..., 1]) ** 6).mean(axis=2)
    np.testing.assert_allclose(found["order/value"], np.abs(psi.mean(axis=1)))
    assert summary["local_order"]["mean"] == pytest.approx(np.abs(psi).mean())
    assert (summary["dimensions"], summary["clock"]) == (2, "frame")


def test_each_frame_counts_with_its_own_box(carom):
    sides = np.linspace(8, 10, 5)
    places = walk(frames=5) * sides[:, None, None] / 8
    file = carom.write(dump_text(places, side=sides), "npt.dump")
    found = analyse(carom, file, asking(analysis__rdf="{r_max=3, bins=6}"))[1]
    distances = [np.linalg.norm(separations(own, side), axis=2) for own, side in zip(places, sides, strict=True)]
    edges = np.linspace(1e-12, 3, 7)
    ideal = 40 * 39 * np.diff(4 / 3 * np.pi * edges**3) * (sides**-3).sum()
    np.testing.assert_allclose(found["rdf/value"], np.histogram(distances, edges)[0] / ideal)
    for name in ("profile", "msd"):
        assert "needs a box of constant size" in refusal(carom, file, asking(name))


def test_what_the_file_lacks_is_undefined(carom):
    file = carom.write(dump_text(walk()), "points.dump")
    summary, found = analyse(carom, file, asking("field", "profile", analysis__clusters__cutoff=1))
    assert summary["packing_fraction"] is None
    for path, array in found.items():
        if any(word in path for word in ("temperature", "velocity", "packing_fraction")):
            assert np.isnan(array).all(), path
    assert [found["field/density"].mean(), found["profile/density"].mean()] == pytest.approx([40 / 8**3] * 2)

    sized = analyse(carom, file, asking("profile", analysis__clusters__range=1, species__0__radius=0.5))[1]
    assert sized["profile/packing_fraction"].mean() == pytest.approx(40 * np.pi / 6 / 8**3)
    np.testing.assert_array_equal(sized["clusters/value"], found["clusters/value"])


@pytest.mark.parametrize(
    ("options", "keys", "steps"),
    [
        (["--frames", "2:7:2"], {}, [200, 400, 600]),
        (["--frames", "-1,0,0"], {}, [0, 800]),
        ([], {"measure_from": 650}, [700, 800]),
        ([], {"measure_from": 100, "analysis.interval": 300}, [100, 400, 700]),
        ([], {"analysis.interval": 100, "analysis.order.interval": 400}, [0, 400, 800]),
        ([], {"start.frame": -2}, [700]),
    ],
)
def test_frames_can_be_chosen(carom, options, keys, steps):
    found = analyse(carom, carom.write(dump_text(walk()), "a.dump"), asking("order") | keys, *options)[1]
    assert list(found["order/time"]) == steps


def test_a_frame_that_is_cut_off_does_not_lose_the_others(carom):
    text = dump_text(walk())
    header = text.rindex("ITEM: TIMESTEP")
    cuts = [text[: header + 8], text[: header + 60], text[:-200], text[:-1] + "e-", xyz_text(walk())[:-200]]
    files = [carom.write(cut, f"{index}.{'dump' if index < 4 else 'xyz'}") for index, cut in enumerate(cuts)]
    write_gsd(carom.folder / "a.gsd", walk())
    os.truncate(carom.folder / "a.gsd", (carom.folder / "a.gsd").stat().st_size - 100)
    for file in [*files, "a.gsd"]:
        summary = analyse(carom, file, asking("rdf"))[0]
        assert summary["frames"] == 8
        assert "cut short" in summary["notes"][0]


def test_a_shorter_last_interval_is_left_out_of_paths(carom):
    summary, found = analyse(carom, carom.write(dump_text(walk(4), steps=[0, 10, 20, 25]), "a.dump"), asking("msd"))
    assert list(found["msd/time"]) == [10, 20]
    assert any("leaves out the last frame" in note for note in summary["notes"])


def test_the_bits_do_not_depend_on_the_threads(carom):
    write_h5md(carom.folder / "a.h5", walk(frames=2, count=9000, side=24.0), side=24.0)
    settings = asking("rdf", "order", "field", "profile", "msd", analysis__structure_factor__k_max=1)
    for threads in (1, 3):
        carom("analyse", "a.h5", "-o", f"{threads}.h5md", "--threads", threads, settings=settings)
    carom.assert_same_results("1.h5md", "3.h5md")


@pytest.mark.skipif(bool(os.environ.get("CAROM_SANITIZE")), reason="a sanitizer holds on to freed memory")
@pytest.mark.parametrize("suffix", ["dump", "h5"])
def test_memory_does_not_grow_with_the_frames(carom, suffix):
    def peak_bytes(frames):
        places = walk(frames=1, count=1000)
        if suffix == "dump":
            carom.write(dump_text(places) * frames, "a.dump")
        else:
            write_h5md(carom.folder / "a.h5", places.repeat(frames, axis=0))
        peak = 0
        with carom.start("analyse", f"a.{suffix}", "-q", settings=asking("profile")) as process:
            while process.poll() is None:
                status = Path(f"/proc/{process.pid}/status").read_text().splitlines()
                peak = max([peak, *(1024 * int(line.split()[1]) for line in status if line.startswith("VmHWM"))])
                time.sleep(0.001)
        assert process.returncode == 0
        return peak

    # The particles of 500 more frames would take 40 MB, and their positions alone 12 MB.
    assert peak_bytes(600) < peak_bytes(100) + 6e6


def test_the_result_opens_like_that_of_a_run(carom):
    file = carom.write(dump_text(walk()), "a.dump")
    done = carom("analyse", file, settings=asking("rdf", "order", "field"))
    assert "9 of 9 frames, from step 0 to 800" in done.stdout
    assert "does not give every radius" in done.stderr
    assert "9 of 9 frames (100 %)" in done.stderr
    assert carom("analyse", file, "-q", settings=asking("rdf")).stderr == ""
    assert carom.files() == ["a-analysis-2.h5md", "a-analysis.h5md", "a.dump", "gas.toml"]

    result = "a-analysis.h5md"
    line = next(line for line in done.stdout.splitlines() if line.startswith("local order"))
    assert line in carom("info", result).stdout
    assert carom.json("export", result, "--table", "rdf", "-o", "rdf.csv")["rows"] == 200
    carom("export", result, "-o", "last.xyz")
    assert "velo" not in (carom.folder / "last.xyz").read_text()
    carom("view", result)
    before = (carom.folder / result).read_bytes()
    assert "carom analyse wrote it" in carom("run", "gas.toml", "-o", result, "--resume", status=2).stderr
    assert "replace it with --force" in refusal(carom, file, asking("rdf"), "-o", result)
    assert "velocities" in refusal(carom, file, asking("speeds"), "-o", result, "--force")
    assert (carom.folder / result).read_bytes() == before
    assert list(analyse(carom, file, asking("rdf"), "-o", result, "--force")[0]["analyses"]) == ["rdf"]


def test_the_input_is_never_replaced(carom):
    shutil.copy(STORED / "format-2/staged.h5md", carom.folder)
    (carom.folder / "link.h5md").symlink_to("staged.h5md")
    for output in ("staged.h5md", "link.h5md"):
        assert "would replace the frames" in refusal(carom, "staged.h5md", asking("rdf"), "-o", output, "--force")


def test_a_stop_leaves_no_file(carom):
    carom.write(dump_text(walk(frames=1, count=2000)) * 300, "a.dump")
    with carom.start("analyse", "a.dump", settings=asking("structure_factor"), stderr=subprocess.PIPE) as process:
        # The notes on the file follow its first frame.
        next(line for line in process.stderr if b"radius" in line)
        process.send_signal(signal.SIGINT)
        assert b"no result is written" in process.stderr.read()
    assert process.returncode == 1
    assert carom.files() == ["a.dump", "gas.toml"]


GOOD = dump_text(walk(3))


@pytest.mark.parametrize(
    ("text", "settings", "reason"),
    [
        (GOOD, {}, "no analysis is asked for"),
        (GOOD, asking("transport"), "measure it in a run"),
        (GOOD, asking("contacts"), "measure it in a run"),
        (GOOD, asking("speeds"), "needs velocities"),
        (GOOD, asking("vacf"), "needs velocities"),
        (GOOD, asking("clusters"), "set its cutoff"),
        (GOOD, asking("rdf", t_end=3), "t_end has no effect"),
        (GOOD, asking("rdf", start__temperature=3), "start.temperature has no effect"),
        (GOOD, asking("rdf", box__packing_fraction=0.3), "are not scaled"),
        (GOOD, asking("rdf", analysis__stage=1), "only a result of Carom has stages"),
        (GOOD, asking("rdf", measure_from=300), "the last chosen frame is at step 200"),
        (GOOD, asking(analysis__msd__first_lag=1), "lags of whole frames"),
        (GOOD, asking("rdf", box__boundary="walls", start__origin="[0, 0, 0]"), "outside the box"),
        (GOOD.replace("ITEM: ATOMS", "ATOMS", 1), asking("rdf"), "has no line that begins with ITEM: ATOMS"),
        (dump_text(walk(1)), asking("msd"), "only one is chosen"),
        (dump_text(walk(4), steps=[0, 1, 10, 100]), asking("msd"), "evenly rising steps"),
        (dump_text(walk(3), columns="type x y z"), asking("msd"), "has no ids"),
        (dump_text(walk(3, step=3)), asking("msd"), "cannot tell its path"),
        (GOOD + dump_text(walk(1, count=39)), asking("rdf"), "frame 3 has 13 particles"),
        (GOOD + dump_text(walk(1)).replace("\n1 2 ", "\n1 3 "), asking("rdf"), 'has the species "3"'),
        (xyz_text([*walk(1, dimensions=2), *walk(1)]), asking("rdf"), "set box.dimensions = 3"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_refusals_give_the_reason(carom, text, settings, reason):
    assert reason in refusal(carom, carom.write(text, "frames.txt"), settings)


def test_binary_files_are_not_taken_at_their_word(carom):
    write_gsd(carom.folder / "a.gsd", walk())
    assert "frame 1 of a.gsd has none" in refusal(carom, "a.gsd", asking("speeds"))
    write_h5md(carom.folder / "a.h5", walk())
    with h5py.File(carom.folder / "a.h5", "r+") as file:
        file["particles/all/position/value"][4, 7, 1] = np.nan
    assert "frame 4: particle 7" in refusal(carom, "a.h5", asking("rdf"))


def test_unwrapped_coordinates_without_images_may_take_long_steps(carom):
    places = np.random.default_rng(1).normal(0, 2, (9, 200, 3)).cumsum(axis=0) + 4
    carom.write(xyz_text(places), "walk.xyz")
    summary, found = analyse(carom, "walk.xyz", asking("msd"))
    assert found["msd/value"][-1] == pytest.approx(((places[8] - places[0]) ** 2).sum(axis=1).mean())
    assert any("count as unwrapped" in note for note in summary["notes"])
    carom.write(xyz_text(places % 8 - 4), "walk.xyz")
    assert "cannot tell its path" in refusal(carom, "walk.xyz", asking("msd"))
