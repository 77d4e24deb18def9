"""Exports as starts, for Carom and for LAMMPS; and the files that LAMMPS and OVITO write, as starts for Carom."""

import re
from pathlib import Path

import numpy as np
import pytest
from cases import MIXTURE, command, command_json, lammps
from numpy.testing import assert_allclose, assert_array_equal

import carom

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

# Steel disks of 1 and 2 mm, in metres and kilograms.
DISKS = {
    "t_end": 2,
    "box": {"size": [0.03, 0.02], "boundary": ["periodic", "walls"]},
    "start": {"speed": 0.1},
    "species": [{"count": 20, "radius": 5e-4, "mass": 4e-6}, {"count": 10, "radius": 1e-3, "mass": 3e-5}],
}


@pytest.fixture(params=[MIXTURE | {"t_end": 20}, DISKS], ids=["spheres", "disks"])
def run(request):
    run = carom.run(request.param, "first.h5md")
    assert np.any(run.images[-1])
    return run


def started_from(name, settings=None):
    return carom.run({"t_end": 0, "start": {"file": name}}, set=settings or {})


def names_of(run):
    return [run.species_names[kind] for kind in run.species]


@pytest.mark.parametrize("suffix", ["xyz", "dump", "data", "gsd", "csv", "sph", "xyzd"])
def test_an_export_comes_back_whole_or_says_what_it_lacks(run, suffix):
    table = ["--table", "start"] if suffix == "csv" else []
    notes = " ".join(command_json("export", "first.h5md", "-o", f"last.{suffix}", *table)["notes"])
    again = started_from(f"last.{suffix}", dict(re.findall(r"(box\.\w+) = (\[.*?\])", notes)))
    tolerance = 1e-6 if suffix == "gsd" else 1e-14

    assert again.dimensions == run.dimensions
    assert_array_equal(again.periodic, run.periodic)
    assert ("walls" in notes) == (suffix not in ("xyz", "dump"))
    assert_allclose(again.box_size, run.box_size, rtol=tolerance)
    assert_allclose(again.positions[0], run.positions[-1], atol=tolerance * max(run.box_size))
    assert_allclose(again.radii, run.radii, rtol=tolerance)
    if suffix == "xyzd":
        assert "cannot hold species, images, velocities or masses" in notes
        return
    assert_array_equal(again.images[0], run.images[-1])
    assert_array_equal(again.species, run.species)
    if suffix == "sph":
        assert "is b" in notes
        return
    assert again.species_names == run.species_names
    assert_allclose(again.masses, run.masses, rtol=tolerance)
    assert_allclose(again.velocities[0], run.velocities[-1], rtol=tolerance)
    assert again.summary["notes"] == []


@pytest.mark.parametrize("suffix", ["xyz", "dump", "data", "gsd"])
def test_an_export_has_a_displaced_wall_where_it_is_and_mentions_obstacles(suffix):
    wall = {"side": "y-", "amplitude": -2, "frequency": 0.0125}
    obstacle = {"shape": "ball", "center": [5, 5], "radius": 1}
    scenario = {"t_end": 20, "box": {"size": [10, 10], "boundary": "walls"}, "species": [{"count": 40}]}
    run = carom.run(scenario | {"wall": [wall], "obstacle": [obstacle]}, "first.h5md")
    assert "leaves out the obstacles" in command("export", "first.h5md", "-o", f"last.{suffix}").stderr
    again = started_from(f"last.{suffix}")
    assert_allclose(again.box_size, [10, 12])
    assert_allclose(again.positions[0], run.positions[-1] + [0, 2], atol=1e-6)


def test_a_format_of_one_frame_refuses_several_and_a_packing_spares_its_neighbour():
    run = carom.run(DISKS, "first.h5md")
    assert "as in --frames -1" in command("export", "first.h5md", "-o", "a.data", "--frames", "0,1", status=2).stderr
    command("export", "first.h5md", "-o", "a.data", "--frames", "3")
    assert_array_equal(started_from("a.data").positions[0], run.positions[3])
    Path("a.nfo").write_text("mine")
    assert "a.nfo exists" in command("export", "first.h5md", "-o", "a.xyzd", status=2).stderr
    assert (Path("a.nfo").read_text(), Path("a.xyzd").exists()) == ("mine", False)


@pytest.mark.heavy
def test_lammps_reads_an_export_and_what_it_writes_comes_back(run):
    command("export", "first.h5md", "-o", "in.data")
    commands = re.findall(r"^# ((?:dimension|boundary|atom_style) .*)", Path("in.data").read_text(), re.MULTILINE)
    columns = "id type xs ys zs ix iy iz vx vy vz diameter mass"
    command("export", "first.h5md", "-o", "in.dump", "--frames", "0")
    script = [
        "read_data in.data",
        "write_data out.data",
        f"write_dump all custom out.dump {columns} modify format float %.17g",
    ]
    script += ["read_dump in.dump 0 x y", f"write_dump all custom first.dump {columns} modify format float %.17g"]
    lammps("\n".join([*commands, "atom_modify sort 0 0", *script]))
    first = np.loadtxt("first.dump", skiprows=9, usecols=[2, 3]) * run.box_size[:2]
    assert_allclose(first, run.positions[0][:, :2], rtol=1e-12)
    for name in ("out.data", "out.dump"):
        again = started_from(name)
        assert_allclose(again.unwrapped[0], run.unwrapped[-1], rtol=1e-12)
        assert_allclose(again.velocities[0], run.velocities[-1], rtol=1e-14)
        assert_allclose([again.masses, again.radii], [run.masses, run.radii], rtol=1e-14)
        assert_array_equal(again.species, run.species)
    assert_array_equal(again.periodic, run.periodic)


@pytest.mark.heavy
@pytest.mark.parametrize("style", ["atomic", "charge", "molecular", "full", "dipole"])
def test_a_lattice_that_lammps_makes_in_any_style_with_or_without_its_comment(style):
    lammps(
        f"atom_style {style}\nlattice fcc 0.8\nregion all block -2 2 -2 2 -2 2\ncreate_box 2 all\n"
        "create_atoms 1 box basis 1 2\nmass 1 1\nmass 2 5\nvelocity all create 1.5 7\nwrite_data with.data\n"
    )
    Path("without.data").write_text(Path("with.data").read_text().replace(f"Atoms # {style}", "Atoms"))
    for name in ("with.data", "without.data"):
        start = started_from(name)
        assert np.bincount(start.masses.astype(int)).tolist() == [0, 192, 0, 0, 0, 64]
        assert start.summary["packing_fraction"] == pytest.approx(0.8 * np.pi / 6)
        assert start.summary["temperature"] == pytest.approx(1.5)


@pytest.mark.heavy
def test_a_shrink_wrapped_plane_that_lammps_dumps_starts_as_disks():
    lammps(
        "dimension 2\nboundary s s p\nlattice hex 0.7\nregion all block 0 4 0 3 -0.3 0.3\ncreate_box 1 all\n"
        "create_atoms 1 box\nmass 1 1\nrun 0\nwrite_dump all atom a.dump\n"
    )
    start = started_from("a.dump")
    assert (start.dimensions, start.periodic.tolist()) == (2, [False, False])


@pytest.mark.heavy
def test_ovito_unwraps_our_xyz(run):
    from ovito.io import import_file
    from ovito.modifiers import UnwrapTrajectoriesModifier

    command("export", "first.h5md", "-o", "last.xyz", "--frames", "-1")
    pipeline = import_file("last.xyz")
    pipeline.modifiers.append(UnwrapTrajectoriesModifier())
    assert_allclose(pipeline.compute().particles.positions[:, : run.dimensions], run.unwrapped[-1], rtol=1e-12)


@pytest.mark.heavy
@pytest.mark.parametrize("kind", ["xyz", "lammps/dump", "lammps/data", "gsd/hoomd"])
def test_what_ovito_writes_comes_back(kind):
    from ovito.io import export_file, import_file

    run = carom.run(MIXTURE | {"t_end": 20}, "first.h5md", set={"species.0.name": "big", "species.1.name": "small"})
    command("export", "first.h5md", "-o", "last.gsd", "--frames", "-1")
    vectors = [f"{name}.{axis}" for name in ("Position", "Velocity", "Periodic Image") for axis in "XYZ"]
    options = {
        "lammps/data": {"atom_style": "sphere", "export_type_names": True, "consecutive_type_ids": True},
        "gsd/hoomd": {},
    }.get(kind, {"columns": ["Particle Type", *vectors, "Radius", "Mass"]})
    export_file(import_file("last.gsd"), "theirs", kind, **options)
    again = started_from("theirs", {"start.regrow": True})
    assert_allclose(again.positions[0], run.positions[-1], atol=1e-4)
    assert_allclose(again.radii, run.radii, rtol=1e-6)
    # OVITO writes no images into GSD, and its densities are not those that give LAMMPS the masses.
    assert kind == "gsd/hoomd" or np.array_equal(again.images[0], run.images[-1])
    assert kind == "lammps/data" or np.allclose(again.masses, run.masses, rtol=1e-6)
    assert_array_equal(again.species, run.species)
    assert kind == "lammps/dump" or names_of(again) == names_of(run)
