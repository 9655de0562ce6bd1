"""What a link claims where it is not plain equality: "+ const", "∝", the same argmax, or an antiderivative.

Each is posed as an equation between the typed sides at different values of a variable.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from ..errors import Unsupported
from ..expr.build import absolute, ln, total
from ..expr.nodes import ONE, Call, Const, Expr, Integral, Neg, Operator, Rel, Sym, Trait, Transpose
from ..expr.shapes import shape_of
from ..expr.walk import bound_by, free_symbols, fresh_index, map_children, substitute, terms_of, transform, walk
from ..latex.printer import to_latex
from ..reading.events import VARIED
from ..reading.integrals import is_indefinite

_CONSTANT = Const("const")
_CONSTANT_LETTERS = (Sym("C"), Sym("c"), Sym("K"))


class Kind(Enum):
    EQUAL = auto()
    UP_TO_A_CONSTANT = auto()
    PROPORTIONAL = auto()
    SAME_OPTIMUM = auto()
    ANTIDERIVATIVE = auto()


@dataclass(frozen=True)
class Sense:
    kind: Kind = Kind.EQUAL
    varied: tuple[Sym, ...] = ()
    # For optima: one is a minimum and the other a maximum; and the side, if any, that is the other's exponential.
    is_opposite: bool = False
    exponential: int | None = None
    # The text does not say what varies, so this can only excuse.
    is_guessed: bool = False

    @property
    def remark(self) -> str:
        names = ", ".join(map(to_latex, self.varied))
        return {
            Kind.EQUAL: "",
            Kind.UP_TO_A_CONSTANT: f"up to terms that do not depend on ${names}$",
            Kind.PROPORTIONAL: f"up to a factor that does not depend on ${names}$" if names else "up to a factor",
            Kind.SAME_OPTIMUM: f"so both have the same optimum in ${names}$",
            Kind.ANTIDERIVATIVE: "up to the constant of integration",
        }[self.kind]

    @property
    def doubt(self) -> str:
        """Completes "this does not equal the formula before it"."""
        return (
            "nor has it the same optimum" if self.kind is Kind.SAME_OPTIMUM else self.remark and f"even {self.remark}"
        )

    def stripped(self, side: Expr) -> Expr:
        """The parsed side without what this sense stands for."""
        if self.kind is Kind.SAME_OPTIMUM or (self.kind is Kind.EQUAL and self.varied):
            return side.body if isinstance(side, Operator) else side
        if self.kind is Kind.ANTIDERIVATIVE:
            side = transform(side, _from_one)
        constants = (_CONSTANT, *_CONSTANT_LETTERS) if self.kind is Kind.ANTIDERIVATIVE else (_CONSTANT,)
        kept = [term for term in terms_of(side) if term not in constants and term != Neg(_CONSTANT)]
        return side if self.kind is Kind.EQUAL or len(kept) == len(terms_of(side)) else total(kept)

    def posed(self, sides: list[Expr]) -> list[Expr]:
        if self.kind is Kind.EQUAL:
            return sides
        left, right = (ln(side) if number == self.exponential else side for number, side in enumerate(sides))
        if self.kind is Kind.PROPORTIONAL and not self.varied:
            if not shape_of(left).is_vector:
                raise Unsupported("it is not said what the factor of proportion may depend on")
            return [left * Transpose(right), right * Transpose(left)]
        second, third = (self._elsewhere([left, right], turn) for turn in range(2))
        if second[0] == left or second[1] == right:
            raise Unsupported(f"it is not known how both sides depend on ${to_latex(self.varied[0])}$")
        if self.kind is Kind.PROPORTIONAL:
            return [left / second[0], right / second[1]]
        changes = [left - second[0], right - second[1]]
        if self.kind is not Kind.SAME_OPTIMUM:
            return changes
        # The sides are a positive multiple of each other, plus a constant.
        first, other = changes[0] / absolute(left - third[0]), changes[1] / absolute(right - third[1])
        return [first, -other if self.is_opposite else other]

    def _elsewhere(self, sides: list[Expr], turn: int) -> list[Expr]:
        names = {(symbol.name, symbol.accents) for symbol in self.varied}
        free = [s for side in sides for s in free_symbols(side) if (s.name, s.accents) in names]
        values: dict[Expr, Expr] = {}
        for symbol in dict.fromkeys(s for s in free if Trait.INDEX in s.traits):
            values[symbol] = replace(symbol, name=symbol.name + "'" * (turn + 1))
        families = {symbol.family for symbol in free} - {s.family for s in values if isinstance(s, Sym)}

        def moved(node: Expr) -> Expr:
            if isinstance(node, Sym) and node.family in families:
                return replace(node, mark=node.mark + VARIED + "'" * turn)
            if isinstance(bound := bound_by(node), Sym) and bound.family in families:
                return map_children(node, lambda child: moved(child) if child in _limits(node) else child)
            return map_children(
                node, lambda child: child if isinstance(node, Call) and child is node.head else moved(child)
            )

        return [substitute(moved(side), values) for side in sides]


EQUAL = Sense()


def _limits(node: Expr) -> tuple[Expr | None, ...]:
    return (node.lower, node.upper) if isinstance(node, Integral) else ()


def _from_one(node: Expr) -> Expr:
    if not isinstance(node, Integral) or node.lower is not None:
        return node
    dummy = Sym(fresh_index(node).name, mark="'")
    return Integral(substitute(node.body, {node.variable: dummy}), dummy, ONE, node.variable)


def senses(left: Expr, sign: str, right: Expr, named: Sequence[Sym], *, is_loose: bool) -> Iterator[Sense]:
    """The likeliest first. `named` is what the text takes as the variable; `is_loose` that it drops constants."""
    if isinstance(left, Operator) and isinstance(right, Operator) and {left.name, right.name}.isdisjoint({"lim", "at"}):
        yield from _optima(left, right)
        return
    integrals = [n for side, other in ((left, right), (right, left)) for n in walk(side) if is_indefinite(n, other)]
    if integrals and isinstance(variable := bound_by(integrals[0]), Sym):
        yield Sense(Kind.ANTIDERIVATIVE, (variable,))
        return
    has_constant = any(term in (_CONSTANT, Neg(_CONSTANT)) for side in (left, right) for term in terms_of(side))
    if sign != "∝" and not has_constant:
        yield EQUAL
    kinds = [Kind.PROPORTIONAL] if sign == "∝" else [Kind.UP_TO_A_CONSTANT] * (has_constant or is_loose)
    shared = [s for s in dict.fromkeys(free_symbols(left)) if s in free_symbols(right) and s.name not in {"e", r"\pi"}]
    for kind in kinds:
        yield from [Sense(kind, tuple(named))] * bool(named)
        yield from [Sense(kind, tuple(shared))] * bool(shared)
        yield from [Sense(kind)] * (sign == "∝")
        yield from (Sense(kind, (symbol,), is_guessed=True) for symbol in shared[:6] if not named)


def variables_in(argument: Expr) -> list[Sym]:
    """The i of ω_i, the k of Y = k, and otherwise the symbols themselves."""
    argument = (
        argument.right
        if isinstance(argument, Rel) and argument.op == "=" and isinstance(argument.right, Sym)
        else argument
    )
    positions = [p for p in getattr(argument, "positions", ()) if isinstance(p, Sym)]
    is_class = isinstance(argument, Sym) and argument.name in {r"\omega", "C", "c", r"\mathcal{C}"}
    return positions if positions and is_class else [argument] if isinstance(argument, Sym) else []


def _optima(left: Operator, right: Operator) -> Iterator[Sense]:
    left_over, right_over = (
        [
            v
            for part in side.under[:3]
            if part is side.under[0] or Const("dots") not in side.under
            for v in variables_in(part.left if isinstance(part, Rel) else part)
        ]
        for side in (left, right)
    )
    if not left_over or left_over != right_over or left.under != right.under:
        yield EQUAL
    elif left.name == right.name and not left.name.startswith("arg"):
        yield Sense(Kind.EQUAL, tuple(left_over))
    elif left.name.startswith("arg") and right.name.startswith("arg"):
        is_opposite = left.name != right.name
        yield from (Sense(Kind.SAME_OPTIMUM, tuple(left_over), is_opposite, side) for side in (None, 0, 1))
    else:
        yield EQUAL
