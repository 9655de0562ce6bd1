"""Named formulas, and putting them in for their names."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from .nodes import Call, Derivative, Expr, Func, Label, Num, Sym, Trait
from .walk import bound_by, children, map_children, substitute, walk

INDEX_LETTERS = frozenset("ijklmnt")
# What is said of E(X) or H(X) is not said of E(Y) or H(Y).
_OF_VARIABLES = {r"\mathbb{E}", r"\mathbb{V}", "Var", "var", "Cov", "cov", "Corr", "corr", "mode"}


def is_position(subscript: Expr) -> bool:
    """Whether a subscript selects a member, as in x_i and x_2, or is part of a name, as in S_w and x_0."""
    if isinstance(subscript, Sym):
        return subscript.name in INDEX_LETTERS or Trait.INDEX in subscript.traits or bool(subscript.indices)
    return bool(subscript.value) if isinstance(subscript, Num) else not isinstance(subscript, Label)


@dataclass(frozen=True)
class Definition:
    """`name = value`, for all values of the letters among the name's indices and arguments."""

    name: Sym | Call
    value: Expr

    @property
    def head(self) -> Sym:
        return head_of(self.name)

    def applied_to(self, use: Expr) -> Expr | None:
        """The value that `use` stands for, if this defines it."""
        bound: dict[Expr, Expr] = {}
        if not isinstance(use, Sym | Call) or not self._matches(self.name, use, bound):
            return None
        return substitute(self.value, {old: new for old, new in bound.items() if old != new})

    def _matches(self, pattern: Expr, use: Expr, bound: dict[Expr, Expr]) -> bool:
        if isinstance(pattern, Sym) and pattern is not self.head and self._is_variable(pattern):
            return (self._is_argument(pattern) or is_position(use)) and bound.setdefault(pattern, use) == use
        if type(pattern) is not type(use):
            return False
        if isinstance(pattern, Sym) and isinstance(use, Sym):
            alike = pattern.family == use.family and pattern.shape == use.shape
        elif isinstance(pattern, Call) and isinstance(use, Call):
            alike = pattern.separators == use.separators
        else:
            return pattern == use
        return alike and all(self._matches(p, u, bound) for p, u in zip(children(pattern), children(use), strict=True))

    def _is_argument(self, symbol: Sym) -> bool:
        # p(x) and p(y) are different densities, so only their indices may vary.
        if self.head.name in {"h", "H"} and symbol.name in {"X", "Y", "Z"}:
            return False
        is_function = (
            isinstance(self.name, Call) and not is_probability(self.name) and self.head.name not in _OF_VARIABLES
        )
        return is_function and symbol in children(self.name)

    def _is_variable(self, symbol: Sym) -> bool:
        if symbol.indices or symbol.upper or not (self._is_argument(symbol) or is_position(symbol)):
            return False
        # In Λ_n = A + Λ_0 the n is part of the name.
        if isinstance(self.name, Call):
            calls = (node for node in walk(self.value) if isinstance(node, Call))
            return not any((c.head.family, c.separators) == (self.head.family, self.name.separators) for c in calls)
        return not any(isinstance(node, Sym) and node.family == self.head.family for node in walk(self.value))


def head_of(name: Sym | Call) -> Sym:
    return name.head if isinstance(name, Call) else name


def is_probability(call: Call) -> bool:
    is_conditional = "|" in call.separators and call.head.name not in _OF_VARIABLES
    return is_conditional or call.head.name in {"p", "P", "q", "Q", "Pr", r"\mathbb{P}", r"\mathcal{N}"}


def unfold(
    expr: Expr,
    definitions: Sequence[Definition],
    wrap: Callable[[Expr, Definition, Expr], Expr] = lambda _use, _definition, value: value,
) -> Expr:
    """Put in definitions until none applies. Later ones take precedence, and none is used inside itself."""
    if not definitions or isinstance(expr, Label) or (isinstance(expr, Func) and expr.name == "named"):
        return expr
    for definition in reversed(definitions):
        if (value := definition.applied_to(expr)) is not None:
            return wrap(expr, definition, unfold(value, [d for d in definitions if d is not definition], wrap))
    if isinstance(expr, Sym) or (isinstance(expr, Call) and is_probability(expr)):
        return expr
    if isinstance(expr, Call):
        head = expr.head
        return map_children(expr, lambda child: child if child is head else unfold(child, definitions, wrap))
    bound = expr.variable if isinstance(expr, Derivative) else bound_by(expr)
    if bound is not None:
        held = [node for node in walk(bound) if isinstance(node, Sym)]
        definitions = [d for d in definitions if all(d.applied_to(symbol) is None for symbol in held)]
    return map_children(expr, lambda child: unfold(child, definitions, wrap))
