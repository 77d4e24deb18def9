"""Values out of range, and keys that exclude each other, get status 2 and a message that names the key."""

import pytest

ROOM = """box.size = [12, 12]
box.boundary = ["periodic", "walls"]
species = [{ name = "a", count = 5 }, { name = "b", count = 5 }]
"""
LAW = "viscoelastic = { restitution = 0.9, speed = 1 }"
PAIR = '[[pair]]\nspecies = ["a", "b"]\n'
WALL = '[[wall]]\nside = "y-"\n'
OBSTACLE = '[[obstacle]]\nshape = "ball"\ncenter = [6, 6]\nradius = 1\n'
BAD_MATERIALS = [
    ("restitution = 1.1", "restitution"),
    ("friction = -0.1", "friction"),
    ("friction = nan", "friction"),
    ("tangential_restitution = 1.1", "tangential_restitution"),
    ("tangential_restitution = -1.1", "tangential_restitution"),
    ("viscoelastic = { restitution = 1.1, speed = 1 }", "viscoelastic"),
    ("viscoelastic = { restitution = 0, speed = 1 }", "viscoelastic"),
    ("viscoelastic = { restitution = 0.9, speed = 0 }", "viscoelastic"),
    ("viscoelastic = { speed = 1 }", "viscoelastic"),
]


def assert_refused(carom, text, word, settings=None):
    course = "" if "stage" in text else "t_end = 1\n"
    done = carom("run", carom.write(course + ROOM + text), settings=settings, status=2)
    assert word in done.stderr
    assert "unknown key" not in done.stderr or "extra_speed" in word
    assert carom.files() == ["case.toml", "gas.toml"]


TABLES = {"pairs": "[collisions]\n", "walls": "[collisions]\nwall_", "pair": PAIR, "wall": WALL, "obstacle": OBSTACLE}


@pytest.mark.parametrize("table", TABLES)
def test_a_material_out_of_range(carom, table):
    for line, word in BAD_MATERIALS:
        assert_refused(carom, TABLES[table] + line, word)


@pytest.mark.parametrize("table", TABLES)
def test_viscoelastic_excludes_restitution_in_one_table(carom, table):
    prefix = "wall_" if table == "walls" else ""
    carom("run", carom.write(f"t_end = 1\n{ROOM}{TABLES[table]}{LAW}"), "-o", "fine.h5md")
    (carom.folder / "fine.h5md").unlink()
    assert_refused(carom, f"{TABLES[table]}{LAW}\n{prefix}restitution = 0.5", "viscoelastic")


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("collisions.extra_speed = -0.1", "extra_speed"),
        (PAIR + "extra_speed = -0.1", "extra_speed"),
        (WALL + "extra_speed = 0.1", "extra_speed"),
        (OBSTACLE + "extra_speed = 0.1", "extra_speed"),
        *((f"{WALL}temperature = 1\n{line}", "temperature") for line in ("restitution = 0.5", "friction = 0.5", LAW)),
        ('[[pair]]\nspecies = ["a", "c"]\nfriction = 1', '"c"'),
        ('[[pair]]\nspecies = ["a"]\nfriction = 1', "species"),
        ("[[pair]]\nfriction = 1", "species"),
        (PAIR + 'friction = 1\n[[pair]]\nspecies = ["b", "a"]\nrestitution = 0.5', "pair"),
        ("box.drag = -1", "drag"),
        ("box.drag = inf", "drag"),
        ("box.drag = 1\nbox.gravity = [0, -1]", "drag"),
        ('box.drag = 1\nstage = [{ duration = 1 }, { duration = 1, set."box.gravity" = [0, -1] }]', "drag"),
        ('stage = [{ duration = 1 }, { duration = 1, set."collisions.friction" = -1 }]', "friction"),
        ('collisions.sleep = "yes"', "sleep"),
        ("collisions.sleep = { speed = -1 }", "speed"),
        ("collisions.sleep = { time = 0 }", "time"),
        ("collisions.sleep = { wake_speed = -1 }", "wake_speed"),
        ('thermostat = { kind = "langevin", rate = 0 }', "rate"),
    ],
)
def test_other_bad_keys(carom, text, word):
    assert_refused(carom, text, word)


@pytest.mark.parametrize(
    ("key", "value"),
    [("inertia", 0), ("inertia", -0.4), ("inertia", 1.5), ("spin", "nan"), ("spin", [1, 0, 0]), ("spin", [1, 2])],
)
def test_a_bad_inertia_or_spin_of_disks(carom, key, value):
    assert_refused(carom, "", key, {f"species.0.{key}": value})


def test_a_sphere_needs_three_components_of_spin(carom):
    assert_refused(carom, "", "spin", {"box.size": [9, 9, 9], "box.boundary": "walls", "species.0.spin": 1})
