"""The operations that derivations apply. None is trusted: each result is judged as a step."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

import sympy

from ..expr.build import HALF, INFINITY, MINUS_INFINITY, expectation, ln, negated, product, total
from ..expr.expectation import is_random
from ..expr.nodes import ONE, ZERO, Add, Derivative, Div, Expr, Func, Integral, Mul, Neg, Pow, Reduce, Rel, Sym
from ..expr.shapes import shape_of
from ..expr.walk import (
    factors_of,
    free_symbols,
    fresh_index,
    map_children,
    rename_bound,
    substitute,
    terms_of,
    transform,
    unsigned,
)
from .habits import Habits, length
from .present import Presenter, degree, opposite
from .products import as_one_sum, as_product, grouped

_KEPT_WHOLE = {"ln", "log", "exp", "E", "Phi", "max", "min"}


def _is_kept(node: Expr) -> bool:
    return isinstance(node, Func) and node.name in _KEPT_WHOLE


def _is_bracket(node: Expr) -> bool:
    return (
        isinstance(node, Add | Reduce | Integral)
        or _is_kept(node)
        or (isinstance(node, Func) and node.name in {"norm", "abs"})
    )


def signed_terms(expr: Expr) -> Iterator[Expr]:
    """The terms of a sum, through brackets and minus signs."""
    if isinstance(expr, Add):
        for term in expr.terms:
            yield from signed_terms(term)
    elif isinstance(expr, Neg):
        yield from map(negated, signed_terms(expr.arg))
    elif expr != ZERO:
        yield expr


def simplify(expr: Expr, variable: Sym | None = None) -> Expr:
    """Tidy each term and multiply out no bracket. Terms with the variable come first."""
    if isinstance(expr, Sym | Rel) or expr in (INFINITY, MINUS_INFINITY):
        return expr
    terms: list[Expr] = []
    for term in signed_terms(expr):
        presenter = Presenter(variable)
        form = presenter.form(term, _is_bracket, lambda child: simplify(child, variable))
        neat = presenter.tree(form, shape_of(term))
        terms += signed_terms(term if isinstance(term, Div) and length(term) < length(neat) else neat)
    return total(sorted(terms, key=lambda term: degree(term, variable) == 0))


def expand(expr: Expr, variable: Sym | None = None) -> Expr:
    """Multiply out every bracket outside logarithms and exponentials, and gather like terms."""
    presenter = Presenter(variable)
    form = presenter.form(expr, lambda node: _is_kept(node) and not _is_summed(node, expr))
    return Habits([expr]).lettered(transform(presenter.tree(form, shape_of(expr)), _as_double_sum))


def _as_double_sum(node: Expr) -> Expr:
    if not isinstance(node, Reduce) or node.op != "sum" or isinstance(node.body, Reduce):
        return node
    if (inner := as_one_sum(node.body, fresh_index(node))) is None:
        return node
    whole = as_product(inner.body)

    def place(factor: Expr) -> tuple[bool, str, bool]:
        return isinstance(factor, Mul), getattr(factor, "name", ""), node.index not in free_symbols(factor)

    numbers = sorted(whole.numbers, key=place)
    return replace(node, body=replace(inner, body=whole._replace(above=[*numbers, *whole.arrays]).tree()))


def _is_summed(part: Expr, whole: Expr) -> bool:
    return not set(free_symbols(part)) <= set(free_symbols(whole))


def taylor_coefficients(expr: Expr, variable: Sym) -> tuple[Expr, Expr, Expr]:
    """W, w and w₀ of xᵀWx + wᵀx + w₀, with W symmetric."""
    origin = {variable: Mul((ZERO, variable))}
    slope = expand(Derivative(expr, variable))
    quadratic = ZERO if slope == expand(substitute(slope, origin)) else expand(Derivative(slope, variable) / 2)
    return quadratic, expand(substitute(slope, origin)), expand(substitute(expr, origin))


def factor(expr: Expr) -> Expr:
    """Take out what the terms share, in a sum's body too."""
    if isinstance(expr, Reduce):
        body = factor(expr.body)
        number, *others = factors_of(body)
        return (
            product([number, replace(expr, body=product(others))])
            if not free_symbols(number)
            else replace(expr, body=body)
        )
    presenter, shape = Presenter(None), shape_of(expr)
    form = presenter.form(expr, _is_kept)
    if not form:
        return ZERO
    ratios = [sympy.factor(value) for value in form.values()]
    shared = sympy.factor(sympy.gcd_list([r.as_numer_denom()[0] for r in ratios]))
    shared /= sympy.lcm_list([r.as_numer_denom()[1] for r in ratios])
    cut = 0
    while len(form) > 1 and len({word[: cut + 1] for word in form}) == 1:
        cut += 1
    rest = {word[cut:]: sympy.expand(sympy.cancel(value / shared)) for word, value in form.items()}
    if len(form) == 1:
        return presenter.term(shared * next(iter(rest.values())), next(iter(form)), shape)
    prefix = next(iter(form))[:cut]
    lead = presenter.term(shared, prefix, shape if prefix else shape_of(ONE))
    bracket = presenter.tree(rest, shape)
    if isinstance(lead, Neg) and any(isinstance(term, Neg) for term in terms_of(bracket)):
        lead, bracket = lead.arg, opposite(bracket)
    signed = product([*factors_of(unsigned(lead)), bracket])
    return Neg(signed) if isinstance(lead, Neg) else signed


def expand_logs(expr: Expr) -> Expr:
    """The logarithm of a product as a sum. That of a plain number, such as 2π, stays whole."""

    def split(node: Expr) -> Expr:
        if not (isinstance(node, Func) and node.name == "ln"):
            return node
        match node.args[0]:
            case arg if arg == ONE:
                return ZERO
            case Mul(written) as arg if free_symbols(arg) and (factors := grouped(written)) != [arg]:
                number = product(factor for factor in factors if not free_symbols(factor))
                parts = [number, *(factor for factor in factors if free_symbols(factor))]
                return total(term for part in parts for term in signed_terms(split(ln(part))))
            case Div(top, bottom):
                return total([*signed_terms(split(ln(top))), *signed_terms(Neg(split(ln(bottom))))])
            case Pow(base, exponent):
                return Mul((exponent, split(ln(base))))
            case Func("exp", (arg,)):
                return arg
            case Func("sqrt", (arg,)) if free_symbols(arg):
                return Mul((HALF, split(ln(arg))))
            case Reduce("prod") as factors:
                return replace(factors, op="sum", body=split(ln(factors.body)))
        return node

    return transform(expr, split)


def combine_logs(expr: Expr) -> Expr:
    """c ln a - c ln b as c ln(a/b), in sums too."""
    expr = map_children(expr, combine_logs)
    terms = list(terms_of(expr))
    for first, second in combinations(range(len(terms)), 2):
        (one_is_minus, one_rest, one), (is_minus, rest, other) = map(_log_term, (terms[first], terms[second]))
        are_plain = one and other and not isinstance(one, Div) and not isinstance(other, Div)
        if one and other and are_plain and one_rest == rest and one_is_minus != is_minus:
            # ½ ln(b/a) is the same as -½ ln(a/b), and the second keeps the order in which they were met.
            keeps_order = not one_is_minus or len(terms) > 2
            merged = product([*rest, ln(one / other if keeps_order else other / one)])
            terms[first] = Neg(merged) if one_is_minus and keeps_order else merged
            return combine_logs(total(term for n, term in enumerate(terms) if n != second))
    return expr


def _log_term(term: Expr) -> tuple[bool, tuple[Expr, ...], Expr | None]:
    *rest, last = factors_of(unsigned(term))
    return isinstance(term, Neg), tuple(rest), last.args[0] if isinstance(last, Func) and last.name == "ln" else None


def merge_sums(expr: Expr) -> Expr:
    """Sums over one range under a single sign, with the factors beside them taken in."""
    merged: Reduce | None = None
    bodies = []
    for term in signed_terms(expr):
        factors = factors_of(unsigned(term))
        inner = next((f for f in factors if isinstance(f, Reduce) and f.op == "sum"), None)
        if inner is None:
            return expr
        merged = merged or inner
        renamed = rename_bound(inner, merged.index)
        if replace(renamed, body=merged.body) != merged:
            return expr
        body = product(renamed.body if f is inner else f for f in factors)
        bodies.append(Neg(body) if isinstance(term, Neg) else body)
    return expr if merged is None else replace(merged, body=simplify(total(bodies)))


def split_expectations(expr: Expr, *, keeping_brackets: bool = False) -> Expr:
    """By linearity, with what is not random taken outside."""

    def split(node: Expr) -> Expr:
        if not (isinstance(node, Func) and node.name == "E"):
            return node
        terms = []
        for term in signed_terms((simplify if keeping_brackets else expand)(node.args[0])):
            factors = list(factors_of(unsigned(term)))
            random = [n for n, part in enumerate(factors) if is_random(part)]
            if random:
                factors[random[0] : random[-1] + 1] = [expectation(product(factors[random[0] : random[-1] + 1]))]
            terms.append(Neg(product(factors)) if isinstance(term, Neg) else product(factors))
        return total(terms)

    return transform(expr, split)


def split_sums(expr: Expr) -> Expr:
    """Each term of a sum's body under a sign of its own, with what does not depend on the index outside."""
    if not isinstance(expr, Reduce):
        return total(map(split_sums, expr.terms)) if isinstance(expr, Add) else expr
    terms = []
    for term in signed_terms(split_sums(expr.body) if isinstance(expr.body, Reduce) else expand(expr.body)):
        factors = factors_of(unsigned(term))
        outside = [f for f in factors if expr.index not in free_symbols(f) and shape_of(f).is_scalar]
        summed = product([*outside, replace(expr, body=product(f for f in factors if f not in outside))])
        terms.append(Neg(summed) if isinstance(term, Neg) else summed)
    return total(terms)
