"""Single rough collisions, and single balls on rough surfaces, against closed forms and the conservation laws."""

import numpy as np
import pytest
from grain_runs import (
    OBSTACLE,
    PAIR,
    REDUCED,
    SI,
    SOLID,
    WALL,
    Run,
    assert_material,
    contacts,
    dot,
    in_both_units,
)

INERTIA = [0.5, 0.25, 1.0]
MIXTURE = """t_end = 12
box = {{ dimensions = {dimensions}, packing_fraction = 0.25 }}
species = [{{ count = 100, radius.uniform = [0.3, 0.5], density = 2, inertia = 0.5, spin = {spin} }},
           {{ count = 30, radius = 0.8, mass = 7, inertia = 0.25 }},
           {{ count = 40, radius = 0.4, mass = 0.2, inertia = 1.0 }}]
output = {{ events = true, frame_interval = 0 }}
[collisions]
contact = [[0, 1, 1.0], [1, 2, 1.4]]
restitution = 0.97
tangential_restitution = 0.8
friction = 0.6
elastic_speed = 0
"""


def energies(pairs):
    """The energy of each pair, before its collision and after it."""
    return [
        (dot(velocity, velocity) / pairs.inverse_mass + dot(spin, spin) / pairs.inverse_moment).sum(axis=1) / 2
        for velocity, spin in ((pairs.velocity_before, pairs.spin_before), (pairs.velocity_after, pairs.spin_after))
    ]


@in_both_units
@pytest.mark.parametrize(("friction", "along", "spin"), [(0.1, 0.905, 0.475), (1, 0.8, 1.0)], ids=["slides", "sticks"])
def test_an_oblique_collision_of_equal_spheres(carom, units, friction, along, spin):
    text = f"""t_end = {units.time}
        box.size = {units.lengths(10, 10, 10)}
        start.temperature = 0
        collisions = {{ restitution = 0.9, tangential_restitution = 0.4, friction = {friction} }}
        species = [{{ {units.grain}, positions = [{units.lengths(6.5, 4.5, 5)}], velocity = {units.speeds(-1, 1, 0)} }},
                   {{ {units.grain}, positions = [{units.lengths(5, 5, 5)}] }}]"""
    run = Run(carom, text)
    expected = [[-0.05, along, 0], [-0.95, 1 - along, 0]]
    np.testing.assert_allclose(run.frames("velocity")[-1] / units.speed, expected, rtol=0, atol=1e-12)
    np.testing.assert_allclose(run.frames("angular_velocity")[-1] * units.time, [[0, 0, spin]] * 2, rtol=0, atol=1e-12)
    # Each ball has I = 1/10, and the two have six rotational degrees of freedom.
    assert run.summary["rotational_energy"] / units.energy == pytest.approx(spin**2 / 10)
    assert run.summary["rotational_temperature"] / units.energy == pytest.approx(spin**2 / 30)
    assert run.summary["kinetic_energy"] / units.energy == pytest.approx(np.square(expected).sum() / 2)


@pytest.mark.parametrize("spins", [([0, 0, 0], [0, 0, 0]), ([0, 0, 3], [0, 0, -3]), ([2, 0, 0], [0, 0, 0])])
@pytest.mark.parametrize("material", ["friction = 0.5", "friction = 0", "tangential_restitution = 1"])
def test_surfaces_that_do_not_slip_collide_as_smooth_ones(carom, material, spins):
    text = f"""t_end = 2
        box.size = [10, 10, 10]
        start.temperature = 0
        collisions = {{ restitution = 0.5, {material} }}
        species = [{{ positions = [[3, 5, 5]], velocity = [1, 0, 0], spin = {spins[0]} }},
                   {{ positions = [[5, 5, 5]], spin = {spins[1]} }}]"""
    run = Run(carom, text)
    np.testing.assert_allclose(run.frames("velocity")[-1], [[0.25, 0, 0], [0.75, 0, 0]], rtol=0, atol=1e-14)
    np.testing.assert_allclose(run.spins[-1], spins, rtol=0, atol=1e-14)


def test_a_superball_comes_back_from_under_a_table(carom):
    text = """t_end = 3
        box = { size = [20, 20, 2], boundary = ["periodic", "periodic", "walls"] }
        collisions.wall_tangential_restitution = 1
        species = [{ positions = [[10, 10, 1]], temperature = 0, velocity = [0.6, 0.8, -1] }]
        output.frame_interval = 1"""
    run = Run(carom, text)
    expected = np.outer([1, 3 / 7, -31 / 49, -333 / 343], [0.6, 0.8])
    np.testing.assert_allclose(run.frames("velocity")[:, 0, :2], expected, rtol=1e-13)


@pytest.mark.parametrize(
    ("dimensions", "inertia", "units"), [(2, None, REDUCED), (3, None, REDUCED), (2, 1.0, SI), (3, 2 / 3, SI)]
)
def test_a_sliding_ball_slows_by_coulombs_law_until_it_rolls(carom, dimensions, inertia, units):
    middle = [1] * (dimensions - 2)
    text = f"""t_end = {4 * units.time}
        box.size = {units.lengths(20, *[4] * (dimensions - 1))}
        box.boundary = "walls"
        box.gravity = {[0] * (dimensions - 1) + [-units.gravity]}
        start.temperature = 0
        collisions = {{ wall_restitution = 0.5, wall_friction = 0.2 }}
        output.frame_interval = {units.time / 4}
        [[species]]
        radius = {units.length / 2}
        mass = {units.mass}
        positions = [{units.lengths(1, *middle, 0.5)}]
        velocity = {units.speeds(1, *[0] * (dimensions - 1))}"""
    run = Run(carom, text, {"species.0.inertia": inertia} if inertia else None)
    rolling = 1 / (1 + (inertia or SOLID[dimensions]))
    speed = run.frames("velocity")[:, 0, 0] / units.speed
    # Friction acts once in each of the guard's hops, which are slower than 1/32.
    np.testing.assert_allclose(speed, np.maximum(1 - 0.2 * run.time / units.time, rolling), rtol=0, atol=0.2 / 32)
    # The angular momentum about the floor is kept, so the end is exact.
    assert speed[-1] == pytest.approx(rolling, rel=1e-10)
    axis = [0, 0, -1] if dimensions == 2 else [0, 1, 0]
    np.testing.assert_allclose(run.spins[-1, 0] * units.time / 2, rolling * np.array(axis), rtol=0, atol=1e-10)


@pytest.mark.parametrize(("dimensions", "units"), [(2, REDUCED), (3, SI)])
@pytest.mark.parametrize("steepness", [0.3, 0.95, 1.05, 2.5])
def test_a_ball_rolls_down_a_plane_and_slides_down_a_steep_one(carom, dimensions, units, steepness):
    friction, inertia = 0.15, SOLID[dimensions]
    angle = np.arctan(steepness * friction * (1 + inertia) / inertia)
    sine, cosine, middle = np.sin(angle), np.cos(angle), [0] * (dimensions - 2)
    normal, downhill = np.array([sine, *middle, cosine]), np.array([cosine, *middle, -sine])
    point = np.array([2, *[2] * (dimensions - 2), 30])
    text = f"""t_end = {6 * units.time}
        box.size = {units.lengths(*[40] * dimensions)}
        box.boundary = "walls"
        box.gravity = {[0, *middle, -units.gravity]}
        species = [{{ {units.grain}, temperature = 0, positions = [{units.lengths(*point + normal / 2)}] }}]
        collisions.elastic_speed = {1e-3 * units.speed}
        output.frame_interval = 0
        [[obstacle]]
        shape = "plane"
        point = {units.lengths(*point)}
        normal = {normal.tolist()}
        restitution = 0.5
        friction = {friction}"""
    run = Run(carom, text)
    speed = run.frames("velocity")[-1, 0, :dimensions] @ downhill / units.speed
    rim = np.linalg.norm(run.spins[-1, 0]) * units.time / 2
    grip = sine * inertia / (1 + inertia) if steepness < 1 else friction * cosine
    # The last hop, which takes 1/3000 of the time or a little more, has not had its friction yet.
    assert [speed, rim] == pytest.approx([6 * (sine - grip), 6 * grip / inertia], rel=1e-3)


@pytest.mark.parametrize(("dimensions", "spin"), [(2, 3.0), (3, [1.0, -2.0, 3.0])])
def test_random_collisions_keep_momentum_and_angular_momentum_and_gain_no_energy(carom, dimensions, spin):
    run = Run(carom, MIXTURE.format(dimensions=dimensions, spin=spin))
    hits = contacts(run, INERTIA)
    assert len(hits) > 1000
    momentum = (hits.velocity_after - hits.velocity_before) / hits.inverse_mass[..., None]
    assert abs(momentum.sum(axis=1)).max() < 1e-13 * abs(momentum).max()

    # The impulse acts at the point of contact, so each ball keeps its own angular momentum about that point.
    centre = (hits.arm * [1, -1])[..., None] * hits.normal[:, None]
    turning = (hits.spin_after - hits.spin_before) / hits.inverse_moment[..., None]
    assert abs(turning + np.cross(centre, momentum)).max() < 1e-11 * abs(turning).max()

    before, after = energies(hits)
    assert (after <= before * (1 + 1e-14)).all()
    total = run.observable("kinetic_energy") + run.observable("rotational_energy")
    assert total[-1] - total[0] == pytest.approx((after - before).sum(), rel=1e-10)
    np.testing.assert_allclose(run.observable("total_energy"), total, rtol=1e-13)
    assert 0.1 < assert_material(hits, 0.97, beta=0.8, friction=0.6).mean() < 0.9


@pytest.mark.parametrize("dimensions", [2, 3])
def test_random_hits_on_walls_and_obstacles_follow_waltons_rule_under_gravity(carom, dimensions):
    middle = "4, " * (dimensions - 2)
    segment = '{ shape = "segment", from = [2, 9], to = [5, 10] },' if dimensions == 2 else ""
    text = f"""t_end = 30
        box.size = [12, {"8, " * (dimensions - 2)}12]
        box.boundary = "walls"
        box.gravity = {[0] * (dimensions - 1) + [-0.1]}
        species = [{{ count = 20, radius.uniform = [0.3, 0.5], density = 2, inertia = 0.3 }},
                   {{ count = 10, inertia = 0.9 }}]
        start.temperature = 4
        obstacle = [{segment} {{ shape = "ball", center = [7, {middle}5], radius = 2 }},
                    {{ shape = "plane", point = [0, {middle}3], normal = {[1] + [0] * (dimensions - 2) + [1]} }}]
        output = {{ events = true, frame_interval = 0 }}
        [collisions]
        wall_restitution = 0.95
        wall_tangential_restitution = 0.7
        wall_friction = 0.4
        elastic_speed = 0"""
    hits = contacts(Run(carom, text), [0.3, 0.9], gravity=-0.1 * np.eye(3)[dimensions - 1])
    assert_material(hits[hits.kind == PAIR])
    for kind in (WALL, OBSTACLE):
        assert 0.1 < assert_material(hits[hits.kind == kind], 0.95, beta=0.7, friction=0.4).mean() < 0.9
    assert len(set(hits.partner[hits.kind == OBSTACLE])) == 5 - dimensions


def test_the_guard_keeps_the_friction_of_slow_collisions_and_adds_no_energy(carom):
    settings = {"collisions.restitution": 0.6, "collisions.elastic_speed": 0.4}
    hits = contacts(Run(carom, MIXTURE.format(dimensions=2, spin=3.0), settings), INERTIA)
    before, after = energies(hits)
    assert (after <= before * (1 + 1e-14)).all()
    fast, slow = hits[hits.meeting > 0.4], hits[hits.meeting < 0.4]
    assert_material(fast, np.maximum(0.4 / fast.meeting, 0.6), beta=0.8, friction=0.6, least=100)
    # What friction takes from a slower impact may go into its normal speed, up to the elastic speed.
    assert len(slow) > 100
    assert (slow.parting > slow.meeting - 1e-12).all()
    assert (slow.parting < 0.4 + 1e-12).all()
    assert (slow.spin_after != slow.spin_before)[..., 2].all()
