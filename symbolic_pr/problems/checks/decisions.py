"""Problems about classes with densities."""

import numpy as np
import sympy

from ..schema import Bayes, Gaussian, InverseBoundary, Mle, Mqdf, NaiveBayes, Sequential, TwoClasses, coordinates, x
from ..signs import Array, Signs
from . import line, models
from .line import Expected
from .models import Law, Roughly
from .projections import eigenvectors


def _best(names: list[str], scores: Array) -> str:
    return names[int(np.argmax(scores <= scores.min() + 1e-12 * abs(scores).max()))]


def _decision(problem: Bayes | NaiveBayes, priors: Array, logs: Array, losses: Array) -> Expected:
    weighted = priors * np.exp(logs - logs.max())
    risks = losses @ (posteriors := weighted / weighted.sum())
    return {
        "posteriors": posteriors,
        "conditional_risks": risks,
        "decision": _best([*(c.name for c in problem.classes), "reject"], risks),
    }


def bayes(problem: Bayes, signs: Signs, claimed: Expected) -> Expected:
    priors, losses = models.priors(signs, problem.classes), models.losses(signs, problem.loss, len(problem.classes))
    if problem.classes[0].likelihood is not None:
        return _decision(problem, priors, np.log([signs.number(c.likelihood) for c in problem.classes]), losses)
    laws = models.laws(signs, problem)
    is_line = laws[0].mean is None or len(laws[0].mean) == 1
    expected = line.bayes(problem, signs, laws, claimed) if is_line else _surface(laws, priors, losses, claimed)
    if problem.observe is not None:
        point = signs.array(problem.observe).T
        expected |= _decision(problem, priors, line.log_densities(laws, point[0] if is_line else point).ravel(), losses)
    if {"bhattacharyya_bound", "chernoff_bound"} & claimed.keys():

        def bound(power: float) -> float:
            return float(
                priors[0] ** power
                * priors[1] ** (1 - power)
                * (line.overlap(laws, power) if is_line else _overlap(laws, power))
            )

        low, high = 0.0, 1.0
        for _ in range(14 * ("chernoff_bound" in claimed)):
            powers = np.linspace(low, high, 9)
            best = int(np.argmin([bound(power) for power in powers]))
            low, high = powers[max(best - 1, 0)], powers[min(best + 1, 8)]
        expected |= {"bhattacharyya_bound": bound(0.5), "chernoff_bound": bound((low + high) / 2)}
    return expected


def _overlap(laws: list[Law], power: float) -> float:
    """The product of the two powers is a multiple of a normal density, so one point gives its integral."""
    precisions = [s * np.linalg.inv(law.covariance) for s, law in zip((power, 1 - power), laws, strict=True)]
    covariance = np.linalg.inv(sum(precisions))
    peak = covariance @ sum(p @ law.mean for p, law in zip(precisions, laws, strict=True))
    height = np.array([power, 1 - power]) @ line.log_densities(laws, peak[None]).ravel()
    return float(np.exp(height) * np.sqrt(np.linalg.det(2 * np.pi * covariance)))


def _fitted_quadric(laws: list[Law], weights: Array) -> tuple[Array, Array, float]:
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


def _surface(laws: list[Law], priors: Array, losses: Array, claimed: Expected) -> Expected:
    size = len(laws[0].mean)
    if len(laws) > 2:
        logs = line.log_densities(laws, probe(size)[None]).ravel()
        return {"discriminants": logs + np.log(priors) + size * np.log(2 * np.pi) / 2}
    A, b, c = _fitted_quadric(laws, priors * [losses[1, 0] - losses[0, 0], losses[0, 1] - losses[1, 1]])
    expected = {
        "surface_quadratic": A,
        "surface_linear": b,
        "surface_constant": c,
        "surface": probe(size) @ A @ probe(size) + b @ probe(size) + c,
    }
    if "bayes_error" in claimed:
        expected["bayes_error"] = _error_by_rays(laws, priors)
    return expected | ({"surface_type": _conic(A, b, c, laws)} if size == 2 else {})


def probe(size: int) -> Array:
    """The point at which answers that are functions of x are compared."""
    return np.array([0.3 + 0.2 * n for n in range(1, size + 1)])


def _conic(A: Array, b: Array, c: float, laws: list[Law]) -> str:
    """By the signs of the eigenvalues of A and of the matrix of the whole form, in coordinates that suit the data."""
    frame = np.eye(3)
    frame[:2] = np.column_stack([np.linalg.cholesky(laws[0].covariance), laws[0].mean])
    whole = frame.T @ np.block([[A, b[:, None] / 2], [b / 2, c]]) @ frame

    def inertia(matrix: Array) -> tuple[int, int]:
        values = np.linalg.eigvalsh(matrix)
        counts = [int(np.sum(sign * values > 1e-10 * max(abs(whole).max(), 1))) for sign in (1, -1)]
        return max(counts), min(counts)

    table = {
        ((0, 0), (1, 1)): "line", ((1, 0), (1, 1)): "two lines", ((1, 1), (1, 1)): "two lines",
        ((1, 0), (2, 1)): "parabola", ((1, 1), (2, 1)): "hyperbola", ((2, 0), (2, 1)): "ellipse",
    }  # fmt: skip
    kind = table.get((inertia(whole[:2, :2]), inertia(whole)), "empty")
    return (
        "circle"
        if kind == "ellipse" and np.allclose(A, A[0, 0] * np.eye(2), atol=1e-9 * abs(A).max(), rtol=0)
        else kind
    )


def _error_by_rays(laws: list[Law], priors: Array) -> Roughly:
    """Along a ray from a mean, the log odds are a quadratic in the radius, whose distribution is known."""
    A, b, c = _fitted_quadric(laws, priors)
    size, rays = len(b), 4000 if len(b) == 2 else 20_000
    angles = (np.arange(rays) + 0.5) * 2 * np.pi / rays
    directions = (
        np.c_[np.cos(angles), np.sin(angles)] if size == 2 else np.random.default_rng(0).standard_normal((rays, size))
    )
    radii = np.linspace(0, 14 + size**0.5, 20_001)
    density = radii ** (size - 1) * np.exp(-(radii**2) / 2)
    outside = np.cumsum(((density[1:] + density[:-1]) / 2)[::-1])[::-1]
    chances = np.zeros(rays)
    for sign, prior, law in zip((-1, 1), priors, laws, strict=True):
        steps = directions / np.linalg.norm(directions, axis=1, keepdims=True) @ np.linalg.cholesky(law.covariance).T
        a, slope, start = (
            np.sum(steps @ A * steps, axis=1),
            steps @ (2 * A @ law.mean + b),
            law.mean @ A @ law.mean + b @ law.mean + c,
        )
        with np.errstate(all="ignore"):
            half = -(slope + np.copysign(np.sqrt(slope**2 - 4 * a * start), slope)) / 2
            roots = np.sort(np.clip(np.nan_to_num([half / a, start / half]), 0, radii[-1]), axis=0)
        edges = np.vstack([np.zeros(rays), roots, np.full(rays, radii[-1])])
        middles, beyond = (edges[1:] + edges[:-1]) / 2, np.interp(edges, radii, np.append(outside, 0) / outside[0])
        odds = a * middles**2 + slope * middles + start
        chances += prior * np.sum(-np.diff(beyond, axis=0) * (odds < -1e-11 if sign < 0 else odds >= -1e-11), axis=0)
    return Roughly(
        chances.mean(),
        1e-12 + (1e-3 * chances.mean() if size == 2 else 6 * chances.std() / rays**0.5 + 1e-3 * chances.mean()),
    )


def naive_bayes(problem: NaiveBayes, signs: Signs, _claimed: Expected) -> Expected:
    tables, smoothing = [np.array(c.samples) for c in problem.classes], signs.number(problem.smoothing)
    kinds = np.array([len(np.unique(column)) for column in np.vstack(tables).T])
    logs = [
        np.log(((table == problem.observe).sum(axis=0) + smoothing) / (len(table) + smoothing * kinds)).sum()
        for table in tables
    ]
    return _decision(problem, models.priors(signs, problem.classes), np.array(logs), 1 - np.eye(len(tables)))


def sequential(problem: Sequential, signs: Signs, _claimed: Expected) -> Expected:
    alpha, beta = map(signs.number, problem.errors)
    expected: Expected = {
        "upper": (1 - alpha) / beta,
        "lower": alpha / (1 - beta),
        "stopped_after": None,
        "decision": "undecided",
    }
    if problem.observe is not None:
        points = signs.array(problem.observe)
        sums = np.cumsum(
            np.subtract(
                *line.log_densities(models.laws(signs, problem), points.ravel() if points.shape[1] == 1 else points)
            )
        )
        stops = np.flatnonzero(
            (sums >= np.log(expected["upper"]) - 1e-11) | (sums <= np.log(expected["lower"]) + 1e-11)
        )
        if len(stops):
            expected |= {"stopped_after": stops[0] + 1, "decision": problem.classes[int(sums[stops[0]] < 0)].name}
    return expected


def gaussian(problem: Gaussian, signs: Signs, claimed: Expected) -> Expected:
    mean, covariance = signs.array(problem.mean).ravel(), signs.array(problem.covariance)
    values = np.linalg.eigvalsh(covariance).astype(float)[::-1]
    axes = eigenvectors((np.array(claimed["whitening"]) * np.sqrt(values)).T, values, covariance)
    expected = {"eigenvalues": values, "whitening": axes.T / np.sqrt(values)}
    if problem.observe is not None:
        point = signs.array(problem.observe).ravel()
        distance = np.sum(np.linalg.solve(np.linalg.cholesky(covariance), point - mean) ** 2)
        expected |= {
            "mahalanobis_squared": distance,
            "density": np.exp(models.normal(mean, covariance).log_at(point[None])[0]),
        }
    return expected


def mqdf(problem: Mqdf, signs: Signs, claimed: Expected) -> Expected:
    costs = []
    for law, claim in zip(models.laws(signs, problem), claimed["costs"], strict=True):
        values, vectors = np.linalg.eigh(law.covariance)
        gap, replaced = signs.array(problem.observe).ravel() - law.mean, len(values) - (problem.keep or 0)
        constant = values[:replaced].mean() if problem.h2 is None and replaced else signs.number(problem.h2 or 1)
        modified = (
            values + constant if problem.variant == 1 else np.where(np.arange(len(values)) < replaced, constant, values)
        )
        covariance = vectors * modified @ vectors.T
        cost = gap @ np.linalg.solve(covariance, gap) + np.linalg.slogdet(covariance)[1]
        if (
            problem.variant == 2
            and 0 < replaced < len(values)
            and np.isclose(values[replaced - 1], values[replaced], rtol=1e-10)
        ):
            # The cut falls inside a repeated eigenvalue, so every cost between the extreme choices is right.
            squares, tied = (vectors.T @ gap) ** 2, np.isclose(values, values[replaced], rtol=1e-10)
            base = cost - np.sum(squares[tied] / modified[tied])
            cost = np.clip(claim, *(base + squares[tied].sum() / np.sort(modified[tied])[[-1, 0]]))
        costs.append(cost)
    return {"costs": costs, "decision": _best([c.name for c in problem.classes], np.array(costs))}


def divergence(problem: TwoClasses, signs: Signs, _claimed: Expected) -> Expected:
    def between(first: Law, second: Law) -> float:
        if first.mean is None or len(first.mean) == 1:
            return line.divergence(first, second)
        # The log ratio is quadratic, so its mean over these points is its expectation.
        steps = np.linalg.cholesky(first.covariance).T * len(first.mean) ** 0.5
        return float(
            np.mean(np.subtract(*line.log_densities([first, second], first.mean + np.vstack([steps, -steps]))))
        )

    laws = models.laws(signs, problem)
    return {"kl": between(*laws), "kl_reversed": between(*laws[::-1])}


def mle(problem: Mle, signs: Signs, claimed: Expected) -> Expected:
    """No value on a wide grid may be more likely than the claimed one."""
    theta, estimate, samples = problem.parameter, claimed["estimate"], np.array(claimed["samples"])[:, None]
    others = {symbol: value for symbol, value in signs.reference.items() if symbol != theta}
    density, low, high = (
        models.as_function(part.xreplace(others), x, theta) for part in (problem.pdf, *problem.support)
    )
    offsets = np.geomspace(1e-6, 1e4, 300) * (abs(estimate) or 1)
    trials = np.array([estimate, *(estimate + offsets), *(estimate - offsets)])
    limits = {"real": (-np.inf, np.inf), "positive": (0, np.inf), "probability": (0, 1)}[signs.ranges[theta]]
    trials = trials[(limits[0] <= trials) & (trials <= limits[1])]
    slack = 1e-12 * (1 + abs(samples))
    is_inside = (low(samples, trials) - slack <= samples) & (samples <= high(samples, trials) + slack)
    logs = np.nan_to_num(np.log(density(samples, trials) * is_inside + 0 * trials), nan=-np.inf, neginf=-np.inf).sum(
        axis=0
    )
    return {"estimate": estimate if logs[0] >= logs.max() - 1e-11 * (1 + abs(logs[0])) else trials[np.argmax(logs)]}


def inverse_boundary(problem: InverseBoundary, signs: Signs, claimed: Expected) -> Expected:
    """Each solution must give the stated boundary. That none is missing rests on the exact solver alone."""
    confirmed = []
    for row in claimed["solutions"]:
        at = Signs(signs.ranges, dict(zip(signs.ranges, map(sympy.Float, row), strict=True)))
        laws, losses = models.laws(at, problem), models.losses(at, problem.loss, 2)
        A, b, c = _fitted_quadric(
            laws, models.priors(at, problem.classes) * [losses[1, 0] - losses[0, 0], losses[0, 1] - losses[1, 1]]
        )
        boundary = models.as_function(problem.boundary.xreplace(at.reference), *coordinates(len(b)))
        points = np.random.default_rng(0).standard_normal((20, len(b)))
        ours, given = np.sum(points @ A * points, axis=1) + points @ b + c, boundary(*points.T)
        if len(b) == 1 and sympy.degree(problem.boundary, x) == 1:
            root = boundary(0.0) / (boundary(0.0) - boundary(1.0))
            residual = A[0, 0] * root**2 + b[0] * root + c
        else:
            residual = abs(ours - given * (ours @ given) / (given @ given)).max()
        confirmed += [row] * bool(abs(residual) < 1e-8 * abs(ours).max())
    return {"solutions": confirmed}
