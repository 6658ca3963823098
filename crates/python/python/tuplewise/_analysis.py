"""From data to the theory's constants, and runs of SGD to set beside them."""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_array, check_consistent_length, column_or_1d

from . import _outcomes, _tuplewise
from ._base import FORMAT, Floats, rows_of, seed_of
from ._limits import Forecast
from ._tuplewise import Setting

if TYPE_CHECKING:
    from ._tuplewise import _Outcomes


@dataclass(frozen=True, kw_only=True)
class Run:
    """The keywords that say how SGD runs."""

    step_size: float
    decay: float = 1.0
    offset: float = 0.0
    batch: int = 16
    sampler: str = "incomplete"
    average: str = "none"
    start: list[float]

    def __post_init__(self) -> None:
        if not isinstance(self.batch, Integral) or self.batch < 1:
            raise ValueError(f"batch must be a whole number from 1, but is {self.batch!r}")


class Analysis:
    """What the theory needs to know of a problem, from sums over all its tuples. See `analyze`.

    Every θ here is on the scaled features: `minimizer * factors` is a score's `coef_`. A metric's
    θ is its matrix's packed triangle.

    A method with `**run` takes the flags of `tuplewise verify`: `step_size`, and perhaps
    `decay=1`, `offset=0`, `batch=16`, `sampler="incomplete"` and `average="none"`. It also takes a
    `start`. Its `steps` may be an array.

    Attributes
    ----------
    minimizer, start : ndarray
        θ*, and where a fit starts.
    minimum : float
    hessian, covariance : ndarray
        Γ and Σ₁: the Hessian at θ*, and the covariance there of one tuple's gradient.
    constants : dict
        Those of the bounds, by their keywords in `Setting`.
    factors : ndarray
        What each column of X is multiplied by.
    notes : list of str
    """

    def __init__(self, native: _tuplewise.Analysis) -> None:
        self._native = native
        self.start, self.minimizer, self.factors = map(np.array, native.vectors())
        self.hessian, self.covariance = native.matrices()
        self.minimum = native.minimum
        self.constants = native.constants()
        self.notes = native.notes

    def __repr__(self) -> str:
        return f"<Analysis of {len(self.minimizer)} coefficients, minimum {self.minimum:.7f}>"

    def _run(self, start: ArrayLike | None = None, **run: Any) -> Run:
        return Run(start=np.ravel(self.start if start is None else start).tolist(), **run)

    def _last_iterate(self, **run: Any) -> Run:
        checked = self._run(**run)
        if checked.average != "none":
            raise ValueError("the bounds are about the last iterate, so average must be 'none'")
        return checked

    def step_covariance(self, batch: int = 16, sampler: str = "incomplete") -> Floats:
        """Σ, the covariance at θ* of a step's gradient. It warns if that is only estimated."""
        covariance, is_exact = self._native.step_covariance(batch, sampler)
        if not is_exact:
            warnings.warn("this covariance is estimated from batches", stacklevel=2)
        return covariance

    def setting(self, **run: Any) -> Setting:
        """The bounds for a run."""
        return self._native.setting(self._last_iterate(**run))

    def local_deviation(self, steps: ArrayLike, delta: float = 0.05, **run: Any) -> Any:
        """As `Setting.deviation`, with the logistic loss's curvature near θ* in place of l2."""
        return self._native.local_deviation(steps, delta, self._last_iterate(**run))

    def forecast(self, steps: ArrayLike, **run: Any) -> Forecast:
        """The error θ − θ* after `steps` steps, by Theorem 1. It is no bound."""
        return Forecast(*self._native.forecast(steps, self._run(**run)))

    def risk_quantile(self, steps: ArrayLike, level: float, **run: Any) -> Any:
        """The excess risk that a share `level` of runs are forecast to be under. It is no bound."""
        return self._native.risk_quantile(steps, level, self._run(**run))

    def simulate(
        self, steps: ArrayLike, *, runs: int = 200, random_state: Any = 0, **run: Any
    ) -> Floats:
        """θ after each of `steps`, in runs of the real SGD: an array of runs × checkpoints × q."""
        return self._native.simulate(steps, runs, seed_of(random_state), self._run(**run))

    def excess_risk(self, theta: ArrayLike) -> Floats:
        """The objective less its minimum, for each θ along the last axis."""
        thetas = np.atleast_1d(np.asarray(theta, dtype=np.float64))
        values = self._native.values(thetas.reshape(-1, thetas.shape[-1]))
        return np.reshape(np.subtract(values, self.minimum), thetas.shape[:-1])


def analyze(
    X: Any,
    y: Any,
    *,
    task: str = "auc",
    qid: ArrayLike | None = None,
    l2: float = 1e-4,
    loss: str = "logistic",
    scale: str | None = None,
    radius: float | None = None,
    triplets: str = "neighbours",
) -> Analysis:
    """Finds θ* by Newton's method, and Γ, Σ₁ and the constants of the bounds there.

    `task` is "auc", "rank", "survival" or "metric". X, y and the keywords are as for its estimator.
    """
    if isinstance(l2, str):
        raise ValueError("l2 must be a number here; only an estimator can choose it")
    X = check_array(X, **FORMAT)
    check_consistent_length(X, y)
    parameters = {"l2": l2, "loss": loss, "scale": scale, "radius": radius, "triplets": triplets}
    return Analysis(_tuplewise.Analysis(rows_of(X), _outcomes_of(task, y, qid), parameters))


def _outcomes_of(task: str, y: Any, qid: ArrayLike | None) -> _Outcomes:
    if task not in ("auc", "rank", "survival", "metric"):
        raise ValueError(f"task must be auc, rank, survival or metric, but is {task!r}")
    if qid is not None and task not in ("auc", "rank"):
        raise ValueError("qid applies only to the tasks auc and rank")
    if task == "rank":
        return _outcomes.grades(y, qid)
    if task == "survival":
        return _outcomes.survival(y)
    labels = check_array(column_or_1d(y), ensure_2d=False, dtype=None, input_name="y")
    if task == "auc" and type_of_target(labels) != "binary":
        raise ValueError("the task auc needs two classes; give task='rank' for grades")
    return _outcomes.classes(task, labels, qid)


def simulate(analysis: Analysis, steps: ArrayLike, **options: Any) -> Floats:
    """`analysis.simulate(steps, …)`: an array of runs × checkpoints × q, from the real SGD."""
    return analysis.simulate(steps, **options)
