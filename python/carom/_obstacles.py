from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd


def obstacle_table(rows: Sequence[tuple[Any, ...]], dimensions: int) -> pd.DataFrame:
    """From the shape's number, the two vectors and the radius of each, as in a result file."""
    return pd.DataFrame(
        [
            (("ball", "segment", "plane")[shape], np.array(first[:dimensions]), np.array(second[:dimensions]), radius)
            for shape, first, second, radius in rows
        ],
        columns=["shape", "first", "second", "radius"],
    )
