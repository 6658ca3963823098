"""The rows on scores for the AUC: from a file to a model, and the fit alone."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import generate
import lightgbm
import numpy as np
import xgboost
from generate import Array
from measure import timed, tuplewise
from rows import Timing, faster, row, size
from scipy import sparse
from sklearn.datasets import load_svmlight_file
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import StandardScaler
from sksurv.svm import FastSurvivalSVM
from sksurv.util import Surv

Scorer = Callable[[Array], Array]

LOGISTIC = "`LogisticRegression`"
#: A test AUC that is lower by more than this is not as good.
SHORTFALL = 0.001


def logistic(x: Any, y: Array) -> Scorer:
    """On the sparse rows that scikit-learn's loader gives."""
    dense = x.toarray()
    scaler = StandardScaler(copy=False).fit(dense)
    model = LogisticRegression(max_iter=2000).fit(scaler.transform(dense), y)
    return lambda rows: model.decision_function(scaler.transform(rows, copy=True))


def boosted(x: Any, y: Array) -> Scorer:
    model = xgboost.XGBRanker(
        objective="rank:pairwise",
        lambdarank_pair_method="mean",
        lambdarank_num_pair_per_sample=1,
        lambdarank_normalization=False,
    )
    model.fit(x.toarray(), y > 0, qid=np.arange(len(y)) * 64 // len(y))
    return lambda rows: model.predict(rows)


def alone(name: str, ours: dict[str, Any], seconds: float, target: float | None) -> None:
    peer = Timing(LOGISTIC, seconds)
    whole = Timing("", ours["wall"] - ours["seconds"]["load"])
    faster(f"fit alone, {name}", whole, peer, target)
    faster("… until its certificate", Timing("", ours["seconds"]["to_certificate"]), peer)


def linear(name: str, train: Path, test: Path, has_targets: bool) -> dict[str, Any]:
    ours = tuplewise("fit", train, repeats=5)
    our_auc = tuplewise("fit", train, "--test", test, repeats=1)["test"]["concordance"]
    loading, (x, y) = timed(lambda: load_svmlight_file(str(train)))
    test_x, test_y = load_svmlight_file(str(test), n_features=x.shape[1])
    reading = Timing("", ours["seconds"]["load"])
    faster(f"reading LIBSVM, {name}", reading, Timing("`load_svmlight_file`", loading))

    def to_a_model(peer: str, fit: Callable[[Any, Array], Scorer], target: float | None) -> float:
        seconds, scorer = timed(lambda: fit(x, y), repeats=5)
        auc = roc_auc_score(test_y, scorer(test_x.toarray()))
        faster(
            f"file to model, {name}",
            Timing("", ours["wall"], f"test AUC {our_auc:.4f}"),
            Timing(peer, loading + seconds, f"test AUC {auc:.4f}"),
            target,
            our_auc >= auc - SHORTFALL,
        )
        return seconds

    to_a_model("XGBoost `rank:pairwise`", boosted, None)
    seconds = to_a_model(LOGISTIC, logistic, 15 if has_targets else None)
    alone(name, ours, seconds, 3 if has_targets else None)
    return ours


def tall(x: Array, y: Array, scratch: Path) -> None:
    name = "581,012 × 54"
    test = generate.write(scratch / "test.libsvm", *generate.classes(50_000, 54, seed=1))
    ours = linear(name, generate.write(scratch / "tall.libsvm", x, y), test, has_targets=True)
    row(
        f"peak memory, {name}",
        size(ours["peak"]),
        f"the matrix: {size(x.nbytes)}",
        f"{ours['peak'] / x.nbytes:.2f}×",
        "1.5× + 50 MB",
        ours["peak"] <= 1.5 * x.nbytes + 50e6,
    )
    tenth = tuplewise("fit", generate.write(scratch / "tenth.libsvm", x[:58_101], y[:58_101]))
    time, memory = (ours[key] / tenth[key] for key in ("wall", "peak"))
    row(
        "ten times the rows",
        f"{ours['wall']:.3g} s",
        f"58,101 rows: {tenth['wall']:.3g} s, {size(tenth['peak'])}",
        f"{time:.1f}× time, {memory:.1f}× memory",
        "12× and 11×",
        time <= 12 and memory <= 11,
    )


def wide(scratch: Path) -> None:
    x, y = generate.classes(10_000, 900)
    ours = tuplewise("fit", generate.write(scratch / "wide.libsvm", x, y), repeats=5)
    loaded = sparse.csr_matrix(x)
    alone("10,000 × 900", ours, timed(lambda: logistic(loaded, y), repeats=5)[0], 0.5)


def levels(scratch: Path) -> None:
    path = generate.levels(scratch / "levels.csv")
    ours = tuplewise("fit", path, "--label=y")
    dense = 8 * ours["rows"] * ours["features"]
    row(
        "peak memory, a million rows with 128 levels",
        size(ours["peak"]),
        f"the matrix: {size(dense)}",
        f"{ours['peak'] / dense:.2f}×",
        "300 MB",
        ours["peak"] < 300e6,
    )


def same_objective(name: str, x: Array, y: Array, scratch: Path) -> None:
    """The peer takes the positive rows for early events, and the others for censored ones."""
    path = generate.write(scratch / "hinge.npy", x, y)
    ours = tuplewise("fit", path, "--label=1", "--loss=squared-hinge")
    # Its objective is ‖θ‖²/2 plus α/2 times the sum of the losses.
    alpha = 2 / (ours["l2"] * ours["tuples"])
    scaled = StandardScaler().fit_transform(x)
    # It breaks ties in time at random, so it also has pairs of two positive rows.
    outcomes = Surv.from_arrays(y == 1, 2 - y)
    peer = FastSurvivalSVM(alpha=alpha, random_state=0)
    seconds, _ = timed(lambda: peer.fit(scaled, outcomes), repeats=1)
    our_auc, auc = ours["train"]["concordance"], roc_auc_score(y, peer.predict(scaled))
    faster(
        f"squared hinge, fit alone, {name}",
        Timing("", ours["wall"] - ours["seconds"]["load"], f"AUC {our_auc:.4f}"),
        Timing("`FastSurvivalSVM`", seconds, f"AUC {auc:.4f}"),
        10,
        our_auc >= auc - SHORTFALL,
    )


def bases(name: str, train: tuple[Array, Array], test: tuple[Array, Array], scratch: Path) -> None:
    paths = generate.write(scratch / "a.npy", *train), generate.write(scratch / "b.npy", *test)
    seconds, trees = timed(lambda: lightgbm.LGBMClassifier(verbose=-1).fit(*train))
    auc = roc_auc_score(test[1], trees.predict_proba(test[0])[:, 1])
    for basis in ("additive", "auto"):
        flags = "--label=1", f"--basis={basis}"
        ours = tuplewise("fit", paths[0], "--test", paths[1], *flags, repeats=1)
        remark = f"test AUC {ours['test']['concordance']:.4f}, {size(ours['peak'])}"
        faster(
            f"`--basis {basis}`, {name}",
            Timing("", ours["wall"], remark),
            Timing("LightGBM", seconds, f"test AUC {auc:.4f}"),
        )
