"""The exact tallies, against the same integrals worked out from the event log."""

import re

import h5py
import numpy as np
import pytest
from frame_arrays import analysis, frames, run

LOGGED = """t_end = 6
measure_from = 0
output = { frame_interval = 1.5, events = true }
species = [{ count = 100, velocity = DRIFT }, { count = 20, radius = 0.7, mass = 3 }]
"""
KINDS = {"pair": 0, "wall": 1, "obstacle": 2}


def replay(path, gravity, times):
    """The integrals of stress, virial and energy flux up to each of the `times`, and all changes of velocity."""
    data = frames(path)
    with h5py.File(path) as file:
        log = {name: values[: file["parameters/events_committed"][()]] for name, values in file["events"].items()}
    masses, velocities, since = data["mass"], data["velocity"][0].copy(), np.zeros(len(data["mass"]))
    kinetic, virial, energy, totals, changes = np.zeros((3, 3)), np.zeros((3, 3)), np.zeros(3), [], []

    def flown(ball, time):
        """By Simpson's rule, which is exact for a falling ball's m v v."""
        span = time - since[ball]
        points = [velocities[ball] + gravity * span * share for share in (0, 0.5, 0.5, 0.5, 0.5, 1)]
        carried = masses[ball] * span * sum(np.outer(point, point) for point in points) / 6
        return carried, np.trace(carried) / 2 * velocities[ball]

    for row, time in enumerate([*log["time"], np.inf]):
        while len(totals) < len(times) and times[len(totals)] <= time:
            under_way = [flown(ball, times[len(totals)]) for ball in range(len(masses))]
            momenta, energies = map(sum, zip(*under_way, strict=True))
            totals.append((kinetic + momenta + virial, virial, energy + energies))
        if time == np.inf:
            return [np.array(part) for part in zip(*totals, strict=True)], changes
        ball, kind, partner = log["particle"][row], log["kind"][row], log["partner"][row]
        before, after = velocities[ball] + gravity * (time - since[ball]), log["velocity"][row]
        impulse, heat = masses[ball] * (after - before), masses[ball] * (after @ after - before @ before) / 2
        changes.append((time, kind, partner, impulse, heat))
        ends = [(ball, after)]
        if kind == KINDS["pair"]:
            offset = log["position"][row] - log["partner_position"][row]
            offset -= data["sides"] * np.round(offset / data["sides"])
            virial, energy = virial + np.outer(offset, impulse), energy + offset * heat
            ends.append((partner, log["partner_velocity"][row]))
        for own, velocity in ends:
            more = flown(own, time)
            kinetic, energy = kinetic + more[0], energy + more[1]
            velocities[own], since[own] = velocity, time


def observables(path):
    with h5py.File(path) as file:
        return {name: group["value"][:] for name, group in file["observables"].items()}


def test_frames_hold_the_pressure_of_a_drifting_fluid(carom):
    text = LOGGED.replace("DRIFT", "[2, 1, 0]") + "box.size = [7, 8, 7.5]"
    summary, path = run(carom, text)
    data, seen = frames(path), observables(path)
    (stress, virial, _), changes = replay(path, np.zeros(3), data["time"])
    drift = data["mass"] @ data["velocity"][0] / data["mass"].sum()
    about_drift = np.diff(stress - virial, axis=0) / 1.5 - data["mass"].sum() * np.outer(drift, drift)
    # The drift takes one particle's freedoms, which the kinetic part makes up for.
    expected = (about_drift * 120 / 119 + np.diff(virial, axis=0) / 1.5) / 420
    for name in ("xx", "yy", "zz", "xy", "xz", "yz"):
        row, column = ("xyz".index(letter) for letter in name)
        np.testing.assert_allclose(seen[f"pressure_{name}"][1:], expected[:, row, column], rtol=1e-8)
    np.testing.assert_allclose(seen["pressure"][1:], np.trace(expected, axis1=1, axis2=2) / 3, rtol=1e-10)
    assert np.isnan(seen["pressure"][0])
    assert seen["pressure"][1:].mean() == pytest.approx(summary["pressure"]["mean"], rel=1e-10)
    assert len(changes) > 1000


def test_frames_and_the_summary_hold_what_walls_and_obstacles_exchange(carom):
    text = LOGGED.replace("DRIFT", "[0, 0]")
    text += """box = { size = [20, 22], boundary = "walls", gravity = [0, -0.5] }
    collisions.wall_restitution = 0.9
    thermostat = { kind = "rescale", rate = 0.9 }
    wall = [{ side = "y-", temperature = 3 }]
    obstacle = [{ shape = "ball", center = [6, 6], radius = 2 }, { shape = "segment", from = [11, 5], to = [17, 8] }]"""
    summary, path = run(carom, text)
    times, seen = frames(path)["time"], observables(path)
    (stress, _, _), changes = replay(path, np.array([0, -0.5, 0]), times)
    open_area = 20 * 22 - np.pi * 2**2
    expected = np.diff(stress, axis=0) / (1.5 * open_area)
    for name, row, column in (("xx", 0, 0), ("xy", 0, 1), ("yy", 1, 1)):
        np.testing.assert_allclose(seen[f"pressure_{name}"][1:], expected[:, row, column], rtol=1e-8)

    when, kinds, partners, impulses, heats = map(np.array, zip(*changes, strict=True))
    for wall, name in enumerate(("x_min", "x_max", "y_min", "y_max")):
        hits = (kinds == KINDS["wall"]) & (partners == wall)
        force = np.histogram(when[hits], times, weights=abs(impulses[hits, wall // 2]))[0] / 1.5
        np.testing.assert_allclose(seen[f"wall_{name}_force"][1:], force, atol=1e-10)
        heat = np.histogram(when[hits], times, weights=heats[hits])[0] / 1.5
        np.testing.assert_allclose(seen[f"wall_{name}_heat"][1:], heat, atol=1e-10)
        assert summary["heat_by_wall"][name[0] + "-+"[wall % 2]]["mean"] == pytest.approx(heat.mean())
    assert summary["heat_by_wall"]["y-"]["mean"] > 0 > summary["heat_by_wall"]["x+"]["mean"]
    for obstacle, force in enumerate(summary["force_by_obstacle"]):
        hits = (kinds == KINDS["obstacle"]) & (partners == obstacle)
        assert hits.sum() > 5
        np.testing.assert_allclose(force["mean"], -impulses[hits, :2].sum(axis=0) / 6)


def test_a_container_of_segments_bears_the_pressure_of_a_box(carom):
    text = 't_end = 400\nbox.boundary = "walls"\nspecies = { count = 30, region = { from = [2, 2], to = [12, 12] } }\n'
    corners = [[2, 2], [12, 2], [12, 12], [2, 12]]
    for start, end in zip(corners, corners[1:] + corners[:1], strict=True):
        text += f'[[obstacle]]\nshape = "segment"\nfrom = {start}\nto = {end}\n'
    inside = carom.summary(text, {"box.size": [14, 14]})
    plain = carom.summary('t_end = 400\nbox = { size = [10, 10], boundary = "walls" }\nspecies.count = 30', {"seed": 2})
    assert inside["wall_pressure"] is None
    right = inside["force_by_obstacle"][1]
    error = np.hypot(right["error"][0] / 10, plain["wall_pressure"]["error"])
    assert error < 0.02
    assert right["mean"] == pytest.approx([10 * plain["wall_pressure"]["mean"], 0], abs=40 * error)
    shown = carom("info", inside["output"]).stdout
    (printed,) = re.findall(r"obstacle 1 +bears \[([\d.]+)", shown)
    assert float(printed) == pytest.approx(right["mean"][0], abs=right["error"][0])


def test_the_helfand_curves_are_those_of_the_event_log(carom):
    text = LOGGED.replace(", velocity = DRIFT }, { count = 20, radius = 0.7, mass = 3", "")
    summary, path = run(carom, text + "box.size = [6, 6, 6]\nanalysis.transport.interval = 0.25")
    (stress, _, energy), _ = replay(path, np.zeros(3), np.arange(25) * 0.25)
    curves, trace = analysis(path, "transport"), np.trace(stress, axis1=1, axis2=2) / 3
    traceless = stress - trace[:, None, None] * np.eye(3)
    for index, lag in enumerate((1, 2, 3, 4)):

        def variance(integral, lag=lag):
            return (integral[lag:] - integral[:-lag]).var(axis=0).sum() / (1 - lag / 25) / (2 * 216)

        assert curves.shear[index] == pytest.approx(variance(traceless) / 10)
        assert curves.bulk[index] == pytest.approx(variance(trace))
        assert curves.heat[index] == pytest.approx(variance(energy) / 3)
    assert summary["viscosity"] is None
    assert any("no viscosity" in note for note in summary["notes"])


@pytest.mark.parametrize(("layers", "listed"), [(16, 4096), (17, 0)])
def test_the_summary_has_room_for_the_forces_on_as_many_obstacles_as_are_measured(carom, layers, listed):
    text = """t_end = 60
        box.size = [16, 16, 17]
        species = { count = 200, radius = 0.1 }
        obstacle = { shape = "ball", center = [0.5, 0.5, 0.5], radius = 0.3 }"""
    repeat = {"obstacle.0.repeat.count": [16, 16, layers], "obstacle.0.repeat.step": [1, 1, 1]}
    summary = carom.summary(text, repeat)
    assert len(carom.json("info", summary["output"])["force_by_obstacle"] or []) == listed
