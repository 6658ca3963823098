"""Enough of the distinct values of y to tell what its classes are."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np
import pandas as pd
from dask.delayed import delayed
from distributed import Client
from numpy.typing import NDArray

from .. import _classes
from ._engine import tree
from ._partitions import parts_of, require_collection

# One more than two classes have.
MOST = 3


def distinct(client: Client, y: Any, positives: list[str] | None) -> NDArray[Any]:
    """All that are among the `positives`, and a few others. It reads no other column than y."""
    require_collection("y", y)
    some = [delayed(_of_partition)(part, positives) for part in parts_of(y, optimised=True)]
    [values] = tree(functools.partial(_of_both, positives), some)[-1]
    found: NDArray[Any] = values.compute(scheduler=client)
    if len(found) == 0:
        raise ValueError("y has no values")
    return found


def _of_partition(y: Any, positives: list[str] | None) -> NDArray[Any]:
    """A missing value is refused in a later pass, which can name its partition."""
    values = np.asarray(y.dropna() if hasattr(y, "dropna") else y[~pd.isna(y)])
    values = np.sort(pd.unique(values.ravel()) if values.dtype == object else np.unique(values))
    if positives is None or len(values) == 0:
        return values[:MOST]
    is_positive = _classes.is_among(values, positives)
    return np.concatenate([values[is_positive], values[~is_positive][:MOST]])


def _of_both(positives: list[str] | None, some: NDArray[Any], more: NDArray[Any]) -> NDArray[Any]:
    """An empty partition's type is no evidence of y's."""
    if len(some) == 0 or len(more) == 0:
        return some if len(some) else more
    return _of_partition(np.concatenate([some, more]), positives)
