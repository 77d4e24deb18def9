"""The axes of an ensemble's grid."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from carom._errors import InputError
from carom._variables import labels_of
from carom.plot._common import variable


def places_of(axis: xr.DataArray) -> NDArray[Any]:
    if "flag_meanings" not in axis.attrs:
        return axis.to_numpy()
    labels = labels_of(axis.attrs)
    return np.array([labels.get(number, "") for number in axis.to_numpy().ravel().tolist()])


def fix(ensemble: xr.Dataset, at: Mapping[str, Any]) -> xr.Dataset:
    for name, value in at.items():
        places = places_of(variable(ensemble, name, ensemble["status"].dims))
        if isinstance(value, str) != (places.dtype.kind == "U") or (isinstance(value, str) and value not in places):
            raise InputError(f"at[{name!r}] is {value!r}; use a value such as {places[0].item()!r}")
        if not isinstance(value, str) and not np.isclose(value, np.clip(value, places.min(), places.max())):
            raise InputError(f"at[{name!r}] is {value!r}; use a value from {places.min()} to {places.max()}")
        ensemble = ensemble.isel({name: np.argmin(places != value if isinstance(value, str) else abs(places - value))})
    return ensemble
