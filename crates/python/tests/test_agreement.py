"""Random tables and labels of every type, fitted on each side and moved to the other."""

import io
import json
import os
from dataclasses import dataclass

import numpy as np
import pandas as pd
import polars as pl
import pytest
import tuplewise
from command import run
from scipy import sparse
from sklearn.datasets import dump_svmlight_file
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier

CASES = int(os.environ.get("TUPLEWISE_AGREEMENT_CASES", 120))
ESTIMATORS = {
    "auc": tuplewise.AUCClassifier,
    "rank": tuplewise.Ranker,
    "survival": tuplewise.SurvivalRanker,
    "metric": tuplewise.MetricLearner,
}
NUMERIC_CLASSES = [[0, 1], [-1, 1], [9, 10], [1.0, 2.0]]
# Python and the command sort the last four differently.
CLASSES = [
    *NUMERIC_CLASSES,
    [False, True],
    ["no", "yes"],
    ["01", "02"],
    ["é", "z"],
    ["no", "Yes"],
    ["9", "10"],
    ["-1", "+1"],
    ["b", "C"],
]
LAYOUTS = ["frame", "array", "zero-based", "one-based"]
L2 = 0.1
TOLERANCE = 1e-12


@dataclass
class Case:
    task: str
    layout: str
    frame: pd.DataFrame
    labels: np.ndarray
    events: np.ndarray
    queries: np.ndarray | None

    @classmethod
    def draw(cls, seed):
        random = np.random.default_rng(seed)
        task = ["auc", "rank", "auc", "survival", "auc", "metric"][seed % 6]
        layout = random.choice(LAYOUTS[:2] if task == "survival" else LAYOUTS)
        rows = random.integers(40, 80)
        signal = random.normal(size=rows)
        frame = pd.DataFrame(
            {
                "Age": signal + random.normal(size=rows),
                "age": random.integers(1, 90, rows),
                "flag": signal + random.normal(size=rows) > 0,
                "a, b": random.normal(size=rows) * 10.0 ** random.integers(-6, 7),
            }
        ).sample(frac=1, axis=1, random_state=seed)
        if layout != "frame":
            frame = frame.astype(float)

        classes = CLASSES if layout in LAYOUTS[:2] else NUMERIC_CLASSES
        labels = np.array(classes[random.integers(len(classes))])[1 * (signal > 0)]
        if task in ("rank", "survival"):
            labels = np.round(np.exp(signal / 2) * 2)
        has_queries = task == "rank" and random.random() < 0.5
        queries = np.arange(rows) // 10 + 2**60 if has_queries else None
        return cls(task, layout, frame, labels, random.random(rows) < 0.7, queries)

    @property
    def X(self):
        if self.layout == "frame":
            return self.frame
        values = self.frame.to_numpy()
        return values if self.layout == "array" else sparse.csr_matrix(values)

    @property
    def outcomes(self):
        """The arguments of `fit` and `score` after X."""
        if self.task == "survival":
            return (np.rec.fromarrays([self.events, self.labels], names="event,time"),)
        return (self.labels,) if self.queries is None else (self.labels, self.queries)

    def write(self, folder):
        """The whole table, the flags that name its roles, and a file of the features alone."""
        whole, features = folder / "whole.txt", folder / "features.txt"
        if self.layout.endswith("based"):
            options = {"zero_based": self.layout == "zero-based", "query_id": self.queries}
            dump_svmlight_file(self.X, self.labels, str(whole), **options)
            return whole, [], whole
        roles = {"time" if self.task == "survival" else "label": self.labels}
        if self.task == "survival":
            roles["event"] = self.events
        if self.queries is not None:
            roles["group"] = self.queries
        has_header = self.layout == "frame"
        self.frame.assign(**roles).to_csv(whole, index=False, header=has_header)
        self.frame.to_csv(features, index=False, header=has_header)
        names = roles if has_header else range(5, 5 + len(roles))
        flags = [
            part for role, name in zip(roles, names, strict=True) for part in (f"--{role}", name)
        ]
        return whole, flags, features

    def fit_in_python(self):
        estimator = ESTIMATORS[self.task](l2=L2, tolerance=TOLERANCE)
        return estimator.fit(self.X, *self.outcomes)


def outputs(estimator, X):
    """What both sides give, in a form that does not depend on a basis or on an order of classes."""
    if isinstance(estimator, tuplewise.MetricLearner):
        return distances(estimator.transform(X))
    if isinstance(estimator, tuplewise.AUCClassifier):
        return estimator.predict_proba(X)
    return estimator.predict(X)


def distances(points):
    return np.linalg.norm(points - points[0], axis=1)


def outputs_of_the_command(case, model, features, positive):
    table = pd.read_csv(io.StringIO(run("predict", model, features)))
    if case.task == "metric":
        return distances(table.to_numpy())
    if case.task == "auc":
        chance = table["probability"].to_numpy()[:, None]
        return np.where(np.unique(case.labels) == positive, chance, 1 - chance)
    return table["score"].to_numpy()


def measure(case, estimator):
    if case.task == "metric":
        points = estimator.transform(case.X)
        voters = KNeighborsClassifier(3).fit(points, case.labels)
        return np.mean(voters.predict(None) == case.labels)
    if case.task == "auc":
        return roc_auc_score(case.labels, estimator.decision_function(case.X))
    return estimator.score(case.X, *case.outcomes)


def as_given(case, loaded):
    """The case as a model from the command sees it: a file's numerals are numbers."""
    if case.task != "auc" or loaded.classes_.dtype.kind == case.labels.dtype.kind:
        return case
    labels = case.labels.astype(str) if case.labels.dtype == bool else case.labels.astype(float)
    return Case(case.task, case.layout, case.frame, labels, case.events, case.queries)


def check_a_model(case, estimator, model, files):
    """One model file gives the same outputs, classes and measure on both sides."""
    whole, flags, features = files
    evaluation = json.loads(run("eval", model, whole, *flags, "--json"))
    positive = None
    if case.task == "auc":
        classes = estimator.classes_
        np.testing.assert_array_equal(classes, np.unique(case.labels))
        names = [str(value) for value in classes]
        is_named = evaluation["positive"] in names
        positive = (
            classes[names.index(evaluation["positive"])]
            if is_named
            else float(evaluation["positive"])
        )
        likelier = classes[estimator.predict_proba(case.X).argmax(axis=1)]
        np.testing.assert_array_equal(estimator.predict(case.X), likelier)
        slope, intercept = estimator.calibration_
        log_odds = slope * (case.frame.to_numpy(float) @ estimator.coef_) + intercept
        np.testing.assert_allclose(estimator.decision_function(case.X), log_odds, atol=1e-9)

    found = outputs_of_the_command(case, model, features, positive)
    np.testing.assert_allclose(found, outputs(estimator, case.X), atol=1e-9)
    measured = evaluation["test"].get("concordance") or evaluation["test"]["knn_accuracy"]
    assert measured == pytest.approx(measure(case, estimator))
    return measured


@pytest.mark.parametrize("seed", range(CASES))
# Tables of so few rows are often overfitted, and a metric can lose a few votes on them.
@pytest.mark.filterwarnings(
    "error::UserWarning",
    "ignore::tuplewise.OverfitWarning",
    "ignore:the learned metric does worse than the Euclidean distance",
)
def test_python_and_the_command_agree(seed, tmp_path):
    case = Case.draw(seed)
    files = whole, flags, _ = case.write(tmp_path)
    from_python, from_command = tmp_path / "python.json", tmp_path / "command.json"
    fitted = case.fit_in_python()
    fitted.save(from_python)
    settings = ["--task", case.task, "--l2", L2, "--tolerance", TOLERANCE]
    run("fit", whole, *flags, *settings, "--model", from_command)

    reloaded = tuplewise.load(from_python)
    np.testing.assert_array_equal(outputs(reloaded, case.X), outputs(fitted, case.X))
    if case.task == "auc":
        assert reloaded.predict(case.X).dtype == fitted.predict(case.X).dtype
    if case.layout == "frame":
        in_polars = pl.DataFrame(case.frame.to_dict("list"))
        np.testing.assert_array_equal(outputs(reloaded, in_polars), outputs(fitted, case.X))

    loaded = tuplewise.load(from_command)
    of_python = check_a_model(case, reloaded, from_python, files)
    of_command = check_a_model(as_given(case, loaded), loaded, from_command, files)
    assert of_python == pytest.approx(of_command)

    # Each fit is within √(2·tolerance/λ) = 4.5e-6 of the one minimiser.
    theirs = outputs(loaded, case.X)
    if (
        case.task == "auc"
        and as_given(case, loaded).labels[case.labels == fitted.classes_[0]][0]
        != loaded.classes_[0]
    ):
        theirs = theirs[:, ::-1]
    ours = outputs(fitted, case.X)
    np.testing.assert_allclose(ours - ours[0], theirs - theirs[0], atol=1e-3)
