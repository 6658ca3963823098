"""What the estimators share: their parameters, their input and their fitted attributes."""

from __future__ import annotations

import json
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from numbers import Integral
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, check_consistent_length, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _classes, _frames, _tuplewise

if TYPE_CHECKING:
    from ._tuplewise import _Outcomes, _Rows

Floats = NDArray[np.float64]
FORMAT: dict[str, Any] = {"accept_sparse": "csr", "dtype": np.float64, "order": "C"}
# A bound is printed to four digits. It is first raised by the most that this can take off.
ROUNDING_UP = 1 + 5e-4

PARAMETERS = """
    Parameters
    ----------
    basis : {"linear", "additive", "radial", "auto"}, default="linear"
        "additive" fits a curve to each column, "radial" also lets columns act together, and "auto"
        takes the simplest that is as good as the best. It does not apply to a metric.
    l2 : float or "auto", default=1e-4, or "auto" under any basis but "linear"
        The ridge penalty on the scaled features; "auto" cross-validates it over `folds`.
    loss : {"logistic", "squared", "squared-hinge"}, default="logistic"
    scale : {"standard", "max-abs", "none"}, optional
        By default "standard", or "max-abs" if under 5% of the values are non-zero.
    tolerance : float, default=1e-4
        Stop once the objective is proven to be this close to its minimum.
    max_tuples : int, optional
        Stop after this many tuples in any case, with a ConvergenceWarning.
    missing : {"error", "mean", "drop"}, default="error"
        "mean" fills in a missing value, and adds a feature that marks it. "drop" leaves its row
        out of the fit.
    categorical : list of str or int, optional
        Columns whose numbers are levels, by their names or their positions from 0.
    na : list of str or float, optional
        The marks of a missing value beside a true null, in place of "NA", "null", "?" and the like.
    n_jobs : int, optional
        The threads to use, by default one for each core. Results do not depend on it.
    random_state : int, RandomState or None, default=0
        An integer is the command line's --seed.
    **others
        As the flags of `tuplewise fit`. Any of `steps`, `step_size`, `decay`, `offset`,
        `sampler` and `average` selects the paper's polynomial schedule.

    Attributes
    ----------
    coef_ : ndarray
        The coefficients in the units of X, or of a basis's features; for a metric, its matrix.
    basis_ : str
    candidates_ : list of dict
        The bases that cross-validation compared, unless "linear" was asked for or the model loaded.
    curves_ : dict
        Under any basis but "linear", for each column: its knots or levels `at`, where None is a
        missing value; the `value` that each adds to the score; its estimated 95% `interval`; and
        the percentiles of the training rows, as a `rug`.
    feature_names_ : list of str or None
        What each coefficient is of, such as "age", "sex=M" or "income is missing". None for a
        sparse matrix.
    standard_errors_ : ndarray or None
        None for a metric, for wide sparse data, and on the boundary of a ball.
    certificate_ : Certificate
    ending_ : str or None
        Why SGD stopped: "certified", "settled", "steps", "budget" or "stalled". None for a
        loaded model.
    optimism_ : float or None
        An estimate of how much lower the concordance will be on new rows. None for a metric, or
        where it is negligible. If it is large there is an OverfitWarning.
    objective_, l2_ : float
    notes_ : list of str
    """


class _Unset(float):
    """A default that equals its number, but can be told from the same number given by a user."""

    def __call__(self) -> float:
        """scikit-learn allows a default of a type of one's own only if it is callable."""
        return float(self)


DEFAULT_L2 = _Unset(1e-4)


class OverfitWarning(UserWarning):
    """The model is estimated to do much worse on new rows than on its training rows."""


@dataclass(frozen=True)
class Certificate:
    """A bound on the objective's distance from its minimum, not on the error on new data."""

    gap_bound: float | None
    confidence: float
    method: str
    reached: bool
    certifies: str | None = field(default=None, compare=False)
    """Which objective it is about: under precision="f32", that of the rounded features."""
    assumes_kernel: bool = False
    """Whether it takes a kernel of your own at its word: convex, and with the stated gradient."""


def rows_of(X: Any, names: Any = None) -> _Rows:
    """A checked matrix in the form that the library takes."""
    if sparse.issparse(X) and names is None:
        X = X.copy()
        X.sum_duplicates()
        return X.shape[1], X.indptr.astype(np.uintp), X.indices.astype(np.uint32), X.data
    X = np.ascontiguousarray(X.toarray() if sparse.issparse(X) else X)
    return X, None if names is None else list(names)


def warn_of(notes: list[str]) -> None:
    """Warns at the line that called an estimator's method."""
    for note in notes:
        warnings.warn(note, stacklevel=4)


def seed_of(random_state: Any) -> Any:
    """An integer is the seed itself, as on the command line."""
    if isinstance(random_state, Integral):
        return random_state
    return check_random_state(random_state).randint(2**31)


def _is_by_matrix_column(facts: dict[str, Any]) -> bool:
    return facts["matrix_columns"] is not None and facts["basis"] == "linear"


def curves_of(facts: dict[str, Any], sign: float = 1.0) -> dict[str, dict[str, Any]]:
    """Each column's curve, as arrays, for the model's score times `sign`."""

    def arrays(curve: dict[str, Any]) -> dict[str, Any]:
        points = curve["points"]
        intervals = [point["interval"] or [np.nan, np.nan] for point in points]
        return {
            "at": [point["at"] for point in points],
            "value": sign * np.array([point["value"] for point in points]),
            "interval": np.sort(sign * np.array(intervals)),
            "rug": np.array(curve["rug"]),
        }

    return {curve["column"]: arrays(curve) for curve in facts["curves"]}


def _by_column(rows: list[list[float]], facts: dict[str, Any]) -> Floats:
    """Of a very wide sparse matrix a model keeps only the columns in use. The others get a 0."""
    if not _is_by_matrix_column(facts):
        return np.array(rows)
    spread = np.zeros((len(rows), facts["matrix_columns"]))
    spread[:, [int(name) - 1 for name in facts["features"]]] = rows
    return spread


class Estimator(BaseEstimator):
    """The parameters of every task."""

    ending_: str | None
    _has_groups = False
    _reads_frames = False
    """Whether a frame goes to the model's own encoding, and not through a matrix."""

    # What an estimator has if it was pickled without these parameters.
    basis = "linear"
    missing = "error"
    categorical: Sequence[str | int] | None = None
    na: Sequence[str | float] | None = None
    n_jobs: int | None = None

    def __init__(
        self,
        *,
        basis: str = "linear",
        l2: float | str = DEFAULT_L2,
        folds: int = 5,
        loss: str = "logistic",
        radius: float | None = None,
        scale: str | None = None,
        precision: str = "f64",
        tolerance: float = 1e-4,
        max_tuples: int | None = None,
        schedule: str | None = None,
        sampler: str | None = None,
        batch: int | None = None,
        steps: int | None = None,
        step_size: float | None = None,
        decay: float | None = None,
        offset: float | None = None,
        average: str | None = None,
        missing: str = "error",
        categorical: Sequence[str | int] | None = None,
        na: Sequence[str | float] | None = None,
        n_jobs: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.basis = basis
        self.l2 = l2
        self.folds = folds
        self.loss = loss
        self.radius = radius
        self.scale = scale
        self.precision = precision
        self.tolerance = tolerance
        self.max_tuples = max_tuples
        self.schedule = schedule
        self.sampler = sampler
        self.batch = batch
        self.steps = steps
        self.step_size = step_size
        self.decay = decay
        self.offset = offset
        self.average = average
        self.missing = missing
        self.categorical = categorical
        self.na = na
        self.n_jobs = n_jobs
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.target_tags.required = True
        tags.input_tags.allow_nan = self.missing != "error"
        return tags

    def _format(self) -> dict[str, Any]:
        return {**FORMAT, "ensure_all_finite": self.missing == "error" or "allow-nan"}

    def _needs_encoding(self, X: Any) -> bool:
        return _frames.is_frame(X) and (self.categorical is not None or not _frames.is_matrix(X))

    def _training_data(self, X: Any, y: Any = "no_validation", **of_y: Any) -> Any:
        """X, checked, and y too if it is given. A frame that needs encoding is left as it is."""
        self._reads_frames = self._needs_encoding(X)
        if not self._reads_frames:
            return validate_data(self, X, y, ensure_min_samples=2, **self._format(), **of_y)
        if isinstance(y, str):
            return validate_data(self, X, skip_check_array=True)
        y = validate_data(self, y=y, **of_y)
        check_consistent_length(X, y)
        return validate_data(self, X, skip_check_array=True), y

    def _categorical_names(self, X: Any) -> list[str]:
        """Without names, the library counts columns from 1."""
        given = [] if self.categorical is None else self.categorical
        names = [str(name) for name in getattr(X, "columns", range(1, X.shape[1] + 1))]

        def name_of(column: Any) -> str:
            if not isinstance(column, Integral) or isinstance(column, bool):
                return str(column)
            if not 0 <= int(column) < len(names):
                raise ValueError(f"categorical has {column}, but X has {len(names)} columns")
            return names[int(column)]

        return [name_of(column) for column in ([given] if isinstance(given, str) else given)]

    def _rows(self, X: Any) -> _Rows:
        return rows_of(X, getattr(self, "feature_names_in_", None))

    def _parameters(self, X: Any) -> dict[str, Any]:
        """Its parameters as the library takes them, for rows with the columns of X."""
        return {
            **self.get_params(),
            "l2": None if isinstance(self.l2, _Unset) else self.l2,
            "categorical": self._categorical_names(X),
            "na": None if self.na is None else _classes.names_of(self.na),
            "random_state": seed_of(self.random_state),
        }

    def _fit(self, X: Any, outcomes: _Outcomes) -> None:
        parameters = self._parameters(X)
        rows = _frames.columns(X) if self._reads_frames else self._rows(X)
        self._adopt_fit(X, *_tuplewise.fit(rows, outcomes, parameters))

    def _adopt_fit(self, X: Any, model: _tuplewise.Model, text: str) -> dict[str, Any]:
        """Takes the result of a fit to X, gives its warnings, and returns its account."""
        account: dict[str, Any] = json.loads(text)
        self.ending_ = account["ending"]
        self.candidates_ = account["candidates"]
        self.notes_ = account["notes"]
        if self._reads_frames:
            self.notes_ += _frames.notes_on_numeric_categories(X, self._categorical_names(X))
        self._from_file = False
        self._adopt(model)
        kinds = {"missed": ConvergenceWarning, "overfit": OverfitWarning, "inferior": UserWarning}
        for key, kind in kinds.items():
            if account.get(key) is not None:
                warnings.warn(account[key], kind, stacklevel=4)
        return account

    def _adopt(self, model: _tuplewise.Model) -> dict[str, Any]:
        """Sets the fitted attributes, and returns all that is known of the model."""
        facts: dict[str, Any] = json.loads(model.describe())
        summary, errors = facts["summary"], facts["summary"]["standard_errors"]
        self._model, self._has_groups = model, facts["has_groups"]
        self._weights = _by_column(facts["weights"], facts)
        self.standard_errors_ = None if errors is None else _by_column([errors], facts)[0]
        self.certificate_ = Certificate(**summary["certificate"], certifies=facts["certifies"])
        self.objective_, self.l2_ = summary["objective"], summary["l2"]
        self.feature_names_ = None if _is_by_matrix_column(facts) else facts["features"]
        self.basis_ = facts["basis"]
        self.curves_ = curves_of(facts)
        self.optimism_ = summary.get("optimism")
        return facts

    @property
    def coef_(self) -> Floats:
        check_is_fitted(self)
        return np.asarray(self._weights[0])

    def _refuse_another_base(self, X: Any) -> None:
        """A LIBSVM file that is loaded with the wrong base gains an empty first column."""
        width = getattr(self, "n_features_in_", None)
        if self._from_file and sparse.issparse(X) and X.shape[1] - 1 == width:
            raise ValueError(
                f"X has {X.shape[1]} features, and the model {width}; if X comes from a LIBSVM "
                "file, it may have been loaded with another base, so try zero_based=False"
            )

    def _new_rows(self, X: Any) -> _Rows:
        check_is_fitted(self)
        knows_names = self._from_file and hasattr(self, "feature_names_in_")
        if _frames.is_frame(X) and (self._reads_frames or knows_names):
            return _frames.columns(X)
        self._refuse_another_base(X)
        return self._rows(validate_data(self, X, reset=False, **self._format()))

    def _outputs(self, X: Any) -> Floats:
        rows = self._new_rows(X)
        values, notes = self._model.predict(rows, self.n_jobs)
        warn_of(notes)
        return values.reshape(-1, len(self._weights))

    def save(self, path: str | PathLike[str]) -> None:
        """Writes a model file, which `tuplewise.load` and the command line both open.

        A radial model holds training rows, and a warning says so.
        """
        check_is_fitted(self)
        if (note := self._model.save(path)) is not None:
            warnings.warn(note, stacklevel=2)

    def _coefficient_table(self, facts: dict[str, Any]) -> tuple[Any, Any, Any]:
        """The coefficients, their standard errors and their intervals, by feature."""
        return facts["weights"][0], facts["summary"]["standard_errors"], facts["intervals"]

    def summary(self) -> str:
        """The objective, the certificate, the training quality and the coefficients, as text."""
        check_is_fitted(self)
        facts = json.loads(self._model.describe())
        train, proof = facts["summary"]["train"], self.certificate_
        measure = "concordance" if "concordance" in train else "knn_accuracy"
        gap = "none"
        if proof.gap_bound is not None:
            gap = f"optimisation error at most {proof.gap_bound * ROUNDING_UP:.3e}"
            gap += f" ({proof.method}, confidence {proof.confidence:g})"
            if facts["summary"]["precision"] == "f32":
                gap += f", for {proof.certifies}"
        lines = [
            f"data         {facts['summary']['rows']} rows, {len(facts['features'])} features",
            f"objective    {self.objective_:.7f} with l2 = {self.l2_:g}",
            f"certificate  {gap}",
            f"train        {measure} {train[measure]:.4f}",
        ]
        if optimism := facts["summary"].get("optimism"):
            lines.append(f"             expect about {optimism:.3f} less on new rows (an estimate)")
        if facts["basis"] != "linear":
            lines.append(f"basis        {facts['basis']}; curves_ has each column's curve")
        elif facts["intervals"] is not None:
            width = max(len("feature"), *map(len, facts["features"]))
            lines += [
                "",
                f"{'feature':{width}}  {'coefficient':>11}  {'std. error':>11}  95% interval",
            ]
            columns = (facts["features"], *self._coefficient_table(facts))
            for name, value, error, (low, high) in zip(*columns, strict=True):
                flag = " (not identified)" if name in facts["summary"]["unidentified"] else ""
                lines.append(
                    f"{name:{width}}  {value:11.4g}  {error:11.4g}  {low:.4g} to {high:.4g}{flag}"
                )
        return "\n".join(lines + [f"note: {note}" for note in self.notes_])
