"""A data frame's columns, in the form that a model's own encoding takes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from ._tuplewise import _Column


def is_frame(X: Any) -> bool:
    """Whether X is a frame of pandas or of polars."""
    return hasattr(X, "columns") and (hasattr(X, "items") or hasattr(X, "get_columns"))


def is_matrix(frame: Any) -> bool:
    """Whether every column is of booleans, integers or floats, so that none needs encoding."""
    if hasattr(frame, "get_columns"):
        return all(
            kind.is_integer() or kind.is_float() or str(kind) == "Boolean" for kind in frame.dtypes
        )
    return all(kind.kind in "biuf" for kind in frame.dtypes)


def columns(frame: Any) -> list[_Column]:
    """Each column's name, and its numbers or else its cells as a file would hold them."""
    if hasattr(frame, "get_columns"):
        return [column(series.name, series) for series in frame.get_columns()]
    return [column(str(name), series) for name, series in frame.items()]


def column(name: str, values: Any) -> _Column:
    """The same for one series of pandas or polars, or anything that NumPy takes."""
    if hasattr(values, "isna"):
        return _of_pandas(name, values)
    if hasattr(values, "null_count"):
        return _of_polars(name, values)
    values = np.asarray(values)
    if values.ndim != 1:
        raise ValueError(f"{name} must have one value for each row")
    return name, ["" if value is None or value != value else str(value) for value in values]


def notes_on_numeric_categories(frame: Any, categorical: list[str]) -> list[str]:
    """A category of numbers is read as its file would be, which its owner may not expect."""
    if hasattr(frame, "get_columns"):
        return []
    return [
        f"column `{name}` is a category of numbers, and is read as numbers; for a feature for "
        "each, name it in categorical"
        for name, kind in frame.dtypes.items()
        if str(kind) == "category"
        and kind.categories.dtype.kind in "iuf"
        and str(name) not in categorical
    ]


def _of_pandas(name: str, series: Any) -> _Column:
    if series.dtype in (np.float64, np.int64):
        return name, series.to_numpy()
    if series.dtype.kind == "m":
        return name, np.asarray(series / np.timedelta64(1, "s"), dtype=np.float64)
    is_missing = np.asarray(series.isna())
    if any(isinstance(cell, list | dict | set | np.ndarray) for cell in series[~is_missing][:1]):
        raise _nested(name)
    return name, np.where(is_missing, "", series.astype(str).to_numpy(dtype=object)).tolist()


def _of_polars(name: str, series: Any) -> _Column:
    kind = str(series.dtype)
    if kind == "Float64" or (kind == "Int64" and series.null_count() == 0):
        return name, series.to_numpy()
    if kind.startswith("Duration"):
        return name, series.to_numpy() / np.timedelta64(1, "s")
    if series.dtype.is_nested():
        raise _nested(name)
    return name, [cell or "" for cell in series.cast(str).to_list()]


def _nested(name: str) -> ValueError:
    return ValueError(f"column `{name}` is nested, so it cannot be a feature; drop it from X")
