"""Signs that can be read off a formula."""

from ..errors import Unsupported
from ..expr.nodes import ONE, Add, Call, Div, Expr, Func, Integral, Mul, Neg, Num, Pow, Reduce, Sym, Trait
from ..expr.shapes import shape_of
from ..expr.walk import is_complex, rational, substitute, walk
from .normal import Algebra

_POSITIVE = {Trait.POSITIVE, Trait.PROBABILITY, Trait.COUNT, Trait.DENSITY}


def is_positive(expr: Expr) -> bool:
    return _has_sign(expr, strictly=True)


def is_nonnegative(expr: Expr) -> bool:
    return _has_sign(expr, strictly=False)


def _has_sign(expr: Expr, *, strictly: bool) -> bool:
    """False means "don't know". Ranges of sums are taken not to be empty, and those of integrals to ascend."""

    def all_have(*parts: Expr) -> bool:
        return all(shape_of(part).is_scalar and _has_sign(part, strictly=strictly) for part in parts)

    match expr:
        case Num(value):
            return value > 0 or not strictly
        case Sym() | Call() if (expr.head if isinstance(expr, Call) else expr).traits & _POSITIVE:
            return shape_of(expr).is_scalar
        case Add(parts) | Mul(parts) if all_have(*parts):
            return True
        case Div(top, bottom) if all_have(top, bottom):
            return True
        case Add((first, Neg(Sym() | Call() as share))) if first == ONE and _is_probability(share):
            return True
        case Reduce(body=body) | Integral(body) if all_have(body):
            return True
        case Pow(base, exponent) if not is_complex(expr) and (
            all_have(base) or (not strictly and (rational(exponent) or 1) % 2 == 0)
        ):
            return shape_of(base).is_scalar
        case Func("abs" | "norm" | "sqrt") if not strictly and not is_complex(expr):
            return shape_of(expr).is_scalar
        case Func("max", args) if any(map(all_have, args)):
            return True
        case Add((Reduce("max") as largest, Neg(term))) if not strictly and _is_term_of(largest, term):
            return True
    try:
        value = Algebra().scalar(expr)
    except Unsupported:
        return False
    return shape_of(expr).is_scalar and bool(value.is_positive if strictly else value.is_nonnegative)


def _is_probability(expr: Sym | Call) -> bool:
    return Trait.PROBABILITY in (expr.head if isinstance(expr, Call) else expr).traits


def _is_term_of(largest: Reduce, term: Expr) -> bool:
    indices = {node for node in walk(term) if isinstance(node, Sym) and Trait.INDEX in node.traits}
    algebra = Algebra()
    return not largest.conditions and any(
        algebra.is_zero(substitute(largest.body, {largest.index: i}) - term) for i in indices
    )
