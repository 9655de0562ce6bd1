"""What an integral runs over: an interval that can be evaluated, or any set of points."""

from collections.abc import Sequence
from dataclasses import replace

from ..errors import Unsupported
from ..expr.build import INFINITY, MINUS_INFINITY
from ..expr.definitions import is_probability
from ..expr.nodes import Call, Derivative, Expr, Func, Integral, Operator, Pow, Reduce, Rel, Sym
from ..expr.walk import bound_by, free_symbols, is_func, mentions, substitute, transform, walk
from ..latex.printer import to_latex
from ..latex.vocabulary import EXPECTATION
from .ranges import is_whole_range

_LINE = Sym(r"\mathbb{R}")
_VARIABLE_LETTERS = [Sym(letter) for letter in "xtzuy"]


def has_limits(integral: Integral) -> bool:
    return integral.lower is not None and (integral.upper is not None or integral.lower == _LINE)


def with_integrals_read(exprs: Sequence[Expr], *, as_sums: bool) -> Sequence[Expr]:
    nodes = walk(*exprs)
    if not any(isinstance(node, Integral | Reduce) or is_func(node, "between") for node in nodes):
        return exprs
    variables = [node.variable for node in nodes if isinstance(node, Integral)]
    moving = {v for node in nodes if (v := node.variable if isinstance(node, Derivative) else bound_by(node))}

    def read(node: Expr) -> Expr:
        if is_func(node, "between"):
            return _between(node, variables)
        if not isinstance(node, Integral):
            return node
        node = _plain(node)
        return _as_sum(node, moving) if as_sums else node

    return _expectations_as_sums([transform(expr, read) for expr in exprs])


def _end(limit: Expr) -> Expr:
    """(-∞ - μ)/σ is -∞."""
    nodes = walk(limit)
    return MINUS_INFINITY if MINUS_INFINITY in nodes else INFINITY if INFINITY in nodes else limit


def _between(node: Func, variables: list[Expr]) -> Expr:
    body, *ends = node.args
    named = [end.left for end in ends if isinstance(end, Rel)]
    variable = next((v for v in (*named, *variables, *_VARIABLE_LETTERS) if mentions(body, v)), None)
    if variable is None:
        raise Unsupported("it is not clear which variable the limits belong to")
    places = [_end(end.right if isinstance(end, Rel) else end) for end in ends]
    lower, upper = (Operator("lim", (Rel("→", variable, place),), body) for place in places)
    return upper - lower


def _plain(integral: Integral) -> Integral:
    """With a symbol as its variable, and ℝ as limits."""
    if integral.lower == _LINE and integral.upper is None:
        return replace(integral, lower=MINUS_INFINITY, upper=INFINITY)
    integral = replace(
        integral, lower=integral.lower and _end(integral.lower), upper=integral.upper and _end(integral.upper)
    )
    if isinstance(integral.variable, Sym):
        return integral
    letters = [s for s in free_symbols(integral.variable) if s.name in {"x", "t", "z", "u", "v", "y"}]
    if not letters or (integral.lower, integral.upper) != (MINUS_INFINITY, INFINITY):
        raise Unsupported("it is not clear whether the limits are those of the variable or of the differential")
    variable = min(letters, key=lambda letter: letter.name == "t")
    slope = (substitute(integral.variable, {variable: variable + 1})) - integral.variable
    return replace(integral, body=integral.body * slope, variable=variable)


def _as_sum(integral: Integral, moving: set[Expr]) -> Expr:
    variable, lower = integral.variable, integral.lower
    assert isinstance(variable, Sym)
    if not mentions(integral.body, variable):
        raise Unsupported(f"it is not known how ${to_latex(integral.body)}$ depends on ${to_latex(variable)}$")
    domain = lower.right if isinstance(lower, Rel) and lower.op == "∈" else lower
    ends = [end for end in (domain, integral.upper) if end is not None]
    is_space = len(ends) == 1 and (
        is_whole_range(ends[0], variable) or (ends[0].base if isinstance(ends[0], Pow) else ends[0]) == _LINE
    )
    if is_space or ends in ([], [MINUS_INFINITY, INFINITY]):
        return Reduce("sum", variable, integral.body, span=integral.span)
    if any(mentions(end, other) for end in ends for other in moving):
        raise Unsupported("the range of an integral varies")
    name = Sym(" to ".join(map(to_latex, ends)))
    return Reduce("sum", variable, integral.body, conditions=(Rel("∈", variable, name),), span=integral.span)


def _expectations_as_sums(exprs: list[Expr]) -> list[Expr]:
    """Beside Σ_x p(x) f(x), E[f(X)] is a sum too."""
    means = [node for node in walk(*exprs) if isinstance(node, Call) and node.head.name == EXPECTATION]
    averaged = set(walk(*(mean.args[0] for mean in means)))
    weighted = [
        (total, call)
        for total in (walk(*exprs) if means else ())
        if isinstance(total, Reduce) and total.op == "sum" and total.upper is None and total not in averaged
        for call in walk(total.body)
        if isinstance(call, Call) and call.args[0] == total.index and (is_probability(call) or call.head.name == "f")
    ]
    if len({total.index for total, _ in weighted}) != 1 or any(len(mean.args) > 1 for mean in means):
        return exprs
    total, usual = min(weighted, key=lambda pair: pair[1].head.name == "f" and not pair[1].head.indices)
    capital = replace(total.index, name=total.index.name.upper())

    def summed(node: Expr) -> Expr:
        if not isinstance(node, Call) or node.head.name != EXPECTATION:
            return node
        body = substitute(node.args[0], {capital: total.index})
        below = [i.right if isinstance(i, Rel) else i for i in node.head.indices]
        named = next((i for i in below if isinstance(i, Call) or i not in (capital, total.index)), usual)
        if isinstance(named, Sym) and named.name.lower() != usual.head.name.lower():
            return replace(total, body=named(total.index) * body, span=node.span)
        return replace(total, body=(named if isinstance(named, Call) else usual) * body, span=node.span)

    return [transform(expr, summed) for expr in exprs]


def is_indefinite(integral: Expr, *others: Expr) -> bool:
    """An integral without limits whose variable stands free in one of the other formulas."""
    is_bare = isinstance(integral, Integral) and integral.lower is None and integral.upper is None
    return is_bare and any(bound_by(integral) in free_symbols(other) for other in others)
