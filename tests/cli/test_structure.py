"""The analyses of snapshots, against freud, SciPy and NumPy on the same frames."""

import itertools

import freud
import numpy as np
import pytest
from frame_arrays import analysis, frames, run
from scipy.sparse.csgraph import connected_components

EVERY_FRAME = "t_end = 1.5\nmeasure_from = 0\noutput.frame_interval = 0.5\nanalysis.interval = 0.5\n"
SPHERES = EVERY_FRAME + "box = { dimensions = 3, packing_fraction = 0.48 }\nspecies.count = 256\n"
DISKS = EVERY_FRAME + "box.packing_fraction = 0.66\nspecies.count = 224\n"
MIXTURE = EVERY_FRAME + "species = [{ count = 90 }, { count = 30, radius = 0.8, mass = 3 }]\n"


def systems_for_freud(data, dimensions):
    box = freud.box.Box(*data["sides"][:dimensions], is2D=dimensions == 2)
    return [(box, box.wrap(positions)) for positions in data["position"]]


@pytest.mark.parametrize(
    ("box", "axes"),
    [
        ("size = [7, 8, 9]", [0, 1, 2]),
        ("size = [19, 17]", [0, 1]),
        ('size = [9, 6, 8], boundary = ["periodic", "walls", "periodic"]', [0, 2]),
    ],
)
def test_the_structure_factor_averages_every_wave_vector_of_the_box(carom, box, axes):
    _, path = run(carom, MIXTURE + f"box = {{ {box} }}\nanalysis.structure_factor = {{ k_max = 7.5, bins = 25 }}")
    data, found = frames(path), analysis(path, "structure_factor")
    vectors = np.array(list(itertools.product(range(-23, 24) if len(axes) == 2 else range(-11, 12), repeat=len(axes))))
    vectors = vectors * 2 * np.pi / data["sides"][axes]
    lengths = np.linalg.norm(vectors, axis=1)
    vectors, lengths = vectors[(lengths > 0) & (lengths < 7.5)], lengths[(lengths > 0) & (lengths < 7.5)]
    waves = np.exp(1j * data["position"][..., axes] @ vectors.T)
    small, large = (waves[:, data["species"] == kind].sum(axis=1) for kind in (0, 1))

    def binned(values):
        with np.errstate(invalid="ignore"):
            return np.histogram(lengths, 25, (0, 7.5), weights=values)[0] / np.histogram(lengths, 25, (0, 7.5))[0]

    np.testing.assert_allclose(found.value, binned((abs(small + large) ** 2).mean(axis=0)) / 120, rtol=1e-5)
    cross = (small * large.conj()).real.mean(axis=0)
    np.testing.assert_allclose(found.by_species[0, 1], binned(cross) / 120, atol=1e-5)
    np.testing.assert_allclose(found.mean_k, binned(lengths))


def test_the_structure_factor_agrees_with_freud(carom):
    text = SPHERES + "start.placement = 'grow'\nanalysis.structure_factor = { k_max = 12, bins = 12 }"
    _, path = run(carom, text, **{"box.packing_fraction": 0.4, "t_end": 10})
    theirs = freud.diffraction.StaticStructureFactorDirect(12, 12)
    for system in systems_for_freud(frames(path), 3):
        theirs.compute(system, reset=False)
    # freud takes one octant of the vectors: from k = 4 on, at least 1200 terms a bin, which scatter by 3 %.
    np.testing.assert_allclose(analysis(path, "structure_factor").value[4:], theirs.S_k[4:], rtol=0.1)


def test_samples_that_take_turns_at_the_wave_vectors_reach_a_crystals_peaks(carom):
    text = "t_end = 1\nbox = { dimensions = 3, packing_fraction = 0.6 }\nspecies = { count = 108, temperature = 0 }\n"
    text += "analysis.structure_factor = { k_max = 12, bins = 12 }"
    whole = carom.results(text, {"analysis.interval": 1})["analysis/structure_factor/value"]
    parts = carom.results(text, {"analysis.structure_factor.vectors": 200})["analysis/structure_factor/value"]
    assert np.nanmax(whole) > 1
    np.testing.assert_allclose(parts, whole, rtol=0.1, atol=1e-6)


def hcp_positions(cells):
    basis = np.array([[0, 0, 0], [1 / 2, 1 / 2, 0], [1 / 2, 1 / 6, 1 / 2], [0, 2 / 3, 1 / 2]])
    sides = 1.1 * np.array([1, 3**0.5, (8 / 3) ** 0.5])
    sites = (np.array(list(itertools.product(range(cells), repeat=3)))[:, None] + basis).reshape(-1, 3)
    return f"box.size = {(sides * cells).tolist()}\nspecies.positions = {(sites * sides).tolist()}"


@pytest.mark.parametrize(
    ("lattice", "q4", "q6"),
    [
        ("box = { dimensions = 3, packing_fraction = 0.6 }\nstart.cells = [3, 4, 1]", 0.190941, 0.574524),
        (hcp_positions(3), 0.097222, 0.484762),
    ],
)
def test_close_packings_have_steinhardts_values(carom, lattice, q4, q6):
    summary, path = run(carom, f"t_end = 0\nanalysis.order = {{}}\n{lattice}")
    order = analysis(path, "order")
    assert [order.q4[0], order.local_q4[0]] == pytest.approx([q4, q4], abs=1e-6)
    assert [summary[key]["mean"] for key in ("global_order", "local_order")] == pytest.approx([q6, q6], abs=1e-6)
    assert summary["crystal_fraction"]["mean"] == 1


def test_a_triangular_lattice_has_full_order_at_every_distance(carom):
    summary, path = run(carom, "t_end = 0\nbox.packing_fraction = 0.8\nstart.cells = [9, 5]\nanalysis.order = {}")
    assert summary["global_order"]["mean"] == pytest.approx(1, abs=1e-12)
    np.testing.assert_allclose(analysis(path, "order").correlation.dropna("r"), 1)


@pytest.mark.parametrize(
    ("keys", "query"), [("l = 6", {"num_neighbors": 12}), ("l = 8, cutoff = 1.4, solid_bonds = 3", {"r_max": 1.4})]
)
def test_the_order_of_spheres_agrees_with_freud(carom, keys, query):
    _, path = run(carom, SPHERES + f"analysis.order = {{ {keys} }}")
    order, degree = analysis(path, "order"), int(keys[4])
    for frame, system in enumerate(systems_for_freud(frames(path), 3)):
        for value, local, own in (("value", "local", degree), ("q4", "local_q4", 4), ("q6", "local_q6", 6)):
            theirs = freud.order.Steinhardt(own).compute(system, query)
            assert order[value][frame] == pytest.approx(theirs.order, abs=2e-5)
            assert order[local][frame] == pytest.approx(theirs.particle_order.mean(), abs=2e-5)
        solid = freud.order.SolidLiquid(degree, 0.7, 6).compute(system, query).num_connections
        assert order.crystal_fraction[frame] == (solid >= (6 if degree == 6 else 3)).mean()
    assert order.crystal_fraction[-1] < order.crystal_fraction[0]


def test_the_order_of_disks_and_its_correlation_agree_with_freud(carom):
    _, path = run(carom, DISKS + "analysis.order = { r_max = 6, bins = 13 }")
    order, correlation = analysis(path, "order"), freud.density.CorrelationFunction(13, 6)
    for frame, system in enumerate(systems_for_freud(frames(path), 2)):
        psi = freud.order.Hexatic(6).compute(system, {"num_neighbors": 6}).particle_order
        assert order.value[frame] == pytest.approx(abs(psi.mean()), abs=1e-5)
        assert order.local[frame] == pytest.approx(abs(psi).mean(), abs=1e-5)
        correlation.compute(system, psi, reset=False)
    np.testing.assert_allclose(order.correlation[2:], correlation.correlation.real[2:], atol=1e-4)


def test_averages_leave_out_the_lattice_that_a_fluid_starts_from(carom):
    text = "t_end = 400\nbox = { dimensions = 3, packing_fraction = 0.25 }\nspecies.count = 108\nanalysis.order = {}"
    summary, path = run(carom, text)
    assert analysis(path, "order").crystal_fraction[0] == 1
    assert summary["crystal_fraction"]["mean"] < 1e-3


@pytest.mark.parametrize("keys", ["", "range = 1.3", "cutoff = 1.5"])
def test_clusters_are_the_connected_parts(carom, keys):
    _, path = run(carom, MIXTURE + f"box.size = [19, 17]\nanalysis.clusters = {{ {keys} }}")
    data, clusters = frames(path), analysis(path, "clusters")
    reach = 1.5 if "cutoff" in keys else (1.3 if keys else 1.1) * (data["radius"][:, None] + data["radius"])
    counts = np.zeros(121)
    for frame, positions in enumerate(data["position"]):
        offsets = positions[:, None] - positions
        distances = np.linalg.norm(offsets - data["sides"] * np.round(offsets / data["sides"]), axis=-1)
        sizes = np.bincount(connected_components(distances < reach)[1])
        counts += np.bincount(sizes, minlength=121) / 4
        assert [clusters["count"][frame], clusters.largest[frame]] == [len(sizes), sizes.max()]
    np.testing.assert_allclose(clusters.value, counts[1:])
    assert clusters.share.sum() == pytest.approx(1)


@pytest.mark.parametrize(("size", "bins", "times"), [([19, 17], [3, 4], 4), ([7, 8, 9], [2, 3], 2)])
def test_the_field_is_that_of_each_frame(carom, size, bins, times):
    _, path = run(carom, MIXTURE + f"box.size = {size}\nanalysis.field = {{ bins = {bins}, times = {times} }}")
    data, field = frames(path), analysis(path, "field")
    cells = (data["position"][..., :2] / size[:2] * bins).astype(int)
    for row, x, y in itertools.product(range(times), *map(range, bins)):
        count = mass = momentum = heat = 0
        for frame in range(4 // times * row, 4 // times * (row + 1)):
            inside = (cells[frame] == [x, y]).all(axis=1)
            masses, velocities = data["mass"][inside], data["velocity"][frame, inside, : len(size)]
            count, mass, momentum = count + inside.sum(), mass + masses.sum(), momentum + masses @ velocities
            heat += (masses @ (velocities - masses @ velocities / masses.sum()) ** 2).sum()
        assert field.density[row, x, y] == pytest.approx(count * times / 4 * np.prod(bins) / np.prod(size))
        assert field.temperature[row, x, y] == pytest.approx(heat / (len(size) * (count - 4 // times)))
        np.testing.assert_allclose(field.velocity[row, x, y], momentum / mass)
    np.testing.assert_allclose(field.time, data["time"].reshape(times, -1).mean(axis=1))


@pytest.mark.parametrize("keys", ['axis = "y"', "center = [3, 4, 4.5], r_max = 3.5"])
def test_a_profile_has_every_component(carom, keys):
    _, path = run(carom, MIXTURE + f"box.size = [7, 8, 9]\nanalysis.profile = {{ {keys}, bins = 2 }}")
    data, profile = frames(path), analysis(path, "profile")
    if "axis" in keys:
        bins, directions = data["position"][..., 1] // 4, dict(zip("xyz", np.eye(3), strict=True))
    else:
        offsets = data["position"] - [3, 4, 4.5]
        offsets -= data["sides"] * np.round(offsets / data["sides"])
        distances = np.linalg.norm(offsets, axis=-1)
        polar, azimuth = np.arccos(offsets[..., 2] / distances), np.arctan2(offsets[..., 1], offsets[..., 0])
        down = np.stack([np.cos(polar) * np.cos(azimuth), np.cos(polar) * np.sin(azimuth), -np.sin(polar)], -1)
        around = np.stack([-np.sin(azimuth), np.cos(azimuth), 0 * azimuth], -1)
        bins = distances // 1.75
        directions = {"radial": offsets / distances[..., None], "azimuthal": around, "polar": down}
    for name, direction in directions.items():
        speeds, masses = (
            (data["velocity"] * direction).sum(axis=-1)[bins == 1],
            np.tile(data["mass"], (4, 1))[bins == 1],
        )
        flow = np.average(speeds, weights=masses)
        assert profile[f"velocity_{name}"][1] == pytest.approx(flow)
        assert profile[f"temperature_{name}"][1] == pytest.approx((masses * (speeds - flow) ** 2).mean())


def test_a_layer_of_spheres_has_the_order_of_disks(carom):
    text = 't_end = 0\nbox = { size = [20, 1.2, 20], boundary = ["periodic", "walls", "periodic"] }\n'
    summary, path = run(carom, text + "species.count = 120\nanalysis.order = {}")
    box = freud.box.Box.square(20)
    in_plane = box.wrap(frames(path)["position"][0][:, [0, 2, 1]] * [1, 1, 0])
    psi = freud.order.Hexatic(6).compute((box, in_plane), {"num_neighbors": 6}).particle_order
    # Heights can change which neighbour is the sixth nearest.
    assert summary["local_order"]["mean"] == pytest.approx(abs(psi).mean(), abs=0.01)
    assert summary["crystal_fraction"]["mean"] < 0.05
