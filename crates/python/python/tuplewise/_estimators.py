"""One estimator for each task."""

from __future__ import annotations

import json
import warnings
from collections.abc import Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, column_or_1d

from . import _classes, _outcomes, _tuplewise
from ._base import PARAMETERS, Estimator, Floats, curves_of, warn_of
from ._scoring import ScoringEstimator

if TYPE_CHECKING:
    from ._tuplewise import _Outcomes


class AUCClassifier(ClassifierMixin, ScoringEstimator):
    """A score that maximises the area under the ROC curve, with calibrated probabilities.

    As in scikit-learn, `classes_` is sorted, and every output is for the second of them.
    `decision_function` is `calibration_[0]` times the score, plus `calibration_[1]`. The score is
    `X @ coef_` under the linear basis. It is the command line's, or its negative if a loaded
    model's positive class sorts first.
    """

    _positives: list[str] | None = None
    """The labels for which `classes_` has True, if it has False for all the others."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        positive: ArrayLike | None = None,
    ) -> AUCClassifier:
        """Fits rows X to labels y of two classes, or to whether y is among the `positive` labels.

        With `positive`, the classes are False and True.
        """
        X, y = self._training_data(X, y)
        names = None if positive is None else _classes.names_of(positive)
        labels = _classes.two_of(y, names)
        self._fit(X, _outcomes.completed(_outcomes.classes("auc", labels), None, sample_weight))
        self._name_classes(y, np.unique(labels), names)
        return self

    def _name_classes(self, y: Any, classes: NDArray[Any], positives: list[str] | None) -> None:
        """Tells the fitted model its `classes`, which are those of the labels y."""
        self.classes_ = classes
        model = self._model.with_classes(
            str(classes[1]), str(classes[0]), _classes.type_name(classes)
        )
        self._model = model if positives is None else model.with_positives(positives)
        self._positives = positives
        for name in positives or []:
            if not _classes.is_among(y, [name]).any():
                warnings.warn(f"no row has the positive label {name!r}", stacklevel=3)

    def _adopt(self, model: _tuplewise.Model) -> dict[str, Any]:
        facts = super()._adopt(model)
        positive, negative = facts["classes"] or ("1", "0")
        is_a_set = negative is None and (len(facts["positives"]) > 1 or facts["class_type"])
        self._positives = facts["positives"] if is_a_set else None
        if is_a_set:
            classes = np.array([False, True])
        else:
            classes = _classes.from_names([negative, positive], facts["class_type"])
        self.classes_ = np.sort(classes)
        self._sign = 1.0 if self.classes_[1] == classes[1] else -1.0
        self._weights = self._sign * self._weights
        self.curves_ = curves_of(facts, self._sign)
        line = facts["calibration"]
        self.calibration_ = line and (line["slope"], self._sign * line["intercept"])
        return facts

    def _as_classes(self, y: ArrayLike) -> NDArray[Any]:
        labels = np.asarray(column_or_1d(y))
        if self._positives is None:
            return labels
        are_of_booleans = _classes.is_among([False, True], self._positives).any()
        if labels.dtype == bool and not are_of_booleans:
            return labels  # They are already the classes.
        return _classes.is_among(labels, self._positives)

    def _outcomes_of(self, y: Any) -> _Outcomes:
        labels = self._as_classes(y)
        negative, positive = self.classes_[:: int(self._sign)]
        if negative == _classes.THE_REST:
            return _outcomes.binary(_classes.is_among(labels, [positive]))
        is_known = (labels == positive) | (labels == negative)
        if not is_known.all():
            raise ValueError(f"y has {labels[~is_known][0]!r}, which is none of {self.classes_}")
        return _outcomes.binary(labels == positive)

    def _meaning(self) -> Any:
        return self.classes_.tolist(), sorted(self._positives or [])

    def _coefficient_table(self, facts: dict[str, Any]) -> tuple[Any, Any, Any]:
        values, errors, intervals = super()._coefficient_table(facts)
        return self._sign * np.array(values), errors, np.sort(self._sign * np.array(intervals))

    def _calibrated(self, X: Any) -> Floats:
        """For each row, the log-odds of the second class, and the probability of each."""
        scores = self._outputs(X).ravel()
        log_odds, negative, positive = self._model.calibrate(scores).reshape(-1, 3).T
        if self._sign > 0:
            return np.column_stack([log_odds, negative, positive])
        return np.column_stack([-log_odds, positive, negative])

    def decision_function(self, X: Any) -> Floats:
        """The log-odds of the second class. A model fitted within groups gives its score."""
        check_is_fitted(self)
        if self.calibration_ is None:
            return self._scores(X)
        return self._calibrated(X)[:, 0]

    def predict_proba(self, X: Any) -> Floats:
        """The probability of each of `classes_`."""
        return self._calibrated(X)[:, 1:]

    def predict(self, X: Any) -> NDArray[Any]:
        """The likelier class."""
        positive = self._calibrated(X)[:, 0] > 0
        return np.asarray(self.classes_[positive.astype(int)])

    def score(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The accuracy, as in scikit-learn."""
        return float(super().score(X, self._as_classes(y), sample_weight))

    def deciles(
        self, X: Any, y: ArrayLike, *, sample_weight: ArrayLike | None = None
    ) -> list[dict[str, Any]]:
        """Gains and calibration by tenth of the score, for the model's own positive class."""
        return self._deciles(X, y, sample_weight)


class Ranker(ScoringEstimator):
    """A score that orders rows by grade, within queries if `qid` is given."""

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        qid: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Ranker:
        """Fits rows X to grades y. The queries in `qid` are any keys, in any order."""
        X, y = self._training_data(X, y, y_numeric=True)
        self._fit(X, _outcomes.completed(self._outcomes_of(y), qid, sample_weight))
        return self

    def _outcomes_of(self, y: Any) -> _Outcomes:
        return _outcomes.grades(y)

    def predict(self, X: Any) -> Floats:
        """Scores, which are higher for better grades."""
        return self._outputs(X).ravel()

    def score(
        self,
        X: Any,
        y: ArrayLike,
        qid: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> float:
        """The share of rightly ordered pairs. It needs `qid` if the fit had one."""
        return _tuplewise.concordance(self._labels(y, qid, sample_weight), self.predict(X))

    def deciles(
        self, X: Any, y: ArrayLike, *, sample_weight: ArrayLike | None = None
    ) -> list[dict[str, Any]]:
        """The mean grade and the gain by tenth of the score, the highest first."""
        return self._deciles(X, y, sample_weight)


class SurvivalRanker(ScoringEstimator):
    """A risk score from right-censored times, which maximises Harrell's C."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.positive_only = True
        return tags

    def fit(self, X: Any, y: Any, sample_weight: ArrayLike | None = None) -> SurvivalRanker:
        """Fits rows X to scikit-survival's structured y, or to plain times with no censoring."""
        outcomes = _outcomes.completed(_outcomes.survival(y), None, sample_weight)
        self._fit(self._training_data(X), outcomes)
        return self

    def _outcomes_of(self, y: Any) -> _Outcomes:
        return _outcomes.survival(y)

    def predict(self, X: Any) -> Floats:
        """Scores, which are higher for an earlier event."""
        return self._outputs(X).ravel()

    def predict_survival(self, X: Any, at: ArrayLike) -> Floats:
        """For each row, its chance of surviving past each of the times `at`."""
        rows = self._new_rows(X)
        times = _outcomes.times(at)
        if not times:
            raise ValueError("at needs a time")
        chances, notes = self._model.survival(rows, times, self.n_jobs)
        warn_of(notes)
        return chances.reshape(-1, len(times))

    def score(self, X: Any, y: Any, sample_weight: ArrayLike | None = None) -> float:
        """Harrell's C."""
        self._refuse_groups()
        return _tuplewise.concordance(self._labels(y, None, sample_weight), self.predict(X))

    def _refuse_groups(self) -> None:
        check_is_fitted(self)
        if self._has_groups:
            raise ValueError("the model was fitted within groups; measure it with `tuplewise eval`")

    def risk_groups(
        self, X: Any, y: Any, *, sample_weight: ArrayLike | None = None
    ) -> list[dict[str, Any]]:
        """The observed and the predicted curve by quarter of the score, the highest risk first."""
        self._refuse_groups()
        return list(json.loads(self._sample(X, y, None, sample_weight).risk_groups()))


class MetricLearner(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Estimator):
    """A linear map after which rows of one class are near each other.

    `n_components` keeps the leading directions, which are the rows of `components_`. `triplets`
    is "neighbours", or "all" for the paper's objective.
    """

    def __init__(
        self,
        n_components: int | None = None,
        *,
        triplets: str = "neighbours",
        l2: float | str = 1e-4,
        folds: int = 5,
        loss: str = "logistic",
        scale: str | None = None,
        tolerance: float = 1e-4,
        max_tuples: int | None = None,
        delta: float = 0.05,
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
        super().__init__(
            l2=l2,
            folds=folds,
            loss=loss,
            scale=scale,
            tolerance=tolerance,
            max_tuples=max_tuples,
            schedule=schedule,
            sampler=sampler,
            batch=batch,
            steps=steps,
            step_size=step_size,
            decay=decay,
            offset=offset,
            average=average,
            missing=missing,
            categorical=categorical,
            na=na,
            n_jobs=n_jobs,
            random_state=random_state,
        )
        self.n_components = n_components
        self.triplets = triplets
        self.delta = delta

    def fit(self, X: Any, y: ArrayLike) -> MetricLearner:
        """Fits rows X to classes y."""
        X, y = self._training_data(X, y)
        self._fit(X, _outcomes.classes("metric", y))
        return self

    def _adopt(self, model: _tuplewise.Model) -> dict[str, Any]:
        facts = super()._adopt(model)
        self.components_, self._n_features_out = self._weights, len(self._weights)
        return facts

    @property
    def coef_(self) -> Floats:
        check_is_fitted(self)
        return np.asarray(self.components_.T @ self.components_)

    def transform(self, X: Any) -> Floats:
        """The rows in coordinates where the learned distance is the Euclidean one."""
        return self._outputs(X)


_TASKS: dict[str, type[Estimator]] = {
    "auc": AUCClassifier,
    "rank": Ranker,
    "survival": SurvivalRanker,
    "metric": MetricLearner,
}
for _estimator in _TASKS.values():
    _estimator.__doc__ = f"{_estimator.__doc__}\n{PARAMETERS}"


def load(path: str | PathLike[str]) -> Any:
    """Opens a model file, from `save` or the command line, as a fitted estimator of its task.

    Given a frame of pandas or polars it matches columns by name, and treats text and missing
    values as the command line does.
    """
    model = _tuplewise.Model.load(path)
    facts = json.loads(model.describe())
    summary = facts["summary"]
    is_linear = facts["basis"] == "linear"
    estimator = _TASKS[facts["task"]](
        missing=facts["missing"],
        na=facts["na"],
        l2=summary["l2"],
        loss=summary["loss"],
        **({"scale": summary["scale"]} if is_linear else {"basis": facts["basis"]}),
    )
    estimator._from_file = True
    estimator.ending_ = None
    estimator.notes_ = []
    estimator.candidates_ = []
    estimator._adopt(model)
    if facts["columns"] is not None:
        estimator.feature_names_in_ = np.array(facts["columns"], dtype=object)
        estimator.n_features_in_ = len(facts["columns"])
    elif facts["matrix_columns"] is not None:
        estimator.n_features_in_ = facts["matrix_columns"]
    else:
        names = facts["features" if is_linear else "inputs"]
        if names == [str(k + 1) for k in range(len(names))]:
            estimator.n_features_in_ = len(names)
    return estimator
