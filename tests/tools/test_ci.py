""".ci/run, with stand-ins for the tools. Two of them run in the background, where a failure is easily lost."""

import shutil
import subprocess
from pathlib import Path

import pytest

TOOLS = ("setup", "test", "includes", "lint")


def run_ci(folder, **scripts):
    for name in (".ci", "tools"):
        (folder / name).mkdir()
    for tool in TOOLS:
        path = folder / "tools" / tool
        path.write_text(f'#!/bin/sh\necho {tool} "$@"\n{scripts.get(tool, "")}\n')
        path.chmod(0o755)
    script = shutil.copy(Path(__file__).parents[2] / ".ci" / "run", folder / ".ci")
    return subprocess.run(["bash", script], stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=60)


def test_every_check_runs_and_is_heard(tmp_path):
    done = run_ci(tmp_path)
    checks = [line for line in done.stdout.splitlines() if not line.startswith("setup")]
    assert (done.returncode, checks) == (0, ["test", "test slow heavy sanitizers thread-sanitizer", "includes", "lint"])


@pytest.mark.parametrize("tool", TOOLS)
def test_any_failure_fails_the_run(tmp_path, tool):
    done = run_ci(tmp_path, **{tool: "echo the reason; exit 3"})
    assert (done.returncode, done.stdout.splitlines()[-1]) == (3, "the reason")


def test_a_failed_test_stops_the_linters(tmp_path):
    # The linter's child holds the lock for as long as it lives.
    lint = "flock lock sh -c 'touch started; sleep 100'; true"
    assert run_ci(tmp_path, lint=lint, test="until [ -f started ]; do sleep 0.05; done; exit 3").returncode == 3
    assert subprocess.run(["flock", "--wait", "30", tmp_path / "lock", "true"]).returncode == 0
