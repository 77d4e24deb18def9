"""The forms that https://docs.lammps.org gives for read_data and dump."""

import ase
import ase.io
import numpy as np
import pytest
from starts import data_file, dump_file, start_from

MASSES = "Masses\n\n2 3.0\n1 1.5\n\n"
ROWS = {
    "atomic": "{id} {type} {x}",
    "charge": "{id} {type} -0.5 {x}",
    "molecular": "{id} 7 {type} {x}",
    "full": "{id} 1 {type} 0.5 {x}",
    "dipole": "{id} {type} 0.0 {x} 0.0 0.5 1.0",
    "template": "{id} 4 1 3 {type} {x}",
    "hybrid dipole full": "{id} {type} {x} 0.5 0.0 0.0 1.0 9",
}


@pytest.mark.parametrize("images", ["", " 1 0 -2"])
@pytest.mark.parametrize(
    ("style", "comment"), [(style, f" # {style}") for style in ROWS] + [(style, "") for style in list(ROWS)[:5]]
)
def test_each_atom_style_gives_types_positions_and_masses(carom, style, comment, images):
    atoms = [{"id": 9, "type": 1, "x": "5.5 5 5"}, {"id": 4, "type": 2, "x": "2.5 3 4"}]
    rows = "".join(ROWS[style].format(**atom) + images + "\n" for atom in atoms)
    start = start_from(carom, carom.write(data_file(f"{MASSES}Atoms{comment}\n\n{rows}"), "a.data"))
    assert start["position"].tolist() == [[2.5, 3, 4], [5.5, 5, 5]]
    assert (start["names"], start["mass"].tolist()) == (["2", "1"], [3, 1.5])
    assert start["image"][0].tolist() == ([1, 0, -2] if images else [0, 0, 0])
    assert (f"read as {style}" in start["notes"]) == (not comment and style != "atomic")


def test_rows_that_fit_spheres_are_spheres_unless_a_section_says_otherwise(carom):
    atoms = "Atoms\n\n1 1 2 6 2 2 2\n2 2 1 6 6 6 6\n"
    spheres = start_from(carom, carom.write(data_file(atoms), "a.data"))
    assert spheres["radius"].tolist() == [1, 0.5]
    np.testing.assert_allclose(spheres["mass"], [8 * np.pi, np.pi])
    full = start_from(carom, carom.write(data_file(MASSES + atoms + "\nBonds\n\n1 1 1 2\n"), "a.data"))
    assert (full["radius"].tolist(), full["mass"].tolist()) == ([0.5, 0.5], [3, 1.5])
    assert "ignoring its bonds" in full["notes"]


def test_a_round_ellipsoid_is_a_ball(carom):
    body = "Atoms\nid type flag density x y z\n1 1 1 6 2 2 2\n2 1 1 6 6 6 6\n\nEllipsoids\n\n"
    start = start_from(carom, carom.write(data_file(body + "2 1 1 1 1 0 0 0\n1 2 2 2 1 0 0 0\n"), "a.data"))
    assert start["radius"].tolist() == [1, 0.5]
    np.testing.assert_allclose(start["mass"], [8 * np.pi, np.pi])


LABELS = "Atom Type Labels\n\n1 small\n2 big\n\n"
LABELLED = {
    "numbers.data": data_file(f"{LABELS}Atoms # atomic\n\n1 2 2 2 2\n2 1 5 5 5\n"),
    "labels.data": data_file(f"{LABELS}Masses\n\nsmall 1\nbig 8\n\nAtoms\n\n1 big 2 2 2\n2 small 5 5 5\n"),
    "comments.data": data_file("Masses\n\n1 1 # small\n2 8 # big\n\nAtoms\n\n1 2 2 2 2\n2 1 5 5 5\n"),
    "typelabel.dump": dump_file("id type typelabel x y z", ["2 1 small 5 5 5", "1 2 big 2 2 2"]),
    "labels.dump": dump_file("id type x y z", ["2 small 5 5 5", "1 big 2 2 2"]),
    "element.dump": dump_file("id type element x y z", ["2 1 small 5 5 5", "1 2 big 2 2 2"]),
}


@pytest.mark.parametrize("name", LABELLED)
@pytest.mark.parametrize("order", [1, -1])
def test_labels_choose_the_tables_in_any_order(carom, name, order):
    tables = ['{ name = "big", radius = 1 }', '{ name = "small", radius = 0.25 }'][::order]
    start = start_from(
        carom, carom.write(LABELLED[name], name), f"species = [{', '.join(tables)}]\nbox.boundary = 'walls'"
    )
    assert (start["names"], start["radius"].tolist(), start["notes"]) == (["big", "small"], [1, 0.25], "")


def test_tables_of_other_names_take_labelled_types_by_number_and_say_so(carom):
    start = start_from(carom, carom.write(LABELLED["labels.data"], "a.data"), 'species = [{name = "A"}, {name = "B"}]')
    assert start["names"] == ["B", "A"]
    assert '"small" is species.0, "big" is species.1' in start["notes"]


@pytest.mark.parametrize("style", ["atomic", "charge", "full"])
@pytest.mark.parametrize("labels", [False, True])
def test_what_ase_writes(carom, style, labels):
    atoms = ase.Atoms("KrAr", [[2, 2, 2], [5, 6, 7]], cell=[10, 11, 12], pbc=True)
    options = {"atom_style": style, "masses": True, "atom_type_labels": labels, "units": "real"}
    ase.io.write(carom.folder / "a.lmp", atoms, format="lammps-data", **options)
    start = start_from(carom, "a.lmp")
    assert (start["names"], start["box_size"]) == (["Kr", "Ar"], [10, 11, 12])
    np.testing.assert_allclose(start["mass"], atoms.get_masses(), rtol=1e-6)
    np.testing.assert_allclose(start["position"], atoms.positions)


def test_the_general_box_header_and_ids_of_zero(carom):
    box = "8 0 0 avec\n0 9 0 bvec\n0 0 10 cvec\n-4 -4 -4 abc origin\n"
    start = start_from(carom, carom.write(data_file("Atoms # atomic\n\n0 2 1 1 1\n0 1 -2 -2 -2\n", box), "data.a"))
    assert (start["box_size"], start["position"].tolist()) == ([8, 9, 10], [[5, 5, 5], [2, 2, 2]])
    assert "does not say which sides are walls" in start["notes"]


def test_unwrapped_columns_give_the_images_and_other_columns_are_named(carom):
    start = start_from(carom, carom.write(dump_file("x y z xu yu zu c_size", ["1 2 3 21 2 -7 4"]), "a.dump"))
    assert start["image"].tolist() == [[2, 0, -1]]
    assert "ignoring the columns c_size" in start["notes"]


def test_shrink_wrapped_sides_get_walls_that_clear_the_balls(carom):
    text = dump_file("x y z radius", ["2 2 2 0.5", "5 5 5 1"], "2 5\n0 5\n0 10", "ss fm pp")
    start = start_from(carom, carom.write(text, "a.dump"))
    assert (start["box_size"], start["walls"]) == ([6, 7, 10], [True, True, False])
    assert start["position"].tolist() == [[1, 2, 2], [4, 5, 5]]
    assert "start.origin = [1, 0, 0] and box.size = [6, 7, 10]" in start["notes"]
    chosen = start_from(carom, "a.dump", "start.origin = [0, 0, 0]\nbox.size = [8, 8, 10]")
    assert (chosen["position"][0].tolist(), chosen["notes"]) == ([2, 2, 2], "")


@pytest.mark.parametrize("unit", [1e-9, 1e-3, 1, 1e4])
@pytest.mark.parametrize("height", ["-0.5 0.5", "-{0} {0}", "0 {0}"])
def test_disks_are_recognised_in_any_unit_and_box_height(carom, unit, height):
    rows = [f"{x * unit} {2 * unit} 0 {unit / 2}" for x in (1, 3, 5, 7)]
    text = dump_file("x y z radius", rows, f"0 {10 * unit}\n0 {10 * unit}\n{height.format(20 * unit)}")
    start = start_from(carom, carom.write(text, "a.dump"))
    assert start["dimensions"] == 2
    assert start["packing_fraction"] == pytest.approx(np.pi / 100)
    assert ("box.dimensions = 3" in start["notes"]) == (height != "-0.5 0.5")


def test_a_layer_off_zero_is_of_spheres_and_says_how_to_have_disks(carom):
    name = carom.write(dump_file("x y z", [f"{x} 2 5" for x in (1, 3, 5, 7)]), "a.dump")
    spheres = start_from(carom, name)
    assert spheres["dimensions"] == 3
    assert "for disks, set box.dimensions = 2" in spheres["notes"]
    assert start_from(carom, name, "box.dimensions = 2")["position"][0].tolist() == [1, 2, 0]
