"""Runs the benchmarks in rounds, and writes results.json and a plot of rate against size, rates.png."""

import argparse
import json
import re
import shutil
import statistics
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

from compare import compare_builds
from matplotlib.figure import Figure

Run = dict[str, Any]

RUN_FIGURES = (
    "real_time",
    "collisions",
    "hits",
    "events",
    "members",
    "error",
    "particles",
    "bytes_per_particle",
    "memory_growth",
    "task_seconds",
    "span_seconds",
    "serial_seconds",
    "phases",
    "projected_speed_up",
    "slowdown",
    "relaxation_time",
    "relaxation_seconds",
    "decorrelation_time",
    "decorrelation_seconds",
)
SAMPLED = ("rdf", "speeds", "profile", "structure_factor", "order", "field", "clusters")
FIGURES = (*RUN_FIGURES, *(f"{unit}_{name}" for unit in ("collisions_for", "seconds_of") for name in SAMPLED))


def list_benchmarks(program: Path, pattern: str) -> list[str]:
    listed = subprocess.run([program, "--benchmark_list_tests"], capture_output=True, text=True, check=True)
    return [name for name in listed.stdout.split() if re.search(pattern, name)]


def run_alone(program: Path, name: str, folder: Path) -> tuple[Run, Run]:
    """Runs one benchmark, and returns the machine's description and the benchmark's figures.

    Each benchmark gets a process of its own, because peak memory can be measured only for a whole process.
    """
    command = [str(program), f"--benchmark_filter=^{name}$", "--benchmark_format=json"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{name} ended with status {done.returncode}; --only can leave it out\n{done.stderr}")
    report = json.loads(done.stdout)
    (run,) = report["benchmarks"]
    return report["context"], {key: run[key] for key in (*FIGURES, "label") if key in run}


def summarise(runs: list[Run]) -> Run:
    return {
        "median": {key: statistics.median(run[key] for run in runs) for key in FIGURES if key in runs[0]},
        "runs": runs,
    }


def plot_rates(results: dict[str, Run], path: Path) -> None:
    curves: defaultdict[tuple[str, str], list[tuple[float, float]]] = defaultdict(list)
    for name, result in results.items():
        if found := re.fullmatch(r"fluid/(\w+)/\w+/threads:(\d+)", name):
            curves[found[1], found[2]].append((result["median"]["particles"], result["median"]["collisions"] / 1e6))
    if not curves:
        return
    fluids = list(dict.fromkeys(fluid for fluid, _ in curves))
    figure = Figure(figsize=(8, 4.5), layout="constrained")
    axes = figure.subplots()
    for (fluid, threads), points in curves.items():
        shape, percent = fluid.split("_")
        axes.plot(
            *zip(*sorted(points), strict=True),
            "o-" if threads == "1" else "s--",
            color=f"C{fluids.index(fluid)}",
            label=f"{shape}, φ = 0.{percent}, {threads} thread{'' if threads == '1' else 's'}",
        )
    axes.set(xscale="log", xlabel="particles", ylabel="million collisions a second", ylim=(0, None))
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right upper", fontsize="small", frameon=False)
    figure.savefig(path, dpi=120)


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/bench", description=__doc__)
    parser.add_argument("--program", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("-o", "--output", type=Path, help="a folder for both files (default: build/bench/results)")
    parser.add_argument("--rounds", type=int, default=3, help="how many runs each median is of (default: 3)")
    parser.add_argument("--only", default="", metavar="REGEX", help="which to run, such as 'fluid/.*/1e6|frames'")
    parser.add_argument("--against", metavar="CAROM", help="compare with this other build of the command instead")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error(f"--rounds is {options.rounds}; use 1 or more")
    try:
        names = list_benchmarks(options.program, options.only)
    except re.error as error:
        parser.error(f"--only is no regular expression: {error}")
    if not names:
        parser.error(f"no benchmark matches '{options.only}'; {options.program} --benchmark_list_tests names them")
    folder = options.output or options.program.parent / "results"
    folder.mkdir(parents=True, exist_ok=True)
    if options.against:
        if not (other := shutil.which(options.against)):
            parser.error(f"--against {options.against} is no program; give the path of another build's `carom`")
        compare_builds(options.program, Path(other), options.only, options.rounds, folder)
        return

    # Each round runs every benchmark once, so a slow drift in the machine's speed cancels in the ratios between them.
    runs: defaultdict[str, list[Run]] = defaultdict(list)
    results: dict[str, Run] = {}
    for round_number in range(1, options.rounds + 1):
        for name in names:
            short_name = name.split("/iterations:")[0]
            machine, run = run_alone(options.program, name, folder)
            runs[short_name].append(run)
            results[short_name] = summarise(runs[short_name])
            shown = ", ".join(f"{key} {run[key]:.4g}" for key in FIGURES if key in run)
            print(f"round {round_number}: {short_name}: {shown}", flush=True)
            (folder / "results.json").write_text(json.dumps({"machine": machine, "benchmarks": results}, indent=1))
    plot_rates(results, folder / "rates.png")
    print(f"written to {folder}")


if __name__ == "__main__":
    main()
