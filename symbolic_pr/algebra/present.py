"""A normal form as a textbook would print it."""

from collections.abc import Callable
from dataclasses import replace

import sympy

from ..expr.build import negated, norm, product, total
from ..expr.nodes import (
    ONE,
    SCALAR,
    Add,
    Div,
    Expr,
    Func,
    Identity,
    Integral,
    Mul,
    Neg,
    Pow,
    Reduce,
    Shape,
    Sym,
    Trait,
    as_expr,
)
from ..expr.shapes import shape_of
from ..expr.walk import (
    factors_of,
    fresh_index,
    is_complex,
    map_children,
    mentions,
    rename_bound,
    terms_of,
    transform,
    walk,
)
from ..latex.printer import to_latex
from . import words
from .normal import Algebra, Form
from .scalars import Scalar

_SMALL = {"sqrt", "det"}


class Presenter:
    """An algebra in which chosen parts are sealed, so that they come out as they went in."""

    def __init__(self, variable: Sym | None) -> None:
        self.algebra, self.variable = Algebra(), variable
        self.sealed: dict[Expr, Expr] = {}

    def form(self, expr: Expr, seals: Callable[[Expr], bool], inside: Callable[[Expr], Expr] = lambda e: e) -> Form:
        """`inside` rewrites the children of each sealed part."""

        def sealed(node: Expr) -> Expr:
            if not seals(node):
                return map_children(node, sealed)
            content = map_children(node, inside)
            stand_in = next((name for name, known in self.sealed.items() if known == content), None)
            if stand_in is None:
                is_positive = isinstance(node, Func) and node.name in {"norm", "exp"}
                traits = frozenset({Trait.COMPLEX} if is_complex(node) else {Trait.POSITIVE} if is_positive else ())
                stand_in = Sym(f"sealed{len(self.sealed):03}", shape=shape_of(content), traits=traits)
                self.sealed[stand_in] = content
            return stand_in

        return self.algebra.form(sealed(expr))

    def tree(self, form: Form, shape: Shape) -> Expr:
        """Higher powers of the variable first, then what was sealed, in its old order, and plus before minus."""
        monomials = sorted(self.algebra.monomials(form), key=lambda monomial: self._rank(*monomial))
        return total(self.term(coefficient, word, shape) for coefficient, word in monomials)

    def _rank(self, coefficient: Scalar, word: words.Word) -> tuple[int, list[str], bool]:
        tree = self.algebra.term_tree(coefficient, word, SCALAR)
        sealed = sorted(node.name for node in walk(tree) if isinstance(node, Sym) and node in self.sealed)
        return -degree(self._opened(tree), self.variable), sealed, coefficient.could_extract_minus_sign()

    def term(self, coefficient: Scalar, word: words.Word, shape: Shape) -> Expr:
        """A fraction of numbers, letters and brackets, then logarithms, sums and the like, then the matrices."""
        number, rest = coefficient.as_coeff_Mul()
        above, below = self._factors(rest)
        is_negative = number < 0
        for factors in (above, below):
            turnable = next(
                (n for n, f in enumerate(factors) if isinstance(f, Add) and any(isinstance(t, Neg) for t in f.terms)),
                None,
            )
            if is_negative and turnable is not None:
                factors[turnable], is_negative = opposite(factors[turnable]), False

        def is_on_top(factor: Expr) -> bool:
            is_inner = isinstance(factor, Mul)
            is_big = any(
                isinstance(n, Reduce | Integral) or (isinstance(n, Func) and n.name not in _SMALL) for n in walk(factor)
            )
            if isinstance(factor, Add) or getattr(factor, "name", "") == "det":
                return bool(below) and not any(isinstance(node, Reduce) for node in walk(factor))
            return any(isinstance(f, Mul) for f in below) if is_inner else not is_big

        top = product([as_expr(abs(number.p)), *filter(is_on_top, above)])
        bottom = product([as_expr(number.q), *below])
        after = sorted(
            (f for f in above if not is_on_top(f)),
            key=lambda f: (isinstance(f, Reduce | Integral), isinstance(f, Func), isinstance(f, Add)),
        )
        matrices = [self._opened(letter.tree()) for letter in word] or [Identity(shape.rows)] * (not shape.is_scalar)
        if len(after) == 1 and not matrices:
            after = list(factors_of(after[0]))
        term = product([*(factors_of(top) if bottom == ONE else [Div(top, bottom)]), *after, *matrices])
        return negated(term) if is_negative else term

    def _factors(self, value: Scalar) -> tuple[list[Expr], list[Expr]]:
        """Those above and below the line, with exponentials joined and √2√π as one root."""
        exponentials = [factor for factor in sympy.Mul.make_args(value) if isinstance(factor, sympy.exp)]
        powers = [
            factor.as_base_exp() for factor in (value / sympy.Mul(*exponentials)).as_ordered_factors() if factor != 1
        ]
        roots = [base for base, exponent in powers if exponent == sympy.S.Half and base.is_number]
        powers = [(sympy.Mul(*roots), sympy.S.Half)] * bool(roots) + [p for p in powers if p[0] not in roots]
        above = [self._power(base, exponent) for base, exponent in powers if not exponent.could_extract_minus_sign()]
        below = [self._power(base, -exponent) for base, exponent in powers if exponent.could_extract_minus_sign()]
        if exponentials:
            above.append(Func("exp", (self.tree({(): sympy.Add(*(factor.exp for factor in exponentials))}, SCALAR),)))
        return above, below

    def _power(self, base: Scalar, exponent: Scalar) -> Expr:
        base = self.algebra.scalars.brackets.get(base, base)
        if base in self.algebra.inner_products:
            tree = self._inner_product(self.algebra.inner_products[base])
        else:
            tree = self.tree({(): base}, SCALAR) if base.is_Add else self._opened(self.algebra.scalars.tree(base))
        if exponent == sympy.S.One:
            return tree
        return (
            Func("sqrt", (tree,))
            if exponent == sympy.S.Half
            else Pow(tree, self._opened(self.algebra.scalars.tree(exponent)))
        )

    def _inner_product(self, inner: words.Word) -> Expr:
        first, last = (self._opened(letter.base) for letter in (inner[0], inner[-1]))
        if len(inner) == 2 and first == last and isinstance(first, Add):
            return norm(first) ** 2
        is_backwards = self.variable and mentions(first, self.variable) and not mentions(last, self.variable)
        return self._opened(words.word_tree(words.flipped(inner) if is_backwards else inner))

    def _opened(self, tree: Expr) -> Expr:
        return transform(tree, lambda node: self.sealed.get(node, node) if isinstance(node, Sym) else _readable(node))


def _readable(node: Expr) -> Expr:
    """The normal form numbers the indices of sums; a reader wants letters."""
    if isinstance(node, Integral) and isinstance(node.variable, Sym) and node.variable.name.startswith("tied"):
        used = {other.name for other in walk(node) if isinstance(other, Sym)}
        return rename_bound(node, replace(node.variable, name=next(name for name in "xtusvr" if name not in used)))
    if not isinstance(node, Reduce) or len(node.index.name) == 1:
        return node
    named = rename_bound(node, fresh_index(node))
    return replace(named, body=transform(named.body, _in_order))


def _in_order(node: Expr) -> Expr:
    if isinstance(node, Sym) and Trait.INTERCHANGEABLE in node.traits:
        return replace(node, indices=tuple(sorted(node.indices, key=to_latex)))
    return Mul((*factors_of(node.factors[0]), *node.factors[1:])) if isinstance(node, Mul) else node


def degree(expr: Expr, variable: Sym | None) -> int:
    """How often the variable occurs, a square counting twice."""
    if isinstance(expr, Pow) and expr.exponent == as_expr(2):
        return 2 * degree(expr.base, variable)
    return sum(node == variable for node in walk(expr))


def opposite(bracket: Expr) -> Expr:
    """b - a for a - b."""
    return total(sorted(map(negated, terms_of(bracket)), key=lambda term: isinstance(term, Neg)))
