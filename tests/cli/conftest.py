import json
import os
import subprocess
from pathlib import Path

import pytest

PROGRAM = os.environ.get("CAROM", str(Path(__file__).parents[2] / "build" / "carom"))

GAS = """\
t_end = 5
[box]
size = [30, 20]
[[species]]
count = 200
"""


class Carom:
    """The command, run in an empty folder that holds gas.toml."""

    def __init__(self, folder):
        self.folder = folder
        (folder / "gas.toml").write_text(GAS)

    def command(self, *arguments, settings=None):
        overrides = [part for key, value in (settings or {}).items() for part in ("--set", f"{key}={value}")]
        return [PROGRAM, *map(str, arguments), *overrides]

    def __call__(self, *arguments, settings=None, status=0, **options):
        command = self.command(*arguments, settings=settings)
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, timeout=300, **options)
        assert done.returncode == status, done.stderr
        return done

    def json(self, *arguments, settings=None):
        return json.loads(self(*arguments, "--json", settings=settings).stdout)

    def start(self, *arguments, settings=None):
        return subprocess.Popen(self.command(*arguments, settings=settings), cwd=self.folder, stdout=subprocess.DEVNULL)

    def files(self):
        return sorted(path.name for path in self.folder.iterdir())


@pytest.fixture
def carom(tmp_path):
    return Carom(tmp_path)
