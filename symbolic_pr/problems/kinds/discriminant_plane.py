"""Fisher's direction, and the best one that is orthogonal to it."""

import numpy as np
import sympy
from pydantic import Field

from ...errors import InputError
from ...proof.words import say
from .. import library
from ..axes import in_spaces
from ..checks.compare import Expected
from ..classes import MU, state_classes
from ..eigen import answer_axes, plain_direction, show_direction, state_axes
from ..kind import Kind, Variation
from ..laws import Class
from ..signs import Signs
from ..solution import Sheet
from ..tidy import tidy
from ..variation.redraw import redraw_classes
from ..working.scatter import Scattered, draw_axes, fisher, float_scatters, of_scatters, scatters


class Plane(Scattered):
    classes: list[Class] = Field(alias="class", min_length=2, max_length=2)


def _solve(problem: Plane, sheet: Sheet) -> None:
    state_classes(sheet, problem.classes)
    sheet.state(
        "The axes of the discriminant plane are Fisher's direction, and the best direction that is orthogonal to it.",
        "鉴别平面由 Fisher 鉴别向量和与它正交的第二个鉴别向量张成。",
    )
    sheet.ask("Find the axes.", "求这两个鉴别向量。")
    within, _, means = scatters(problem, sheet)
    if within.rows < 2:
        raise InputError("class.samples: a plane needs two dimensions or more")
    state_axes(sheet)
    first = fisher(sheet, within, means, r"\mathbf{w}_1")
    second = tidy(library.apply("discriminant-plane", "second", {"S_w": within, "m": means[0] - means[1]}))
    lines = [f"{library.result('discriminant-plane', 'second').latex} {sheet.show.equals(second)}"]
    words = (
        rf"The second vector, with $\mathbf{{m}} = {MU}_1 - {MU}_2$.",
        rf"第二个鉴别向量，其中 $\mathbf{{m}} = {MU}_1 - {MU}_2$。",
    )
    test = None
    if not any(map(sheet.signs.of, second)):
        second, *others = first.T.nullspace()
        test = in_spaces([first, sympy.Matrix.hstack(second, *others)]) if others else None
        words = (
            "The means differ only along the first vector. No orthogonal direction separates them, so any will do.",
            "两类均值只在第一个鉴别向量的方向上有差别，与它正交的方向都不能区分两类，可以任取。",
        )
    second = plain_direction(second, sheet.signs)
    sheet.step(*words, *lines, show_direction(sheet, r"\mathbf{w}_2", second))
    axes = answer_axes(sheet, "Axes", "鉴别向量", [first, second], test)
    draw_axes(problem, sheet, axes)


def _check(problem: Plane, signs: Signs, claimed: Expected) -> Expected:
    """The second axis is Fisher's within the orthogonal complement of the first."""
    within, between, expected = float_scatters(problem, signs)
    first, second = np.array(claimed["axes"])
    rest = np.linalg.svd(first[None])[2][1:]
    for axis, basis in ((first, np.eye(len(first))), (second, rest)):
        best = np.trace(np.linalg.solve(basis @ within @ basis.T, basis @ between @ basis.T))
        if not np.isclose(axis @ between @ axis / (axis @ within @ axis), best, rtol=1e-10, atol=1e-12):
            return {}
    return (
        expected | {"axes": [first, second]}
        if np.allclose([first @ first, second @ second, first @ second], [1, 1, 0])
        else {}
    )


KIND = Kind(say("Discriminant plane", "鉴别平面"), Plane, _solve, _check, Variation(redraw_classes), of_scatters)
