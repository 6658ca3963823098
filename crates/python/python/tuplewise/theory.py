"""The theory of SGD on incomplete U-statistics, from your data or from numbers that you give.

`analyze(X, y)` gives θ*, Γ, Σ₁ and the constants. Its result forecasts a run, bounds it and
simulates it. `Setting` has C₁, C₂ and the bounds, and the other functions are Theorem 1.
"""

from ._analysis import Analysis, analyze, simulate
from ._limits import Forecast, forecast, forecast_covariance, limit_covariance, risk_quantile
from ._tuplewise import Setting

__all__ = [
    "Analysis",
    "Forecast",
    "Setting",
    "analyze",
    "forecast",
    "forecast_covariance",
    "limit_covariance",
    "risk_quantile",
    "simulate",
]
