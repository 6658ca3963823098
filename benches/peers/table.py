"""Runs tuplewise beside its peers, and prints the table of the manual as Markdown."""

import argparse
import inspect
import sys
from pathlib import Path
from typing import Any

import generate
import metric_learn
import numpy as np
import pandas as pd
import xgboost
from measure import criterion, timed, tuplewise
from sklearn.datasets import load_svmlight_file
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.utils import check_array, check_X_y
from sksurv.svm import FastSurvivalSVM
from sksurv.util import Surv


def row(
    work: str, ours: str, peer: str, ratio: str, target: str = "", met: bool | None = None
) -> None:
    verdict = {None: "", True: ": met", False: ": **missed**"}[met]
    print(f"| {work} | {ours} | {peer} | {ratio} | {target}{verdict} |", flush=True)


def faster(
    work: str,
    ours: float,
    name: str,
    theirs: float,
    target: float | None,
    quality: tuple[str, float, float, float] | None = None,
) -> None:
    """`quality` is a measure's name, our value, the peer's, and the shortfall allowed."""
    texts, good = [f"{ours:.3g} s", f"{name}: {theirs:.3g} s"], True
    if quality:
        measure, *values, allowed = quality
        texts = [
            f"{text}, {measure} {value:.4f}" for text, value in zip(texts, values, strict=True)
        ]
        good = values[0] >= values[1] - allowed
    met = None if target is None else good and theirs / ours >= target
    row(
        work,
        texts[0],
        texts[1],
        f"{theirs / ours:.1f}× as fast",
        f"{target}×" if target else "",
        met,
    )


def pairs() -> None:
    costs = criterion("^pair/.*f64/(gather|tuned/16)")
    for shape, target in [("2000x22", 2.5), ("581012x54", 1.3), ("5000000x18", 1.3)]:
        ours, limit = (costs[f"pair/{shape}/f64/{name}"] for name in ("tuned/16", "gather"))
        row(
            f"a pair at B = 16, {shape.replace('x', ' × ')}",
            f"{ours:.1f} ns",
            f"only gathering its rows: {limit:.1f} ns",
            f"{ours / limit:.2f}× as long",
            f"{target}×",
            ours <= target * limit,
        )

    x, y = generate.classes(141_691, 22)
    x, random = StandardScaler().fit_transform(x), np.random.default_rng(0)
    upper, lower = (random.choice(np.flatnonzero(y == side), 1_000_000) for side in (1, 0))
    signs = random.choice([-1.0, 1.0], len(upper))
    differences = (x[upper] - x[lower]) * signs[:, None]
    model = SGDClassifier(
        loss="log_loss", fit_intercept=False, max_iter=3, tol=None, shuffle=False, average=True
    )
    seconds, _ = timed(lambda: model.fit(differences, signs))
    faster(
        "a million pairs, 141691 × 22",
        costs["pair/141691x22/f64/tuned/16"] / 1e3,
        "`SGDClassifier` on stored differences",
        seconds / 3,
        8,
    )
    limit = costs["pair/141691x22/f64/gather"] / 1e3
    row(
        "the limit of that ratio",
        f"only gathering the rows: {limit:.3g} s",
        "the same",
        f"{seconds / 3 / limit:.1f}× as fast",
    )


def auc(name: str, train: Path, test: Path, targets: bool) -> dict[str, Any]:
    ours = tuplewise("fit", train)
    our_auc = tuplewise("fit", train, "--test", test, repeats=1)["test"]["concordance"]
    loading, (x, y) = timed(lambda: load_svmlight_file(str(train)))
    test_x, test_y = load_svmlight_file(str(test), n_features=x.shape[1])
    faster(
        f"reading LIBSVM, {name}",
        ours["seconds"]["load"],
        "`load_svmlight_file`",
        loading,
        15 if targets else None,
    )

    def logistic() -> Any:
        dense = x.toarray()
        scaler = StandardScaler(copy=False).fit(dense)
        model = LogisticRegression(max_iter=2000).fit(scaler.transform(dense), y)
        return lambda: model.decision_function(scaler.transform(test_x.toarray()))

    def boosted() -> Any:
        model = xgboost.XGBRanker(
            objective="rank:pairwise",
            lambdarank_pair_method="mean",
            lambdarank_num_pair_per_sample=1,
            lambdarank_normalization=False,
        )
        model.fit(x.toarray(), y > 0, qid=np.arange(len(y)) * 64 // len(y))
        return lambda: model.predict(test_x.toarray())

    for peer, work, target in [
        ("`LogisticRegression`", logistic, 10 if targets else None),
        ("XGBoost `rank:pairwise`, 100 trees", boosted, None),
    ]:
        seconds, scores = timed(work, repeats=1)
        quality = ("test AUC", our_auc, roc_auc_score(test_y, scores()), 0.001)
        faster(f"file to model, {name}", ours["wall"], peer, loading + seconds, target, quality)
        if work is logistic:
            faster(
                f"fit alone, {name}", ours["wall"] - ours["seconds"]["load"], peer, seconds, None
            )
    return ours


def large(scratch: Path) -> None:
    x, y = generate.classes(581_012, 54)
    test = generate.write(scratch / "test.libsvm", *generate.classes(50_000, 54, seed=1))
    ours = auc("581012 × 54", generate.write(scratch / "large.libsvm", x, y), test, targets=True)
    limit = 1.5 * x.nbytes + 50e6
    row(
        "peak memory, 581012 × 54",
        f"{ours['peak'] / 1e6:.0f} MB",
        f"the matrix: {x.nbytes / 1e6:.0f} MB",
        f"{ours['peak'] / x.nbytes:.2f}×",
        "1.5× + 50 MB",
        ours["peak"] <= limit,
    )
    tenth = tuplewise("fit", generate.write(scratch / "tenth.libsvm", x[:58_101], y[:58_101]))
    time, memory = (ours[key] / tenth[key] for key in ("wall", "peak"))
    row(
        "ten times the rows",
        f"{ours['wall']:.3g} s",
        f"58101 rows: {tenth['wall']:.3g} s, {tenth['peak'] / 1e6:.0f} MB",
        f"{time:.1f}× time, {memory:.1f}× memory",
        "12× and 11×",
        time <= 12 and memory <= 11,
    )
    path = generate.write(scratch / "large.csv", x, y)
    faster(
        "reading CSV, 581012 × 54",
        tuplewise("fit", path, "--label", "y")["seconds"]["load"],
        "`pandas.read_csv`",
        timed(lambda: pd.read_csv(path))[0],
        3,
    )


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
    quality = ("C", ours["train"]["concordance"], model.score(x, y), 0.002)
    faster(
        f"survival, fit alone, {path.stem}",
        ours["seconds"]["fit"] + ours["seconds"]["certify"],
        "`FastSurvivalSVM`",
        seconds,
        10,
        quality,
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
    faster(
        f"metric, {path.name.split('.')[0]}, {ours['peak'] / 1e6:.0f} MB",
        ours["wall"],
        "SCML",
        seconds,
        5,
        ("3-NN accuracy", ours["test"]["knn_accuracy"], accuracy, 0),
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
    options = parser.parse_args()

    print("| work | tuplewise | beside | ratio | target |\n|---|---|---|---|---|")
    pairs()
    large(options.scratch)
    for train, test in options.auc:
        auc(train.name.split(".")[0], train, test, targets=False)
    path, time, event, *ignored = options.survival or [
        generate.survival(options.scratch / "generated.csv"),
        "time",
        "event",
    ]
    survival(Path(path), time, event, ignored)
    metric(
        options.metric or generate.clusters(options.scratch / "generated.libsvm"), options.scratch
    )
    threads()
    print("done", file=sys.stderr)


if __name__ == "__main__":
    main()
