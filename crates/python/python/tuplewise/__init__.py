"""AUC maximisation, ranking, survival and metric learning, with a certificate for each fit."""

from importlib.metadata import version

from . import theory
from ._base import Certificate, OverfitWarning
from ._estimators import AUCClassifier, MetricLearner, Ranker, SurvivalRanker, load
from ._holdout import holdout_by
from ._scoring import Comparison
from ._solve import Solution, solve

__version__ = version("tuplewise")
__all__ = [
    "AUCClassifier",
    "Certificate",
    "Comparison",
    "MetricLearner",
    "OverfitWarning",
    "Ranker",
    "Solution",
    "SurvivalRanker",
    "holdout_by",
    "load",
    "solve",
    "theory",
]
