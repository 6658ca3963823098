import _thread
import faulthandler
import pickle
import signal
import threading

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks
from tuplewise import AUCClassifier, MetricLearner, Ranker, SurvivalRanker

FRAME, Y = load_breast_cancer(return_X_y=True, as_frame=True)
X = FRAME.to_numpy()


@parametrize_with_checks([AUCClassifier(), Ranker(), SurvivalRanker(), MetricLearner()])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


def test_every_kind_of_matrix_gives_the_same_fit():
    single = X.astype(np.float32)
    expected = AUCClassifier().fit(single.astype(np.float64), Y)
    for matrix in [
        single,
        np.asfortranarray(single),
        sparse.csc_array(single),
        sparse.coo_matrix(single),
    ]:
        model = AUCClassifier().fit(matrix, Y)
        np.testing.assert_array_equal(model.coef_, expected.coef_)
        np.testing.assert_array_equal(model.predict_proba(single), expected.predict_proba(matrix))


def test_a_fit_has_its_certificate_errors_and_summary():
    model = pickle.loads(pickle.dumps(AUCClassifier().fit(FRAME, Y)))
    assert model.certificate_.reached and model.ending_ == "certified"
    assert 0 <= model.objective_ - 0.0058492653 <= model.certificate_.gap_bound
    assert model.coef_.shape == model.standard_errors_.shape == (30,)
    slope, intercept = model.calibration_
    np.testing.assert_allclose(
        model.decision_function(FRAME), slope * (X @ model.coef_) + intercept, atol=1e-9
    )
    assert f"concordance {roc_auc_score(Y, X @ model.coef_):.4f}" in model.summary()
    assert "worst radius" in model.summary()


def test_a_very_wide_sparse_matrix_keeps_its_columns():
    matrix = sparse.csr_array((np.ones(4), ([0, 1, 2, 3], [5, 5, 2**21, 2**21])), shape=(4, 2**22))
    model = Ranker().fit(matrix, [0, 0, 1, 1])
    assert list(np.flatnonzero(model.coef_)) == [5, 2**21]
    np.testing.assert_allclose(model.predict(matrix), matrix @ model.coef_)


def test_queries_confine_the_pairs():
    x, y, qid = np.array([[0.0], [1], [-5], [-4]]), [0, 1, 2, 3], ["b", "b", "a", "a"]
    assert Ranker().fit(x, y).coef_[0] < 0
    assert Ranker().fit(x, y, qid=qid).score(x, y, qid=qid) == 1


def test_survival_takes_a_structured_array():
    y = np.array(
        [(True, 3), (True, 3), (False, 3), (False, 7)], dtype=[("event", bool), ("time", float)]
    )
    x = np.array([[4.0], [1], [2], [0]])
    assert SurvivalRanker().fit(x, y).score(x, y) == 0.75


def test_a_metric_is_tuned_in_a_pipeline():
    pipeline = make_pipeline(MetricLearner(n_components=2), KNeighborsClassifier(3))
    search = GridSearchCV(pipeline, {"metriclearner__l2": [0.1, 0.01]}, cv=3, n_jobs=2)
    assert search.fit(*load_wine(return_X_y=True)).best_score_ > 0.9


def test_a_metric_that_does_worse_than_the_euclidean_one_warns():
    with pytest.warns(UserWarning, match="worse than the Euclidean distance"):
        MetricLearner(n_components=1).fit(*load_wine(return_X_y=True))


def test_a_missed_tolerance_warns():
    with pytest.warns(ConvergenceWarning, match="budget of 1000 tuples ran out; raise max_tuples"):
        model = AUCClassifier(max_tuples=1000).fit(X, Y)
    assert not model.certificate_.reached and model.ending_ == "budget"


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"l2": -1}, "l2 must be from 0"),
        ({"l2": "much"}, "l2 cannot be"),
        ({"loss": "hinge"}, "loss must be one of logistic"),
        ({"batch": -2}, "batch cannot be"),
        ({"schedule": "auto", "steps": 5}, "contradicts"),
        ({"step_size": 1e9, "steps": 100}, "diverged"),
        ({"step_size": 0}, "^step_size must be positive"),
        ({"max_tuples": 5, "steps": 5}, "^max_tuples contradicts steps,"),
    ],
)
def test_bad_parameters_are_value_errors(parameters, message):
    with pytest.raises(ValueError, match=message):
        AUCClassifier(**parameters).fit(X, Y)


def test_another_thread_runs_during_a_fit_and_ctrl_c_ends_it():
    # A shell's background job starts with the signal ignored.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    # A fit that goes on fails the run, and does not hang it.
    faulthandler.dump_traceback_later(300, exit=True)
    try:
        threading.Timer(0.5, _thread.interrupt_main).start()
        with pytest.raises(KeyboardInterrupt):
            AUCClassifier(steps=10**15).fit(X, Y)
    finally:
        faulthandler.cancel_dump_traceback_later()
        signal.signal(signal.SIGINT, previous)
