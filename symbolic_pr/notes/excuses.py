"""Why a link that does not hold may still be right. Each reason makes its verdict `unchecked`."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise, product

from ..expr.definitions import is_probability
from ..expr.nodes import Call, Expr, Func, Mul, Num, Pow, Reduce, Sym, Trait, as_expr
from ..expr.walk import free_symbols, fresh_index, map_children, substitute, walk
from ..latex.printer import to_latex
from ..numeric.compare import constant_ratio, free_indices, seems_equal
from ..reading.calls import may_hide_function
from .chain import ChainInContext
from .comparison import Comparison, differs_by_constant
from .facts import Retraction
from .lexicon import CUES


def excuses(context: ChainInContext, link: int, comparison: Comparison) -> Iterator[str]:
    members = context.chain.members[link : link + 2]
    if any(member.guessed for member in members):
        yield "the layout leaves open where a side begins or ends"
    if CUES["other_arithmetic"].search(context.lead_in) and comparison.is_arithmetic:
        yield "the text may mean another arithmetic"
    if comparison.approximate and not (comparison.is_arithmetic and _has_decimals(comparison.right)):
        yield "approximations are not checked"
    yield from (f"holds if {proviso}" for proviso, _ in comparison.excuses())
    parses = [[side, *map(context.settled, m.rival_parses())] for side, m in zip((comparison.left, comparison.right), members, strict=True)]
    for left, right in list(product(*parses))[1:]:
        if replace(comparison, left=left, right=right).holds:
            yield f"holds if it is read as ${to_latex(left)} = {to_latex(right)}$; brackets would settle it"
    yield from _dropped_terms(context, comparison)
    yield from _other_meanings(context, comparison)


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
    typed = {replace(s, shape=Sym("").shape, traits=frozenset()): s for side in reading.sides for s in free_symbols(side)}
    for arguments in _argument_groups(name):
        varied: dict[Expr, Expr] = {s: replace(s, mark="other") for plain, s in typed.items() if plain in walk(*arguments)}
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
    if ratio is not None and abs(ratio - 1) > 1e-6 and seems_equal(gaps[0], as_expr(Fraction(ratio).limit_denominator(100)) * gaps[1]):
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
    counters = {node.index for node in nodes if isinstance(node, Reduce)} | {Sym("t")}
    for node in nodes:
        if isinstance(node, Pow) and isinstance(node.base, Sym) and node.base.name != "e" and counters & set(walk(node.exponent)):
            yield f"the superscript of ${to_latex(node)}$ may be an index"
        if isinstance(node, Func) and node.name in {"sin", "cos", "tan"} and isinstance(angle := node.args[0], Num) and angle.value > 7:
            yield "an angle may be in degrees"
        if isinstance(node, Sym) and node.name in {r"\Delta", r"\delta", "d"} and not node.indices and _precedes_letter(node, nodes):
            yield f"${node.name}$ before a letter may be a difference and not a factor"


def _precedes_letter(symbol: Sym, nodes: list[Expr]) -> bool:
    pairs = (pair for node in nodes if isinstance(node, Mul) for pair in pairwise(node.factors))
    return any(first is symbol and isinstance(second, Sym) for first, second in pairs)
