"""One configuration, written in each format, by the format's own library where there is one."""

import ase
import ase.io
import gsd.hoomd
import h5py
import numpy as np
import pytest
from starts import refusal, start_from

SIDES = np.array([8.0, 10.0, 12.0])
POSITIONS = np.array([[1.0, 1.5, 2.0], [4.0, 5.0, 6.5], [7.5, 8.0, 3.0]])
VELOCITIES = np.array([[1.0, 0.0, -0.5], [0.0, 0.25, 0.0], [-1.0, 2.0, 0.125]])
RADII = np.array([0.5, 1.0, 0.75])
MASSES = np.array([1.0, 4.0, 2.0])
TYPES = np.array([0, 1, 0])
# The frame before the last has every ball a little further along x.
FRAMES = [POSITIONS + np.array([0.25, 0, 0]), POSITIONS]


def rows(*columns):
    return "".join(" ".join(f"{value:.17g}" for value in row) + "\n" for row in np.column_stack(columns)[[2, 0, 1]])


def write_xyz(path):
    frames = [
        ase.Atoms("ArKrAr", positions, cell=SIDES, pbc=True, masses=MASSES, velocities=VELOCITIES)
        for positions in FRAMES
    ]
    for atoms in frames:
        atoms.new_array("radius", RADII)
    ase.io.write(path, frames, format="extxyz")


def write_gsd(path):
    with gsd.hoomd.open(path, "w") as file:
        for positions in FRAMES:
            frame = gsd.hoomd.Frame()
            frame.configuration.box = [*SIDES, 0, 0, 0]
            particles = frame.particles
            particles.N, particles.types, particles.typeid = 3, ["A", "B"], TYPES
            particles.position, particles.velocity = positions - SIDES / 2, VELOCITIES
            particles.diameter, particles.mass = 2 * RADII, MASSES
            file.append(frame)


def write_data(path):
    bounds = "".join(f"-1 {side - 1} {axis}lo {axis}hi\n" for axis, side in zip("xyz", SIDES, strict=True))
    atoms = rows([1, 2, 5], TYPES + 1, 2 * RADII, MASSES / (4 / 3 * np.pi * RADII**3), POSITIONS - 1)
    velocities = rows([1, 2, 5], VELOCITIES, np.zeros((3, 3)))
    path.write_text(
        f"Title\n\n3 atoms # all\n2 atom types\n{bounds}\nAtoms # sphere\n\n{atoms}\nVelocities\n\n{velocities}"
    )


def write_dump(path):
    bounds = "".join(f"2 {side + 2}\n" for side in SIDES)
    head = f"ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n3\nITEM: BOX BOUNDS pp pp pp\n{bounds}"
    columns = "ITEM: ATOMS type id xsu ysu zsu fx vx vy vz diameter mass\n"
    path.write_text(
        "".join(
            head + columns + rows(TYPES + 1, [1, 2, 5], frame / SIDES - 1, [9, 9, 9], VELOCITIES, 2 * RADII, MASSES)
            for frame in FRAMES
        )
    )


def write_h5md(path):
    with h5py.File(path, "w") as file:
        group = file.create_group("particles/atoms")
        group["box/edges"] = SIDES
        group["box"].attrs["boundary"] = ["periodic"] * 3
        group["position/value"], group["position/step"] = FRAMES, [0, 20]
        momenta = VELOCITIES * MASSES[:, None]
        group["momentum/value"], group["momentum/step"] = [momenta, 0 * momenta, momenta, 0 * momenta], 10
        group["radius"], group["mass"], group["species"] = RADII, MASSES, TYPES


WRITERS = {"a.xyz": write_xyz, "a.gsd": write_gsd, "data.a": write_data, "a.lammpstrj": write_dump, "a.h5": write_h5md}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_configuration(carom, name):
    WRITERS[name](carom.folder / name)
    start = start_from(carom, name)
    expected = {
        "box_size": SIDES,
        "position": POSITIONS,
        "velocity": VELOCITIES,
        "radius": RADII,
        "mass": MASSES,
        "species": TYPES,
    }
    for key, values in expected.items():
        np.testing.assert_allclose(start[key], values, atol=1e-12, err_msg=key)
    assert list(start_from(carom, name, "species = [{ radius = 0.1 }, { radius = 0.2 }]")["radius"]) == [0.1, 0.2, 0.1]
    assert list(start_from(carom, name, "species.radius = 0.3")["radius"]) == [0.3] * 3
    if name != "data.a":
        np.testing.assert_allclose(start_from(carom, name, "start.frame = 0")["position"], FRAMES[0], atol=1e-12)
    assert "or -1 for the last" in refusal(carom, name, "start.frame = 2")


@pytest.mark.parametrize("name", WRITERS)
def test_a_file_that_is_cut_short_is_refused(carom, name):
    path = carom.folder / name
    WRITERS[name](path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 5])
    assert name in refusal(carom, name)


def test_any_result_starts_another_run_with_its_walls_and_all_its_digits(carom):
    settings = {"output.fields": "[]", "output.precision": "single", "box.boundary": '["periodic", "walls"]'}
    first = carom.json("run", "gas.toml", settings=settings)
    start = start_from(carom, "gas.h5md")
    assert (start["state_hash"], start["dimensions"], start["temperature"]) == (
        first["state_hash"],
        2,
        first["temperature"],
    )
    assert "has no positions in that frame" in refusal(carom, "gas.h5md", "start.frame = 3")


def test_flat_files_are_disks_and_a_packing_fraction_stretches_the_files_box(carom):
    carom.write('2\nLattice="4 0 0 0 8 0 0 0 1" Origin="0 0 -0.5" pbc="T F T"\nX 1 2 0\nX 7 6 0\n', "a.xyz")
    start = start_from(carom, "a.xyz", f"box.packing_fraction = {np.pi / 2 / 128}")
    assert start["dimensions"] == 2
    np.testing.assert_allclose(start["box_size"], [8, 16])
    np.testing.assert_allclose(start["position"], [[2, 4, 0], [6, 12, 0]])
    assert '["periodic", "walls"]' in carom.json("info", start["output"])["config"]


@pytest.mark.parametrize("jitter", [1e-7, 0.4])
def test_an_overlapping_start_is_refused_unless_it_may_be_regrown(carom, jitter):
    sites = np.mgrid[0:10, 0:10].reshape(2, -1).T * [1.0, 1.3] + 2
    places = sites + np.random.default_rng(1).uniform(-jitter, jitter, sites.shape)
    carom.write("x y vx vy\n" + "".join(f"{x} {y} 1 2\n" for x, y in places), "a.txt")
    lines = 'box = { size = [14, 15], boundary = "walls" }\n'
    assert "start.regrow = true" in refusal(carom, "a.txt", lines)
    start = start_from(carom, "a.txt", lines + "start.regrow = true")
    distances = np.linalg.norm(start["position"][:, None] - start["position"], axis=-1) + np.eye(100)
    assert distances.min() > 1 - 1e-9
    assert np.all(start["radius"] == 0.5)
    assert np.all(start["velocity"] == [1, 2, 0])
    assert jitter > 0.1 or np.abs(start["position"][:, :2] - places).max() < 1e-3
