"""Which ranks share a run, by the table in docs/batch.md; and file systems without locks."""

import os
import subprocess
from pathlib import Path

import pytest
from conftest import PROGRAM

SWEEP = 'model = "bouncing_ball"\nt_end = 3\nensemble = { replicas = 50, random.y0.uniform = [1, 2] }\n'
RANK = "$OMPI_COMM_WORLD_RANK"
with_mpi = pytest.mark.skipif(os.environ.get("CAROM_HAS_MPI", "TRUE") != "TRUE", reason="built without MPI")


def launch(carom, *command, launcher="open"):
    carom.write(SWEEP, "sweep.toml")
    open_mpi = [
        "mpirun.openmpi",
        "--allow-run-as-root",
        "--oversubscribe",
        "--bind-to",
        "none",
        "--mca",
        "btl",
        "self,vader",
    ]
    start = open_mpi if launcher == "open" else ["mpiexec.hydra", "-launcher", "fork", "-localhost", "127.0.0.1"]
    environment = os.environ | {"PATH": f"{Path(PROGRAM).parent}:{os.environ['PATH']}"}
    return subprocess.run(
        [*start, "-n", "2", *command], cwd=carom.folder, env=environment, capture_output=True, text=True, timeout=120
    )


def results(carom):
    return [name for name in carom.files() if name.endswith((".h5", ".h5md"))]


@with_mpi
@pytest.mark.parametrize("flag", ["", "--mpi", "--no-mpi"])
@pytest.mark.parametrize("scenario", ["gas.toml", "sweep.toml"])
def test_ranks_with_different_commands_each_run_their_own(carom, scenario, flag):
    done = launch(carom, "bash", "-c", f"carom run {scenario} --set seed={RANK} -o {RANK}.h5 {flag}")
    assert done.returncode == 0, done.stderr
    for seed in (0, 1):
        alone = carom.json("run", scenario, settings={"seed": seed})
        assert carom.json("info", f"{seed}.h5")["state_hash"] == alone["state_hash"]


@with_mpi
def test_the_ranks_share_a_typed_model(carom):
    sweep = ("run", "typed-pendulum", "--set", "ensemble.grid.alpha={ from = -1, to = 1, count = 500 }")
    assert launch(carom, "carom", *sweep, "--mpi", "-o", "shared.h5").returncode == 0
    carom(*sweep, "-o", "alone.h5")
    carom.assert_same_results("shared.h5", "alone.h5")


@with_mpi
def test_several_programs_on_one_line_each_run_their_own(carom):
    done = launch(carom, "true", ":", "-n", "1", PROGRAM, "run", "sweep.toml", "-o", "a.h5")
    assert (done.returncode, results(carom)) == (0, ["a.h5"])


@with_mpi
@pytest.mark.parametrize(
    "command",
    [
        ["nice", "env", "A=1", "carom", "run", "sweep.toml", "--set", "seed = 2"],
        ["bash", "-c", "cd . && carom run 'sweep.toml' --set \"seed = 2\" 2> /dev/null"],
        ["bash", "-c", f"true; carom run sweep.toml --mpi --threads $((1 + {RANK}))"],
    ],
)
def test_one_command_is_shared_through_other_programs(carom, command):
    done = launch(carom, *command)
    assert (done.returncode, done.stdout.count("state hash"), results(carom)) == (0, 1, ["sweep.h5"])


@with_mpi
@pytest.mark.parametrize(
    ("script", "count"),
    [
        (f"[ {RANK} = 0 ] || carom run sweep.toml -o a.h5", 1),
        (f"for n in a b; do carom run gas.toml -o $n{RANK}.h5md; done", 4),
    ],
)
def test_a_script_may_call_carom_on_one_rank_or_many_times(carom, script, count):
    done = launch(carom, "bash", "-c", script)
    assert (done.returncode, len(results(carom))) == (0, count)


@with_mpi
def test_an_ensemble_that_every_rank_might_run_is_refused_and_the_advice_works(carom):
    carom.write("carom run sweep.toml $FLAG\n", "job.sh")
    done = launch(carom, "bash", "job.sh")
    assert (done.returncode, results(carom)) == (2, [])
    assert "add --mpi" in done.stderr
    assert (launch(carom, "env", "FLAG=--mpi", "bash", "job.sh").returncode, results(carom)) == (0, ["sweep.h5"])


@pytest.mark.parametrize(
    "variables",
    [
        {"OMPI_COMM_WORLD_SIZE": "4", "OMPI_COMM_WORLD_RANK": "2"},
        {
            "OMPI_COMM_WORLD_SIZE": "4",
            "PMIX_NAMESPACE": "1",
            "PMIX_RANK": "2",
            "OMPI_COMMAND": "python",
            "OMPI_ARGV": "a.py",
        },
        {"SLURM_STEP_NUM_TASKS": "4", "PMIX_RANK": "2"},
        {"PMI_SIZE": "4", "PMI_RANK": "2", "PMI_FD": "77"},
    ],
)
def test_inherited_variables_do_not_stop_a_run(carom, variables):
    assert "runs alone" in carom("run", "gas.toml", env=os.environ | variables).stderr
    done = carom("run", carom.write(SWEEP), "--no-mpi", env=os.environ | variables)
    assert ("runs alone" not in done.stderr, results(carom)) == (True, ["case.h5", "gas.h5md"])


def test_mpichs_launcher_is_refused_for_an_ensemble_and_the_advice_works(carom):
    done = launch(carom, "carom", "run", "sweep.toml", "-o", "a.h5", "--force", launcher="mpich")
    assert (done.returncode, results(carom)) == (2, [])
    assert "--shard $PMI_RANK/2" in done.stderr
    done = launch(carom, "bash", "-c", "carom run sweep.toml --shard $PMI_RANK/2 -o $PMI_RANK.h5", launcher="mpich")
    assert done.returncode == 0
    assert carom.json("merge", "0.h5", "1.h5")["state_hash"] == carom.json("run", "sweep.toml")["state_hash"]
    done = launch(carom, "bash", "-c", "carom run gas.toml -o $PMI_RANK.h5md", launcher="mpich")
    assert (done.returncode, {"0.h5md", "1.h5md"} <= set(results(carom))) == (0, True)


@pytest.mark.skipif(bool(os.environ.get("CAROM_SANITIZE")), reason="the sanitizer must be the first library")
@pytest.mark.parametrize("lines", ["", "ensemble = { replicas = 3, member_files = true }\n"])
def test_everything_works_on_a_file_system_without_locks(carom, lines):
    environment = os.environ | {"LD_PRELOAD": str(Path(PROGRAM).parent / "tests" / "libcarom_no_locks.so")}
    name = carom.write(f"t_end = 200\nbox.size = [30, 20]\nspecies.count = 200\n{lines}")
    assert "has no locks" in carom("run", name, "-o", "a.h5", "--max-seconds", 0, status=75, env=environment).stderr
    for command in (["run", name, "-o", "a.h5", "--resume"], ["export", "a.h5", "-o", "a.csv"], ["view", "a.h5"]):
        carom(*command, env=environment)
    assert carom.json("info", "a.h5")["state_hash"] == carom.json("run", name)["state_hash"]
