"""What holds for every analysis: stages, threads, resuming, ensembles and refusals."""

import numpy as np
import pytest
import xarray as xr
from frame_arrays import analysis, frames, run

NAMES = ["rdf", "msd", "speeds", "profile", "structure_factor", "order", "scattering", "vacf", "transport", "field"]
NAMES += ["clusters", "contacts"]
ALL = "box = { dimensions = 3, packing_fraction = 0.35 }\nspecies = [{ count = 80 }, { count = 20, mass = 2 }]\n"
ALL += "".join(f"analysis.{name} = {{}}\n" for name in NAMES if name != "structure_factor")
ALL += "analysis.structure_factor = { k_max = 9, bins = 10, vectors = 100 }\n"


def test_threads_and_schedulers_do_not_change_a_bit(carom):
    settings = {"t_end": 0.1, "species.0.count": 8400, "analysis.interval": 0.05, "analysis.rdf.r_max": 2}
    settings |= {"output.frame_interval": 0.05}
    for name, options in {"one": ["--threads", 1], "many": ["--threads", 3, "--engine", "tiled"]}.items():
        carom("run", carom.write(ALL), "-o", f"{name}.h5md", *options, settings=settings)
    carom.assert_same_results("one.h5md", "many.h5md")


def test_an_extended_run_equals_an_unbroken_one(carom):
    carom("run", carom.write(ALL), "-o", "extended.h5md", settings={"t_end": 1.3})
    carom("run", "case.toml", "-o", "extended.h5md", "--resume", settings={"t_end": 3})
    carom("run", carom.write(carom.json("info", "extended.h5md")["config"]), "-o", "whole.h5md")
    extended, whole = carom.datasets("extended.h5md"), carom.datasets("whole.h5md")
    for name in NAMES:
        arrays = [path for path in whole if path.startswith(f"analysis/{name}/") and "@" not in path]
        assert len(arrays) > 2
        for path in arrays:
            np.testing.assert_array_equal(extended[path], whole[path], err_msg=path)


def test_members_hold_what_they_give_alone(carom):
    text = ALL + "t_end = 1\nanalysis.interval = 0.1\n"
    carom("run", carom.write(text + 'ensemble = { replicas = 2, grid = { "box.dimensions" = [3] } }'), "-o", "all.h5")
    members = xr.load_dataset(carom.folder / "all.h5").squeeze("box.dimensions").isel(replica=1)
    summary, path = run(carom, text, seed=int(members.member_seed))
    for name in NAMES:
        for array, values in analysis(path, name).data_vars.items():
            if not {"contact", "id"} & set(values.dims):
                np.testing.assert_array_equal(members[name if array == "value" else f"{name}_{array}"], values)
    assert members.global_order == summary["global_order"]["mean"]
    assert members.rattler_fraction == summary["rattler_fraction"]


def test_an_analysis_runs_in_the_stages_that_ask_for_it(carom):
    text = """measure_from = 0
        box.packing_fraction = 0.3
        species.count = 70
        analysis = { speeds.stage = [0, 2], order = { stage = 1, interval = 0.5 } }
        [[stage]]
        duration = 1
        set.analysis.rdf.bins = 7
        [[stage]]
        growth_rate = 0.1
        until.packing_fraction = 0.6
        [[stage]]
        duration = 1
        set.thermostat = { kind = "rescale", temperature = 4 }"""
    summary, path = run(carom, text)
    assert analysis(path, "speeds_stage0").temperature_by_species[0] == pytest.approx(69 / 70)
    assert analysis(path, "speeds").temperature_by_species[0] == pytest.approx(4 * 69 / 70)
    np.testing.assert_allclose(analysis(path, "order").time, np.arange(1, summary["stages"][1]["time"], 0.5))
    assert analysis(path, "rdf").value.shape == (7,)


def test_default_lags_run_in_even_ratios_from_free_flight_to_the_end(carom):
    text = "t_end = 200\nmeasure_from = 0\nbox = { dimensions = 3, packing_fraction = 0.3 }\nspecies.count = 108\n"
    summary, path = run(carom, text + "analysis = { msd = {}, scattering = {} }")
    msd, data = analysis(path, "msd"), frames(path)
    ratios = msd.time[1:].to_numpy() / msd.time[:-1].to_numpy()
    np.testing.assert_allclose(ratios, ratios[0])
    assert msd.time[0] < summary["mean_free_time"]["mean"] / 10
    assert 199 < msd.time[-1] <= 200
    assert msd.value[0] == pytest.approx(3 * 107 / 108 * float(msd.time[0]) ** 2, rel=0.04)
    moved = ((data["unwrapped"][-1] - data["unwrapped"][0]) ** 2).sum(axis=1).mean()
    assert msd.value[-1] == pytest.approx(moved, rel=0.01)
    np.testing.assert_array_equal(analysis(path, "scattering").time, msd.time)


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"analysis.structure_factor.k_max": 0.2}, "shortest wave vector is 0.20944"),
        ({"analysis.scattering.k": 0.1}, "shortest wave vector is 0.20944"),
        ({"analysis.transport": {}, "thermostat.temperature": 1}, "a thermostat changes the energy"),
        ({"analysis.transport": {}, "collisions.restitution": 0.9}, "inelastic collisions lose energy"),
        ({"analysis.transport": {}, "box.boundary": "walls"}, "walls take up momentum"),
        ({"analysis.field.bins": [10**6, 10**6]}, "a grid of 1000000000000 cells needs"),
        ({"analysis.field.bins": [2, 2, 2]}, "the box has 2 dimensions"),
        ({"analysis.field": {}, "ensemble.grid": '{ "analysis.field.bins" = [[2], [2, 2]] }'}, "has more axes"),
        ({"analysis.order.solid_bonds": 7}, "has 6 neighbours"),
        ({"analysis.rdf.stage": 1}, "the last is 0"),
    ],
)
def test_a_request_that_cannot_be_met_is_refused_with_its_reason(carom, settings, reason):
    assert reason in carom("run", "gas.toml", settings=settings, status=2).stderr
    assert carom.files() == ["gas.toml"]
