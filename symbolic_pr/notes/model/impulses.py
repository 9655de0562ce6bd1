"""Sums and integrals that have an impulse or a step among their factors. Samples would miss the one."""

from collections.abc import Sequence
from math import inf

from ...expr.build import INFINITY, MINUS_INFINITY, absolute, negated, product, total
from ...expr.nodes import ONE, ZERO, Add, Call, Div, Expr, Func, Integral, Mul, Neg, Pow, Reduce, Rel, Sym
from ...expr.walk import (
    altered,
    bound_by,
    children,
    is_func,
    map_children,
    mentions,
    rational,
    substitute,
    terms_of,
    walk,
)

IMPULSE = Sym(r"\delta")


def step(place: Expr) -> Expr:
    return Func("cases", (ONE, Rel("≥", place, ZERO), ZERO))


def degree(expr: Expr, variable: Expr) -> float:
    """As a polynomial, and infinite if it is none."""
    match expr:
        case _ if expr == variable or not mentions(expr, variable):
            return expr == variable
        case Add() | Neg() | Mul() | Func("dot"):
            degrees = [degree(part, variable) for part in children(expr)]
            return max(degrees) if isinstance(expr, Add) else sum(degrees)
        case Div(top, bottom) if not mentions(bottom, variable):
            return degree(top, variable)
        case Pow(base, exponent) if rational(exponent) == 2:
            return 2 * degree(base, variable)
    return inf


def _root_and_slope(line: Expr, variable: Expr) -> tuple[Expr, Expr]:
    own = [term for term in terms_of(line) if mentions(term, variable)]
    rest = [term for term in terms_of(line) if term not in own]
    if own == [variable]:
        return total(map(negated, rest)), ONE
    if own == [Neg(variable)]:
        return total(rest), Neg(ONE)
    start, after = (substitute(line, {variable: place}) for place in (ZERO, ONE))
    return Div(Neg(start), Add((after, Neg(start)))), Add((after, Neg(start)))


def _factors(expr: Expr) -> list[Expr]:
    if isinstance(expr, Mul) or is_func(expr, "dot"):
        return [factor for part in children(expr) for factor in _factors(part)]
    return [Neg(ONE), *_factors(expr.arg)] if isinstance(expr, Neg) else [expr]


def _is_impulse(expr: Expr, variable: Expr) -> bool:
    return isinstance(expr, Call) and expr.head == IMPULSE and degree(expr.args[0], variable) == 1


def _sampled(factors: Sequence[Expr], variable: Expr) -> tuple[Expr, Expr] | None:
    """The place of an impulse among the factors, and its weight."""
    impulse = next((factor for factor in factors if _is_impulse(factor, variable)), None)
    if not isinstance(impulse, Call):
        return None
    root, slope = _root_and_slope(impulse.args[0], variable)
    rest = product(factor for factor in factors if factor is not impulse)
    weight = substitute(rest, {variable: root})
    return root, weight if rational(slope) in (1, -1) else Div(weight, absolute(slope))


def with_plain_impulses(expr: Expr, variable: Sym) -> Expr:
    """Each is δ(t - a) times a weight without t, so an unknown function can stand for it."""
    if sampled := _sampled(_factors(expr), variable):
        return product([sampled[1], IMPULSE(total([variable, negated(sampled[0])]))])
    return expr if bound_by(expr) == variable else map_children(expr, lambda part: with_plain_impulses(part, variable))


def sifted(integral: Integral) -> Expr:
    variable, factors = integral.variable, _factors(integral.body)
    if sampled := _sampled(factors, variable):
        root, weight = sampled
        ends = ((integral.lower, 1), (integral.upper, -1))
        inside = (step(sign * (root - end)) for end, sign in ends if end not in (None, INFINITY, MINUS_INFINITY) if end)
        return product([weight, *inside])
    holder = next((f for f in factors if any(_is_impulse(node, variable) for node in walk(f))), None)

    def of_part(part: Expr) -> Expr:
        return sifted(altered(integral, body=product([*(f for f in factors if f is not holder), part])))

    match holder:
        case Add():
            return map_children(holder, of_part)
        case Reduce("sum"):
            return altered(holder, body=of_part(holder.body))
        case Div(top, bottom) if not mentions(bottom, variable):
            return Div(of_part(top), bottom)
    return from_its_step(integral)


def from_its_step(summed: Integral | Reduce) -> Expr:
    """One over all values begins or ends where a step among its factors does."""
    variable, factors = bound_by(summed) or ONE, _factors(summed.body)
    for factor in factors if (summed.lower, summed.upper) == (MINUS_INFINITY, INFINITY) else ():
        match factor:
            case Func("cases", (_, Rel(_, place), _)) if factor == step(place) and degree(place, variable) == 1:
                root, slope = _root_and_slope(place, variable)
                if end := {1: "lower", -1: "upper"}.get(int(rational(slope) or 0)):
                    return altered(summed, body=product(f for f in factors if f is not factor), **{end: root})
    return summed
