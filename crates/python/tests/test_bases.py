"""The additive and radial bases, beside the command line's."""

import io
import pickle

import numpy as np
import pandas as pd
import pytest
import tuplewise
from command import run
from scipy import sparse
from sklearn.base import clone
from tuplewise import AUCClassifier, MetricLearner, Ranker, SurvivalRanker

BENDING = ["additive", "radial"]


def table(rows=300, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, 2)).round(2), columns=["x", "z"])
    frame["g"] = random.choice(["a", "b", "c"], rows)
    signal = frame["x"] ** 2 - (frame["g"] == "b") + random.normal(size=rows) / 2
    frame.loc[::9, "z"] = np.nan
    return frame, signal.to_numpy()


@pytest.mark.parametrize("basis", [*BENDING, "auto"])
def test_a_basis_gives_the_scores_of_the_command_line(basis, tmp_path):
    frame, signal = table()
    grades, weights = signal.round(), 1 + np.arange(len(frame)) % 3
    data, saved = tmp_path / "d.csv", tmp_path / "m.json"
    frame.assign(y=grades, w=weights).to_csv(data, index=False)
    flags = "--label y --task rank --weight w --missing mean --basis".split()
    run("fit", data, *flags, basis, "--model", saved)
    expected = pd.read_csv(io.StringIO(run("predict", saved, data)))["score"]

    model = Ranker(basis=basis, missing="mean").fit(frame, grades, sample_weight=weights)
    assert model.certificate_.reached and model.basis_ != "linear"
    for one in (model, pickle.loads(pickle.dumps(model)), tuplewise.load(saved)):
        np.testing.assert_allclose(one.predict(frame), expected, atol=1e-9)
        assert list(one.curves_) == ["x", "z", "g"] and one.basis_ in one.summary()


def test_the_penalty_is_chosen_unless_it_is_given_even_after_a_clone():
    frame, signal = table()
    chosen = clone(AUCClassifier(basis="additive", missing="mean"))
    assert len(pickle.loads(pickle.dumps(chosen)).fit(frame, signal > 0).candidates_) == 1
    assert clone(chosen).set_params(l2=1e-4).fit(frame, signal > 0).candidates_ == []


def test_a_curve_bends_as_the_signal_does_within_its_band():
    frame, signal = table(1000)
    events = np.arange(len(frame)) % 4 > 0
    y = np.rec.fromarrays([events, np.exp(-signal)], names=["event", "time"])
    curves = SurvivalRanker(basis="additive", missing="mean").fit(frame, y).curves_
    x = curves["x"]
    # The end knots are the two most extreme rows, where the penalty outweighs the data.
    inner = slice(1, -1)
    assert np.corrcoef(np.square(x["at"])[inner], x["value"][inner])[0, 1] > 0.95
    assert np.all(x["interval"][:, 0] < x["value"]) and np.all(x["value"] < x["interval"][:, 1])
    assert curves["z"]["at"][-1] is None
    assert curves["g"]["at"][np.argmin(curves["g"]["value"])] == "b"


@pytest.mark.parametrize("basis", BENDING)
def test_a_sparse_matrix_scores_as_its_array_does(basis):
    frame, signal = table()
    x = frame[["x", "z"]].fillna(0).to_numpy()
    dense, thin = (
        AUCClassifier(basis=basis, l2=1e-2).fit(one, signal > 0).decision_function(one)
        for one in (x, sparse.csr_array(x))
    )
    np.testing.assert_allclose(dense, thin, atol=1e-9)


def test_saving_a_radial_model_warns_of_its_rows(tmp_path):
    frame, signal = table(50)
    model = AUCClassifier(basis="radial", l2=0.1, missing="mean").fit(frame, signal > 0)
    with pytest.warns(UserWarning, match="holds 50 training rows"):
        model.save(tmp_path / "m.json")


def test_a_wrong_basis_is_refused_by_name():
    frame, signal = table(50)
    with pytest.raises(ValueError, match="basis.*additive"):
        AUCClassifier(basis="trees").fit(frame[["x"]], signal > 0)
    with pytest.raises(TypeError, match="basis"):
        MetricLearner(basis="radial")
