"""Each pair of species, wall and obstacle bounces by its own material, as the event log shows."""

import numpy as np
import pytest
from grain_runs import OBSTACLE, PAIR, WALL, Run, assert_material, contacts, head_on_restitutions

LOGGED = """output = { events = true, frame_interval = 0 }
collisions.elastic_speed = 0
thermostat = { temperature = 1, rate = 0.3 }
"""
THREE_SPECIES = """t_end = 15
box.packing_fraction = 0.25
species = [{ name = "glass", count = 50 }, { name = "steel", count = 50, mass = 3 }, { name = "rubber", count = 50 }]
"""
VISCOELASTIC = "viscoelastic = { restitution = 0.7, speed = 1.5 }"


def between(run, hits, first, second):
    pairs = hits[hits.kind == PAIR]
    species = np.sort([run.species[pairs.particle], run.species[pairs.partner]], axis=0)
    return pairs[(species[0] == first) & (species[1] == second)]


def on(hits, kind, *indices):
    return hits[(hits.kind == kind) & np.isin(hits.partner, indices)]


@pytest.mark.parametrize(
    ("keys", "material"),
    [
        ({"friction": 0.3}, {"beta": 0, "friction": 0.3}),
        ({"tangential_restitution": 0.4}, {"beta": 0.4}),
        ({"tangential_restitution": -1, "friction": 0.3}, {}),
        ({"tangential_restitution": 1, "friction": 0}, {}),
    ],
)
@pytest.mark.parametrize("prefix", ["", "wall_"])
def test_friction_alone_ends_the_slip_and_tangential_restitution_alone_has_no_limit(carom, prefix, keys, material):
    settings = {f"collisions.{prefix}{key}": value for key, value in keys.items()}
    hits = contacts(Run(carom, THREE_SPECIES + LOGGED, settings | {"box.boundary": "walls"}))
    rough = hits.kind == (WALL if prefix else PAIR)
    assert_material(hits[rough], **material)
    assert_material(hits[~rough])


@pytest.mark.parametrize("dimensions", [2, 3])
def test_a_pair_overrides_the_keys_that_it_names_and_inherits_the_others(carom, dimensions):
    text = f"""collisions.restitution = 0.9
        collisions.friction = 0.2
        collisions.tangential_restitution = 0.3
        pair = [{{ species = ["steel", "glass"], restitution = 0.6 }},
                {{ species = ["rubber", "rubber"], friction = 1.5, tangential_restitution = 0.9 }},
                {{ species = ["glass", "rubber"], extra_speed = 0.1, friction = 0 }},
                {{ species = ["steel", "steel"], {VISCOELASTIC} }}]"""
    run = Run(carom, THREE_SPECIES + LOGGED + text, {"box.dimensions": dimensions})
    hits = contacts(run)
    assert_material(between(run, hits, 0, 0), 0.9, beta=0.3, friction=0.2)
    assert_material(between(run, hits, 1, 2), 0.9, beta=0.3, friction=0.2)
    assert_material(between(run, hits, 0, 1), 0.6, beta=0.3, friction=0.2)
    assert_material(between(run, hits, 2, 2), 0.9, beta=0.9, friction=1.5)
    assert_material(between(run, hits, 0, 2), 0.9, extra_speed=0.1)
    steel = between(run, hits, 1, 1)
    assert_material(steel, head_on_restitutions(carom, steel.meeting, VISCOELASTIC), beta=0.3, friction=0.2)


def test_one_pair_can_be_rough_and_of_constant_restitution_among_smooth_viscoelastic_balls(carom):
    text = f'collisions.{VISCOELASTIC}\npair = [{{ species = ["glass", "steel"], restitution = 0.8, friction = 0.4 }}]'
    run = Run(carom, THREE_SPECIES + LOGGED + text)
    hits = contacts(run)
    assert_material(between(run, hits, 0, 1), 0.8, beta=0, friction=0.4)
    others = between(run, hits, 1, 2)
    assert_material(others, head_on_restitutions(carom, others.meeting, VISCOELASTIC))
    assert not run.frames("angular_velocity")[:, run.species == 2].any()


def test_each_wall_has_its_own_material(carom):
    text = f"""t_end = 40
        box = {{ size = [6, 6, 6], boundary = "walls" }}
        species.count = 40
        collisions.wall_restitution = 0.9
        collisions.wall_friction = 0.2
        wall = [{{ side = "x+", restitution = 0.5 }}, {{ side = "y-", friction = 0.7, tangential_restitution = 0.5 }},
                {{ side = "z-", tangential_restitution = -1 }}, {{ side = "z+", {VISCOELASTIC} }}]"""
    hits = contacts(Run(carom, LOGGED + text))
    assert_material(hits[hits.kind == PAIR])
    assert_material(on(hits, WALL, 0, 3), 0.9, beta=0, friction=0.2)
    assert_material(on(hits, WALL, 1), 0.5, beta=0, friction=0.2)
    assert_material(on(hits, WALL, 2), 0.9, beta=0.5, friction=0.7)
    assert_material(on(hits, WALL, 4), 0.9)
    lid = on(hits, WALL, 5)
    assert_material(lid, head_on_restitutions(carom, lid.meeting, VISCOELASTIC), beta=0, friction=0.2)


def test_a_rough_wall_that_vibrates_applies_its_material_in_its_own_frame(carom):
    text = """t_end = 60
        box = { size = [10, 6], boundary = ["periodic", "walls"] }
        species.count = 20
        wall = [{ side = "y-", amplitude = 0.1, frequency = 1, restitution = 0.7, friction = 0.2 }]"""
    floor = on(contacts(Run(carom, LOGGED + text, {"collisions.elastic_speed": 0.01})), WALL, 2)
    floor.velocity_before[:, 1, 1] = floor.velocity_after[:, 1, 1] = 0.2 * np.pi * np.cos(2 * np.pi * floor.time)
    # A ball that the floor catches up with chatters on it, which needs the guard.
    assert 0.1 < assert_material(floor[floor.meeting > 0.02], 0.7, beta=0, friction=0.2).mean() < 0.9


@pytest.mark.parametrize("copies", [1, 3])
def test_each_obstacle_has_its_own_material_in_every_repeat_and_copy(carom, copies):
    text = f"""t_end = 80
        box = {{ size = [14, 14], boundary = ["periodic", "walls"] }}
        start.replicate = [{copies}, 1]
        species.count = 40
        collisions.wall_restitution = 0.9
        [[obstacle]]
        shape = "ball"
        center = [2, 3]
        radius = 0.6
        repeat = {{ count = [3, 2], step = [4, 3] }}
        restitution = 0.5
        friction = 0.3
        [[obstacle]]
        shape = "ball"
        center = [3, 10]
        radius = 1
        [[obstacle]]
        shape = "segment"
        from = [6, 9]
        to = [8, 11]
        repeat = {{ count = [2, 1], step = [4, 1] }}
        tangential_restitution = 0.8
        [[obstacle]]
        shape = "plane"
        point = [0, 13.5]
        normal = [0, -1]
        {VISCOELASTIC}"""
    run = Run(carom, LOGGED + text)
    hits = contacts(run)
    shapes, radii = (run.data[f"parameters/obstacles/{name}"] for name in ("shape", "radius"))
    assert (shapes < 2).sum() == 9 * copies
    for index in np.flatnonzero(shapes < 2):
        if shapes[index] == 1:
            assert_material(on(hits, OBSTACLE, index), 0.9, beta=0.8)
        elif radii[index] == 1:
            assert_material(on(hits, OBSTACLE, index), 0.9)
        else:
            assert_material(on(hits, OBSTACLE, index), 0.5, beta=0, friction=0.3)
    plane = on(hits, OBSTACLE, *np.flatnonzero(shapes == 2))
    assert_material(plane, head_on_restitutions(carom, plane.meeting, VISCOELASTIC))
    assert_material(hits[hits.kind == WALL], 0.9)


def test_stages_change_materials_and_the_changes_last(carom):
    text = """box = { size = [12, 12], boundary = "walls" }
        species = [{ name = "glass", count = 25 }, { name = "steel", count = 25, mass = 3 }]
        pair = [{ species = ["glass", "steel"], restitution = 0.8 }]
        wall = [{ side = "x-", restitution = 0.7 }]
        obstacle = [{ shape = "ball", center = [6, 6], radius = 1.5, restitution = 0.6 }]
        [[stage]]
        duration = 20
        [[stage]]
        duration = 20
        set = { "collisions.friction" = 0.3, "wall.0.friction" = 0.5 }
        [[stage]]
        duration = 20
        set = { "pair.0.restitution" = 0.5, "pair.0.friction" = 0, "collisions.wall_tangential_restitution" = 0.4 }"""
    run = Run(carom, LOGGED + text)
    hits = contacts(run)
    first, second, third = (hits[hits.time // 20 == stage] for stage in range(3))
    assert not run.spins[:2].any()
    assert_material(between(run, first, 0, 0))
    assert_material(between(run, first, 0, 1), 0.8)
    assert_material(on(first, WALL, 0), 0.7)
    assert_material(between(run, second, 0, 1), 0.8, beta=0, friction=0.3)
    assert_material(on(second, WALL, 0), 0.7, beta=0, friction=0.5)
    assert_material(on(second, WALL, 1))
    assert_material(on(second, OBSTACLE, 0), 0.6)
    assert_material(between(run, third, 0, 0), beta=0, friction=0.3)
    assert_material(between(run, third, 0, 1), 0.5)
    assert_material(on(third, WALL, 0), 0.7, beta=0.4, friction=0.5)
    assert_material(on(third, WALL, 1), beta=0.4)
    assert_material(on(third, OBSTACLE, 0), 0.6, beta=0.4)
