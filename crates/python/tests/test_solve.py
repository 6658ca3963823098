import signal
import threading

import numpy as np
import pytest
import tuplewise
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(90, 3)) + (np.arange(90) < 40)[:, None] * 0.5
Y = np.arange(90) < 40
CLASSES = [(np.flatnonzero(Y), 1), (np.flatnonzero(~Y), 1)]
START = np.zeros(3)


def logistic(theta, pairs):
    z = X[pairs[:, 0]] - X[pairs[:, 1]]
    return np.logaddexp(0, -z @ theta), -expit(-z @ theta)[:, None] * z


def true_gap(solution, **options):
    analysis = tuplewise.theory.analyze(X, Y, scale="none", **options)
    return analysis.excess_risk(solution.theta)


@pytest.mark.parametrize("options", [{"l2": 0.01}, {"l2": 0.01, "radius": 0.3}])
def test_the_certificate_covers_the_true_gap_and_says_what_it_assumes(options):
    solution = tuplewise.solve(logistic, CLASSES, START, tolerance=1e-7, **options)
    certificate = solution.certificate
    assert solution.ending == "certified" and certificate.assumes_kernel
    assert true_gap(solution, **options) - 1e-11 <= certificate.gap_bound <= 1e-7


def test_a_gradient_bound_gives_a_sampled_certificate():
    solution = tuplewise.solve(logistic, CLASSES, START, l2=0.5, gradient_bound=10, tolerance=1e-2)
    assert solution.certificate.confidence == 0.95 and not solution.objective_is_exact
    assert true_gap(solution, l2=0.5) <= solution.certificate.gap_bound <= 1e-2


@pytest.mark.parametrize("gradient_bound", [None, 10])
def test_steps_and_sums_come_in_batches(gradient_bound):
    """Only the probes go tuple by tuple, and without a penalty there is none of convexity."""
    sizes = []

    def counting(theta, pairs):
        sizes.append(len(pairs))
        return logistic(theta, pairs)

    many_pairs = [(np.tile(rows, 5), 1) for rows, _ in CLASSES]
    tuplewise.solve(counting, many_pairs, START, l2=0, gradient_bound=gradient_bound, steps=100)
    assert sizes.count(256) == 100 and len(sizes) < 40 * 50 * 25 / 5


def test_one_sample_of_degree_two_gives_the_sample_variance():
    x = X[:, 0]

    def variance(theta, pairs):
        residuals = theta[0] - (x[pairs[:, 0]] - x[pairs[:, 1]]) ** 2 / 2
        return residuals**2 / 2, residuals

    solution = tuplewise.solve(variance, [(len(x), 2)], 0.0, l2=1e-6, tolerance=1e-6)
    assert solution.theta == pytest.approx([x.var(ddof=1)], abs=1e-4)


def test_a_spent_budget_is_a_warning():
    with pytest.warns(ConvergenceWarning):
        solution = tuplewise.solve(logistic, CLASSES, START, max_tuples=300, tolerance=1e-12)
    assert solution.ending == "budget" and not solution.certificate.reached


@pytest.mark.parametrize("calls", [0, 30, 40_000])
def test_the_kernels_own_exception_comes_through_whenever_it_is_raised(calls):
    left = [calls]

    def failing(theta, pairs):
        left[0] -= 1
        if left[0] < 0:
            raise KeyError("mine")
        return logistic(theta, pairs)

    with pytest.raises(KeyError, match="mine"):
        tuplewise.solve(failing, CLASSES, START, steps=10**9)
    assert left[0] == -1


@pytest.mark.parametrize(
    ("kernel", "samples", "fault"),
    [
        (lambda *given: logistic(*given)[0], CLASSES, "two things"),
        (lambda *given: (logistic(*given)[0], logistic(*given)[1].T), CLASSES, "gradients of"),
        (lambda *given: (logistic(*given)[0].mean(), logistic(*given)[1]), CLASSES, "values of"),
        (lambda *given: tuple(-part for part in logistic(*given)), CLASSES, "not convex"),
        (lambda *given: (logistic(*given)[0], 0 * logistic(*given)[1]), CLASSES, "gradient is"),
        (logistic, [(Y, 1), (~Y, 1)], "flatnonzero"),
        (logistic, (90, 2), "list of"),
        (logistic, [(1, 2)], "has 1 rows"),
    ],
)
def test_a_wrong_kernel_or_sample_is_refused_by_name(kernel, samples, fault):
    with pytest.raises(ValueError, match=fault):
        tuplewise.solve(kernel, samples, START)


@pytest.mark.parametrize(
    "work",
    [
        lambda: tuplewise.solve(logistic, CLASSES, START, steps=10**12),
        lambda: tuplewise.theory.analyze(X, Y).simulate([10**12], step_size=0.1),
    ],
)
def test_ctrl_c_ends_a_long_run(work):
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
            work()
    finally:
        signal.signal(signal.SIGINT, before)
