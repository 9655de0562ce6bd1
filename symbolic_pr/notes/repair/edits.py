"""Every formula that is one slip of the pen away from a given one."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields
from enum import StrEnum
from fractions import Fraction

from ...expr.build import product
from ...expr.nodes import (
    ONE,
    Add,
    Call,
    Derivative,
    Div,
    Expr,
    Func,
    Integral,
    Label,
    Matrix,
    Mul,
    Neg,
    Num,
    Operator,
    Pow,
    Reduce,
    Sym,
    Transpose,
    as_expr,
)
from ...expr.walk import altered, free_symbols, is_func, rational, walk

TWO, MINUS_ONE = as_expr(2), as_expr(-1)


class Slip(StrEnum):
    RATIO = "a ratio is upside down"
    SIGN = "a sign is wrong"
    POWER = "a power is wrong"
    INVERSE = "an inverse is missing or too much"
    TRANSPOSE = "a transpose is missing or too much"
    FACTOR = "a factor is missing or too much"
    NUMBER = "a number is wrong"
    INDEX = "an index is wrong"
    SYMBOL = "a symbol is wrong"
    ORDER = "two parts are in the wrong order"
    LIMIT = "a limit is off by one"
    FUNCTION = "a function is missing or too much"
    TERM = "a term is missing"
    OPERATOR = "an operator is wrong"


@dataclass(frozen=True)
class Edit:
    """`old` becomes `new`, after which the whole is `result`. `is_whole` if that only scales or negates the whole."""

    slip: Slip
    old: Expr
    new: Expr
    result: Expr
    is_whole: bool = False


@dataclass(frozen=True)
class Material:
    """What the link offers to an edit."""

    symbols: Sequence[Sym]
    indices: Sequence[Expr]
    counts: Sequence[Sym]
    is_array: Callable[[Expr], bool]
    has_logarithms: bool
    exponents: Sequence[Expr]
    # The symbols that only the other side has.
    missing: Sequence[Sym]


Change = tuple[Slip, Expr]


def edits(expr: Expr, material: Material) -> Iterator[Edit]:
    yield from _within(expr, material, lambda new: new, is_term=True, is_whole=True)


def _within(
    expr: Expr,
    material: Material,
    rebuilt: Callable[[Expr], Expr],
    *,
    is_term: bool,
    is_whole: bool = False,
    is_base: bool = False,
) -> Iterator[Edit]:
    """`is_term` where a sign or a factor would stand, and `is_base` under a power, which is edited instead."""
    if expr.span:
        for slip, new in _as_term(expr, material) if is_term else ():
            yield Edit(slip, expr, new, rebuilt(new), is_whole)
        for slip, new in (
            *(() if is_base or (is_term and isinstance(expr, Mul)) else _raised(expr, material)),
            *_in_place(expr, material),
        ):
            yield Edit(slip, expr, new, rebuilt(new), is_whole and slip is Slip.FACTOR)
    if isinstance(expr, Sym) or is_func(expr, "opaque", "?I", "?1", "delta"):
        return
    for name in (
        part.name for part in fields(expr) if part.name not in {"head", "index", "conditions", "under", "variable"}
    ):
        value = getattr(expr, name)
        if isinstance(expr, Reduce) and name != "body":
            continue
        opens_term = not isinstance(expr, Mul | Neg | Transpose | Reduce | Integral | Derivative) and not is_func(
            expr, "dot", "times"
        )
        opens_term &= not (isinstance(expr, Pow) and name == "base") and not (
            isinstance(expr, Div) and not isinstance(value, Mul | Sym | Pow)
        )
        is_under = isinstance(expr, Pow) and name == "base"
        for place, part in enumerate(value) if isinstance(value, tuple) else [(None, value)]:
            if isinstance(part, Expr) and not isinstance(part, Label):

                def put(new: Expr, name: str = name, place: int | None = place, value: Sequence[Expr] = value) -> Expr:  # type: ignore[assignment]
                    return rebuilt(
                        altered(expr, **{name: new if place is None else (*value[:place], new, *value[place + 1 :])})
                    )

                yield from _within(part, material, put, is_term=opens_term, is_base=is_under)


def _as_term(expr: Expr, material: Material) -> Iterator[Change]:
    if isinstance(expr, Add):
        yield from ((Slip.SIGN, Neg(expr)), (Slip.FACTOR, Mul((TWO, expr))), (Slip.FACTOR, Mul((ONE / 2, expr))))
        return
    body = expr.arg if isinstance(expr, Neg) else expr
    yield Slip.SIGN, body if isinstance(expr, Neg) else Neg(expr)
    if isinstance(body, Num):
        return
    for factor in (TWO, ONE / 2, *material.counts, *(ONE / count for count in material.counts)):
        scaled = Mul((factor, body))
        yield Slip.FACTOR, Neg(scaled) if isinstance(expr, Neg) else scaled


def _raised(expr: Expr, material: Material) -> Iterator[Change]:
    if (
        isinstance(expr, Neg | Reduce | Integral | Operator | Transpose | Pow)
        or is_func(expr, "dot", "times")
        or expr == ONE
    ):
        return
    yield from (
        (Slip.POWER, Pow(expr, power)) for power in (TWO, *(() if isinstance(expr, Mul | Num) else material.exponents))
    )
    if not isinstance(expr, Div | Num):
        yield Slip.INVERSE, Pow(expr, MINUS_ONE)
    if material.is_array(expr):
        yield Slip.TRANSPOSE, Transpose(expr)


def _in_place(expr: Expr, material: Material) -> Iterator[Change]:
    match expr:
        case Sym():
            yield from _of_symbol(expr, material)
        case Call(head, args):
            yield from (
                (slip, altered(expr, head=new)) for slip, new in _of_symbol(head, material) if slip is Slip.INDEX
            )
            if len(args) == 2 and args[0] != args[1]:
                yield Slip.ORDER, altered(expr, args=args[::-1])
        case Num(value, places) if not places and value < 20:
            for other in dict.fromkeys((value + 1, value - 1, value * 2, value / 2)):
                if other > 1 and other.denominator == 1:
                    yield Slip.NUMBER, Num(other)
        case Div(top, bottom):
            yield Slip.RATIO, Div(bottom, top)
        case Pow(base, exponent):
            yield Slip.INVERSE if exponent == MINUS_ONE else Slip.POWER, base
            if isinstance(base, Sym) and isinstance(exponent, Sym):
                yield Slip.ORDER, Pow(exponent, base)
            for other in (*material.exponents, *([Div(exponent, TWO)] if isinstance(exponent, Sym) else ())):
                yield Slip.POWER, Pow(base, other)
            if material.is_array(base) and exponent == MINUS_ONE:
                yield Slip.TRANSPOSE, Transpose(expr)
        case Transpose(arg):
            yield from ((Slip.TRANSPOSE, arg), (Slip.INVERSE, Pow(arg, MINUS_ONE)))
        case Mul(factors) | Func("dot" | "times", factors):
            yield from _of_product(expr, factors, material)
        case Func("sqrt" | "ln", (arg,)):
            yield Slip.FUNCTION, arg
        case Add(terms) if len(terms) < 4:
            yield from (
                (Slip.TERM, Add((*terms, term))) for symbol in material.missing for term in (symbol, Neg(symbol))
            )
        case Reduce(_, _, body, lower):
            if isinstance(lower, Num):
                yield Slip.LIMIT, altered(expr, lower=Num(Fraction(1 if lower.value != 1 else 0)))
            if isinstance(body, Mul) and isinstance(body.factors[-1], Reduce):
                yield Slip.OPERATOR, Add((altered(expr, body=product(body.factors[:-1])), body.factors[-1]))
    if material.has_logarithms and isinstance(expr, Div | Call):
        yield Slip.FUNCTION, Func("ln", (expr,))


def _of_product(expr: Expr, factors: tuple[Expr, ...], material: Material) -> Iterator[Change]:
    for place, factor in enumerate(factors):
        rest = (*factors[:place], *factors[place + 1 :])
        if rational(factor) is not None or factor in material.counts:
            yield Slip.FACTOR, rest[0] if len(rest) == 1 else Mul(rest)
        if place and material.is_array(factor) and material.is_array(factors[place - 1]):
            yield Slip.ORDER, Mul((*factors[: place - 1], factor, factors[place - 1], *factors[place + 1 :]))
        if place and isinstance(factor, Reduce | Func) and not is_func(factor, "exp") and isinstance(expr, Mul):
            yield (
                Slip.OPERATOR,
                Add(
                    (
                        Mul(factors[:place]) if place > 1 else factors[0],
                        Mul(factors[place:]) if factors[place + 1 :] else factor,
                    )
                ),
            )


def _of_symbol(symbol: Sym, material: Material) -> Iterator[Change]:
    for other in material.symbols:
        if other.name != symbol.name:
            for new in dict.fromkeys((altered(symbol, name=other.name), other)):
                if any(new.family == known.family for known in material.symbols):
                    yield Slip.SYMBOL, new
        elif other.family != symbol.family and len(other.indices) == len(symbol.indices):
            yield Slip.SYMBOL, other
    for name in ("indices", "upper"):
        scripts = getattr(symbol, name)
        for place, script in enumerate(scripts):
            for new in _other_indices(script, material):
                yield Slip.INDEX, altered(symbol, **{name: (*scripts[:place], new, *scripts[place + 1 :])})
    if len(symbol.indices) == 2 and len(set(symbol.positions)) == 2 and not symbol.upper:
        yield Slip.INDEX, altered(symbol, indices=symbol.indices[::-1])


def _other_indices(script: Expr, material: Material) -> Iterator[Expr]:
    if isinstance(script, Add) and len(script.terms) == 2:
        first, second = script.terms
        yield from (Add((first, second.arg if isinstance(second, Neg) else Neg(second))), first)
    elif not isinstance(script, Label):
        yield from (
            index for index in material.indices if index != script and isinstance(index, Num) == isinstance(script, Num)
        )


def material_of(own: Expr, others: Sequence[Expr], is_array: Callable[[Expr], bool]) -> Material:
    nodes = walk(own, *others)
    heads = {id(node.head) for node in nodes if isinstance(node, Call)}
    scripts = [position for node in nodes if isinstance(node, Sym) for position in node.positions]
    in_scripts = {id(node) for node in walk(*scripts)}
    limits = [node.upper for node in nodes if isinstance(node, Reduce) and isinstance(node.upper, Sym)]
    bound = [node.index for node in nodes if isinstance(node, Reduce) and node.lower]
    symbols = [
        node
        for node in nodes
        if isinstance(node, Sym) and id(node) not in heads and id(node) not in in_scripts and node not in bound
    ]
    return Material(
        list(dict.fromkeys(symbols)),
        list(dict.fromkeys(script for script in (*scripts, *bound) if isinstance(script, Sym | Num))),
        list(dict.fromkeys(limit for limit in limits if not free_symbols(limit)[1:]))[:2],
        is_array,
        any(is_func(node, "ln", "log") for node in nodes) and not any(isinstance(node, Matrix) for node in nodes),
        list(
            dict.fromkeys(
                n.exponent
                for n in nodes
                if isinstance(n, Pow) and n.exponent not in (TWO, MINUS_ONE) and len(walk(n.exponent)) < 5
            )
        )[:2],
        [symbol for symbol in dict.fromkeys(symbols) if symbol not in walk(own)][:2],
    )
