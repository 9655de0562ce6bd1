"""The likeliest kinds for the symbols that nothing declares, under which every formula has a shape."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, islice, pairwise, product

from ..catalog.families import NORMAL, family_of
from ..errors import Unsupported
from ..expr.definitions import head_of
from ..expr.nodes import (
    ONE,
    SCALAR,
    Add,
    Call,
    Derivative,
    Div,
    Expr,
    Family,
    Func,
    Mul,
    Neg,
    Pow,
    Shape,
    Sym,
    Trait,
    Transpose,
)
from ..expr.shapes import ShapeError
from ..expr.walk import children, is_capital, is_func, rational, walk
from .calls import with_products
from .lowering import OF_SQUARES, Choice, Lowering, is_divergence, is_index
from .statements import COLUMN, MATRIX, SQUARE, Kind
from .symbols import Symbols

_MOST_ATTEMPTS = 400
_USUALLY_NUMBERS = frozenset("EJKLNTZ")


def typed(
    symbols: Symbols, formulas: Sequence[Expr], definitions: Sequence[tuple[Sym | Call, Expr]] = ()
) -> list[Expr]:
    """The definitions, as equations, and then the formulas. `symbols` learns what was inferred.

    A definition comes after those that it uses.
    """
    names = [name for name, _ in definitions]
    symbols.survey([*names, *(value for _, value in definitions), *formulas])
    table = symbols.copy()
    table.functions |= {table.introduced(name.head).family: name for name in names if isinstance(name, Call)}
    exprs = with_products([*(value for _, value in definitions), *formulas, *names], table)[: -len(names) or None]
    survey = _Survey(symbols, exprs, names)
    obstacle: ShapeError | None = None
    for choices in islice(_by_likelihood(survey.options()), _MOST_ATTEMPTS):
        lowering = Lowering(symbols, choices)
        try:
            built: list[Expr] = [lowering.defined(name, value) for name, value in zip(names, exprs, strict=False)]
            built += map(lowering.typed, exprs[len(names) :])
            for expr in built:
                lowering.shape(expr)
        except ShapeError as error:
            obstacle = obstacle or _with_sizes_named(error, lowering)
            continue
        return _finished(symbols, lowering, built, survey)
    raise obstacle or Unsupported("no shapes fit its symbols")


def _with_sizes_named(error: ShapeError, lowering: Lowering) -> ShapeError:
    taken: set[str] = {name for name, _ in lowering.symbols.counts}
    shapes = tuple(Shape(*(lowering.sized(size, taken) for size in shape)) for shape in error.shapes)
    return ShapeError(error.template, shapes, error.culprits)


def _finished(symbols: Symbols, lowering: Lowering, built: list[Expr], survey: "_Survey") -> list[Expr]:
    taken = {node.name for node in walk(*built) if isinstance(node, Sym)} | {name for name, _ in symbols.counts}
    built = [lowering.sized(expr, taken) for expr in built]
    for node in walk(*built):
        if isinstance(node, Sym) and node.family in lowering.kinds:
            stated = symbols.kinds.get(node.family, Kind())
            is_guess = (stated.shape is None and not node.shape.is_scalar) or node.traits - stated.traits - _IMPLIED
            if is_guess and node.family in survey.uses:
                symbols.guessed.setdefault(node.family, node)
            symbols.kinds[node.family] = Kind(node.shape, node.traits, node.bold)
    for family, call in lowering.functions.items():
        sized = lowering.sized(call, taken)
        assert isinstance(sized, Call)
        symbols.functions[family] = sized
    return built


_IMPLIED = {Trait.RANDOM}


def _by_likelihood(options: dict[Family, list[Choice]]) -> Iterator[dict[Family, Choice]]:
    """With ever more symbols other than they seem."""
    usual = {family: choices[0] for family, choices in options.items()}
    doubtful = [family for family, choices in options.items() if choices[1:]]
    for number in range(len(doubtful) + 1):
        for changed in combinations(doubtful, number):
            for picks in product(*(options[family][1:] for family in changed)):
                yield usual | dict(zip(changed, picks, strict=True))


class _Survey:
    """How the formulas use their letters."""

    def __init__(self, symbols: Symbols, exprs: Sequence[Expr], names: Sequence[Sym | Call]) -> None:
        self.symbols = symbols
        arguments = [arg for name in names if isinstance(name, Call) for arg in name.args]
        self.nodes = walk(*exprs, *arguments)
        defined = {symbols.introduced(head_of(name)).family for name in names}
        defined |= {symbols.labelled(head_of(name)).family for name in names}
        written = [symbols.labelled(symbol) for expr in (*exprs, *arguments) for symbol in self._values(expr)]
        self.uses = {symbol.family: symbol for symbol in written if symbol.family not in defined}
        self.names = {symbols.labelled(name).family: name for name in names if isinstance(name, Sym)}
        self.arrays = {symbols.labelled(s).family for node in self.nodes for s in self._evident_arrays(node)}
        shapes = (self._stated(symbol).shape for symbol in self.uses.values())
        self.has_arrays = bool(self.arrays) or any(shape and not shape.is_scalar for shape in shapes)

    def _values(self, expr: Expr) -> Iterator[Sym]:
        """The symbols that need a kind."""
        if isinstance(expr, Sym):
            is_function = expr.family in self.symbols.functions and expr.family not in self.symbols.kinds
            is_count = (expr.name, len(expr.indices)) in self.symbols.counts and not expr.accents
            if not (is_function or is_count or is_index(self.symbols, expr) or self._is_constant(expr)):
                yield expr
            parts = self.symbols.labelled(expr).positions
        elif isinstance(expr, Call):
            kind = self.symbols.kinds.get(self.symbols.labelled(expr.head).family)
            yield from [expr.head] if kind and kind.shape and not kind.shape.is_scalar else []
            parts = tuple(arg for arg in expr.args if not (is_divergence(expr) and isinstance(arg, Sym)))
        else:
            parts = children(expr)[:1] if is_func(expr, "norm") and expr.args[1:] == (Sym("F"),) else children(expr)
        for part in parts:
            yield from self._values(part)

    def _is_constant(self, symbol: Sym) -> bool:
        if self.symbols.labelled(symbol).family in self.symbols.kinds or symbol.accents or symbol.mark:
            return False
        if symbol.name == "I" or (symbol.name == r"\delta" and len(symbol.indices) == 2):
            return True
        if symbol == Sym(r"\pi"):
            return not any(isinstance(node, Derivative) and node.variable == symbol for node in self.nodes)
        exponents = [node.exponent for node in self.nodes if isinstance(node, Pow) and node.base == Sym("e")]
        if symbol == Sym("e"):
            has_logarithm = any(is_func(node, "ln", "log") for node in self.nodes)
            return has_logarithm or any(rational(exponent) != 2 for exponent in exponents)
        exponents += [node.args[0] for node in self.nodes if is_func(node, "exp")]
        return symbol in (Sym("i"), Sym("j")) and symbol in walk(*exponents)

    def _evident_arrays(self, node: Expr) -> Iterator[Sym]:
        match node:
            case Sym() if node.bold:
                yield node
            case Transpose(arg) | Func("norm" | "tr" | "det", (arg, *_)):
                yield from _carriers(arg)
            case Func("bars", (Sym() as inside,)) if is_capital(inside) and inside.name not in "XYZ":
                yield inside
            case Func("inner", args):
                yield from (symbol for arg in args for symbol in _carriers(arg))
            case Call() if (found := family_of(node)) and found[0] is NORMAL:
                if any(isinstance(part, Sym) and is_capital(part) for part in walk(node.args[-1])):
                    yield from (symbol for arg in node.args for symbol in _carriers(arg))
            case Mul(factors):
                for before, factor in pairwise(factors):
                    if self._is_surely_array(before.base if isinstance(before, Pow) else before):
                        yield from _carriers(factor)

    def _is_surely_array(self, expr: Expr) -> bool:
        shape = self._stated(self.symbols.labelled(expr)).shape if isinstance(expr, Sym) else None
        is_matrix = isinstance(expr, Sym) and shape is None and is_capital(expr) and expr.name not in _USUALLY_NUMBERS
        has_transposes = any(isinstance(node, Transpose) or is_func(node, "norm") for node in self.nodes)
        return isinstance(expr, Transpose) or bool(shape and shape.columns != ONE) or (is_matrix and has_transposes)

    def _stated(self, symbol: Sym) -> Kind:
        return self.symbols.kinds.get(symbol.family, Kind())

    def options(self) -> dict[Family, list[Choice]]:
        return {family: self._options(symbol) for family, symbol in self.uses.items()}

    def _options(self, symbol: Sym) -> list[Choice]:
        stated = self._stated(symbol)
        if stated.shape:
            return [stated]
        if symbol.name == "1":
            return [Kind(COLUMN, frozenset({Trait.ONES}), True)]
        options: list[Choice] = [replace(stated, shape=shape) for shape in self._shapes(symbol, stated)]
        options = [_with_usual_traits(symbol, kind) for kind in options if isinstance(kind, Kind)]
        relatives = [
            kind
            for (name, *_), kind in self.symbols.kinds.items()
            if name == symbol.name and kind.shape and not (kind.shape.is_scalar and symbol.family in self.arrays)
        ]
        inherited = [replace(kind, traits=kind.traits - {Trait.RANDOM} | stated.traits) for kind in relatives[:1]]
        parent = self._parent(symbol)
        if parent is None:
            return [*inherited, *options]
        return [*inherited, parent, *options] if symbol.family in self.arrays else [parent, *inherited, *options]

    def _shapes(self, symbol: Sym, stated: Kind) -> list[Shape]:
        is_array = symbol.family in self.arrays
        if not self.has_arrays and not (stated.traits & OF_SQUARES and is_capital(symbol)):
            return [SCALAR]
        if not is_capital(symbol):
            return [COLUMN, SCALAR] if is_array else [SCALAR, COLUMN]
        matrix = SQUARE if stated.traits & OF_SQUARES or symbol.name == r"\Sigma" else MATRIX
        is_number = not is_array and (symbol.name in _USUALLY_NUMBERS or len(symbol.indices) == 2)
        return [SCALAR, matrix, COLUMN] if is_number else [matrix, COLUMN, SCALAR]

    def _parent(self, symbol: Sym) -> Sym | None:
        """The x of x_j, the x_i of x_ij, or the A of a_ij, if the formulas use it as a whole too."""
        if symbol.bold or len(symbol.positions) != len(symbol.indices) + len(symbol.upper):
            return None
        for own, name in product(range(len(symbol.indices)), (symbol.name, symbol.name.upper())):
            parent = replace(symbol, name=name, indices=symbol.indices[:own])
            if parent.family in self.uses or parent.family in self.names:
                shape = self._stated(parent).shape or (COLUMN if not is_capital(parent) else MATRIX)
                is_array = self._stated(parent).shape or parent.family in self.arrays or parent.family in self.names
                if is_array and not shape.is_scalar and len(symbol.indices) - own == (1 if shape.is_vector else 2):
                    return parent
        return None


def _with_usual_traits(symbol: Sym, kind: Kind) -> Kind:
    """A σ is a standard deviation and a Σ a covariance, unless their shapes were declared without saying so."""
    is_number = kind.shape == SCALAR
    if symbol.name == r"\sigma" and is_number and len(symbol.indices) < 2:
        return replace(kind, traits=kind.traits | {Trait.POSITIVE})
    is_covariance = symbol.name == r"\Sigma" and kind.shape == SQUARE and len(symbol.indices) < 2
    return replace(kind, traits=kind.traits | {Trait.DEFINITE}) if is_covariance else kind


def _carriers(expr: Expr) -> Iterator[Sym]:
    """The symbols that make a sum of products a vector or a matrix."""
    match expr:
        case Sym():
            yield expr
        case Add(parts):
            yield from (symbol for part in parts for symbol in _carriers(part))
        case Neg(part) | Div(part, _) | Pow(part, _) | Transpose(part):
            yield from _carriers(part)
        case Mul(factors):
            yield from (factor for factor in factors[:-1] if isinstance(factor, Sym) and is_capital(factor))
            yield from _carriers(factors[-1])
