"""The value of a formula in a batch of worlds. Nothing here knows a rule of the algebra."""

from __future__ import annotations

import operator
from collections.abc import Callable, Hashable, Mapping
from functools import lru_cache, reduce
from typing import Any

import numpy as np

from ..errors import Misfit, Unsupported
from ..expr import nodes
from ..expr.build import INFINITY
from ..expr.nodes import ONE, ORTHOGONAL, Call, Entry, Expr, Func, Matrix, Reduce, Rel, Sym, Trait
from ..work import spend
from . import calculus, chance, functions, quadrature
from .arithmetic import FLOATS, Arithmetic, Value, is_number, transposed
from .draws import shaped
from .world import SLOTS, Table, Worlds

_STEPS_FOR_A_NODE, _CANCELLED = 25, 1e-15
MAX_SIZE = 50
MAX_POINTS = 600_000
_COMPARISONS = {
    "=": operator.eq,
    "≠": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "≤": operator.le,
    "≥": operator.ge,
}
_STRIDES = (11, 47, 83, 29, 59)
_VARYING = {Trait.BASIS, Trait.STANDARDISED, Trait.RANDOM, Trait.OBSERVED, Trait.COMPLEX}
_counting = lru_cache(maxsize=64)(np.arange)


class Frame:
    """Worlds, with values for the variables that are bound at some place in a formula.

    It remembers every value, so formulas that differ in one place cost only the path to that place.
    """

    def __init__(self, worlds: Worlds, arithmetic: Arithmetic = FLOATS) -> None:
        self.worlds = worlds
        self.arithmetic: Arithmetic = arithmetic
        given = {size: FLOATS.number(value) for size, value in worlds.sizes.items()} | worlds.index_values()
        self.bound: dict[Expr, Value] = {symbol: arithmetic.lifted(value) for symbol, value in given.items()}
        self.nudges: tuple[calculus.Nudge, ...] = ()
        # The outcome of each source of chance.
        self.outcomes: Mapping[Hashable, Value] = {}
        self.depth, self.points = 0, 1
        # The slots of raw numbers that were used, if somebody asks for them.
        self.used: dict[Table, set[int]] | None = None
        # Every symbol that was used, with its indices as numbers, if somebody asks for them.
        self.inputs: dict[Expr, Value] | None = None
        self._known: dict[Expr, Value] = {}
        self._inner: dict[Hashable, Any] = {}
        # The values that no bound variable changes, shared with the frames inside.
        self.fixed: dict[Hashable, Value] = {}

    def evaluate(self, expr: Expr) -> Value:
        with np.errstate(all="ignore"):
            return self.value(expr)

    def value(self, expr: Expr) -> Value:
        known = self._known.get(expr)
        if known is None:
            known = self._known[expr] = _RULES.get(type(expr), _refuse)(self, expr)
            spend(_STEPS_FOR_A_NODE + known.size * self.arithmetic.cost // 50)
        return known

    def real(self, expr: Expr) -> Value:
        """A number in floats, for a comparison or a position."""
        value = self.arithmetic.floats(self.evaluate(expr))
        if not is_number(value):
            raise Misfit("a vector or matrix stands where a number must")
        return value if value.dtype != complex else np.where(value.imag == 0, value.real, np.nan)

    def whole(self, expr: Expr) -> Value:
        if (value := self._inner.get(expr)) is None:
            value = self.real(expr)
            if np.count_nonzero(value != value.round()):
                raise Unsupported("an index or size is not a whole number")
            self._inner[expr] = value
        return value

    def size(self, expr: Expr) -> int:
        if expr is ONE or expr == ONE:
            return 1
        size = self.worlds.sizes.get(expr) or int(self.whole(expr).max())  # type: ignore[call-overload]
        if size > MAX_SIZE:
            raise Unsupported(f"a matrix has more than {MAX_SIZE} rows or columns")
        if size < 1:
            raise Misfit("a matrix has no rows or columns")
        return size

    def inside(self, length: int = 0) -> Frame:
        """A copy to bind variables in. With a `length`, it has one more axis."""
        inner = object.__new__(Frame)
        inner.__dict__ = self.__dict__ | {"_known": {}, "_inner": {}}
        if length:
            inner.depth, inner.points = self.depth + 1, self.points * length
            if inner.points > MAX_POINTS:
                raise Unsupported(f"evaluating it takes more than {MAX_POINTS:,} terms")
        return inner

    def binding(self, variable: Expr, values: Value, *, on_new_axis: bool = False) -> Frame:
        inner = self.inside(len(values) if on_new_axis else 0)
        inner.bound = {**self.bound, variable: values}
        inner.nudges = tuple(n for n in self.nudges if n.positions or n.family != getattr(variable, "family", None))
        return inner

    def remembered(self, key: Hashable, make: Callable[[], Any]) -> Any:
        if key not in self._inner:
            self._inner[key] = make()
        return self._inner[key]

    def axis(self, values: Value) -> Value:
        """The values along the next axis."""
        return values.reshape(-1, *[1] * (self.depth + 3))

    def along(self, value: Value, length: int) -> Value:
        """A value from one axis further in, with that axis first and at its full length."""
        full = value.reshape((1,) * (self.depth + 4 - value.ndim) + value.shape)
        return full if len(full) == length else np.broadcast_to(full, (length, *full.shape[1:]))

    def raw(self, name: Hashable, positions: list[Value], rows: int, columns: int) -> Value:
        """The raw numbers of one member of a family."""
        table = name, SLOTS if positions else 1, rows, columns
        drawn = self.worlds.raw(table)
        slots: Value = 0
        if positions:
            place = reduce(operator.add, map(operator.mul, positions[1:], _STRIDES), positions[0])
            slots = place[..., 0, 0].astype(int) % SLOTS
        if self.used is not None:
            self.used.setdefault(table, set()).update(np.ravel(slots).tolist())
        if table in self.worlds.rows:
            slots = self.worlds.rows[table][slots]
        return drawn[slots, _counting(drawn.shape[1])] if positions else drawn[0]

    def positions(self, symbol: Sym) -> list[Value]:
        found = list(map(self.whole, symbol.positions))
        is_pair = len(found) == 2 and Trait.INTERCHANGEABLE in symbol.traits
        return [np.minimum(*found), np.maximum(*found)] if is_pair else found

    def nudged(self, value: Value, symbol: Sym) -> Value:
        for family, places, by in self.nudges:
            if family == symbol.family:
                if value.shape[-2:] != by.shape[-2:]:
                    raise Misfit("the members of a family have different shapes")
                value = value + by * reduce(operator.and_, map(operator.eq, places, self.positions(symbol)), True)
        return value

    def holds(self, condition: Expr) -> Value:
        if isinstance(condition, Rel) and condition.op == "∈" and isinstance(members := condition.right, Sym):
            # No set is empty, for any two sums over an empty one agree.
            member = self.whole(condition.left)
            return (member == 1) | (self.raw(("in", members.family), [member, *self.positions(members)], 1, 1) > -0.2)
        if not isinstance(condition, Rel) or condition.op not in _COMPARISONS:
            raise Unsupported("a condition is not understood")
        earlier = condition.left if isinstance(condition.left, Rel) else None
        is_met = _COMPARISONS[condition.op](
            self.real(earlier.right if earlier else condition.left), self.real(condition.right)
        )
        return is_met & self.holds(earlier) if earlier else is_met


def _symbol(frame: Frame, symbol: Sym) -> Value:
    value = frame.bound.get(symbol)
    if value is None:
        drawn = _drawn(frame, symbol)
        if frame.inputs is not None:
            _record(frame, symbol, drawn)
        value = frame.arithmetic.lifted(drawn)
    return frame.nudged(value, symbol) if frame.nudges else value


def _drawn(frame: Frame, symbol: Sym) -> Value:
    traits, positions, name = symbol.traits, frame.positions(symbol), symbol.family
    rows, columns = frame.size(symbol.shape.rows), frame.size(symbol.shape.columns)
    ranges = frame.worlds.ranges(name)
    if not positions and traits.isdisjoint(_VARYING):
        if (key := (name, traits, rows, columns)) not in frame.fixed:
            frame.fixed[key] = shaped(frame.raw(name, [], rows, columns), traits, ranges)
        return frame.fixed[key]
    if Trait.INDEX in traits and positions:
        # A label lies in every range, as a free index does.
        return np.ceil((frame.raw(name, positions, 1, 1).clip(-0.999, 1) + 1) / 2 * frame.worlds.least_size)
    if Trait.BASIS in traits:
        basis = shaped(frame.raw(name, [], rows, rows), ORTHOGONAL, ranges)
        return _picked(basis, None, positions[0])
    if Trait.STANDARDISED in traits:
        return chance.standardised(frame, symbol, rows)
    positions += chance.outcomes_of(frame, symbol)
    value = shaped(frame.raw(name, positions, rows, columns), traits, ranges)
    if Trait.COMPLEX in traits:
        return value + 1j * shaped(frame.raw((name, "i"), positions, rows, columns), traits, ranges)
    return value


def _record(frame: Frame, symbol: Sym, drawn: Value) -> None:
    assert frame.inputs is not None
    positions = [*frame.positions(symbol), *chance.outcomes_of(frame, symbol)]
    places = np.broadcast_arrays(drawn[..., :1, :1], *positions)
    members = np.broadcast_to(drawn, (*places[0].shape[:-2], *drawn.shape[-2:]))
    for place in list(np.ndindex(members.shape[:-2]))[:SLOTS]:
        numbers = iter([nodes.as_expr(int(position[place].item())) for position in places[1:]])
        indices = tuple(i if isinstance(i, nodes.Label) else next(numbers) for i in symbol.indices)
        frame.inputs.setdefault(
            Sym(symbol.name, indices, tuple(numbers), symbol.accents, symbol.mark, bold=symbol.bold), members[place]
        )


def _picked(array: Value, row: Value | None, column: Value | None) -> Value:
    """A row, a column or an entry, counted from one. One that does not exist is undefined."""
    for axis, position in ((-2, row), (-1, column)):
        if position is not None:
            is_chosen = np.arange(1, array.shape[axis] + 1).reshape((-1, 1) if axis == -2 else (1, -1)) == position
            array = (array * is_chosen).sum(axis=axis, keepdims=True)
            array = np.where(is_chosen.any(axis=axis, keepdims=True), array, np.nan)
    return array


def _entry(frame: Frame, entry: Entry) -> Value:
    array, places = frame.value(entry.array), [frame.whole(position) for position in entry.positions]
    if len(places) == 2:
        return _picked(array, *places)
    return _picked(array, None, places[0]) if array.shape[-2] == 1 else _picked(array, places[0], None)


def _sum(frame: Frame, expr: nodes.Add) -> Value:
    total, *terms = map(frame.value, expr.terms)
    for term in terms:
        if term.shape[-2:] != total.shape[-2:] and not (_is_zero(term) or _is_zero(total)):
            raise Misfit("terms of different shapes are added")
        total = total + term
    return total


def _is_zero(value: Value) -> bool:
    return is_number(value) and not value.any()


def multiply(left: Value, right: Value) -> Value:
    first, second = left.shape, right.shape
    if first[-1] == first[-2] == 1 or second[-1] == second[-2] == 1:
        return left * right
    if first[-1] != second[-2]:
        raise Misfit("factors do not fit")
    return left @ right


def _quotient(frame: Frame, expr: nodes.Div) -> Value:
    if not is_number(bottom := frame.value(expr.bottom)):
        raise Misfit("a vector or matrix is a denominator")
    if bottom.size == 1 and bottom.dtype == float and isinstance(expr.bottom, nodes.Add):
        # At a root of the denominator, rounding must not turn 0/0 into 0.
        bottom = bottom * (abs(bottom) > _CANCELLED * abs(frame.value(expr.bottom.terms[0])))
    return frame.arithmetic.quotient(frame.value(expr.top), bottom)


def _matrix(frame: Frame, matrix: Matrix) -> Value:
    leading = np.broadcast_shapes(*(frame.value(entry).shape[:-2] for entry in matrix.entries))
    blocks = [[np.broadcast_to(v, (*leading, *v.shape[-2:])) for v in map(frame.value, row)] for row in matrix.rows]
    try:
        return np.concatenate([np.concatenate(row, axis=-1) for row in blocks], axis=-2)
    except ValueError:
        raise Misfit("blocks do not fit") from None


def _reduction(frame: Frame, expr: Reduce) -> Value:
    if INFINITY in (expr.upper, getattr(expr.lower, "arg", None)):
        return calculus.series(frame, expr)
    key = expr.index, expr.lower, expr.upper, expr.conditions
    inner, is_taken, is_backward = frame.remembered(key, lambda: _range(frame, expr))
    terms = frame.along(inner.value(expr.body), len(inner.bound[expr.index]))
    if expr.op in ("max", "min") and terms.dtype == object and np.isnan(inner.real(expr.body)).any():
        raise Unsupported(f"{expr.op} needs a real number")
    if expr.op == "prod" and not is_number(terms):
        eye = np.eye(terms.shape[-1], dtype=int)
        total = reduce(multiply, terms if is_taken is None else np.where(is_taken, terms, eye))
    else:
        neutral, combine = _REDUCTIONS[expr.op]
        total = combine(terms if is_taken is None else np.where(is_taken, terms, neutral), axis=0)
    return np.where(is_backward, np.nan, total) if np.count_nonzero(is_backward) else total


def _range(frame: Frame, expr: Reduce) -> tuple[Frame, Value | None, Value]:
    """The frame of the terms, which of them count, and where the limits run backwards."""
    first = frame.whole(expr.lower or ONE)
    last = frame.whole(expr.upper) if expr.upper else np.full((1, 1, 1), frame.worlds.usual_size)
    start, length = first.min(), max(last.max() - first.min() + 1, 1)
    if length > MAX_POINTS:
        raise Unsupported(f"a sum or product has more than {MAX_POINTS:,} terms")
    places = frame.axis(start + np.arange(length))
    inner = frame.binding(expr.index, frame.arithmetic.lifted(_points(frame, expr.index, places)), on_new_axis=True)
    is_taken = reduce(operator.and_, map(inner.holds, expr.conditions), (places >= first) & (places <= last))
    return inner, None if is_taken.all() else is_taken, first > last + 1


def _points(frame: Frame, variable: Sym, places: Value) -> Value:
    """A variable that is no index runs over some points of its own, and x' over the same as x."""
    if Trait.INDEX in variable.traits:
        return places
    name = variable.name, variable.accents, "points"
    raw = frame.raw(name, [places], frame.size(variable.shape.rows), frame.size(variable.shape.columns))
    return shaped(raw, variable.traits, frame.worlds.ranges(name)._replace(is_whole=False))


def _function(frame: Frame, expr: Func) -> Value:
    match expr.name:
        case "E":
            return chance.expectation(frame, expr)
        case "named":
            name, value = expr.args[0], frame.value(expr.args[1])
            return frame.nudged(value, name) if frame.nudges and isinstance(name, Sym) else value
        case "column":
            return _picked(frame.value(expr.args[0]), None, frame.whole(expr.args[1]))
    return functions.known(frame, expr)


def _call(frame: Frame, call: Call) -> Value:
    value = functions.unknown(frame, call)
    return frame.nudged(value, call.head) if frame.nudges else value


def _constant(frame: Frame, constant: nodes.Const) -> Value:
    if constant.name not in {"pi", "e", "i"}:
        raise Unsupported("dots are not evaluated" if constant.name == "dots" else f"{constant.name} is no number")
    return frame.arithmetic.constant(constant.name)


def _refuse(_: Frame, expr: Expr) -> Value:
    raise Unsupported("a relation or a label has no value")


_REDUCTIONS: dict[str, tuple[float, Callable[..., Value]]] = {
    "sum": (0, np.add.reduce),
    "prod": (1, np.multiply.reduce),
    "max": (-np.inf, np.maximum.reduce),
    "min": (np.inf, np.minimum.reduce),
}
_RULES: dict[type, Callable[[Frame, Any], Value]] = {
    Sym: _symbol,
    nodes.Num: lambda frame, expr: frame.arithmetic.number(expr.value),
    nodes.Const: _constant,
    nodes.Add: _sum,
    nodes.Neg: lambda frame, expr: -frame.value(expr.arg),
    nodes.Mul: lambda frame, expr: reduce(multiply, map(frame.value, expr.factors)),
    nodes.Div: _quotient,
    nodes.Pow: lambda frame, expr: functions.power(frame, frame.value(expr.base), frame.value(expr.exponent)),
    nodes.Transpose: lambda frame, expr: transposed(frame.value(expr.arg)),
    nodes.Identity: lambda frame, expr: frame.arithmetic.lifted(np.eye(frame.size(expr.size))[None]),
    Matrix: _matrix,
    Entry: _entry,
    Func: _function,
    Call: _call,
    Reduce: _reduction,
    nodes.Derivative: calculus.derivative,
    nodes.Integral: quadrature.integral,
    nodes.Operator: calculus.limit,
}
