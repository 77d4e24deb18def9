import json
import os
import subprocess
from pathlib import Path

import h5py
import numpy as np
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
        assert status in (None, done.returncode), done.stderr
        return done

    def json(self, *arguments, settings=None):
        return json.loads(self(*arguments, "--json", settings=settings).stdout)

    def summary(self, text, settings=None):
        """Of a run of this scenario."""
        return self.json("run", self.write(text), settings=settings)

    def results(self, text, settings=None):
        """The datasets of a run of this scenario."""
        return self.datasets(self.summary(text, settings)["output"])

    def start(self, *arguments, settings=None, **options):
        command = self.command(*arguments, settings=settings)
        return subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL, **options)

    def write(self, text, name="case.toml"):
        (self.folder / name).write_text(text)
        return name

    def datasets(self, name):
        """Every dataset of a result, and the attributes that do not point to other objects."""
        found = {}

        def visit(path, item):
            found.update(
                {f"{path}@{key}": item.attrs[key] for key in item.attrs if not key.endswith(("_LIST", "_group"))}
            )
            if isinstance(item, h5py.Dataset):
                found[path] = item[()]

        with h5py.File(self.folder / name) as file:
            file.visititems(visit)
        return found

    def assert_same_results(self, name, other):
        first, second = self.datasets(name), self.datasets(other)
        assert sorted(first) == sorted(second)
        for path in set(first) - {"parameters@config"}:
            np.testing.assert_array_equal(first[path], second[path], err_msg=path)

    def assert_same_bits(self, text, keys):
        """Threads and schedulers must not change the result file, nor may stops change these keys of the summary."""
        name = self.write(text)
        whole = self.json("run", name, "-o", "whole.h5md", "--threads", 1)
        for output, options in (("two.h5md", ["--threads", 2]), ("strict.h5md", ["--engine", "reference"])):
            self("run", name, "-o", output, *options)
            self.assert_same_results("whole.h5md", output)

        resume = ("run", name, "-o", "broken.h5md", "--resume")
        self(*resume, "--max-seconds", 0, settings={"t_end": 0.57 * whole["time"]}, status=75)
        for share, engine in ((0.57, "tiled"), (0.83, "reference")):
            self(*resume, "--engine", engine, settings={"t_end": share * whole["time"]})
        resumed = self.json(*resume)
        for key in ("state_hash", "collisions", *keys):
            assert resumed[key] == whole[key], key

    def files(self):
        return sorted(path.name for path in self.folder.iterdir())


@pytest.fixture
def carom(tmp_path):
    return Carom(tmp_path)


@pytest.fixture
def typed(carom):
    """Runs a typed model that is given without its first line, and returns the summary."""

    def run(text, settings=None, *, fails=False):
        name = carom.write(f'model = "equations"\n{text}')
        done = carom("run", name, "--json", "-o", "typed.h5", "--force", settings=settings, status=1 if fails else 0)
        summary = json.loads(done.stdout)
        summary["times"] = [event["t"] for event in summary.get("events", [])]
        summary["kinds"] = [event["kind"] for event in summary.get("events", [])]
        if fails:
            summary["reason"] = summary["failures"][0]["reason"]
        return summary

    return run
