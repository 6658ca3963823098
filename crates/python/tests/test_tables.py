"""Frames, weights and the questions that follow a fit, against the command line."""

import io
import json
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
import tuplewise
from command import run
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_score
from tuplewise import AUCClassifier, OverfitWarning, Ranker, SurvivalRanker

ROWS = 900
OUTCOMES = ["status", "days", "event", "weight"]


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(0)
    age = random.normal(50, 10, ROWS).round(1)
    site = random.choice(["north", "south", "east"], ROWS)
    risk = (age - 50) / 10 + (site == "south")
    outcome = risk + random.normal(size=ROWS)
    return pd.DataFrame(
        {
            "age": np.where(random.random(ROWS) < 0.1, np.nan, age),
            "site": pd.Categorical(np.where(random.random(ROWS) < 0.1, None, site)),
            "opened": pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(ROWS) // 9, unit="D"),
            "limit": [f"${value:,}" for value in random.integers(500, 9000, ROWS)],
            "branch": random.integers(1, 4, ROWS),
            "insured": random.random(ROWS) < 0.5,
            "status": np.select([outcome > 1.5, outcome > 0.8], ["default", "late"], "paid"),
            "days": (100 * random.exponential(np.exp(-risk))).round(),
            "event": random.random(ROWS) < 0.7,
            "weight": random.integers(0, 4, ROWS),
        }
    )


@pytest.fixture
def file(table, tmp_path):
    table.to_csv(tmp_path / "table.csv", index=False)
    return tmp_path / "table.csv"


def features(table):
    return table.drop(columns=OUTCOMES)


def survival(table):
    return np.rec.fromarrays([table.event, table.days], names="event,time")


def command(*arguments):
    return json.loads(run(*arguments, "--json"))


@pytest.mark.parametrize("missing", ["mean", "drop"])
def test_frames_and_their_files_give_one_model(table, file, tmp_path, missing):
    flags = ["--label", "status", "--positive", "late,default", "--weight", "weight"]
    flags += ["--ignore", "days,event", "--categorical", "branch", "--missing", missing]
    expected = command("fit", file, *flags)
    assert {"opened", "limit", "branch=2", "site=south"} < set(expected["feature_names"])

    polars = pl.read_csv(file, try_parse_dates=True, schema_overrides={"site": pl.Categorical})
    polars.write_parquet(tmp_path / "table.parquet")
    polars.write_ipc(tmp_path / "table.arrow", compression="zstd")
    for other in ["table.parquet", "table.arrow"]:
        assert command("fit", tmp_path / other, *flags)["coefficients"] == expected["coefficients"]

    for X in [features(table), polars.drop(OUTCOMES)]:
        model = AUCClassifier(missing=missing, categorical=["branch"], n_jobs=1)
        model.fit(X, table.status, sample_weight=table.weight, positive=["late", "default"])
        assert [name.lower() for name in model.feature_names_] == [
            name.lower() for name in expected["feature_names"]
        ]
        assert model.coef_.tolist() == expected["coefficients"]
        assert model.standard_errors_.tolist() == expected["standard_errors"]


def test_a_model_of_a_frame_is_pickled_saved_and_searched(table, file, tmp_path):
    X, is_bad = features(table), table.status != "paid"
    model = AUCClassifier(missing="mean").fit(X, table.status, positive=["late", "default"])
    chances = pickle.loads(pickle.dumps(model)).predict_proba(X)[:, 1]
    model.save(tmp_path / "model.json")
    loaded = tuplewise.load(tmp_path / "model.json")
    assert loaded.classes_.tolist() == model.classes_.tolist() == [False, True]
    np.testing.assert_array_equal(loaded.predict_proba(X[X.columns[::-1]])[:, 1], chances)
    assert (
        loaded.score(X, table.status)
        == model.score(X, is_bad)
        == np.mean((chances > 0.5) == is_bad)
    )

    test = command("eval", tmp_path / "model.json", file, "--label", "status")["test"]
    assert model.evaluate(X, table.status) == test
    assert test["concordance"] == pytest.approx(roc_auc_score(is_bad, chances))
    weighted = model.evaluate(
        X[table.weight > 0], is_bad[table.weight > 0], sample_weight=table.weight[table.weight > 0]
    )
    assert weighted["concordance"] == pytest.approx(
        roc_auc_score(is_bad, chances, sample_weight=table.weight)
    )

    split = tuplewise.holdout_by(table.opened, 0.2)
    assert split[1].tolist() == list(range(720, ROWS))
    [auc] = cross_val_score(AUCClassifier(missing="mean"), X, is_bad, cv=[split], scoring="roc_auc")
    flags = ["--label", "status", "--positive", "late,default", "--ignore", "days,event,weight"]
    held = command("fit", file, *flags, "--missing=mean", "--holdout=0.2", "--holdout-by=opened")
    assert auc == pytest.approx(held["test"]["concordance"])


def test_survival_answers_are_the_commands(table, file, tmp_path):
    X, y, path = features(table), survival(table), tmp_path / "model.json"
    model = SurvivalRanker(missing="mean").fit(X, y)
    model.save(path)
    written = run("predict", path, file, "--at", "30,90", "--explain", "2")
    expected = pd.read_csv(io.StringIO(written), float_precision="round_trip")
    np.testing.assert_array_equal(
        model.predict_survival(X, [30, 90]), expected[["survival_at_30", "survival_at_90"]]
    )
    names, values = model.explain(X, 2)
    np.testing.assert_array_equal(names, expected[["reason_1", "reason_2"]])
    np.testing.assert_array_equal(values, expected[["contribution_1", "contribution_2"]])

    flags = ["--time", "days", "--event", "event", "--at", "30,90", "--against-score", "branch"]
    found = command("eval", path, file, *flags)
    assert model.evaluate(X, y, at=[30, 90]) == found["test"]
    assert list(model.compare(table.branch, X, y).interval) == found["comparison"]["interval"]
    assert list(model.importance(X, y))[:2] == ["age", "site"]
    assert sum(group["rows"] for group in model.risk_groups(X, y)) == ROWS


def test_a_loaded_model_whose_positive_class_sorts_first_answers_for_the_second(table, tmp_path):
    rows = table[table.status != "late"][["age", "branch", "status"]].dropna()
    rows.to_csv(tmp_path / "rows.csv", index=False)
    flags = ["--label", "status", "--positive", "default", "--model", tmp_path / "model.json"]
    run("fit", tmp_path / "rows.csv", *flags)
    X, y = rows[["age", "branch"]], rows.status
    loaded, fitted = tuplewise.load(tmp_path / "model.json"), AUCClassifier().fit(X, y)
    np.testing.assert_allclose(loaded.explain(X, 1)[1], fitted.explain(X, 1)[1], atol=0.05)
    auc = roc_auc_score(y == "paid", -rows.age)
    for model, other in [(loaded, fitted), (fitted, loaded)]:
        assert model.compare(-rows.age, X, y).other_concordance == pytest.approx(auc)
        assert abs(model.compare(other, X, y).difference) < 1e-3


def test_an_overfit_is_a_warning_of_its_own():
    random = np.random.default_rng(0)
    X = pd.DataFrame({name: random.integers(60, size=300) for name in "abc"})
    with pytest.warns(OverfitWarning, match="l2='auto'"):
        model = Ranker(categorical=[0, "b", 2]).fit(X, random.integers(3, size=300))
    assert model.optimism_ > 0.2


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([[1], [2], [3], [4]], "`z` is nested"),
        ([f"the parcel came {days} days late" for days in range(4)], "`z` is free text.*drop it"),
        (["a", None, "a", "b"], "1 missing value.*missing='mean'"),
    ],
)
def test_a_column_that_cannot_be_a_feature_is_named(cells, message):
    for frame in [pd.DataFrame, pl.DataFrame]:
        with pytest.raises(ValueError, match=message):
            Ranker().fit(frame({"x": [1.0, 2, 3, 4], "z": cells}), [0, 1, 0, 1])


@pytest.mark.parametrize(("weight", "message"), [(-1, "negative"), (np.nan, "missing")])
def test_a_bad_weight_is_an_error(weight, message):
    with pytest.raises(ValueError, match=f"row 2.*{message}"):
        Ranker().fit(np.eye(3), [0, 1, 2], sample_weight=[1, weight, 1])


def test_durations_are_seconds_and_a_category_of_numbers_is_pointed_out():
    hours, y = np.array([1, 5, 2, 7, 3, 4]), [0, 1, 1, 1, 0, 0]
    expected = Ranker().fit(3600.0 * hours[:, None], y).coef_
    spans = (3_600_000 * hours).astype("timedelta64[ms]")
    for frame in [pd.DataFrame, pl.DataFrame]:
        np.testing.assert_array_equal(Ranker().fit(frame({"wait": spans}), y).coef_, expected)
    notes = Ranker().fit(pd.DataFrame({"code": pd.Categorical(hours)}), y).notes_
    assert any("name it in categorical" in note for note in notes)


def test_positive_labels_match_as_in_a_file_and_may_be_booleans():
    X = np.arange(8.0)[:, None]
    for y, positive in [(list("bBbbaAcC"), {"a", "C"}), (X[:, 0] < 4, False)]:
        model = AUCClassifier().fit(X, y, positive=positive)
        assert model.coef_[0] > 0 and model.evaluate(X, y)["concordance"] == model.score(X, y) == 1


def test_na_replaces_the_marks_of_a_missing_value():
    X = pd.DataFrame({"region": ["NA", "EU"] * 4, "x": [1.0, 3, -9, 4, 2, 6, 5, 7]})
    model = Ranker(na=[-9], missing="mean").fit(X, [0, 1, 1, 0, 0, 1, 1, 0])
    assert model.feature_names_ == ["region=NA", "x", "x is missing"]
    np.testing.assert_array_equal(model.predict(X), model.predict(X.replace(-9, np.nan)))


def test_a_mark_is_found_in_single_precision_and_kept_by_the_file(tmp_path):
    X = np.array([[1], [3], [-99.9], [4], [2], [6]], dtype=np.float32)
    model = Ranker(na=[-99.9], missing="mean").fit(X, [0, 1, 1, 0, 0, 1])
    assert model.feature_names_[1].endswith("is missing")
    model.save(tmp_path / "model.json")
    assert tuplewise.load(tmp_path / "model.json").na == ["-99.9"]
