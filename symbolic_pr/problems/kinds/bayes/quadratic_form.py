"""The chance that a quadratic function of a normal vector is positive, which has no closed form."""

import numpy as np

from ...signs import Array


def chance_positive(quadratic: Array, linear: Array, constant: float, mean: Array, covariance: Array) -> float:
    """By inverting its moment generating function along a ray from the saddle point, on which it decays."""
    root = np.linalg.cholesky(covariance)
    squares, rotation = np.linalg.eigh(root.T @ quadratic @ root)
    slopes = rotation.T @ root.T @ (2 * quadratic @ mean + linear)
    offset = mean @ quadratic @ mean + linear @ mean + constant
    size = max(abs(squares).max(), abs(slopes).max())
    if size == 0:
        return float(offset > 0)
    squares, slopes, offset = np.where(abs(squares) > 1e-13 * size, squares / size, 0), slopes / size, offset / size

    def log_integrand(s: Array) -> Array:
        gaps = 1 - 2 * np.outer(s, squares)
        return np.asarray(offset * s - np.log(s) + (np.outer(s**2, slopes**2) / gaps - np.log(gaps)).sum(axis=1) / 2)

    trials = np.geomspace(1e-7, 0.99, 400) * min(1e4, 0.5 / max(squares.max(), 1e-9))
    saddle = trials[np.argmin(log_integrand(trials))]
    is_curved = squares != 0
    drift = offset - np.sum(slopes[is_curved] ** 2 / (4 * squares[is_curved]))
    # Far out the integrand is exp(drift · s), so the ray leans to the side where that vanishes.
    lean = np.exp(1j * (np.pi / 2 + np.pi / 8 * np.sign(drift)))
    lean = lean if is_curved.all() else 1j
    step = 0.004
    distances = saddle * np.exp(np.arange(-36, 40, step))
    with np.errstate(all="ignore"):
        terms = np.exp(log_integrand(saddle + distances * lean)) * lean * distances
    return float(np.clip(np.nan_to_num(terms).imag.sum() * step / np.pi, 0, 1))
