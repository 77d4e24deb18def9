"""Langevin's thermostat, and what all heat baths do to spin."""

import numpy as np
import pytest
from grain_runs import Run, assert_estimate, dot, in_both_units


def test_langevins_thermostat_sets_the_temperature_and_keeps_the_pressure_and_structure(carom):
    text = """t_end = 70
        measure_from = 10
        box = { dimensions = 3, packing_fraction = 0.3 }
        species.count = 500
        analysis = { interval = 0.15, rdf = { r_max = 3, bins = 15 } }
        output.frame_interval = 0
        """
    bath = Run(carom, text + 'thermostat = { kind = "langevin", temperature = 2.5, rate = 1 }')
    plain = Run(carom, text + "start.temperature = 2.5")
    assert_estimate(bath.summary["mean_temperature"], 2.5, rel=0.025)
    # Kolafa's equation of state.
    assert bath.summary["compressibility"]["mean"] == pytest.approx(3.9843, rel=0.01)
    np.testing.assert_allclose(bath.data["analysis/rdf/value"], plain.data["analysis/rdf/value"], rtol=0.015)


@in_both_units
def test_free_balls_of_any_mass_diffuse_by_einsteins_relation(carom, units):
    rate, temperature, lag = 2 / units.time, 1.5 * units.energy, 2 * units.time
    text = f"""t_end = {40 * units.time}
        box.size = {units.lengths(60, 60, 60)}
        species = [{{ count = 300, {units.grain} }},
                   {{ count = 300, radius = {units.length / 2}, mass = {9 * units.mass} }}]
        start.temperature = {temperature}
        collisions.contact = [[0, 0, 0], [0, 1, 0], [1, 1, 0]]
        thermostat = {{ kind = "langevin", temperature = {temperature}, rate = {rate} }}
        output.frame_interval = {lag / 4}"""
    run = Run(carom, text)
    for species, mass in enumerate([units.mass, 9 * units.mass]):
        velocity = run.frames("velocity")[:, run.species == species]
        steps = np.diff(run.unwrapped[::4, run.species == species], axis=0)
        # Ornstein and Uhlenbeck's displacement. The mean of 18,000 squares has a noise of 1.1 %.
        diffusion = np.mean(steps**2) / (2 * (lag + np.expm1(-rate * lag) / rate))
        assert diffusion / (temperature / (mass * rate)) == pytest.approx(1, rel=0.045)
        assert mass * np.mean(velocity**2) / temperature == pytest.approx(1, rel=0.025)
        # Frames are 1 / rate apart.
        assert dot(velocity[1:], velocity[:-1]).mean() / dot(velocity, velocity).mean() == pytest.approx(
            1 / np.e, abs=0.015
        )
        assert np.mean(velocity**4) / np.mean(velocity**2) ** 2 == pytest.approx(3, abs=0.1)


@pytest.mark.parametrize(
    "bath",
    [
        *(
            f'thermostat = {{ kind = "{kind}", temperature = 4, rate = 2 }}'
            for kind in ("andersen", "rescale", "langevin")
        ),
        'wall = [{ side = "y-", temperature = 4 }, { side = "y+", temperature = 4 }]\ncollisions.wall_friction = 0.5',
    ],
    ids=["andersen", "rescale", "langevin", "thermal walls"],
)
def test_heat_baths_leave_spin_alone(carom, bath):
    text = """t_end = 30
        box = { size = [30, 6], boundary = ["periodic", "walls"] }
        species = [{ count = 50, spin = 1.5 }]
        """
    run = Run(carom, text + bath)
    assert run.summary["temperature"] > 2
    assert (run.spins == [0, 0, 1.5]).all()
