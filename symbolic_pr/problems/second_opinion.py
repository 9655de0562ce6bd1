"""latex2sympy2 as a second reader of the formulas in a problem file."""

import re
from collections.abc import Mapping
from functools import lru_cache

import sympy

from .values import Exact

_DIGITS, _LARGEST = 30, 1e6
# It takes these for products, or drops them.
_UNKNOWN = re.compile(r"[^\x00-\x7f]|\{,\}|\\Phi|\\operatorname|\\lg|(?<![\\a-z])[a-z]{3,}\(")


def reads_otherwise(latex: str, names: Mapping[str, Exact], ours: Exact) -> bool:
    """False also where it cannot read the formula."""
    if _UNKNOWN.search(latex):
        return False
    try:
        theirs = _parsed(latex)
        symbols = sorted({symbol for value in names.values() for symbol in value.free_symbols}, key=str)
        point = {symbol: sympy.Float(0.37 + n / 23, _DIGITS) for n, symbol in enumerate(symbols)}
        other = _value(theirs, {name: value.xreplace(point) for name, value in names.items()})
        own = ours.xreplace(point).evalf(_DIGITS)
        return bool(abs(other - own) > 1e-20 * (abs(own) + abs(other)) + 1e-25)
    except Exception:
        return False


@lru_cache(maxsize=256)
def _parsed(latex: str) -> Exact:
    from latex2sympy2 import LatexCalculator

    return LatexCalculator().parse(re.sub(r"\\[,;!]", "", re.sub(r"\\log(?!_)", r"\\ln", latex)))


def _value(expr: Exact, names: Mapping[str, Exact]) -> Exact:
    """The library leaves arithmetic undone. In floats, a huge number can be refused before it is computed."""
    if expr.is_Symbol:
        return names[re.sub("[{}]", "", expr.name)]
    args = [_value(arg, names) for arg in expr.args]
    if args and not (expr.is_Add or expr.is_Mul) and abs(args[-1]) > _LARGEST:
        raise OverflowError
    return (expr.func(*args) if args else expr).evalf(_DIGITS)
