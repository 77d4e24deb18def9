"""That every analysis of a run or an ensemble reaches `carom.load`, `carom.plot` and `carom export` unchanged."""

import itertools

import h5py
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from cases import AWKWARD_NAMES, GAS, command
from PIL import Image

import carom
from carom import plot

# These runs are too short for many figures, and say so.
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

CURVES = {
    "rdf": ("r", "value"),
    "structure_factor": ("k", "value"),
    "speeds": ("speed", "value"),
    "profile": ("position", "packing_fraction"),
    "order": ("time", "value"),
    "scattering": ("time", "value"),
    "vacf": ("time", "value"),
    "transport": ("time", "shear"),
    "clusters": ("size", "value"),
    "msd": ("time", "value"),
}
ANALYSES = {name: {} for name in [*CURVES, "contacts"]} | {
    "interval": 0.5,
    "field": {"bins": 3},
    "structure_factor": {"k_max": 8, "bins": 10},
}
PHI = "box.packing_fraction"


def mixture(dimensions):
    species = [{"name": name, "count": 40, "radius": r} for name, r in zip(AWKWARD_NAMES, (0.5, 0.4), strict=True)]
    box = {"dimensions": dimensions, "packing_fraction": 0.3}
    return {"t_end": 6, "measure_from": 0, "box": box, "species": species, "analysis": ANALYSES}


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")


@pytest.fixture(scope="module", params=[2, 3])
def run(request, tmp_path_factory):
    return carom.run(mixture(request.param), tmp_path_factory.mktemp("run") / "run.h5md")


@pytest.fixture(scope="module")
def ensemble(tmp_path_factory):
    """Its shorter members leave padding along the axes of time."""
    members = {"replicas": 2, "grid": {PHI: [0.2, 0.4], "t_end": [3, 6]}, "member_files": True}
    return carom.run(mixture(2) | {"ensemble": members}, tmp_path_factory.mktemp("ensemble") / "ensemble.h5")


@pytest.fixture(scope="module")
def packing(tmp_path_factory):
    """It is jammed between walls along y, and measured in its first stage."""
    scenario = {
        "box": {"packing_fraction": 0.3, "boundary": ["periodic", "walls"]},
        "species": [{"count": 20}, {"count": 20, "radius": 0.7}],
        "stage": [
            {"growth_rate": 0.01, "until": {"compressibility": 1e7}, "set": {"analysis.order.l": 4}},
            {"growth_rate": -0.1, "duration": 1},
        ],
        "analysis": {"contacts": {"stage": 0}, "speeds": {"stage": [0, 1]}},
    }
    return carom.run(scenario, tmp_path_factory.mktemp("packing") / "packing.h5md")


def exported(path, table):
    command("export", path, "--table", table, "-o", "table.csv", "--force")
    return pd.read_csv("table.csv")


def assert_shows(ax, line, across, up):
    across, up = np.asarray(across), np.asarray(up)
    shown = np.isfinite(across) & ((across > 0) | (ax.get_xscale() != "log")) & ((up > 0) | (ax.get_yscale() != "log"))
    assert np.isfinite(up[shown]).any()
    np.testing.assert_array_equal(ax.lines[line].get_xydata(), np.stack([across, up], axis=1)[shown])


def plot_of(name):
    return plot.displacement if name == "msd" else getattr(plot, name)


def test_a_run_loads_plots_and_exports_the_stored_curves(run):
    with h5py.File(run.path) as file:
        for name, (axis, array) in CURVES.items():
            across, up = (file[f"analysis/{name}/{one}"][:] for one in (axis, array))
            np.testing.assert_array_equal(getattr(run, name)[array], up[np.isfinite(across)])
            np.testing.assert_array_equal(exported(run.path, name)[array], up[np.isfinite(across)])
            assert_shows(plot_of(name)(run), 0, across, up)
    assert_shows(plot.order(run, "correlation"), 0, *exported(run.path, "order_r")[["r", "correlation"]].T.to_numpy())
    assert_shows(
        plot.clusters(run, "largest"), 0, *exported(run.path, "clusters_time")[["time", "largest"]].T.to_numpy()
    )


def test_species_have_their_own_curves(run):
    assert_shows(
        plot.structure_factor(run, by_species=True),
        1,
        *map(np.asarray, (run.structure_factor["k"], run.structure_factor["by_species"][0, 1])),
    )
    ax = plot.scattering(run, "alpha2", by_species=True)
    assert_shows(ax, 1, run.scattering["time"], run.scattering["alpha2_by_species"][1])
    assert [line.get_label() for line in ax.lines] == AWKWARD_NAMES
    ax.figure.savefig("figure.png")
    ax = plot.profile(run, "temperature_x", by_species=True)
    assert_shows(ax, 0, run.profile["position"], run.profile["temperature_x_by_species"][0])


def test_a_field_is_a_map_at_the_nearest_time(run):
    now = run.field.isel(time=3)
    density, velocity = now["density"], now["velocity"]
    if run.dimensions == 3:
        velocity = (velocity * density).sum("y") / density.sum("y")
        density = density.mean("y")
    time = float(now["time"]) + 1e-6
    np.testing.assert_allclose(plot.field(run, time=time).collections[0].get_array(), density.T)
    mesh, arrows = plot.field(run, "velocity", time).collections
    np.testing.assert_allclose(mesh.get_array(), np.linalg.norm(velocity, axis=-1).T)
    np.testing.assert_allclose(arrows.V, velocity[..., -1].T.to_numpy().ravel())
    np.testing.assert_allclose(mesh.get_coordinates()[-1, -1], run.box_size[[0, -1]])
    np.testing.assert_array_equal(
        exported(run.path, "field")["velocity_y"], run.field["velocity"][..., 1].values.ravel()
    )


def test_a_field_over_one_axis_is_drawn_against_time():
    run = carom.run(GAS, set={"analysis.field.bins": [1, 5]})
    density = run.field["density"].squeeze("x")
    np.testing.assert_array_equal(plot.field(run).collections[0].get_array(), density.T)
    assert_shows(plot.field(run, time=99), 0, density["y"], density[-1])


def test_an_ensemble_plots_the_means_of_its_replicas(ensemble):
    with h5py.File(ensemble.attrs["path"]) as file:
        for name, (axis, array) in CURVES.items():
            column = name if array == "value" else f"{name}_{array}"
            across, up = (file[f"statistics/{one}_mean"][1, 0] for one in (f"{name}_{axis}", column))
            ax = plot_of(name)(ensemble)
            assert ax.lines[2].get_label().startswith(f"{PHI} = 0.4, t_end = 3")
            assert_shows(ax, 2, across, up)
        np.testing.assert_array_equal(
            plot.contacts(ensemble).lines[3].get_ydata(), file["statistics/contacts_mean"][1, 1]
        )
        mesh = plot.field(ensemble, at={PHI: 0.2, "t_end": 6}).collections[0]
        last = np.isfinite(file["statistics/field_time_mean"][0, 1]).sum() - 1
        np.testing.assert_array_equal(mesh.get_array(), file["statistics/field_density_mean"][0, 1, last].T)
    member = carom.load(ensemble.attrs["path"], member=1)
    ax = plot.vacf(ensemble, by_species=True, at={PHI: 0.2, "t_end": 3, "replica": 1})
    assert_shows(ax, 1, member.vacf["time"], member.vacf["by_species"][1])
    assert ax.lines[1].get_label() == AWKWARD_NAMES[1]


def test_an_ensembles_tables_have_each_members_rows_and_no_padding(ensemble):
    members = [carom.load(ensemble.attrs["path"], member=index) for index in range(8)]
    assert members[0].order.sizes["time"] < members[2].order.sizes["time"]
    tables = [("order", "local"), ("order_r", "correlation"), ("clusters_time", "largest"), ("field", "density")]
    for table, array in [*tables, ("clusters", "share"), ("transport", "heat"), ("contacts", "relative_force")]:
        name = table.split("_")[0]
        expected = np.concatenate([member.analysis(name)[array].to_numpy().ravel() for member in members])
        np.testing.assert_array_equal(exported(ensemble.attrs["path"], table)[f"{name}_{array}"], expected)


def test_the_contact_list_has_no_padding(packing):
    table = packing.contact_list()
    assert len(table) == packing.contacts["count"] > 50
    assert (set(table["kind"]), table["partner"].dtype.kind) == ({"pair", "wall"}, "i")
    assert exported(packing.path, "contacts_contact")[list(table)].to_dict() == table.to_dict()
    np.testing.assert_array_equal(
        exported(packing.path, "contacts_id")["coordination"], packing.contacts["coordination"]
    )
    assert_shows(plot.contacts(packing, "distribution"), 0, *exported(packing.path, "contacts").T.to_numpy())


def test_the_network_joins_touching_balls_at_the_end_of_its_stage(packing):
    table = packing.contact_list()
    radii = packing.radii_at(np.flatnonzero(packing.observables["stage"] == 0)[-1])
    *_, disks, network = plot.contacts(packing).collections
    lengths = np.linalg.norm(np.diff(network.get_segments(), axis=1)[:, 0], axis=1)
    pairs, walls = (table[table["kind"] == kind] for kind in ("pair", "wall"))
    # Gaps are about 1 / Z of a diameter, and wider at the weakest contacts.
    np.testing.assert_allclose(lengths[: len(pairs)], radii[pairs["particle"]] + radii[pairs["partner"]], rtol=1e-2)
    np.testing.assert_allclose(lengths[-len(walls) :], radii[walls["particle"]], rtol=1e-2)
    widths = np.array(network.get_linewidths()[: len(pairs)])
    np.testing.assert_allclose(widths / widths[0], pairs["force"] / pairs["force"].iloc[0])
    np.testing.assert_array_equal(disks.get_facecolors()[:, 2] < 0.5, packing.contacts["coordination"] == 0)


def test_stages_are_chosen_by_their_numbers(packing):
    for stage, stored in enumerate(["speeds_stage0", "speeds"]):
        assert_shows(
            plot.speeds(packing, stage=stage), 0, *exported(packing.path, stored)[["speed", "value"]].T.to_numpy()
        )
    with h5py.File(packing.path) as file:
        times = file["analysis/order/time"][:]
    assert (
        len(exported(packing.path, "order")) == packing.analysis("order", 0).sizes["time"] == np.isfinite(times).sum()
    )
    assert np.isnan(times[-1])


def test_bad_choices_are_refused_with_what_would_work(packing, ensemble):
    for call, advice in [
        (lambda: plot.order(packing, stage=1), "use 0"),
        (lambda: plot.order(packing, "q4_q6"), "'correlation'"),
        (lambda: plot.vacf(packing), "analysis.vacf = {}"),
        (lambda: plot.speeds(packing, at={PHI: 0.2}), "single run"),
        (lambda: plot.field(ensemble), "`at`"),
        (lambda: plot.contacts(ensemble, "network"), "member_files"),
        (lambda: plot.profile(ensemble, "heat"), "'temperature_x'"),
        (lambda: plot.snapshot(packing, color="psi6"), "'order'"),
        (lambda: plot.rdf(carom.run("price")), "particles"),
    ]:
        with pytest.raises(carom.InputError, match=advice):
            call()


def lattice(cell, basis, **analysis):
    corners = np.array(list(itertools.product(range(4), repeat=len(cell))))
    positions = (corners[:, None] + basis).reshape(-1, len(cell)) * cell + 0.1
    species = {"positions": positions.tolist(), "radius": 0.3}
    return {"t_end": 0.2, "box": {"size": (4 * np.array(cell)).tolist()}, "species": species, "analysis": analysis}


@pytest.mark.parametrize(
    ("scenario", "order"),
    [
        (lattice([1, 3**0.5], [[0, 0], [0.5, 0.5]]), 1),
        (lattice([1.5] * 3, [[0, 0, 0], [0.5, 0.5, 0], [0.5, 0, 0.5], [0, 0.5, 0.5]]), 0.57452),
        # These are psi4 of the square lattice, and Q4 of the simple cubic one (Steinhardt et al., 1983).
        (lattice([1, 1], [[0, 0]], order={"l": 4}), 1),
        (lattice([1] * 3, [[0, 0, 0]], order={"l": 4, "cutoff": 1.2}), 0.76376),
    ],
)
def test_a_lattice_is_coloured_by_its_known_order(scenario, order):
    run = carom.run(scenario)
    for system in (carom.Simulation(scenario), run):
        disks = plot.snapshot(system, 0, color="order").collections[-1]
        np.testing.assert_allclose(disks.get_array(), order, atol=1e-5)
        assert disks.get_clim() == (0, 1)
    assert run.local_order(0).is_crystalline.all()
    colours = plot.snapshot(run, 0, color="crystal").collections[-1].get_facecolors()
    np.testing.assert_array_equal(np.unique(colours, axis=0), [plt.colormaps["tab10"](1)])


def test_the_order_of_each_ball_is_psi6_of_its_six_nearest():
    run = carom.run(GAS)
    offsets = run.positions[-1] - run.positions[-1][:, None]
    bonds = (offsets - np.round(offsets / run.box_size) * run.box_size) @ [1, 1j]
    nearest = np.take_along_axis(bonds, np.argsort(abs(bonds))[:, 1:7], axis=1)
    np.testing.assert_allclose(run.local_order().order, abs(np.exp(6j * np.angle(nearest)).mean(axis=1)), atol=1e-9)
    with Image.open(plot.animate(run, "order.gif", frames=[0, 50], color="order")) as film:
        assert film.n_frames == 2
