"""Recognising the Kullback-Leibler divergence, and its negative, whatever its symbols are called."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache

from ..expr.build import total
from ..expr.nodes import SCALAR, Call, Expr, Func, Integral, Label, Neg, Num, Reduce, Sym, Trait
from ..expr.walk import children, mentions, substitute, transform, walk
from ..numeric.compare import points, seems_equal
from ..proof.counterexample import show
from ..proof.decide import decide
from ..proof.verdict import Counterexample, Decision
from ..reading.declared import Declared
from ..reading.readings import Readings
from .stored import derived, read

_EXAMPLE = (Fraction(8, 10), Fraction(2, 10))
_NEAR, _FAR = (Fraction(5, 10), Fraction(5, 10)), (Fraction(1, 100), Fraction(99, 100))


@cache
def _derived_term() -> tuple[Expr, Expr, Expr]:
    """The term, and its two probabilities."""
    divergence = read(derived()["kl-divergence.divergence"][0].partition(" = ")[2])
    assert isinstance(divergence, Reduce)
    return transform(divergence.body, lambda node: replace(node, span=None)), read("p_k"), read("q_k")


def term(weight: Expr, other: Expr) -> Expr:
    """One term of the derived divergence."""
    body, first, second = _derived_term()
    return substitute(body, {first: weight, second: other})


def named_arguments(expr: Expr) -> tuple[Expr, ...] | None:
    """The P and Q of KL(P‖Q) or D_KL(P‖Q), or no arguments for a bare D_KL. None for any other formula."""
    head = expr.head if isinstance(expr, Call) else expr
    if not isinstance(head, Sym) or head.mark or head.accents:
        return None
    subscript = "".join(i.text if isinstance(i, Label) else getattr(i, "name", "?") for i in head.indices)
    is_barred = isinstance(expr, Call) and expr.separators == ("‖",) and head.name == "D" and not subscript
    if "KL" not in (head.name.upper(), subscript.upper()) and not is_barred:
        return None
    return expr.args if isinstance(expr, Call) and len(expr.args) == 2 else ()


@dataclass(frozen=True)
class Candidate:
    """A sum or integral that is made of exactly two distributions."""

    formula: Expr
    ranges: tuple[Reduce, ...]
    distributions: tuple[Expr, Expr]

    def divergence(self, weight: Expr, other: Expr) -> Expr:
        body = term(weight, other)
        for bounds in reversed(self.ranges):
            body = replace(bounds, body=body)
        return body

    def order(self, arguments: tuple[Expr, ...]) -> tuple[Expr, Expr] | None:
        """The distributions in the order in which KL(P‖Q) names them, if its letters tell."""
        for pair in (self.distributions, self.distributions[::-1]):
            if arguments and all(_stands_for(a, d) for a, d in zip(arguments, pair, strict=True)):
                return None if _stands_for(arguments[0], pair[1]) else (pair[0], pair[1])
        return None

    def sides(self, reference: Expr) -> list[Expr] | None:
        return typed(self.formula, reference)

    def equals(self, reference: Expr) -> Decision | None:
        sides = self.sides(reference)
        decision = decide(*sides) if sides and seems_equal(*sides) else None
        return decision if decision and decision.verdict.holds else None


def typed(*exprs: Expr) -> list[Expr] | None:
    """With every symbol a positive number and every logarithm natural: a base only changes the unit."""

    def natural(node: Expr) -> Expr:
        return Func("ln", node.args[:1]) if isinstance(node, Func) and node.name == "log" else node

    positive = Declared(SCALAR, frozenset({Trait.POSITIVE}), firm=True)
    reading = next(Readings([transform(expr, natural) for expr in exprs], lambda _: positive).usual(), None)
    return reading.sides if reading else None


def _stands_for(argument: Expr, distribution: Expr) -> bool:
    head = distribution.head if isinstance(distribution, Call) else distribution
    if isinstance(argument, Call):
        return argument == distribution
    return isinstance(argument, Sym) and isinstance(head, Sym) and argument.name.lower() == head.name.lower()


def candidate(formula: Expr) -> Candidate | None:
    formula = transform(formula, _as_sum)
    found: dict[Expr, Expr] = {}
    ranges: tuple[Reduce, ...] = ()
    pending: list[tuple[Expr, tuple[Reduce, ...]]] = [(formula, ())]
    while pending:
        node, around = pending.pop()
        if isinstance(node, Reduce):
            pending.append((node.body, (*around, node)))
        elif not isinstance(node, Sym | Call):
            pending += [(child, around) for child in reversed(list(children(node)))]
        elif not any(mentions(node, bounds.index) for bounds in around) or len(around) != len(ranges or around):
            return None
        else:
            ranges = ranges or around
            renamed = substitute(node, {a.index: b.index for a, b in zip(around, ranges, strict=True)})
            found.setdefault(renamed, renamed)
    if len(found) != 2 or any(isinstance(node, Reduce) and node.op != "sum" for node in walk(formula)):
        return None
    first, second = found
    return Candidate(formula, ranges, (first, second))


def _as_sum(node: Expr) -> Expr:
    """For this comparison an integral is a sum over its variable."""
    return (
        Reduce("sum", node.variable, node.body)
        if isinstance(node, Integral) and isinstance(node.variable, Sym)
        else node
    )


def harm() -> tuple[str, Counterexample]:
    """What minimising the negative of the divergence does, computed on two outcomes."""

    def printed_cost(other: tuple[Fraction, ...]) -> str:
        cost = Neg(total(term(Num(a), Num(b)) for a, b in zip(_EXAMPLE, other, strict=True)))
        return show(next(points(cost)).values[0], 3)

    def listed(distribution: tuple[Fraction, ...]) -> str:
        return "(" + ", ".join(f"{float(share):g}" for share in distribution) + ")"

    words = (
        f"for $P$ = {listed(_EXAMPLE)} it is {printed_cost(_EXAMPLE)} at $Q = P$, {printed_cost(_NEAR)} at "
        f"$Q$ = {listed(_NEAR)} and {printed_cost(_FAR)} at $Q$ = {listed(_FAR)}"
    )
    values = {"P": listed(_EXAMPLE), "Q": listed(_NEAR)}
    return words, Counterexample(values, printed_cost(_NEAR).lstrip("-"), printed_cost(_NEAR))
