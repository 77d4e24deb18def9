"""Wells, bonds and swaps give the same result on any number of threads, in both schedulers, and through a resume."""

import pytest

CASES = {
    "steps": """t_end = 0.6
        box = { dimensions = 3, packing_fraction = 0.25 }
        species = [{ count = 6000 }, { count = 1000, radius = 0.4, mass = 2 }]
        collisions.steps = [[1.6, 0.5], [1.3, -1]]
        thermostat.rate = 1""",
    "chains": """t_end = 6
        box = { size = [30, 30], shear_rate = 0.2 }
        species = { count = 400, chain.length = 20 }
        collisions.well = {}""",
    "swaps": """t_end = 4
        box = { size = [9, 9, 9], boundary = "walls", gravity = [0, 0, -0.2] }
        species = [{ count = 200, radius.power_law = [0.36, 0.81, -3] }, { count = 60, density = 3 }]
        collisions.well = { range = 1.2, depth = 0.5 }
        swap = {}""",
}


@pytest.mark.parametrize("case", CASES)
def test_threads_schedulers_and_stops_change_nothing(carom, case):
    keys = ("step_events", "pair_energy", "swap_acceptance", "potential_energy", "pressure_tensor")
    carom.assert_same_bits("output.frame_interval = 0.2\n" + CASES[case], keys)


def test_a_member_has_the_figures_of_its_own_run(carom):
    text = "t_end = 5\nbox.packing_fraction = 0.3\nspecies = { count = 12, chain.length = 4 }\ncollisions.well = {}\n"
    members = carom.results(text + 'ensemble.grid."collisions.well.depth" = [0.5, 2]')
    alone = carom.summary(text, {"collisions.well.depth": 2, "seed": members["member_seed"][1]})
    assert members["step_events"][1] == alone["step_events"] != members["step_events"][0]
    for key in ("pair_energy", "radius_of_gyration"):
        assert members[key][1] == alone[key]["mean"]
