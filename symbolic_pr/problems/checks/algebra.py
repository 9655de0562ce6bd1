"""Eigenvectors and quadrics in floats. An axis is not unique in a tie, so it is tested and not recomputed."""

import numpy as np

from ..signs import Array
from . import line
from .models import Law


def eigenvectors(claimed: Array, values: Array, matrix: Array, metric: Array | None = None) -> Array:
    """The claimed rows if they are independent unit eigenvectors for these values, and NaN otherwise."""
    axes = np.array(claimed)
    images = axes if metric is None else axes @ metric
    residual = abs(axes @ matrix - values[: len(axes), None] * images).max() / (abs(matrix).max() or 1)
    are_orthonormal = np.allclose(axes @ axes.T, np.eye(len(axes)))
    are_fit = (
        are_orthonormal
        if metric is None
        else np.allclose(np.linalg.norm(axes, axis=1), 1) and np.linalg.matrix_rank(axes) == len(axes)
    )
    return axes if residual < 1e-8 and are_fit else axes * np.nan


def fitted_quadric(laws: list[Law], weights: Array) -> tuple[Array, Array, float]:
    """The coefficients of the log odds, from its values at the corners of a cross."""

    def odds(point: Array) -> float:
        return float(np.array([1, -1]) @ (line.log_densities(laws, point[None]).ravel() + np.log(weights)))

    steps = np.sqrt(np.diag(laws[0].covariance)) + abs(laws[0].mean)
    units = np.diag(steps)
    quadratic = np.array([[odds(u + v) + odds(-u - v) - odds(u - v) - odds(v - u) for u in units] for v in units]) / 8
    return (
        quadratic / np.outer(steps, steps),
        np.array([odds(u) - odds(-u) for u in units]) / (2 * steps),
        odds(0 * steps),
    )


def regrets(losses: Array) -> Array:
    return np.array([losses[1, 0] - losses[0, 0], losses[0, 1] - losses[1, 1]])
