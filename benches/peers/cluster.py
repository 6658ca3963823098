"""Fits Parquet that the workers cannot hold, beside dask-ml."""

import logging
import multiprocessing
import os
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import dask
import dask.dataframe as dd
import generate
import numpy as np
import pandas as pd
import psutil
import tuplewise.dask
from distributed import Client, LocalCluster
from rows import Timing, faster, row, size
from sklearn.metrics import roc_auc_score

WORKERS = 2
MEMORY_LIMIT = 1_000_000_000
FEATURES = 54
ROWS_OF_A_FILE = 50_000
FILES = (30, 300)
COLUMNS = [f"x{column}" for column in range(FEATURES)]
SAMPLING_PERIOD = 0.02

Found = dict[str, Any]


def part(seed: int) -> pd.DataFrame:
    """Its classes, and times that two of its columns shorten, of which a third are censored."""
    x, y = generate.classes(ROWS_OF_A_FILE, FEATURES, seed)
    random = np.random.default_rng([1, seed])
    event_time = random.exponential(np.exp(-x[:, 10] - x[:, 11] / 2))
    censored = random.exponential(2.4, len(x))
    frame = pd.DataFrame(x, columns=COLUMNS)
    return frame.assign(y=y, event=event_time < censored, time=np.minimum(event_time, censored))


def facts(model: Any) -> Found:
    if not model.certificate_.reached:
        raise RuntimeError("a fit was not certified")
    return {"passes": model.passes_}


def auc(table: dd.DataFrame) -> Found:
    model = tuplewise.dask.AUCClassifier().fit(table[COLUMNS], table["y"])
    return {**facts(model), "coefficients": model.coef_}


def survival(table: dd.DataFrame) -> Found:
    return facts(tuplewise.dask.SurvivalRanker().fit(table[COLUMNS], table[["event", "time"]]))


def logistic(table: dd.DataFrame) -> Found:
    # Our own driver's memory should not count this import.
    from dask_ml.linear_model import LogisticRegression

    # Dask would join some files after it has counted the rows of each.
    with dask.config.set({"optimization.tune.active": False}):
        rows = table[[*COLUMNS, "y"]].to_dask_array(lengths=True)
    X, y = rows[:, :-1], rows[:, -1]
    return {"coefficients": LogisticRegression(solver="lbfgs").fit(X, y).coef_}


def drive(fit: Callable[[dd.DataFrame], Found], address: str, files: list[Path]) -> Found:
    with Client(address):
        start = time.perf_counter()
        found = fit(dd.read_parquet(files))
        return {**found, "seconds": time.perf_counter() - start}


def loopback_bytes() -> int:
    counters = psutil.net_io_counters(pernic=True)
    return sum(one.bytes_sent for name, one in counters.items() if name.startswith("lo"))


def measured(fit: Callable[[dd.DataFrame], Found], files: list[Path], scratch: Path) -> Found:
    """On a fresh cluster, from a driver in a process of its own."""
    cluster = LocalCluster(
        n_workers=WORKERS,
        threads_per_worker=1,
        memory_limit=MEMORY_LIMIT,
        dashboard_address=None,
        local_directory=scratch,
        silence_logs=logging.ERROR,
    )
    with cluster, ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        driver = psutil.Process(pool.submit(os.getpid).result())
        sent = loopback_bytes()
        result = pool.submit(drive, fit, cluster.scheduler_address, files)
        peak = 0
        while not result.done():
            peak = max(peak, driver.memory_info().rss)
            time.sleep(SAMPLING_PERIOD)
        return {**result.result(), "peak": peak, "moved": loopback_bytes() - sent}


def timing(name: str, found: Found, test: pd.DataFrame) -> Timing:
    remarks = [f"{size(found['moved'])} moved", f"driver {size(found['peak'])}"]
    if "passes" in found:
        remarks.insert(0, f"{found['passes']} passes")
    if "coefficients" in found:
        auc = roc_auc_score(test["y"], test[COLUMNS] @ found["coefficients"])
        remarks.insert(0, f"test AUC {auc:.4f}")
    return Timing(name, found["seconds"], ", ".join(remarks))


def compare(scratch: Path) -> None:
    """The folder needs 25 GB free."""
    files = [scratch / f"{seed}.parquet" for seed in range(max(FILES))]
    for seed, file in enumerate(files):
        part(seed).to_parquet(file)
    test = part(len(files))

    for count in FILES:
        ours, peer, of_times = (
            measured(fit, files[:count], scratch) for fit in (auc, logistic, survival)
        )
        stored = sum(file.stat().st_size for file in files[:count])
        data = f"{count * ROWS_OF_A_FILE:,} rows in {size(stored)}"
        faster(f"AUC on Dask, {data}", timing("", ours, test), timing("dask-ml", peer, test))
        row("… survival", str(timing("", of_times, test)), "", "")
