"""The four hybrid models, against reference data and an independent solver."""

import json
import math
from pathlib import Path

import h5py
import numpy as np
import pytest
import xarray as xr
from scipy.integrate import solve_ivp

REFERENCE = Path(__file__).parents[1] / "reference"
CASES = json.loads((REFERENCE / "hybrid_cases.json").read_text())


@pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])
def test_reference_case(carom, case):
    result = carom.json("run", case["model"], settings={"t_end": case["t_end"], **case["params"]})
    near = {"rel": case["tolerance"], "abs": case["tolerance"]}
    assert [event["kind"] for event in result["events"]] == [event["kind"] for event in case["events"]]
    assert [event["t"] for event in result["events"]] == pytest.approx([e["t"] for e in case["events"]], **near)
    assert result["final"] == {
        name: value if isinstance(value, str) else pytest.approx(value, **near) for name, value in case["final"].items()
    }


@pytest.mark.parametrize(("name", "largest_error"), [("sweep", 1e-8), ("graze", math.inf)])
def test_pendulum_reference_sweeps(carom, name, largest_error):
    alpha0, alpha, omega, events = np.loadtxt(REFERENCE / f"pendulum_{name}.txt").T
    np.savetxt(carom.folder / "starts.csv", alpha0, header="alpha0", comments="")
    carom("run", "pendulum", settings={"ensemble.table": "starts.csv"})
    with xr.open_dataset(carom.folder / "pendulum.h5") as result:
        np.testing.assert_array_equal(result.event_count, events)
        assert max(abs(result.alpha - alpha).max(), abs(result.omega - omega).max()) < largest_error


@pytest.mark.parametrize("vx0", [0, 1e-14, 1e-11, 1e-7, 1e-3, -2])
@pytest.mark.parametrize("law", ["per_axis", "isotropic"])
def test_drag_through_the_apex_agrees_with_scipy(carom, law, vx0):
    def flow(_, state):
        vx, vy = state[2:]
        sx, sy = (abs(vx), abs(vy)) if law == "per_axis" else [math.hypot(vx, vy)] * 2
        return [vx, vy, -0.4 * vx * sx, -9.81 - 0.4 * vy * sy]

    expected = solve_ivp(flow, (0, 1), [0, 9, vx0, 5], "DOP853", rtol=1e-13, atol=1e-14).y[:, -1]
    settings = {"t_end": 1, "drag": 0.4, "drag_law": law, "x0": 0, "y0": 9, "vx0": vx0, "vy0": 5}
    final = carom.json("run", "stairs", settings=settings)["final"]
    assert [final[name] for name in ("x", "y", "vx", "vy")] == pytest.approx(expected, abs=1e-10)


def test_a_ball_that_falls_into_the_angle_hits_the_tread_and_then_the_riser(carom):
    # After 0.25 s it has fallen 0.0625 and is on both.
    settings = {"g": 2, "drag": 0, "radius": 0.125, "step_count": 1, "x0": 0.875, "y0": 0.1875, "vx0": -1}
    events = carom.json("run", "stairs", settings={"t_end": 0.3, **settings})["events"]
    assert events == [{"t": pytest.approx(0.25), "kind": "tread"}, {"t": pytest.approx(0.25), "kind": "riser"}]


def test_a_ball_leaves_a_corner_where_the_cosine_is_two_thirds(carom):
    settings = {"t_end": 5, "drag": 0, "x0": 0.5, "y0": 2.1, "vx0": 1e-6}
    events = carom.json("run", "stairs", settings=settings)["events"]
    assert [event["kind"] for event in events[:3]] == ["slide", "roll", "lift_off"]
    final = carom.json("run", "stairs", settings={**settings, "t_end": repr(events[2]["t"])})["final"]
    assert (final["mode"], final["y"]) == ("flight", pytest.approx(2 + 0.1 * 2 / 3, abs=1e-9))


def test_the_price_summary_has_the_equilibrium_and_the_period_or_growth_rate(carom):
    def figures(**settings):
        return list(carom.json("run", "price", settings=settings)["figures"].values())

    assert figures() == pytest.approx([20, 4 / 3, 2 * math.pi / math.sqrt(0.9), None])
    assert figures(supply_slope=-30) == pytest.approx([20, -2, None, math.sqrt(0.6)])
    assert figures(supply_slope=-10) == [None] * 4


def test_the_price_model_takes_a_billion_periods_at_once(carom):
    settings = {"t_end": 2e9 * math.pi, "stock_rate": 1, "price_rate": 1, "supply_slope": -9, "demand_base": 11}
    final = carom.json("run", "price", settings=settings)["final"]
    assert (final["stock"], final["price"]) == pytest.approx((19, 2), abs=1e-5)


def test_one_member_keeps_its_trajectory_and_events(carom):
    summary = carom.json("run", "bouncing_ball", settings={"t_end": 1})
    impact = math.sqrt(2 * 1.9 / 9.81)
    assert summary["first_event_times"] == {"bounce": pytest.approx(impact), "rest": None}
    with xr.open_dataset(carom.folder / summary["output"], group="trajectory") as path:
        t = path.time.values
        after = 0.1 + 0.8 * 9.81 * impact * (t - impact) - 9.81 / 2 * (t - impact) ** 2
        assert len(t) == 1001
        np.testing.assert_allclose(path.y, np.where(t < impact, 2 - 9.81 / 2 * t**2, after), atol=1e-13)
    with h5py.File(carom.folder / summary["output"]) as file:
        assert list(file["events/time"]) == [summary["events"][0]["t"]]
        assert file["mode"].attrs["flag_meanings"].split()[file["mode"][()]] == "flight"
    assert carom.json("info", summary["output"])["final"] == summary["final"]


@pytest.mark.parametrize(
    ("model", "setting", "expected"),
    [
        ("pendulum", "mu=-1", "parameters.mu is -1; use a number from 0 up"),
        ("pendulum", "alpha_pin=3.2", "and under 3.14"),
        ("pendulum", "alpah0=1", "did you mean parameters.alpha0"),
        ("pendulum", "model=pendulum2", '"pendulum"'),
        ("bouncing_ball", "y0=0.05", "use at least the radius, 0.1"),
        ("stairs", "y0=1", "at x0 = 0.25, use at least 2.1"),
        ("stairs", "radius=0.3", "under 0.25"),
        ("stairs", "step_count=2.5", "a whole number"),
        ("price", "stock0=nan", "a finite number"),
        ("price", "output.frame_interval=1e-10", "frames"),
    ],
)
def test_bad_parameters_get_status_2(carom, model, setting, expected):
    assert expected in carom("run", model, "--set", setting, status=2).stderr
    assert carom.files() == ["gas.toml"]


@pytest.mark.parametrize("alpha0", [1e-20, 1e-170, 1e-295])
def test_a_tiny_swing_is_harmonic(carom, alpha0):
    settings = {"alpha0": alpha0, "mu": 0, "t_end": 10}
    linear = carom.json("run", "pendulum", settings={**settings, "alpha0": 1e-7})["final"]["alpha"] / 1e-7
    assert carom.json("run", "pendulum", settings=settings)["final"]["alpha"] / alpha0 == pytest.approx(
        linear, rel=1e-7
    )
