"""Bonds in Python, in its plots, and in the files of other programs."""

import re
from pathlib import Path

import gsd.hoomd
import h5py
import numpy as np
import pytest
from cases import command, lammps
from numpy.testing import assert_allclose, assert_array_equal

import carom

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

MOLECULES = {
    "t_end": 10,
    "box": {"size": [8, 7, 6]},
    "species": [
        {"count": 20, "chain": {"length": 10}},
        {"count": 6, "radius": 0.6, "mass": 2, "chain": {"length": 2, "bond": [0.5, 0.75]}},
        {"count": 3},
    ],
    "output": {"frame_interval": 2},
}
BONDS = [[bead, bead + 1] for bead in [*range(9), *range(10, 19), 20, 22, 24]]
LENGTHS = [[0.9, 1.1]] * 18 + [[0.5, 0.75]] * 3


@pytest.fixture
def run():
    return carom.run(MOLECULES, "first.h5md")


def started_from(name, settings=None):
    return carom.run({"t_end": 1, "start": {"file": name}}, set=settings or {})


def test_a_result_and_a_simulation_have_the_bonds(run):
    assert run.bonds.tolist() == carom.Simulation(MOLECULES).bonds.tolist() == BONDS
    assert run.bond_lengths.tolist() == LENGTHS
    with h5py.File("first.h5md") as file:
        assert file[file["connectivity/bonds"].attrs["particles_group"]].name == "/particles/trajectory"


def test_the_plots_show_short_bonds_and_the_sizes_of_chains(run):
    halves = np.array(carom.plot.snapshot(run).collections[-1].get_segments())
    assert_allclose(halves[:, 0], run.positions[-1][run.bonds.ravel()][:, [0, 2]])
    way = np.diff(run.unwrapped[-1][run.bonds], axis=1)[:, 0, [0, 2]]
    assert_allclose(halves[::2, 1] - halves[::2, 0], way / 2, atol=1e-12)
    assert_allclose(halves[1::2, 1] - halves[1::2, 0], -way / 2, atol=1e-12)
    assert_array_equal(carom.plot.chains(run).lines[0].get_ydata(), run.chains["gyration"])


@pytest.mark.parametrize("name", ["first.h5md", "last.gsd", "last.data"])
def test_bonds_come_back_with_their_lengths(run, name):
    if name != "first.h5md":
        command("export", "first.h5md", "-o", name)
    again = started_from(name)
    assert (again.bonds.tolist(), again.bond_lengths.tolist()) == (BONDS, LENGTHS)
    assert_allclose([again.masses, again.radii], [run.masses, run.radii], rtol=1e-6)


def test_gsd_reads_our_bonds_and_we_read_its_own(run):
    command("export", "first.h5md", "-o", "ours.gsd")
    with gsd.hoomd.open("ours.gsd") as file:
        frame = file[-1]
    assert frame.bonds.group.tolist() == BONDS
    assert [frame.bonds.types[kind] for kind in frame.bonds.typeid] == [f"{low}..{high}" for low, high in LENGTHS]

    frame.bonds.types = ["backbone", "dimer"]
    with gsd.hoomd.open("theirs.gsd", "w") as file:
        file.append(frame)
    guessed = started_from("theirs.gsd", {"bond": [{"type": "dimer", "length": [0.4, 0.8]}]})
    assert guessed.bond_lengths[-3:].tolist() == [[0.4, 0.8]] * 3
    assert_allclose(guessed.bond_lengths[:-3], LENGTHS[:-3], atol=0.04)
    assert "backbone" in " ".join(guessed.summary["notes"])
    assert len(started_from("theirs.gsd", {"start.bonds": False, "start.regrow": True}).bonds) == 0


@pytest.mark.heavy
def test_lammps_and_ovito_read_our_bonds_and_what_lammps_writes_comes_back(run):
    from ovito.io import import_file

    command("export", "first.h5md", "-o", "in.data")
    script = re.findall(r"^# ((?:dimension|boundary|atom_style) .*)", Path("in.data").read_text(), re.MULTILINE)
    script += ["read_data in.data", "bond_style zero", "bond_coeff *", "write_data out.data nocoeff"]
    lammps("\n".join(script))
    # LAMMPS does not name the parts of a hybrid style, so this follows the advice of Carom's note.
    Path("out.data").write_text(Path("out.data").read_text().replace("Atoms # hybrid", "Atoms # hybrid sphere bond"))
    again = started_from("out.data", {"bond": [{"type": "2", "length": [0.5, 0.75]}]})
    assert sorted(again.bonds.tolist()) == BONDS
    assert_allclose(again.unwrapped[0], run.unwrapped[-1], atol=1e-12)
    assert_allclose([again.masses, again.radii], [run.masses, run.radii], rtol=1e-14)
    assert import_file("in.data").compute().particles.bonds.topology[...].tolist() == BONDS
