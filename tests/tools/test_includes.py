"""tools/check_includes.py, in a small project whose unity build hides two missing includes."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

FILES = {
    "CMakeLists.txt": """cmake_minimum_required(VERSION 3.25)
        project(includes CXX)
        add_library(both OBJECT src/first.cpp src/second.cpp)""",
    "src/first.cpp": '#include <string>\n#include "name.hpp"',
    "src/second.cpp": "std::string second();",
    "src/name.hpp": "#pragma once\nstd::string name();",
}


class Project:
    def __init__(self, folder):
        self.folder = folder
        for name in ("src", "tools"):
            (folder / name).mkdir()
        self.write(FILES)
        self.script = shutil.copy(Path(__file__).parents[2] / "tools" / "check_includes.py", folder / "tools")

    def write(self, files):
        for name, text in files.items():
            (self.folder / name).write_text(f"{text}\n")

    def cmake(self, *arguments):
        subprocess.run(["cmake", *arguments], cwd=self.folder, check=True)

    def configure(self, unity):
        self.cmake("-G", "Ninja", "-B", "build", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", f"-DCMAKE_UNITY_BUILD={unity}")

    def check(self):
        done = subprocess.run([sys.executable, self.script, self.folder / "build"], capture_output=True, text=True)
        failures = [line for line in done.stderr.splitlines() if line.endswith("does not compile on its own:")]
        return done.returncode, [Path(line.split(" does not")[0]).name for line in failures]


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def test_a_source_and_a_header_that_lack_an_include_are_named(project):
    project.configure(unity=True)
    project.cmake("--build", "build")
    project.configure(unity=False)
    assert project.check() == (1, ["second.cpp", "name.hpp"])
    project.write({name: f"#include <string>\n{FILES[name]}" for name in ("src/second.cpp", "src/name.hpp")})
    assert project.check() == (0, [])


def test_a_precompiled_header_hides_no_missing_include(project):
    # So many files read <string> that it is precompiled. One of them reads it only after a header that needs it.
    project.write({f"src/user{number}.hpp": "#include <string>" for number in range(10)})
    project.write({"src/first.cpp": '#include "name.hpp"\n#include <string>'})
    project.configure(unity=False)
    assert project.check() == (1, ["second.cpp", "name.hpp"])
