"""What papers report, with as few keys as possible, against theory and published values."""

import numpy as np
import pytest

HALF_DENSITY = f"box = {{ dimensions = 3, packing_fraction = {np.pi / 12} }}\n"
# Enskog's values at a density of 0.5.
ENSKOG = {"viscosity": 0.551, "thermal_conductivity": 2.34}


def arrays(results, name):
    return {path.split("/")[-1]: values for path, values in results.items() if path.startswith(f"analysis/{name}/")}


@pytest.mark.parametrize(("fraction", "expected"), [(0.1, 0.457), (0.3, 0.0976)])
def test_long_waves_give_the_compressibility(carom, fraction, expected):
    text = f"box = {{ dimensions = 3, packing_fraction = {fraction} }}\nspecies.count = 864\nt_end = 600\n"
    found = arrays(
        carom.results(text + "analysis.structure_factor = { k_max = 1.5, interval = 0.5 }"), "structure_factor"
    )
    known = found["vectors"] > 0
    line = np.polyfit(found["mean_k"][known] ** 2, np.log(found["value"][known]), 1, w=found["vectors"][known] ** 0.5)
    assert np.exp(line[1]) == pytest.approx(expected, rel=0.05)


def test_scattering_is_gaussian_in_free_flight_and_in_diffusion(carom):
    flight = carom.results("t_end = 2\nbox.size = [1e4, 1e4, 1e4]\nspecies.count = 8000\nanalysis.scattering.k = 3")
    found = arrays(flight, "scattering")
    np.testing.assert_allclose(found["value"], np.exp(-9 * found["time"] ** 2 / 2), atol=0.015)
    assert found["relaxation_time"] == pytest.approx(2**0.5 / 3, rel=0.02)
    assert abs(found["alpha2"]).max() < 0.03

    summary = carom.summary(
        HALF_DENSITY + "t_end = 600\nspecies.count = 864\nanalysis = { scattering.k = 0.53, msd = {} }"
    )
    # Diffusion begins only after a few collisions, which delays the decay by about 0.5.
    assert summary["relaxation_time"] == pytest.approx(0.5 + 1 / (0.53**2 * summary["diffusion"]), rel=0.05)


def test_the_velocity_correlation_integrates_to_the_diffusion_constant(carom):
    results = carom.results(HALF_DENSITY + "t_end = 500\nspecies.count = 864\nanalysis = { vacf = {}, msd = {} }")
    vacf = arrays(results, "vacf")
    assert (vacf["time"][0], vacf["value"][0]) == (0, 1)
    assert np.interp(4, vacf["time"], vacf["integral"]) == pytest.approx(results["analysis/msd/diffusion"], rel=0.05)


def test_under_andersens_thermostat_alone_velocities_are_forgotten_at_its_rate(carom):
    text = "t_end = 50\nbox.size = [1e5, 1e5]\nspecies.count = 4000\nthermostat.rate = 2\nanalysis.vacf = {}"
    vacf = arrays(carom.results(text), "vacf")
    early = vacf["time"] < 5
    np.testing.assert_allclose(vacf["value"][early], np.exp(-2 * vacf["time"][early]), atol=0.02)


def test_transport_coefficients_are_enskogs_in_any_units(carom):
    # Argon's size, mass and thermal energy, in SI units.
    size, mass, energy = 3.4e-10, 6.6e-26, 4.1e-21
    time = size * (mass / energy) ** 0.5
    species = f"species = {{ count = 256, radius = {size / 2}, mass = {mass}, temperature = {energy} }}"
    summary = carom.summary(f"{HALF_DENSITY}{species}\nt_end = {12000 * time}\nanalysis.transport = {{}}")
    units = {"viscosity": mass / (size * time), "thermal_conductivity": 1 / (size * time)}
    for key, expected in ENSKOG.items():
        assert summary[key]["mean"] / units[key] == pytest.approx(expected, rel=0.08)
        assert 0.003 < summary[key]["error"] / summary[key]["mean"] < 0.03
    # Enskog's bulk viscosity is 1.002 (16 phi^2 g) times the shear viscosity of the dilute gas.
    fraction = np.pi / 12
    bulk = 1.002 * 16 * fraction**2 * (1 - fraction / 2) / (1 - fraction) ** 3 * 5 / (16 * np.pi**0.5)
    assert summary["bulk_viscosity"]["mean"] / units["viscosity"] == pytest.approx(bulk, rel=0.12)


def test_the_conductivity_between_thermal_walls_is_that_of_the_fluctuations(carom):
    text = """t_end = 4000
        box = { size = [6.3, 6.3, 20.5], boundary = ["periodic", "periodic", "walls"] }
        species.count = 400
        wall = [{ side = "z-", temperature = 1.3 }, { side = "z+", temperature = 0.7 }]
        analysis.profile = { bins = 20, interval = 1 }"""
    summary = carom.summary(text)
    profile = arrays(carom.datasets(summary["output"]), "profile")
    hot, cold = (summary["heat_by_wall"][side] for side in ("z-", "z+"))
    assert hot["mean"] == pytest.approx(-cold["mean"], abs=3 * hot["error"])
    assert profile["density"][3:-3].mean() == pytest.approx(0.5, abs=0.02)
    gradient = np.polyfit(profile["position"][3:-3], profile["temperature"][3:-3], 1)[0]
    fluctuations = carom.summary(HALF_DENSITY + "t_end = 4000\nspecies.count = 400\nanalysis.transport = {}")
    assert hot["mean"] / 6.3**2 / -gradient == pytest.approx(fluctuations["thermal_conductivity"]["mean"], rel=0.08)


def test_the_conductivity_of_a_mixture_leaves_out_what_diffusion_carries(carom):
    species = "species = [{ count = 128 }, { count = 128, mass = 10 }]"
    summary = carom.summary(f"{HALF_DENSITY}t_end = 8000\n{species}\nanalysis.transport = {{}}")
    # The test above gives 0.83(3) for this mixture, with walls at 1.1 and 0.9 and a run ten times as long.
    assert summary["thermal_conductivity"]["mean"] == pytest.approx(0.83, rel=0.08)


@pytest.mark.parametrize("dimensions", [2, 3])
def test_a_jammed_packing_is_isostatic_and_its_forces_balance(carom, dimensions):
    text = f"""box = {{ dimensions = {dimensions}, packing_fraction = 0.3 }}
        species = [{{ count = 100 }}, {{ count = 100, radius = 0.7 }}]
        stage = [{{ growth_rate = 0.001, until.compressibility = 1e8 }}, {{ duration = 2e-5 }}]
        analysis.contacts.stage = [0, 1]"""
    summary = carom.summary(text)
    results = carom.datasets(summary["output"])
    for name in ("contacts_stage0", "contacts"):
        found = arrays(results, name)
        held = np.count_nonzero(found["coordination"])
        assert found["rattler_fraction"] == pytest.approx(1 - held / 200)
        assert held > 160
        assert found["count"] == pytest.approx(dimensions * (held - 1) + 1, rel=0.02)
    assert summary["contact_number"] == pytest.approx(2 * found["count"] / held)

    first, second, forces = (found[key][: int(found["count"])] for key in ("particle", "partner", "force"))
    first, second, sides = first.astype(int), second.astype(int), np.array(summary["box_size"])
    offsets = (results["final_state/position"][first] - results["final_state/position"][second])[:, :dimensions]
    offsets -= sides * np.round(offsets / sides)
    lengths = np.linalg.norm(offsets, axis=1)
    assert forces @ lengths / dimensions / sides.prod() == pytest.approx(summary["pressure"]["mean"], rel=0.03)
    net = np.zeros((200, dimensions))
    np.add.at(net, first, offsets * (forces / lengths)[:, None])
    np.subtract.at(net, second, offsets * (forces / lengths)[:, None])
    assert np.linalg.norm(net, axis=1).mean() < 0.02 * forces.mean()


@pytest.mark.parametrize("box", [HALF_DENSITY, "box.packing_fraction = 0.66\n"])
def test_a_fluid_has_no_contacts(carom, box):
    summary = carom.summary(box + "t_end = 40\nspecies.count = 256\nanalysis.contacts = {}")
    assert (summary["contact_number"], summary["rattler_fraction"]) == (None, 1)


def test_a_glass_shows_its_plateau(carom):
    results = carom.datasets(carom.json("run", "glass", settings={"stage.0.until.packing_fraction": 0.6})["output"])
    msd = arrays(results, "msd")
    powers = np.diff(np.log(msd["value"][::4])) / np.diff(np.log(msd["time"][::4]))
    assert powers[0] > 1.9
    assert np.nanmin(powers) < 0.2
    assert np.interp(1, msd["time"], arrays(results, "scattering")["value"]) > 0.7


def test_fluid_and_crystal_coexist_at_the_published_pressure(carom):
    summary = carom.json("run", "coexistence", settings={"t_end": 600, "measure_from": 150})
    # arXiv:1103.2599 gives 11.5727(10). A run of this length scatters by 0.05.
    assert summary["pressure_tensor"]["mean"][2][2] == pytest.approx(11.57, abs=0.15)
    assert 0.3 < summary["crystal_fraction"]["mean"] < 0.8


def test_disks_lose_their_order_where_they_melt(carom):
    settings = {"t_end": 300, "measure_from": 200, 'ensemble.grid."box.packing_fraction"': [0.66, 0.73]}
    liquid, solid = carom.datasets(carom.json("run", "melting", settings=settings)["output"])["global_order"]
    assert liquid < 0.15
    assert 0.7 < solid < 0.85


@pytest.mark.parametrize(
    "text",
    [
        "t_end = 2000\nbox.packing_fraction = 0.02\nspecies = [{ count = 50 }, { count = 50, mass = 100 }]",
        "stage = [{ duration = 100 }, { duration = 60 }]\nbox.packing_fraction = 0.55\n"
        "species = { count = 108, radius.uniform = [0.4, 0.6] }",
    ],
)
def test_a_run_that_is_shorter_than_the_stress_takes_to_relax_gives_no_viscosity(carom, text):
    summary = carom.summary(text + "\nbox.dimensions = 3\nanalysis.transport = {}")
    assert summary["viscosity"] is None
    assert any("no viscosity" in note for note in summary["notes"])


@pytest.mark.parametrize("end", ["until.compressibility = 4", "duration = 1000, until.compressibility = 1e4"])
def test_defaults_suit_the_size_that_growth_to_a_compressibility_reaches(carom, end):
    text = f"""box = {{ dimensions = 3, packing_fraction = 0.1 }}
        species.count = 108
        stage = [{{ growth_rate = 0.01, {end} }}, {{ duration = 0.01 }}]
        analysis = {{ scattering = {{}}, order.stage = 0 }}"""
    results = carom.results(text)
    assert results["analysis/scattering/k"] == pytest.approx(np.pi / results["final_state/radius"][0], rel=0.03)
    assert 80 < results["analysis/order/samples"] < 125


def test_defaults_count_the_heat_that_streams_will_make(carom):
    species = "species = [{ count = 54, temperature = 0 }, { count = 54, temperature = 0, velocity = [5, 0, 0] }]"
    text = f"{HALF_DENSITY}t_end = 400\n{species}\nanalysis = {{ transport = {{}}, vacf = {{}} }}"
    summary = carom.summary(text, {"start.placement": "random"})
    assert carom.datasets(summary["output"])["analysis/vacf/time"][1] < summary["mean_free_time"]["mean"] / 10
    expected = ENSKOG["viscosity"] * summary["temperature"] ** 0.5
    assert summary["viscosity"]["mean"] == pytest.approx(expected, abs=4 * summary["viscosity"]["error"])


def test_a_dilute_gas_has_the_relaxation_time_of_free_flight(carom):
    summary = carom.summary("t_end = 200\nbox.packing_fraction = 0.02\nspecies.count = 200\nanalysis.scattering = {}")
    assert summary["relaxation_time"] == pytest.approx(2**0.5 / (2 * np.pi), rel=0.05)
