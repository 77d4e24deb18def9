"""Gases of rough balls: equipartition, the conservation of energy, cooling, and the pressure tensor."""

import numpy as np
import pytest
from grain_runs import Run, assert_estimate, contacts, dot

PERFECTLY_ROUGH = "collisions = { tangential_restitution = 1, wall_tangential_restitution = 1 }\n"


# The values of Z are those of smooth balls: Kolafa and Rottner's for disks, and Kolafa's equation for spheres.
@pytest.mark.parametrize(
    ("dimensions", "packing", "share", "compressibility"), [(2, 0.5, 2 / 3, 4.1064), (3, 0.3, 1 / 2, 3.9843)]
)
def test_perfectly_rough_balls_share_their_energy_with_spin_and_keep_the_smooth_pressure(
    carom, dimensions, packing, share, compressibility
):
    text = f"""t_end = 100
        measure_from = 10
        box = {{ dimensions = {dimensions}, packing_fraction = {packing} }}
        species.count = 1000
        output = {{ frame_interval = 0.25, fields = [] }}
        """
    run = Run(carom, text + PERFECTLY_ROUGH)
    rotational = run.observable("rotational_temperature")
    assert rotational[0] == 0
    assert_estimate(run.summary["mean_temperature"], share, rel=0.01)
    assert rotational[run.time > 10].mean() == pytest.approx(share, rel=0.015)
    assert_estimate(run.summary["compressibility"], compressibility, rel=0.01)


def test_every_species_of_a_mixture_gets_the_same_temperature_of_spin(carom):
    text = """t_end = 150
        box = { dimensions = 3, packing_fraction = 0.3 }
        species = [{ count = 150, inertia = 0.2 }, { count = 150, radius = 0.7, mass = 4, inertia = 0.6666 }]
        output.frame_interval = 0.5
        """
    run = Run(carom, text + PERFECTLY_ROUGH)
    each = run.moments([0.2, 0.6666]) * dot(run.spins, run.spins) / 3
    np.testing.assert_allclose(run.observable("rotational_temperature"), each.mean(axis=1), rtol=1e-12)
    # Each species has 450 degrees of freedom in about 150 independent frames, so the noise is 0.5 %.
    for species in (0, 1):
        assert each[run.time > 15][:, run.species == species].mean() == pytest.approx(0.5, rel=0.025)


@pytest.mark.parametrize(
    "text",
    [
        "t_end = 2000\nbox = { dimensions = 3, packing_fraction = 0.5 }\nspecies.count = 500\n",
        # With numbers that are not round, an error of rounding that is the same in every hit on a wall would add up.
        """t_end = 2.2e6
        box = { size = [2.6, 2.6], boundary = "walls" }
        species = [{ count = 3, radius = 0.43, mass = 1.7, inertia = 0.37 }]
        """,
    ],
    ids=["500 spheres", "three disks between rough walls"],
)
def test_perfectly_rough_balls_keep_their_energy_through_ten_million_collisions(carom, text):
    run = Run(carom, text + PERFECTLY_ROUGH + "output.frame_interval = 0")
    assert run.summary["collisions"] + run.summary["wall_collisions"] > 1e7
    velocity, moments = run.frames("velocity"), run.moments([0.37] if run.count == 3 else None)
    start, end = dot(velocity, velocity) @ run.mass + dot(run.spins, run.spins) @ moments
    assert run.summary["rotational_energy"] > 0
    assert abs(end / start - 1) < 1e-10
    assert abs(run.summary["energy_drift"]) < 1e-10


# The ratios are from Monte Carlo solutions of Boltzmann's equation. The boxes are under ten free paths wide, which is
# too small for vortices and clusters to form.
@pytest.mark.parametrize(
    ("dimensions", "packing", "beta", "ratio", "t_end", "seeds"),
    [(3, 0.03, 0.9, 1.078, 1e9, 1), (3, 0.03, 0.5, 0.850, 1e15, 1), (2, 0.004, 0.5, 0.774, 1e15, 3)],
)
def test_the_ratio_of_the_temperatures_of_a_cooling_gas(carom, dimensions, packing, beta, ratio, t_end, seeds):
    text = f"""t_end = {t_end}
        box = {{ dimensions = {dimensions}, packing_fraction = {packing} }}
        species.count = 1000
        collisions = {{ restitution = 0.9, tangential_restitution = {beta} }}
        output = {{ log_frames = {{ first = 1e3, count = 200 }}, fields = [] }}"""
    runs = [Run(carom, text, {"seed": seed + 1}) for seed in range(seeds)]
    ratios = [(run.observable("rotational_temperature") / run.observable("temperature"))[1:] for run in runs]
    assert np.mean(ratios) == pytest.approx(ratio, rel=0.02)


@pytest.mark.parametrize(("dimensions", "spin"), [(2, 8.0), (3, [4.0, -6.0, 8.0])])
def test_the_pressure_tensor_of_a_spinning_gas_is_the_asymmetric_one_of_the_event_log(carom, dimensions, spin):
    text = f"""t_end = 3
        measure_from = 0
        box = {{ dimensions = {dimensions}, packing_fraction = 0.3 }}
        species = [{{ count = 150, spin = {spin} }}, {{ count = 50, radius = 0.7, mass = 3 }}]
        collisions = {{ restitution = 0.9, friction = 0.5, tangential_restitution = 0.5 }}
        output = {{ events = true, frame_interval = 0 }}"""
    run = Run(carom, text)
    hits, velocity = contacts(run), run.frames("velocity")[0]

    def kinetic(velocity, weight):
        return np.einsum("n,ni,nj->ij", weight.ravel(), velocity.reshape(-1, 3), velocity.reshape(-1, 3))

    # Each collision changes the sum of m v v for the rest of the run.
    weight = (3 - hits.time[:, None]) / hits.inverse_mass
    carried = kinetic(velocity, 3 * run.mass) + kinetic(hits.velocity_after, weight)
    carried -= kinetic(hits.velocity_before, weight)
    # The row is the momentum's axis, and the column that of its flux. The centre of mass takes one ball's freedoms.
    expected = (carried * 200 / 199 + hits.impulse.T @ hits.separation)[:dimensions, :dimensions] / (3 * run.volume)
    twist = expected - expected.T
    assert abs(twist[0, 1]) > 0.02 * expected[0, 0]

    tensor = np.array(run.summary["pressure_tensor"]["mean"])
    np.testing.assert_allclose(tensor - tensor.T, twist, rtol=1e-9)
    assert run.summary["pressure"]["mean"] == pytest.approx(expected.trace() / dimensions, rel=1e-10)
    for row, column in np.ndindex(dimensions, dimensions):
        name = f"pressure_{'xyz'[row]}{'xyz'[column]}"
        assert run.observable(name)[-1] == pytest.approx(expected[row, column], rel=1e-8), name
