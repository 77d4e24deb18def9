"""The event log of a particle run, as tables."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from carom._frames import read_joined
from carom._part import Part
from carom._variables import labels_of

_EVENTS_AT_ONCE = 1 << 20


def event_table(parts: Sequence[Part], dimensions: int, kinds: Sequence[str] | None = None) -> pd.DataFrame:
    """All events, or only those of some `kinds`. The others then take no memory."""
    counts = [part.events for part in parts]
    labels = list(parts[0].look(lambda file: labels_of(file["events/kind"].attrs)).values())
    stretches: list[tuple[range, NDArray[np.bool_] | slice]] = [(range(sum(counts)), slice(None))]
    if kinds is not None:
        codes = [labels.index(kind) for kind in kinds]
        starts = range(0, max(sum(counts), 1), _EVENTS_AT_ONCE)
        ranges = [range(start, start + _EVENTS_AT_ONCE) for start in starts]
        stretches = [(rows, np.isin(read_joined(parts, counts, "events/kind", rows), codes)) for rows in ranges]

    def read(name: str) -> NDArray[Any]:
        return np.concatenate([read_joined(parts, counts, f"events/{name}", rows)[kept] for rows, kept in stretches])

    table = pd.DataFrame({name: read(name) for name in ("time", "kind", "particle", "partner")})
    table["kind"] = pd.Categorical.from_codes(table["kind"].to_numpy(), pd.Index(labels))
    for name in ("position", "velocity", "partner_position", "partner_velocity"):
        for axis, column in zip("xyz"[:dimensions], read(name).T, strict=False):
            table[f"{name}_{axis}"] = column
    for name in ("angular_velocity", "partner_angular_velocity"):
        if parts[0].has(f"events/{name}"):
            columns = dict(zip("xyz", read(name).T, strict=True))
            for axis in "z" if dimensions == 2 else "xyz":
                table[f"{name}_{axis}"] = columns[axis]
    return table


def turnover_table(parts: Sequence[Part], dimensions: int, kinds: Sequence[str]) -> pd.DataFrame:
    """The same for kinds of events that have one particle, without the columns of a second one."""
    table = event_table(parts, dimensions, kinds)
    return table.drop(columns=[name for name in table.columns if name.startswith("partner_")])
