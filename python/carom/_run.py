import json
import os
import warnings
from collections.abc import Mapping
from typing import Any

from carom._load import load
from carom._native import core
from carom._scenario import Engine, ScenarioLike, read_execution, read_scenario


def scenarios() -> dict[str, str]:
    """The built-in scenarios' names, each with a line that describes it."""
    return core.built_in_scenarios()


def run(
    scenario: ScenarioLike,
    output: str | os.PathLike[str] | None = None,
    threads: int | None = None,
    set: Mapping[str, Any] | None = None,
    *,
    force: bool = False,
    resume: bool = False,
    engine: Engine = "tiled",
    progress: bool = False,
) -> Any:
    """Runs a scenario as `carom run` does, and returns what `load` gives for its result.

    Args:
        scenario: A built-in name, a TOML file, or a dict of the same keys.
        output: The result file. By default a free name in the working directory, after the scenario.
        threads: By default, one for each core that this process may use.
        set: Changes to the scenario, by dotted path: `{"species.0.count": 500}`.
        force: Replaces an existing `output`.
        resume: Goes on with `output`, extends it, or adds members to its sweep.
        engine: The scheduler. Both give the same bits.
        progress: Shows the rate and the time left on standard error.

    Raises:
        InputError: Before any file is touched.
        RunError: If the run fails. Members of an ensemble that fail give a warning instead.
        KeyboardInterrupt: On Ctrl-C, once there is a checkpoint to `resume` from.
    """
    path, failed, notes = core.run(
        read_scenario(scenario, set), output or None, read_execution(threads, engine), force, resume, progress
    )
    for note in json.loads(notes):
        warnings.warn(note, stacklevel=2)
    result = load(path)
    if failed:
        first = json.loads(result.attrs["summary"])["failures"][0]["reason"]
        warnings.warn(f"{failed} of the members failed, the first because {first}", stacklevel=2)
    return result
