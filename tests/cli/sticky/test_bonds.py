"""Bonds and chains, against exact results and sums over the frames."""

import numpy as np
import pytest
from sticky_runs import BOND, WELL, distances, events, frames, near


def bond_lengths(data):
    return distances(data, *data["connectivity/bonds"].T)


@pytest.mark.parametrize("radius", [0.01, 0.5])
def test_a_dimer_fills_its_shell_whatever_its_cores(carom, radius):
    data = carom.results(f"""t_end = 2e4
        box.size = [9, 9, 9]
        species = {{ positions = [[1, 1, 1], [2, 1, 1]], radius = {radius} }}
        bond = [{{ pairs = [[0, 1]], length = [0.9, 1.1] }}]
        thermostat = {{ temperature = 1, rate = 1 }}
        output = {{ frame_interval = 0.5, fields = ["position"] }}
        {WELL}""")
    # The lengths scatter by 0.058, so the mean of 40,000 has an error of 0.0003.
    assert bond_lengths(data).mean() == pytest.approx(1.0066445, abs=0.0012)
    assert not data["observables/potential_energy/value"].any()


@pytest.mark.parametrize(("temperature", "energy"), [(0.5, -7.2103), (1, -4.8270), (2, -3.2017)])
def test_a_chain_of_six_has_the_energy_of_its_density_of_states(carom, temperature, energy):
    summary = carom.summary(f"""t_end = {8000 / temperature**0.5}
        box.size = [20, 20, 20]
        species = {{ count = 6, chain.bond = [0.99, 1.01] }}
        thermostat = {{ temperature = {temperature}, rate = 0.5 }}
        {WELL}""")
    assert near(energy / 6, summary["pair_energy"], 0.015)


@pytest.mark.parametrize(
    ("dimensions", "packing_fraction", "length"), [(3, 0.05, 200), (3, 0.45, 50), (2, 0.2, 40), (2, 0.6, 20)]
)
def test_chains_are_placed_and_stay_whole(carom, dimensions, packing_fraction, length):
    data = carom.results(f"""t_end = 6
        box = {{ dimensions = {dimensions}, packing_fraction = {packing_fraction} }}
        species = [{{ count = 400, chain.length = {length} }}, {{ count = 20, radius = 0.3 }}]
        output = {{ frame_interval = 1.5, events = true }}""")
    bonds = {(bead, bead + 1) for bead in range(400) if (bead + 1) % length}
    assert set(map(tuple, data["connectivity/bonds"])) == bonds
    assert abs(bond_lengths(data) - 1).max() < 0.1 + 1e-9
    first, second = np.array([pair for pair in zip(*np.triu_indices(420, 1), strict=True) if pair not in bonds]).T
    radius = data["particles/trajectory/radius"]
    assert (distances(data, first, second) / (radius[first] + radius[second])).min() > 1 - 1e-9
    log = events(data)
    assert set(zip(*(log[end][log["kind"] == BOND] for end in ("particle", "partner")), strict=True)) == bonds


def test_a_large_melt_starts_as_random_coils(carom):
    melt = "box = { dimensions = 3, packing_fraction = 0.45 }\nspecies = { count = 2e4, chain.length = 200 }"
    summary = carom.summary("t_end = 0.05\n" + melt)
    assert summary["placement"] == {"0": "grow"}
    # The ratio is 6 for Gaussian coils, and scatters by 0.3 for a hundred of them.
    assert (summary["end_to_end_distance"]["mean"] / summary["radius_of_gyration"]["mean"]) ** 2 == pytest.approx(
        6, abs=1
    )


def test_the_sizes_of_chains_are_those_of_the_unwrapped_frames(carom):
    summary = carom.summary("""t_end = 20
        measure_from = 0
        box = { dimensions = 3, packing_fraction = 0.3 }
        species = { count = 300, chain.length = 30 }
        output.frame_interval = 0.2
        analysis.interval = 0.2""")
    data = carom.datasets(summary["output"])
    unwrapped = frames(data, "position") + frames(data, "image") * frames(data, "box/edges")[0, 0, 0]
    chains = unwrapped.reshape(-1, 30, 3)
    gyration, ends = chains.var(axis=1).sum(axis=1), ((chains[:, 0] - chains[:, -1]) ** 2).sum(axis=1)
    assert summary["radius_of_gyration"]["mean"] == pytest.approx(gyration.mean() ** 0.5, rel=1e-3)
    assert summary["end_to_end_distance"]["mean"] == pytest.approx(ends.mean() ** 0.5, rel=1e-3)
    again = carom.json("analyse", summary["output"], settings={"analysis.chains": "{}"})
    assert again["radius_of_gyration"]["mean"] == pytest.approx(gyration.mean() ** 0.5, rel=1e-12)


def test_a_chain_without_excluded_volume_is_a_random_walk(carom):
    summary = carom.summary("""t_end = 1000
        box.size = [12, 12, 12]
        species = { count = 200, chain = { length = 8, bond = [0.8, 1.2] } }
        collisions.contact = [[0, 0, 0]]
        thermostat = {}""")
    step = 3 * (1.2**5 - 0.8**5) / (5 * (1.2**3 - 0.8**3))
    assert near((7 * step) ** 0.5, summary["end_to_end_distance"], 0.02)
    assert near((step * (8**2 - 1) / (6 * 8)) ** 0.5, summary["radius_of_gyration"], 0.005)


@pytest.mark.parametrize(
    "text",
    ["0,1\n1,2\n", "first;second\r\n1;0\r\n0;1\r\n2;1\r\n", "\ufeff# a bent trimer\nk\ti\tj\n7\t0\t1\n7\t1\t2\n"],
)
def test_a_file_of_bonds_gives_what_its_list_gives(carom, text):
    trimer = "t_end = 5\nbox.size = [9, 9]\nspecies.positions = [[1, 1], [2, 1], [2, 2]]\nbond.length = [0.9, 1.1]\n"
    from_file = carom.summary(f'{trimer}bond.file = "{carom.write(text, "bonds.csv")}"')
    assert from_file["state_hash"] == carom.summary(trimer + "bond.pairs = [[0, 1], [1, 2]]")["state_hash"]
    assert from_file["step_events"] > 10


def test_the_built_in_chain_collapses(carom):
    data = carom.datasets(carom.json("run", "polymer")["output"])
    coil, globule = (data[f"analysis/{name}/radius_of_gyration"] for name in ("chains_stage0", "chains"))
    count = len(data["particles/trajectory/species"])
    # Beads that filled a ball to a half would have this radius of gyration.
    dense = 0.6**0.5 * (count / 4) ** (1 / 3)
    assert dense < globule < 1.25 * dense < 0.7 * coil
