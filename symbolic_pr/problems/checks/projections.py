"""Problems about samples. An axis is not unique in a tie, so it is tested and not recomputed."""

import numpy as np

from ..schema import Mse, Pca, Perceptron, Plane, Scattered, Tsne
from ..signs import Array, Signs
from . import models
from .line import Expected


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


def pca(problem: Pca, signs: Signs, claimed: Expected) -> Expected:
    data = None if problem.samples is None else signs.array(problem.samples)
    covariance = signs.array(problem.covariance) if data is None else models.covariance_of(data, problem.ddof)
    scale = np.sqrt(np.diag(covariance)) ** problem.standardize
    covariance = covariance / np.outer(scale, scale)
    values = np.linalg.eigvalsh(covariance)[::-1]
    axes = eigenvectors(claimed["axes"], values, covariance)
    error = np.trace(covariance) - np.trace(axes @ covariance @ axes.T)
    return {
        "covariance": covariance,
        "eigenvalues": values,
        "explained": values / values.sum(),
        "axes": axes,
        "mse": models.Roughly(error, 1e-10 * values[0]),
        "scores": None if data is None else (data - data.mean(axis=0)) / scale @ axes.T,
    }


def _scatters(problem: Scattered, signs: Signs) -> tuple[Array, Array, Array]:
    clouds, priors = [signs.array(c.samples) for c in problem.classes], models.priors(signs, problem.classes)
    within = np.tensordot(priors, np.array([models.covariance_of(cloud, problem.ddof) for cloud in clouds]), 1)
    between = np.atleast_2d(np.cov(np.array([cloud.mean(axis=0) for cloud in clouds]).T, aweights=priors, ddof=0))
    return within, between, np.vstack(clouds)


def lda(problem: Scattered, signs: Signs, claimed: Expected) -> Expected:
    within, between, data = _scatters(problem, signs)
    values = np.sort(np.linalg.eigvals(np.linalg.solve(within, between)).real)[::-1][: len(problem.classes) - 1]
    axes = eigenvectors(claimed["axes"], values, between, within)
    return {"within": within, "between": between, "eigenvalues": values, "axes": axes, "scores": data @ axes.T}


def class_kl(problem: Scattered, signs: Signs, claimed: Expected) -> Expected:
    within, between, _ = _scatters(problem, signs)
    values, vectors = np.linalg.eigh(within)
    ratios = np.sort(np.diag(vectors.T @ between @ vectors) / values)[::-1]
    axes = np.array(claimed["axes"])
    spreads = np.diag(axes @ within @ axes.T)
    if np.diff(values).min(initial=np.inf) < 1e-10 * values[-1] and np.isclose(
        sum(claimed["separability"]), ratios.sum()
    ):
        # In a repeated eigenvalue only the total is the same for every basis.
        ratios = np.array(claimed["separability"])
    are_best = np.allclose(np.diag(axes @ between @ axes.T) / spreads, ratios[: len(axes)])
    return {"separability": ratios, "axes": eigenvectors(axes, spreads, within) if are_best else None}


def discriminant_plane(problem: Plane, signs: Signs, claimed: Expected) -> Expected:
    """The second axis is Fisher's within the orthogonal complement of the first."""
    within, between, _ = _scatters(problem, signs)
    first, second = np.array(claimed["axes"])
    rest = np.linalg.svd(first[None])[2][1:]
    for axis, basis in ((first, np.eye(len(first))), (second, rest)):
        best = np.trace(np.linalg.solve(basis @ within @ basis.T, basis @ between @ basis.T))
        if not np.isclose(axis @ between @ axis / (axis @ within @ axis), best, rtol=1e-10, atol=1e-12):
            return {}
    return {"axes": [first, second]} if np.allclose([first @ first, second @ second, first @ second], [1, 1, 0]) else {}


def _labelled(problem: Perceptron | Mse, signs: Signs) -> tuple[Array, Array]:
    clouds = [signs.array(c.samples) for c in problem.classes]
    return np.c_[np.vstack(clouds), np.ones(sum(map(len, clouds)))], np.repeat([1.0, -1.0], list(map(len, clouds)))


def perceptron(problem: Perceptron, signs: Signs, claimed: Expected) -> Expected:
    data, labels = _labelled(problem, signs)
    weights = np.zeros(data.shape[1]) if problem.start is None else signs.array(problem.start).ravel()
    updates, place = 0, 0
    while updates <= claimed["updates"]:
        wrong = np.flatnonzero(labels * (data @ weights) <= 1e-11 * (abs(data) @ abs(weights)).max())
        if not len(wrong):
            break
        if problem.mode == "single":
            wrong = np.roll(wrong, -int(np.searchsorted(wrong, place)))[:1]
        weights, updates, place = (
            weights + signs.number(problem.rate) * labels[wrong] @ data[wrong],
            updates + 1,
            wrong[0] + 1,
        )
    return {"weights": weights, "updates": updates}


def least_squares(problem: Mse, signs: Signs, _claimed: Expected) -> Expected:
    data, labels = _labelled(problem, signs)
    targets = labels * (1 if problem.margins is None else signs.array(problem.margins).ravel())
    weights = np.linalg.lstsq(data, targets, rcond=1e-13)[0]
    return {"weights": weights, "squared_error": np.sum((data @ weights - targets) ** 2)}


def tsne(problem: Tsne, signs: Signs, _claimed: Expected) -> Expected:
    data, embedding, widths = signs.array(problem.samples), signs.array(problem.embedding), signs.array(problem.sigma)
    pairs = ~np.eye(len(data), dtype=bool)

    def distances(points: Array) -> Array:
        return np.asarray(((points[:, None] - points[None]) ** 2).sum(axis=2))

    logits = np.where(pairs, -distances(data) / (2 * widths**2), -np.inf)
    kernel = np.exp(logits - logits.max(axis=1, keepdims=True))
    p = kernel / kernel.sum(axis=1, keepdims=True)
    p = (p + p.T) / (2 * len(data))

    def similarities(points: Array) -> Array:
        kernel = pairs / (1 + distances(points))
        return np.asarray(kernel / kernel.sum())

    def cost(points: Array) -> Array:
        return np.asarray(np.sum(p[p > 0] * np.log(p[p > 0] / similarities(points)[p > 0])))

    # A step along the imaginary axis gives the derivative without cancellation.
    steps = np.eye(embedding.size).reshape(-1, *embedding.shape) * 1e-30j
    gradient = np.reshape([cost(embedding + step).imag * 1e30 for step in steps], embedding.shape)
    return {"p": p, "q": similarities(embedding), "cost": cost(embedding).item(), "gradient": gradient}
