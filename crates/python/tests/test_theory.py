import numpy as np
import pytest
from scipy import linalg, stats
from tuplewise import theory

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
