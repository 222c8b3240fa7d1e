"""The SVM as a scikit-learn classifier."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from svmlab._arrays import Floats, Indices
from svmlab._estimators.labels import ClassWeight, encode_labels
from svmlab._estimators.new_rows import new_rows
from svmlab._solvers import inputs
from svmlab._solvers.svm.one_vs_one import solve_pairs
from svmlab._solvers.svm.progress import Settings
from svmlab.kernels import LinearKernel
from svmlab.kernels._base import KernelLike, as_kernel


class SVM(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    r"""A support vector machine that proves how close each fit is to the optimum.

    .. math::

        \min_{w, b} \; \tfrac12 \lVert w \rVert^2 + C \sum_i \max(0, 1 - y_i f(x_i)),
        \qquad f(x) = \sum_i \alpha_i y_i k(x_i, x) + b

    Of two labels, the one that sorts last is +1, and a score of 0 predicts it. More classes are
    fitted one against one.

    Parameters
    ----------
    C : float
        The price of a margin violation. ``float("inf")`` is the hard margin.
    kernel : None, Kernel, callable or "precomputed"
        ``None`` is the linear kernel. A callable ``k(X, Z)`` returns the Gram matrix.
    solver : {"auto", "qp", "smo", "working_set"}
        ``"qp"`` is CVXOPT's interior-point method; unless the kernel is linear or a small
        polynomial it stores the Gram matrix, and refuses one that needs over half the memory.
        ``"smo"`` is the plain decomposition method of the book, and ``"working_set"`` its fast
        form. Up to 1,000 rows all of them finish exactly.
    tol : float
        The relative duality gap to reach. A fit that misses it warns.
    max_iter : int, optional
        A limit on the solver's steps. A fit that it cuts short is not finished exactly.
    class_weight : dict or "balanced", optional
        Multiplies C for each class.
    cache_size : float
        Memory for rows of the Gram matrix, in MiB.
    verbose : bool
        Print the gap as it falls.

    Attributes
    ----------
    classes_, support_, support_vectors_, n_support_, dual_coef_, intercept_, n_iter_ : ndarray
        With the shapes, order and signs of scikit-learn's ``SVC``.
    alpha_ : ndarray of shape (n,)
        The multipliers, unsigned. With k > 2 classes its shape is (k - 1, n): each row's
        multipliers against each of the other classes.
    bounded_support_ : ndarray of int
        The rows whose multiplier is at its upper bound, in any pair.
    margin_ : float
        :math:`1 / \lVert w \rVert`, infinite at w = 0. With more classes, one for each pair.
    certificate_ : Certificate
        The gap and the KKT residuals. With more classes, those of the pair with the largest gap.
    certificates_ : tuple of Certificate
        One for each pair of classes, whose later class is +1.

    Examples
    --------
    >>> from svmlab import SVM, PolynomialKernel
    >>> from svmlab.datasets import dose
    >>> X, y = dose()
    >>> model = SVM(C=float("inf"), kernel=PolynomialKernel(degree=2)).fit(X, y)
    >>> model.predict([[1.0], [5.5], [9.0]])
    array([-1.,  1., -1.])
    >>> model.certificate_.relative_gap < 1e-10
    True
    """

    def __init__(
        self,
        *,
        C: float = 1.0,
        kernel: KernelLike = None,
        solver: str = "auto",
        tol: float = 1e-4,
        max_iter: int | None = None,
        class_weight: ClassWeight = None,
        cache_size: float = 200,
        verbose: bool = False,
    ):
        self.C = C
        self.kernel = kernel
        self.solver = solver
        self.tol = tol
        self.max_iter = max_iter
        self.class_weight = class_weight
        self.cache_size = cache_size
        self.verbose = verbose

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Solve the dual. ``sample_weight`` multiplies C for each row; 0 leaves the row out."""
        self.__dict__.pop("_pairs", None)  # A fit that fails must not leave half of the last one.
        kernel = as_kernel(self.kernel)
        C = inputs.penalty_weight(self.C)
        given, labels = validate_data(self, X, y, accept_sparse="csr", dtype=np.float64)
        rows = inputs.training_rows(given, kernel)
        classes, codes, weights = encode_labels(labels, sample_weight, self.class_weight)
        bounds = C * np.where(codes >= 0, weights, 1.0)
        settings = Settings.checked(
            self.tol, self.max_iter, self.cache_size, self.verbose, int((codes >= 0).sum())
        )
        names = [str(label) for label in classes]
        pairs = solve_pairs(kernel, rows, codes, names, bounds, self.solver, settings)

        self._pairs, self._is_linear = pairs, type(kernel) is LinearKernel
        self.classes_ = classes
        support = np.flatnonzero(pairs.alpha.any(axis=0))
        self.support_ = support[np.argsort(codes[support], kind="stable")]
        self.support_vectors_ = (
            np.empty((0, 0)) if isinstance(kernel, str) else given[self.support_]
        )
        self.n_support_ = np.bincount(codes[support], minlength=len(classes))
        self.bounded_support_ = pairs.bounded
        self.dual_coef_ = self._signed(pairs.alpha[:, self.support_], codes[self.support_])
        self.intercept_ = self._orientation * np.array([c.intercept for c in pairs.certificates])
        self.n_iter_ = pairs.n_iter
        self.alpha_ = pairs.alpha[0] if len(classes) == 2 else pairs.alpha
        self.margin_ = float(pairs.margins[0]) if len(classes) == 2 else pairs.margins
        self.certificates_ = pairs.certificates
        self.certificate_ = max(pairs.certificates, key=lambda c: c.relative_gap)
        return self

    @property
    def _orientation(self) -> float:
        """With more than two classes, SVC's attributes treat the earlier class of a pair as +1."""
        return 1.0 if len(self.classes_) == 2 else -1.0

    def _signed(self, alpha: Floats, codes: Indices) -> Floats:
        is_later = np.arange(len(alpha))[:, None] < codes
        return self._orientation * np.where(is_later, alpha, -alpha)

    @property
    def coef_(self) -> Floats:
        """w, with one row for each pair of classes. Only the linear kernel has it."""
        check_is_fitted(self)
        if not self._is_linear:
            raise AttributeError("coef_ exists only for the linear kernel; see dual_coef_.")
        return self._orientation * np.array([plane.w for plane in self._pairs.hyperplanes])

    def decision_function(self, X: ArrayLike) -> Floats:
        """Return f(x) for each row. With more classes, return the votes for each class."""
        rows = new_rows(self, X)
        return self._pairs.decisions(rows)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return the label of each row."""
        rows = new_rows(self, X)
        return np.asarray(self.classes_[self._pairs.winners(rows)])

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_pairs")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = isinstance(self.kernel, str) and self.kernel == "precomputed"
        tags.input_tags.sparse = True
        return tags
