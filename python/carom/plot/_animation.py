import os
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import xarray as xr
from matplotlib.animation import AbstractMovieWriter, FFMpegWriter, PillowWriter
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from carom._errors import InputError
from carom._particle_run import ParticleRun
from carom.plot._balls import Colour, draw_balls, explain_colours
from carom.plot._bonds import draw_bonds
from carom.plot._curves import course_of, phase_plane_of
from carom.plot._moment import Moment
from carom.plot._surroundings import draw_fixtures, draw_sides, frame_axes
from carom.plot._turning import turning_marks

_MOST_FRAMES = 300


def _writer_for(path: Path, fps: int) -> AbstractMovieWriter:
    if not fps >= 1:
        raise InputError(f"fps is {fps!r}; use 1 or more")
    if not path.absolute().parent.is_dir():
        raise InputError(f"cannot write {path}: there is no such folder")
    if path.suffix.lower() == ".gif":
        return PillowWriter(fps)
    if path.suffix.lower() != ".mp4":
        raise InputError(f"cannot tell a format from the name {path}; end it in .gif or .mp4")
    if not FFMpegWriter.isAvailable():
        raise InputError(f"{path} needs the program ffmpeg; install the package ffmpeg, or write a .gif")
    return FFMpegWriter(fps)


def _moving_balls(ax: Axes, run: ParticleRun, color: Colour | None, frames: list[int]) -> Callable[[int], None]:
    frame_axes(ax, run)
    disks = draw_balls(ax, Moment(run, frames[0]), color)
    if color == "speed":
        # The first frame alone would not do, since it may be empty or at rest.
        speeds = (Moment(run, frame).speeds().max(initial=0) for frame in frames[:: -(-len(frames) // 10)])
        disks.set_clim(0, float(max(speeds)) or 1.0)
    explain_colours(ax, disks, run, color)
    # One scale holds throughout.
    scale = disks.norm
    move_marks = turning_marks(ax, run, frames)
    moving: list[Artist] = [disks]
    # A large mesh is slow to outline, so each stage's fixtures are drawn once, and then only hidden and shown.
    fixtures: dict[int, list[Artist]] = {}

    def draw(frame: int) -> None:
        moment, stage = Moment(run, frame), int(run.stages[frame])
        if stage not in fixtures:
            fixtures[stage] = draw_fixtures(ax, moment)
        for their_stage, artists in fixtures.items():
            for artist in artists:
                artist.set_visible(their_stage == stage)
        for artist in moving:
            artist.remove()
        balls = draw_balls(ax, moment, color)
        balls.set_norm(scale)
        moving[:] = [balls, *draw_bonds(ax, moment), *draw_sides(ax, moment)]
        move_marks(frame)

    return draw


def _moving_point(ax: Axes, course: xr.Dataset) -> Callable[[int], None]:
    names = ("x", "y") if "x" in course and np.ptp(course["x"].to_numpy()) > 0 else phase_plane_of(course)
    across, up = (course[name].to_numpy() for name in names)
    ax.plot(across, up, color="0.85", linewidth=1)
    (trail,) = ax.plot([], [], marker="o", markersize=9, markevery=[-1])
    ax.set(xlabel=names[0], ylabel=names[1], aspect="equal" if names == ("x", "y") else "auto")

    def draw(frame: int) -> None:
        recent = slice(max(frame - len(across) // 30, 0), frame + 1)
        trail.set_data(across[recent], up[recent])
        ax.set_title(f"t = {float(course['time'][frame]):.4g}")

    return draw


def animate(
    result: ParticleRun | xr.Dataset,
    path: str | os.PathLike[str],
    *,
    frames: slice | Sequence[int] | None = None,
    color: Colour | None = None,
    fps: int = 25,
    dpi: int = 100,
) -> Path:
    """Writes a film of a particle run or a hybrid run, and returns its path.

    If the frames hold angular velocities, each of up to 3000 disks has a spoke that shows its turning.

    Args:
        path: Ends in .gif, or in .mp4, which needs ffmpeg. An existing file is replaced once the film is whole.
        frames: By default all, or every so many if there are over 300.
        color: As for `snapshot`.
    """
    path = Path(path)
    writer = _writer_for(path, fps)
    course = result if isinstance(result, ParticleRun) else course_of(result)
    count = len(course) if isinstance(course, ParticleRun) else course.sizes["time"]
    which = slice(None, None, -(-count // _MOST_FRAMES)) if frames is None else frames
    chosen: list[int] = np.arange(count)[which if isinstance(which, slice) else list(which)].tolist()
    if not chosen:
        raise InputError(f"frames is {frames!r}, which chooses none of the {count}")

    figure = Figure(layout="constrained")
    ax = figure.subplots()
    draw = _moving_balls(ax, course, color, chosen) if isinstance(course, ParticleRun) else _moving_point(ax, course)
    # The layout is made once, so that the axes stand still.
    draw(chosen[0])
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    with tempfile.TemporaryDirectory(dir=path.absolute().parent) as folder:
        unfinished = Path(folder) / f"film{path.suffix}"
        with writer.saving(figure, unfinished, dpi):
            for frame in chosen:
                draw(frame)
                writer.grab_frame()
        unfinished.replace(path)
    return path
