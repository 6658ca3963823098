"""Fits on worker processes, beside those in memory. The library's own tests cover more cuts."""

import io
import os
import pickle
import signal
from decimal import Decimal

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
import tuplewise
import tuplewise.dask
from command import run
from distributed import Client, LocalCluster
from scipy import sparse
from sklearn.base import clone
from tuplewise.dask import AUCClassifier, Ranker, SurvivalRanker
from tuplewise.dask._engine import Engine

FEATURES = ["x", "z", "site", "day", "count"]
# Without those of weight 0, these are still more rows than the driver's sample has.
MANY = 100_000
TIGHT = {"missing": "mean", "tolerance": 1e-12, "l2": 1e-3}


@pytest.fixture(scope="module", autouse=True)
def client():
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None)
    with cluster, Client(cluster) as client:
        yield client


def table(rows):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(rows, 2)), columns=["x", "z"])
    frame["site"] = random.choice(["north", "south", "west", None], rows)
    days = pd.to_timedelta(random.integers(900, size=rows), "D")
    frame["day"] = pd.Timestamp("2020-01-01") + days
    frame["count"] = random.poisson(2, rows)
    signal = frame["x"] + np.sin(2 * frame["z"]) + (frame["site"] == "west")
    signal += random.gumbel(size=rows)
    frame.loc[::9, "z"] = np.nan
    # Neither the sample nor most partitions have this level.
    frame.loc[rows - 1, "site"] = "east"
    time = np.minimum((100 * np.exp(-signal)).round(), 150)
    return frame.assign(
        label=np.where(signal > 1.5, "bad", "good"),
        grade=signal.round(1),
        query=[f"q{key}" for key in random.integers(rows // 20, size=rows)],
        time=time,
        event=(time < 150) & (random.random(rows) < 0.8),
        weight=random.integers(4, size=rows) / 2,
    )


def cut(frame, shares=(0, 0.1, 0.1, 0.45, 0.8)):
    """Unequal partitions, of which the first and the third are empty."""
    ends = [0, *(int(share * len(frame)) for share in shares), len(frame)]
    parts = [dask.delayed(frame.iloc[a:b]) for a, b in zip(ends, ends[1:], strict=False)]
    return dd.from_delayed(parts, meta=frame.iloc[:0])


def arguments(task, frame):
    """X, y and the keywords of a task, from a frame of either library."""
    if task == "survival":
        y = frame[["event", "time"]]
        y = y.to_records(index=False) if isinstance(y, pd.DataFrame) else y
    else:
        y = frame["label" if task == "auc" else "grade"]
    others = {"qid": frame["query"]} if task == "queries" else {}
    return (frame[FEATURES], y), {"sample_weight": frame["weight"], **others}


KINDS = {"auc": AUCClassifier, "grades": Ranker, "queries": Ranker, "survival": SurvivalRanker}
ORDERS = {"auc": "label", "grades": "grade", "queries": "x", "survival": "time"}


def fitted(task, frame, **parameters):
    estimator = KINDS[task](**parameters)
    data, keywords = arguments(task, frame)
    return (estimator.to_local() if isinstance(frame, pd.DataFrame) else estimator).fit(
        *data, **keywords
    )


def assert_close(found, due, share=1e-5):
    np.testing.assert_allclose(found, due, rtol=0, atol=share * np.abs(due).max())


def assert_same(model, local):
    assert model.certificate_.reached and local.certificate_.reached
    assert model.feature_names_ == local.feature_names_
    assert model.l2_ == pytest.approx(local.l2_, rel=1e-12)
    assert model.objective_ == pytest.approx(local.objective_, abs=4e-10)
    assert_close(model.coef_, local.coef_)
    assert_close(model.standard_errors_, local.standard_errors_)


@pytest.mark.parametrize("task", KINDS)
def test_sorted_and_empty_partitions_give_the_fit_in_memory(task):
    frame = table(MANY).sort_values(ORDERS[task])
    model, local = (fitted(task, rows, **TIGHT) for rows in (cut(frame), frame))
    assert_same(model, local)

    (data, keywords), (own, own_keywords) = (arguments(task, one) for one in (cut(frame), frame))
    score = model.score(*data, **keywords)
    error = getattr(score, "error", 0.0)
    assert abs(score - model.to_local().score(*own, **own_keywords)) <= error + 1e-12
    assert (error == 0) == (task in ("auc", "queries")) and error < 1e-4

    if task == "auc":
        assert list(model.classes_) == ["bad", "good"]
        assert_close(model.predict_proba(data[0]).compute(), local.predict_proba(own[0]))
    if task == "survival":
        chances = model.predict_survival(data[0], [10, 150]).compute()
        assert_close(chances, local.predict_survival(own[0], [10, 150]), 1e-3)


@pytest.mark.parametrize(
    ("basis", "rows"), [("additive", MANY), ("radial", 500), ("auto", 500), ("linear", 500)]
)
def test_each_basis_gives_the_fit_in_memory(basis, rows):
    frame = table(rows)
    parameters = {**TIGHT, "basis": basis, "l2": "auto"}
    model, local = (fitted("auc", one, **parameters) for one in (cut(frame), frame))
    assert model.basis_ == local.basis_
    assert_same(model, local)


def test_parquet_is_fitted_in_ten_passes_to_a_file_that_the_command_reads(tmp_path):
    frame = table(MANY)
    cut(frame).to_parquet(tmp_path / "parts")
    for task in KINDS:
        model = fitted(task, dd.read_parquet(tmp_path / "parts"), missing="mean")
        local = fitted(task, frame, missing="mean")
        assert model.ending_ == "certified" and model.passes_ <= 10
        assert abs(model.objective_ - local.objective_) <= 1e-4

    model.save(tmp_path / "model.json")
    frame[:50].to_csv(tmp_path / "new.csv", index=False)
    scores = pd.read_csv(io.StringIO(run("predict", tmp_path / "model.json", tmp_path / "new.csv")))
    assert_close(scores["score"], model.predict(frame[FEATURES][:50]), 1e-12)
    assert type(tuplewise.load(tmp_path / "model.json")) is tuplewise.SurvivalRanker


@pytest.mark.parametrize("task", ["auc", "queries", "survival"])
def test_a_worker_that_is_killed_during_the_fit_changes_nothing(task, client, monkeypatch):
    rows = cut(table(MANY))
    undisturbed = fitted(task, rows, **TIGHT)

    gather = Engine.gather
    lost = []

    def gather_after_a_kill(engine, request):
        """The third gathering begins as the worker with the most shards dies."""
        lost.append(0)
        if len(lost) == 3:
            keys = {shard.key for shard in engine._shards}
            held = {worker: len(keys & set(own)) for worker, own in client.has_what().items()}
            victim = max(held, key=held.get)
            os.kill(client.run(os.getpid, workers=[victim])[victim], signal.SIGKILL)
            lost[-1] = held[victim]
        return gather(engine, request)

    monkeypatch.setattr(Engine, "gather", gather_after_a_kill)
    model = fitted(task, rows, **TIGHT)
    assert sum(lost) > 0 and len(lost) > 3
    assert model._model.describe() == undisturbed._model.describe()
    client.wait_for_workers(2)


def test_arrays_in_any_chunks_with_other_options_give_the_fit_in_memory():
    frame = table(600)
    X = frame[["x", "z", "count"]].to_numpy(dtype=np.float32)
    y = frame["grade"].round().to_numpy()
    parameters = {**TIGHT, "missing": "drop", "categorical": [2], "loss": "squared"}
    chunked = da.from_array(X, chunks=(100, 2)), da.from_array(y, chunks=250)
    model = AUCClassifier(**parameters).fit(*chunked, positive=[2, 3])
    local = tuplewise.AUCClassifier(**parameters).fit(X, y, positive=[2, 3])
    assert_same(model, local)
    assert model.n_features_in_ == 3 and list(model.classes_) == [False, True]
    assert model.predict_proba(chunked[0]).shape == (600, 2)
    np.testing.assert_array_equal(model.predict(chunked[0]).compute(), local.predict(X))


@pytest.mark.parametrize("respelled", [float, lambda key: Decimal(f"{key}.00")])
def test_a_query_is_one_though_its_key_has_another_type_in_another_partition(respelled):
    frame = table(600).assign(query=np.arange(600) % 7)
    halves = [frame[:300], frame[300:].assign(query=frame["query"].map(respelled))]
    rows = dd.from_delayed(list(map(dask.delayed, halves)), meta=frame[:0], verify_meta=False)
    assert_same(fitted("queries", rows, **TIGHT), fitted("queries", frame, **TIGHT))


@pytest.mark.parametrize("task", KINDS)
def test_one_partition_is_enough(task):
    frame = table(600)
    assert_same(fitted(task, cut(frame, []), **TIGHT), fitted(task, frame, **TIGHT))


def test_a_saved_model_predicts_a_column_of_a_shuffled_frame(tmp_path):
    frame = table(600)
    local = fitted("auc", frame, missing="mean")
    local.save(tmp_path / "model.json")
    model = tuplewise.dask.load(tmp_path / "model.json")
    rows = dd.from_pandas(frame, npartitions=3).shuffle("query").repartition(npartitions=2)
    found = rows.assign(predicted=model.predict(rows[FEATURES])).compute()
    assert list(found["predicted"]) == list(local.predict(found[FEATURES]))


def test_a_prediction_is_lazy():
    frame = table(600)
    model = fitted("grades", cut(frame), missing="mean")

    def unreadable(part):
        raise OSError("the disk is gone")

    scores = model.predict(cut(frame)[FEATURES].map_partitions(unreadable, meta=frame[FEATURES]))
    assert isinstance(scores, dd.Series)
    with pytest.raises(OSError, match="the disk is gone"):
        scores.compute()


def test_an_estimator_keeps_its_client_apart_from_its_parameters(client):
    model = Ranker(client=client, missing="mean")
    assert model.get_params() == tuplewise.Ranker(missing="mean").get_params()
    assert clone(model).client is client and Ranker().client_ is client

    frame = table(600)
    model.fit(cut(frame)[FEATURES], cut(frame)["grade"])
    copy, local = pickle.loads(pickle.dumps(model)), model.to_local()
    assert copy.client is None and type(local) is tuplewise.Ranker
    np.testing.assert_array_equal(copy.predict(frame[FEATURES]), local.predict(frame[FEATURES]))
    with pytest.raises(TypeError, match="explain.* no Dask collection"):
        model.explain(cut(frame)[FEATURES])


@pytest.mark.parametrize(
    ("parameters", "name"),
    [
        ({"loss": "squared-hinge"}, "loss squared-hinge cannot be distributed"),
        ({"schedule": "polynomial"}, "schedule polynomial, the paper's, cannot be distributed"),
        ({"steps": 100}, "schedule polynomial"),
    ],
)
def test_what_cannot_be_distributed_is_refused_by_name(parameters, name):
    with pytest.raises(ValueError, match=name):
        fitted("grades", cut(table(100)), missing="mean", **parameters)


def test_other_input_is_refused_by_name():
    with pytest.raises(AttributeError, match="a metric cannot be distributed"):
        tuplewise.dask.MetricLearner()
    X, y = da.ones((10, 2), chunks=5), da.arange(10, chunks=5)
    with pytest.raises(ValueError, match="sparse chunks"):
        Ranker().fit(X.map_blocks(sparse.csr_matrix), y)
    with pytest.raises(TypeError, match="y must be a Dask collection"):
        Ranker().fit(X, np.arange(10))
    with pytest.raises(ValueError, match="partition 1: X has 5 rows, and y has 4"):
        Ranker().fit(X, y[:9])
    with pytest.raises(ValueError, match="one class only"):
        AUCClassifier().fit(X, y * 0)
    with pytest.raises(ValueError, match="Only binary"):
        AUCClassifier().fit(X, y)


@pytest.mark.parametrize(
    ("task", "column", "value", "fault"),
    [
        ("grades", "x", np.inf, "partition 4, row 6, column `x`: inf passes the limit"),
        ("grades", "count", "many", "partition 4, row 6, column `count`: `many` is not a plain"),
        ("grades", "grade", np.inf, "partition 4, column `y`"),
        ("auc", "label", None, "partition 4, column `y`: a value is missing"),
        ("survival", "time", -1, "partition 4, column `y`: a time is -1"),
        ("grades", "weight", -1, "partition 4, row 6, column `sample_weight`: .* negative"),
        ("queries", "query", None, "partition 4, column `qid`"),
    ],
)
def test_a_bad_value_names_its_partition_and_its_column(task, column, value, fault):
    frame = table(1000).astype({"count": str}).assign(weight=1.0)
    frame.loc[455, column] = value
    with pytest.raises(ValueError, match=fault):
        fitted(task, cut(frame), missing="mean")


def test_a_missing_value_is_named_in_a_fit_and_in_a_prediction():
    X = np.random.default_rng(0).normal(size=(40, 2))
    y = da.from_array(X[:, 0] + np.arange(40) % 3, chunks=10)
    model = Ranker().fit(da.from_array(X, chunks=10), y)
    X[32, 1] = np.nan
    for use in (lambda X: Ranker().fit(X, y), lambda X: model.predict(X).compute()):
        with pytest.raises(ValueError, match="partition 3.*row 3, column `2`.*missing value"):
            use(da.from_array(X, chunks=10))


def test_rows_that_change_between_two_readings_are_refused():
    frame = table(600)
    noisy = cut(frame).map_partitions(
        lambda part: part.assign(grade=np.random.default_rng().random(len(part))), meta=frame
    )
    with pytest.raises(ValueError, match="has changed since it was first read"):
        fitted("grades", noisy, missing="mean")
