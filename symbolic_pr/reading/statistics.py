"""Expectations, variances and covariances: what they average, and which symbols are random."""

from collections.abc import Callable, Iterator, Sequence

from ..errors import Unsupported
from ..expr.build import sqrt
from ..expr.expectation import GIVEN
from ..expr.nodes import Call, Expr, Family, Func, Label, Rel, Sym, Trait
from ..expr.walk import altered, children, is_func, map_children, walk
from ..latex.printer import to_latex
from ..latex.vocabulary import STATISTICS

_USUALLY_RANDOM = ("X", "Y", "Z", "x", "y", "z", r"\epsilon", r"\varepsilon")
_USUALLY_FIXED = {"a", "b", "c", r"\mu", r"\sigma", r"\Sigma"}
_INTEGER = {Trait.INDEX, Trait.COUNT}

# Each level of variance triples the formula.
_MAX_DEPTH = 5


def _depth(expr: Expr) -> int:
    return (isinstance(expr, Call) and expr.head.name in STATISTICS) + max(map(_depth, children(expr)), default=0)


def statistic(call: Call, change: Callable[[Expr], Expr]) -> Expr:
    """As `E` or `cov`. After the operands come a label for the distribution, and what is given."""
    if _depth(call) > _MAX_DEPTH:
        raise Unsupported("its expectations and variances are nested too deeply")
    cut = next((n + 1 for n, separator in enumerate(call.separators) if separator != ","), len(call.args))
    kind, operands = STATISTICS[call.head.name], tuple(map(change, call.args[:cut]))
    if len(operands) > (1 if kind == "E" else 2) or any(isinstance(operand, Rel) for operand in operands):
        raise Unsupported(f"the arguments of ${to_latex(call.head)}$ are not understood")
    below = ",".join(to_latex(i.right if isinstance(i, Rel) else i) for i in call.head.indices)
    given = tuple(change(arg.left if isinstance(arg, Rel) else arg) for arg in call.args[cut:])
    labels: tuple[Expr, ...] = (GIVEN, *given) if given else (Label(below),) if below else ()
    if kind == "E":
        return Func("E", (*operands, *labels))

    def covariance(first: Expr, second: Expr) -> Expr:
        return Func("cov", (first, second, *labels))

    first, second = operands[0], operands[-1]
    scale = sqrt(covariance(first, first) * covariance(second, second))
    return covariance(first, second) if kind == "cov" else covariance(first, second) / scale


def with_random_symbols(sides: list[Expr]) -> list[Expr]:
    """For typed sides. As few symbols as the notation allows are random, and the verdict names them."""
    means = [node for node in walk(*sides) if is_func(node, "E")]
    if not means:
        return [_marked(side, {}, keeps_labels=False) for side in sides] if _has_chance(sides) else sides
    conditions = {mean.args[2:] for mean in means if mean.args[2:]}
    measures = {mean.args[1] for mean in means if len(mean.args) == 2}
    is_nested = any(is_func(n, "E") and len(n.args) == 2 and n.args[1:] != m.args[1:] for m in means for n in walk(m))
    if len(conditions) > 1 or (len(measures) > 1 and (is_nested or conditions)):
        raise Unsupported("it is not known how the distributions of these expectations are related")
    observed = {symbol.family for given in conditions for part in given for symbol in _symbols(part)}
    extra = {Trait.OBSERVED} if conditions else set()
    traits: dict[Family, set[Trait]] = {family: {Trait.RANDOM, *extra} for family in _random(sides, means, observed)}
    traits |= {family: {Trait.OBSERVED} for family in observed}
    return [_marked(side, traits, keeps_labels=len(measures) > 1) for side in sides]


def _has_chance(sides: Sequence[Expr]) -> bool:
    return any(isinstance(n, Sym) and n.traits & {Trait.RANDOM, Trait.INDEPENDENT} for n in walk(*sides))


def _random(sides: list[Expr], means: list[Func], observed: set[Family]) -> set[Family]:
    outside = {symbol.family for side in sides for symbol in _symbols(side, enters_means=False)}
    inside = [symbol for mean in means for symbol in _symbols(mean.args[0])]
    alone = {mean.args[0].family for mean in means if isinstance(mean.args[0], Sym)}

    def is_random(symbol: Sym) -> bool:
        if Trait.RANDOM in symbol.traits:
            return True
        if symbol.family in alone and not (symbol.family in outside and symbol.name in _USUALLY_FIXED):
            return True
        is_matrix = not (symbol.shape.is_scalar or symbol.shape.is_vector)
        if symbol.family in outside:
            return symbol.name in _USUALLY_RANDOM[:3] and not is_matrix
        return "hat" in symbol.accents or (symbol.name in _USUALLY_RANDOM and not is_matrix)

    chosen: set[Family] = {symbol.family for symbol in inside if is_random(symbol)}
    for mean in means:
        symbols = list(_symbols(mean.args[0]))
        if not any(symbol.family in chosen or symbol.family in observed for symbol in symbols):
            chosen |= {s.family for s in symbols if s.family not in outside and s.name not in _USUALLY_FIXED}
    return chosen


def _symbols(expr: Expr, *, enters_means: bool = True) -> Iterator[Sym]:
    """Less indices, and the names of functions that are not estimates."""
    if isinstance(expr, Sym):
        yield from [expr] * expr.traits.isdisjoint(_INTEGER)
    elif enters_means or not is_func(expr, "E"):
        for child in children(expr)[isinstance(expr, Call) and not expr.head.accents :]:
            yield from _symbols(child, enters_means=enters_means)


def _marked(expr: Expr, traits: dict[Family, set[Trait]], *, keeps_labels: bool) -> Expr:
    if isinstance(expr, Sym):
        if expr.family in traits and expr.traits.isdisjoint(_INTEGER):
            is_given = Trait.RANDOM not in traits[expr.family]
            return altered(
                expr, traits=(expr.traits - {Trait.RANDOM} if is_given else expr.traits) | traits[expr.family]
            )
        return altered(expr, traits=expr.traits - {Trait.RANDOM, Trait.INDEPENDENT})
    if is_func(expr, "E"):
        expr = altered(expr, args=expr.args[: 2 if keeps_labels or expr.args[2:] else 1])
    return map_children(expr, lambda child: _marked(child, traits, keeps_labels=keeps_labels))
