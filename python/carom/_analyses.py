"""The stored results of analyses, of one run or of an ensemble."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import xarray as xr

from carom._errors import InputError
from carom._native import core

_EVENT_KINDS = ["pair", "wall", "obstacle", "kick", "imposed", "sleep", "wake"]


def last_stage_of(name: str, config: str) -> int:
    """The last stage in which an analysis runs. Its result there has the plain name."""
    return core.last_stage_of_analysis(core.Scenario.parse(config), name)


def stored_name(name: str, stage: int | None, config: str, is_stored: Callable[[str], bool], path: object) -> str:
    """The name under which the result of an analysis in a stage is stored, such as "rdf" or "rdf_stage0"."""
    if not is_stored(name):
        raise InputError(f"{path} has no {name}; run with analysis.{name} = {{}}")
    if stage is None or stage == (last := last_stage_of(name, config)):
        return name
    if not is_stored(f"{name}_stage{stage}"):
        stages = [earlier for earlier in range(last) if is_stored(f"{name}_stage{earlier}")]
        raise InputError(
            f"stage is {stage!r}, in which {path} has no {name}; use {' or '.join(map(str, [*stages, last]))}, or run "
            f"with analysis.{name}.stage"
        )
    return f"{name}_stage{stage}"


def without_padding(analysis: xr.Dataset) -> xr.Dataset:
    """Files are laid out before a run begins, so an axis may have more room than the run has used."""
    used = {axis: np.isfinite(analysis[axis].to_numpy()) for axis in analysis.dims}
    if "contact" in used:
        used["contact"] = np.isfinite(analysis["particle"].to_numpy())
    return analysis.isel({axis: rows for axis, rows in used.items() if not rows.all()})


def contact_table(contacts: xr.Dataset) -> pd.DataFrame:
    particle, kind, partner = (contacts[name].to_numpy().astype(np.int32) for name in ("particle", "kind", "partner"))
    kinds = pd.Categorical.from_codes(kind, pd.Index(_EVENT_KINDS))
    return pd.DataFrame(
        {"particle": particle, "kind": kinds, "partner": partner, "force": contacts["force"].to_numpy()}
    )
