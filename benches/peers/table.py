"""Runs tuplewise beside its peers, and prints the table of the manual as Markdown."""

import argparse
import inspect
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import cluster
import fits
import generate
import metric_learn
import pandas as pd
import polars
import pyarrow.csv
import pyarrow.parquet
import rows
from generate import Array
from measure import criterion, timed, tuplewise
from rows import Timing, faster, row, size
from sklearn.datasets import load_svmlight_file
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.utils import check_array, check_X_y
from sksurv.svm import FastSurvivalSVM
from sksurv.util import Surv


def pairs() -> None:
    costs = criterion("^pair/.*f64/(gather|tuned/16)")
    for shape, target in [("2000x22", 2.5), ("581012x54", 1.3), ("5000000x18", 1.3)]:
        ours, limit = (costs[f"pair/{shape}/f64/{name}"] for name in ("tuned/16", "gather"))
        count, features = shape.split("x")
        row(
            f"a pair at B = 16, {int(count):,} × {features}",
            f"{ours:.1f} ns",
            f"only gathering its rows: {limit:.1f} ns",
            f"{ours / limit:.2f}× as long",
            f"{target}×",
            ours <= target * limit,
        )


def reading(x: Array, y: Array, scratch: Path) -> None:
    csv = generate.write(scratch / "tall.csv", x, y)
    parquet = scratch / "tall.parquet"
    pd.read_csv(csv).to_parquet(parquet)
    readers: list[tuple[str, Path, str, Callable[[Path], object], float | None]] = [
        ("CSV", csv, "pandas", pd.read_csv, 3),
        ("CSV", csv, "polars", polars.read_csv, None),
        ("CSV", csv, "pyarrow", pyarrow.csv.read_csv, None),
        ("Parquet", parquet, "polars", polars.read_parquet, None),
        ("Parquet", parquet, "pyarrow", pyarrow.parquet.read_table, None),
    ]
    ours = {path: tuplewise("fit", path, "--label=y", repeats=5) for path in (csv, parquet)}
    for kind, path, peer, read, target in readers:
        seconds, _ = timed(partial(read, path), repeats=5)
        loading = Timing("", ours[path]["seconds"]["load"])
        faster(f"reading {kind}, 581,012 × 54", loading, Timing(peer, seconds), target)


def public(train: Path, test: Path, scratch: Path) -> None:
    name = train.name.split(".")[0]
    fits.linear(name, train, test, has_targets=False)
    x, y = load_svmlight_file(str(train))
    test_x, test_y = load_svmlight_file(str(test), n_features=x.shape[1])
    dense = x.toarray(), (y > 0).astype(float)
    fits.same_objective(name, *dense, scratch)
    fits.bases(name, dense, (test_x.toarray(), (test_y > 0).astype(float)), scratch)


def survival(path: Path, time: str, event: str, ignored: list[str]) -> None:
    ours = tuplewise(
        "fit",
        path,
        "--time",
        time,
        "--event",
        event,
        *(f"--ignore={name}" for name in ignored),
        repeats=9,
    )
    frame = pd.read_csv(path)
    x = StandardScaler().fit_transform(
        pd.get_dummies(frame.drop(columns=[time, event, *ignored]), drop_first=True)
    )
    # The peer refuses a time of 0, and a shift changes no order.
    y = Surv.from_arrays(frame[event].astype(bool), frame[time] + 1)
    seconds, model = timed(lambda: FastSurvivalSVM(random_state=0).fit(x, y))
    our_c, peer_c = ours["train"]["concordance"], model.score(x, y)
    faster(
        f"survival, fit alone, {path.stem}",
        Timing("", ours["seconds"]["fit"] + ours["seconds"]["certify"], f"C {our_c:.4f}"),
        Timing("`FastSurvivalSVM`", seconds, f"C {peer_c:.4f}"),
        10,
        our_c >= peer_c - 0.002,
    )


def metric(path: Path, scratch: Path) -> None:
    x, y = load_svmlight_file(str(path))
    x, cut = x.toarray(), len(y) * 3 // 4
    train, test = (
        generate.write(scratch / "a.libsvm", x[:cut], y[:cut]),
        generate.write(scratch / "b.libsvm", x[cut:], y[cut:]),
    )
    ours = tuplewise("fit", train, "--task", "metric", "--test", test)
    if "force_all_finite" not in inspect.signature(check_array).parameters:
        # metric-learn still passes this argument under its old name.
        for check in (check_array, check_X_y):

            def renamed(
                *arguments: Any, check: Any = check, force_all_finite: Any = True, **options: Any
            ) -> Any:
                return check(*arguments, ensure_all_finite=force_all_finite, **options)

            setattr(metric_learn._util, check.__name__, renamed)
    x = StandardScaler().fit(x[:cut]).transform(x)
    seconds, model = timed(
        lambda: metric_learn.SCML_Supervised(random_state=0).fit(x[:cut], y[:cut]), repeats=1
    )
    accuracy = (
        KNeighborsClassifier(3)
        .fit(model.transform(x[:cut]), y[:cut])
        .score(model.transform(x[cut:]), y[cut:])
    )
    our_accuracy = ours["test"]["knn_accuracy"]
    faster(
        f"metric, {path.name.split('.')[0]}",
        Timing("", ours["wall"], f"3-NN accuracy {our_accuracy:.4f}, {size(ours['peak'])}"),
        Timing("SCML", seconds, f"3-NN accuracy {accuracy:.4f}"),
        5,
        our_accuracy >= accuracy,
    )


def threads() -> None:
    cancer = Path(__file__).parents[2] / "docs/data/breast-cancer.csv"
    for name, arguments, key in [
        ("verify", ["--problem", "auc", "--runs", 60], "checkpoints"),
        ("compare", [cancer, "--label", "diagnosis", "--steps", 40_000], "samplers"),
    ]:
        one, two = (tuplewise(name, *arguments, "--threads", count, repeats=5) for count in (1, 2))
        same = [{**item, "seconds": 0} for item in one[key]] == [
            {**item, "seconds": 0} for item in two[key]
        ]
        ratio = one["wall"] / two["wall"]
        row(
            f"`{name}` on two threads",
            f"{two['wall']:.3g} s",
            f"one thread: {one['wall']:.3g} s",
            f"{ratio:.2f}× as fast, {'same' if same else 'OTHER'} bits",
            "1.8×",
            same and ratio >= 1.8,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scratch", type=Path, required=True, help="a folder for generated files")
    parser.add_argument(
        "--auc",
        type=Path,
        nargs=2,
        action="append",
        default=[],
        metavar=("TRAIN", "TEST"),
        help="LIBSVM files of two classes",
    )
    parser.add_argument(
        "--survival",
        nargs="+",
        metavar="ARG",
        help="a CSV file, its time and event columns, and columns to ignore",
    )
    parser.add_argument(
        "--metric", type=Path, help="a LIBSVM file of classes, whose last quarter is for testing"
    )
    parser.add_argument(
        "--large", action="store_true", help="also a basis on a million rows, and a Dask cluster"
    )
    options = parser.parse_args()
    scratch = options.scratch

    rows.header()
    pairs()
    x, y = generate.classes(581_012, 54)
    reading(x, y, scratch)
    fits.tall(x, y, scratch)
    fits.wide(scratch)
    fits.levels(scratch)
    fits.same_objective("58,101 × 54", x[:58_101], y[:58_101], scratch)
    for train, test in options.auc:
        public(train, test, scratch)
    path, time, event, *ignored = options.survival or [
        generate.survival(scratch / "generated.csv"),
        "time",
        "event",
    ]
    survival(Path(path), time, event, ignored)
    metric(options.metric or generate.clusters(scratch / "generated.libsvm"), scratch)
    threads()
    if options.large:
        million = generate.bent(1_000_000, 54)
        fits.bases("1,000,000 × 54", million, generate.bent(50_000, 54, seed=1), scratch)
        cluster.compare(scratch)


if __name__ == "__main__":
    main()
