from collections.abc import Iterable, Sequence
from typing import TypeVar

import matplotlib.pyplot as plt
import xarray as xr
from matplotlib.axes import Axes

from carom._errors import InputError

Kind = TypeVar("Kind")


def axes_or_new(ax: Axes | None) -> Axes:
    return ax if ax is not None else plt.subplots(layout="constrained")[1]


def plain(text: object) -> str:
    """Users' text as a label, which Matplotlib would otherwise typeset between dollar signs."""
    return str(text).replace("$", r"\$")


def add_legend(ax: Axes) -> None:
    # Handles are named, since Matplotlib would leave out a label that begins with an underscore.
    lines = [line for line in ax.get_lines() if not str(line.get_label()).startswith("_child")]
    ax.legend(lines, [plain(line.get_label()) for line in lines])


def require_kind(result: object, kind: type[Kind], needed: str) -> Kind:
    if not isinstance(result, kind):
        raise InputError(f"this plot needs {needed}, as carom.run or carom.load give it, not a {type(result).__name__}")
    return result


def require_choice(name: str, value: object, choices: Sequence[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} is {value!r}; use one of {', '.join(map(repr, choices))}")


def variable(dataset: xr.Dataset, name: str, among: Iterable[object] | None = None) -> xr.DataArray:
    names = [str(one) for one in (dataset.variables if among is None else among)]
    if name not in names:
        raise InputError(f"there is no {name!r} to plot; use one of {', '.join(names)}")
    return dataset[name]
