"""Theorem 1, from matrices that you give."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _tuplewise
from ._base import Floats


@dataclass(frozen=True, eq=False)
class Forecast:
    """The error θ − θ* by Theorem 1 at a finite step. It is no bound.

    Each attribute begins with the axes of `steps`, if that is an array.
    """

    mean: Floats
    """What remains of the start."""
    covariance: Floats
    """What the noise adds."""
    mean_squared_error: Any
    excess_risk: Any
    """The mean of ½eᵀΓe."""


def limit_covariance(
    hessian: ArrayLike, covariance: ArrayLike, eta: float = 0.0, *, batch: int = 1
) -> Floats:
    """Σ*, which solves ΓΣ* + Σ*Γ − ηΣ* = Σ for the Hessian Γ.

    `covariance` is that of one tuple's gradient, as in `tuplewise bound`, and Σ is it over `batch`.
    The default batch of 1 also serves for the covariance of a whole step.
    """
    return _tuplewise.limit_covariance((hessian, covariance, batch), eta)


def risk_quantile(
    hessian: ArrayLike, covariance: ArrayLike, level: float, eta: float = 0.0, *, batch: int = 1
) -> float:
    """A quantile of the limit law of the excess risk over the step size.

    `covariance` and `batch` are as in `limit_covariance`.
    """
    return _tuplewise.risk_quantile((hessian, covariance, batch), level, eta)


def forecast(
    hessian: ArrayLike,
    covariance: ArrayLike,
    steps: ArrayLike,
    *,
    step_size: float,
    decay: float = 1.0,
    offset: float = 0.0,
    batch: int = 1,
    average: str = "none",
    start: ArrayLike | None = None,
) -> Forecast:
    """The forecast after `steps` steps of step_size / (t + offset)**decay.

    Here θ* is 0, so `start` is the first error; by default there is none. `covariance` and `batch`
    are as in `limit_covariance`.
    """
    first_error = None if start is None else np.ravel(start).tolist()
    schedule = (step_size, decay, offset)
    matrices = (hessian, covariance, batch)
    return Forecast(*_tuplewise.forecast(matrices, steps, schedule, average, first_error))


def forecast_covariance(
    hessian: ArrayLike,
    covariance: ArrayLike,
    steps: ArrayLike,
    *,
    step_size: float,
    decay: float = 1.0,
    offset: float = 0.0,
    batch: int = 1,
) -> Floats:
    """The `covariance` of `forecast`, which no start changes."""
    return forecast(
        hessian, covariance, steps, step_size=step_size, decay=decay, offset=offset, batch=batch
    ).covariance
