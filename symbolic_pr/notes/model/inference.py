"""Gives every symbol of a link the shape that strains the page least, and the traits that the page gives it."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from heapq import heappop, heappush
from itertools import count

from ...errors import Unsupported
from ...expr.nodes import (
    ONE,
    ORTHOGONAL,
    SCALAR,
    ZERO,
    Add,
    Call,
    Derivative,
    Entry,
    Expr,
    Func,
    Identity,
    Label,
    Matrix,
    Mul,
    Reduce,
    Shape,
    Sym,
    Trait,
    Transpose,
)
from ...expr.shapes import ShapeError, any_sizes, shape_of
from ...expr.walk import adjacent_factors, altered, free_symbols, functions_in, is_func, map_children, structure, walk
from ...latex.vocabulary import IDENTITY, ONES
from ...memory import cached_property
from ...work import spend
from .conventions import Assumption, Choices, Convention
from .dotted_arrays import UNIT
from .fitting import Fit, is_inner_product, is_unnamed
from .kinds import Kind, Kinds, valued
from .setting import Setting
from .unmatched import DIMENSION_LETTERS

_MOST_FITS, _AGAINST_EVIDENCE = 20, 1.4
_OF_MATRICES = {*ORTHOGONAL, Trait.SYMMETRIC, Trait.SEMIDEFINITE, Trait.DIAGONAL}
_OF_DATA = {"X", r"\Phi"}
_OF_NUMBERS = {Trait.COUNT, Trait.INTEGER}
_COUNT = frozenset({Trait.COUNT})


class Typing:
    """`exprs` are the two lowered sides and any premises. `of_chance` gives the traits of random symbols."""

    def __init__(
        self, exprs: Sequence[Expr], setting: Setting, choose: Choices, of_chance: Callable[[Sym], set[Trait]]
    ) -> None:
        self.exprs, self.scope, self.choose, self.of_chance = exprs, setting.scope, choose, of_chance
        # Most rival readings leave the shapes as they are.
        self.kinds = kinds = setting.shared((Kinds, *exprs), lambda: Kinds(exprs, setting.page, setting.scope))
        self._may_turn = Derivative in map(type, kinds.nodes) or any(map(_is_listed, exprs[:2]))
        chosen = {key: options[0] for key, options in kinds.options.items()}
        self._likeliest_kinds, self._speaks_of_bases = chosen, setting.page.speaks_of("orthogonal")
        if kinds.has_arrays and choose(Assumption.NUMBERS):
            self.fit = self._fitted(dict.fromkeys(chosen, Kind(SCALAR, 0)))
        else:
            self.fit = setting.shared((kinds, Convention.COLUMNS in choose.options), self._best)
        if self.fit.has_lines:
            choose(Convention.COLUMNS)
        against = (kind.cost for kind in self.fit.chosen.values() if kind.cost >= _AGAINST_EVIDENCE)
        # How much the shapes go against what the page shows.
        self.strain = sum(against) + sum(strain.cost for strain in self.fit.strains)
        self.has_arrays = any(not kind.shape.is_scalar for kind in self.fit.chosen.values())
        constants = [node for node in functions_in(*exprs) if node.name in (IDENTITY, ONES)]
        self.has_arrays |= any(node.name == UNIT for node in functions_in(*exprs))
        self.has_arrays |= any(node.name == IDENTITY and not self.fit.of_constant(node).is_scalar for node in constants)
        self.sizes: set[Expr] = {
            symbol for kind in self.fit.chosen.values() for size in kind.shape for symbol in free_symbols(size)
        }
        self.sizes |= {arg for node in constants for arg in node.args[1:]}
        # The sizes that have no name, each with the one that it is taken to be.
        self.identified: Mapping[Expr, Expr] = {}
        self.unnamed: dict[Expr, Sym] = {}
        # An edit may put a definition in where the index of its sum needs another letter.
        self._renamed: set[Sym] = set()
        self._known: dict[Expr, Expr] = {}
        self._copies: dict[Expr, Expr] = setting.shared(Typing, dict)

    @cached_property
    def likeliest(self) -> Fit:
        """With the best kinds that do not go against the page, whether they fit or not."""
        kinds = self.fit.chosen.items()
        return self._fitted(
            {key: self._likeliest_kinds[key] if kind.cost >= _AGAINST_EVIDENCE else kind for key, kind in kinds}
        )

    def _fitted(self, chosen: Mapping[Hashable, Kind]) -> Fit:
        spend(10 * len(self.kinds.nodes))
        fit = Fit(self.kinds, chosen, by_columns=Convention.COLUMNS in self.choose.options)
        fit.equate(*self.exprs[:2], may_turn=self._may_turn)
        for premise in self.exprs[2:]:
            fit.shape(premise)
        return fit

    def _best(self) -> Fit:
        """Best first: a symbol in the part that fits worst gets another kind."""
        options, order = self.kinds.options, count()
        places = {key: place for place, key in enumerate(options)}
        # A choice is the rank of each symbol's kind among its options.
        pending: list[tuple[float, int, tuple[int, ...]]] = [(0, next(order), (0,) * len(options))]
        seen = {pending[0][2]}
        best: tuple[Fit, float] | None = None
        for _ in range(_MOST_FITS):
            if not pending:
                break
            ranks = heappop(pending)[2]
            chosen = {key: kinds[rank] for (key, kinds), rank in zip(options.items(), ranks, strict=True)}
            prior = sum(kind.cost for kind in chosen.values())
            if best and prior >= best[1]:
                continue
            fit = self._fitted(chosen)
            strain = sum(each.cost for each in fit.strains)
            best = (fit, prior + strain) if best is None or prior + strain < best[1] else best
            culprits = max(fit.strains, key=lambda each: each.cost).culprits if fit.strains else ()
            for key in dict.fromkeys(self.kinds.key(use) for culprit in culprits for use in valued(culprit)):
                for rank, kind in enumerate(options.get(key, ())):
                    if (other := (*ranks[: places[key]], rank, *ranks[places[key] + 1 :])) not in seen:
                        seen.add(other)
                        heappush(pending, (prior - chosen[key].cost + kind.cost + strain / 2, next(order), other))
        assert best
        return best[0]

    def identifying(self, sizes: Mapping[Expr, Expr]) -> "Typing":
        other = object.__new__(Typing)
        other.__dict__ = self.__dict__ | {"identified": sizes, "_known": {}}
        return other

    def __call__(self, expr: Expr) -> Expr:
        if (known := self._known.get(expr)) is None:
            typed = self._typed(expr)
            # One copy serves all the views of a chain, with what is remembered on it.
            known = self._known[expr] = self._copies.setdefault(typed, typed)
        return known

    def _typed(self, expr: Expr) -> Expr:
        match expr:
            case Sym():
                return self._symbol(expr)
            case Call(head, args):
                return altered(
                    expr, head=self._dressed(head, self.fit.of_symbol(expr), is_call=True), args=tuple(map(self, args))
                )
            case Reduce(_, index, _, lower, upper):
                if lower and index not in self.kinds.nodes:
                    self._renamed.add(index)
                typed = map_children(expr, self)
                if not isinstance(typed.index, Sym):
                    raise Unsupported("a sum over the entries of an array is not evaluated")
                return (
                    typed
                    if upper
                    else altered(typed, lower=self(lower or ONE), upper=self._size(self.fit.range_of(index)))
                )
            case Matrix(entries):
                return altered(
                    expr, entries=tuple(self._zeros(self.fit.block(e, expr)) if e == ZERO else self(e) for e in entries)
                )
            case Func():
                return self._function(expr)
        return map_children(expr, self)

    def _zeros(self, shape: Shape) -> Expr:
        return ZERO if shape.is_scalar else Mul((ZERO, Sym("?0", shape=self._shape(shape))))

    def _symbol(self, symbol: Sym) -> Expr:
        shape = self.fit.of_symbol(symbol)
        if not (symbol.positions and self.has_arrays and (found := self.fit.whole_of(symbol))):
            return self._dressed(symbol, shape)
        whole, places = self(found[0]), tuple(map(self, found[1]))
        if shape.is_scalar:
            return Entry(whole, places, span=symbol.span)
        line = Func("column", (whole if self.fit.by_columns else Transpose(whole), *places))
        return line if shape.columns == ONE else Transpose(line)

    def _dressed(self, symbol: Sym, shape: Shape, *, is_call: bool = False) -> Sym:
        traits = symbol.traits | self.of_chance(symbol) | (set() if is_call else self._traits(symbol, shape))
        indices, upper = (tuple(map(self, scripts)) for scripts in (symbol.indices, symbol.upper))
        return altered(symbol, indices=indices, upper=upper, shape=self._shape(shape), traits=frozenset(traits))

    def _traits(self, symbol: Sym, shape: Shape) -> set[Trait]:
        if (
            symbol in self.kinds.limits and not (symbol in self.kinds.indices and self._runs(symbol))
        ) or symbol in self.sizes:
            return {Trait.COUNT}
        if symbol in self.kinds.indices or symbol in self._renamed:
            return {Trait.INDEX}
        stated = self.scope.description(symbol)
        traits = set(stated.traits - {Trait.RANDOM})
        if shape.is_scalar:
            is_plain = not (traits or symbol.positions or symbol.accents)
            if is_plain and symbol.name in DIMENSION_LETTERS and (self.has_arrays or self._is_counted(symbol)):
                return {Trait.COUNT}
            is_spread = symbol.name == r"\sigma" and len(set(symbol.indices)) < 2 and not stated.shape
            return (traits - _OF_MATRICES) | ({Trait.POSITIVE} if is_spread else set())
        traits -= _OF_NUMBERS
        rows, columns = self.fit.resolved(shape)
        if rows != columns:
            return (
                traits
                - {Trait.DEFINITE, Trait.SEMIDEFINITE, Trait.SYMMETRIC}
                - ({Trait.ORTHONORMAL_ROWS} if traits >= ORTHOGONAL else set())
            )
        if traits & {*_OF_MATRICES, Trait.DEFINITE}:
            return traits
        is_block = len(set(symbol.indices)) > 1
        if symbol.name == r"\Sigma" and not is_block and not stated.resets:
            return traits | {Trait.DEFINITE}
        if symbol.name in "UVQPW" and self._speaks_of_bases and self.choose(Assumption.ORTHOGONAL):
            return traits | ORTHOGONAL
        has_gram = [_has_gram_matrix(side, symbol) for side in self.exprs[:2]]
        may_be_symmetric = not all(has_gram) and not (any(has_gram) and symbol.name in _OF_DATA)
        return traits | {Trait.DEFINITE} if may_be_symmetric and self.choose(Assumption.SYMMETRIC) else traits

    def _runs(self, symbol: Sym) -> bool:
        """A sum binds it, or a recurrence steps through it."""
        steps = (
            p for node in walk(*self.exprs[2:]) if isinstance(node, Sym) for p in node.positions if isinstance(p, Add)
        )
        return any(isinstance(node, Reduce) and node.index == symbol for node in self.kinds.nodes) or symbol in walk(
            *steps
        )

    def _is_counted(self, symbol: Sym) -> bool:
        """The n of a binomial coefficient, or of a limit that a sum elsewhere runs to."""
        return symbol.name in "nN" and any(
            is_func(node, "binom", "factorial") and symbol in free_symbols(node) for node in self.kinds.nodes
        )

    def _shape(self, shape: Shape) -> Shape:
        return shape if shape.is_scalar else Shape(self._size(shape.rows), self._size(shape.columns))

    def _size(self, size: Expr) -> Expr:
        size = self.fit.size(size)
        # In h ∈ R^h and x ∈ R^{D_x}, the size has another symbol than the vector.
        symbols = walk(size) if isinstance(size, Sym) else ()
        if not is_unnamed(size) and all(self._may_be_a_size(each) for each in symbols if isinstance(each, Sym)):
            return altered(self(size), traits=_COUNT) if isinstance(size, Sym) else map_children(size, self._size)
        letter = self.unnamed.setdefault(size, Sym("?", (Label(str(len(self.unnamed) + 1)),), traits=_COUNT))
        return self.identified.get(letter, letter)

    def _may_be_a_size(self, symbol: Sym) -> bool:
        return self.fit.of_symbol(symbol).is_scalar and not (symbol.positions and self.fit.whole_of(symbol))

    def _function(self, expr: Func) -> Expr:
        if expr.name in (IDENTITY, ONES):
            shape = self._shape(self.fit.of_constant(expr))
            return (
                ONE
                if shape.is_scalar
                else Identity(shape.rows)
                if expr.name == IDENTITY
                else Sym("1", (Label(structure(shape.rows)),), shape=shape, traits=frozenset({Trait.ONES}), bold=True)
            )
        if expr.name == "named" and isinstance(name := expr.args[0], Sym):
            return Func("named", (self._dressed(name, SCALAR, is_call=True), self(expr.args[1])), span=expr.span)
        typed = map_children(expr, self)
        if typed.name == UNIT:
            return Func("column", (Identity(typed.args[0]), typed.args[1]))
        if typed.name not in {"dot", "times", "inner", "bars", "flip", "component", "norm", "tr", "det"}:
            return typed
        first, shape = typed.args[0], loose_shape(typed.args[0])
        match typed.name:
            case "dot" | "times" | "inner" if is_inner_product(typed.name, shape, loose_shape(typed.args[1])):
                pair = (first, Transpose(typed.args[1])) if shape.rows == ONE else (Transpose(first), typed.args[1])
                return Mul(pair) if shape.is_vector else Func("tr", (Mul(pair),))
            case "dot" | "times" | "inner":
                return Mul(typed.args, span=expr.span)
            case "flip":
                return first if shape.is_scalar else Transpose(first)
            case "component":
                if len(typed.args) - 1 != (shape.rows != ONE) + (shape.columns != ONE) or any(
                    isinstance(place, Label) for place in typed.args
                ):
                    raise Unsupported("it is not clear what this subscript selects")
                return Entry(first, typed.args[1:])
            case "bars" | "norm" if shape.is_scalar:
                return Func("abs", (first,))
            case "bars":
                return Func("norm" if shape.is_vector else "det", (first,))
            case "norm":
                is_unnamed_norm = not shape.is_vector and not typed.args[1:]
                return (
                    Func("norm", (first, Label("F")))
                    if is_unnamed_norm and self.choose(Convention.FROBENIUS)
                    else typed
                )
        return first if shape.is_scalar else typed


def _has_gram_matrix(side: Expr, matrix: Sym) -> bool:
    """An author who goes on writing XᵀX does not take X to be symmetric."""
    pairs = adjacent_factors(walk(side))
    return any(set(pair) == {matrix, Transpose(matrix)} for pair in pairs)


def loose_shape(expr: Expr) -> Shape:
    try:
        return shape_of(expr, any_sizes)
    except ShapeError as error:
        raise Unsupported("its shapes do not fit") from error


def _is_listed(side: Expr) -> bool:
    """(a, b) may be meant as a column."""
    return any(
        len(node.rows) == 1 if type(node) is Matrix else type(node) is Transpose and is_func(node.arg, UNIT)
        for node in walk(side)
    )
