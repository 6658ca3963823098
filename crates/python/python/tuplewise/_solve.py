"""A kernel of your own, trained and certified."""

from __future__ import annotations

import json
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.exceptions import ConvergenceWarning

from . import _tuplewise
from ._base import Certificate, Floats, seed_of

Tuples = NDArray[np.int64]
Kernel = Callable[[Floats, Tuples], tuple[ArrayLike, ArrayLike]]


@dataclass(frozen=True, eq=False)
class Solution:
    """Where a run ended, how good that is, and why it stopped."""

    theta: Floats
    objective: float
    objective_is_exact: bool
    """False under a `gradient_bound`, where the objective is estimated from sampled tuples."""
    certificate: Certificate
    ending: str
    """As an estimator's `ending_`."""
    steps: int
    tuples_drawn: int


def solve(
    kernel: Kernel,
    samples: Sequence[tuple[int | ArrayLike, int]],
    start: ArrayLike,
    *,
    l2: float = 1e-4,
    radius: float | None = None,
    tolerance: float = 1e-4,
    max_tuples: int | None = None,
    gradient_bound: float | None = None,
    delta: float = 0.05,
    batch: int = 256,
    schedule: str | None = None,
    sampler: str | None = None,
    steps: int | None = None,
    step_size: float | None = None,
    decay: float | None = None,
    offset: float | None = None,
    average: str | None = None,
    random_state: int | np.random.RandomState | None = 0,
) -> Solution:
    """Minimises the mean of a kernel over all tuples, plus (l2/2)‖θ‖², and certifies the result.

    Parameters
    ----------
    kernel : function of (theta, tuples)
        `tuples` is an integer matrix with the row numbers of one tuple in each row. It returns
        each tuple's value, of shape (B,), and its gradient, of shape (B, q). It is called from
        other threads, and at points far from the start, where it may overflow.
    samples : list of (rows, degree)
        A tuple takes `degree` distinct rows from each sample in turn. `rows` is an array of row
        numbers, or a count n for 0 to n − 1. So [(n, 2)] is the pairs i < j of n rows: each set
        comes in one order only, and the kernel should be symmetric in the rows of a sample.
    start : array of shape (q,)
    gradient_bound : float, optional
        A bound on the norm of every tuple's gradient. With it no pass visits all the tuples, and
        the certificate is sampled: it fails with probability at most `delta`.
    batch : int, default=256
        The tuples in a step. A call to Python costs as much as hundreds of them.
    **others
        As for the estimators.

    The certificate needs l2 > 0. It assumes that the kernel is convex and its gradient right: a
    probe that refutes either raises ValueError, and one that does not proves nothing.
    """
    theta = np.atleast_1d(np.asarray(start, dtype=np.float64))
    if theta.ndim != 1:
        raise ValueError(f"start must be a vector, but has shape {theta.shape}")
    parameters = {
        "l2": l2,
        "radius": radius,
        "tolerance": tolerance,
        "max_tuples": max_tuples,
        "gradient_bound": gradient_bound,
        "delta": delta,
        "batch": batch,
        "schedule": schedule,
        "sampler": sampler,
        "steps": steps,
        "step_size": step_size,
        "decay": decay,
        "offset": offset,
        "average": average,
        "random_state": seed_of(random_state),
    }
    drawn_from = [_sample(sample) for sample in samples]
    facts = json.loads(_tuplewise.solve(_checked(kernel), drawn_from, theta.tolist(), parameters))
    facts["theta"] = np.array(facts["theta"])
    facts["certificate"] = Certificate(**facts["certificate"])
    solution = Solution(**facts)
    if solution.ending in ("budget", "stalled"):
        warnings.warn(
            f"the tolerance was not certified (ending: {solution.ending}); "
            "raise max_tuples, tolerance or l2",
            ConvergenceWarning,
            stacklevel=2,
        )
    return solution


def _sample(sample: Any) -> tuple[NDArray[np.uintp], int]:
    if not isinstance(sample, Sequence) or len(sample) != 2 or not isinstance(sample[1], Integral):
        raise ValueError("samples must be a list of (rows, degree), as in [(100, 2)]")
    given, degree = sample
    rows = np.arange(int(given)) if isinstance(given, Integral) else np.asarray(given)
    if rows.ndim != 1 or rows.dtype.kind not in "iu" or (rows < 0).any():
        raise ValueError(
            "a sample's rows must be a count, or a vector of row numbers from 0; "
            "np.flatnonzero makes one from a mask"
        )
    return rows.astype(np.uintp), max(int(degree), 0)


def _checked(kernel: Kernel) -> Callable[[Floats, Tuples], tuple[Floats, Floats]]:
    """The kernel, with its results flat and of the right sizes."""

    def call(theta: Floats, tuples: Tuples) -> tuple[Floats, Floats]:
        shape = (len(tuples), len(theta))
        # The probe of convexity goes where formulas overflow, and passes over what is not finite.
        with np.errstate(all="ignore"):
            result = kernel(theta, tuples)
        if not isinstance(result, tuple | list) or len(result) != 2:
            raise ValueError("the kernel must return two things: the values, and the gradients")
        values, gradients = (np.asarray(part) for part in result)
        if gradients.ndim == 1 and len(theta) == 1:
            gradients = gradients[:, None]
        if values.shape != shape[:1] or gradients.shape != shape:
            raise ValueError(
                f"for {shape[0]} tuples the kernel must return values of shape {shape[:1]} and "
                f"gradients of shape {shape}, but they have {values.shape} and {gradients.shape}"
            )
        return _flat(values), _flat(gradients)

    return call


def _flat(numbers: NDArray[Any]) -> Floats:
    return numbers.astype(np.float64, casting="same_kind", copy=False).ravel()
