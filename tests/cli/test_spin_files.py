"""Spin and sleep in result files and exports."""

import ase.io
import gsd.hoomd
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

FRAMES = "particles/trajectory/angular_velocity/value"
FINAL = "final_state/angular_velocity"


def rough(dimensions):
    return f"""
        t_end = 4
        box.size = {[8] * dimensions}
        collisions.tangential_restitution = 1
        species = [{{ count = 12 }}, {{ count = 6, radius = 0.7, mass = 3, inertia = 0.6 }}]
        output = {{ frame_interval = 1, events = true }}
        """


def moments_in(data):
    mass, radius, species = (data[f"particles/trajectory/{name}"] for name in ("mass", "radius", "species"))
    return data["parameters/inertia"][species] * mass * radius**2


@pytest.mark.parametrize("dimensions", [2, 3])
def test_frames_observables_and_events_agree_on_the_spins(carom, dimensions):
    data = carom.results(rough(dimensions))
    assert data["parameters/inertia"].tolist() == [0.5 if dimensions == 2 else 0.4, 0.6]
    energy = (moments_in(data) * (data[FRAMES] ** 2).sum(axis=2)).sum(axis=1) / 2
    assert energy[-1] > 1
    assert_allclose(data["observables/rotational_energy/value"], energy)
    assert_allclose(data["observables/rotational_temperature/value"], 2 * energy / 18 / (1 if dimensions == 2 else 3))
    # Perfectly rough, elastic balls keep the sum of both forms of energy.
    assert_allclose(data["observables/total_energy/value"], data["observables/kinetic_energy/value"][0])

    spins = data[FRAMES][0].copy()
    for row, pair in enumerate(zip(data["events/particle"], data["events/partner"], strict=True)):
        spins[list(pair)] = data["events/angular_velocity"][row], data["events/partner_angular_velocity"][row]
    assert_array_equal(spins, data[FINAL])
    assert_array_equal(data[FRAMES][-1], data[FINAL])

    assert "angular_velocity" in carom.json("info", "case.h5md")["fields"]
    carom("export", "case.h5md", "--table", "events", "-o", "events.csv")
    table = pd.read_csv(carom.folder / "events.csv")
    assert_allclose(table.filter(regex="^angular_velocity"), data["events/angular_velocity"][:, 6 - 2 * dimensions :])


def test_a_smooth_run_stores_nothing_of_spin_or_sleep(carom):
    data = carom.datasets(carom.json("run", "gas.toml", settings={"output.events": "true"})["output"])
    assert [path for path in data if any(word in path for word in ("angular", "rotation", "inertia", "sleep"))] == []


def test_an_extended_run_has_the_spins_of_an_uninterrupted_one(carom):
    name = carom.write(rough(3))
    single = {"output.precision": "single"}
    carom("run", name, "-o", "whole.h5md", settings=single)
    carom("run", name, "-o", "parts.h5md", settings=single | {"t_end": 2})
    carom("run", name, "-o", "parts.h5md", "--resume", settings=single)
    whole, parts = carom.datasets("whole.h5md"), carom.datasets("parts.h5md")
    assert (whole[FRAMES].dtype, whole[FINAL].dtype) == (np.float32, np.float64)
    for path in (FRAMES, FINAL, "events/angular_velocity", "parameters/inertia"):
        assert_array_equal(parts[path], whole[path])


def test_spins_are_in_all_frames_if_one_stage_has_friction(carom):
    stages = "stage = [{ duration = 1 }, { duration = 3, set.collisions.friction = 0.5 }]"
    data = carom.results(f"box.size = [8, 8]\nspecies.count = 20\noutput.frame_interval = 1\n{stages}")
    assert data[FRAMES].any(axis=(1, 2)).tolist() == [False, False, True, True, True]
    assert data["observables/rotational_temperature/value"][0] == 0


def test_sleepers_are_counted_and_logged(carom):
    data = carom.results("""
        t_end = 10
        box = { size = [4, 4], boundary = "walls", gravity = [0, -10] }
        collisions = { wall_restitution = 0.3, sleep = true }
        species = { positions = [[2, 1]], temperature = 0 }
        output.events = true
        """)
    assert data["observables/sleeping/value"][[0, -1]].tolist() == [0, 1]
    carom("export", "case.h5md", "--table", "events", "-o", "events.csv")
    assert pd.read_csv(carom.folder / "events.csv")["kind"].iloc[-1] == "sleep"


@pytest.mark.parametrize("dimensions", [2, 3])
def test_an_export_starts_with_the_same_spins(carom, dimensions):
    spins = carom.results(rough(dimensions))[FINAL]
    for name in ("a.xyz", "a.dump", "a.data", "a.gsd", "a.csv", "case.h5md"):
        if name != "case.h5md":
            carom("export", "case.h5md", "-o", name, *(["--table", "start"] if name == "a.csv" else []))
        carom.write(f't_end = 0\nstart.file = "{name}"\nbox.size = {[8] * dimensions}', "again.toml")
        summary = carom.json("run", "again.toml", "-o", "again.h5md", "--force")
        assert_allclose(carom.datasets("again.h5md")[FINAL], spins, rtol=1e-6 if name == "a.gsd" else 0, err_msg=name)
        # Only these two formats hold the moments of inertia, of which one is not a solid ball's.
        assert any("species.inertia" in note for note in summary["notes"]) == (name in ("a.gsd", "case.h5md"))


def test_ase_and_gsd_read_the_exported_spins(carom):
    data = carom.results(rough(3))
    for name in ("a.xyz", "a.gsd"):
        carom("export", "case.h5md", "-o", name)
    assert_array_equal([atoms.arrays["omega"] for atoms in ase.io.read(carom.folder / "a.xyz", ":")], data[FRAMES])
    with gsd.hoomd.open(carom.folder / "a.gsd") as frames:
        particles = frames[2].particles
    assert_allclose(particles.moment_inertia, np.outer(moments_in(data), [1, 1, 1]), rtol=1e-6)
    assert_allclose(particles.angmom[:, 1:], 2 * particles.moment_inertia * data[FRAMES][2], rtol=1e-6)


def test_frames_without_spins_say_so_and_the_final_state_has_them(carom):
    assert FRAMES not in carom.results(rough(2), {"output.fields": "[position]"})
    assert "leaves out the spins" in carom.json("export", "case.h5md", "-o", "all.dump")["notes"][0]
    assert carom.json("export", "case.h5md", "-o", "last.dump", "--frames", "-1")["notes"] == []
    assert "omegaz" in (carom.folder / "last.dump").read_text()


@pytest.mark.heavy
def test_ovito_and_vtk_read_the_exported_spins(carom):
    from ovito.io import import_file
    from vtkmodules.util.numpy_support import vtk_to_numpy
    from vtkmodules.vtkIOXdmf2 import vtkXdmfReader

    spins = carom.results(rough(3))[FINAL]
    for name in ("a.xyz", "a.dump", "a.xdmf"):
        carom("export", "case.h5md", "-o", name, "--frames", "-1")
    for name in ("a.xyz", "a.dump"):
        assert_allclose(import_file(carom.folder / name).compute().particles["Angular Velocity"][...], spins, rtol=1e-6)
    reader = vtkXdmfReader(file_name=str(carom.folder / "a.xdmf"))
    reader.Update()
    assert_array_equal(vtk_to_numpy(reader.GetOutputDataObject(0).GetPointData().GetArray("angular_velocity")), spins)
