"""A program written against the first release. It must pass as it is."""

import inspect
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import tuplewise
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import load_svmlight_file
from sklearn.exceptions import ConvergenceWarning
from tuplewise import AUCClassifier, Certificate, MetricLearner, Ranker, SurvivalRanker, theory

RELEASE = Path(__file__).parents[2] / "cli/tests/release/0.1"
FRAME = pd.read_csv(RELEASE / "data/named.csv")
X, Y = FRAME.drop(columns="y"), FRAME["y"]

COMMON_DEFAULTS = {
    "l2": 1e-4,
    "folds": 5,
    "loss": "logistic",
    "scale": None,
    "tolerance": 1e-4,
    "max_tuples": None,
    "schedule": None,
    "sampler": None,
    "batch": None,
    "steps": None,
    "step_size": None,
    "decay": None,
    "offset": None,
    "average": None,
    "random_state": 0,
}
SCORE_DEFAULTS = {**COMMON_DEFAULTS, "radius": None, "precision": "f64"}
METRIC_DEFAULTS = {**COMMON_DEFAULTS, "n_components": None, "triplets": "neighbours", "delta": 0.05}


@pytest.mark.parametrize(
    ("kind", "defaults"),
    [
        (AUCClassifier, SCORE_DEFAULTS),
        (Ranker, SCORE_DEFAULTS),
        (SurvivalRanker, SCORE_DEFAULTS),
        (MetricLearner, METRIC_DEFAULTS),
    ],
)
def test_each_estimator_keeps_its_parameters_and_fitted_attributes(kind, defaults, tmp_path):
    assert defaults.items() <= kind().get_params().items()
    model = clone(kind(**defaults)).fit(X, Y + 1)
    assert isinstance(model.certificate_, Certificate) and model.certificate_.reached
    assert model.certificate_.gap_bound < 1e-4 and model.certificate_.confidence == 1
    assert model.certificate_.method in model.summary()
    assert model.objective_ > 0 and model.l2_ == 1e-4 and isinstance(model.notes_, list)
    assert list(model.feature_names_in_) == ["a", "b", "c"] and model.n_features_in_ == 3
    assert (model.standard_errors_ is None) == (kind is MetricLearner)

    model.save(tmp_path / "model.json")
    for copy in [tuplewise.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(model))]:
        assert type(copy) is kind
        np.testing.assert_array_equal(copy.coef_, model.coef_)


def test_each_estimator_keeps_its_methods():
    classifier = AUCClassifier(l2="auto", folds=2).fit(sparse.csr_array(X), Y)
    rows = X.to_numpy()
    slope, intercept = classifier.calibration_
    log_odds = slope * (rows @ classifier.coef_) + intercept
    np.testing.assert_allclose(classifier.decision_function(rows), log_odds)
    np.testing.assert_allclose(classifier.predict_proba(rows)[:, 1], 1 / (1 + np.exp(-log_odds)))
    np.testing.assert_array_equal(classifier.predict(rows), classifier.classes_[1 * (log_odds > 0)])

    queries = np.arange(len(Y)) % 2
    ranker = Ranker().fit(X, Y, qid=queries)
    np.testing.assert_allclose(ranker.predict(X), rows @ ranker.coef_)
    assert ranker.score(X, Y, qid=queries) > 0.5

    outcomes = np.array([(True, 2.0 - y) for y in Y], dtype=[("event", bool), ("time", float)])
    assert SurvivalRanker().fit(X, outcomes).score(X, outcomes) > 0.5

    metric = MetricLearner(2).fit(X, Y)
    np.testing.assert_allclose(metric.transform(X), rows @ metric.components_.T)
    assert len(metric.get_feature_names_out()) == 2


def test_faults_keep_their_types(tmp_path):
    with pytest.warns(ConvergenceWarning):
        AUCClassifier(steps=10, step_size=0.01, sampler="bernoulli", average="none").fit(X, Y)
    with pytest.raises(ValueError, match="l2 must be"):
        AUCClassifier(l2=-1).fit(X, Y)
    with pytest.raises(OSError):
        tuplewise.load(tmp_path / "absent.json")


def released_predictions(name):
    return pd.read_csv(RELEASE / f"models/{name}.csv")


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_released_models_predict_frames_and_matrices_as_they_did():
    def load(name):
        return tuplewise.load(RELEASE / f"models/{name}.json")

    def check(found, released):
        np.testing.assert_allclose(found, released, rtol=1e-12, atol=1e-12)

    frame = pd.read_csv(RELEASE / "data/clinic-new.csv")
    for name in ["auc", "auc-dropping"]:
        positive = list(load(name).classes_).index("yes" if name == "auc" else "no")
        found = load(name).predict_proba(frame)[:, positive]
        check(found, released_predictions(name)["probability"])
    for name in ["rank", "rank-in-groups", "survival"]:
        check(load(name).predict(frame), released_predictions(name)["score"])
    check(load("metric").transform(frame), released_predictions("metric"))
    found = load("auc-from-python").predict_proba(X)[:, 1]
    check(found, released_predictions("auc-from-python")["probability"])
    matrix = load_svmlight_file(RELEASE / "data/queries-new.letor", zero_based=False)[0]
    check(load("rank-letor").predict(matrix), released_predictions("rank-letor")["score"])


def test_the_theory_keeps_its_functions_and_keywords():
    setting = theory.Setting(
        strong_convexity=1,
        smoothness=2,
        variance=1,
        initial_squared_error=1,
        step_size=0.25,
        decay=0.75,
        offset=0,
        batch=4,
        risk_smoothness=2,
        kernel_convexity=0,
        noise_bound=2,
        error_bound=1.5,
    )
    assert setting.rate_constant() == pytest.approx(0.3153361557) and setting.eta() == 0
    bound = setting.mean_squared_error(steps=1000, form="sharp")
    assert setting.steps_needed(target=bound, limit=10_000) == 1000
    assert setting.deviation(steps=1000, delta=0.05, form="corrected") == pytest.approx(1.241715342)

    one = {"hessian": [[1.0]], "covariance": [[1.0]]}
    assert theory.limit_covariance(**one, eta=1.25)[0, 0] == pytest.approx(4 / 3)
    forecast = theory.forecast_covariance(**one, steps=1, step_size=0.8, decay=1, offset=0)
    assert forecast[0, 0] == pytest.approx(0.64)
    assert theory.risk_quantile(**one, level=0.95, eta=0) == pytest.approx(3.841458821 / 4)
    assert list(inspect.signature(tuplewise.load).parameters)[0] == "path"
    assert isinstance(tuplewise.__version__, str)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_models_of_format_2_predict_frames_as_they_did():
    release = RELEASE.with_name("0.1.1")
    frame = pd.read_csv(release / "data/shop-new.csv", dtype=str, keep_default_na=False)
    for name in ["rank-additive-in-groups", "survival", "survival-radial"]:
        found = tuplewise.load(release / f"models/{name}.json").predict(frame)
        released = pd.read_csv(release / f"models/{name}.csv")["score"]
        np.testing.assert_allclose(found, released, rtol=1e-12, atol=1e-12)
    assert tuplewise.load(release / "models/auc-from-python.json").classes_.dtype == bool
