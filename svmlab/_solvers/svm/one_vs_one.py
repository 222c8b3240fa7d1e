"""More than two classes: one SVM for each pair of them, and a vote."""

import itertools
from dataclasses import dataclass

import numpy as np

from svmlab._arrays import Floats, Indices, Table
from svmlab._dual.certificate import Certificate
from svmlab._dual.gram import require_valid_kernel
from svmlab._dual.problem import DualProblem
from svmlab._errors import NotSeparableError
from svmlab._solvers.inputs import ResolvedKernel, select_rows
from svmlab._solvers.svm.driver import gram_for_fit, solve
from svmlab._solvers.svm.fast.class_blocks import ClassBlocks
from svmlab._solvers.svm.prediction import Hyperplane, Votes, hyperplane_of, margin_of
from svmlab._solvers.svm.progress import Settings


@dataclass(frozen=True, eq=False)
class OneVsOne:
    """The pairs are (0, 1), (0, 2), ..., (1, 2), ..., and the later class of each is +1."""

    alpha: Floats
    """Column i holds row i's multipliers against each of the other classes, in order."""
    bounded: Indices
    certificates: tuple[Certificate, ...]
    margins: Floats
    n_iter: Indices
    hyperplanes: tuple[Hyperplane, ...]
    """One for each pair, where the features are explicit."""
    votes: Votes | None
    """Otherwise a group for each class, so that all its pairs share the kernel values."""

    @property
    def n_classes(self) -> int:
        return len(self.alpha) + 1

    def pair_scores(self, Z: Table) -> Floats:
        return self._estimate(Z, rough=False)[0]

    def winners(self, Z: Table) -> Indices:
        """Return each row's class. Only close calls need float64, so the rest go without it."""
        scores, allowance = self._estimate(Z, rough=True)
        if allowance.any():
            close = (np.abs(scores) <= allowance).any(axis=1)
            if self.n_classes > 2:
                leaders = np.sort(self.class_scores(scores).round(), axis=1)
                close |= leaders[:, -1] == leaders[:, -2]
            scores[close] = self.pair_scores(Z[close])
        if self.n_classes == 2:
            return (scores[:, 0] >= 0).astype(np.intp)
        return np.asarray(self.class_scores(scores).argmax(axis=1))

    def _estimate(self, Z: Table, *, rough: bool) -> tuple[Floats, Floats]:
        if self.votes is None:
            return np.column_stack([hyperplane(Z) for hyperplane in self.hyperplanes]), np.zeros(1)
        sums, errors = self.votes.estimate(Z, rough=rough)
        earlier, later = np.triu_indices(self.n_classes, 1)
        intercepts = np.array([certificate.intercept for certificate in self.certificates])
        scores = sums[:, later, earlier] - sums[:, earlier, later - 1] + intercepts
        return scores, errors[later, earlier] + errors[earlier, later - 1]

    def class_scores(self, scores: Floats) -> Floats:
        """Count the pairs that each class wins; the summed scores break ties and no more."""
        earlier, later = (
            np.eye(self.n_classes)[side] for side in np.triu_indices(self.n_classes, 1)
        )
        wins = (scores >= 0) @ later + (scores < 0) @ earlier
        confidence = scores @ (later - earlier)
        return np.asarray(wins + confidence / (3 * (np.abs(confidence) + 1)))


def solve_pairs(
    kernel: ResolvedKernel,
    X: Table,
    codes: Indices,
    names: list[str],
    C: Floats,
    solver: str,
    settings: Settings,
) -> OneVsOne:
    """Row i is of class ``names[codes[i]]`` and has the bound C[i]; a code of -1 leaves it out."""
    require_valid_kernel(kernel, select_rows(X, np.flatnonzero(codes >= 0), kernel))
    alpha, bounded = np.zeros((len(names) - 1, len(codes))), np.zeros(len(codes), dtype=bool)
    certificates, margins, n_iter, hyperplanes = [], [], [], []
    members = [np.flatnonzero(codes == code) for code in range(len(names))]
    blocks = ClassBlocks.of(kernel, X, members, settings)
    for earlier, later in itertools.combinations(range(len(names)), 2):
        rows = np.append(members[earlier], members[later])
        if blocks is None:
            rows.sort()
            gram = gram_for_fit(kernel, select_rows(X, rows, kernel), settings)
        else:
            gram = blocks.pair(earlier, later)
        is_later = codes[rows] == later
        problem = DualProblem(gram, np.where(is_later, 1.0, -1.0), C[rows])
        try:
            iterate, certificate = solve(problem, solver, settings)
        except NotSeparableError as error:
            if len(names) > 2:
                error.args = (f"{error} The pair is {names[earlier]} and {names[later]}.",)
            raise
        alpha[np.where(is_later, earlier, later - 1), rows] = iterate.alpha
        bounded[rows[iterate.alpha == problem.C]] = True
        certificates.append(certificate)
        margins.append(margin_of(problem, iterate))
        n_iter.append(iterate.n_iter)
        if plane := hyperplane_of(problem, iterate, kernel, X, rows, certificate.intercept):
            hyperplanes.append(plane)

    supports = [rows[alpha[:, rows].any(axis=0)] for rows in members]
    return OneVsOne(
        alpha=alpha,
        bounded=np.flatnonzero(bounded),
        certificates=tuple(certificates),
        margins=np.array(margins),
        n_iter=np.array(n_iter),
        hyperplanes=tuple(hyperplanes),
        votes=None if hyperplanes else Votes(kernel, X, supports, alpha.T),
    )
