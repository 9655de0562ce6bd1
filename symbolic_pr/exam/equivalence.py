"""Whether a typed answer is one of the forms of the right one."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import permutations
from typing import Any

import numpy as np
import sympy
from numpy.typing import NDArray

from ..problems.formulas import Exact
from ..problems.load import Loaded
from ..problems.schema import Mle, coordinates
from ..problems.signs import Signs
from ..problems.solution import Solution, nested
from ..problems.solvers import mle
from .names import in_order_of_classes, read_names
from .typed import Typed, as_lists, flattened, number, read_equation, read_value, spelled

Array = NDArray[np.float64]
Point = Mapping[Exact, Exact]
NAMED = {"decision", "regions", "surface_type"}
_UNORDERED = {"boundaries", "eigenvalues", "separability", "explained"}
_EXACT = 1e-9
_NOTHING = re.compile(
    r"none|no (?:boundary|boundaries|solution)s?|empty|\\emptyset|∅|无|没有|不存在|\(\)|\[\]", re.IGNORECASE
)
_BY_CLASS = {"posteriors", "conditional_risks", "errors", "costs", "least_favourable_priors", "discriminants"}
_SAMPLE, _SCRIPT = r"[xX]_(?:[ijkn]|\{[ijkn]\})", r"(?:\{[^{}]*\}|\w)"
_SAMPLE_SUM = re.compile(
    rf"\\sum(?:_{_SCRIPT})?(?:\^{_SCRIPT})?\s*"
    rf"(?P<term>(?:\\(?:ln|log)\s*)?(?:{_SAMPLE}|\|[^|]*\||\([^()]*\))(?:\^{_SCRIPT})?)"
    r"|(?P<mean>\\(?:bar|overline)\s*(?:\{[xX]\}|[xX]))"
    rf"|\\?(?P<end>max|min)(?:_{_SCRIPT})?\s*(?:{_SAMPLE}|\({_SAMPLE}\))"
)


@dataclass(frozen=True)
class Numbers:
    """An answer at one value of the symbols. `room` is how far rounding may have moved each entry."""

    values: Array
    room: Array

    def are(self, right: Array) -> bool:
        if self.values.shape != right.shape:
            return False
        size = np.nan_to_num(abs(right), posinf=0)
        # Beside a much larger entry, a tiny one may be given as 0.
        room = self.room * (1 + _EXACT) + _EXACT * size + 1e-13 * size.max(initial=0)
        with np.errstate(invalid="ignore"):
            return bool(((self.values == right) | (abs(self.values - right) <= room)).all())

    def are_multiple_of(self, right: Array, *, positive: bool = False) -> bool:
        """Whether one factor brings every entry of `right` within its room."""
        if self.values.shape != right.shape or not self.values.any():
            return False
        room, is_used = self.room + _EXACT * abs(self.values).max(), abs(right) > _EXACT * abs(right).max()
        ends = np.sort([(self.values + sign * room)[is_used] / right[is_used] for sign in (-1, 1)], axis=0)
        is_sure = is_used.any() and ends[0].max() <= ends[1].min() and not (positive and ends[1].min() <= 0)
        return bool(is_sure and (abs(self.values) <= room)[~is_used].all())

    def __getitem__(self, index: Any) -> "Numbers":
        return Numbers(self.values[index], self.room[index])

    def shaped(self, *shape: int) -> "Numbers":
        return Numbers(self.values.reshape(shape), self.room.reshape(shape))


# From what was typed and the right answer, to what is compared with it.
Loosen = Callable[[Numbers, Array], Numbers]


@dataclass(frozen=True)
class Key:
    """The answers of one solution, and the problem that they belong to."""

    loaded: Loaded
    solution: Solution

    def at(self, key: str, point: Point) -> Array:
        result = self.solution.answers[key].result
        if key in {"surface", "discriminants"}:
            formulas = [result.lhs - result.rhs] if key == "surface" else [g - result[0] for g in result[1:]]
            return np.array([number(c, point) for f in formulas for c in _coefficients(f, self.coordinates)])
        if isinstance(self.loaded.problem, Mle):
            signs = Signs(self.loaded.ranges, point)
            result = mle.at_samples(result, mle.trial_samples(self.loaded.problem, signs), signs)
        return np.array(nested(result, lambda entry: number(entry, point)), dtype=float)

    @cached_property
    def coordinates(self) -> list[Exact]:
        answers = self.solution.answers
        if "surface_linear" in answers:
            return coordinates(len(answers["surface_linear"].result))
        used = {str(s) for g in answers["discriminants"].result for s in g.free_symbols}
        return coordinates(max((int(name[2:]) for name in used if re.fullmatch(r"x_\d+", name)), default=1))


def _coefficients(formula: Exact, variables: list[Exact]) -> list[Exact]:
    """Of a polynomial of degree two at most, found from its values so that nothing is multiplied out."""

    def at(*places: tuple[int, int]) -> Exact:
        return formula.xreplace(
            dict.fromkeys(variables, sympy.S.Zero) | {variables[n]: sympy.Integer(v) for n, v in places}
        )

    count = range(len(variables))
    squares = [(at((n, 1)) + at((n, -1))) / 2 - at() for n in count]
    mixed = [at((m, 1), (n, 1)) - at((m, 1)) - at((n, 1)) + at() for n in count for m in range(n)]
    # This is zero unless the degree is higher.
    cubic = [at(*((n, 3 * k + n) for n in count)) * weight for k, weight in enumerate((1, -3, 3, -1))]
    return [*squares, *mixed, *((at((n, 1)) - at((n, -1))) / 2 for n in count), at(), sympy.Add(*cubic)]


@dataclass
class Attempt:
    """One typed answer. Making it raises `ValueError` if the answer cannot be read."""

    key: str
    answer: object
    right: Key
    # The student's own axes, if they are right: the scores then follow them.
    axes: "Attempt | None" = None
    typed: list[Typed] = field(init=False, default_factory=list)
    names: list[str] = field(init=False, default_factory=list)

    def __post_init__(self) -> None:
        is_nothing = isinstance(self.answer, str) and _NOTHING.fullmatch(spelled(self.answer))
        classes = [given.name for given in getattr(self.right.loaded.problem, "classes", ())]
        if self.key in NAMED:
            self.names = read_names(self.answer, None if self.key == "surface_type" else classes)
            return
        self.lists = [] if is_nothing else as_lists(self.answer)
        symbols = {symbol.name: symbol for symbol in self.right.loaded.ranges}
        entries = flattened(self.lists)
        entries = in_order_of_classes(entries, classes) if self.key in _BY_CLASS else entries
        entries = [re.sub(r"^x\s*[<>≤≥]", "", entry) for entry in entries] if self.key == "boundaries" else entries
        if self.key in {"surface", "discriminants"}:
            variables = self.right.coordinates
            symbols = dict(zip("xyz", variables, strict=False)) | {v.name: v for v in variables} | symbols
            self.typed = [(read_equation if self.key == "surface" else read_value)(e, symbols) for e in entries]
        elif isinstance(problem := self.right.loaded.problem, Mle) and problem.samples is None:
            self.typed = [self._read_estimator(entry, symbols) for entry in entries]
        else:
            self.typed = [read_value(entry, symbols) for entry in entries]
        self.numbers = [self._numbers(point) for point in self.right.solution.points]

    def _read_estimator(self, text: str, symbols: dict[str, Exact]) -> Typed:
        """Sums over the samples, their mean and their ends are read as their values at some trial samples."""
        problem, ranges = self.right.loaded.problem, self.right.loaded.ranges
        assert isinstance(problem, Mle)
        samples = mle.trial_samples(problem, Signs(ranges, self.right.solution.points[0]))
        x, values = sympy.Symbol("x"), {"n": sympy.Integer(len(samples)), "N": sympy.Integer(len(samples))}

        def held(match: re.Match[str]) -> str:
            if match["term"]:
                term = read_value(re.sub(_SAMPLE, "x", match["term"]), {"x": x}).formula
                value = sympy.Add(*(term.xreplace({x: sample}) for sample in samples))
            else:
                value = (
                    sum(samples) / len(samples) if match["mean"] else (max if match["end"] == "max" else min)(samples)
                )
            values[name := f"S_{len(values)}"] = value
            return f"{{{name}}}"

        text = _SAMPLE_SUM.sub(held, text)
        return read_value(text, values | symbols)

    def _numbers(self, point: Point) -> Numbers:
        typed = self.typed
        if self.key in {"surface", "discriminants"} and typed:
            decimals = {s: v for n, t in enumerate(typed) for s, v in _apart(t, n).decimals.items()}
            formulas = [_apart(t, n).formula for n, t in enumerate(typed)]
            formulas = formulas if self.key == "surface" else [g - formulas[0] for g in formulas[1:]]
            typed = [Typed(c, decimals) for f in formulas for c in _coefficients(f, self.right.coordinates)]
        pairs = np.array([entry.at(point) for entry in typed], dtype=float).reshape(-1, 2)
        return Numbers(pairs[:, 0], pairs[:, 1])

    def agrees_with(
        self, key: Key, change: Callable[[Array], Array] = lambda right: right, loosen: Loosen = lambda typed, _: typed
    ) -> bool:
        """With the answer of `key`, which may be that of a slip, after `change`."""
        if self.key not in key.solution.answers:
            return False
        if self.key in NAMED:
            result = key.solution.answers[self.key].result
            return self.names == (result if isinstance(result, list) else [result])
        pairs = zip(self.numbers, self.right.solution.points, strict=True)
        return all(self._agrees(typed, change(key.at(self.key, point)), key, point, loosen) for typed, point in pairs)

    def _agrees(self, typed: Numbers, right: Array, key: Key, point: Point, loosen: Loosen) -> bool:
        if typed.values.size != right.size:
            return False
        typed = typed.shaped(*right.shape)
        if self._has_other_shape(right.shape):
            typed = Numbers(*(part.reshape(right.shape[::-1]).T for part in (typed.values, typed.room)))
        typed = loosen(_with_exact_scale(typed) if self.key == "axes" else typed, right)
        match self.key:
            case "surface" | "discriminants":
                return typed.are_multiple_of(right, positive=self.key == "discriminants")
            case "axes":
                return _are_axes(typed, right, key, point)
            case "whitening":
                return _whitens(typed, right)
            case "scores":
                right = self._following_own_axes(right, key, point)
                return all(any(typed[:, n].are(sign * column) for sign in (1, -1)) for n, column in enumerate(right.T))
            case "solutions":
                return any(typed.are(np.array(rows)) for rows in permutations(right[:6])) or not right.size
            case name if name in _UNORDERED:
                return typed[np.argsort(typed.values)].are(np.sort(right))
        return typed.are(right)

    def _has_other_shape(self, shape: tuple[int, ...]) -> bool:
        """Axes as columns, or scores as one row for each axis."""
        rows = self.lists if isinstance(self.lists, list) else []
        return len(shape) == 2 and len(rows) == shape[1] != shape[0] and all(isinstance(row, list) for row in rows)

    def _following_own_axes(self, scores: Array, key: Key, point: Point) -> Array:
        """Within a tied eigenspace, other axes give other scores."""
        problem = key.loaded.problem
        if self.axes is None or getattr(problem, "samples", None) is None or not has_tied_axes(key, point):
            return scores
        data = Signs(key.loaded.ranges, point).array(getattr(problem, "samples"))  # noqa: B009
        data = (data - data.mean(axis=0)) / (
            data.std(axis=0, ddof=getattr(problem, "ddof", 0)) if getattr(problem, "standardize", False) else 1
        )
        own = self.axes.numbers[0].values.reshape(-1, data.shape[1])
        return np.asarray(data @ (own / np.linalg.norm(own, axis=1, keepdims=True)).T)


def _apart(typed: Typed, number: int) -> Typed:
    """With symbols for its decimals that no other entry has."""
    own = {symbol: sympy.Symbol(f"{symbol.name}_{number}") for symbol in typed.decimals}
    return Typed(typed.formula.xreplace(own), {own[symbol]: value for symbol, value in typed.decimals.items()})


def _with_exact_scale(axes: Numbers) -> Numbers:
    """In (10, 11) or (1.0, 1.1) the first entry was chosen, and only the others can have been rounded."""
    values, room = axes.values.copy(), axes.room.copy()
    for row, slack in zip(values, room, strict=True):
        whole = np.flatnonzero((row.round() != 0) & (abs(row - row.round()) <= slack))
        if whole.size and abs(np.linalg.norm(row) - 1) > np.linalg.norm(slack):
            row[whole[0]], slack[whole[0]] = row[whole[0]].round(), 0
    return Numbers(values, room)


def _eigenproblem(key: Key, point: Point) -> Array | None:
    answers = key.solution.answers
    if "within" in answers:
        return np.asarray(np.linalg.solve(key.at("within", point), key.at("between", point)))
    return key.at("covariance", point) if "covariance" in answers else None


def has_tied_axes(key: Key, point: Point) -> bool:
    values = key.at("eigenvalues", point) if "eigenvalues" in key.solution.answers else np.array([])
    return bool(np.isclose(values[:-1], values[1:], rtol=_EXACT, atol=1e-12).any())


def _are_axes(typed: Numbers, right: Array, key: Key, point: Point) -> bool:
    """Up to sign and length. Where eigenvalues are tied, any independent vectors of their space."""
    if all(typed[n].are_multiple_of(axis) for n, axis in enumerate(right)):
        return True
    matrix = _eigenproblem(key, point)
    if matrix is None or not has_tied_axes(key, point) or np.linalg.matrix_rank(typed.values) < len(right):
        return False
    for n, value in enumerate(key.at("eigenvalues", point)[: len(right)]):
        gap = matrix - value * np.eye(len(matrix))
        if (
            abs(gap @ typed.values[n])
            > abs(gap) @ typed.room[n] + _EXACT * abs(matrix).max() * abs(typed.values[n]).max()
        ).any():
            return False
    return True


def _whitens(typed: Numbers, right: Array) -> bool:
    """Every A with AᵀΣA = I whitens, and AAᵀ is Σ⁻¹ for just those."""
    size = abs(typed.values)
    room = size @ typed.room.T + typed.room @ size.T + typed.room @ typed.room.T + _EXACT
    return bool((abs(typed.values @ typed.values.T - right @ right.T) <= room).all())
