"""The estimators of a score, with the methods that take Dask's collections."""

from __future__ import annotations

import functools
from collections.abc import Callable
from os import PathLike
from typing import TYPE_CHECKING, Any, TypeVar

import dask
import numpy as np
from dask.delayed import delayed
from distributed import Client, get_client
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from .. import _classes, _estimators, _outcomes, _tuplewise
from .._base import Estimator
from .._scoring import ScoringEstimator
from . import _partitions
from ._engine import Engine, once
from ._labels import distinct
from ._partitions import Reader, is_collection
from ._predictions import Prediction, scores_as_rows, weight_of_hits

if TYPE_CHECKING:
    from .._tuplewise import _Outcomes, _Rows

Self = TypeVar("Self", bound="OnDask")

ON_DASK = """
    It is `tuplewise.{name}`, fitted to Dask arrays or data frames. y and the other arguments of
    `fit` and `score` must be cut as X is. Predictions for a collection are lazy, and
    the other methods take only rows that are in memory.

    `client` is the Dask client, by default the current one. It is a keyword and an attribute, but
    no parameter, and is not pickled. `n_jobs` is by default a worker's own number of threads.
    After `fit`, `passes_` is the number of times that the rows were read.
"""


class Concordance(float):
    """A share of rightly ordered pairs. `error` is the most that it is off, which may be 0."""

    error: float

    def __new__(cls, value: float, error: float = 0.0) -> Concordance:
        concordance = super().__new__(cls, value)
        concordance.error = error
        return concordance

    def __repr__(self) -> str:
        # The bound is printed to two digits, and is first raised by the most that this takes off.
        return f"{float(self)}" + (f" ± {1.05 * self.error:.1e}" if self.error else "")


class OnDask(ScoringEstimator):
    """What the three estimators share."""

    client: Client | None = None
    _local: type[ScoringEstimator]

    def __init__(self, *, client: Client | None = None, **parameters: Any) -> None:
        super().__init__(**parameters)
        if client is not None:
            self.client = client

    # scikit-learn reads the parameters from the signature, which so stays that of one machine.
    functools.update_wrapper(__init__, Estimator.__init__)

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in super().__getstate__().items() if key != "client"}

    def __sklearn_clone__(self: Self) -> Self:
        clone: Self = super().__sklearn_clone__()
        clone.client = self.client
        return clone

    @property
    def client_(self) -> Client:
        """The client that it uses."""
        try:
            return self.client or get_client()
        except ValueError as error:
            raise ValueError("there is no Dask client; start one, or give client=") from error

    def to_local(self) -> Any:
        """The same estimator, fitted or not, as one that needs no Dask."""
        local = self._local()
        local.__setstate__(self.__getstate__())
        return local

    def _fit_partitions(
        self, X: Any, outcomes: Callable[[NDArray[Any]], _Outcomes], **others: Any
    ) -> None:
        X = _partitions.checked(X)
        partitions = _partitions.partitions(X, **others)
        columns = _partitions.without_rows(X)
        self._reads_frames = self._needs_encoding(columns)
        validate_data(self, columns, skip_check_array=True)
        parameters = self._parameters(columns)

        has_names = hasattr(self, "feature_names_in_")
        rows = functools.partial(_partitions.training_rows, self._reads_frames, has_names)
        reader = Reader(rows, outcomes, parameters["na"])
        engine = Engine(self.client_, partitions, reader, self.n_jobs)
        account = self._adopt_fit(columns, *_tuplewise.fit_on_cluster(engine, parameters))
        self.passes_ = account["passes"]

    def _lazily(self, method: str, X: Any, *arguments: Any, empty: NDArray[Any]) -> Any:
        """The result of a `method` for each partition of X. It is `empty` for no rows."""
        check_is_fitted(self)
        if not is_collection(X):
            return getattr(self.to_local(), method)(X, *arguments)
        return Prediction(self.to_local(), method, arguments, empty).of(_partitions.checked(X))

    def _concordance(
        self, X: Any, outcomes: Callable[[NDArray[Any]], _Outcomes], **others: Any
    ) -> Concordance:
        check_is_fitted(self)
        partitions = _partitions.partitions(_partitions.checked(X), **others)
        reader = Reader(functools.partial(scores_as_rows, self.to_local()), outcomes)
        engine = Engine(self.client_, partitions, reader, self.n_jobs)
        return Concordance(*_tuplewise.concordance_on_cluster(engine))

    def _new_rows(self, X: Any) -> _Rows:
        _refuse_collections(X)
        return super()._new_rows(X)

    def _labels(self, y: Any, qid: ArrayLike | None, weights: ArrayLike | None) -> _Outcomes:
        _refuse_collections(y, qid, weights)
        return super()._labels(y, qid, weights)


def _refuse_collections(*arguments: Any) -> None:
    if any(map(is_collection, arguments)):
        raise TypeError(
            "evaluate, compare, explain, importance, deciles and risk_groups take no Dask "
            "collection; compute a sample of the rows first"
        )


def _as_classes(classes: NDArray[Any], positives: list[str] | None, y: NDArray[Any]) -> _Outcomes:
    labels = column_or_1d(y) if positives is None else _classes.is_among(column_or_1d(y), positives)
    if not np.isin(labels, classes).all():
        raise ValueError("it has changed since it was first read")
    return _outcomes.binary(labels == classes[-1])


class AUCClassifier(OnDask, _estimators.AUCClassifier):
    """A score that maximises the area under the ROC curve, with calibrated probabilities."""

    _local = _estimators.AUCClassifier

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, *, positive: ArrayLike | None = None
    ) -> AUCClassifier:
        """Fits rows X to labels y of two classes, or to whether y is among the `positive` ones."""
        X = _partitions.checked(X)
        names = None if positive is None else _classes.names_of(positive)
        values = distinct(self.client_, y, names)
        classes = np.unique(_classes.two_of(values, names))
        outcomes = functools.partial(_as_classes, classes, names)
        self._fit_partitions(X, outcomes, y=y, sample_weight=sample_weight)
        self.passes_ += 1
        self._name_classes(values, classes, names)
        return self

    def decision_function(self, X: Any) -> Any:
        """The log-odds of the second class."""
        return self._lazily("decision_function", X, empty=np.empty(0))

    def predict_proba(self, X: Any) -> Any:
        """The probability of each of `classes_`."""
        return self._lazily("predict_proba", X, empty=np.empty((0, 2)))

    def predict(self, X: Any) -> Any:
        """The likelier class."""
        check_is_fitted(self)
        return self._lazily("predict", X, empty=self.classes_[:0])

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy, as in scikit-learn. It is exact."""
        if not is_collection(X):
            return super().score(X, y, sample_weight)
        check_is_fitted(self)
        local = once(self.to_local())
        partitions = _partitions.partitions(
            _partitions.checked(X), y=y, sample_weight=sample_weight
        )
        tallies = [delayed(weight_of_hits)(local, *partition) for partition in partitions]
        hits, total = np.sum(dask.compute(*tallies, scheduler=self.client_), axis=0)
        if total == 0:
            raise ValueError("there are no rows, or every weight is zero")
        return float(hits / total)


class Ranker(OnDask, _estimators.Ranker):
    """A score that orders rows by grade, within queries if `qid` is given."""

    _local = _estimators.Ranker

    def fit(self, X: Any, y: Any, qid: Any = None, sample_weight: Any = None) -> Ranker:
        """Fits rows X to grades y. A query's rows may be in any partitions."""
        self._fit_partitions(X, _outcomes.grades, y=y, qid=qid, sample_weight=sample_weight)
        return self

    def predict(self, X: Any) -> Any:
        """Scores, which are higher for better grades."""
        return self._lazily("predict", X, empty=np.empty(0))

    def score(self, X: Any, y: Any, qid: Any = None, sample_weight: Any = None) -> float:
        """The share of rightly ordered pairs, as a `Concordance`. It needs `qid` if the fit did."""
        if not is_collection(X):
            return Concordance(super().score(X, y, qid, sample_weight))
        self._require_queries(qid)
        return self._concordance(X, _outcomes.grades, y=y, qid=qid, sample_weight=sample_weight)


class SurvivalRanker(OnDask, _estimators.SurvivalRanker):
    """A risk score from right-censored times, which maximises Harrell's C."""

    _local = _estimators.SurvivalRanker

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> SurvivalRanker:
        """Fits rows X to y: a frame or records of a boolean event and a time, or plain times."""
        is_plain = is_collection(y) and y.ndim == 1 and getattr(y.dtype, "names", None) is None
        if is_plain:
            _outcomes.warn_of_codes(distinct(self.client_, y, None))
        self._fit_partitions(X, _outcomes.timed, y=y, sample_weight=sample_weight)
        self.passes_ += is_plain
        return self

    def predict(self, X: Any) -> Any:
        """Scores, which are higher for an earlier event."""
        return self._lazily("predict", X, empty=np.empty(0))

    def predict_survival(self, X: Any, at: ArrayLike) -> Any:
        """For each row, its chance of surviving past each of the times `at`."""
        times = _outcomes.times(at)
        return self._lazily("predict_survival", X, times, empty=np.empty((0, len(times))))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Harrell's C, as a `Concordance`."""
        if not is_collection(X):
            return Concordance(super().score(X, y, sample_weight))
        return self._concordance(X, _outcomes.timed, y=y, sample_weight=sample_weight)


for _estimator in (AUCClassifier, Ranker, SurvivalRanker):
    _estimator.__doc__ = f"{_estimator.__doc__}\n{ON_DASK.format(name=_estimator.__name__)}"


def load(path: str | PathLike[str]) -> Any:
    """Opens a model file, as `tuplewise.load` does, to an estimator that takes Dask collections."""
    local = _estimators.load(path)
    for kind in (AUCClassifier, Ranker, SurvivalRanker):
        if isinstance(local, kind._local):
            estimator = kind()
            estimator.__setstate__(local.__getstate__())
            return estimator
    raise ValueError("a metric cannot be distributed; open it with tuplewise.load")
