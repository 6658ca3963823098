"""Σ*, C₁, C₂ and the bounds of SGD on incomplete U-statistics, from numbers that you give."""

from ._tuplewise import Setting, forecast_covariance, limit_covariance, risk_quantile

__all__ = ["Setting", "forecast_covariance", "limit_covariance", "risk_quantile"]
