"""Containers, cylinders and meshes, as a scenario gives them."""

import itertools
import struct

import numpy as np
import pytest

FACES = [(0, 1, 3), (0, 3, 2), (4, 6, 7), (4, 7, 5), (0, 4, 5), (0, 5, 1)]
FACES += [(2, 3, 7), (2, 7, 6), (0, 2, 6), (0, 6, 4), (1, 5, 7), (1, 7, 3)]
CUBE = np.array(list(itertools.product([1.0, 9.0], repeat=3)))[FACES]

IN_MESH = """\
t_end = 3
box = { size = [10, 10, 10], boundary = "walls" }
species.count = 60
[[obstacle]]
shape = "mesh"
file = "mesh.stl"
inside = true
"""


def as_text(triangles):
    facets = (
        "facet normal 0 0 0\n outer loop\n"
        + "".join(f"  vertex {x} {y} {z}\n" for x, y, z in corners)
        + " endloop\nendfacet\n"
        for corners in triangles
    )
    return f"solid a cube\n{''.join(facets)}endsolid a cube\n"


def as_binary(triangles):
    records = (struct.pack("<12fH", 0, 0, 0, *np.ravel(corners), 0) for corners in triangles)
    return b"solid, but binary".ljust(80) + struct.pack("<I", len(triangles)) + b"".join(records)


def save(carom, contents, name="mesh.stl"):
    (carom.folder / name).write_bytes(contents if isinstance(contents, bytes) else contents.encode())


def positions(results):
    return results["particles/trajectory/position/value"]


def refusal(carom, text, settings=None):
    return carom("run", carom.write(text), settings=settings, status=2).stderr


def test_every_spelling_of_a_mesh_gives_the_same_run(carom):
    text = as_text(CUBE)
    needle = [[CUBE[0, 0], CUBE[0, 1], CUBE[0, 1]]]
    spellings = [
        text,
        as_binary(CUBE),
        as_binary(CUBE) + b"\r\n",
        ("\ufeff" + text.upper().replace("\n", "\r\n")).encode(),
        text.encode("utf-16"),
        text.replace("\n", " "),
        as_text(CUBE[:5]) + as_text(CUBE[5:]),
        as_text([*CUBE, *needle]).replace("normal 0 0 0", "normal nan -nan(ind) nan"),
    ]
    hashes = set()
    for spelling in spellings:
        save(carom, spelling)
        summary = carom.summary(IN_MESH)
        assert summary["packing_fraction"] == pytest.approx(60 * np.pi / 6 / 512, rel=1e-12)
        hashes.add(summary["state_hash"])
    save(carom, as_binary((CUBE - 5) * 8))
    hashes.add(carom.summary(IN_MESH + "scale = 0.125\noffset = [5, 5, 5]")["state_hash"])
    assert len(hashes) == 1


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        ("", "holds no triangles"),
        (as_binary([]), "holds no triangles"),
        (as_binary(CUBE)[:-60], "is cut short: as a binary STL file it announces 12 triangles, and holds 10"),
        (as_text(CUBE)[:-16], "is cut short"),
        (as_binary(CUBE * [1, np.nan, 1]), "triangle 0, counted from 0, has the coordinate nan"),
        (as_text(CUBE).replace("9.0", "9,0", 1), 'mesh.stl:5: "9,0" is no finite number'),
        (as_text(CUBE).replace(" endloop", "vertex 1 1 1\nendloop", 1), "more than three corners"),
        ("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", "export the mesh as STL"),
        (as_text(CUBE * [1, 0, 0]), "no triangle with an area"),
        (as_text(CUBE[1:]), "is not closed, so it has no inside: no triangle adjoins the edge from (1, 1, 9)"),
        (as_text(CUBE * 0.1), "do not fit in the container"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "binary",
)
def test_a_broken_mesh_is_refused_with_its_cause(carom, contents, cause):
    save(carom, contents)
    assert cause in refusal(carom, IN_MESH)


def test_a_closed_mesh_holds_the_balls_or_keeps_them_out_by_where_they_start(carom):
    save(carom, as_text(CUBE))
    unsaid = IN_MESH.replace("inside = true\n", "")
    around = carom.summary(unsaid, {"box.size": [14, 14, 14]})
    assert around["packing_fraction"] == pytest.approx(10 * np.pi / (14**3 - 512))
    assert abs(positions(carom.datasets(around["output"])) - 5).max(axis=-1).min() > 4
    within = carom.summary(unsaid, {"species.0.region": "{ center = [5, 5, 5], radius = 4 }"})
    assert within["packing_fraction"] == pytest.approx(10 * np.pi / 512)
    assert abs(positions(carom.datasets(within["output"])) - 5).max() <= 3.5 + 1e-9


def test_a_run_resumes_with_a_mesh_that_has_moved_but_not_with_another(carom):
    save(carom, as_text(CUBE))
    name = carom.write(IN_MESH)
    whole = carom.json("run", name, "-o", "whole.h5md")
    carom("run", name, "-o", "part.h5md", settings={"t_end": 1})
    save(carom, as_text(CUBE * 1.01))
    assert "holds other values" in carom("run", name, "-o", "part.h5md", "--resume", status=2).stderr
    save(carom, as_binary(CUBE), "moved.stl")
    resumed = carom.json("run", name, "-o", "part.h5md", "--resume", settings={"obstacle.0.file": "moved.stl"})
    assert resumed["state_hash"] == whole["state_hash"]
    (carom.folder / "mesh.stl").unlink()
    carom("analyse", "whole.h5md", "-o", "msd.h5md", settings={"analysis.msd": "{}"})


@pytest.mark.parametrize(("placement", "count"), [("random", 150), ("lattice", 290), ("grow", 310), ("auto", 320)])
def test_a_dish_is_filled_up_to_its_rim(carom, placement, count):
    summary = carom.summary(f"""
        t_end = 0.1
        species = {{ count = {count}, placement = "{placement}" }}
        obstacle = {{ shape = "ball", center = [40, 10], radius = 10, inside = true }}""")
    assert summary["packing_fraction"] == pytest.approx(count / 400)
    reach = np.linalg.norm(positions(carom.datasets(summary["output"])) - [40, 10, 0], axis=-1)
    assert 9.4 < reach.max() <= 9.5 + 1e-9


def test_the_packing_fraction_sizes_the_box_around_its_obstacles(carom):
    text = """
        t_end = 0
        box.packing_fraction = 0.25
        species.count = 100
        obstacle = { shape = "ball", center = [0, 0], radius = 6 }"""
    assert carom.summary(text)["box_size"][:2] == pytest.approx([np.sqrt((100 + 36) * np.pi)] * 2, rel=1e-11)
    quarter = carom.summary(text, {"box.boundary": "walls"})
    assert quarter["box_size"][0] == pytest.approx(np.sqrt((100 + 9) * np.pi), rel=1e-5)
    (carom.folder / "two.csv").write_text("x,y\n5,5\n6.5,5\n")
    from_file = carom.summary(
        text, {"start.file": "two.csv", "species": "[{}]", "obstacle.0.radius": 4, "box.packing_fraction": 0.02}
    )
    assert from_file["box_size"][0] == pytest.approx(np.sqrt((25 + 16) * np.pi), rel=1e-11)
    assert "use 36 balls" in refusal(carom, text, {"obstacle.0.inside": "true", "obstacle.0.center": [6, 6]})


def test_a_membrane_holds_one_species_until_a_stage_removes_it(carom):
    results = carom.results("""
        box = { size = [20, 10], boundary = "walls" }
        species = [{ name = "big", count = 20, region = { from = [0, 0], to = [10, 10] } },
                   { name = "small", count = 20, radius = 0.2, region = { from = [0, 0], to = [10, 10] } }]
        obstacle = [{ name = "sieve", shape = "segment", from = [10, 0], to = [10, 5], species = "big" },
                    { name = "sieve", shape = "segment", from = [10, 5], to = [10, 10], species = ["big"] }]
        stage = [{ duration = 100 },
                 { duration = 100, set."obstacle.sieve.active" = false },
                 { duration = 100, set.obstacle.sieve.active = true }]""")
    beyond = positions(results)[..., 0] > 10
    big, small = beyond[:, :20].sum(axis=1), beyond[:, 20:].sum(axis=1)
    assert not big[:101].any()
    assert small[50:101].mean() > 7
    assert big[200] > 3
    assert (big[201:] == big[200]).all()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"obstacle.dish.radius": 7}, "is a container that is 14 wide along x, where the box repeats after 12"),
        ({"obstacle.dosh.radius": 4}, 'no obstacle has the name "dosh"; use "dish", or an index'),
        ({"obstacle.dish.scale": 2}, "that is for a mesh, and this is a ball"),
        ({"obstacle.dish.species": "sand"}, "there is no such species"),
        ({"start.replicate": [2, 1]}, "no ball can be in two"),
        ({"species.0.count": 1, "species.0.positions": [[1, 1]]}, "is not wholly inside obstacle 0"),
        ({"stage": '[{ duration = 1, set."obstacle.dish.radius" = 4 }]'}, "a stage cannot set obstacle.dish.radius"),
    ],
)
def test_what_a_container_cannot_do_is_refused(carom, settings, cause):
    text = """
        t_end = 1
        box.size = [12, 12]
        species.count = 10
        obstacle = { name = "dish", shape = "ball", center = [6, 6], radius = 5, inside = true }"""
    assert cause in refusal(carom, text, settings)


def test_a_solid_that_finds_no_room_among_the_balls_stops_the_run(carom):
    text = """
        box.size = [10, 10]
        species.count = 70
        obstacle = { name = "disk", shape = "ball", center = [5, 5], radius = 4, active = false }
        stage = [{ duration = 1 }, { duration = 1, set."obstacle.disk.active" = true }]"""
    assert "obstacle 0, counted from 0, cannot become active" in carom("run", carom.write(text), status=1).stderr
    results = carom.results(text, {"obstacle.disk.radius": 2})
    distances = np.linalg.norm(positions(results) - [5, 5, 0], axis=-1)
    assert distances[:101].min() < 1
    assert distances[101:].min() >= 2.5 - 1e-9
