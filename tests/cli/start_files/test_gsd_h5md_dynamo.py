import bz2

import h5py
import numpy as np
import pytest
from starts import H5MD_POSITIONS, dynamo_file, h5md_group, start_from, write_gsd_pair, write_h5md_with

SPHERES = [{"type": "Sphere", "diameter": 2.0}, {"type": "Ellipsoid", "a": 0.25, "b": 0.25, "c": 0.25}]


def test_type_shapes_give_the_sizes_unless_the_particles_have_their_own(carom):
    write_gsd_pair(carom.folder / "a.gsd", type_shapes=SPHERES)
    assert start_from(carom, "a.gsd")["radius"].tolist() == [1, 0.25]
    write_gsd_pair(carom.folder / "a.gsd", type_shapes=[{}, SPHERES[0]])
    assert start_from(carom, "a.gsd")["radius"].tolist() == [0.5, 1]
    write_gsd_pair(carom.folder / "a.gsd", type_shapes=SPHERES, diameter=[1.5, 0.5], body=[0, 0])
    start = start_from(carom, "a.gsd")
    assert start["radius"].tolist() == [0.75, 0.25]
    assert "ignoring the sizes in type_shapes" in start["notes"]
    assert "rigid bodies" in start["notes"]


@pytest.mark.parametrize("types", [["1", "2"], ["0", "1"], ["3", "7"], ["Z", "A"], ["0.8", "1.2"]])
def test_unnamed_tables_take_any_two_types_in_order(carom, types):
    write_gsd_pair(carom.folder / "a.gsd", types=types, typeid=[1, 0])
    assert start_from(carom, "a.gsd", "species = [{ radius = 1 }, { radius = 0.25 }]")["radius"].tolist() == [0.25, 1]


def series(group, name, steps, values, offset=None):
    group[f"{name}/value"], group[f"{name}/step"] = values, steps
    if offset is not None:
        group[f"{name}/step"].attrs["offset"] = offset


def velocities(count):
    """Row n has the value n + 1."""
    return np.arange(1.0, count + 1)[:, None, None] * np.eye(3)


@pytest.mark.parametrize(
    ("steps", "offset", "rows", "expected"),
    [
        (100, 0, 13, 12),
        (50, 1000, 3, 3),
        ([1100, 1200], None, 2, 1),
        ([1000, 1010], None, 2, None),
        ([0], None, 1, None),
    ],
)
def test_velocities_are_those_of_the_frames_step_or_none(carom, steps, offset, rows, expected):
    write_h5md_with(carom.folder / "a.h5", lambda group: series(group, "velocity", steps, velocities(rows), offset))
    start = start_from(carom, "a.h5")
    if expected is None:
        assert "ignoring velocity, which was not written at that frame's step, 1100" in start["notes"]
        assert start["temperature"] == pytest.approx(1)
    else:
        np.testing.assert_array_equal(start["velocity"], expected * np.eye(3))


def test_masses_are_the_latest_that_were_written(carom):
    write_h5md_with(carom.folder / "a.h5", lambda group: series(group, "mass", 700, np.outer([1, 2, 3], [1, 2, 4])))
    start = start_from(carom, "a.h5")
    assert start["mass"].tolist() == [2, 4, 8]
    assert "mass is that of step 700" in start["notes"]


def test_ids_order_the_particles_and_their_fill_value_marks_an_empty_row(carom):
    def add_ids(group):
        group.create_dataset("id/value", data=[[1, 2, 3], [7, -1, 3]], fillvalue=-1)
        group["id/step"], group["mass"] = group["position/step"], [1.0, 0.0, 3.0]

    write_h5md_with(carom.folder / "a.h5", add_ids)
    start = start_from(carom, "a.h5")
    assert (start["position"].tolist(), start["mass"].tolist()) == (H5MD_POSITIONS[[2, 0]].tolist(), [3, 1])


def test_enumerated_species_padded_strings_and_a_user_block(carom):
    def change(group):
        group.create_dataset("species", data=[36, 18, 36], dtype=h5py.enum_dtype({"Kr": 36, "Ar": 18}, basetype=">i2"))
        group["box"].attrs["boundary"] = np.array([b"periodic  ", b"none      ", b"PERIODIC  "])
        group["charge"] = [0, 1, 0]

    write_h5md_with(carom.folder / "a.dat", change, userblock_size=2048)
    start = start_from(carom, "a.dat", 'species = [{ name = "Kr", radius = 1 }, { name = "Ar" }]')
    assert (start["radius"].tolist(), start["walls"]) == ([1, 0.5, 1], [False, True, False])
    assert "ignoring the elements charge" in start["notes"]


def test_h5md_names_other_groups_and_mixed_units(carom):
    with h5py.File(carom.folder / "a.h5", "w") as file:
        group = h5md_group(file)
        group["position/value"].attrs["unit"], group["box/edges"].attrs["unit"] = "nm", "Angstrom"
        h5md_group(file, "tracers")
    notes = start_from(carom, "a.h5")["notes"]
    assert "the groups tracers" in notes
    assert 'position in "nm", box/edges in "Angstrom"' in notes


@pytest.mark.parametrize("name", ["config.xml", "config.out.xml.bz2"])
def test_a_dynamo_configuration(carom, name):
    text = dynamo_file().encode()
    (carom.folder / name).write_bytes(bz2.compress(text) if name.endswith("bz2") else text)
    start = start_from(carom, name)
    assert (start["box_size"], start["position"][0].tolist(), start["notes"]) == ([8, 8, 8], [1, 1, 5], "")
    assert (start["radius"].tolist(), start["mass"].tolist()) == ([0.5, 1, 0.75], [2, 2, 2])
    assert (start["velocity"][2].tolist(), start["names"]) == ([2, 0, -1], ["Bulk"] * 3)


def test_a_dynamo_mixture_between_walls_names_what_the_scenario_must_add(carom):
    big, small = '<IDRange Type="Ranged" Start="0" End="1"/>', '<IDRange Type="List"><ID val="2"/></IDRange>'
    genus = f'<Species Mass="8" Name="A" Type="Point">{big}</Species>'
    genus += f'<Species Mass="1" Name="B" Type="Point">{small}</Species>'
    interactions = "".join(
        f'<Interaction Type="{kind}" Diameter="{size}" Elasticity="{e}">'
        f'<IDPairRange Type="{pairs}">{ranges}</IDPairRange></Interaction>'
        for kind, size, e, pairs, ranges in [
            ("HardSphere", 1, 1, "Single", big),
            ("HardSphere", 0.6, 0.9, "Pair", big + small),
            ("SquareWell", 1, 1, "All", ""),
        ]
    )
    walls = "".join(
        f'<Local Type="Wall" Diameter="1"><IDRange Type="All"/><Norm x="{-side}" y="0" z="0"/>'
        f'<Origin x="{4.5 * side}" y="0" z="0"/></Local>'
        for side in (-1, 1)
    )
    rest = f'<BC Type="NoXPBC"/><Locals>{walls}</Locals><SystemEvents><System Type="Andersen"/></SystemEvents>'
    start = start_from(carom, carom.write(dynamo_file(genus, interactions, rest), "a.xml"))
    assert (start["box_size"], start["walls"]) == ([9, 8, 8], [True, False, False])
    assert (start["names"], start["mass"].tolist(), start["position"][0, 0]) == (list("AAB"), [8, 8, 1], 1.5)
    for part in ['Elasticity "0.9"', "SquareWell", 'collisions.contact = [["A", "B", 0.6]]', "Andersen"]:
        assert part in start["notes"]
