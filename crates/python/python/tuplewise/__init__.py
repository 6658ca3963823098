"""AUC maximisation, ranking, survival and metric learning, with a certificate for each fit."""

from importlib.metadata import version

from . import theory
from ._base import Certificate
from ._estimators import AUCClassifier, MetricLearner, Ranker, SurvivalRanker, load
from ._solve import Solution, solve

__version__ = version("tuplewise")
__all__ = [
    "AUCClassifier",
    "Certificate",
    "MetricLearner",
    "Ranker",
    "Solution",
    "SurvivalRanker",
    "load",
    "solve",
    "theory",
]
