import os
import subprocess

import pytest

BALLS = """model = "bouncing_ball"
t_end = 3
output = { events = true, frame_interval = 1 }
ensemble = { replicas = 301, grid.y0 = [1, 2, 3], random.g.normal = [9, 4] }
"""
FLUIDS = """t_end = 5
box.packing_fraction = 0.3
species.count = 70
analysis.rdf = {}
ensemble = { replicas = 3, grid = { "box.packing_fraction" = [0.2, 0.4] } }
"""
with_mpi = pytest.mark.skipif(os.environ.get("CAROM_HAS_MPI", "TRUE") != "TRUE", reason="built without MPI")


def mpirun(carom, *arguments, status, ranks=2):
    launcher = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "--mca", "btl", "self,vader"]
    command = [*launcher, "-n", str(ranks), *carom.command("run", *arguments)]
    done = subprocess.run(command, cwd=carom.folder, capture_output=True, text=True, timeout=300)
    assert done.returncode == status, done.stderr
    return done


def run_any(carom, *arguments):
    """Members may fail."""
    done = subprocess.run(carom.command(*arguments), cwd=carom.folder, capture_output=True, text=True, timeout=300)
    assert done.returncode in (0, 1), done.stderr
    return done.returncode


@pytest.mark.parametrize(("text", "shards", "status"), [(BALLS, 4, 1), (FLUIDS, 7, 0)])
def test_merged_shards_are_the_file_of_one_process(carom, text, shards, status):
    name = carom.write(text)
    carom("run", name, "-o", "whole.h5", status=status)
    files = [f"{shard}.h5" for shard in range(shards)]
    for shard, file in enumerate(files):
        run_any(carom, "run", name, "--shard", f"{shard}/{shards}", "-o", file, "--resume")
    assert carom.json("info", "1.h5")["shard"] == 1
    assert carom.datasets("1.h5")["member"][0] == 1
    carom("merge", *reversed(files), "-o", "joined.h5", status=status)
    carom.assert_same_results("whole.h5", "joined.h5")


def test_merging_refuses_missing_repeated_foreign_and_unfinished_shards(carom):
    name = carom.write(FLUIDS)
    for shard in range(3):
        carom("run", name, "--shard", f"{shard}/3", "-o", f"{shard}.h5")
    carom("run", name, "--shard", "2/3", "-o", "seed.h5", settings={"seed": 5})
    carom("run", name, "--shard", "2/4", "-o", "four.h5")
    carom("run", name, "--shard", "2/3", "-o", "stopped.h5", "--max-seconds", 0, status=75)
    carom("run", "gas.toml")
    for last, message in [
        ([], "is missing: 2"),
        (["2.h5", "1.h5"], "shard 1/3 is repeated"),
        (["seed.h5"], "seed is 5 here, and 1 there"),
        (["four.h5"], "one of 4 shards"),
        (["stopped.h5"], "finish it with --resume"),
        (["gas.h5md"], "is a particle run"),
    ]:
        assert message in carom("merge", "0.h5", "1.h5", *last, "-o", "joined.h5", status=2).stderr
    assert "is an input" in carom("merge", "0.h5", "1.h5", "2.h5", "-o", "0.h5", "--force", status=2).stderr
    assert "holds the shard 2/3" in carom("run", name, "--shard", "1/3", "-o", "2.h5", "--resume", status=2).stderr
    assert "write I/N" in carom("run", name, "--shard", "3/3", "-o", "x.h5", status=2).stderr
    assert "needs the result's name" in carom("run", name, "--shard", "0/3", status=2).stderr
    assert "joined.h5" not in carom.files()


@with_mpi
@pytest.mark.parametrize(("text", "status"), [(BALLS, 1), (FLUIDS, 0)])
def test_two_ranks_leave_the_file_of_one_process(carom, text, status):
    name = carom.write(text)
    carom("run", name, "-o", "whole.h5", status=status)
    assert mpirun(carom, name, "--json", status=status).stdout.count("state_hash") == 1
    carom.assert_same_results("whole.h5", "case.h5")
    assert carom.files() == ["case.h5", "case.toml", "gas.toml", "whole.h5"]


@with_mpi
def test_every_rank_stops_with_checkpoints_and_other_ranks_go_on(carom):
    name = carom.write(FLUIDS.replace("t_end = 5", "t_end = 500"))
    carom("run", name, "-o", "whole.h5")
    mpirun(carom, name, "-o", "broken.h5", "--threads", 1, "--max-seconds", 0, status=75)
    assert (carom.folder / "broken.h5.parts" / "member-0-1.checkpoint").exists()
    mpirun(carom, name, "-o", "broken.h5", "--resume", status=0, ranks=3)
    carom.assert_same_results("whole.h5", "broken.h5")


@with_mpi
def test_ranks_report_bad_input_once_and_run_one_system_once(carom):
    assert mpirun(carom, "gas.toml", "--set", "sed=1", status=2).stderr.count("unknown key") == 1
    mpirun(carom, "gas.toml", status=0)
    assert carom.files() == ["gas.h5md", "gas.toml"]
