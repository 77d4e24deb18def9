from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray


def _in_place(operation: np.ufunc) -> Callable[[Any, Any], Any]:
    return lambda array, other: operation(array, other, out=array if array.flags.writeable else None)


class StateArray(np.ndarray[Any, Any]):
    """A copy of a simulation's array, which refuses changes that could not reach the simulation.

    `simulation.velocities *= 2` makes a new array, which Python then assigns.
    """

    __iadd__ = _in_place(np.add)
    __isub__ = _in_place(np.subtract)
    __imul__ = _in_place(np.multiply)
    __itruediv__ = _in_place(np.true_divide)
    __imod__ = _in_place(np.mod)

    def __setitem__(self, key: Any, value: Any) -> None:
        if not self.flags.writeable:
            raise ValueError(
                "this array is a copy of the simulation's; change a .copy() of it, and assign that, as in "
                "simulation.velocities = changed"
            )
        super().__setitem__(key, value)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if array.ndim == 0 else np.asarray(array)

    def __repr__(self) -> str:
        return repr(np.asarray(self))


def state_array(values: NDArray[Any]) -> NDArray[Any]:
    array = np.array(values, order="C").view(StateArray)
    array.flags.writeable = False
    return array
