"""A typed tree for one choice of shapes, with unknown sizes unified."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from ..errors import Unsupported
from ..expr.build import HALF, PI, count, det, exp, sqrt
from ..expr.definitions import is_probability
from ..expr.nodes import (
    ONE,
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
    Neg,
    Num,
    Pow,
    Reduce,
    Rel,
    Shape,
    Sym,
    Trait,
    Transpose,
)
from ..expr.shapes import UNEQUAL_SHAPES, ShapeError, common_shape, length, shape_of
from ..expr.walk import altered, factors_of, map_children, rational, transform, walk
from ..latex.printer import to_latex
from .declared import ANY_SIZE, OTHER_SIZE
from .usage import IDENTITY, SIZE_LETTERS, Usage

_SCALAR_TRAITS = {Trait.POSITIVE, Trait.PROBABILITY, Trait.COMPLEX, Trait.COUNT, Trait.INTERCHANGEABLE}
_CHANCE = {Trait.RANDOM, Trait.INDEPENDENT}


def _kind(expr: Expr) -> Shape:
    """Scalar, vector or matrix, before the sizes are known."""
    return shape_of(expr, lambda a, b: (a == ONE) == (b == ONE))


def _is_unknown(size: Expr) -> bool:
    return isinstance(size, Sym) and size.name[0] == "?"


class Typist:
    """Raises `ShapeError` when the chosen shapes do not fit."""

    def __init__(self, usage: Usage, shapes: Mapping[Sym, Shape]) -> None:
        self.usage, self.chosen = usage, shapes
        self.shapes: dict[Sym, Shape] = {}
        self.sizes: dict[Expr, Expr] = {}
        self.unknowns: list[Sym] = []
        self.bound: list[Sym] = []
        self._variables: dict[Sym, Sym] = {}

    def fit(self, exprs: Sequence[Expr]) -> list[Expr]:
        built = [self._build(expr) for expr in exprs]
        common_shape(tuple(built), UNEQUAL_SHAPES, self._unify)
        return built

    def size_letters(self) -> list[Sym]:
        """Letters that may be the name of a size that nothing declares, as the d of |2A| = 2^d |A|."""
        if not any(_is_unknown(self._resolved(size)) for size in self.unknowns):
            return []
        scalars = {
            unit for unit, shape in self.chosen.items() if shape.is_scalar and not self.usage.statement(unit).firm
        }
        named = {size for shape in self.shapes.values() for size in shape}
        has_entries = any(unit.positions or unit.indices for unit in scalars)
        candidates = scalars | ({s for s in self.usage.counts if count(s.name) not in named} if has_entries else set())
        return [Sym(name) for name in SIZE_LETTERS if Sym(name) in candidates]

    def finish(self, built: Sequence[Expr], size_letter: Sym | None) -> list[Expr]:
        """Give every unknown size a name, the first of them `size_letter`."""
        used = {node.name for node in walk(*built, *self.sizes.values()) if isinstance(node, Sym)}
        used |= {size.name for shape in self.shapes.values() for size in shape if isinstance(size, Sym)}
        spare = [name for name in "dnmpqrs" if name not in used] + [f"size{n}" for n in range(len(self.unknowns))]
        names = iter([size_letter.name, *spare] if size_letter else spare)
        open_sizes = dict.fromkeys(size for size in map(self._resolved, self.unknowns) if _is_unknown(size))
        named = {size: count(next(names)) for size in open_sizes}

        def sized(node: Expr) -> Expr:
            if not isinstance(node, Sym):
                return node
            if size_letter and node.name == size_letter.name and not node.indices and not node.accents:
                node = count(node.name)
            if not node.shape.is_scalar:
                return altered(node, shape=Shape(*(transform(size, sized) for size in node.shape)))
            resolved = self._resolved(node)
            return named.get(resolved, resolved)

        return [transform(expr, sized) for expr in built]

    # Sizes

    def _unknown(self) -> Sym:
        self.unknowns.append(Sym(f"?{len(self.unknowns)}"))
        return self.unknowns[-1]

    def _resolved(self, size: Expr) -> Expr:
        while size in self.sizes:
            size = self.sizes[size]
        return size

    def _unify(self, first: Expr, second: Expr) -> bool:
        """A declared d may turn out to be 2 in an example, but never another declared letter."""
        first, second = self._resolved(first), self._resolved(second)
        if first == second or ONE in (first, second):
            return first == second
        if isinstance(first, Add) and isinstance(second, Add) and len(first.terms) == len(second.terms):
            return all(map(self._unify, first.terms, second.terms))
        for loose, other in ((first, second), (second, first)):
            if _is_unknown(loose):
                self.sizes[loose] = other
                return True
        for letter, other in ((first, second), (second, first)):
            if isinstance(letter, Sym) and isinstance(other, Num):
                self.sizes[letter] = other
                return True
        return False

    def _instance(self, template: Shape) -> Shape:
        copies: dict[Expr, Expr] = {size: self._unknown() for size in (ANY_SIZE, OTHER_SIZE) if size in template}
        return Shape(*(copies.get(size) or transform(size, _as_count) for size in template))

    def _shape(self, unit: Sym) -> Shape:
        if unit not in self.shapes:
            self.shapes[unit] = self._instance(self.chosen[unit])
        return self.shapes[unit]

    # Nodes

    def _build(self, expr: Expr) -> Expr:
        match expr:
            case Sym():
                return self._symbol(expr)
            case Call(_, args):
                return altered(expr, head=self._head(expr), args=tuple(map(self._build, args)))
            case Mul(factors):
                return altered(expr, factors=_regrouped([self._build(factor) for factor in factors]))
            case Transpose(arg):
                return altered(expr, arg=self._array(arg, "a number has no transpose"))
            case Reduce():
                return self._reduction(expr)
            case Derivative(body, variable):
                return self._derivative(expr, self._build(body), self._build(variable))
            case Func():
                return self._function(expr)
            case Matrix():
                return self._with_zero_blocks(map_children(expr, self._build))
        return map_children(expr, self._build)

    def _with_zero_blocks(self, matrix: Matrix) -> Matrix:
        """A 0 among blocks has as many rows and columns as its neighbours."""

        def size(line: Sequence[Expr], side: int) -> Expr:
            return next((_kind(entry)[side] for entry in line if entry != ZERO), ONE)

        entries = list(matrix.entries)
        for place in (place for place, entry in enumerate(entries) if entry == ZERO):
            row, column = divmod(place, matrix.width)
            shape = Shape(size(matrix.rows[row], 0), size(matrix.entries[column :: matrix.width], 1))
            entries[place] = ZERO if shape.is_scalar else ZERO * Sym("1", shape=shape, traits=frozenset({Trait.ONES}))
        return altered(matrix, entries=tuple(entries))

    def _array(self, expr: Expr, complaint: str) -> Expr:
        """Nobody transposes what is made of numbers alone, so such a reading is the wrong one."""
        typed = self._build(expr)
        symbols = [node for node in walk(typed) if isinstance(node, Sym)]
        is_flat = not any(isinstance(node, Matrix | Identity) for node in walk(typed))
        if (
            is_flat
            and all(s.shape.is_scalar for s in symbols)
            and not any(self.usage.declared(s).firm for s in walk(expr) if isinstance(s, Sym))
        ):
            raise ShapeError(complaint, (), (expr,))
        return typed

    def _symbol(self, symbol: Sym) -> Expr:
        usage = self.usage
        if (
            symbol in self.bound
            or symbol in usage.indices
            or (symbol in usage.bound and usage.unit(symbol) not in self.chosen)
        ):
            return altered(symbol, indices=self._positions(symbol.indices), traits=frozenset({Trait.INDEX}))
        if symbol in usage.counts:
            return altered(
                symbol, indices=self._positions(usage.labelled(symbol).indices), traits=frozenset({Trait.COUNT})
            )
        unit = usage.unit(symbol)
        if self.chosen.get(unit) == IDENTITY:
            size = transform(symbol.indices[0], _as_count) if symbol.indices else self._unknown()
            return Identity(size, span=symbol.span)
        typed = self._variable(symbol)
        if typed.shape.is_scalar and (parent := self._parent(typed)):
            return Entry(parent, typed.positions, span=symbol.span)
        return typed

    def _positions(self, subscripts: tuple[Expr, ...]) -> tuple[Expr, ...]:
        def plain(subscript: Expr) -> Expr:
            return altered(subscript, traits=frozenset()) if isinstance(subscript, Sym) else subscript

        if any(isinstance(s, Rel | Call | Func) for s in subscripts):
            raise Unsupported("a subscript is not understood")
        return tuple(self._build(plain(subscript)) for subscript in subscripts)

    def _variable(self, symbol: Sym) -> Sym:
        if symbol not in self._variables:
            self._variables[symbol] = self._typed(symbol)
        return altered(self._variables[symbol], span=symbol.span)

    def _typed(self, symbol: Sym) -> Sym:
        unit, labelled = self.usage.unit(symbol), self.usage.labelled(symbol)
        if unit not in self.chosen:
            raise Unsupported(f"${to_latex(symbol)}$ is used both as an index and as something else")
        shape, traits = self._shape(unit), self.usage.statement(unit).traits
        chance = traits & _CHANCE
        if unit.name == "1":
            traits = frozenset({Trait.ONES})
        elif shape.is_scalar:
            # A σ that is not said to be anything else is a standard deviation.
            traits |= {Trait.POSITIVE} if unit.name == r"\sigma" and len(unit.indices) < 2 else set()
            implied = {Trait.DEFINITE: Trait.POSITIVE} | (
                {Trait.SYMMETRIC: Trait.INTERCHANGEABLE} if len(labelled.positions) == 2 else {}
            )
            traits = frozenset(implied.get(trait, trait) for trait in traits) & _SCALAR_TRAITS
        elif Trait.COMPLEX in traits:
            raise Unsupported("complex vectors and matrices are not checked")
        elif shape.is_vector:
            traits &= {Trait.POSITIVE, Trait.ORTHONORMAL_COLUMNS if shape.columns == ONE else Trait.ORTHONORMAL_ROWS}
        elif unit in self.usage.rooted and traits & {Trait.DIAGONAL, Trait.SYMMETRIC}:
            # Whoever writes Λ^{1/2} takes the root to exist.
            traits |= {Trait.POSITIVE if Trait.DIAGONAL in traits else Trait.DEFINITE}
        is_bold = any(other.bold for other in self.usage.units[unit])
        indices, upper = self._positions(labelled.indices), self._positions(labelled.upper)
        return altered(
            symbol, indices=indices, upper=upper, shape=shape, traits=frozenset(traits | chance), bold=is_bold
        )

    def _head(self, call: Call) -> Sym:
        head = self._variable(call.head)
        return altered(head, traits=head.traits | {Trait.POSITIVE}) if is_probability(call) else head

    def _parent(self, component: Sym) -> Sym | None:
        """The x of x_i, or the A of A_ij and a_ij, when the same link uses it."""
        if len(component.indices) != len(component.positions) or len(component.indices) not in {1, 2}:
            return None
        for name in dict.fromkeys((component.name, component.name.upper())):
            parent = Sym(name, accents=component.accents, mark=component.mark)
            shape = self.chosen.get(parent)
            if shape and shape != IDENTITY and not shape.is_scalar and shape.is_vector == (len(component.indices) == 1):
                return self._variable(parent)
        return None

    def _reduction(self, expr: Reduce) -> Expr:
        self.bound.append(expr.index)
        conditions = tuple(
            Rel(c.op, self._build(c.left), self._set(c.right) if c.op == "∈" else self._build(c.right))
            for c in expr.conditions
        )
        typed = altered(map_children(altered(expr, conditions=()), self._build), conditions=conditions)
        self.bound.pop()
        if typed.upper is None:
            for entry in walk(typed.body):
                if isinstance(entry, Entry) and typed.index in entry.positions:
                    shape = _kind(entry.array)
                    size = length(shape) if shape.is_vector else shape[entry.positions.index(typed.index)]
                    return altered(typed, lower=ONE, upper=size)
        return typed

    def _set(self, name: Expr) -> Sym:
        if not isinstance(name, Sym):
            raise Unsupported("the range of a sum is not understood")
        return altered(name, indices=self._positions(self.usage.labelled(name).indices), bold=False)

    def _derivative(self, expr: Derivative, body: Expr, variable: Expr) -> Expr:
        match variable:
            case Transpose(inner):
                return Transpose(self._derivative(expr, body, inner))
            case Pow(Sym() as root, exponent) if root.shape.is_scalar and rational(exponent):
                return self._derivative(expr, body, root) / (exponent * root ** (exponent - 1))
        symbol = variable.array if isinstance(variable, Entry) else variable
        if not isinstance(symbol, Sym):
            raise Unsupported("a derivative by a compound formula is not checked")
        if not any(isinstance(node, Sym) and node.family == symbol.family for node in walk(body)):
            raise Unsupported(f"it is not known how ${to_latex(expr.body)}$ depends on ${to_latex(expr.variable)}$")
        return altered(expr, body=body, variable=variable)

    def _function(self, expr: Func) -> Expr:
        if expr.name == "named":
            return self._named(*expr.args)
        if expr.name == "norm":
            order = tuple(Label("F") if isinstance(o, Sym) and o.name == "F" else o for o in expr.args[1:])
            typed = self._array(expr.args[0], "a number has no norm")
            if any(isinstance(o, Sym) for o in order):
                raise Unsupported("this norm is not checked")
            return altered(expr, args=(typed, *order))
        if expr.name in {"tr", "det", "prime"}:
            typed = self._array(expr.args[0], "a number has no transpose, trace or determinant")
            return Transpose(typed, span=expr.span) if expr.name == "prime" else altered(expr, args=(typed,))
        args = tuple(map(self._build, expr.args))
        first = _kind(args[0])
        match expr.name:
            case "bars":
                return altered(expr, name="abs" if first.is_scalar else "norm" if first.is_vector else "det", args=args)
            case "numerator":
                return args[0] if first.is_scalar else Transpose(args[0], span=expr.span)
            case "component":
                if first.is_scalar or len(args) != 3 - first.is_vector:
                    raise ShapeError("{} has no such component", (first,), (expr,))
                return Entry(args[0], args[1:], span=expr.span)
            case "cov":
                return _covariance(*args)
            case "drawn":
                return _with_moments(*args)
            case "normal":
                return _normal_density(*args)
            case "dot" | "times" | "inner":
                return self._signed_product(expr, *args)
        return altered(expr, args=args)

    def _signed_product(self, expr: Func, left: Expr, right: Expr) -> Expr:
        first, second = _kind(left), _kind(right)
        if first.is_vector and second.is_vector and (first.rows == ONE) == (second.rows == ONE):
            if expr.name == "times":
                raise Unsupported("cross products are not checked")
            factors = (left, Transpose(right)) if first.rows == ONE else (Transpose(left), right)
            return Mul(factors, span=expr.span)
        if expr.name == "inner":
            return Func("tr", (Mul((Transpose(left), right)),), span=expr.span)
        return Mul((*factors_of(left), right), span=expr.span)

    def _named(self, name: Expr, value: Expr) -> Expr:
        """A value put in for a name takes the name's declared size, as σ²I does from Σ."""
        typed = self._build(value)
        stated = self.usage.declared(name).shape if isinstance(name, Sym) else None
        if stated and not stated.is_scalar:
            for declared, found in zip(self._instance(stated), shape_of(typed, self._unify), strict=True):
                self._unify(declared, found)
        return typed


def _with_moments(variable: Expr, mean: Expr, spread: Expr) -> Expr:
    """Any random variable, shifted and scaled to have that mean and covariance."""
    variable = altered(variable, traits=variable.traits | {Trait.RANDOM}) if isinstance(variable, Sym) else variable
    white = Mul((_covariance(variable, variable) ** -HALF, variable - Func("E", (variable,))))
    return Add((mean, Mul((spread**HALF, white))))


def _covariance(first: Expr, second: Expr, *labels: Expr) -> Expr:
    gaps = [side - Func("E", (side, *labels)) for side in (first, second)]
    return Func("E", (Mul((gaps[0], gaps[1] if _kind(second).is_scalar else Transpose(gaps[1]))), *labels))


def _normal_density(point: Expr, mean: Expr, spread: Expr) -> Expr:
    gap, shape = point if mean == ZERO else Add((point, Neg(mean))), _kind(point)
    if shape.is_scalar:
        return exp(-(gap**2 / (2 * spread))) / sqrt(2 * PI * spread)
    spread = Mul((spread, Identity(shape.rows))) if _kind(spread).is_scalar else spread
    if shape.columns != ONE or _kind(spread).is_vector:
        raise ShapeError("{} cannot have {} as its covariance", (shape, _kind(spread)), (point, spread))
    distance = Mul((HALF, Transpose(gap), spread**-1, gap))
    return exp(-distance) / ((2 * PI) ** (shape.rows / 2) * det(spread) ** HALF)


def _as_count(node: Expr) -> Expr:
    return altered(node, traits=frozenset({Trait.COUNT})) if isinstance(node, Sym) else node


def _regrouped(factors: list[Expr]) -> tuple[Expr, ...]:
    """In A xᵀy the inner product is taken first, since A xᵀ means nothing."""
    kinds = [_kind(factor) for factor in factors]
    arrays = [n for n, kind in enumerate(kinds) if not kind.is_scalar]
    for before, start in pairwise(arrays):
        if kinds[before].columns != ONE and kinds[start].rows == ONE:
            end = next((n for n in arrays if n > start and kinds[n].columns == ONE), None)
            if end is not None:
                return _regrouped([*factors[:start], Mul(tuple(factors[start : end + 1])), *factors[end + 1 :]])
    return tuple(factors)
