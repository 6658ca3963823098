"""One estimator for each task."""

from __future__ import annotations

import json
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _classes, _outcomes, _tuplewise
from ._base import FORMAT, PARAMETERS, Estimator, Floats

TRAINING = {**FORMAT, "ensure_min_samples": 2}


class AUCClassifier(ClassifierMixin, Estimator):
    """A linear score that maximises the area under the ROC curve, with calibrated probabilities.

    As in scikit-learn, `classes_` is sorted, and every output is for the second of them.
    `decision_function` is `calibration_[0]` times `X @ coef_`, plus `calibration_[1]`. `X @ coef_`
    is the command line's score, or its negative if a loaded model's positive class sorts first.
    """

    _sign = 1.0
    """−1 if the model's positive class is the first of `classes_`."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def fit(self, X: Any, y: ArrayLike) -> AUCClassifier:
        """Fits rows X to labels y of two classes."""
        X, y = validate_data(self, X, y, **TRAINING)
        check_classification_targets(y)
        if type_of_target(y) != "binary":
            raise ValueError("Only binary classification is supported; use Ranker for grades.")
        self._fit(X, _outcomes.classes("auc", y))
        self.classes_ = classes = np.unique(y)
        positive, negative = str(classes[1]), str(classes[0])
        self._model = self._model.with_classes(positive, negative, _classes.type_name(classes))
        return self

    def _adopt(self, model: _tuplewise.Model) -> dict[str, Any]:
        facts = super()._adopt(model)
        positive, negative = facts["classes"] or ("1", "0")
        classes = _classes.from_names([negative, positive], facts["class_type"])
        self.classes_ = np.sort(classes)
        self._sign = 1.0 if self.classes_[1] == classes[1] else -1.0
        self._weights = self._sign * self._weights
        line = facts["calibration"]
        self.calibration_ = line and (line["slope"], self._sign * line["intercept"])
        return facts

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
            return self._sign * self._outputs(X).ravel()
        return self._calibrated(X)[:, 0]

    def predict_proba(self, X: Any) -> Floats:
        """The probability of each of `classes_`."""
        return self._calibrated(X)[:, 1:]

    def predict(self, X: Any) -> NDArray[Any]:
        """The likelier class."""
        positive = self._calibrated(X)[:, 0] > 0
        return np.asarray(self.classes_[positive.astype(int)])


class Ranker(Estimator):
    """A linear score that orders rows by grade, within queries if `qid` is given."""

    def fit(self, X: Any, y: ArrayLike, qid: ArrayLike | None = None) -> Ranker:
        """Fits rows X to grades y. The queries in `qid` are any keys, in any order."""
        X, y = validate_data(self, X, y, y_numeric=True, **TRAINING)
        self._fit(X, _outcomes.grades(y, qid))
        return self

    def predict(self, X: Any) -> Floats:
        """Scores, which are higher for better grades."""
        return self._outputs(X).ravel()

    def score(self, X: Any, y: ArrayLike, qid: ArrayLike | None = None) -> float:
        """The share of rightly ordered pairs. It needs `qid` if the fit had one."""
        check_is_fitted(self)
        if qid is None and self._has_groups:
            raise ValueError(
                "score needs qid, since the fit was within queries; in a search, enable "
                "sklearn's metadata routing, and call set_fit_request(qid=True) and "
                "set_score_request(qid=True)"
            )
        return _tuplewise.concordance(_outcomes.grades(y, qid), self.predict(X))


class SurvivalRanker(Estimator):
    """A linear risk score from right-censored times, which maximises Harrell's C."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.positive_only = True
        return tags

    def fit(self, X: Any, y: Any) -> SurvivalRanker:
        """Fits rows X to scikit-survival's structured y, or to plain times with no censoring."""
        outcomes = _outcomes.survival(y)
        self._fit(validate_data(self, X, **TRAINING), outcomes)
        return self

    def predict(self, X: Any) -> Floats:
        """Scores, which are higher for an earlier event."""
        return self._outputs(X).ravel()

    def score(self, X: Any, y: Any) -> float:
        """Harrell's C."""
        check_is_fitted(self)
        if self._has_groups:
            raise ValueError("the model was fitted within groups; measure it with `tuplewise eval`")
        return _tuplewise.concordance(_outcomes.survival(y), self.predict(X))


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
            random_state=random_state,
        )
        self.n_components = n_components
        self.triplets = triplets
        self.delta = delta

    def fit(self, X: Any, y: ArrayLike) -> MetricLearner:
        """Fits rows X to classes y."""
        X, y = validate_data(self, X, y, **TRAINING)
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
    estimator = _TASKS[facts["task"]](
        **{key: facts["summary"][key] for key in ("l2", "loss", "scale")}
    )
    estimator._from_file = True
    estimator.ending_ = None
    estimator.notes_ = []
    estimator._adopt(model)
    if facts["columns"] is not None:
        estimator.feature_names_in_ = np.array(facts["columns"], dtype=object)
        estimator.n_features_in_ = len(facts["columns"])
    elif facts["matrix_columns"] is not None:
        estimator.n_features_in_ = facts["matrix_columns"]
    elif facts["features"] == [str(k + 1) for k in range(len(facts["features"]))]:
        estimator.n_features_in_ = len(facts["features"])
    return estimator
