"""A fitted estimator's methods, run on each partition."""

from __future__ import annotations

import copy
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import dask.array as da
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn import config_context

from . import _partitions
from ._engine import threads
from ._partitions import blaming

if TYPE_CHECKING:
    from .._tuplewise import _Rows


def on_worker(local: Any, method: str, *arguments: Any) -> Any:
    """The library checks the values, since it can name a bad one's row and column."""
    own = copy.copy(local)
    own.n_jobs = threads(local.n_jobs)
    with config_context(assume_finite=True):
        return getattr(own, method)(*arguments)


@dataclass(frozen=True)
class Prediction:
    """One method of an estimator, with its `arguments` after X."""

    local: Any
    method: str
    arguments: tuple[Any, ...]
    empty: NDArray[Any]
    """Its result for no rows."""

    def of(self, X: Any) -> Any:
        """A Dask array or, if X is a frame and a row gets one value, a series with its index."""
        if isinstance(X, da.Array):
            width = self.empty.shape[1:]
            return X.map_blocks(
                self._of_chunk,
                chunks=(X.chunks[0], *width),
                drop_axis=[] if width else [1],
                meta=self.empty,
            )
        indexed = X.map_partitions(self._of_frame, meta=self._of_frame(X._meta))
        return indexed if self.empty.ndim == 1 else indexed.to_dask_array()

    def _of_rows(self, number: int, X: Any) -> Any:
        with blaming(number):
            return on_worker(self.local, self.method, X, *self.arguments) if len(X) else self.empty

    def _of_chunk(self, X: Any, block_id: tuple[int, ...] = (0,)) -> Any:
        return self._of_rows(block_id[0], X)

    def _of_frame(self, X: Any, partition_info: dict[str, Any] | None = None) -> Any:
        values = self._of_rows(partition_info["number"] if partition_info else 0, X)
        kind: Callable[..., Any] = pd.Series if values.ndim == 1 else pd.DataFrame
        return kind(values, index=X.index)


def scores_as_rows(local: Any, X: Any) -> _Rows:
    return on_worker(local, "predict", X).reshape(-1, 1), None


def weight_of_hits(local: Any, number: int, columns: dict[str, Any]) -> tuple[float, float]:
    """That of a partition's rows whose class is predicted rightly, and that of all its rows."""
    _partitions.require_same_rows(number, columns)
    with blaming(number, "sample_weight"):
        weights = np.asarray(columns.get("sample_weight", np.ones(len(columns["X"]))), np.float64)
        if not np.all((weights >= 0) & np.isfinite(weights)):
            raise ValueError("a weight is negative, infinite or missing")
    if not weights.any():
        return 0.0, 0.0
    with blaming(number, "y"):
        y = _partitions.labels_of(columns["y"])
    with blaming(number):
        return on_worker(local, "score", columns["X"], y, weights) * weights.sum(), weights.sum()
