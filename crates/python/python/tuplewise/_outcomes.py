"""Each task's y, in the form that the library takes."""

from __future__ import annotations

import warnings
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.validation import column_or_1d

if TYPE_CHECKING:
    from ._tuplewise import _Outcomes


def completed(outcomes: _Outcomes, qid: ArrayLike | None, weights: ArrayLike | None) -> _Outcomes:
    """The same outcomes, with any queries and any weights."""
    task, values, events, _, _ = outcomes
    return (
        task,
        values,
        events,
        None if qid is None else groups(qid),
        None if weights is None else _weights(weights, len(values)),
    )


def _weights(sample_weight: ArrayLike, rows: int) -> NDArray[np.float64]:
    weights = np.asarray(sample_weight, dtype=np.float64)
    if weights.shape not in ((), (rows,)):
        raise ValueError(f"sample_weight has the shape {weights.shape}, but there are {rows} rows")
    return np.broadcast_to(weights, rows).copy()


def times(at: ArrayLike) -> list[float]:
    return [float(time) for time in np.ravel(at)]


def binary(is_positive: ArrayLike) -> _Outcomes:
    return "auc", np.asarray(is_positive, dtype=np.float64), None, None, None


def classes(task: str, y: ArrayLike, qid: ArrayLike | None = None) -> _Outcomes:
    """Numbers the classes in sorted order, so that the second of two is the positive one."""
    codes = np.unique(y, return_inverse=True)[1].astype(np.float64)
    return completed((task, codes, None, None, None), qid, None)


def groups(qid: ArrayLike) -> NDArray[np.int64]:
    """Numbers the queries. Their keys are compared as they are, so that no two merge."""
    return numbered(qid)[0]


def numbered(qid: ArrayLike) -> tuple[NDArray[np.int64], list[Any]]:
    """The same, with the key of each number."""
    numbers: dict[Any, int] = {}
    keys = column_or_1d(np.asarray(qid, dtype=object)).tolist()
    codes = np.array([numbers.setdefault(key, len(numbers)) for key in keys], dtype=np.int64)
    # Only a NaN, in any of its forms, is not surely equal to itself.
    if any(key is None or str(key == key) != "True" for key in numbers):
        raise ValueError("qid has a missing value; every row needs its query")
    return codes, list(numbers)


def grades(y: ArrayLike, qid: ArrayLike | None = None) -> _Outcomes:
    return completed(("rank", column_or_1d(y, dtype=np.float64), None, None, None), qid, None)


def survival(y: Any) -> _Outcomes:
    if y is None:
        raise ValueError("SurvivalRanker requires y to be passed, but the target y is None")
    y = np.asarray(y)
    if y.dtype.names is None:
        y = column_or_1d(y, dtype=np.float64, warn=True)
        warn_of_codes(y)
    return timed(y)


def warn_of_codes(times: NDArray[Any]) -> None:
    if np.isin(times, (0, 1)).all() or np.isin(times, (1, 2)).all():
        warnings.warn(
            "y holds only two codes, which are taken for times; if they mark events, give "
            "y = np.rec.fromarrays([event.astype(bool), time], names='event,time')",
            stacklevel=4,
        )


def timed(y: NDArray[Any]) -> _Outcomes:
    """Those of records, or of plain times that all end in the event."""
    if y.dtype.names is None:
        return "survival", column_or_1d(y, dtype=np.float64), np.ones(len(y), bool), None, None
    events = [name for name in y.dtype.names if y.dtype[name].kind == "b"]
    others = [name for name in y.dtype.names if name not in events]
    if len(events) != 1 or len(others) != 1:
        raise ValueError("y must have two fields: a boolean event, and a time")
    return "survival", y[others[0]].astype(np.float64), y[events[0]].copy(), None, None
