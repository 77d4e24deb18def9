"""Parses each C++ source and header on its own, so that a missing include shows, which a unity build would hide.

Usage: check_includes.py BUILD [FILE...], where BUILD is configured with -DCAROM_UNITY_BUILD=OFF. With no files named,
it takes all that the build compiles, and the headers of include/, src/, tests/ and bench/.

Most of the time would go into the libraries' headers, so those are precompiled. A file is only given ones that it reads
anyway, according to the preprocessor, and so they cannot stand in for an include that it lacks.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FOLDERS = ("include", "src", "tests", "bench")

# The headers that are costly and widely used. What is listed here changes the speed alone.
LIBRARY_HEADERS = (
    *("algorithm", "array", "cmath", "filesystem", "functional", "memory", "optional", "span", "string", "vector"),
    *("catch2/catch.hpp", "fmt/format.h", "nlohmann/json.hpp"),
)
# Precompiling a set of headers takes about as long as parsing it four times.
LEAST_USERS = 10

Precompiled = dict[frozenset[str], Path]


@dataclass(frozen=True)
class Unit:
    file: Path
    command: list[str]
    libraries: frozenset[str]  # Those of LIBRARY_HEADERS that it reads in full.


def commands_of(build: Path) -> dict[Path, list[str]]:
    """Gives the compiler and its flags for each source that the build has not generated itself."""
    commands = {}
    for unit in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(unit["command"])
        source = Path(unit["file"]).resolve()
        if not source.is_relative_to(build):
            commands[source] = words[: words.index("-o")]
    return commands


def all_headers() -> list[Path]:
    """Highway's -inl.hpp files are left out: they are parts of the source that includes them."""
    return [
        header
        for folder in FOLDERS
        for header in sorted((ROOT / folder).rglob("*.hpp"))
        if not header.name.endswith("-inl.hpp")
    ]


def command_for(file: Path, commands: dict[Path, list[str]]) -> list[str]:
    """A header takes the flags of the source that is nearest to it in the tree.

    One beside it is preferred to one in a subfolder, which may be a module with fewer libraries.
    """
    nearest = max(commands, key=lambda source: (len(os.path.commonpath([source, file])), -len(source.parts)))
    # Warnings are the real build's business, and some are wrong for a header on its own.
    # One of Highway's targets shows the includes as well as all of them.
    # With -fPIC everywhere, programs and libraries can share precompiled headers.
    return [*commands[nearest], "-O0", "-w", "-DHWY_COMPILE_ONLY_STATIC", "-fPIC"]


def files_read(command: list[str], include: str) -> set[str]:
    """Gives all that the preprocessor opens for `#include <include>`, or nothing if it fails."""
    done = subprocess.run(
        [*command, "-M", "-x", "c++", "-"], input=f"#include <{include}>\n", capture_output=True, text=True
    )
    return set(done.stdout.split()) if done.returncode == 0 else set()


def units_of(files: list[Path], commands: dict[Path, list[str]], pool: ThreadPoolExecutor) -> list[Unit]:
    any_command = command_for(files[0], commands)
    parts = {header: files_read(any_command, header) for header in LIBRARY_HEADERS}

    def unit_of(file: Path) -> Unit:
        command = command_for(file, commands)
        read = files_read(command, str(file))
        return Unit(file, command, frozenset(header for header in parts if parts[header] and parts[header] <= read))

    return list(pool.map(unit_of, files))


def precompile(libraries: frozenset[str], units: list[Unit], folder: Path) -> Path:
    """Leaves out the macros that only some of the users define, since the compiler would refuse it to the others."""
    first, *others = (unit.command for unit in units if libraries <= unit.libraries)
    command = [word for word in first if not word.startswith("-D") or all(word in other for other in others)]
    header = Path(tempfile.mkdtemp(dir=folder)) / "libraries.hpp"
    header.write_text("".join(f"#include <{name}>\n" for name in sorted(libraries)))
    subprocess.run([*command, "-x", "c++-header", header, "-o", f"{header}.gch"], check=True)
    return header


def precompile_common(units: list[Unit], folder: Path, pool: ThreadPoolExecutor) -> Precompiled:
    """Gives the headers in the order of falling size, which is that of the time that they save."""
    users = Counter(unit.libraries for unit in units if unit.libraries)
    common = [libraries for libraries in users if users[libraries] >= LEAST_USERS]
    made = pool.map(lambda libraries: (libraries, precompile(libraries, units, folder)), common)
    return dict(sorted(made, key=lambda pair: -os.path.getsize(f"{pair[1]}.gch")))


def libraries_given(unit: Unit, precompiled: Precompiled) -> frozenset[str]:
    return next((libraries for libraries in precompiled if libraries <= unit.libraries), frozenset())


def without_covered_headers(units: list[Unit], precompiled: Precompiled) -> list[Unit]:
    """Leaves out a header that a source includes before anything else, since parsing that source checks it.

    That only holds if the source is given no library that the header lacks.
    """
    by_file = {unit.file: unit for unit in units}
    covered = set()
    for source in (unit for unit in units if unit.file.suffix == ".cpp"):
        if first := re.search(r'^#include ["<](.*)[">]', source.file.read_text(), re.MULTILINE):
            for header in filter(None, (by_file.get(ROOT / folder / first[1]) for folder in FOLDERS)):
                if libraries_given(source, precompiled) <= header.libraries:
                    covered.add(header.file)
    return [unit for unit in units if unit.file not in covered]


def errors_in(unit: Unit, precompiled: Precompiled) -> str:
    """A failure counts only without the precompiled header, which comes before any macro that the file sets for it."""
    command = [*unit.command, "-fsyntax-only", "-x", "c++", str(unit.file)]
    header = precompiled.get(libraries_given(unit, precompiled))
    if header and subprocess.run([*command, "-include", header], capture_output=True).returncode == 0:
        return ""
    done = subprocess.run(command, capture_output=True, text=True)
    return f"{unit.file} does not compile on its own:\n{done.stderr}" if done.returncode != 0 else ""


def main(build: str, *names: str) -> int:
    commands = commands_of(Path(build).resolve())
    if not commands:
        sys.exit(f"{build} is a unity build; configure it with -DCAROM_UNITY_BUILD=OFF")
    files = [Path(name).resolve() for name in names] or [*commands, *all_headers()]
    failed = 0
    with tempfile.TemporaryDirectory(dir=build) as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        units = units_of(files, commands, pool)
        precompiled = precompile_common(units, Path(folder), pool)
        units = without_covered_headers(units, precompiled)
        for errors in filter(None, pool.map(lambda unit: errors_in(unit, precompiled), units)):
            print(errors, file=sys.stderr)
            failed += 1
    print(f"includes: {len(units) - failed} of {len(units)} files compile on their own")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 1 else __doc__)
