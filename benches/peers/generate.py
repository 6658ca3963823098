"""Seeded data in the shapes of the paper's sets."""

from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Array = NDArray[np.float64]


def classes(rows: int, features: int, seed: int = 0) -> tuple[Array, Array]:
    """Normal columns, with four skewed ones and six one-hot ones whose last levels are rare."""
    random = np.random.default_rng(seed)
    x = random.standard_normal((rows, features))
    x[:, :4] = np.exp(x[:, :4])
    level = random.choice(7, size=rows, p=[0.6, 0.3, 0.08, 0.016, 0.003, 0.0008, 0.0002])
    x[:, 4:10] = level[:, None] == np.arange(1, 7)
    weights = np.random.default_rng(0).standard_normal(features) * 2 / np.sqrt(features)
    signal = x @ weights + random.logistic(size=rows)
    return x.round(5), (signal > np.quantile(signal, 0.7)).astype(np.float64)


def write(path: Path, x: Array, y: Array) -> Path:
    """As `.npy`, CSV or LIBSVM, by the path's suffix. Zeros are left out of the last."""
    if path.suffix == ".npy":
        np.save(path, np.column_stack([y, x]))
        return path
    with path.open("w") as file:
        if path.suffix == ".csv":
            header = ",".join(["y", *(f"x{k}" for k in range(x.shape[1]))])
            np.savetxt(
                file, np.column_stack([y, x]), fmt="%.6g", delimiter=",", header=header, comments=""
            )
            return path
        for start in range(0, len(x), 10_000):
            rows = zip(
                y[start : start + 10_000].tolist(), x[start : start + 10_000].tolist(), strict=True
            )
            file.writelines(
                f"{label:g} " + " ".join([f"{k}:{v:.6g}" for k, v in enumerate(row, 1) if v]) + "\n"
                for label, row in rows
            )
    return path


def survival(path: Path) -> Path:
    """7,874 rows, with about a quarter of the times ending in the event."""
    x, _ = classes(7_874, 12)
    random = np.random.default_rng(1)
    event_time = random.exponential(4 * np.exp(-x[:, 10] - x[:, 11] / 2))
    censored = random.uniform(0, 2, len(x))
    frame = pd.DataFrame(x).add_prefix("x")
    frame.assign(time=np.minimum(event_time, censored), event=event_time < censored).to_csv(
        path, index=False
    )
    return path


def levels(path: Path) -> Path:
    """A million rows of three text columns, with 128 levels in all."""
    random = np.random.default_rng(3)
    signal = random.logistic(size=1_000_000)
    columns = {}
    for name, count in {"a": 16, "b": 48, "c": 64}.items():
        level = random.integers(count, size=len(signal))
        signal += random.standard_normal(count)[level] / 2
        columns[name] = np.char.add(name, level.astype(str))
    pd.DataFrame({"y": (signal > 0).astype(int), **columns}).to_csv(path, index=False)
    return path


def clusters(path: Path) -> Path:
    """20,000 rows of 26 classes in 16 features, of which the last six are noise."""
    random = np.random.default_rng(2)
    y = random.integers(26, size=20_000)
    x = random.standard_normal((20_000, 16))
    x[:, :10] += 1.5 * random.standard_normal((26, 10))[y]
    return write(path, x, y.astype(np.float64))


def bent(rows: int, features: int, seed: int = 0) -> tuple[Array, Array]:
    """Normal columns, of which one acts through its square and two through their product."""
    random = np.random.default_rng(seed)
    x = random.standard_normal((rows, features))
    signal = x[:, 0] ** 2 + 2 * x[:, 1] * x[:, 2] + x[:, 3] + random.logistic(size=rows)
    return x.round(5), (signal > np.quantile(signal, 0.7)).astype(np.float64)
