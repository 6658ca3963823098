"""From Dask's collections to their partitions, and from one of those to what the library takes."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, datetime, timezone
from decimal import Decimal
from fractions import Fraction
from numbers import Rational
from typing import TYPE_CHECKING, Any
from uuid import UUID

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils.validation import check_array

from .. import _frames, _outcomes
from .._base import rows_of

if TYPE_CHECKING:
    from .._tuplewise import _Outcomes, _Piece, _Rows

Partition = tuple[int, dict[str, Any]]
"""Its number, and its part of each argument of a method that was given, by the argument's name."""


def is_collection(value: Any) -> bool:
    return isinstance(value, da.Array | dd.DataFrame | dd.Series)


def checked(X: Any) -> Any:
    """X as a frame, or as an array whose chunks hold whole rows."""
    if isinstance(X, dd.DataFrame):
        return X
    if not isinstance(X, da.Array) or X.ndim != 2:
        raise TypeError(
            f"X must be a Dask data frame or matrix, but is {type(X).__name__}; the estimators of "
            "tuplewise itself take rows that are in memory"
        )
    if not isinstance(X._meta, np.ndarray):
        raise ValueError("X has sparse chunks, which cannot be distributed; make them dense")
    return X.rechunk({1: -1})


def without_rows(X: Any) -> Any:
    """What has the columns of X, and their types."""
    return X._meta if isinstance(X, dd.DataFrame) else np.empty((0, X.shape[1]))


def parts_of(values: Any, optimised: bool = False) -> list[Any]:
    """Optimised apart, two collections could be cut differently, and would read a file twice."""
    parts = values.to_delayed(optimize_graph=optimised)
    return list(parts.ravel() if isinstance(parts, np.ndarray) else parts)


def partitions(X: Any, **others: Any) -> list[Partition]:
    """Those of X, each with the same rows of the `others` that are not None."""
    given = {name: _aligned(name, one, X) for name, one in others.items() if one is not None}
    parts = {name: parts_of(values) for name, values in {"X": X, **given}.items()}
    for name, own in parts.items():
        if len(own) != len(parts["X"]):
            raise ValueError(
                f"{name} has {len(own)} partitions, and X has {len(parts['X'])}; they must be cut "
                "alike, so take them from one frame, and persist that frame and not its columns"
            )
    by_partition = zip(*parts.values(), strict=True)
    return list(enumerate(dict(zip(parts, own, strict=True)) for own in by_partition))


def require_collection(name: str, values: Any) -> None:
    if not is_collection(values):
        raise TypeError(f"{name} must be a Dask collection, but is {type(values).__name__}")


def _aligned(name: str, values: Any, X: Any) -> Any:
    require_collection(name, values)
    if isinstance(values, da.Array) and isinstance(X, da.Array) and len(values.shape) == 1:
        if values.shape[0] == X.shape[0]:
            return values.rechunk((X.chunks[0],))
    return values


@contextmanager
def blaming(number: int, column: str | None = None) -> Iterator[None]:
    """Names a partition, and perhaps a column, in any fault of its values."""
    try:
        yield
    except (ValueError, TypeError) as fault:
        place = f"partition {number}" + ("" if column is None else f", column `{column}`")
        raise ValueError(f"{place}: {fault}") from fault


def require_same_rows(number: int, columns: dict[str, Any]) -> None:
    rows = len(columns["X"])
    for name, values in columns.items():
        if len(values) != rows:
            raise ValueError(
                f"partition {number}: X has {rows} rows, and {name} has {len(values)}; they must "
                "be cut alike"
            )


def labels_of(y: Any) -> NDArray[Any]:
    """One partition's y as an array. A frame of several columns gives records."""
    is_records = isinstance(y, pd.DataFrame) and y.shape[1] > 1
    if (is_records or np.asarray(y).dtype.names is None) and np.any(pd.isna(y)):
        raise ValueError("a value is missing")
    if not is_records:
        return np.asarray(y)
    arrays = [np.asarray(column) for _, column in y.items()]
    return np.rec.fromarrays(arrays)


@dataclass(frozen=True)
class Reader:
    """How a worker reads one partition."""

    rows: Callable[[Any], _Rows]
    outcomes: Callable[[NDArray[Any]], _Outcomes]
    na: list[str] | None = None

    def piece(self, number: int, columns: dict[str, Any]) -> _Piece | None:
        """None if the partition is empty."""
        require_same_rows(number, columns)
        if len(columns["X"]) == 0:
            return None
        with blaming(number):
            rows = self.rows(columns["X"])
        with blaming(number, "y"):
            outcomes = self.outcomes(labels_of(columns["y"]))
        with blaming(number, "sample_weight"):
            task, values, events, _, weights = _outcomes.completed(
                outcomes, None, columns.get("sample_weight")
            )
        with blaming(number, "qid"):
            groups, keys = _outcomes.numbered(columns["qid"]) if "qid" in columns else (None, [])
            spelled = [_spelled(key) for key in keys]
        return number, rows, (task, values, events, groups, weights), spelled, self.na


def _spelled(key: Any) -> str:
    """A text that two keys share if they are equal, though one partition has 1 and another 1.0."""
    key = key.item() if isinstance(key, np.generic) else key
    if isinstance(key, Rational | float | Decimal):
        return str(Fraction(key)) if math.isfinite(key) else str(float(key))
    if isinstance(key, tuple):
        return str([_spelled(part) for part in key])
    if isinstance(key, datetime):
        return (key.astimezone(timezone.utc) if key.tzinfo else key).isoformat()
    if isinstance(key, str | bytes | date | UUID):
        return repr(key)
    raise ValueError(f"a key of the type {type(key).__name__} cannot be compared across partitions")


def training_rows(reads_frames: bool, has_names: bool, X: Any) -> _Rows:
    """The library checks the values, since it can name a bad one's row and column."""
    if reads_frames or (_frames.is_frame(X) and not _frames.is_matrix(X)):
        return _frames.columns(X)
    matrix = check_array(X, dtype=np.float64, ensure_all_finite=False)
    return rows_of(matrix, list(X.columns) if has_names else None)
