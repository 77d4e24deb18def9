import os
import tomllib
from pathlib import Path
from typing import Any

from carom._ensemble import find_member, load_ensemble, load_member
from carom._errors import InputError
from carom._native import core
from carom._part import Part, text_of
from carom._particle_run import ParticleRun


def _open_parts(path: Path) -> list[Part]:
    # A run that ends joins its segments, which may vanish between being listed and being opened.
    for _ in range(3):
        try:
            return [Part(*part) for part in core.parts_of(path)]
        except (FileNotFoundError, InputError):
            continue
    return [Part(*part) for part in core.parts_of(path)]


def load(path: str | os.PathLike[str], member: int | None = None) -> Any:
    """Opens a result, and reads its arrays when they are used.

    It joins segments and shows what has been committed by now, so it works during a run and after a kill. Load again
    to see more.

    Args:
        path: A result of `run` or `carom run`.
        member: Of an ensemble: this member's own run. Particles need `ensemble.member_files` for that.

    Returns:
        A `ParticleRun` for one system of particles, and an `xarray.Dataset` for a hybrid run or an ensemble.

    Raises:
        InputError: If the file is missing or no result, or has no such member.
    """
    parts = _open_parts(Path(path))
    first = parts[0]
    if first.has("h5md"):
        if member is not None:
            raise InputError(f"member is {member!r}, but {path} is a single run; leave it out")
        return ParticleRun(parts)
    if member is None:
        return load_ensemble(first)
    if text_of(first.attribute("/", "model")) != "particles":
        return load_member(first, member)
    name = f"{find_member(first, member)[0]:06}.h5md"
    own = Path(f"{path}.members") / name
    # A grown run that is complete, but is still a segment, may not have moved all its members' files yet. As long as
    # it has its waiting folder it has moved none, and a file beside the result may be another member's.
    pending = first.path.parent / "members"
    if first.path != Path(path).absolute() and ((pending / name).exists() or (pending / "waiting").exists()):
        own = pending / name
    # Without that key, the folder may be an earlier run's.
    if not (tomllib.loads(first.config())["ensemble"].get("member_files") and own.exists()):
        raise InputError(
            f"member {member} of {path} has no file of its own; run with ensemble.member_files = true, and keep "
            f"{own.parent} beside the result. The ensemble has its figures"
        )
    return load(own)
