"""A robust slope: the log cosh of the residual between two observations."""

import numpy as np
import tuplewise

random = np.random.default_rng(0)
x = random.normal(size=(500, 2))
y = x @ [2.0, -1.0] + random.standard_cauchy(500)


def kernel(theta: np.ndarray, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    first, second = pairs.T
    runs = x[first] - x[second]
    residuals = runs @ theta - (y[first] - y[second])
    return np.logaddexp(residuals, -residuals), np.tanh(residuals)[:, None] * runs


solution = tuplewise.solve(kernel, samples=[(500, 2)], start=[0.0, 0.0], l2=1e-3)
print(solution.theta, solution.certificate)
