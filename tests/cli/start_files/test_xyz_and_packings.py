"""Extended XYZ by its specification, Smallenburg's .sph, and packing-generation's .xyzd."""

import os
import subprocess

import numpy as np
import pytest
from starts import dump_file, scenario, start_from

LATTICE = 'Lattice="10 0 0 0 11 0 0 0 12"'


@pytest.mark.parametrize(
    "comment",
    [
        LATTICE,
        "Lattice = [ [10,0,0], [0,11,0], [0,0,12] ] Properties = species:S:1:pos:R:3",
        "lattice={10 0 0 0 11 0 0 0 12} flag pbc=[T, true, True]",
        "Lattice=[10, 11, 12]",
        f'"a key"="Lattice=\\"1 1 1\\" \\\\" it\'s {LATTICE}',
    ],
)
def test_each_spelling_of_the_comment_line(carom, comment):
    start = start_from(carom, carom.write(f"2\n{comment}\nA 2.0D0 +2 0.2d+1\nA 5 5 5", "a.xyz"))
    assert (start["box_size"], start["position"][0].tolist()) == ([10, 11, 12], [2, 2, 2])
    assert (start["walls"], start["notes"]) == ([False] * 3, "")


def test_two_columns_are_disks(carom):
    properties = "Properties=species:S:1:pos:R:2:velo:R:2:map_shift:I:2:force:R:1"
    start = start_from(carom, carom.write(f'1\n{LATTICE} Origin="-5 -5 0" {properties}\nA -3 1 4 5 1 -1 0\n', "a.xyz"))
    assert start["dimensions"] == 2
    assert [start[key][0].tolist() for key in ("position", "velocity", "image")] == [[2, 6, 0], [4, 5, 0], [1, -1, 0]]
    assert "ignoring the properties force" in start["notes"]


def test_the_column_that_tells_particles_apart_gives_the_species(carom):
    head = f"3\n{LATTICE} Properties=species:S:1:pos:R:3:type:I:1\n"
    assert start_from(carom, carom.write(head + "X 1 1 1 2\nX 3 3 3 1\nX 5 5 5 2\n", "a.xyz"))["names"] == list("212")
    both = start_from(carom, carom.write(head + "C 1 1 1 1\nC 3 3 3 2\nH 5 5 5 3\n", "a.xyz"))
    assert both["names"] == list("CCH")
    assert "ignoring the column type" in both["notes"]


def test_walls_need_no_lattice_and_unnamed_columns_are_mentioned(carom):
    start = start_from(carom, carom.write('1\npbc="F T F"\nA 2 2 2 0.3\n', "a.xyz"), "box.size = [9, 9, 9]")
    assert start["walls"] == [True, False, True]
    assert "ignoring the columns after z" in start["notes"]


@pytest.mark.parametrize("name", ["a.csv", "a.xyz"])
def test_the_origin_places_the_box_among_centred_coordinates(carom, name):
    carom.write("x,y,z\n-3,0,4\n" if name == "a.csv" else "1\n\nA -3 0 4\n", name)
    start = start_from(carom, name, 'box = { size = [10, 10, 10], boundary = "walls" }\nstart.origin = [-5, -5, -5]')
    assert start["position"].tolist() == [[2, 5, 9]]


def test_a_snapshot_of_smallenburgs_codes(carom):
    frames = "".join(f"2\n4.0 5.0 6.0\nb {x}  1.0  1.0  0.25\na 7.0  -3.0  3.0  0.5\n" for x in (1.0, 1.5))
    start = start_from(carom, carom.write(f"# A comment\n{frames}2\n4.0 5.0 6.0\nb 1 1 1 0.25\na 7.0  -3", "a.sph"))
    assert (start["box_size"], start["species"].tolist(), start["radius"].tolist()) == ([4, 5, 6], [1, 0], [0.25, 0.5])
    assert (start["position"].tolist(), start["image"][1].tolist()) == ([[1.5, 1, 1], [3, 2, 3]], [1, -1, 0])
    assert "cut short" in start["notes"]


@pytest.mark.parametrize(("stored", "kind"), [(2, "<f8"), (1, "<f8"), (2, "<f4")])
def test_a_packing_has_the_final_porosity_whether_or_not_it_was_rescaled(carom, stored, kind):
    np.array([[1, 1, 1, stored], [2.5, 1, 1, stored]], kind).tofile(carom.folder / "packing.xyzd")
    side, final = 4.00000049, np.pi / 3 / 64
    carom.write(f"Particles count: 2\nPacking size: {side} 4 4\nBoundaries mode: 1\n", "generation.conf")
    porosities = f" Theoretical Porosity: {1 - 8 * final}\nFinal Porosity: {1 - final} (Tolerance: 1.0001)\n"
    carom.write(f"N: 2\n Dimensions: 4.000000 4.000000 4.000000\n{porosities}", "packing.nfo")
    start = start_from(carom, "packing.xyzd")
    assert start["box_size"] == [side, 4, 4]
    np.testing.assert_allclose(start["radius"], 0.5, rtol=1e-12)
    assert ("scaled by 0.5" in start["notes"]) == (stored == 2)


@pytest.mark.skipif(bool(os.environ.get("CAROM_SANITIZE")), reason="the sanitizer holds on to freed memory")
@pytest.mark.parametrize("name", ["a.xyz", "a.dump"])
def test_a_long_trajectory_takes_no_more_memory_than_one_frame(carom, name):
    rows = [f"A {x}.0000000 {y}.0000000 {z}.0000000" for x, y, z in np.ndindex(10, 10, 10)]
    frame = dump_file("type x y z", rows) if name == "a.dump" else "\n".join(["1000", LATTICE, *rows, ""])

    def peak_bytes(frames):
        with (carom.folder / name).open("w") as file:
            file.writelines([frame] * frames)
        # The peak would otherwise include this process's own memory, which the child has until it is replaced.
        measure = ["/usr/bin/time", "--format=%M", *carom.command("check", "-q", scenario(carom, name, ""))]
        return 1024 * int(subprocess.run(measure, cwd=carom.folder, capture_output=True, check=True).stderr)

    assert peak_bytes(3000) - peak_bytes(1) < 3000 * len(frame) / 20
