"""Prediction works in blocks and in float32, and neither may show in what it returns."""

import pickle
import tracemalloc

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.svm import SVC

from svmlab import SVM, GaussianKernel, datasets
from svmlab._solvers.svm.fast import voters
from svmlab._solvers.svm.fast.loops import NUMPY_LOOPS, choose_loops
from svmlab._solvers.svm.prediction import Votes


def textbook_sums(X, Z, sigma, groups, u):
    K = np.expm1(-cdist(Z, X, "sqeuclidean") / (2 * sigma**2))
    return np.array([(K[:, group] @ u[group]).T for group in groups])


def blobs(n, classes, d=2):
    rng = np.random.default_rng(0)
    labels = np.arange(n) % classes
    return rng.normal(size=(n, d)) + rng.normal(size=(classes, d))[labels], labels


def either_side_of_a_boundary(model, X):
    """Bisect between rows of different classes, by the float64 scores alone."""

    def label(rows):
        scores = model.decision_function(rows)
        return scores.argmax(axis=1) if scores.ndim == 2 else (scores >= 0).astype(int)

    differ = label(X) != np.roll(label(X), 1)
    here, there = X[differ], np.roll(X, 1, axis=0)[differ]
    for _ in range(30):
        middle = (here + there) / 2
        same = label(middle) == label(here)
        here[same], there[~same] = middle[same], middle[~same]
    rows = np.concatenate([here, there])
    return rows, label(rows)


@pytest.mark.parametrize("offset", [0, 1e6])
@pytest.mark.parametrize("unit", [1e-100, 1e-9, 1, 1e9, 1e100])
@pytest.mark.parametrize("sizes", [[1, 1], [256, 256], [100, 0, 500, 3]], ids=str)
def test_the_sums_are_the_textbook_ones_in_any_unit(sizes, unit, offset):
    rng = np.random.default_rng(0)
    X, Z = (offset + rng.normal(size=(n, 3)) for n in (sum(sizes), 700))
    groups = np.split(rng.permutation(len(X)), np.cumsum(sizes)[:-1])
    u = rng.random((len(X), len(sizes) - 1))
    sums = Votes(GaussianKernel(sigma=unit), X * unit, groups, u).sums(Z * unit)
    tolerance = 1e-7 if offset else 1e-11  # the change of unit itself rounds the offset
    np.testing.assert_allclose(sums, textbook_sums(X, Z, 1.0, groups, u), atol=tolerance)


@pytest.mark.parametrize("compiled", [False, True])
@given(
    seed=st.integers(0, 1000),
    d=st.sampled_from([1, 3, 60, 2000]),
    n=st.sampled_from([2, 600]),
    reach=st.floats(0.1, 1800),
    spread=st.sampled_from([0, 0.01, 1]),
)
@example(seed=0, d=2000, n=2, reach=1800, spread=0)  # every rounding falls the same way
@example(seed=0, d=1, n=600, reach=0.1, spread=0)  # only those of the sum count
def test_the_bound_covers_the_error_of_float32(compiled, seed, d, n, reach, spread):
    rng = np.random.default_rng(seed)
    # Two tight clumps far from their centre: kernel values near 1, from large terms that cancel.
    X, Z = (
        (np.resize([1, -1], (rows, 1)) * reach**0.5 + spread / 4 * rng.normal(size=(rows, d)))
        / d**0.5
        for rows in (n, 20)
    )
    groups, u = [np.arange(n)], np.full((n, 1), 0.1)
    loops = choose_loops(worth_importing=True) if compiled else NUMPY_LOOPS
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(voters, "choose_loops", lambda worth_importing: loops)
        sums, bounds = Votes(GaussianKernel(sigma=1.0), X, groups, u).rough_sums(Z)
    assert (np.abs(sums - textbook_sums(X, Z, 1.0, groups, u)) <= bounds).all()


@pytest.mark.parametrize("C", [1e-50, 100.0])
@pytest.mark.parametrize("classes", [2, 4])
def test_predict_follows_the_scores_however_close_to_a_boundary(classes, C):
    X, y = blobs(80, classes)
    model = SVM(kernel=GaussianKernel(), C=C).fit(X, y)
    rows, expected = either_side_of_a_boundary(model, X)
    assert len(rows) > 20
    assert np.array_equal(model.predict(rows), expected)


def test_it_does_so_with_thousands_of_columns_whose_roundings_add_up():
    X = np.outer([-5, -4.5, 4.5, 5], np.full(2000, 2000**-0.5))
    model = SVM(kernel=GaussianKernel(), C=100.0).fit(X, [0, 1, 0, 1])
    edges, _ = either_side_of_a_boundary(model, X)
    rows = np.concatenate([edges * (1 + step) for step in np.linspace(-3e-5, 3e-5, 50)])
    assert np.array_equal(model.predict(rows), model.decision_function(rows) >= 0)


def test_few_rows_are_close_enough_to_need_float64(monkeypatch):
    X, y = datasets.clusters(600, 20)
    model = SVM(kernel=GaussianKernel(sigma=10**0.5)).fit(X, y)
    redone, exact = [], Votes.sums
    monkeypatch.setattr(Votes, "sums", lambda votes, Z: redone.extend(Z) or exact(votes, Z))
    model.predict(X)
    assert len(redone) < len(X) / 50


@pytest.mark.parametrize("distance", [50, 1e19, 1e39, 1e150])
def test_a_distant_row_scores_the_intercept_and_disturbs_no_other(distance):
    X, y = datasets.moons(80)
    model = SVM(kernel=GaussianKernel()).fit(X, y)
    rows = np.insert(X, 40, distance, axis=0)
    expected = np.insert(model.decision_function(X), 40, model.intercept_[0])
    np.testing.assert_allclose(model.decision_function(rows), expected, atol=1e-12)
    assert np.array_equal(model.predict(rows), np.sign(expected))


def test_many_classes_never_hold_every_pairs_score_for_every_row():
    X, y = blobs(120, 30)
    rows = np.random.default_rng(1).normal(size=(40_000, 2))
    model = SVM(kernel=GaussianKernel()).fit(X, y)
    tracemalloc.start()
    labels = model.predict(rows)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 8 * len(rows) * len(model.certificates_) / 2
    peer = SVC(gamma=0.5, tol=1e-9, break_ties=True).fit(X, y)
    assert np.array_equal(labels[::100], peer.predict(rows[::100]))


def test_predicting_leaves_the_pickle_as_it_was():
    X, y = datasets.moons(80)
    model = SVM(kernel=GaussianKernel()).fit(X, y)
    before = pickle.dumps(model)
    model.predict(X)
    model.decision_function(X)
    assert pickle.dumps(model) == before
