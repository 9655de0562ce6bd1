"""A normal form as a textbook would print it."""

from collections.abc import Callable
from dataclasses import replace

import sympy

from ..expr.build import negated, norm, product, total
from ..expr.nodes import ONE, Add, Div, Expr, Func, Identity, Mul, Neg, Pow, Reduce, Shape, Sym, Trait, as_expr
from ..expr.shapes import shape_of
from ..expr.walk import factors_of, fresh_index, map_children, mentions, rename_index, terms_of, transform, walk
from ..latex.printer import to_latex
from . import words
from .normal import Algebra, Form
from .scalars import Scalar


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
                traits = frozenset({Trait.POSITIVE} if isinstance(node, Func) and node.name in {"norm", "exp"} else ())
                stand_in = Sym(f"sealed{len(self.sealed):03}", shape=shape_of(content), traits=traits)
                self.sealed[stand_in] = content
            return stand_in

        return self.algebra.form(sealed(expr))

    def tree(self, form: Form, shape: Shape) -> Expr:
        """Higher powers of the variable first, then what was sealed, in its old order."""
        monomials = sorted(self.algebra.monomials(form), key=lambda monomial: self._rank(*monomial))
        return positive_first(total(self.term(coefficient, word, shape) for coefficient, word in monomials))

    def _rank(self, coefficient: Scalar, word: words.Word) -> tuple[int, list[str]]:
        tree = self.algebra.term_tree(coefficient, word, Shape(ONE, ONE))
        sealed = sorted(node.name for node in walk(tree) if isinstance(node, Sym) and node in self.sealed)
        return -degree(self._opened(tree), self.variable), sealed

    def term(self, coefficient: Scalar, word: words.Word, shape: Shape) -> Expr:
        """A fraction of numbers and plain letters, then the other scalars, then the matrices."""
        number, rest = coefficient.as_coeff_Mul()
        above, below = [as_expr(abs(number.p))], [as_expr(number.q)]
        after: list[Expr] = []
        for factor in rest.as_ordered_factors() if rest != 1 else ():
            base, exponent = factor.as_base_exp()
            is_inverse = exponent.could_extract_minus_sign()
            tree = self._power(base, -exponent if is_inverse else exponent)
            is_plain = not any(isinstance(node, Func | Add | Reduce) for node in walk(tree))
            (below if is_inverse else above if is_plain and base not in self.algebra.inner_products else after).append(
                tree
            )
        bottom = product(
            part
            for factor in below
            for part in (factors_of(factor) if len(below) < 3 and below[0] == ONE else (factor,))
        )
        lead = above if bottom == ONE else [Div(product(above), bottom)]
        after.sort(key=lambda tree: (isinstance(tree, Reduce), isinstance(tree, Add)))
        matrices = [self._opened(letter.tree()) for letter in word] or [Identity(shape.rows)] * (not shape.is_scalar)
        flattened = [
            part for tree in after for part in (factors_of(tree) if len(after) == 1 and not matrices else (tree,))
        ]
        term = product([*lead, *flattened, *matrices])
        return negated(term) if number < 0 else term

    def _power(self, base: Scalar, exponent: Scalar) -> Expr:
        inner = self.algebra.inner_products.get(base)
        tree = self._opened(self.algebra.scalars.tree(base)) if inner is None else self._inner_product(inner)
        if exponent == sympy.S.One:
            return tree
        power = self.algebra.scalars.tree(exponent)
        return Func("exp", (self._opened(power),)) if base == sympy.E else Pow(tree, self._opened(power))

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
    if not isinstance(node, Reduce) or len(node.index.name) == 1:
        return node
    named = rename_index(node, fresh_index(node))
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


def positive_first(expr: Expr) -> Expr:
    """b - a, and not -a + b, when the two are alike in kind."""
    match terms_of(expr):
        case (Neg(first), second) if not isinstance(second, Neg) and len(walk(first)) == len(walk(second)):
            return Add((second, Neg(first)))
    return expr
