"""The comparison of two builds, with small scripts in the place of the builds."""

import importlib.util
import json
from pathlib import Path

import pytest

SPEC = importlib.util.spec_from_file_location("compare", Path(__file__).parents[2] / "bench" / "compare.py")
compare = importlib.util.module_from_spec(SPEC)
SPEC.loader.exec_module(compare)


def fake_build(folder, name, rates, state_hash):
    """Writes a program that notes each call in the file `calls`, and reports the next of its rates."""
    summaries = [json.dumps({"collisions_per_second": rate, "state_hash": state_hash}) for rate in rates]
    (folder / f"{name}.txt").write_text("\n".join(summaries) + "\n")
    program = folder / name
    program.write_text(
        f'#!/bin/sh\ncd "{folder}"\necho {name} >> calls\nsed -n "$(grep -c {name} calls)p" {name}.txt\n'
    )
    program.chmod(0o755)
    return program


@pytest.mark.parametrize("their_hash", ["a", "b"])
def test_builds_take_turns_and_the_ratio_is_the_median_of_the_pairs(tmp_path, their_hash):
    ours = fake_build(tmp_path, "new", [20, 90, 30], "a")
    theirs = fake_build(tmp_path, "old", [10, 30, 30], their_hash)
    row = compare.compare(ours, theirs, {"text": ""}, 1, 3)
    assert (tmp_path / "calls").read_text().split() == ["new", "old", "old", "new", "new", "old"]
    assert (row["ours"], row["theirs"], row["ratio"]) == (30, 30, 2)
    assert row["same_hash"] == (their_hash == "a")
