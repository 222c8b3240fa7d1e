"""What a fit imports, how much memory it takes, and how it shares the processor."""

import _thread
import math
import tracemalloc

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from svmlab import SVM, ConvergenceWarning, GaussianKernel, datasets, solve_dual
from svmlab._solvers.svm.fast import compiled
from tests.solvers.svm.support import ALL_SOLVERS, run_python, textbook_gap


def without(*modules):
    return f"import sys; sys.modules.update(dict.fromkeys({modules}))\n"


def test_what_runs_in_the_browser_needs_numpy_alone():
    output = run_python(
        without("scipy", "sklearn", "cvxopt", "numba", "matplotlib", "threadpoolctl")
        + "from svmlab import GaussianKernel, certify, datasets, solve_dual\n"
        "X, y = datasets.moons(300)\n"
        "for solver in ('smo', 'auto'):\n"
        "    for kernel in (None, GaussianKernel()):\n"
        "        solution = solve_dual(X, y, kernel=kernel, solver=solver)\n"
        "        solution.decision_function(X)\n"
        "        print(certify(X, y, solution.alpha, kernel=kernel).relative_gap <= 1e-10)"
    )
    assert output.split() == ["True"] * 4


def test_a_small_fit_never_imports_numba():
    output = run_python(
        "import sys; from svmlab import SVM, GaussianKernel, datasets\n"
        "X, y = datasets.moons(1000)\n"
        "SVM(kernel=GaussianKernel()).fit(X, y).predict(X); print('numba' in sys.modules)"
    )
    assert output.split() == ["False"]


def test_a_large_fit_without_numba_reaches_the_same_optimum():
    X, y = datasets.clusters(1500, 5)
    expected = solve_dual(X, y, kernel=GaussianKernel(), solver="qp").certificate.primal_value
    output = run_python(
        without("numba") + "from svmlab import GaussianKernel, datasets, solve_dual\n"
        "solution = solve_dual(*datasets.clusters(1500, 5), kernel=GaussianKernel())\n"
        "print(solution.certificate.primal_value)"
    )
    assert float(output) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize(("dtype", "lowest"), [(np.float32, -40), (np.float64, -300)])
def test_the_compiled_exponential_is_good_to_rounding(dtype, lowest):
    exponents = np.linspace(lowest, 0, 10_001).astype(dtype)
    values = exponents.copy()
    compiled.exp(values)
    expected = [math.exp(x) for x in exponents]
    np.testing.assert_allclose(values, expected, rtol=4 * np.finfo(dtype).eps)


@pytest.mark.parametrize("C", [1.0, 1e6], ids=["from inside the box", "from CVXOPT's own start"])
def test_the_interior_point_method_takes_few_steps_and_counts_them(C):
    X, y = datasets.clusters(2000, 20)
    assert solve_dual(X, y, C=C, solver="qp").n_iter < 30
    with pytest.warns(ConvergenceWarning, match="Raise max_iter"):
        assert solve_dual(X, y, C=C, solver="qp", max_iter=3).n_iter == 3


def test_a_dense_qp_too_large_for_memory_is_refused():
    X, y = datasets.moons(1_000_000)
    with pytest.raises(ValueError, match=r'GiB of memory.*Use solver="auto"'):
        solve_dual(X, y, kernel=GaussianKernel(), solver="qp")


@pytest.mark.parametrize("kernel", [None, GaussianKernel(sigma=2.0)], ids=repr)
def test_memory_is_far_below_that_of_the_gram_matrix(kernel):
    X, y = datasets.clusters(6000, 8)
    model = SVM(kernel=kernel, cache_size=5)
    model.fit(X[:1100], y[:1100]).predict(X)  # so that imports and compilation are not counted
    tracemalloc.start()
    model.fit(X, y).predict(X)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 8 * len(y) ** 2 / 10


def test_a_cache_with_no_room_for_a_row_still_gives_the_optimum():
    X, y = datasets.clusters(1500, 5)
    solution = solve_dual(X, y, kernel=GaussianKernel(), cache_size=1e-6)
    assert textbook_gap(GaussianKernel()(X), y, 1.0, solution.alpha, solution.intercept) <= 1e-4


def test_a_hard_fit_just_too_large_to_finish_exactly_reaches_tol_with_a_small_cache():
    X, y = datasets.clusters(1001, 5)
    kernel = GaussianKernel(sigma=1.5)
    solution = solve_dual(X, y, kernel=kernel, C=1000, cache_size=1)
    assert textbook_gap(kernel(X), y, 1000, solution.alpha, solution.intercept) <= 1e-4


def test_two_threads_reach_the_optimum_too():
    X, y = datasets.clusters(2500, 5)
    with threadpool_limits(2):
        solution = solve_dual(X, y, kernel=GaussianKernel())
        scores = solution.decision_function(X)
    K = GaussianKernel()(X)
    assert textbook_gap(K, y, 1.0, solution.alpha, solution.intercept) <= 1e-4
    np.testing.assert_allclose(scores, K @ (solution.alpha * y) + solution.intercept, atol=1e-9)


@pytest.mark.parametrize("solver", ALL_SOLVERS)
def test_ctrl_c_stops_a_fit_before_its_next_report(solver, monkeypatch):
    lines = []

    def press_ctrl_c(line, flush):
        lines.append(line)
        _thread.interrupt_main()

    monkeypatch.setattr("builtins.print", press_ctrl_c)
    with pytest.raises(KeyboardInterrupt):
        solve_dual(*datasets.moons(1500), kernel=GaussianKernel(), solver=solver, verbose=True)
    assert len(lines) == 1
    assert not lines[0].startswith("certificate")
