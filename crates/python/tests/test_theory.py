from functools import partial

import numpy as np
import pytest
from scipy import linalg, special, stats
from tuplewise import AUCClassifier, theory

CONSTANTS = {"strong_convexity": 1, "smoothness": 2, "variance": 1, "initial_squared_error": 1}


def test_the_bounds_match_the_reference_values():
    setting = theory.Setting(
        **CONSTANTS, step_size=0.25, decay=0.75, batch=4, noise_bound=2, error_bound=1.5
    )
    found = [
        setting.rate_constant(),
        *(setting.mean_squared_error(1000, form) for form in ["corrected", "recursion", "sharp"]),
        *(setting.deviation(1000, form=form) for form in ["corrected", "sharp"]),
    ]
    expected = [
        0.3153361557,
        0.03437904253,
        6.389041853e-4,
        3.518381286e-4,
        1.241715342,
        5.730611121e-3,
    ]
    assert found == pytest.approx(expected, rel=1e-8)
    assert setting.steps_needed(found[3]) == 1000


def test_a_failed_hypothesis_is_named():
    with pytest.raises(ValueError, match="2αγ1 = 0.5"):
        theory.Setting(**CONSTANTS, step_size=0.25).rate_constant()


def test_theorem_1_agrees_with_scipy():
    hessian, noise = np.array([[2, 0.5], [0.5, 1]]), np.array([[1, 0.3], [0.3, 0.5]])
    expected = linalg.solve_continuous_lyapunov(hessian - 0.25 * np.eye(2), noise)
    np.testing.assert_allclose(theory.limit_covariance(hessian, noise, eta=0.5), expected)
    forecast = theory.forecast_covariance(hessian, noise, 10**9, step_size=2)
    np.testing.assert_allclose(forecast * 10**9 / 2, expected, atol=1e-4)
    assert theory.risk_quantile(np.eye(3), np.eye(3), 0.9) == pytest.approx(
        stats.chi2.ppf(0.9, 3) / 4
    )


def test_a_bound_takes_an_array_of_steps_in_any_shape_and_order():
    setting = theory.Setting(
        **CONSTANTS, step_size=0.25, decay=0.75, batch=4, noise_bound=2, error_bound=1.5
    )
    steps = np.array([[1000, 1], [30, 30]])
    bounds = [
        *(partial(setting.mean_squared_error, form=form) for form in ["sharp", "published"]),
        *(partial(setting.deviation, form=form) for form in ["envelope", "corrected"]),
        partial(setting.fast_rate, population_variance=1, blocks=50),
    ]
    for bound in bounds:
        assert isinstance(bound(30), float)
        assert bound(steps).tolist() == [[bound(count) for count in row] for row in steps]
    with pytest.raises(ValueError, match="whole numbers"):
        setting.mean_squared_error([1, 2.5])

    late = theory.Setting(**CONSTANTS, step_size=4, decay=0.75)
    assert np.isinf(late.mean_squared_error([1, 1000], "corrected")).tolist() == [True, False]


def test_the_covariance_is_one_tuples_and_the_forecast_takes_a_start():
    hessian, noise = np.diag([2.0, 1.0]), np.array([[1, 0.3], [0.3, 0.5]])
    np.testing.assert_array_equal(
        theory.limit_covariance(hessian, noise, batch=4),
        theory.limit_covariance(hessian, noise / 4),
    )
    forecast = theory.forecast(hessian, noise, [1, 2], step_size=0.2, batch=4, start=[1, -3])
    np.testing.assert_allclose(forecast.mean, [[0.6, -2.4], [0.48, -2.16]])
    np.testing.assert_allclose(forecast.covariance[0], 0.04 * noise / 4)
    assert forecast.mean_squared_error[0] == pytest.approx(0.36 + 5.76 + 0.015)


def two_classes():
    y = np.arange(50) < 20
    return np.random.default_rng(0).normal(size=(50, 3)) * [1, 5, 0.1] + y[:, None] * 0.1, y


def test_the_analysis_is_that_of_every_pair_listed():
    X, y = two_classes()
    analysis = theory.analyze(X, y, l2=0.1)
    z = ((X[y, None] - X[None, ~y]) * analysis.factors).reshape(-1, 3)
    slopes = special.expit(-z @ analysis.minimizer)
    gradients = -slopes[:, None] * z
    np.testing.assert_allclose(gradients.mean(axis=0), -0.1 * analysis.minimizer, atol=1e-9)
    np.testing.assert_allclose(analysis.covariance, np.cov(gradients.T, bias=True), atol=1e-9)
    hessian = (z.T * slopes * (1 - slopes)) @ z / len(z) + 0.1 * np.eye(3)
    np.testing.assert_allclose(analysis.hessian, hessian, atol=1e-9)

    fit = AUCClassifier(l2=0.1, tolerance=1e-11).fit(X, y)
    np.testing.assert_allclose(analysis.minimizer * analysis.factors, fit.coef_, rtol=1e-3)
    by_hand = theory.Setting(**analysis.constants, step_size=0.1)
    assert by_hand.deviation(50) == pytest.approx(analysis.setting(step_size=0.1).deviation(50))
    assert analysis.local_deviation(5000, step_size=1) < analysis.setting(step_size=1).deviation(
        5000
    )


@pytest.mark.parametrize("sampler", ["incomplete", "complete", "without-replacement", "bernoulli"])
def test_one_simulated_step_has_the_forecasts_mean_and_covariance(sampler):
    analysis = theory.analyze(*two_classes(), l2=0.1)
    run = {"step_size": 0.5, "batch": 9, "sampler": sampler, "start": analysis.minimizer}
    paths = theory.simulate(analysis, [0, 1], runs=20_000, **run)
    assert paths.shape == (20_000, 2, 3) and (paths[:, 0] == analysis.minimizer).all()
    squares = ((paths[:, 1] - analysis.minimizer) ** 2).sum(axis=1)
    forecast = analysis.forecast(1, **run)
    assert abs(squares.mean() - forecast.mean_squared_error) < 5 * stats.sem(squares)
    np.testing.assert_allclose(forecast.covariance, analysis.step_covariance(9, sampler) / 4)


def test_a_simulation_depends_on_its_seed_and_not_on_its_checkpoints():
    analysis = theory.analyze(*two_classes())
    run = {"runs": 3, "step_size": 0.5, "average": "uniform"}
    first = analysis.simulate([10, 9000], **run)
    np.testing.assert_array_equal(first[:, 1:], analysis.simulate(9000, **run))
    assert not np.isin(first, analysis.simulate([10, 9000], random_state=1, **run)).any()


@pytest.mark.parametrize(
    ("call", "fault"),
    [
        (lambda analysis: analysis.simulate([5, 2], step_size=1), "must not fall"),
        (lambda analysis: analysis.simulate([[2, 5]], step_size=1), "a vector"),
        (lambda analysis: analysis.simulate(5, step_size=1, batch=-1), "batch must"),
        (lambda analysis: analysis.risk_quantile(5, 95, step_size=1), "level must"),
        (lambda analysis: analysis.simulate(5, step_size=1, start=[0]), "length"),
        (lambda analysis: analysis.forecast(5, step_size=1, start=[0]), "dimension, 3"),
        (lambda analysis: analysis.setting(step_size=1, sampler="bernoulli"), "fixed number"),
        (lambda analysis: analysis.setting(step_size=1, average="uniform"), "last iterate"),
        (lambda _: theory.analyze(two_classes()[0], np.arange(50) % 3), "two classes"),
        (lambda _: theory.analyze(*two_classes(), l2="auto"), "must be a number"),
    ],
)
def test_a_wrong_request_is_refused_by_name(call, fault):
    with pytest.raises(ValueError, match=fault):
        call(theory.analyze(*two_classes()))
