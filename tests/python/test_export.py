"""`carom export`, read back by each format's own reader."""

import csv
import os
import resource
import subprocess
from pathlib import Path
from urllib.parse import unquote

import ase.io
import freud
import gsd.hoomd
import MDAnalysis
import numpy as np
import pandas as pd
import pytest
from cases import AWKWARD_NAMES, GAS, MIXTURE, PROGRAM, command, command_json, leave_in_segments
from numpy.testing import assert_allclose, assert_array_equal

import carom

GROWING = {"box": GAS["box"], "species": GAS["species"], "stage": [{"growth_rate": 0.1, "duration": 1}]}


@pytest.fixture(params=[MIXTURE, GROWING], ids=["spheres", "growing disks"])
def run(request):
    return carom.run(request.param, "ä & <b>.h5md", set={"output.frame_interval": 0.5})


def export(result, name, *options):
    command("export", result.attrs["path"] if hasattr(result, "attrs") else result.path, "-o", name, *options)
    return name


def padded(vectors):
    return np.pad(vectors, [(0, 0), (0, 3 - vectors.shape[1])])


def test_ase_reads_extended_xyz(run):
    frames = ase.io.read(export(run, "run.xyz"), ":")
    assert [atoms.info["Time"] for atoms in frames] == run.times.tolist()
    for number, atoms in enumerate(frames):
        assert_array_equal(atoms.positions, padded(run.positions[number]))
        assert_array_equal(atoms.arrays["velo"], padded(run.velocities[number]))
        assert_array_equal(atoms.arrays["radius"], run.radii_at(number))
    assert_array_equal(atoms.get_masses(), run.masses)
    assert_array_equal(atoms.cell.lengths()[: run.dimensions], run.box_size)
    assert_array_equal(atoms.pbc[: run.dimensions], run.periodic)
    assert [unquote(name) for name in atoms.arrays["type_name"]] == [run.species_names[kind] for kind in run.species]


def test_gsd_reads_its_format(run):
    with gsd.hoomd.open(export(run, "run.gsd")) as frames:
        assert len(frames) == len(run)
        for number, frame in enumerate(frames):
            assert_allclose(frame.particles.position, padded(run.positions[number] - run.box_size / 2), atol=2e-6)
            assert_allclose(frame.particles.velocity, padded(run.velocities[number]), rtol=1e-6)
            assert_allclose(frame.particles.diameter, 2 * run.radii_at(number), rtol=1e-6)
            assert_array_equal(frame.particles.image, padded(run.images[number]))
            assert (frame.particles.types, frame.configuration.dimensions) == (run.species_names, run.dimensions)
            assert_array_equal(frame.particles.typeid, run.species)


def test_ase_reads_a_lammps_dump(run):
    atoms = ase.io.read(export(run, "run.dump"), format="lammps-dump-text")
    assert_array_equal(atoms.positions, padded(run.positions[-1]))


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_mdanalysis_reads_a_lammps_dump(run):
    universe = MDAnalysis.Universe(export(run, "run.lammpsdump"))
    assert len(universe.trajectory) == len(run)
    for number, step in enumerate(universe.trajectory):
        assert_allclose(step.positions[:, : run.dimensions], run.positions[number], atol=2e-6)
    assert_array_equal(universe.atoms.types.astype(int), run.species + 1)


@pytest.mark.heavy
@pytest.mark.parametrize("suffix", ["xyz", "dump", "gsd"])
def test_ovito_reads_frames_with_radii_and_types(run, suffix):
    from ovito.io import import_file

    pipeline = import_file(export(run, f"run.{suffix}"))
    assert pipeline.num_frames == len(run)
    particles = pipeline.compute(len(run) - 1).particles
    origin = run.box_size / 2 if suffix == "gsd" else 0
    assert_allclose(particles.positions[...], padded(run.positions[-1] - origin), atol=2e-6)
    assert_allclose(particles["Velocity"][...], padded(run.velocities[-1]), rtol=1e-6)
    assert_allclose(particles["Radius"][...], run.radii_at(-1), rtol=1e-6)
    types = particles.particle_types[...]
    assert_array_equal(types - types.min(), run.species)


def read_xdmf(name, time):
    from vtkmodules.numpy_interface.dataset_adapter import WrapDataObject
    from vtkmodules.vtkIOXdmf2 import vtkXdmfReader

    reader = vtkXdmfReader(file_name=name)
    reader.UpdateTimeStep(time)
    return WrapDataObject(reader.GetOutputDataObject(0))


@pytest.mark.heavy
def test_vtk_reads_the_sidecar_from_another_folder(run):
    Path("pictures").mkdir()
    export(run, "pictures/run.xdmf", "--frames", "1:")
    for number in (1, len(run) - 1):
        grid = read_xdmf("pictures/run.xdmf", run.times[number])
        assert_array_equal(grid.Points, padded(run.positions[number]))
        assert_array_equal(grid.PointData["velocity"], padded(run.velocities[number]))
        assert_array_equal(grid.PointData["radius"], run.radii_at(number))
        assert_array_equal(grid.PointData["species"], run.species)


@pytest.mark.parametrize("dimensions", [2, 3])
def test_freud_finds_the_same_pair_distribution(dimensions):
    scenario = {
        "t_end": 5,
        "measure_from": 0,
        "box": {"dimensions": dimensions, "packing_fraction": 0.4},
        "species": {"count": 800},
        "output": {"frame_interval": 0.5},
        "analysis": {"rdf": {"r_max": 4, "bins": 30, "interval": 0.5}},
    }
    run = carom.run(scenario)
    theirs = freud.density.RDF(bins=30, r_max=4, normalization_mode="finite_size")
    with gsd.hoomd.open(export(run, "run.gsd")) as frames:
        for frame in frames:
            theirs.compute(frame, reset=False)
    # GSD holds single precision, which moves a few pairs to the next bin.
    assert_allclose(theirs.rdf, run.rdf["value"], atol=5e-4)


@pytest.mark.parametrize(
    ("choice", "expected"), [("0,-1", [0, 100]), ("10:13", [10, 11, 12]), ("::50", [0, 50, 100]), ("-2:", [99, 100])]
)
def test_frames_are_chosen_as_in_python(choice, expected):
    run = carom.run(GAS)
    frames = ase.io.read(export(run, "run.xyz", f"--frames={choice}"), ":")
    assert [atoms.info["Time"] for atoms in frames] == run.times[expected].tolist()
    assert pd.read_csv(export(run, "run.csv", f"--frames={choice}"))["time"].tolist() == pytest.approx(
        run.times[expected]
    )


def as_numbers(column):
    try:
        return column.map(float)
    except ValueError:
        return column


def read_csv(name):
    # Older versions of pandas round the last digit.
    return pd.read_csv(name, dtype=str).apply(as_numbers)


def test_tables_of_a_particle_run_keep_every_digit():
    run = carom.run(MIXTURE, set={"analysis.rdf": {}, "output.events": True, "output.track.species": AWKWARD_NAMES[1]})
    observables = read_csv(export(run, "observables.csv"))
    for name, values in run.observables.variables.items():
        assert_array_equal(observables[name], values)
    events = read_csv(export(run, "events.csv", "--table", "events"))
    for name in run.events:
        assert_array_equal(events[name], run.events[name])
    assert_array_equal(
        read_csv(export(run, "track.csv", "--table", "track"))["z"], run.track[..., 2].to_numpy().ravel()
    )
    rdf = read_csv(export(run, "rdf.csv", "--table", "rdf"))
    assert_array_equal(rdf["by_species_{}_{}".format(*AWKWARD_NAMES)], run.rdf["by_species"][0, 1])


def test_tables_of_an_ensemble_have_a_row_for_each_member():
    changes = {"ensemble.grid": {"drag_law": ["per_axis", "isotropic"], "y0": [3, 0, 4]}, "ensemble.replicas": 2}
    with pytest.warns(UserWarning, match="failed"):
        sweep = carom.run("stairs", set=changes | {"output.frame_interval": 1})
    members = read_csv(export(sweep, "members.csv"))
    assert members["drag_law"].tolist() == ["per_axis"] * 6 + ["isotropic"] * 6
    assert members["status"][1:3].tolist() == ["done", "invalid_parameters"]
    assert_array_equal(members["x"], sweep["x"].to_numpy().ravel())
    course = read_csv(export(sweep, "course.csv", "--table", "trajectory", "--frames", "1,2"))
    assert_array_equal(course["y"], sweep["trajectory_y"][..., 1:3].to_numpy().ravel())
    means = read_csv(export(sweep, "means.csv", "--table", "statistics"))
    assert_array_equal(means["x_mean"], sweep["x_mean"].to_numpy().ravel())
    failures = read_csv(export(sweep, "failures.csv", "--table", "failures"))
    assert failures["reason"].tolist() == sweep["failure_reason"].to_numpy().tolist()
    assert len(read_csv(export(carom.run("price"), "price.csv"))) == 1001


def test_no_cell_is_a_formula():
    # The reason quotes the scenario's place, which begins with the file's name.
    Path("=cmd|' a, b'.toml").write_text("t_end = 1\nbox.size = [5, 5]\nspecies.count = 4")
    grid = 'ensemble.grid={"species.0.radius" = [0.5, 9]}'
    command("run", "=cmd|' a, b'.toml", "--set", grid, "-o", "sweep.h5", status=1)
    command("export", "sweep.h5", "-o", "failures.csv", "--table", "failures")
    with Path("failures.csv").open(newline="") as file:
        (row,) = csv.DictReader(file)
    assert row["reason"] == "'" + carom.load("sweep.h5")["failure_reason"].item()


def test_segments_are_exported_as_one_run():
    leave_in_segments("long.h5md", "billiards", "--set", "t_end=1e9", "--set", "output.frame_interval=2e3")
    run = carom.load("long.h5md")
    assert command_json("export", "long.h5md", "-o", "long.xyz") == {
        "output": "long.xyz",
        "frames": len(run),
        "notes": ["long.h5md is incomplete; this is what it has committed so far"],
    }
    assert_array_equal([atoms.positions[:, :2] for atoms in ase.io.read("long.xyz", ":")], run.positions)
    assert_array_equal(read_csv(export(run, "long.csv"))["time"], run.times)


def test_exports_stream():
    run = carom.run({"t_end": 0.1, "box": {"packing_fraction": 0.1}, "species": {"count": 40000}})

    def limit_memory():
        resource.setrlimit(resource.RLIMIT_DATA, (run.path.stat().st_size // 4,) * 2)

    for name in ("run.gsd", "run.dump"):
        subprocess.run([PROGRAM, "export", run.path, "-o", name], preexec_fn=limit_memory, check=True)
        assert os.path.getsize(name) > run.path.stat().st_size / 2
        os.remove(name)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["gas.h5md", "-o", "out.pdb"], ".xyz"),
        (["gas.h5md", "-o", "out.xyz", "--frames", "101"], "no frame 101"),
        (["gas.h5md", "-o", "out.xyz", "--frames", "a:b"], "START:STOP:STEP"),
        (["gas.h5md", "-o", "out.csv", "--table", "rdf"], "it has observables"),
        (["gas.h5md", "-o", "taken.csv"], "--force"),
        (["gas.h5md", "-o", "no/out.csv"], "no"),
        (["price.h5", "-o", "out.gsd"], ".csv"),
        (["taken.csv", "-o", "out.xyz"], "taken.csv"),
    ],
)
def test_bad_input_is_refused_and_changes_no_file(arguments, message):
    carom.run(GAS, "gas.h5md")
    carom.run("price")
    Path("taken.csv").write_text("mine")
    assert message in command("export", *arguments, status=2).stderr
    assert sorted(os.listdir()) == ["gas.h5md", "price.h5", "taken.csv"]
    assert Path("taken.csv").read_text() == "mine"


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_labels_keep_their_spaces():
    names = ["my a.csv", 'my "a".csv', "mya.csv"]
    for name in names:
        Path(name).write_text("x,y\n1,1\n3,3\n")
    grid = {"start.file": names, "box.size": [[5, 5], [6, 7]]}
    sweep = carom.run({"t_end": 1, "ensemble": {"grid": grid}}, "sweep.h5")
    assert sweep["start.file"].attrs["labels"] == names
    assert len(sweep["start.file"].attrs["flag_meanings"].split()) == 3
    members = pd.read_csv(export(sweep, "members.csv"))
    assert (members["start.file"].unique().tolist(), members["box.size"][1]) == (names, "[6.0,7.0]")
