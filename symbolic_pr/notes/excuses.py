"""Why a link that does not hold may still be right. Each reason makes its verdict `unchecked`."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise, product

from ..expr.definitions import is_probability
from ..expr.nodes import ZERO, Add, Call, Expr, Func, Integral, Mul, Num, Pow, Reduce, Sym, Trait, as_expr
from ..expr.shapes import shape_of
from ..expr.walk import free_symbols, fresh_index, is_func, map_children, substitute, terms_of, transform, walk
from ..latex.printer import to_latex
from ..numeric.compare import constant_ratio, free_indices, points, seems_equal
from ..reading.calls import may_hide_function
from .chain import ChainInContext
from .comparison import Comparison, differs_by_constant, is_two_valued
from .facts import Retraction, variables
from .lexicon import CUES
from .rounding import printed_numbers

_CONSTANT_LETTERS: set[Expr] = {Sym("C"), Sym("c"), Sym("K")}


def excuses(context: ChainInContext, link: int, comparison: Comparison) -> Iterator[str]:
    members = context.chain.members[link : link + 2]
    if any(member.guessed for member in members):
        yield "the layout leaves open where a side begins or ends"
    if comparison.approximate and not (comparison.is_arithmetic and _has_decimals(comparison.right)):
        yield "approximations are not checked"
    if (
        CUES["up_to_constant"].search(context.lead_in)
        and not comparison.suspicion.mismatch
        and context.class_index is None
    ):
        yield "the text says that it holds only up to a constant"
    if comparison.is_arithmetic:
        yield from _loose_arithmetic(context, link, comparison)
    elif CUES["two_valued"].search(
        context.document.source.around(context.passage.formula, 400)
    ) or context.scope.condition_that(
        variables(*comparison.views[-1].sides), lambda condition, _: is_two_valued(condition.sides[1])
    ):
        yield from _two_values(comparison)
    for constant in _added_constants(comparison):
        if all(walk(side).count(constant) == 1 for side in (comparison.left, comparison.right)) and _is_log(context):
            yield f"${to_latex(constant)}$ may be a constant that takes in other terms"
    yield from (f"holds if {proviso}" for proviso, _ in comparison.excuses())
    parses = [
        [side, *map(context.settled, m.rival_parses())]
        for side, m in zip((comparison.left, comparison.right), members, strict=True)
    ]
    for left, right in list(product(*parses))[1:]:
        if replace(comparison, left=left, right=right).holds:
            yield f"holds if it is read as ${to_latex(left)} = {to_latex(right)}$; brackets would settle it"
    ratio = constant_ratio(*comparison.fullest.sides) if comparison.fullest and context.members[-1] == ZERO else None
    if (
        ratio
        and link < len(context.members) - 2
        and replace(comparison, right=_nearest(ratio) * comparison.right).holds
    ):
        yield f"the sides differ by the factor ${to_latex(_nearest(ratio))}$, which does not move their zeros"
    yield from _dropped_terms(context, comparison)
    yield from _other_meanings(context, comparison)


def _added_constants(comparison: Comparison) -> list[Expr]:
    """A usual letter that both sides add, or any plain one that both end with."""
    left, right = terms_of(comparison.left), terms_of(comparison.right)
    last = left[-1]
    is_trailing = last == right[-1] and isinstance(last, Sym) and not (last.indices or last.bold)
    return [term for term in left if term in right and (term in _CONSTANT_LETTERS or (is_trailing and term == last))]


def _nearest(ratio: float) -> Expr:
    return as_expr(Fraction(ratio).limit_denominator(100))


def _is_log(context: ChainInContext) -> bool:
    """Constants are left unspoken in logarithms and integrals, and where the prose speaks of them."""
    nodes = walk(*filter(None, context.members))
    is_spoken = CUES["constant"].search(context.document.source.around(context.passage.formula))
    return bool(is_spoken) or any(
        isinstance(n, Integral) or (isinstance(n, Func) and n.name in {"ln", "log"}) for n in nodes
    )


def _loose_arithmetic(context: ChainInContext, link: int, comparison: Comparison) -> Iterator[str]:
    if CUES["other_arithmetic"].search(context.lead_in):
        yield "the text may mean another arithmetic"
    if (
        CUES["unit"].match(context.document.source.prose, context.passage.formula.outer.end)
        and link == len(context.members) - 2
    ):
        yield "the unit after the formula may belong to the number"
    if printed_numbers(comparison.left) and printed_numbers(comparison.right):
        yield "nothing is computed between these printed numbers, so the sign may stand for a change of form"
    if any(isinstance(node, Func) and node.name.startswith("arc") for node in walk(comparison.left)):
        yield "an angle may be in degrees"
    if comparison.fullest is None or not isinstance(comparison.right, Num):
        return
    exact, printed = comparison.fullest.sides[0], comparison.right
    value = next(points(exact)).values[0]
    if (
        not printed.places
        and shape_of(exact).is_scalar
        and 1e-9 < abs(value - printed.value) < 1 - 1e-9
        and printed.value > 1
    ):
        yield "the result may have been rounded to a whole number"
    is_percentage = any(item.kind == "%" for item in context.chain.members[link + 1].items)
    if is_percentage and replace(comparison, left=comparison.left / 100).holds:
        yield "holds if the left side is already in per cent"


def _two_values(comparison: Comparison) -> Iterator[str]:
    sides = comparison.fullest.sides if comparison.fullest else []
    numbers = (
        s
        for s in walk(*sides)
        if isinstance(s, Sym) and s.shape.is_scalar and not s.traits & {Trait.INDEX, Trait.COUNT}
    )
    functions = {node.head.family for node in walk(*sides) if isinstance(node, Call)}
    for symbol in {s.family: s for s in numbers if s.family not in functions}.values():
        for pair in ((0, 1), (-1, 1)):
            if all(seems_equal(*(_fixed(side, symbol, value) for side in sides)) for value in pair):
                yield f"holds if ${to_latex(symbol)}$ is {pair[0]} or {pair[1]}"


def _fixed(expr: Expr, symbol: Sym, value: int) -> Expr:
    return transform(
        expr, lambda node: as_expr(value) if isinstance(node, Sym) and node.family == symbol.family else node
    )


def _has_decimals(expr: Expr) -> bool:
    return any(isinstance(node, Num) and node.places for node in walk(expr))


def _dropped_terms(context: ChainInContext, comparison: Comparison) -> Iterator[str]:
    if context.class_index is not None:
        yield from _same_decisions(context, comparison, context.class_index)
    name = context.members[0]
    reading = comparison.fullest
    if reading is None or not isinstance(name, Call) or context.class_index is not None:
        return
    # A log-likelihood ℓ(θ) is often written without the terms that are free of θ.
    typed = {
        replace(s, shape=Sym("").shape, traits=frozenset()): s for side in reading.sides for s in free_symbols(side)
    }
    for arguments in _argument_groups(name):
        varied: dict[Expr, Expr] = {
            s: replace(s, mark="other") for plain, s in typed.items() if plain in walk(*arguments)
        }
        difference = reading.sides[0] - reading.sides[1]
        is_shorter = len(walk(comparison.right)) < len(walk(comparison.left))
        is_log = any(isinstance(node, Func) and node.name in {"ln", "log"} for node in walk(comparison.left))
        if varied and is_shorter and is_log and seems_equal(difference, substitute(difference, varied)):
            yield f"holds only up to terms that do not depend on ${', '.join(map(to_latex, arguments))}$"


def _argument_groups(name: Call) -> list[tuple[Expr, ...]]:
    return [name.args, *((arg,) for arg in name.args if len(name.args) > 1)]


def _same_decisions(context: ChainInContext, comparison: Comparison, letter: Sym) -> Iterator[str]:
    index = replace(letter, traits=frozenset({Trait.INDEX}))
    reading = comparison.fullest
    if reading is None or index not in free_indices(*reading.sides):
        return

    def without_priors(node: Expr) -> Expr:
        is_prior = isinstance(node, Call) and is_probability(node) and len(node.args) == 1
        is_prior |= isinstance(node, Sym) and node.name in {r"\pi", "P"} and index in node.positions
        return Sym("prior", traits=frozenset({Trait.POSITIVE})) if is_prior else map_children(node, without_priors)

    facts = [f for name in ("P", "p") for f in context.scope.facts.about(name) if f.start <= context.chain.span.start]
    are_unequal = bool(facts) and isinstance(facts[-1].statement, Retraction) and context.scope.is_near(facts[-1])
    equal_priors = [without_priors(side) for side in reading.sides]
    has_lost_priors = equal_priors[0] != reading.sides[0] and equal_priors[1] == reading.sides[1]
    if has_lost_priors and not are_unequal and differs_by_constant(equal_priors, index):
        yield "holds if the priors are equal"
    other: dict[Expr, Expr] = {index: fresh_index(*reading.sides)}
    gaps = [side - substitute(side, other) for side in reading.sides]
    ratio = constant_ratio(*gaps)
    if ratio is not None and abs(ratio - 1) > 1e-6 and seems_equal(gaps[0], _nearest(ratio) * gaps[1]):
        yield "the sides differ by a factor, which leaves the decision surfaces the same"


def _other_meanings(context: ChainInContext, comparison: Comparison) -> Iterator[str]:
    sides = [comparison.left, comparison.right]
    nodes = walk(*sides)
    if head := may_hide_function(sides, context.document.functions, context.scope.declared):
        yield f"${to_latex(head)}$ may be a function"
    fonts = {(node, node.bold) for node in nodes if isinstance(node, Sym)}
    for symbol, is_bold in fonts:
        if is_bold and (symbol, False) in fonts and not comparison.suspicion.mismatch:
            yield f"${to_latex(symbol)}$ stands both bold and plain, and may be two symbols"
    if comparison.standard_fact(comparison.left) and any(
        is_func(n, "bars") and isinstance(n.args[0], Add) for n in nodes
    ):
        yield "the bars may be a norm in several dimensions"
    counters = {node.index for node in nodes if isinstance(node, Reduce)} | {Sym("t")}
    for node in nodes:
        if (
            isinstance(node, Pow)
            and isinstance(node.base, Sym)
            and node.base.name != "e"
            and counters & set(walk(node.exponent))
            and _may_be_index(node, nodes)
        ):
            yield f"the superscript of ${to_latex(node)}$ may be an index"
        if (
            isinstance(node, Func)
            and node.name in {"sin", "cos", "tan"}
            and isinstance(angle := node.args[0], Num)
            and angle.value > 7
        ):
            yield "an angle may be in degrees"
        if (
            isinstance(node, Sym)
            and node.name in {r"\Delta", r"\delta", "d"}
            and not node.indices
            and _precedes_letter(node, nodes)
        ):
            yield f"${node.name}$ before a letter may be a difference and not a factor"


def _may_be_index(power: Pow, nodes: list[Expr]) -> bool:
    """θ^t may stand beside θ, but an r^k beside r is a power, and so is a p^{x_i}."""
    if not isinstance(power.exponent, Sym | Add) or any(isinstance(n, Sym) and n.indices for n in walk(power.exponent)):
        return False
    raised = sum(isinstance(node, Pow) and node.base == power.base for node in nodes)
    return Sym("t") in walk(power.exponent) or nodes.count(power.base) == raised


def _precedes_letter(symbol: Sym, nodes: list[Expr]) -> bool:
    pairs = (pair for node in nodes if isinstance(node, Mul) for pair in pairwise(node.factors))
    return any(first is symbol and isinstance(second, Sym) for first, second in pairs)
