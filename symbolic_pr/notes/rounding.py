"""Printed decimals: rounded rightly, rounded early, or wrong."""

from collections.abc import Sequence
from fractions import Fraction

from ..errors import Unsupported
from ..expr.nodes import Expr, Func, Matrix, Mul, Neg, Num, Pow, Transpose
from ..expr.walk import rational, walk
from ..numeric.compare import agrees_when_rounded


def printed_numbers(expr: Expr) -> list[Num] | None:
    """The literals of a member that is just a number or a table of numbers, and None for any other."""
    match expr:
        case Num():
            return [expr]
        case Neg(arg) | Transpose(arg):
            return printed_numbers(arg)
        case Mul((digits, Pow(ten, _))) | Func("times" | "dot", (digits, Pow(ten, _))) if rational(ten) == 10:
            return printed_numbers(digits)
        case Matrix(entries) if all(rational(entry) is not None for entry in entries):
            return [number for entry in entries for number in printed_numbers(entry) or ()]
    return None


def _may_be_rounded(*exprs: Expr) -> list[Num]:
    """0.5 and 0.2 are taken at their word; 0.33 may stand for a third."""
    decimals = (node for node in walk(*exprs) if isinstance(node, Num) and node.places)
    return list({number.span: number for number in decimals if number.value * 10**number.places >= 10}.values())


def _results(sides: Sequence[Expr], *, approximate: bool) -> list[Num]:
    """The literals that stand for the outcome, and not for the data."""
    for side in reversed(sides):
        if numbers := [number for number in printed_numbers(side) or () if number.places or approximate]:
            return numbers
    return _may_be_rounded(sides[1]) or _may_be_rounded(sides[0])


def _agrees(sides: Sequence[Expr], literals: list[Num], slack: Fraction) -> bool:
    try:
        return 0 < len(literals) <= 200 and agrees_when_rounded(sides[0], sides[1], literals, slack)
    except Unsupported:
        return False


def is_rounded_rightly(sides: Sequence[Expr], written: Sequence[Expr], *, approximate: bool) -> bool:
    return _agrees(sides, _results(written, approximate=approximate), Fraction(1, 2))


def is_rounded_early(sides: Sequence[Expr], written: Sequence[Expr], *, approximate: bool) -> bool:
    """Whether rounded inputs, or cutting the result off in place of rounding it, explain the gap."""
    results = _results(written, approximate=approximate)
    everything = list({number.span: number for number in (*results, *_may_be_rounded(*sides))}.values())
    return _agrees(sides, everything, Fraction(1, 2)) or _agrees(sides, results, Fraction(99, 100))
