"""Typed models in ensembles, result files and the other commands."""

import csv
import tomllib
from pathlib import Path

import numpy as np
import pytest
import xarray as xr

# It has draws, a kink, sliding, a root, and both kinds of trigger.
RANDOM_KICKS = """
model = "equations"
t_end = 10
parameters = { L = { value = 1, range = [0, 5], help = "A | length" }, l = 0.3 }
state = { x = "normal(0, L)", v = 0, h = 1 }
flow = { x = "v", v = "-x - l * sign(v)", h = "abs(x) - sqrt(h)" }
transition = [{ name = "Kick", rate = 0.5, do = { v = "v + uniform(-L, L)" } },
              { name = "wall", when = "x > L && v > 0", do = { v = "-v" } }]
"""


def test_threads_shards_and_growth_give_the_same_bits(carom):
    name = carom.write(RANDOM_KICKS + "ensemble = { replicas = 40, grid.l = [0.1, 0.3, 0.5] }")
    assert carom.json("run", name, "-o", "one.h5", "--threads", 1)["failed"] == 0
    carom("run", name, "-o", "two.h5", "--threads", 2)
    carom.assert_same_results("one.h5", "two.h5")

    for shard in range(3):
        carom("run", name, "-o", f"{shard}.h5", "--shard", f"{shard}/3")
    carom("merge", "0.h5", "1.h5", "2.h5", "-o", "merged.h5")
    carom.assert_same_results("one.h5", "merged.h5")

    carom("run", name, "-o", "grown.h5", settings={"ensemble.replicas": 7, "t_end": 3})
    carom("run", name, "-o", "grown.h5", "--resume", settings={"ensemble.replicas": 7})
    carom("run", name, "-o", "grown.h5", "--resume")
    carom.assert_same_results("one.h5", "grown.h5")
    changed = carom("run", name, "-o", "grown.h5", "--resume", settings={"flow.x": "2 * v"}, status=2)
    assert "flow.x" in changed.stderr


def test_a_result_holds_its_model(carom):
    first = carom.summary(RANDOM_KICKS, {"L": 2, "seed": 5})
    config = carom.json("info", first["output"])["config"]
    assert tomllib.loads(config)["parameters"]["L"] == {"value": 2, "range": [0, 5], "help": "A | length"}
    assert carom.summary(config)["state_hash"] == first["state_hash"]
    assert carom.summary(config, {"seed": 6})["state_hash"] != first["state_hash"]
    carom("export", first["output"], "-o", "path.csv")
    assert (carom.folder / "path.csv").read_text(encoding="utf-8-sig").splitlines()[0] == "time,h,v,x"


def test_a_mode_may_have_any_name(carom):
    summary = carom.summary(RANDOM_KICKS + 'mode = [{ name = "=à l\'arrêt, <b>" }]')
    assert summary["final"]["mode"] == "=à l'arrêt, <b>"
    carom("export", summary["output"], "-o", "path.csv")
    with (carom.folder / "path.csv").open(encoding="utf-8-sig") as table:
        assert {row["mode"] for row in csv.DictReader(table)} == {"'=à l'arrêt, <b>"}


def test_a_sweep_varies_the_start_and_tells_capitals_apart(carom):
    carom.write("l,L (m),V,t_end\n0.1,2,3,0\n0.2,4,5,0\n", "members.csv")
    summary = carom.summary(RANDOM_KICKS + 'formulas.both = "10 * L + l"', {"ensemble.table": "members.csv"})
    with xr.open_dataset(carom.folder / summary["output"]) as result:
        np.testing.assert_array_equal([result.both, result.v, result["state.v"]], [[20.1, 40.2], [3, 5], [3, 5]])
    swept = carom.results(RANDOM_KICKS, {"ensemble.grid.x": "[0.1, 0.2]", "ensemble.grid.seed": "[1, 2]", "t_end": 0})
    np.testing.assert_array_equal(swept["x"], [[0.1, 0.1], [0.2, 0.2]])


def test_members_that_fail_leave_the_others_alone(carom):
    settings = {"ensemble.grid.rest_speed": "[0, 1e-3]", "output.frame_interval": 1}
    carom("run", "typed-ball", "-o", "balls.h5", settings=settings, status=1)
    stored = carom.datasets("balls.h5")
    assert list(stored["status"]) == [6, 0]
    np.testing.assert_array_equal(stored["trajectory/y"][0, :6], stored["trajectory/y"][1, :6])


def test_keys_lists_the_parameters_of_a_scenario(carom):
    keys = carom("keys", carom.write(RANDOM_KICKS)).stdout
    assert "| `parameters.L` | a number from 0 to 5, or a formula | `1` | A   length |" in keys
    assert "`state.h`" in keys
    assert "`parameters.kappa`" in carom("keys", "relief-valve").stdout


def test_the_manual_lists_the_keys_of_the_state_chart(carom):
    manual = (Path(__file__).parents[3] / "docs" / "equations.md").read_text()
    rows = carom("keys", "equations").stdout.splitlines()
    first, last = (next(k for k, row in enumerate(rows) if name in row) for name in ("[parameters]", "[output]"))
    assert "\n".join(rows[first:last]) in manual


@pytest.mark.parametrize("name", ["typed-stairs", "rimless-wheel", "buck-converter", "relief-valve"])
def test_new_prints_a_scenario_that_runs_alike(carom, name):
    assert carom.summary(carom("new", name).stdout)["state_hash"] == carom.json("run", name)["state_hash"]
