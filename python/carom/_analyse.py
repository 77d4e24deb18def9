import json
import os
import warnings
from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any

from carom._errors import InputError
from carom._load import load
from carom._native import core
from carom._particle_run import ParticleRun
from carom._scenario import read_execution, read_scenario


def _frames_text(frames: object) -> str:
    """Writes a choice of frames as `--frames` takes it."""
    if frames is None:
        return ""
    if isinstance(frames, str | Integral):
        return str(frames)
    if isinstance(frames, slice):
        return ":".join("" if part is None else str(part) for part in (frames.start, frames.stop, frames.step))
    if isinstance(frames, Iterable) and (numbers := list(frames)) and all(isinstance(one, Integral) for one in numbers):
        return ",".join(map(str, numbers))
    raise InputError(f"frames is {frames!r}; give an index, a slice, a list of indices, or a text such as '10::2'")


def analyse(
    file: str | os.PathLike[str],
    output: str | os.PathLike[str] | None = None,
    threads: int | None = None,
    set: Mapping[str, Any] | None = None,
    *,
    frames: int | slice | Iterable[int] | str | None = None,
    force: bool = False,
    progress: bool = False,
) -> ParticleRun:
    """Analyses stored frames as `carom analyse` does, and returns what `load` gives for its result.

    Args:
        file: A result of Carom, or a file in any format that `start.file` reads.
        output: The result file. By default a free name in the working directory, after `file`.
        threads: By default, one for each core that this process may use.
        set: The analyses, and what the file leaves open, by dotted path: `{"analysis.rdf": {}}`.
        frames: An index, a slice, a list of indices, or a text as for `--frames`. By default all frames.
        force: Replaces an existing `output`.
        progress: Shows the rate and the time left on standard error.

    Returns:
        A `ParticleRun` with the `analyses` and the `summary`. Its one frame is the last that was analysed.

    Raises:
        InputError: If the file cannot give what is asked for. No file is then touched.
        RunError: If the result cannot be written.
    """
    keys, execution = read_scenario({}, set), read_execution(threads, "tiled")
    path, _, notes = core.analyse(file, keys, _frames_text(frames), output or None, execution, force, progress)
    for note in json.loads(notes):
        warnings.warn(note, stacklevel=2)
    result: ParticleRun = load(path)
    return result
