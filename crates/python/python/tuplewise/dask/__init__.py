"""The estimators of a score, for Dask arrays and data frames that need not fit in one machine."""

try:
    import dask.dataframe  # noqa: F401
    import distributed  # noqa: F401
except ImportError as error:
    raise ImportError(
        'tuplewise.dask needs Dask; install tuplewise with its extra "dask"'
    ) from error

from ._estimators import AUCClassifier, Concordance, Ranker, SurvivalRanker, load

__all__ = ["AUCClassifier", "Concordance", "Ranker", "SurvivalRanker", "load"]


def __getattr__(name: str) -> None:
    problem = f"module {__name__!r} has no attribute {name!r}"
    if name == "MetricLearner":
        problem += "; a metric cannot be distributed, as a row's neighbours can be in any partition"
    raise AttributeError(problem)
