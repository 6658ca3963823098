"""Fits public tables beside trees and Cox's model, and prints the manual's tables as Markdown."""

import argparse
from collections.abc import Callable
from pathlib import Path
from statistics import mean
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
import tables
import xgboost
from interpret.glassbox import ExplainableBoostingClassifier
from measure import tuplewise
from sklearn.datasets import load_svmlight_file
from sklearn.metrics import ndcg_score, roc_auc_score
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.metrics import concordance_index_censored
from sksurv.util import Surv
from tables import Loaders, Split

CUTOFF = 10


def row(*cells: object) -> None:
    texts = (f"{cell:.4f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print(f"| {' | '.join(texts)} |", flush=True)


def header(*names: str) -> None:
    print()
    row(*names)
    print("|---" * len(names) + "|")


def text_columns(frame: pd.DataFrame) -> list[str]:
    return [name for name in frame if not pd.api.types.is_numeric_dtype(frame[name])]


def ours(split: Split, scratch: Path, flags: str) -> dict[str, Any]:
    """The JSON of a fit, which must be certified."""
    train, test = scratch / "train.csv", scratch / "test.csv"
    for frame, path in zip(split, (train, test), strict=True):
        frame.to_csv(path, index=False)
    reading = ["--missing=mean", *(f"--categorical={name}" for name in text_columns(split[0]))]
    found = tuplewise("fit", train, "--test", test, *reading, *flags.split(), repeats=1)
    if not found["certificate"]["reached"]:
        raise RuntimeError(f"a fit with {flags} was not certified")
    return found


def peer_auc(model: Any, split: Split) -> float:
    train, test = split
    both = pd.concat(split).drop(columns="y")
    both = both.astype(dict.fromkeys(text_columns(both), "category"))
    model.fit(both[: len(train)], train["y"])
    return float(roc_auc_score(test["y"], model.predict_proba(both[len(train) :])[:, 1]))


def trees() -> Any:
    return lightgbm.LGBMClassifier(verbose=-1)


def main_tables(loaders: Loaders, scratch: Path) -> None:
    header("test AUC", "linear", "additive", "EBM", "`auto`", "LightGBM", "`auto` chose")
    results = []
    for name, load in loaders.items():
        split = load()
        fits = [
            ours(split, scratch, f"--label y --basis {one}")
            for one in ("linear", "additive", "auto")
        ]
        linear, additive, auto = (fit["test"]["concordance"] for fit in fits)
        curves = peer_auc(ExplainableBoostingClassifier(interactions=0), split)
        boosted = peer_auc(trees(), split)
        results.append((linear, additive, curves, auto, boosted))
        row(name, *results[-1], fits[-1]["basis"])
    row("mean", *(mean(column) for column in zip(*results, strict=True)), "")


def other_tables(groups: dict[str, Loaders], scratch: Path) -> None:
    header("mean test AUC", "`auto`", "LightGBM", "ahead on", "furthest behind")
    for title, loaders in groups.items():
        pairs = {}
        for name, load in loaders.items():
            auto = ours(load(), scratch, "--label y --basis auto")["test"]["concordance"]
            pairs[name] = (auto, peer_auc(trees(), load()))
        leads = {name: auto - boosted for name, (auto, boosted) in pairs.items()}
        worst = min(leads, key=leads.__getitem__)
        row(
            f"{len(leads)} {title}",
            *(mean(column) for column in zip(*pairs.values(), strict=True)),
            sum(lead > 0 for lead in leads.values()),
            f"{worst}, by {-leads[worst]:.4f}",
        )


def peer_risks(split: Split) -> list[Any]:
    """Those of the test rows under Cox's model, and under XGBoost's objective of that name."""
    train, _ = split
    both = pd.get_dummies(
        pd.concat(split).drop(columns=["time", "event"]), drop_first=True, dtype=float
    )
    x, test_x = both[: len(train)], both[len(train) :]
    # XGBoost marks a censored time by its sign, so none may be 0.
    times, events = train["time"] + 1, train["event"] == 1
    cox = CoxPHSurvivalAnalysis().fit(x.fillna(x.mean()), Surv.from_arrays(events, times))
    boosted = xgboost.XGBRegressor(objective="survival:cox")
    boosted.fit(x.to_numpy(), np.where(events, times, -times))
    return [cox.predict(test_x.fillna(x.mean())), boosted.predict(test_x.to_numpy())]


def survival(folder: Path, scratch: Path) -> None:
    header("Harrell's C", "linear", "additive", "`auto`", "Cox", "XGBoost's Cox")
    flchain = pd.read_csv(folder / "flchain.csv").drop(columns="chapter")
    splits = {
        "rotterdam → gbsg": (
            pd.read_csv(folder / "rotterdam.csv"),
            pd.read_csv(folder / "gbsg.csv"),
        ),
        "flchain": tables.split(flchain.rename(columns={"futime": "time", "death": "event"})),
    }
    for name, split in splits.items():
        flags = "--time time --event event --basis"
        fits = [ours(split, scratch, f"{flags} {one}") for one in ("linear", "additive", "auto")]
        outcomes = split[1]["event"] == 1, split[1]["time"]
        peers = [concordance_index_censored(*outcomes, risks)[0] for risks in peer_risks(split)]
        row(name, *(fit["test"]["concordance"] for fit in fits), *peers)


def mean_ndcg(test: pd.DataFrame, scores: Any) -> float:
    """With gains of 2^grade − 1. A query with no relevant row scores 0."""
    queries = (rows for _, rows in test.assign(score=scores).groupby("query"))
    return mean(
        float(ndcg_score([2 ** rows["y"] - 1], [rows["score"]], k=CUTOFF)) for rows in queries
    )


def ranking(folder: Path, scratch: Path) -> None:
    def load(part: str) -> pd.DataFrame:
        x, y, queries = load_svmlight_file(
            str(folder / f"mq2008.fold1.{part}.txt.gz"), query_id=True
        )
        return tables.labelled(pd.DataFrame(x.toarray()), y).assign(query=queries)

    header(f"NDCG@{CUTOFF}", "linear", "additive", "`auto`", "LightGBM's LambdaMART")
    train, test = split = load("train"), load("test")
    flags = f"--label y --group query --cutoff {CUTOFF} --basis"
    fits = [ours(split, scratch, f"{flags} {one}") for one in ("linear", "additive", "auto")]
    x, test_x = (frame.drop(columns=["y", "query"]) for frame in split)
    sizes = train.groupby("query", sort=False).size()
    peer = lightgbm.LGBMRanker(verbose=-1).fit(x, train["y"], group=sizes)
    row("mq2008", *(fit["test"]["ndcg"] for fit in fits), mean_ndcg(test, peer.predict(test_x)))


def metrics(folder: Path, scratch: Path) -> None:
    header("3-NN accuracy", "columns", "Euclidean", "learned")
    digits = pd.read_csv(folder / "mnist_5k.csv.gz", header=None)
    digits = tables.labelled(digits.iloc[:, :-1], digits.iloc[:, -1])
    letter = tables.libsvm(folder / "letter.scale.libsvm.gz")
    splits = {
        "banking77": (
            tables.npy(folder / "banking77.train.npy.gz"),
            tables.npy(folder / "banking77.test.npy.gz"),
        ),
        "mnist_5k": (digits[digits.index % 5 > 0], digits[::5]),
        "letter": (letter[:15_000], letter[15_000:]),
    }
    for name, split in splits.items():
        fit = ours(split, scratch, "--label y --task metric")
        accuracies = (fit["test"][key] for key in ("euclidean_knn_accuracy", "knn_accuracy"))
        row(name, fit["features"], *accuracies)


def main() -> None:
    others = {"tables used in tuning": tables.TUNED, "fresh tables": tables.FRESH}
    parts: dict[str, Callable[[Path, Path], None]] = {
        "main": lambda folder, scratch: main_tables(tables.main_tables(folder), scratch),
        "other": lambda _, scratch: other_tables(others, scratch),
        "survival": survival,
        "ranking": ranking,
        "metrics": metrics,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scratch", type=Path, required=True, help="a folder for the splits")
    parser.add_argument("--only", choices=parts, action="append", help="a part to run")
    parser.add_argument("folder", type=Path, help="the public files, under the names used here")
    options = parser.parse_args()
    for name in options.only or parts:
        parts[name](options.folder, options.scratch)


if __name__ == "__main__":
    main()
