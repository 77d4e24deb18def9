"""Compares the speed of two builds of the `carom` command, which run each workload in turn."""

import json
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any


def run_once(command: Path, workload: dict[str, Any], threads: int) -> tuple[float, str]:
    """Returns the collisions or the members a second that the command reports, and the state's hash."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "workload.toml").write_text(workload.get("text", ""))
        arguments = ["run", workload.get("base", "workload.toml"), f"--threads={threads}", "--json", "--quiet"]
        arguments += [f"--set={key}={value}" for key, value in workload.get("settings", [])]
        done = subprocess.run([command, *arguments], cwd=folder, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{command} ended with status {done.returncode}; --only can leave the workload out\n{done.stderr}")
    summary = json.loads(done.stdout)
    return summary.get("members_per_second") or summary["collisions_per_second"], summary["state_hash"]


def compare(ours: Path, theirs: Path, workload: dict[str, Any], threads: int, rounds: int) -> dict[str, Any]:
    """Runs the two builds in pairs. Each goes first in every second pair, so neither gains from a warm machine."""
    rates: tuple[list[float], list[float]] = ([], [])
    hashes = set()
    for round_number in range(rounds):
        for side in (round_number % 2, 1 - round_number % 2):
            rate, state_hash = run_once((ours, theirs)[side], workload, threads)
            rates[side].append(rate)
            hashes.add(state_hash)
    ratios = [our / their for our, their in zip(*rates, strict=True)]
    return {
        "ours": statistics.median(rates[0]),
        "theirs": statistics.median(rates[1]),
        "ratio": statistics.median(ratios),
        "ratios": ratios,
        "same_hash": len(hashes) == 1,
    }


def compare_builds(program: Path, theirs: Path, pattern: str, rounds: int, folder: Path) -> None:
    """Compares the command that was built with the benchmarks' `program` with another, and writes comparison.json."""
    listed = subprocess.run([program, "--scenarios"], capture_output=True, text=True, check=True)
    cases = {
        f"{name}/threads:{threads}": (workload, threads)
        for name, workload in json.loads(listed.stdout).items()
        for threads in (1, 2)
        if re.search(pattern, f"{name}/threads:{threads}")
    }
    if not cases:
        sys.exit(f"no workload matches '{pattern}'; {program} --scenarios lists them")
    print(f"{'workload':36}{'ours':>10}{'theirs':>10}{'ratio':>8}  range of the pairs")
    results = {}
    for name, (workload, threads) in cases.items():
        row = results[name] = compare(program.parent.parent / "carom", theirs.resolve(), workload, threads, rounds)
        spread = f"{min(row['ratios']):.2f} to {max(row['ratios']):.2f}{'' if row['same_hash'] else ', other hash'}"
        print(f"{name:36}{row['ours']:10.3g}{row['theirs']:10.3g}{row['ratio']:8.2f}  {spread}", flush=True)
        (folder / "comparison.json").write_text(json.dumps(results, indent=1))
