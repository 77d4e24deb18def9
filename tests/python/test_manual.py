"""Runs the Python in the manual as it stands there."""

import re
import runpy
import shlex
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from cases import ROOT, command
from shell import WITH_PYTHON, needs_checkout, run_page, scripts_of

import carom


def blocks_of(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def run_blocks(text):
    for block in blocks_of(text, "sh"):
        for line in block.splitlines():
            if line.startswith("carom "):
                command(*shlex.split(line, comments=True)[1:])
    names = {}
    for block in blocks_of(text, "python"):
        exec(block, names)
    return names


@pytest.mark.parametrize("page", WITH_PYTHON)
def test_a_page_runs(page, tmp_path):
    """Its shell blocks run too, since its Python may read their results, unless they need a checkout to be built."""
    run_page(page, tmp_path, tmp_path, ["python"] if needs_checkout(page) else ["python", "shell"])
    for figure in re.findall(r"[\w-]+\.png", "".join(scripts_of(page, "python"))):
        assert Path(figure).exists()


TOOLS = ["h5py", "xarray", "pandas", "MDAnalysis", "freud and gsd", "ASE"]
HEAVY_TOOLS = ["OVITO", "ParaView and VTK"]


EVERY_TOOL = TOOLS + [pytest.param(tool, marks=pytest.mark.heavy) for tool in HEAVY_TOOLS]


def recipes():
    """The part of the page that makes the result, and each tool's section."""
    page = (ROOT / "docs" / "other-tools.md").read_text()
    sections = dict(re.findall(r"^### (.*?)\n(.*?)(?=^##|\Z)", page, re.DOTALL | re.MULTILINE))
    assert list(sections) == TOOLS + HEAVY_TOOLS
    return page[page.index("## Recipes") : page.index("### ")], sections


def check_recipe(names, g_tolerance):
    run = carom.load("fluid.h5md")
    expected = {
        "last": run.positions_at(-1),
        "temperature": run.observables["temperature"],
        "g": run.rdf["value"],
    }
    found = expected.keys() & names.keys()
    assert found
    for name in found:
        np.testing.assert_allclose(names[name], expected[name], atol=g_tolerance if name == "g" else 2e-6)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("tool", EVERY_TOOL)
def test_a_recipe_finds_the_runs_numbers(tool):
    run, sections = recipes()
    check_recipe(run_blocks(run + sections[tool]), 1e-3)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("tool", EVERY_TOOL)
def test_a_recipe_copes_with_a_changing_number(tool):
    filling = {
        "t_end": 4,
        "measure_from": 0,
        "box": {"size": [10, 10, 10]},
        "species": [{"count": 300}],
        "source": [{"species": 0, "region": {"from": [0, 0, 0], "to": [10, 10, 10]}, "rate": 3, "temperature": 1}],
        "output": {"frame_interval": 0.25},
        "analysis": {"rdf": {"r_max": 4, "bins": 30, "interval": 0.25}},
    }
    carom.run(filling, "fluid.h5md")
    # The recipe gives all frames the same weight, and Carom need not: their numbers of pairs differ by 8 %.
    check_recipe(run_blocks(recipes()[1][tool]), 0.01)


def example(name):
    names = runpy.run_path(str(ROOT / "examples" / "python" / f"{name}.py"))
    assert Path(f"{name}.png").stat().st_size > 10_000
    return names


def test_the_equation_of_state_meets_carnahan_and_starling():
    sweep = example("equation_of_state")["sweep"]
    phi = sweep["box.packing_fraction"]
    # Their formula is within 0.3 % of the published values, and 500 spheres are within 0.3 % of many.
    theory = (1 + phi + phi**2 - phi**3) / (1 - phi) ** 3
    allowed = 0.006 * theory + 4 * sweep["compressibility_standard_error"]
    assert (abs(sweep["compressibility_mean"] - theory) < allowed).all()


def test_the_glass_flies_and_is_then_caged():
    lag, msd = example("glass")["ax"].lines[0].get_data()
    assert np.log(msd[1] / msd[0]) / np.log(lag[1] / lag[0]) == pytest.approx(2, abs=0.1)
    # Diffusion would have the slope 1. The cage is reached after some ten collisions.
    caged = (lag > 0.3) & (lag < 10)
    assert np.polyfit(np.log(lag[caged]), np.log(msd[caged]), 1)[0] < 0.5


@pytest.mark.parametrize(("name", "result"), [("coexistence", "run"), ("melting", "sweep")])
def test_the_long_examples_draw_their_figures(name, result, monkeypatch):
    # The slow suite `defaults` checks their physics.
    monkeypatch.setattr(
        carom, "run", partial(carom.run, set={"t_end": 0.1, "measure_from": 0, "analysis.interval": 0.05})
    )
    assert result in example(name)


@pytest.mark.slow
def test_the_square_well_liquid_and_its_vapour_have_the_published_densities(monkeypatch):
    monkeypatch.setattr(carom, "run", partial(carom.run, set={"t_end": 900, "measure_from": 300}))
    densities = example("gas_liquid")["densities"]
    # Both are from Monte Carlo in FEASST's tutorial. A run of this length scatters by 0.007.
    assert densities == pytest.approx({"liquid": 0.538, "vapour": 0.0972}, abs=0.022)


def test_the_pendulum_map_has_the_edge_that_energy_gives():
    outcomes = example("pendulum_map")["outcomes"]
    energy = outcomes["omega0"] ** 2 / 2 - 9.81 * np.cos(outcomes["alpha0"])
    reaches_pin = energy > -9.81 * np.cos(np.pi / 12)
    assert (outcomes["catch_count"].where(~reaches_pin, 0) == 0).all()
    assert 0.5 < float((outcomes["catch_count"] > 0).mean()) < 1


def test_the_tutorial_draws_an_equation_of_state_that_meets_the_published_one():
    page = (ROOT / "docs" / "tutorial.md").read_text()
    Path("sweep.toml").write_text(re.search(r"cat > sweep.toml <<END\n(.*?)^END", page, re.DOTALL | re.MULTILINE)[1])
    command("run", "sweep.toml")
    (block,) = blocks_of(page, "python")
    names = {}
    exec(block, names)
    assert Path("equation_of_state.png").stat().st_size > 10_000
    # Pieprzyk et al., PCCP 21, 6886 (2019), less a / N for 500 spheres.
    for phi, z, a in [(0.3, 3.983983, 1.188), (0.4, 6.945460, 1.694)]:
        at = {"box.packing_fraction": phi}
        assert float(names["z"].sel(at)) == pytest.approx(z - a / 500, abs=4 * float(names["error"].sel(at)))
