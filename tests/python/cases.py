import json
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]
PROGRAM = os.environ.get("CAROM", str(ROOT / "build" / "carom"))

GAS = {"t_end": 5, "box": {"size": [30, 20]}, "species": [{"count": 200}]}
AWKWARD_NAMES = ['=1+1, "big"', "<b>$x^$</b> é\t#"]
MIXTURE = {
    "t_end": 2,
    "box": {"size": [9, 10, 11], "boundary": ["periodic", "periodic", "walls"]},
    "species": [
        {"name": AWKWARD_NAMES[0], "count": 60, "radius": 0.6, "mass": 3},
        {"name": AWKWARD_NAMES[1], "count": 90, "radius": 0.4},
    ],
    "output": {"frame_interval": 0.5},
}


def command(*arguments, status=0):
    done = subprocess.run([PROGRAM, *map(str, arguments)], capture_output=True, text=True, timeout=300)
    assert done.returncode == status, done.stderr
    return done


def command_json(*arguments):
    return json.loads(command(*arguments, "--json").stdout)


def lammps(script):
    done = subprocess.run(["lmp", "-log", "none"], input=script, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stdout + done.stderr


def leave_in_segments(name, *arguments):
    """Stops a run twice, so that it is incomplete and in two files."""
    for _ in range(2):
        command("run", *arguments, "-o", name, "--resume", "--max-seconds", 0.15, status=75)
