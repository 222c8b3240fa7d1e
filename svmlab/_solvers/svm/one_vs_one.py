"""More than two classes: one SVM for each pair of them, and a vote."""

import functools
import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from svmlab._arrays import Floats, Indices, Mask, Table
from svmlab._dual.certificate import Certificate
from svmlab._dual.gram import require_valid_kernel
from svmlab._dual.problem import DualProblem
from svmlab._errors import NotSeparableError
from svmlab._solvers.inputs import ResolvedKernel, select_rows
from svmlab._solvers.svm.driver import gram_for_fit, solve
from svmlab._solvers.svm.fast.class_blocks import ClassBlocks
from svmlab._solvers.svm.prediction import Hyperplane, Votes, hyperplane_of, margin_of
from svmlab._solvers.svm.progress import Settings

_SCORES_AT_ONCE = 2**19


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

    def decisions(self, Z: Table) -> Floats:
        """Return each row's score or, with more than two classes, its votes for each class."""
        by_pair = (self._pair_scores(block) for block in self._blocks(Z))
        if self.n_classes == 2:
            return np.concatenate([scores[:, 0] for scores in by_pair])
        return np.concatenate([self._class_scores(scores) for scores in by_pair])

    def winners(self, Z: Table) -> Indices:
        """Return each row's class. Only close calls need float64, so the rest go without it."""
        return np.concatenate([self._winners(block) for block in self._blocks(Z)])

    def _blocks(self, Z: Table) -> Iterator[Table]:
        """Many classes have very many pairs, too many to score for all the rows at once."""
        step = max(_SCORES_AT_ONCE // len(self.certificates), 256)
        return (Z[start : start + step] for start in range(0, Z.shape[0], step))

    def _winners(self, Z: Table) -> Indices:
        rough = None if self.votes is None else self.votes.rough_sums(Z)
        if rough is None:
            return self._leaders(self._pair_scores(Z))
        sums, errors = rough
        winners, close = self._clear_winners(self._scores_from(sums), np.add(*_by_pair(errors)).T)
        if close.any():
            winners[close] = self._leaders(self._pair_scores(Z[close]))
        return winners

    def _pair_scores(self, Z: Table) -> Floats:
        if self.votes is None:
            return np.column_stack([hyperplane(Z) for hyperplane in self.hyperplanes])
        return self._scores_from(self.votes.sums(Z))

    def _scores_from(self, sums: Floats) -> Floats:
        of_earlier, of_later = _by_pair(sums)
        return (of_later - of_earlier).T + [pair.intercept for pair in self.certificates]

    def _class_scores(self, scores: Floats) -> Floats:
        """Count the pairs that each class wins; the summed scores break ties and no more."""
        wins, confidence = self._totals(scores < 0, scores >= 0), self._totals(-scores, scores)
        return np.asarray(wins + confidence / (3 * (np.abs(confidence) + 1)))

    def _leaders(self, scores: Floats) -> Indices:
        if self.n_classes == 2:
            return (scores[:, 0] >= 0).astype(np.intp)
        return np.asarray(self._class_scores(scores).argmax(axis=1))

    def _clear_winners(self, scores: Floats, errors: Floats) -> tuple[Indices, Mask]:
        """Return the class that wins all its pairs whatever the errors, and the rows with none."""
        if self.n_classes == 2:
            return self._leaders(scores), (np.abs(scores) <= errors)[:, 0]
        wins = self._totals(scores < -errors, scores > errors)
        return wins.argmax(axis=1), wins.max(axis=1) < self.n_classes - 1

    def _totals(self, to_earlier: Floats | Mask, to_later: Floats | Mask) -> Floats:
        """Add up, for each row and class, what the pairs give to their two sides."""
        earlier, later = (np.eye(self.n_classes)[side] for side in _sides(self.n_classes))
        return np.asarray(to_earlier @ earlier + to_later @ later)


@functools.cache
def _sides(n_classes: int) -> tuple[Indices, ...]:
    """The earlier class of each pair, and the later."""
    return np.triu_indices(n_classes, 1)


def _by_pair(by_class: Floats) -> tuple[Floats, Floats]:
    """From each class's values against each other class, take those of each side of each pair."""
    earlier, later = _sides(len(by_class))
    return by_class[earlier, later - 1], by_class[later, earlier]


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
