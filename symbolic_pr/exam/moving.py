"""The same problem on other axes: x becomes s x + t, and in more dimensions an axis may be reversed."""

from dataclasses import dataclass
from typing import Any

import sympy

from ..problems import schema
from ..problems.formulas import Exact
from .dice import Dice, grid
from .draft import Draft


@dataclass(frozen=True)
class Motion:
    scale: int
    signs: list[int]
    shifts: list[Exact]

    def place(self, value: Exact, axis: int = 0) -> Exact:
        return self.scale * self.signs[axis] * value + self.shifts[axis]

    def points(self, rows: Exact) -> Exact:
        return sympy.Matrix(*rows.shape, lambda row, axis: self.place(rows[row, axis], axis))

    def covariance(self, matrix: Exact) -> Exact:
        return sympy.diag(*self.signs) * matrix * sympy.diag(*self.signs) * self.scale**2

    def formula(self, formula: Exact) -> Exact:
        names = schema.coordinates(len(self.signs))
        back = {
            name: (name - shift) * sign / self.scale
            for name, sign, shift in zip(names, self.signs, self.shifts, strict=True)
        }
        return formula.xreplace(back)


def move(problem: Any, draft: Draft, dice: Dice) -> None:
    holders: list[tuple[Any, tuple[str | int, ...]]] = [(problem, ())]
    for n, given in enumerate(getattr(problem, "classes", ())):
        holders.append((given, ("class", n)))
        families = (
            name for name in ("normal", "uniform", "laplace", "cauchy", "exponential") if getattr(given, name, None)
        )
        holders += [(getattr(given, name), ("class", n, name)) for name in families]
    fields = [
        (key, value, path) for holder, path in holders for key, value in holder if not isinstance(value, str | None)
    ]
    tables = [
        value.T if key == "mean" else value for key, value, _ in fields if key in {"mean", "samples", "covariance"}
    ]
    size, step = tables[0].cols if tables else 1, grid(entry for table in tables for entry in table)
    # An exponential density starts at zero, and so does many a model with a parameter.
    is_anchored = any(key == "rate" and path for key, _, path in fields) or (
        isinstance(problem, schema.Mle) and not dice.reach
    )
    motion = Motion(
        dice.factor(),
        [dice.sign() if size > 1 else 1 for _ in range(size)],
        [step * dice.integer(3) * (not is_anchored) for _ in range(size)],
    )
    renamed = {}
    if isinstance(problem, schema.Mle) and problem.symbols.get(str(problem.parameter)) != "probability":
        renamed[problem.parameter] = problem.parameter * dice.factor()
    for key, value, path in fields:
        if (moved := _moved(problem, motion, key, value, is_of_class=bool(path))) is not None:
            draft.put(
                [part.xreplace(renamed) for part in moved] if key == "support" else moved.xreplace(renamed), *path, key
            )
    if isinstance(problem, schema.InverseBoundary):
        constant, rest = sympy.expand(motion.formula(problem.boundary)).primitive()[1].as_coeff_Add()
        constant, rest = (-constant, -rest) if rest.could_extract_minus_sign() else (constant, rest)
        draft.data["boundary"] = f"{sympy.latex(rest, ln_notation=True)} = {sympy.latex(-constant)}"


def _moved(problem: Any, motion: Motion, key: str, value: Any, *, is_of_class: bool) -> Any:
    match key:
        case "mean" if isinstance(problem, schema.InverseBoundary):
            # An unknown that stands nowhere else is as unknown after the motion.
            used = [entry for given in problem.classes if given.normal for entry in given.normal.mean]
            is_free = [e.is_Symbol and not e.is_positive and sum(other.has(e) for other in used) == 1 for e in value]
            return sympy.Matrix([e if is_free[n] else motion.place(e, n) for n, e in enumerate(value)])
        case "samples" | "observe" if key == "samples" or isinstance(problem, schema.Sequential):
            return motion.points(value)
        case "mean" | "observe":
            return motion.points(value.T)
        case "covariance":
            return motion.covariance(value)
        case "low" | "high" | "location":
            return motion.place(value)
        case "support":
            return [motion.place(end) for end in value]
        case "sd" | "scale" | "sigma" | "embedding":
            return value * motion.scale
        case "variance" | "h2":
            return value * motion.scale**2
        case "rate" if is_of_class:
            return value / motion.scale
        case "pdf":
            return sympy.factor_terms(motion.formula(value) / motion.scale)
    return None
