"""Each refusal of a start file gives advice. These tests follow it, and the run must then start."""

import bz2
import gzip
import lzma
import re
import subprocess

import gsd.fl
import h5py
import numpy as np
import pytest
from starts import CUBE, data_file, dump_file, dynamo_file, h5md_group, refusal, start_from, write_gsd_pair

WALLS = 'box.boundary = "walls"\n'
XYZ = '2\nLattice="9 0 0 0 9 0 0 0 9" Properties=species:S:1:pos:R:3:radius:R:1 pbc="T T T"\nA 1 1 1 0.5\nA 4 4 4 0.5\n'
DATA = data_file("Masses\n\n1 1\n2 2\n\nAtoms # atomic\n\n1 1 2 2 2\n2 2 5 5 5\n\nVelocities\n\n1 1 0 0\n2 0 0 1\n")
DUMP = dump_file("id x y z vx vy vz", ["1 1 1 1 1 0 0", "2 4 4 4 0 1 0"])
SPH = "2\n9 9 9\na 1 1 1 0.5\nb 4 4 4 0.5\n"
CSV = "x,y,ix,radius,species\n1,1,0,0.5,A\n4,4,0,0.5,B\n"
GOOD = {"xyz": XYZ, "data": DATA, "dump": DUMP, "sph": SPH, "xml": dynamo_file(), "csv": CSV}


@pytest.mark.parametrize(
    ("suffix", "right", "wrong", "advice"),
    [
        (
            "xyz",
            "2\nL",
            "3\nL",
            "a.xyz:1: the frame is to have 3 particles, and the file ends in line 4; correct the count",
        ),
        ("xyz", "2\nL", "1\nL", "Check the count of the frame before"),
        ("xyz", '0 0 0 9"', '0 9"', "a.xyz:2: Lattice has 7 entries; give 9"),
        ("xyz", '"9 0 0 0 9', '"9 0 0 1 9', "a.xyz:2: the box is skewed"),
        ("xyz", "T T T", "T T yes", "use T or F"),
        ("xyz", ":radius:R:1", ":radius", "write name:type:columns"),
        ("xyz", "radius:R:1", "radius:R:0", "give 1 or more"),
        ("xyz", "radius:R:1", "radius:R:2", "the property radius has 2 columns; give 1"),
        ("xyz", ":pos:R:3", "", "add pos:R:3"),
        ("xyz", "4 4 4 0.5", "4 4 4", "a.xyz:4: the line has 4 entries, and should have 5"),
        ("xyz", "4 4 4", "4 4,5 4", 'a.xyz:4: "4,5" is no finite number; write one such as'),
        ("data", "2 atoms", "3 atoms", "has 2 rows, and the header has 3 atoms; correct either"),
        ("data", "2 atoms\n", "", "give their number"),
        ("data", "2 atoms", "3000000000 atoms", "the limit is 2147483647"),
        ("data", "# atomic", "# sphere", "Correct the row, or the style that the heading Atoms names"),
        ("data", "2 2 5 5 5", "2 3 5 5 5", "use a number up to the header's atom types"),
        ("data", "2 2 5 5 5", "1 2 5 5 5", "a.data:17: the id 1 is also on line 16; give each particle its own"),
        ("data", "\n2 2\n", "\n", "the type 2 has no mass; add it to the section Masses"),
        ("data", "2 0 0 1", "1 0 0 1", "give each atom one row"),
        ("data", "Masses", "Atom Type Labels\n\n1 A\n2 A\n\nMasses", "give each its own"),
        ("data", CUBE, CUBE + "1 0 0 xy xz yz\n", "convert the file to an orthogonal cell"),
        ("dump", "ATOMS\n2", "ATOMS\n3", "check the NUMBER OF ATOMS"),
        ("dump", "ATOMS\n2", "ATOMS\n1", "check the NUMBER OF ATOMS"),
        ("dump", "ITEM: NUMBER OF ATOMS\n2\n", "", "add it above this line"),
        ("dump", "ITEM: BOX BOUNDS pp pp pp\n0 10\n0 10\n0 10\n", "", "add it above this line"),
        ("dump", "id x y z", "id a b c", "write x y z"),
        ("dump", "vz", "fz", "dump a velocity along every axis"),
        ("dump", "ITEM: ATOMS", "ITEM: ENTRIES", "name one of the style atom or custom"),
        ("sph", "9 9 9", "9 9", "a.sph:2: the line has 2 entries, and should have 3: the box's sides"),
        ("sph", "b 4", "4", "a letter for the type, x, y, z and the radius"),
        ("xml", "</Genus>", "", "a.xml:5: the XML is faulty"),
        ("xml", "ParticleData", "Output", "name one of DynamO's configurations"),
        ("xml", 'x="8"', 'x="eight"', "give a finite number"),
        ("xml", "<V ", "<W ", "an element <Pt> has no <V>; add one"),
        ("xml", '<IDRange Type="All"', '<IDRange Type="None"', "widen an IDRange"),
        ("xml", '<IDRange Type="All"', '<IDRange Type="Some"', "use All, None"),
        ("xml", '<IDRange Type="All"', '<IDRange Type="Ranged" Start="0" End="3"', "use 0 to 2"),
        ("csv", "4,4,0,", "4,4,0.5,", "a.csv:3: ix is 0.5; give a whole number of periods"),
    ],
)
def test_a_fault_in_the_file_is_named_and_mending_it_is_enough(carom, suffix, right, wrong, advice):
    name, lines = f"a.{suffix}", "box.size = [9, 9]" if suffix == "csv" else ""
    assert advice in refusal(carom, carom.write(GOOD[suffix].replace(right, wrong), name), lines)
    assert start_from(carom, carom.write(GOOD[suffix], name), lines)["particles"] >= 2


def keys_in(message):
    return dict(re.findall(r"(start\.\w+|box\.\w+) = (\[.*?\]|true)", message))


def with_keys(lines, keys):
    kept = [line for line in lines.splitlines() if line.split(" =")[0] not in {*keys, "box.packing_fraction"}]
    return "\n".join(kept + [f"{key} = {value}" for key, value in keys.items()])


@pytest.mark.parametrize(
    ("name", "text", "lines", "ways"),
    [
        ("a.csv", "x,y\n-3,-3\n3,3\n", "box.size = [10, 10]\n", ["start.wrap"]),
        ("a.csv", "x,y\n-3,-3\n30,3\n", "box.size = [10, 10]\n" + WALLS, []),
        ("a.csv", "x,y,radius\n-3e-9,1e-6,1e-9\n3e-9,1.1e-6,1e-9\n", WALLS, []),
        ("a.csv", "x,y\n-3,-3\n3,3\n", "box.packing_fraction = 0.1\n" + WALLS, []),
        ("a.xyz", '2\npbc="F F F"\nA -2 2 2\nA 5 5 5\n', "", []),
        ("a.xyz", '2\nLattice="9 0 0 0 9 0 0 0 0" pbc="T T F"\nA -2 2 -2\nA 5 5 5\n', "", []),
        ("a.dump", dump_file("x y z", ["0.45 1 1", "5 5 9.55"], flags="ff pp ff"), "", ["start.regrow"]),
        ("a.dump", dump_file("x y z", ["0 1 1", "5 5 10"], flags="ff pp ff"), "box.packing_fraction = 0.01\n", []),
        ("a.dump", dump_file("x y z", ["2 2 2", "5 5 5"], "2 5\n2 5\n2 5", "ss ss ss"), "box.size = [3, 3, 3]\n", []),
    ],
)
def test_the_keys_that_are_advised_for_balls_outside_the_box_take_them_in(carom, name, text, lines, ways):
    keys = keys_in(refusal(carom, carom.write(text, name), lines).splitlines()[-1])
    assert list(keys) == ["start.origin", "box.size", *ways]
    for way in ways:
        assert start_from(carom, name, lines + f"{way} = {keys.pop(way)}")["particles"] == 2
    assert start_from(carom, name, with_keys(lines, keys))["particles"] == 2


def test_what_is_no_ball_starts_with_the_advised_radius_or_mass(carom):
    write_gsd_pair(carom.folder / "a.gsd", type_shapes=[{}, {"type": "ConvexPolyhedron", "vertices": [[1, 1, 1]]}])
    message = refusal(carom, "a.gsd")
    assert 'shape "ConvexPolyhedron", and Carom has only balls; give its species, "B", a radius' in message
    start = start_from(carom, "a.gsd", 'species = [{ name = "B", radius = 1 }, { name = "A" }]')
    assert start["radius"].tolist() == [0.5, 1]
    assert "ConvexPolyhedron" in start["notes"]

    carom.write(data_file("Atoms # sphere\n\n1 1 0 4 2 2 2\n2 1 0 4 5 5 5\n"), "a.data")
    assert "a.data:11: the particle has the radius 0; give its species" in refusal(carom, "a.data")
    assert start_from(carom, "a.data", "species = [{ radius = 1 }]")["mass"].tolist() == [4, 4]

    carom.write(dynamo_file('<Species Name="Pins" Type="FixedCollider"><IDRange Type="All"/></Species>'), "a.xml")
    assert 'give its species, "Pins", a mass' in refusal(carom, "a.xml")
    assert "FixedCollider" in start_from(carom, "a.xml", "species = [{ mass = 1e9 }]")["notes"]


def test_either_advised_heading_settles_an_ambiguous_style(carom):
    text = data_file("Atoms\n\n1 1 2 2 2 2\n2 2 1 5 5 5\n")
    headings = re.findall(r"Atoms # \w+", refusal(carom, carom.write(text, "a.data")))
    names = [start_from(carom, carom.write(text.replace("Atoms", heading), "a.data"))["names"] for heading in headings]
    assert names == [["1", "2"], ["2", "1"]]


@pytest.mark.parametrize(
    ("row", "heading"),
    [("{0} 1 2.0 0 0.0 {0}.5 2.5 2.5", "electron"), ("{0} 1 {0}.5 2 2 0.5 1.0 0.0 0 0 1.0", "hybrid sphere dipole")],
)
def test_naming_the_style_reads_rows_that_fit_no_common_one(carom, row, heading):
    text = data_file(f"Atoms\n\n{row.format(2)}\n{row.format(6)}\n")
    assert f"Atoms # {heading}" in refusal(carom, carom.write(text, "a.data"))
    start = start_from(carom, carom.write(text.replace("Atoms", f"Atoms # {heading}"), "a.data"))
    assert start["position"][:, 0].tolist() == [2.5, 6.5]


def test_an_added_table_takes_a_type_that_had_none(carom):
    carom.write(XYZ.replace("A 4", "Kr 4").replace("A 1", "Ar 1"), "a.xyz")
    assert "add a table of that name" in refusal(carom, "a.xyz", 'species = [{ name = "Ar" }, { name = "Xe" }]')
    assert start_from(carom, "a.xyz", 'species = [{name = "Ar"}, {name = "Xe"}, {name = "Kr"}]')["names"] == [
        "Ar",
        "Kr",
    ]


@pytest.mark.parametrize(("suffix", "packer"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_the_advised_program_unpacks_a_compressed_file(carom, suffix, packer):
    (carom.folder / f"a.dump.{suffix}").write_bytes(packer.compress(DUMP.encode()))
    program = re.search(r"unpack it with (\w+)", refusal(carom, f"a.dump.{suffix}"))[1]
    subprocess.run([program, f"a.dump.{suffix}"], cwd=carom.folder, check=True)
    assert start_from(carom, "a.dump")["particles"] == 2


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_name_in_an_old_encoding_is_read_once_it_is_saved_as_advised(carom, encoding):
    text = CSV.replace("B", "groß")
    (carom.folder / "a.csv").write_bytes(text.encode("cp1252"))
    assert "save the file as UTF-8" in refusal(carom, "a.csv", "box.size = [9, 9]")
    (carom.folder / "a.csv").write_bytes(text.encode(encoding))
    assert start_from(carom, "a.csv", "box.size = [9, 9]")["names"] == ["A", "groß"]


def test_advice_about_frames_dimensions_and_the_origin(carom):
    carom.write(XYZ, "a.xyz")
    assert "use 0 to 0, or -1 for the last" in refusal(carom, "a.xyz", "start.frame = 4")
    assert "give one entry for each of the box's 3 dimensions" in refusal(carom, "a.xyz", "start.origin = [0, 0]")
    assert "or three dimensions" in refusal(carom, "a.xyz", "box.dimensions = 2")
    assert start_from(carom, "a.xyz", "start.frame = 0\nstart.origin = [0, 0, 0]\nbox.dimensions = 3")["particles"] == 2
    assert "Give a file, or leave it out" in carom("run", "gas.toml", "--set", "start.origin=[1, 1]", status=2).stderr


def test_a_whole_copy_of_a_packing_starts(carom):
    whole = np.array([[1.0, 1, 1, 1], [3, 3, 3, 1]]).tobytes()
    (carom.folder / "a.xyzd").write_bytes(whole[:-8])
    assert "copy the whole file again" in refusal(carom, "a.xyzd")
    (carom.folder / "a.xyzd").write_bytes(whole)
    assert start_from(carom, "a.xyzd", with_keys("", keys_in(refusal(carom, "a.xyzd"))))["particles"] == 2


def test_groups_start_once_all_have_the_same_elements(carom):
    with h5py.File(carom.folder / "a.h5", "w") as file:
        h5md_group(file, "A")["mass"] = 2.0
        h5md_group(file, "B")["position/value"][...] += 1
    assert "give it to all or to none" in refusal(carom, "a.h5")
    with h5py.File(carom.folder / "a.h5", "a") as file:
        file["particles/B/mass"] = 3.0
    assert start_from(carom, "a.h5")["mass"].tolist() == [2, 2, 2, 3, 3, 3]


def test_regrowing_parts_even_balls_that_are_at_one_place(carom):
    carom.write(XYZ.replace("4 4 4", "1 1 1"), "a.xyz")
    assert "start.regrow = true" in refusal(carom, "a.xyz")
    first, second = start_from(carom, "a.xyz", "start.regrow = true")["position"]
    assert np.linalg.norm(first - second) >= 1


def test_what_cannot_be_understood_or_may_be_a_slip_is_mentioned(carom):
    assert (
        "ignoring the boundary" in start_from(carom, carom.write(DUMP.replace("pp pp pp", "f f f"), "a.dump"))["notes"]
    )
    start = start_from(carom, carom.write(CSV.replace("B", "a."), "a.csv"), "box.size = [9, 9]")
    assert '"A" and "a." are two species' in start["notes"]


@pytest.mark.parametrize(
    ("last", "advice"),
    [
        ({"particles/N": np.uint32([0])}, "has no particles in frame 1; choose another with start.frame"),
        ({"particles/position": np.float32([[0, 0, 0]])}, "should have 2; write it again"),
        ({"particles/typeid": np.uint32([0, 5])}, "has the typeid 5, and there are 2 types; write it again"),
    ],
)
def test_another_frame_starts_where_the_last_is_faulty(carom, last, advice):
    write_gsd_pair(carom.folder / "a.gsd")
    with gsd.fl.open(carom.folder / "a.gsd", "r+") as file:
        for name, values in last.items():
            file.write_chunk(name, values)
        file.end_frame()
    assert advice in refusal(carom, "a.gsd")
    assert start_from(carom, "a.gsd", "start.frame = 0")["particles"] == 2


def test_a_whole_copy_of_a_compressed_configuration_starts(carom):
    whole = bz2.compress(dynamo_file().encode())
    (carom.folder / "a.xml.bz2").write_bytes(whole[:-20])
    assert "copy the whole file again" in refusal(carom, "a.xml.bz2")
    (carom.folder / "a.xml.bz2").write_bytes(whole)
    assert start_from(carom, "a.xml.bz2")["particles"] == 3


def test_a_trajectory_starts_where_an_ensembles_file_does_not(carom):
    carom("run", "gas.toml", "-o", "a.h5", settings={"ensemble.replicas": 2, "ensemble.member_files": "true"})
    assert "name an H5MD trajectory" in refusal(carom, "a.h5")
    assert start_from(carom, min((carom.folder / "a.h5.members").iterdir()))["particles"] == 200
