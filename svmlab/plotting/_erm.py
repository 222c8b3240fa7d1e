"""Figures of empirical risk minimisation: the losses, and the path of the weights."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes

from svmlab._estimators.erm_options import as_loss
from svmlab.losses import Exponential, Hinge, Logistic, Loss, SquaredHinge, ZeroOne
from svmlab.plotting._style import BLACK, GREY, as_text, get_axes, line_style

if TYPE_CHECKING:
    from svmlab._estimators.erm_path import RegularisationPath

_NAMES = {ZeroOne: "0-1", SquaredHinge: "squared hinge"}
_MOST_NAMED = 10


def plot_losses(
    losses: Sequence[Loss | str] | Loss | str | None = None,
    *,
    margins: tuple[float, float] = (-2.0, 3.0),
    ax: Axes | None = None,
) -> Axes:
    r"""Draw losses :math:`\ell(y, f)` against the margin :math:`y f`.

    Parameters
    ----------
    losses : list of Loss or str, optional
        By default the 0-1, hinge, logistic and exponential losses. The logistic loss is in natural
        logarithms, so it passes through :math:`\log 2` at a margin of 0.
    margins : (float, float)
        The ends of the horizontal axis.
    ax : Axes, optional
        Where to draw.

    Returns
    -------
    Axes

    Examples
    --------
    >>> from svmlab.plotting import plot_losses
    >>> plot_losses().get_legend_handles_labels()[1]
    ['0-1', 'hinge', 'logistic', 'exponential']
    """
    if losses is None:
        losses = [ZeroOne(), Hinge(), Logistic(), Exponential()]
    given = list(losses) if isinstance(losses, list | tuple) else [losses]
    resolved = [as_loss(loss) for loss in given]
    low, high = margins
    if not (resolved and -np.inf < low < high < np.inf):
        raise ValueError(
            "plot_losses needs at least one loss, and margins=(low, high), low < high."
        )
    # The corners of the 0-1 loss and the hinge are on the grid, so they are drawn sharp.
    m = np.union1d(np.linspace(low, high, 400), np.clip([-1e-9, 0.0, 1.0], low, high))
    ax, drawn = get_axes(ax), 0
    for loss in resolved:
        counts = isinstance(loss, ZeroOne)
        style = {"color": BLACK, "linewidth": 1.2} if counts else line_style(drawn)
        drawn += not counts
        name = _NAMES.get(type(loss), repr(loss).removesuffix("()").lower())
        ax.plot(m, loss.value(np.ones_like(m), m), **{"linewidth": 2} | style, label=as_text(name))
    top = min(ax.get_ylim()[1], max(2 - low, 2.0))
    ax.set(xlim=margins, ylim=(-0.03 * top, top), xlabel="margin $y\\,f(x)$", ylabel="loss")
    ax.legend()
    return ax


def plot_path(
    path: "RegularisationPath", *, names: Sequence[str] | None = None, ax: Axes | None = None
) -> Axes:
    r"""Draw each weight :math:`w_j(\lambda)` against :math:`\lambda`, on a logarithmic axis.

    Of more than ten weights, the ten of largest total size are named and the rest are grey.

    Parameters
    ----------
    path : RegularisationPath
        From the ``path`` method of ``ERMRegressor``, or of ``ERMClassifier`` with two classes.
    names : list of str, optional
        The features' names. By default a DataFrame's columns, or else numbers.
    ax : Axes, optional
        Where to draw.

    Returns
    -------
    Axes

    Examples
    --------
    >>> from svmlab import ERMRegressor
    >>> from svmlab.plotting import plot_path
    >>> path = ERMRegressor(penalty="l1").path([[0, 1], [1, 0], [2, 2]], [0, 2, 3])
    >>> plot_path(path, names=["dose", "age"]).get_legend_handles_labels()[1]
    ['dose', 'age']
    """
    if np.ndim(getattr(path, "coefs", 0)) != 2:
        raise ValueError(
            "plot_path needs the result of model.path(X, y), for a regression or for two classes. "
            "With more classes, take one against the rest: model.path(X, y == label)."
        )
    order = np.argsort(path.lams)
    lams, coefs, d = path.lams[order], path.coefs[order], path.coefs.shape[1]
    names = path.feature_names if names is None else names
    if names is not None and len(names) != d:
        raise ValueError(
            f"names must have one entry for each of the {d} weights, not {len(names)}."
        )
    by_size = np.argsort(-np.abs(coefs).sum(axis=0), kind="stable")
    named, rest = np.sort(by_size[:_MOST_NAMED]), by_size[_MOST_NAMED:]
    ax = get_axes(ax)
    if len(rest):
        ax.plot(lams, coefs[:, rest], color=GREY, linewidth=0.6, alpha=0.5)
    lines = []
    for index, j in enumerate(named):
        label = f"$w_{{{j + 1}}}$" if names is None else as_text(names[j])
        lines += ax.plot(lams, coefs[:, j], label=label, **line_style(index))
    ax.set(xscale="log", xlabel=r"penalty weight $\lambda$", ylabel="weight")
    ax.legend(handles=lines, loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    return ax
