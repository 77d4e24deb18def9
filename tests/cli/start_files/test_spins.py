"""Spins in start files of every format."""

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation
from starts import data_file, dump_file, dynamo_file, refusal, start_from, write_gsd_pair, write_h5md_with

CUBE = "box.size = [10, 10, 10]"
SQUARE = "box.size = [10, 10]"
SPINS = [[0, 0, 0], [1, -2, 3]]


def xyz_file(spin_property, first, second):
    head = f'2\nLattice="10 10 10" Properties=species:S:1:pos:R:3:{spin_property}\n'
    return f"{head}X 2 2 2 {first}\nX 5 5 5 {second}\n"


def sphere_data(style, velocities, rest=""):
    return data_file(f"Atoms # {style}\n\n2 1 1 1 5 5 5\n1 1 1 1 2 2 2\n\nVelocities\n\n{velocities}\n{rest}")


# A ball of mass 5 and radius 1 has the moment of inertia 2. The LAMMPS files list their ids in reverse.
HEAVY = "species = { mass = 5, radius = 1 }"
ROUND = "\nEllipsoids\n\n1 2 2 2 1 0 0 0\n2 2 2 2 1 0 0 0\n"
TEXTS = {
    "short.csv": ("x,y,z,wx,wy,wz\n2,2,2,0,0,0\n5,5,5,1,-2,3\n", CUBE),
    "long.csv": ("x;y;z;Omega Z (rad/s);angular_velocity_x;ω_y\n2;2;2;0;0;0\n5;5;5;3,0;1;-2\n", CUBE),
    "a.xyz": (xyz_file("angular_velocity:R:3", "0 0 0", "1 -2 3"), ""),
    "omega.dump": (dump_file("id x y z omegax omegay omegaz", ["2 5 5 5 1 -2 3", "1 2 2 2 0 0 0"]), ""),
    "angmom.dump": (dump_file("id x y z angmomx angmomy angmomz", ["2 5 5 5 2 -4 6", "1 2 2 2 0 0 0"]), HEAVY),
    "sphere.data": (sphere_data("sphere", "2 0 0 0 1 -2 3\n1 0 0 0 0 0 0"), 'box.boundary = "walls"'),
    "ellipsoid.data": (
        sphere_data("ellipsoid", "2 0 0 0 2 -4 6\n1 0 0 0 0 0 0", ROUND),
        f'{HEAVY}\nbox.boundary = "walls"',
    ),
}


@pytest.mark.parametrize("name", TEXTS)
def test_text_formats_give_their_spins(carom, name):
    text, lines = TEXTS[name]
    start = start_from(carom, carom.write(text, name), lines)
    assert_allclose(start["spin"], SPINS)
    assert start["notes"] == ""


def test_spins_that_are_all_zero_leave_the_run_without_spin(carom):
    assert start_from(carom, carom.write(xyz_file("omega:R:3", "0 0 0", "0 -0.0 0"), "a.xyz"))["spin"] is None


def test_disks_turn_about_z_alone(carom):
    start = start_from(carom, carom.write("x,y,spin\n2,2,4\n5,5,0\n", "a.csv"), SQUARE)
    assert (start["spin"].tolist(), start["notes"]) == ([[0, 0, 4], [0, 0, 0]], "")
    start = start_from(carom, carom.write("x,y,wx,wz\n2,2,0,4\n5,5,1,0\n", "a.csv"), SQUARE)
    assert start["spin"].tolist() == [[0, 0, 4], [0, 0, 0]]
    assert "a.csv:3: ignoring the spin about x and y" in start["notes"]


def test_a_spheres_spin_needs_an_axis(carom):
    start = start_from(carom, carom.write(xyz_file("omega:R:1", 1, 2), "a.xyz"))
    assert start["spin"] is None
    assert "name no axis" in start["notes"]


@pytest.mark.parametrize(
    ("columns", "reason"),
    [("omega (rpm),mass", "not in radians"), ("spin,wz", "two columns"), ("z,wx", "wy is missing")],
)
def test_unclear_columns_are_refused(carom, columns, reason):
    assert reason in refusal(carom, carom.write(f"x,y,{columns}\n2,2,1,1\n", "a.csv"), SQUARE)


def test_gsd_gives_angular_momenta_in_each_particles_own_frame(carom):
    turn = Rotation.from_rotvec([0.3, -1.1, 0.7])
    *vector, real = turn.as_quat()
    moments = np.array([0.1, 0.2, 0.15])
    own = moments * turn.inv().apply(SPINS[1])
    # HOOMD's quaternion is the product 2 q (0, L).
    angmom = [-2 * np.dot(vector, own), *(2 * (real * own + np.cross(vector, own)))]
    write_gsd_pair(
        carom.folder / "a.gsd",
        orientation=[[1, 0, 0, 0], [real, *vector]],
        angmom=[[0, 1, 0, 0], angmom],
        moment_inertia=[[0, 0, 0], moments],
    )
    start = start_from(carom, "a.gsd")
    assert_allclose(start["spin"], SPINS, rtol=1e-5)
    assert "no moment_inertia" in start["notes"]
    assert "I / (m r^2) = 0.4 to 0.8" in start["notes"]


def test_h5md_spins_follow_the_ids(carom):
    def add_spins(group):
        group["id"], group["angular_velocity"] = [3, 2, 1], [SPINS[1], [0, 0, 0], [0, 0, 0]]

    write_h5md_with(carom.folder / "a.h5", add_spins)
    start = start_from(carom, "a.h5")
    assert (start["spin"].tolist(), start["notes"]) == ([[0, 0, 0], *SPINS], "")


def test_dynamo_gives_spins_and_the_opposite_tangential_coefficient(carom):
    genus = '<Species Mass="2" Name="Bulk" Type="SphericalTop" InertiaConstant="0.1"><IDRange Type="All"/></Species>'
    rough = '<Interaction Type="HardSphere" Diameter="1" TangentialElasticity="-0.5"><IDPairRange Type="All"/>'
    text = dynamo_file(genus, rough + "</Interaction>").replace("</Pt>", '<O x="1" y="-2" z="3"/></Pt>')
    start = start_from(carom, carom.write(text, "a.xml"))
    assert start["spin"].tolist() == [SPINS[1]] * 3
    assert start["notes"].endswith('itself: TangentialElasticity "-0.5" (tangential_restitution = 0.5)')


def test_a_resumed_run_keeps_the_spins_that_it_began_with(carom):
    carom.write(f'start.file = "a.csv"\nt_end = 1\n{SQUARE}')
    longer = {"t_end": 2}
    # A release without spin ignored the column, which is the same as if the file had lacked it.
    carom.write("x,y\n2,2\n5,5\n", "a.csv")
    carom("run", "case.toml", "-o", "smooth.h5md")
    carom.write("x,y,wz\n2,2,1\n5,5,0\n", "a.csv")
    assert (
        "does not read as it did" in carom("run", "case.toml", "-o", "smooth.h5md", "--resume", settings=longer).stderr
    )
    with h5py.File(carom.folder / "smooth.h5md") as file:
        assert "angular_velocity" not in file["final_state"]

    carom("run", "case.toml", "-o", "turning.h5md")
    carom.write("x,y,wz\n2,2,0\n5,5,1\n", "a.csv")
    assert "start.file" in carom("run", "case.toml", "-o", "turning.h5md", "--resume", settings=longer, status=2).stderr
