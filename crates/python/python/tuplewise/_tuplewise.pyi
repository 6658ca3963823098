from collections.abc import Callable
from os import PathLike
from typing import Any, Literal, final

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._analysis import Run

_Floats = NDArray[np.float64]
_Column = tuple[str, _Floats | list[str]]
_Rows = (
    tuple[_Floats, list[str] | None]
    | tuple[int, NDArray[np.uintp], NDArray[np.uint32], _Floats]
    | list[_Column]
)
_Outcomes = tuple[str, _Floats, NDArray[np.bool_] | None, NDArray[np.int64] | None]
_Matrices = tuple[ArrayLike, ArrayLike, int]
_Forecast = tuple[_Floats, _Floats, Any, Any]

@final
class Model:
    def __new__(cls, text: str) -> Model: ...
    @staticmethod
    def load(path: str | PathLike[str]) -> Model: ...
    def save(self, path: str | PathLike[str]) -> None: ...
    def with_classes(self, positive: str, negative: str, class_type: str) -> Model: ...
    def describe(self) -> str: ...
    def predict(self, rows: _Rows) -> tuple[_Floats, list[str]]: ...
    def calibrate(self, scores: _Floats) -> _Floats: ...

@final
class Setting:
    def __new__(
        cls,
        *,
        strong_convexity: float,
        smoothness: float,
        variance: float,
        initial_squared_error: float,
        step_size: float,
        decay: float = 1.0,
        offset: float = 0.0,
        batch: int = 16,
        risk_smoothness: float | None = None,
        kernel_convexity: float = 0.0,
        noise_bound: float | None = None,
        error_bound: float | None = None,
        uniform_variance: float | None = None,
        uniform_noise_bound: float | None = None,
        boundary_gradient: float = 0.0,
    ) -> Setting: ...
    def rate_constant(self) -> float: ...
    def eta(self) -> float: ...
    def step_size_at(self, steps: ArrayLike) -> Any: ...
    def mean_squared_error(
        self,
        steps: ArrayLike,
        form: Literal["sharp", "recursion", "corrected", "published"] = "sharp",
    ) -> Any: ...
    def deviation(
        self,
        steps: ArrayLike,
        delta: float = 0.05,
        form: Literal["sharp", "envelope", "corrected", "published"] = "sharp",
    ) -> Any: ...
    def fast_rate(
        self,
        steps: ArrayLike,
        *,
        population_variance: float,
        blocks: int,
        population_smoothness: float | None = None,
    ) -> Any: ...
    def steps_needed(self, target: float, limit: int = 10_000_000) -> int: ...

@final
class Analysis:
    minimum: float
    notes: list[str]
    def __new__(cls, rows: _Rows, outcomes: _Outcomes, parameters: dict[str, Any]) -> Analysis: ...
    def vectors(self) -> tuple[list[float], list[float], list[float]]: ...
    def matrices(self) -> list[_Floats]: ...
    def constants(self) -> dict[str, Any]: ...
    def values(self, thetas: _Floats) -> list[float]: ...
    def step_covariance(self, batch: int, sampler: str) -> tuple[_Floats, bool]: ...
    def setting(self, run: Run) -> Setting: ...
    def forecast(self, steps: ArrayLike, run: Run) -> _Forecast: ...
    def risk_quantile(self, steps: ArrayLike, level: float, run: Run) -> Any: ...
    def local_deviation(self, steps: ArrayLike, delta: float, run: Run) -> Any: ...
    def simulate(self, steps: ArrayLike, runs: int, seed: int, run: Run) -> _Floats: ...

def fit(
    rows: _Rows, outcomes: _Outcomes, parameters: dict[str, Any]
) -> tuple[Model, str, list[str], str | None]: ...
def concordance(outcomes: _Outcomes, scores: _Floats) -> float: ...
def solve(
    function: Callable[[_Floats, NDArray[np.int64]], tuple[_Floats, _Floats]],
    samples: list[tuple[NDArray[np.uintp], int]],
    start: list[float],
    parameters: dict[str, Any],
) -> str: ...
def limit_covariance(matrices: _Matrices, eta: float) -> _Floats: ...
def risk_quantile(matrices: _Matrices, level: float, eta: float) -> float: ...
def forecast(
    matrices: _Matrices,
    steps: ArrayLike,
    schedule: tuple[float, float, float],
    average: str,
    first_error: list[float] | None,
) -> _Forecast: ...
