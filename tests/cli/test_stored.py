"""Files that earlier releases wrote. Each hash is the one that the writing release reaches in an unbroken run."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

STORED = Path(__file__).parents[1] / "stored"


@pytest.fixture(autouse=True)
def stored_files(carom):
    shutil.copytree(STORED, carom.folder, dirs_exist_ok=True)


@pytest.mark.parametrize(
    ("version", "scenario", "result", "settings", "state_hash"),
    [
        (1, "particles", "stopped.h5md", {}, "5d054e725ec7c70c"),
        (1, "particles", "finished.h5md", {"t_end": 3}, "b6a174984e27e8cf"),
        (1, "inelastic", "inelastic.h5md", {}, "3b879ed233b9de24"),
        (1, "growing", "growing.h5md", {}, "c5a72fddb54be92d"),
        (1, "staged", "staged.h5md", {}, "d1600ce5c8d9371e"),
        # That release gave both types the mass 1.
        (1, "masses", "masses.h5md", {}, "f7c029df0358ddfe"),
        (1, "members", "members.h5", {"ensemble.replicas": 4}, "30eee27d0c28c2f9"),
        (2, "shaken", "shaken.h5md", {}, "f652520851268554"),
        (2, "staged", "staged.h5md", {}, "f6046611737d06a2"),
        (2, "shaken", "finished.h5md", {"t_end": 30}, "2bb10e46b4bcbb11"),
        (2, "members", "members.h5", {}, "e68084b4ed3a618c"),
    ],
)
def test_a_stored_run_resumes_to_the_hash_of_its_release(carom, version, scenario, result, settings, state_hash):
    result = f"format-{version}/{result}"
    assert carom.json("info", result)["format_version"] == version
    arguments = ["run", f"format-{version}/{scenario}.toml", "-o", result, "--resume"]
    # The second part then goes on from a checkpoint of today's format.
    first_part = carom(*arguments, "--max-seconds", 0, "--json", settings=settings, status=None)
    assert first_part.returncode == (0 if json.loads(first_part.stdout)["complete"] else 75)
    assert carom.json(*arguments, settings=settings)["state_hash"] == state_hash
    assert carom.json("info", result)["segments"] == 1


def test_stored_particle_members_resume_and_merge_to_the_hashes_of_their_release(carom):
    carom("run", "format-1/grains.toml", "-o", "format-1/grains.h5", "--resume")
    carom("merge", "format-1/grains-0.h5", "format-1/grains-1.h5", "-o", "merged.h5")
    for name in ("format-1/grains.h5", "merged.h5"):
        hashes = [f"{value:016x}" for value in carom.datasets(name)["state_hash"]]
        assert hashes == ["8a77498443839089", "06156ca082ece40a", "026054f3efa865e4", "7fb085153989cfe9"]
    # That release had no such column.
    assert np.isnan(carom.datasets("merged.h5")["measured_from"]).all()


@pytest.mark.parametrize(
    ("name", "state_hash"),
    [
        ("format-1/shard", "b2c5c61f118a3460"),
        ("format-2/members", "e68084b4ed3a618c"),
    ],
)
def test_stored_shards_merge(carom, name, state_hash):
    merged = carom.json("merge", f"{name}-0.h5", f"{name}-1.h5")
    assert (merged["members"], merged["state_hash"]) == (4, state_hash)
