"""What the estimators that give a score can say of it."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.validation import check_is_fitted, column_or_1d

from . import _outcomes, _tuplewise
from ._base import Estimator, Floats, warn_of

if TYPE_CHECKING:
    from ._tuplewise import _Outcomes


@dataclass(frozen=True)
class Comparison:
    """The concordances of two scores on the same rows. Its interval and test are estimates."""

    concordance: float
    other_concordance: float
    difference: float
    """The first less the other."""
    standard_error: float | None
    """None if the rows or the queries are too few, or the two scores order every pair alike."""
    interval: tuple[float, float] | None
    p_value: float | None


class ScoringEstimator(Estimator):
    """In each method `y` is as in `fit`, and `qid` is needed if the fit was within groups."""

    _sign = 1.0
    """−1 if its outputs are for the class that the model does not call positive."""

    def _outcomes_of(self, y: Any) -> _Outcomes:
        """Those of new rows, as the model's own score should order them."""
        raise NotImplementedError

    def _scores(self, X: Any) -> Floats:
        return self._sign * self._outputs(X).ravel()

    def _require_queries(self, qid: Any) -> None:
        check_is_fitted(self)
        if qid is None and self._has_groups:
            raise ValueError(
                "score needs qid, since the fit was within queries; in a search, enable "
                "sklearn's metadata routing, and call set_fit_request(qid=True) and "
                "set_score_request(qid=True)"
            )

    def _labels(self, y: Any, qid: ArrayLike | None, weights: ArrayLike | None) -> _Outcomes:
        self._require_queries(qid)
        return _outcomes.completed(self._outcomes_of(y), qid, weights)

    def _sample(
        self, X: Any, y: Any, qid: ArrayLike | None, weights: ArrayLike | None
    ) -> _tuplewise.Sample:
        labels = self._labels(y, qid, weights)
        sample = self._model.sample(self._new_rows(X), labels, self.n_jobs)
        warn_of(sample.notes())
        return sample

    def evaluate(
        self,
        X: Any,
        y: Any,
        *,
        qid: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        at: ArrayLike = (),
    ) -> dict[str, Any]:
        """The measures of `tuplewise eval`. Survival times `at` add Uno's C and the AUC at each."""
        sample = self._sample(X, y, qid, sample_weight)
        return dict(json.loads(sample.evaluate(_outcomes.times(at))))

    def compare(
        self,
        other: Any,
        X: Any,
        y: Any,
        *,
        qid: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Comparison:
        """Tests whether it orders new rows better than `other`. For two classes that is DeLong's.

        `other` is a fitted estimator of the same kind, or any model's scores for the rows of X,
        which are higher for the same outcome as this one's. Both score every row, as in `predict`,
        even under missing="drop".
        """
        labels = self._labels(y, qid, sample_weight)
        if isinstance(other, Estimator):
            other = self._comparable(other)._scores(X)
        other = self._sign * column_or_1d(other, dtype=np.float64)
        found = json.loads(_tuplewise.compare_scores(labels, self._outputs(X).ravel(), other))
        return Comparison(**{**found, "interval": found["interval"] and tuple(found["interval"])})

    def _comparable(self, other: Estimator) -> ScoringEstimator:
        check_is_fitted(other)
        if not isinstance(other, type(self)) or other._meaning() != self._meaning():
            raise ValueError("other scores another outcome; if it is the same, give its scores")
        return other

    def _meaning(self) -> Any:
        """What two estimators of one kind must share for their scores to be compared."""
        return None

    def explain(self, X: Any, count: int = 3) -> tuple[NDArray[np.object_], Floats]:
        """The `count` columns that move each row's score furthest from the mean, and what they add.

        Both arrays have a row for each of X. A sparse row with fewer values ends in None and 0.
        """
        rows = self._new_rows(X)
        largest, notes = self._model.explain(rows, max(count, 0), self.n_jobs)
        warn_of(notes)
        inputs = json.loads(self._model.describe())["inputs"]
        names = np.full((len(largest), min(count, len(inputs))), None, dtype=object)
        values = np.zeros(names.shape)
        for row, contributions in enumerate(largest):
            for place, (column, value) in enumerate(contributions):
                names[row, place] = inputs[column]
                values[row, place] = self._sign * value
        return names, values

    def importance(
        self,
        X: Any,
        y: Any,
        *,
        qid: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> dict[str, float]:
        """For each column, the standard deviation of what it adds to these rows' scores."""
        columns = json.loads(self._sample(X, y, qid, sample_weight).importance())
        return {one["column"]: one["deviation"] for one in columns}

    def _deciles(self, X: Any, y: Any, weights: ArrayLike | None) -> list[dict[str, Any]]:
        if self._has_groups:
            raise ValueError("scores that are fitted within groups have no deciles across them")
        return list(json.loads(self._sample(X, y, None, weights).deciles()))
