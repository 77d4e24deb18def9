"""Runs with shear, pistons, sinks and sources: `carom.load`, `carom.Simulation`, and each export's own reader."""

import pickle
import subprocess
from pathlib import Path

import ase.io
import freud
import gsd.hoomd
import MDAnalysis
import numpy as np
import pandas as pd
import pytest
from cases import command
from numpy.testing import assert_allclose, assert_array_equal

import carom

# It begins empty, fills, and is empty again once the source has stopped.
RAIN = {
    "box": {"size": [12, 30, 12], "boundary": ["periodic", "walls", "periodic"], "gravity": [0, -10, 0]},
    "species": [{"name": "drop", "count": 0, "radius": {"uniform": [0.3, 0.5]}, "mass": 2}],
    "wall": [{"side": "y-", "absorbs": True}],
    "source": [{"species": "drop", "region": {"from": [0, 15, 0], "to": [12, 25, 12]}, "rate": 60, "temperature": 1}],
    "output": {"frame_interval": 0.5},
    "stage": [{"duration": 3}, {"duration": 4, "set": {"source.0.rate": 0.01}}],
}
SHEARED = {
    "t_end": 2,
    "box": {"size": [7, 6, 5], "shear_rate": 0.8},
    "species": [{"count": 150}],
    "collisions": {"restitution": 0.9},
    "output": {"frame_interval": 0.25},
}
PISTON = {
    "t_end": 2,
    "box": {"size": [12, 5, 5], "boundary": ["walls", "periodic", "periodic"]},
    "species": [{"count": 60}],
    "wall": [{"side": "x-", "velocity": [0.5, 0, 0]}],
    "output": {"frame_interval": 0.5},
}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("flow")
    cases = {"rain": RAIN, "sheared": SHEARED, "piston": PISTON}
    return {name: carom.run(scenario, folder / f"{name}.h5md") for name, scenario in cases.items()}


@pytest.fixture(params=["rain", "sheared", "piston"])
def run(request, runs):
    return runs[request.param]


def exported(run, name, *options):
    command("export", run.path, "-o", name, *options)
    return name


def cell_of(run, frame):
    cell = np.diag(run.box_sizes[frame])
    cell[1, 0] = run.tilts[frame]
    return cell


def unwrapped_at(run, frame):
    return run.unwrapped[frame][run.ids_at(frame)]


def test_each_particle_keeps_its_column(runs):
    run = pickle.loads(pickle.dumps(runs["rain"]))
    assert run.counts[0] == run.counts[-1] == 0
    assert run.counts.max() > 64
    entered, left = (table.set_index("particle")["time"].sort_index() for table in (run.inserted, run.absorbed))
    times = run.times[:, None]
    assert_array_equal(run.present[:], (entered.to_numpy() < times) & (times <= left.to_numpy()))
    assert_array_equal(np.isfinite(run.positions[:, :, 0]), run.present[:])
    assert_array_equal(run.velocities[2:6, 5:90:4], run.velocities[:][2:6, 5:90:4])
    for frame in range(len(run)):
        ids = run.ids_at(frame)
        assert_array_equal(run.positions[frame][ids], run.positions_at(frame))
        assert_array_equal(run.radii[ids], run.radii_at(frame))
        assert len(run.local_order(frame).order) == len(ids) == len(run.velocities_at(frame))
    # A ball is absorbed when it touches the floor.
    assert_allclose(run.absorbed["position_y"], run.radii[run.absorbed["particle"]])


def test_a_ball_that_was_in_no_frame_has_its_sources_mass_and_species():
    run = carom.run(RAIN, set={"output.frame_interval": 10})
    assert not run.present[:].any(axis=0).all()
    assert set(run.absorbed["mass"]) == {2}
    assert set(run.absorbed["species"]) == {0}


@pytest.mark.parametrize(("name", "scenario"), [("rain", RAIN), ("sheared", SHEARED), ("piston", PISTON)])
def test_a_simulation_shows_what_the_frames_hold(runs, name, scenario):
    run, simulation = runs[name], carom.Simulation(scenario)
    for frame, time in enumerate(run.times):
        simulation.advance_to(time)
        assert (len(simulation), simulation.tilt) == (run.counts[frame], run.tilts[frame])
        assert_array_equal(simulation.ids, run.ids_at(frame))
        assert_array_equal(simulation.unwrapped, unwrapped_at(run, frame))
        assert_array_equal(simulation.bounds, run.bounds[frame])
        assert_array_equal(simulation.local_order().order, run.local_order(frame).order)
    assert simulation.shear_rate == run.shear_rates[-1]
    pd.testing.assert_frame_equal(simulation.walls, run.walls_at(-1), check_dtype=False)
    pd.testing.assert_frame_equal(simulation.sources, run.sources_at(-1), check_dtype=False)


def test_new_masses_keep_the_ids_the_counts_and_the_balls_that_wait():
    source = {"species": 0, "region": {"from": [0, 8], "to": [3, 10]}, "recycle": True}
    box = {"size": [10, 10], "boundary": "walls", "gravity": [0, -5]}
    simulation = carom.Simulation(
        {"box": box, "species": [{"count": 30}], "wall": [{"side": "y-", "absorbs": True}], "source": [source]}
    )
    simulation.advance(2)
    ids, before = simulation.ids, simulation.summary
    assert len(ids) < 30
    simulation.masses = 2
    assert_array_equal(simulation.ids, ids)
    assert simulation.summary["absorbed"] == before["absorbed"]
    seen = set()
    for _ in range(60):
        simulation.advance(0.5)
        seen.update(simulation.ids.tolist())
    assert seen == set(range(30))


def test_a_source_keeps_its_rate_and_its_numbering_through_changes():
    simulation = carom.Simulation(RAIN)
    for _ in range(290):
        simulation.advance(0.01)
        simulation.masses = 3
    summary = simulation.summary
    assert summary["inserted"] == pytest.approx(60 * 2.9, abs=2)
    assert (simulation.ids[-1] + 1, len(simulation)) == (summary["inserted"], summary["inserted"] - summary["absorbed"])


def test_obstacles_have_their_shapes_and_their_roles_in_each_stage():
    triangle = [[1, 1, 1], [3, 1, 1], [1, 3, 2]]
    corners = "".join(f"vertex {x} {y} {z}\n" for x, y, z in triangle)
    Path("a.stl").write_text(f"solid a\nfacet normal 0 0 0\nouter loop\n{corners}endloop\nendfacet\nendsolid a\n")
    scenario = {
        "box": {"size": [10, 10, 10], "boundary": "walls"},
        "species": [{"name": "a", "count": 5}, {"name": "b", "count": 5}],
        "obstacle": [
            {"shape": "mesh", "file": "a.stl", "species": ["b"]},
            {"shape": "cylinder", "name": "rod", "from": [5, 5, 3], "to": [5, 5, 7], "radius": 1, "temperature": 2},
            {"shape": "ball", "name": "hole", "center": [8, 8, 8], "radius": 1},
        ],
        "stage": [
            {"duration": 1},
            {"duration": 1, "set": {"obstacle.rod.active": False, "obstacle.hole.absorbs": True}},
        ],
    }
    run = carom.run(scenario)
    first = run.obstacles_at(0)
    assert first["shape"].tolist() == ["mesh", "cylinder", "ball"]
    assert_array_equal(first["triangles"][0], [triangle])
    assert (first["selective"].tolist(), first["temperature"].tolist()) == ([True, False, False], [0, 2, 0])
    assert run.obstacles_at(-1)["absorbs"].to_dict() == {0: False, 2: True}
    assert run.obstacles["active"].tolist() == [True, False, True]
    pd.testing.assert_frame_equal(carom.Simulation(scenario).obstacles, first)


def test_ase_reads_each_frames_cell_and_balls(run):
    frames = ase.io.read(exported(run, "run.xyz"), ":")
    assert [len(atoms) for atoms in frames] == run.counts.tolist()
    for frame, atoms in enumerate(frames):
        assert_array_equal(atoms.cell, cell_of(run, frame))
        if len(atoms) > 1:
            assert_allclose(atoms.positions + atoms.arrays["image"] @ atoms.cell, unwrapped_at(run, frame), atol=1e-12)
            assert_array_equal(atoms.arrays.get("id", range(len(atoms))), run.ids_at(frame))
            radii = run.radii_at(frame)
            gaps = atoms.get_all_distances(mic=True) - radii - radii[:, None]
            assert gaps[~np.eye(len(atoms), dtype=bool)].min() > -1e-9


def test_gsd_has_each_frames_cell_and_balls(run):
    with gsd.hoomd.open(exported(run, "run.gsd")) as frames:
        assert [snapshot.particles.N for snapshot in frames] == run.counts.tolist()
        for frame, snapshot in enumerate(frames):
            box, balls = freud.Box.from_box(snapshot.configuration.box), snapshot.particles
            assert_allclose(box.to_matrix().T, cell_of(run, frame), atol=1e-6)
            assert_array_equal(snapshot.log.get("particles/id", range(balls.N)), run.ids_at(frame))
            assert_allclose(balls.diameter, 2 * run.radii_at(frame), rtol=1e-6)
            if balls.N > 0:
                assert box.contains(balls.position).all()
                centred = unwrapped_at(run, frame) - run.bounds[frame].mean(axis=0)
                assert_allclose(box.unwrap(balls.position, balls.image), centred, atol=1e-5)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("frame", [2, 3])
def test_mdanalysis_reads_a_frames_cell_and_ids_from_lammps_files_and_the_result(run, frame):
    dump = MDAnalysis.Universe(exported(run, "run.lammpsdump", "--frames", frame))
    data = MDAnalysis.Universe(
        exported(run, "run.data", "--frames", frame), atom_style="id type diameter density x y z"
    )
    for step in (dump.trajectory.ts, data.trajectory.ts, MDAnalysis.Universe(run.path).trajectory[frame]):
        assert_allclose(step.triclinic_dimensions, cell_of(run, frame), atol=1e-5)
    for universe in (dump, data):
        assert_array_equal(universe.atoms.ids, run.ids_at(frame) + 1)
    periods = (data.atoms.positions - run.positions_at(frame)) / run.box_size
    assert_allclose(periods, periods.round(), atol=1e-6)


def test_formats_without_a_tilt_or_ids_say_so(runs):
    for suffix in ("sph", "xyzd"):
        refusal = command("export", runs["sheared"].path, "-o", f"run.{suffix}", status=2).stderr
        assert "shear has tilted the box" in refusal
        assert not Path(f"run.{suffix}").exists()
    rain = runs["rain"]
    assert "cannot hold ids" in command("export", rain.path, "-o", "run.sph").stderr
    assert len(Path("run.sph").read_text().splitlines()) == rain.counts.sum() + 2 * len(rain)
    table = pd.read_csv(exported(rain, "frame.csv", "--table", "start", "--frames", 7))
    assert_array_equal(table["id"], rain.ids_at(7))
    events = pd.read_csv(exported(rain, "events.csv", "--table", "events"))
    assert_array_equal(events["particle"][events["kind"] == "absorbed_by_wall"], rain.absorbed["particle"])


@pytest.mark.heavy
@pytest.mark.parametrize("suffix", ["xyz", "dump", "gsd"])
def test_ovito_reads_each_frames_cell_and_balls(run, suffix):
    from ovito.io import import_file

    pipeline = import_file(exported(run, f"run.{suffix}"))
    for frame in range(len(run)):
        data = pipeline.compute(frame)
        assert data.particles.count == run.counts[frame]
        assert_allclose(data.cell[:, :3].T, cell_of(run, frame), atol=1e-6)
        if suffix != "gsd":
            assert_allclose(data.cell[:, 3], run.bounds[frame, 0], atol=1e-12)


@pytest.mark.heavy
def test_vtk_reads_the_balls_that_are_present(runs):
    from vtkmodules.numpy_interface.dataset_adapter import WrapDataObject
    from vtkmodules.vtkIOXdmf2 import vtkXdmfReader

    run = runs["rain"]
    reader = vtkXdmfReader(file_name=exported(run, "run.xdmf"))
    for frame, time in enumerate(run.times):
        reader.UpdateTimeStep(time)
        grid = WrapDataObject(reader.GetOutputDataObject(0))
        assert grid.GetNumberOfPoints() == run.counts[frame]
        if run.counts[frame] > 0:
            assert_array_equal(grid.Points, run.positions_at(frame))
            assert_array_equal(grid.PointData["id"], run.ids_at(frame))


@pytest.mark.heavy
@pytest.mark.parametrize("frame", [0, 3])
def test_lammps_finds_no_overlap_in_a_data_file(run, frame):
    exported(run, "run.data", "--frames", frame)
    boundary = " ".join("p" if is_periodic else "f" for is_periodic in run.periodic)
    Path("in.check").write_text(
        f"boundary {boundary}\natom_style sphere\ncomm_modify vel yes\nread_data run.data\n"
        "pair_style gran/hooke 1 0 0 0 0 0\npair_coeff * *\nneigh_modify once yes\n"
        "variable force atom fx^2+fy^2+fz^2\ncompute all all reduce sum v_force\nthermo_style custom step c_all\n"
        'run 0\nprint "found $(atoms) $(c_all)"\n'
    )
    output = subprocess.run(["lmp", "-in", "in.check"], capture_output=True, text=True, check=True).stdout
    count, force = output.rsplit("found ", 1)[1].split()[:2]
    assert int(count) == run.counts[frame]
    assert float(force) < 1e-18
