"""Runs every shell block of the README and the manual as it is written, each page's in order."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from shell import HAS_MPI, PAGES, PROGRAM, ROOT, run_block, shell_blocks


def text_of(page):
    return "\n".join(script for script, _ in shell_blocks(page))


# The library's recipe comes first, since it must do with nothing built before it.
OF_A_CHECKOUT = sorted(
    (page for page in PAGES if re.search("tools/|build/", text_of(page))), key=lambda page: "library" not in page
)
OF_THE_COMMAND = [page for page in PAGES if text_of(page) and page not in OF_A_CHECKOUT]


def run_page(page, folder, home):
    for script, shown in shell_blocks(page):
        printed = run_block(script, folder, home)
        if shown:
            assert [line for line in printed if "speed" not in line] == [line for line in shown if "speed" not in line]


@pytest.mark.parametrize("page", OF_THE_COMMAND)
def test_a_page_that_needs_only_the_command(page, tmp_path):
    if "mpirun" in text_of(page) and not HAS_MPI:
        pytest.skip("built without MPI")
    run_page(page, tmp_path, tmp_path)
    results = {
        path.name: json.loads(subprocess.check_output([PROGRAM, "info", path, "--json"]))
        for path in tmp_path.glob("*.h5*")
        if path.is_file()
    }
    assert results
    assert all(result["complete"] for result in results.values())
    if page == "docs/batch.md":
        assert (
            results["sweep.h5"]["state_hash"]
            == results["joined.h5"]["state_hash"]
            == results["shared.h5"]["state_hash"]
        )


@pytest.mark.skipif(not os.environ.get("CAROM_TEST_HEAVY"), reason="CAROM_TEST_HEAVY=1 tools/test runs it")
def test_the_pages_that_build_a_fresh_checkout(tmp_path):
    checkout = tmp_path / "carom"
    listed = subprocess.check_output(
        ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], cwd=ROOT, text=True
    )
    for name in map(Path, listed.split("\0")):
        if (ROOT / name).is_file():
            (checkout / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, checkout / name)
    for page in OF_A_CHECKOUT:
        run_page(page, checkout, tmp_path)
    assert list(tmp_path.glob(".local/lib*/libcarom.so"))
    assert (checkout / "build" / "bench" / "results" / "results.json").exists()
