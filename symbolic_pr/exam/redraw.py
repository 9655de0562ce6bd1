"""Fresh data for a problem of each kind."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import sympy

from ..problems import schema
from ..problems.classes import mean_and_scatter
from ..problems.formulas import Exact
from . import construction as build
from .dice import Dice, grid
from .draft import Draft
from .moving import move

_FAR_APART = 2.0
# Each family's places on the axis, and its sizes.
_FAMILIES = {
    "uniform": (("low", "high"), ()),
    "laplace": (("location",), ("scale",)),
    "cauchy": (("location",), ("scale",)),
    "exponential": ((), ("rate",)),
}


def redraw(problem: Any, draft: Draft, dice: Dice, *, keeps_geometry: bool) -> None:
    """Moving the data keeps its geometry, such as a tie that is meant. It also serves where data cannot be built."""
    _redraw_decisions(problem, draft, dice)
    samples = problem.sample_tables
    is_irregular = any(not entry.is_Rational for table in samples for entry in table)
    if isinstance(problem, schema.NaiveBayes):
        return _categories(draft, dice)
    if keeps_geometry or is_irregular:
        return move(problem, draft, dice)
    match problem:
        case schema.Pca():
            _principal_components(problem, draft, dice)
        case schema.Gaussian():
            draft.put(build.covariances(dice, [problem.covariance])[0], "covariance")
            draft.put(mean := _centres(dice, [problem.mean])[0], "mean")
            _observe(problem, draft, dice, [problem.mean], [mean])
        case schema.Linear():
            for n, points in enumerate(build.separated(dice, *samples)):
                draft.put(points, "class", n, "samples")
        case schema.Tsne():
            for key in ("samples", "embedding"):
                like = getattr(problem, key)
                draft.put(sympy.Matrix(build.scattered(dice, like, like.rows)) * grid(like), key)
        case schema.Mle() if samples:
            step = grid(samples[0])
            low, high = int(min(samples[0]) / step), int(max(samples[0]) / step) + dice.reach
            draft.put(samples[0].applyfunc(lambda _: step * dice.random.randint(low, high)), "samples")
        case schema.Scattered() | schema.Fitted() if len(samples) == len(problem.classes):
            _sampled_classes(problem, draft, dice)
        case schema.InverseBoundary():
            move(problem, draft, dice)
        case schema.Fitted() if not samples and all(c.pdf is None for c in problem.classes):
            _modelled_classes(problem, draft, dice)
        case _:
            move(problem, draft, dice)
    return None


def _redraw_decisions(problem: Any, draft: Draft, dice: Dice) -> None:
    """Priors, losses and error rates, which do not depend on the axes."""
    priors = [given.prior for given in getattr(problem, "classes", ())]
    # The means of three or more classes are built for the weights that they have.
    if priors and None not in priors and not (isinstance(problem, schema.Scattered) and len(priors) > 2):
        for n, prior in enumerate(dice.shares(priors)):
            draft.put(prior, "class", n, "prior")
    if loss := getattr(problem, "loss", None):
        if loss.matrix is not None:
            draft.put(loss.matrix.applyfunc(dice.sizes(loss.matrix).get), "loss", "matrix")
        if loss.reject is not None:
            draft.put(dice.near(loss.reject), "loss", "reject")
    if isinstance(problem, schema.NeymanPearson):
        draft.put(dice.level(problem.alpha), "alpha")
    if isinstance(problem, schema.Sequential):
        levels = {error: dice.level(error) for error in problem.errors}
        draft.put([levels[error] for error in problem.errors], "errors")


def _centres(dice: Dice, means: Sequence[Exact]) -> list[Exact]:
    places = [dice.places(column) for column in zip(*means, strict=True)]
    return [sympy.Matrix([axis[entry] for axis, entry in zip(places, mean, strict=True)]) for mean in means]


def _observe(problem: Any, draft: Draft, dice: Dice, old: Sequence[Exact], new: Sequence[Exact]) -> None:
    """An observation lies among the new means about as it lay among the old."""
    if (observed := getattr(problem, "observe", None)) is None or not old:
        return
    points, step = observed if isinstance(problem, schema.Sequential) else observed.T, grid(observed)

    def placed(row: int, axis: int) -> Exact:
        before, after = ([mean[axis] for mean in means] for means in (old, new))
        if not all(value.is_Rational for value in (*before, *after, points[row, axis])):
            return points[row, axis] - before[0] + after[0]
        ratio = (max(after) - min(after)) / (max(before) - min(before)) if len(set(before)) > 1 else 1
        place = min(after) + (points[row, axis] - min(before)) * ratio
        return step * (round(place / step) + dice.integer(1))

    draft.put(sympy.Matrix(*points.shape, placed), "observe")


def _modelled_classes(problem: schema.Fitted, draft: Draft, dice: Dice) -> None:
    classes = problem.classes
    if all(c.likelihood is not None for c in classes):
        values = dice.sizes(c.likelihood for c in classes)
        is_chance = all(value.is_Rational and value <= 1 for value in values)
        for n, given in enumerate(classes):
            value = values[given.likelihood]
            draft.put(value if not is_chance or value < 1 else given.likelihood, "class", n, "likelihood")
        return
    places: dict[tuple[int, str, str], Exact] = {}
    sizes: dict[tuple[int, str, str], Exact] = {}
    for n, given in enumerate(classes):
        for family, (located, sized) in _FAMILIES.items():
            if model := getattr(given, family):
                places |= {(n, family, key): sympy.Matrix([getattr(model, key)]) for key in located}
                sizes |= {(n, family, key): getattr(model, key) for key in sized}
        if given.normal:
            places[n, "normal", "mean"] = given.normal.mean
    old = list(places.values())
    for path, place in zip(places, new := _centres(dice, old), strict=True):
        draft.put(place, "class", *path)
    drawn = dice.sizes(sizes.values())
    for path, size in sizes.items():
        draft.put(drawn[size], "class", *path)
    _normal_spreads({n: c.normal for n, c in enumerate(classes) if c.normal}, draft, dice)
    _observe(problem, draft, dice, old, new)
    if isinstance(problem, schema.Mqdf) and problem.h2 is not None:
        draft.put(dice.near(problem.h2), "h2")


def _normal_spreads(normals: dict[int, schema.Normal], draft: Draft, dice: Dice) -> None:
    """Where the standard deviations were rational, they stay so."""
    matrices = {n: normal.covariance for n, normal in normals.items() if normal.covariance is not None}
    for n, matrix in zip(matrices, build.covariances(dice, list(matrices.values())), strict=True):
        draft.put(matrix, "class", n, "normal", "covariance")
    variances = {n: v.sd**2 if v.variance is None else v.variance for n, v in normals.items() if n not in matrices}
    is_square = any(v.sd is not None for v in normals.values()) or all(
        sympy.sqrt(v).is_Rational for v in variances.values()
    )
    spreads = {n: sympy.sqrt(variance) if is_square else variance for n, variance in variances.items()}
    drawn = dice.sizes(spreads.values())
    for n, spread in spreads.items():
        draft.put(drawn[spread], "class", n, "normal", "sd")
        draft.put(drawn[spread] ** (2 if is_square else 1), "class", n, "normal", "variance")


def _rank(scatter: Exact) -> int:
    return int(np.linalg.matrix_rank(np.array(scatter, dtype=float)))


def _principal_components(problem: schema.Pca, draft: Draft, dice: Dice) -> None:
    if problem.samples is None and problem.standardize:
        size = problem.covariance.rows
        points = build.cloud(dice, 2 * size, build.paired_axes(dice, size, size)) * _units(dice, size)
        return draft.put(sympy.Matrix(points.T @ points) / 2, "covariance")
    if problem.samples is None:
        return draft.put(build.covariances(dice, [problem.covariance])[0], "covariance")
    (count, size), (mean, scatter) = problem.samples.shape, mean_and_scatter(problem.samples)
    if problem.standardize:
        points = build.cloud(dice, count, build.paired_axes(dice, size, _rank(scatter))) * _units(dice, size)
    else:
        points = build.cloud(
            dice, count, build.axes(dice, size, is_slanted=not scatter.is_diagonal())[: _rank(scatter)]
        )
    return draft.put(points + [dice.random.randint(1, 5 + dice.reach) * any(mean) for _ in range(size)], "samples")


def _units(dice: Dice, count: int) -> list[int]:
    return [dice.factor() for _ in range(count)]


def _sampled_classes(problem: schema.Scattered | schema.Fitted, draft: Draft, dice: Dice) -> None:
    tables = [given.samples for given in problem.classes]
    means, scatters = zip(*map(mean_and_scatter, tables), strict=True)
    size, is_slanted = tables[0].cols, not all(scatter.is_diagonal() for scatter in scatters)
    shared = build.axes(dice, size, is_slanted=is_slanted)
    weights = [
        c.prior if c.prior is not None and c.prior.is_Rational else sympy.Integer(c.samples.rows)
        for c in problem.classes
    ]
    is_separate = getattr(problem, "covariance", None) == "separate"
    clouds = []
    for table, scatter in zip(tables, scatters, strict=True):
        basis = build.axes(dice, size, is_slanted=not scatter.is_diagonal()) if is_separate else shared
        kept = sorted(dice.random.sample(range(size), _rank(scatter)))
        clouds.append(build.cloud(dice, table.rows, basis[kept]) if kept else np.zeros(table.shape, dtype=np.int64))
    # The classes lie about as far apart as they did.
    wanted = min(_separation(np.array([list(mean) for mean in means]), sum(scatters[1:], scatters[0])), _FAR_APART)
    within = sum(cloud.T @ cloud for cloud in clouds)
    choices = [build.class_means(dice, weights, shared) for _ in range(8)]
    centres = min(choices, key=lambda choice: round(abs(_separation(choice, within) - wanted), 6))
    for n, (cloud, centre) in enumerate(zip(clouds, centres, strict=True)):
        draft.put(cloud + centre, "class", n, "samples")
    _observe(problem, draft, dice, means, list(map(sympy.Matrix, centres)))


def _separation(means: Any, scatter: Any) -> float:
    """The root of the trace of S_w⁻¹ S_b, up to a factor that the sizes of the classes fix."""
    offsets = np.array(means, dtype=float) - np.array(means, dtype=float).mean(axis=0)
    return float(np.trace(offsets @ np.linalg.pinv(np.array(scatter, dtype=float)) @ offsets.T) ** 0.5)


def _categories(draft: Draft, dice: Dice) -> None:
    """A third of the cells take the value that another sample has."""
    tables = [given["samples"] for given in draft.data["class"]]
    for table in tables:
        table[:] = [row if isinstance(row, list) else [row] for row in table]
    columns = list(zip(*(row for table in tables for row in table), strict=True))
    for row in (row for table in tables for row in table):
        row[:] = [
            dice.random.choice(c) if dice.random.random() < 1 / 3 else cell
            for cell, c in zip(row, columns, strict=True)
        ]
    columns = list(zip(*(row for table in tables for row in table), strict=True))
    draft.data["observe"] = list(map(dice.random.choice, columns))
