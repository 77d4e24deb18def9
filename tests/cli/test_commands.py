import re
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def test_billiards_is_the_classic_model(carom):
    summary = carom.json("run", "billiards")
    assert (summary["particles"], summary["dimensions"], summary["output"]) == (10, 2, "billiards.h5md")
    assert summary["collisions"] > 100
    assert summary["wall_collisions"] > 100
    assert abs(summary["energy_drift"]) < 1e-12
    assert summary["pressure"] is None
    walls = summary["pressure_by_wall"]
    # Floor less ceiling carries the weight of 10 on a width of 10, but for the change in momentum over 100.
    assert walls["y-"]["mean"] - walls["y+"]["mean"] == pytest.approx(1 + summary["momentum"][1] / 1000, abs=0.03)


def test_spheres_prints_the_published_pressure_with_an_error_bar(carom):
    done = carom("run", "spheres", settings={"species.0.count": 4000, "t_end": 12})
    mean, error = map(float, re.search(r"compressibility +([\d.]+) ± ([\d.]+)", done.stdout).groups())
    assert mean == pytest.approx(3.98398, abs=4 * error)
    assert error < 0.02
    assert "(100 %)" in done.stderr


def test_the_summary_has_every_promised_key_and_each_is_documented(carom):
    summary = carom.json("run", "gas.toml", "--threads", 2)
    promised = """model output time particles dimensions packing_fraction collisions wall_collisions temperature
        kinetic_energy energy_drift pressure compressibility pressure_tensor wall_pressure state_hash threads
        setup_seconds run_seconds collisions_per_second events_per_second"""
    assert set(promised.split()) <= set(summary)
    assert (summary["time"], summary["threads"], summary["wall_pressure"]) == (5, 2, None)
    assert summary["kinetic_energy"] == pytest.approx(199)
    manual = (ROOT / "docs" / "commands.md").read_text()
    keys = {*summary, *carom.json("info", summary["output"]), *carom.json("check", "gas.toml")}
    assert [key for key in keys if f"`{key}`" not in manual] == []


def test_engine_threads_and_frames_change_no_figure(carom):
    def figures(*options, interval):
        settings = {"box.size": "[180, 180]", "species.0.count": 13000, "t_end": 2, "measure_from": 0.3}
        summary = carom.json("run", "gas.toml", *options, settings={**settings, "output.frame_interval": interval})
        incidental = {"output", "frames", "threads", "setup_seconds", "run_seconds"}
        incidental |= {"collisions_per_second", "events_per_second"}
        return {key: value for key, value in summary.items() if key not in incidental}

    expected = figures("--engine", "reference", interval=0)
    assert expected["pressure"]["error"] > 0
    assert figures("--threads", 1, interval=0.7) == expected
    assert figures("--threads", 8, interval=0.03) == expected


def test_every_built_in_scenario_is_listed_printed_and_valid(carom):
    names = [line.split()[0] for line in carom("list").stdout.splitlines()]
    assert names == sorted(path.stem for path in (ROOT / "data" / "scenarios").glob("*.toml"))
    for name in names:
        text = carom("new", name).stdout
        has_particles = tomllib.loads(text)["model"] == "particles" and "ensemble" not in tomllib.loads(text)
        (carom.folder / "mine.toml").write_text(text)
        settings = {"species.0.count": 10} if name == "spheres" else {}
        assert ("particles" in carom.json("check", name, settings=settings)) == has_particles
        assert carom.json("check", "mine.toml", settings=settings) == carom.json("check", name, settings=settings)


def test_check_estimates_the_output_and_writes_nothing(carom):
    settings = {"species.0.count": 400}
    estimate = carom.json("check", "gas.toml", settings=settings)
    assert carom.files() == ["gas.toml"]
    summary = carom.json("run", "gas.toml", settings=settings)
    assert estimate["frames"] == summary["frames"]
    assert estimate["output_bytes"] == pytest.approx((carom.folder / "gas.h5md").stat().st_size, rel=0.1)


def test_info_repeats_the_summary(carom):
    summary = carom.json("run", "gas.toml")
    info = carom.json("info", "gas.h5md")
    assert (info["complete"], info["frames"]) == (True, 101)
    assert all(info[key] == summary[key] for key in ("state_hash", "pressure", "particles", "time"))
    assert summary["state_hash"] in carom("info", "gas.h5md").stdout


def test_help_version_and_quiet(carom):
    assert re.fullmatch(r"carom \d+\.\d+\.\d+\n", carom("--version").stdout)
    assert "check" in carom("--help").stdout
    assert "--threads" in carom("run", "--help").stdout
    assert "check" in carom(status=2).stderr
    assert carom("run", "gas.toml", "--quiet").stderr == ""


def test_the_manual_has_the_current_key_reference(carom):
    manual = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
    for model in ("particles", "pendulum", "bouncing_ball", "stairs", "price"):
        assert [row for row in carom("keys", model).stdout.splitlines() if row not in manual] == []


def test_the_scenarios_in_the_manual_are_valid(carom):
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    scenarios = [text for page in pages for text in re.findall(r"```toml\n(.*?)```", page.read_text(), re.DOTALL)]
    assert scenarios
    for text in scenarios:
        (carom.folder / "shown.toml").write_text(text)
        assert carom.json("check", "shown.toml")["output_bytes"] > 0


@pytest.mark.parametrize(("example", "page"), [("pressure", "library"), ("thermostat", "own-models")])
def test_the_manual_shows_the_example_programs(example, page):
    assert (ROOT / "examples" / example / f"{example}.cpp").read_text() in (ROOT / "docs" / f"{page}.md").read_text()
