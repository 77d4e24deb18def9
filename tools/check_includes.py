"""Parses each C++ source and header on its own, so that a missing include shows, which a unity build would hide.

Usage: check_includes.py BUILD [FILE...], where BUILD is configured with -DCAROM_UNITY_BUILD=OFF. With no files named,
it takes all that the build compiles, and the headers of include/, src/, tests/ and bench/.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def commands_of(build: Path) -> dict[Path, list[str]]:
    """Gives the compiler and its flags for each source that the build has not generated itself."""
    commands = {}
    for unit in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(unit["command"])
        source = Path(unit["file"]).resolve()
        if not source.is_relative_to(build):
            commands[source] = words[: words.index("-o")]
    return commands


def headers_to_check(sources: list[Path]) -> list[Path]:
    """Leaves out a header that a source includes before anything else, since parsing that source checks it.

    Highway's -inl.hpp files are left out too: they are parts of the source that includes them.
    """
    first_includes = (re.search(r'^#include ["<](.*)[">]', source.read_text(), re.MULTILINE) for source in sources)
    covered = {found[1] for found in first_includes if found}
    return [
        header
        for folder in ("include", "src", "tests", "bench")
        for header in sorted((ROOT / folder).rglob("*.hpp"))
        if str(header.relative_to(ROOT / folder)) not in covered and not header.name.endswith("-inl.hpp")
    ]


def errors_in(file: Path, commands: dict[Path, list[str]]) -> str:
    """A header takes the flags of the source that is nearest to it in the tree.

    One beside it is preferred to one in a subfolder, which may be a module with fewer libraries.
    """
    nearest = max(commands, key=lambda source: (len(os.path.commonpath([source, file])), -len(source.parts)))
    # Warnings are the real build's business, and some are wrong for a header on its own.
    # One of Highway's targets shows the includes as well as all of them.
    command = [*commands[nearest], "-fsyntax-only", "-O0", "-w", "-DHWY_COMPILE_ONLY_STATIC", "-x", "c++", str(file)]
    done = subprocess.run(command, capture_output=True, text=True)
    return f"{file} does not compile on its own:\n{done.stderr}" if done.returncode != 0 else ""


def main(build: str, *names: str) -> int:
    commands = commands_of(Path(build).resolve())
    if not commands:
        sys.exit(f"{build} is a unity build; configure it with -DCAROM_UNITY_BUILD=OFF")
    files = [Path(name).resolve() for name in names] or [*commands, *headers_to_check(list(commands))]
    failed = 0
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for errors in filter(None, pool.map(lambda file: errors_in(file, commands), files)):
            print(errors, file=sys.stderr)
            failed += 1
    print(f"includes: {len(files) - failed} of {len(files)} files compile on their own")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 1 else __doc__)
