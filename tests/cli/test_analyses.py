"""Analyses, tracks and event logs, each against the same quantity worked out from the frames with NumPy."""

import h5py
import numpy as np
import pytest
import xarray as xr
from frame_arrays import analysis, frames, run

MIXTURE = """
t_end = 16
measure_from = 0
box = { size = [22, 18], boundary = "periodic" }
species = [{ name = "light", count = 90 }, { name = "heavy", count = 20, radius = 0.9, mass = 5 }]
output.frame_interval = 0.25
[analysis]
interval = 0.25
rdf = { r_max = 6, bins = 30 }
msd = {}
speeds = { bins = 16 }
profile = { axis = "x", bins = 11 }
"""


def test_rdf_counts_every_pair(carom):
    _, path = run(carom, MIXTURE)
    data, rdf = frames(path), analysis(path, "rdf")
    offsets = data["position"][:, :, None] - data["position"][:, None]
    distances = np.linalg.norm(offsets - data["sides"] * np.round(offsets / data["sides"]), axis=-1)
    edges = np.linspace(0, 6, 31)

    def expected(first, second):
        pairs = first[:, None] & second[None] & ~np.eye(110, dtype=bool)
        counts = np.histogram(distances[:, pairs], edges)[0]
        return counts / (65 * pairs.sum() * np.pi * np.diff(edges**2) / (22 * 18))

    heavy = data["species"] == 1
    np.testing.assert_allclose(rdf.r, edges[1:] - 0.1)
    np.testing.assert_allclose(rdf.value, expected(heavy | ~heavy, heavy | ~heavy))
    np.testing.assert_allclose(rdf.by_species[0, 1], expected(~heavy, heavy))
    np.testing.assert_allclose(rdf.by_species[1, 1], expected(heavy, heavy))


@pytest.mark.parametrize("size", [[30, 12], [14, 12, 5]])
def test_rdf_of_an_ideal_gas_between_walls_is_one(carom, size):
    text = f"""
        t_end = 4000
        box = {{ size = {size}, boundary = "walls" }}
        species = [{{ count = 200, radius = 1e-3 }}]
        analysis.rdf = {{ r_max = 10, bins = 10, interval = 10 }}"""
    np.testing.assert_allclose(analysis(run(carom, text)[1], "rdf").value, 1, rtol=0.02)


def test_msd_is_that_of_the_unwrapped_frames_without_the_drift(carom):
    _, path = run(carom, MIXTURE, **{"species.0.velocity": "[3, 1]", "species.1.velocity": "[3, 1]"})
    data, msd = frames(path), analysis(path, "msd")
    places = data["unwrapped"] - np.average(data["unwrapped"], axis=1, weights=data["mass"])[:, None]
    assert list(msd.time * 4) == [*range(1, 9), 10, 12, 14, 16, 20, 24, 28, 32, 40, 48, 56, 64]
    for index, lag in enumerate((msd.time.values * 4).astype(int)):
        origins = np.arange(0, 65 - lag, max(8, 2 ** int(np.ceil(np.log2(lag)))))
        squares = ((places[origins + lag] - places[origins]) ** 2).sum(axis=-1)
        assert msd.origins[index] == len(origins)
        assert msd.value[index] == pytest.approx(squares.mean())
        assert msd.by_species[1, index] == pytest.approx(squares[:, 90:].mean())


def test_speeds_widen_their_range_and_lose_no_particle(carom):
    heating = {"thermostat.temperature": 50, "thermostat.rate": 0.2}
    _, path = run(carom, MIXTURE, **heating)
    data, speeds = frames(path), analysis(path, "speeds")
    sizes = np.linalg.norm(data["velocity"], axis=-1)
    edges = np.linspace(0, 32 * speeds.speed.values[0], 17)
    assert 4 * sizes[0].max() < sizes.max() < edges[-1] <= 2 * sizes.max()
    np.testing.assert_allclose(speeds.value, np.histogram(sizes, edges, density=True)[0])
    np.testing.assert_allclose(speeds.by_species[1], np.histogram(sizes[:, 90:], edges, density=True)[0])
    assert speeds.temperature_by_species[1] == pytest.approx(5 * (sizes[:, 90:] ** 2).mean() / 2)


@pytest.mark.parametrize("radial", [False, True])
def test_profiles_bin_density_flow_and_temperature(carom, radial):
    _, path = run(carom, MIXTURE, **({"analysis.profile.center": "[2, 9]"} if radial else {}))
    data, profile = frames(path), analysis(path, "profile")
    edges = np.linspace(0, 9 if radial else 22, 12)
    offsets = data["position"] - [2, 9, 0]
    offsets -= data["sides"] * np.round(offsets / data["sides"])
    places = np.linalg.norm(offsets, axis=-1) if radial else data["position"][..., 0]
    flows = ((offsets * data["velocity"]).sum(axis=-1) / places)[..., None] if radial else data["velocity"]
    masses = np.broadcast_to(data["mass"], places.shape)
    areas = np.pi * np.diff(edges**2) if radial else np.full(11, 2 * 18)
    for index in range(11):
        inside = (places >= edges[index]) & (places < edges[index + 1])
        flow = np.average(flows[inside], axis=0, weights=masses[inside])
        heat = (masses[inside] * ((data["velocity"][inside] ** 2).sum(axis=-1) - flow @ flow)).mean() / 2
        assert profile.density[index] == pytest.approx(inside.sum() / 65 / areas[index])
        assert profile.density_by_species[1, index] == pytest.approx(inside[:, 90:].sum() / 65 / areas[index])
        assert profile.velocity[index] == pytest.approx(flow[0])
        assert profile.temperature[index] == pytest.approx(heat)


def test_analyses_tracks_and_events_change_no_bit_and_threads_change_none_of_theirs(carom):
    large = {"box.size": "[240, 195]", "species.0.count": 11000, "species.1.count": 2000, "t_end": 2}
    extras = {**large, "output.events": "true", "output.track.species": "heavy"}
    runs = [run(carom, MIXTURE, *options, **extras) for options in (["--threads", 3], ["--engine", "reference"])]
    plain, _ = run(carom, MIXTURE[: MIXTURE.index("[analysis]")], **large)
    assert runs[0][0]["state_hash"] == runs[1][0]["state_hash"] == plain["state_hash"]
    assert runs[0][0]["pressure"] == plain["pressure"]
    for group in ("analysis/rdf", "analysis/msd", "analysis/speeds", "analysis/profile", "events"):
        xr.testing.assert_identical(*(xr.load_dataset(path, group=group, engine="h5netcdf") for _, path in runs))


def test_ensembles_hold_each_members_analyses_and_their_statistics(carom):
    summary, path = run(carom, MIXTURE + "[ensemble]\nreplicas = 3\nmember_files = true\ngrid.t_end = [2, 8]")
    members = xr.load_dataset(path, engine="h5netcdf")
    assert members.rdf_by_species.dims == ("t_end", "replica", "species", "other_species", "rdf_bin")
    last = carom.folder / f"{summary['output']}.members" / "000005.h5md"
    np.testing.assert_array_equal(members.rdf_by_species[1, 2], analysis(last, "rdf").by_species)
    np.testing.assert_array_equal(members.msd_time[1, 2], analysis(last, "msd").time)
    assert members.msd_by_species[0].count("msd_bin").values.tolist() == [[8, 8]] * 3
    statistics = xr.load_dataset(path, group="statistics", engine="h5netcdf")
    np.testing.assert_allclose(statistics.speeds_by_species_mean, members.speeds_by_species.mean("replica"))


def test_tracks_and_log_spaced_frames(carom):
    settings = {
        "output.log_frames": "{ first = 0.125, count = 8 }",
        "output.track": '{ species = "heavy", interval = 0.125 }',
    }
    _, path = run(carom, MIXTURE, **settings)
    data = frames(path)
    assert list(data["time"]) == [0, 0.125, 0.25, 0.5, 1, 2, 4, 8, 16]
    with h5py.File(path) as file:
        track = file["timeseries/track"]
        assert list(track["id"]) == list(range(90, 110))
        np.testing.assert_array_equal(track["time"], np.arange(129) / 8)
        np.testing.assert_array_equal(track["value"][:][(data["time"] * 8).astype(int)], data["unwrapped"][:, 90:])
        assert file["parameters/track_committed"][()] == 129


def test_the_trajectory_can_be_rebuilt_from_the_event_log(carom):
    text = """
        box = { size = [20, 20], boundary = ["periodic", "walls"], gravity = [0, -1] }
        species = [{ count = 100, radius = { uniform = [0.3, 0.5] } }]
        collisions.restitution = 0.9
        thermostat = { kind = "andersen", rate = 0.3 }
        wall = [{ side = "y-", amplitude = 0.2, frequency = 0.7 }, { side = "y+", temperature = 2 }]
        obstacle = [{ shape = "ball", center = [0, 8], radius = 2 }, { shape = "segment", from = [6, 5], to = [12, 7] }]
        output = { events = true, frame_interval = 0.7 }
        [[stage]]
        duration = 10
        [[stage]]
        duration = 10
        set = { "box.gravity" = [0, 0.5], "thermostat.kind" = "rescale" }
        [[stage]]
        growth_rate = 0.05
        until.packing_fraction = 0.2"""
    summary, path = run(carom, text)
    data = frames(path)
    events = xr.load_dataset(path, group="events", engine="h5netcdf")
    events = {name: events[name].values for name in events.data_vars}
    counts = np.bincount(events["kind"])
    assert counts.min() > 10
    assert (counts[0], counts[1] + counts[2]) == (summary["collisions"], summary["wall_collisions"])
    assert np.all(np.diff(events["time"]) >= 0)

    position, velocity, now, done = data["unwrapped"][0].copy(), data["velocity"][0].copy(), 0, 0

    def fly_to(time):
        nonlocal position, velocity, now
        gravity = np.array([0, -1 if time <= 10 else 0.5, 0])
        position = position + velocity * (time - now) + gravity * (time - now) ** 2 / 2
        velocity, now = velocity + gravity * (time - now), time

    for frame, time in enumerate(data["time"]):
        while done < len(events["time"]) and events["time"][done] < time:
            fly_to(events["time"][done])
            for who, prefix in [("particle", ""), ("partner", "partner_")][: 2 if events["kind"][done] == 0 else 1]:
                assert position[events[who][done]] == pytest.approx(events[f"{prefix}position"][done], abs=1e-8)
                velocity[events[who][done]] = events[f"{prefix}velocity"][done]
            done += 1
        fly_to(time)
        np.testing.assert_allclose(position, data["unwrapped"][frame], atol=1e-8)
