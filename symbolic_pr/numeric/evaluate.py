"""The value of a formula at a sample. Derivatives are finite differences, never the symbolic rules."""

import math
import operator
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import lru_cache, reduce
from random import Random

import numpy as np

from ..errors import Unsupported
from ..expr.build import INFINITY
from ..expr.nodes import (
    ZERO,
    Add,
    Call,
    Const,
    Derivative,
    Div,
    Entry,
    Expr,
    Func,
    Identity,
    Integral,
    Label,
    Matrix,
    Mul,
    Neg,
    Node,
    Num,
    Operator,
    Pow,
    Reduce,
    Rel,
    Span,
    Sym,
    Trait,
    Transpose,
    as_expr,
)
from ..expr.walk import altered, open_indices, rational, walk
from ..work import spend
from .arithmetic import FLOATS, MAX_ARGUMENT, Arithmetic, Value, collapsed, combined, multiply
from .functions import unknown_function
from .limits import limit, series
from .quadrature import Quadrature
from .samples import Sample, Style, Undefined, draw

MAX_OPERATIONS = 300_000
MAX_SIZE = 50
_COMPARISONS = {
    "=": operator.eq,
    "≠": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "≤": operator.le,
    "≥": operator.ge,
}


class Evaluator:
    def __init__(self, sample: Sample, arithmetic: Arithmetic, *, allow_complex: bool = False) -> None:
        self.sample, self.arithmetic, self.allow_complex = sample, arithmetic, allow_complex
        self.bound = dict(sample.integers)
        # Every symbol and unknown function that was used, with its indices as numbers.
        self.inputs: dict[Expr, Value] = {}
        self.shifted_literals: dict[Span | None, Fraction] = {}
        self.operations = 0
        # Each formula by cases that was met, with the number of the case that applied.
        self.cases_taken: set[tuple[Expr, int]] = set()
        self._known: dict[tuple[object, ...], Value] = {}

    def evaluate(self, expr: Expr) -> Value:
        before = self.operations
        try:
            with np.errstate(all="raise", under="ignore"):
                value = self.value(expr)
                if not np.isfinite(np.asarray(value, dtype=complex)).all():
                    raise Undefined
        except (ArithmeticError, ValueError) as error:
            raise Undefined from error
        finally:
            spend((self.operations - before) * (1 if self.arithmetic is FLOATS else 4))
        return value

    def value(self, expr: Expr) -> Value:
        self.operations += 1
        if self.operations > MAX_OPERATIONS:
            raise Unsupported(f"evaluating it takes more than {MAX_OPERATIONS:,} operations")
        match expr:
            case Sym():
                return self._symbol(expr)
            case Num(value):
                shift = self.shifted_literals.get(expr.span)
                return self.arithmetic.number(value + shift if shift else value)
            case Mul(factors):
                return reduce(multiply, map(self.value, factors))
            case Add(terms):
                return reduce(operator.add, map(self.value, terms))
            case Neg(arg):
                return -self.value(arg)
            case Div(top, bottom):
                return self.value(top) * (1 / self.value(bottom))
            case Transpose(arg):
                value = self.value(arg)
                return value.T if isinstance(value, np.ndarray) else value
            case Pow(Sym(shape=shape) as base, exponent) if not shape.is_scalar:
                return self._remembered(expr, lambda _: self._power(self.value(base), self.value(exponent)))
            case Pow(base, exponent):
                return self._power(self.value(base), self.value(exponent))
            case Func():
                return self._function(expr)
            case Call():
                return self._call(expr)
            case Const(name) if name in {"pi", "e", "i"}:
                return self.arithmetic.constant(name)
            case Identity(size):
                return self._identity(self._size(size))
            case Matrix():
                return collapsed(np.block([[np.atleast_2d(self.value(entry)) for entry in row] for row in expr.rows]))
            case Entry(array, positions):
                return self.value(array)[self._place(array, positions)]
            case Reduce():
                return series(self, expr) if expr.upper == INFINITY else self._remembered(expr, self._reduction)
            case Operator():
                return limit(self, expr)
            case Integral():
                return Quadrature(self).integral(expr)
            case Derivative(body, variable):
                return self._derivative(body, variable)
        raise Unsupported(f"{type(expr).__name__.lower()}s are not evaluated")

    def value_with(self, variable: Sym, value: Value, body: Expr) -> Value:
        member, outer = self._member(variable), self.inputs
        self.inputs, self._known = {**outer, member: value}, {}
        try:
            return self.value(body)
        finally:
            self.inputs, self._known = {key: v for key, v in self.inputs.items() if key != member} | outer, {}

    def in_arithmetic(self, arithmetic: Arithmetic) -> "Evaluator":
        other = Evaluator(self.sample, arithmetic, allow_complex=self.allow_complex)
        other.bound, other.inputs = self.bound, {key: arithmetic.taken(value) for key, value in self.inputs.items()}
        return other

    def integer(self, expr: Expr) -> int:
        if isinstance(expr, Sym) and expr in self.bound:
            return self.bound[expr]
        if isinstance(expr, Num) and expr.value.denominator == 1:
            return expr.value.numerator
        value = self.value(expr)
        if isinstance(value, np.ndarray) or value.imag or value != int(value):
            raise Unsupported("an index or size is not a whole number")
        return int(value)

    def _size(self, expr: Expr) -> int:
        size = self.integer(expr)
        if size > MAX_SIZE:
            raise Unsupported(f"a matrix has more than {MAX_SIZE} rows or columns")
        if size < 1:
            raise Undefined
        return size

    def _identity(self, size: int) -> Value:
        return collapsed(self.arithmetic.array(np.eye(size, dtype=int) * Fraction(1)))

    def _place(self, array: Expr, positions: tuple[Expr, ...]) -> tuple[int, ...]:
        rows, columns = np.shape(self.value(array))
        place = tuple(self.integer(position) - 1 for position in positions)
        place = place if len(place) == 2 else (0, *place) if rows == 1 else (*place, 0)
        if not (0 <= place[0] < rows and 0 <= place[1] < columns):
            raise Undefined
        return place

    def _member(self, symbol: Sym) -> Sym:
        """x_k as x_2, when k is 2."""
        if not symbol.indices and not symbol.upper:
            return symbol
        return _numbered_member(symbol, symbol.bold, tuple(map(self.integer, symbol.positions)))

    def _symbol(self, symbol: Sym) -> Value:
        if symbol.traits & {Trait.INDEX, Trait.COUNT} and symbol in self.bound:
            return self.arithmetic.number(Fraction(self.bound[symbol]))
        member = self._member(symbol)
        value = self.inputs.get(member)
        if value is None:
            value = self.inputs[member] = self._draw(member)
        return value

    def _draw(self, member: Sym) -> Value:
        sample, size = self.sample, (self._size(member.shape.rows), self._size(member.shape.columns))
        value = _converted(self.arithmetic, member, size, sample.number, sample.style, "real")
        if Trait.COMPLEX in member.traits:
            imaginary = _converted(self.arithmetic, member, size, sample.number, sample.style, "imaginary")
            value = value + imaginary * self.arithmetic.constant("i")
        return collapsed(value)

    def _call(self, call: Call) -> Value:
        sides = [side for arg in call.args for side in _sides(arg)]
        value = self.apply(call, [entry for side in sides for entry in np.ravel(self.value(side))])
        named = altered(call, head=self._member(call.head), args=tuple(map(self._numbered, call.args)))
        self.inputs.setdefault(named, value)
        return value

    def apply(self, call: Call, inputs: list[Value]) -> Value:
        """The unknown function of `call` at other values."""
        member = self._member(call.head)
        # Whether an inequality is strict is taken not to matter to its probability.
        signs = "".join(node.op for node in walk(call) if isinstance(node, Rel)).translate(str.maketrans("≤≥", "<>"))
        seed = f"{self.sample.number}{member.family}{call.separators}{signs}"
        return unknown_function(member.traits, self._draw(member), inputs, seed, self.arithmetic)

    def _remembered(self, expr: Node, compute: Callable[[Node], Value]) -> Value:
        """A normaliser or the root of a covariance is the same in every term of the sum around it."""
        key = (expr, *map(self.bound.get, open_indices(expr)))
        if key not in self._known:
            self._known[key] = compute(expr)
        return self._known[key]

    def _reduction(self, expr: Reduce) -> Value:
        return combined(expr.op, [self.value(expr.body) for _ in self.terms(expr)], self.arithmetic)

    def _numbered(self, arg: Expr) -> Expr:
        if isinstance(arg, Sym):
            return as_expr(self.bound[arg]) if arg in self.bound else self._member(arg)
        return arg

    def _real(self, value: Value) -> Value:
        if value.imag and not self.allow_complex:
            raise Undefined
        return value

    def _power(self, base: Value, exponent: Value) -> Value:
        if abs(exponent) > MAX_ARGUMENT:
            raise Undefined
        if not isinstance(base, np.ndarray):
            return self._real(base**exponent)
        if not exponent.imag and exponent == int(exponent.real):
            if abs(exponent) > MAX_SIZE:
                raise Unsupported(f"a matrix is raised to a power above {MAX_SIZE}")
            factor = self.arithmetic.inverse(base) if exponent < 0 else base
            return reduce(multiply, [factor] * abs(int(exponent))) if exponent else self._identity(len(base))
        # The principal power, which needs positive eigenvalues.
        values, vectors = self.arithmetic.eigen(base, symmetric=bool((base == base.T).all()))
        if any(value.real <= 1e-12 * abs(values).max() or abs(value.imag) > 1e-12 * value.real for value in values):
            raise Undefined
        power = (vectors * values**exponent) @ self.arithmetic.inverse(vectors)
        return np.array([[entry.real for entry in row] for row in power])

    def _function(self, expr: Func) -> Value:
        if expr.name == "delta":
            return self.arithmetic.number(Fraction(len({self.integer(arg) for arg in expr.args}) == 1))
        if expr.name == "cases":
            return self._case(expr)
        if expr.name == "norm":
            return self._norm(np.atleast_2d(self.value(expr.args[0])), expr.args[1:])
        first, *others = map(self.value, expr.args)
        apply = self.arithmetic.function
        match expr.name:
            case "tr":
                return np.trace(np.atleast_2d(first))
            case "det":
                return self.arithmetic.determinant(np.atleast_2d(first))
            case "abs":
                return abs(first)
            case "sqrt":
                return self._power(first, self.arithmetic.number(Fraction(1, 2)))
            case "conj":
                return np.conj(first)
            case "diag":
                return self._identity(first.size) * first.reshape(-1, 1)
            case "Phi":
                return apply("erfc", -first / apply("sqrt", self.arithmetic.number(Fraction(2)))) / 2
            case "eigenvalues" | "eigenvectors":
                values, vectors = self.arithmetic.eigen((first + first.T) / 2, symmetric=True)
                return values[::-1].reshape(-1, 1) if expr.name == "eigenvalues" else vectors[:, ::-1]
            case "column":
                return first[:, int(others[0]) - 1 : int(others[0])]
            case "hadamard":
                return first * others[0]
            case "ln" | "log":
                if not first:
                    raise Undefined
                return self._real(apply("log", first)) / (apply("log", others[0]) if others else 1)
            case "max" | "min":
                return (max if expr.name == "max" else min)(first, *others)
            case "factorial":
                return apply("gamma", first + 1)
            case "binom":
                return apply("gamma", first + 1) / apply("gamma", others[0] + 1) / apply("gamma", first - others[0] + 1)
            case "floor" | "ceiling":
                # A whole number that floats just miss must not be cut down.
                nearest = round(float(first))
                whole = (
                    nearest
                    if abs(first - nearest) < 1e-11
                    else (math.floor if expr.name == "floor" else math.ceil)(float(first))
                )
                return self.arithmetic.number(Fraction(whole))
            case "cot" | "sec":
                return 1 / apply("tan" if expr.name == "cot" else "cos", first)
        return self._real(apply(expr.name, first))

    def _case(self, expr: Func) -> Value:
        for number, value in enumerate(expr.args[::2]):
            if all(map(self._is_true, expr.args[2 * number + 1 : 2 * number + 2])):
                self.cases_taken.add((expr, number))
                return self.value(value)
        raise Undefined

    def _is_true(self, condition: Expr) -> bool:
        if not isinstance(condition, Rel) or condition.op not in _COMPARISONS:
            raise Unsupported("a condition is not understood")
        left, right = map(self.value, _sides(condition)[-2:])
        if any(isinstance(side, np.ndarray) or side.imag for side in (left, right)):
            raise Unsupported("a condition compares more than real numbers")
        is_begun_well = not isinstance(condition.left, Rel) or self._is_true(condition.left)
        return is_begun_well and bool(_COMPARISONS[condition.op](left, right))

    def _norm(self, value: Value, order: tuple[Expr, ...]) -> Value:
        sizes, is_vector = abs(value).ravel(), 1 in value.shape
        if order == (Label("F"),) or (not order and is_vector):
            return self.arithmetic.function("sqrt", (sizes**2).sum())
        if not is_vector:
            raise Unsupported("it does not say which matrix norm is meant")
        if order == (Const("infinity"),):
            return sizes.max()
        if not (power := rational(order[0])):
            raise Unsupported("this norm is not evaluated")
        return (sizes ** self.arithmetic.number(power)).sum() ** self.arithmetic.number(1 / power)

    def terms(self, expr: Reduce) -> Iterator[None]:
        """Bind the index to each value that meets the conditions."""
        first = 1 if expr.lower is None else self.integer(expr.lower)
        last = self.sample.unnamed_count if expr.upper is None else self.integer(expr.upper)
        if first > last + 1:
            raise Undefined
        if last - first > MAX_OPERATIONS:
            raise Unsupported(f"a sum or product has more than {MAX_OPERATIONS:,} terms")
        outer = self.bound
        for position in range(first, last + 1):
            self.bound = {**outer, expr.index: position}
            if all(map(self._is_met, expr.conditions)):
                yield
        self.bound = outer

    def _is_met(self, condition: Rel) -> bool:
        left = self.integer(condition.left)
        if condition.op == "∈" and isinstance(members := condition.right, Sym):
            # No set is empty, for any two sums over an empty one agree.
            return left == 1 or Random(f"{self.sample.number}{self._member(members)}{left}").random() < 0.6
        if condition.op not in _COMPARISONS:
            raise Unsupported("the range of a sum is not understood")
        return bool(_COMPARISONS[condition.op](left, self.integer(condition.right)))

    def _derivative(self, body: Expr, variable: Expr) -> Value:
        array = variable.array if isinstance(variable, Entry) else variable
        if not isinstance(array, Sym) or array in self.bound:
            raise Unsupported("a derivative is not by a continuous variable")
        centre, member, step = self._symbol(array), self._member(array), self.arithmetic.step

        def move(to: Value) -> None:
            self.inputs[member] = to
            self._known.clear()

        def slope(direction: Value) -> Value:
            move(centre + direction * step)
            ahead = self.value(body)
            move(centre - direction * step)
            behind = self.value(body)
            move(centre)
            return (ahead - behind) * (1 / (2 * step))

        if not isinstance(centre, np.ndarray):
            return slope(1)
        units = np.eye(centre.size, dtype=int).reshape(-1, *centre.shape)
        if isinstance(variable, Entry):
            return slope(units[np.ravel_multi_index(self._place(array, variable.positions), centre.shape)])
        slopes = np.array([np.ravel(slope(unit)) for unit in units])
        return slopes.reshape(centre.shape) if slopes.shape[1] == 1 else slopes


@lru_cache(maxsize=20_000)
def _converted(
    arithmetic: Arithmetic, member: Sym, size: tuple[int, int], number: int, style: Style, part: str
) -> Value:
    return arithmetic.array(draw(member, size, number, style, part))


@lru_cache(maxsize=20_000)
def _numbered_member(symbol: Sym, is_bold: bool, numbers: tuple[int, ...]) -> Sym:
    ordered = iter(map(as_expr, sorted(numbers) if Trait.INTERCHANGEABLE in symbol.traits else numbers))
    indices = tuple(index if isinstance(index, Label) else next(ordered) for index in symbol.indices)
    return altered(symbol, indices=indices, upper=tuple(ordered), bold=is_bold)


def _sides(arg: Expr) -> list[Expr]:
    if isinstance(arg, Rel):
        return _sides(arg.left) + _sides(arg.right)
    return [ZERO] if isinstance(arg, Label) else [arg]
