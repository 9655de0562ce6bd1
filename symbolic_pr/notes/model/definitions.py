"""Names with values, and putting a value in for its name."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from ...expr.nodes import Add, Call, Derivative, Expr, Func, Label, Mul, Num, Operator, Pow, Reduce, Rel, Sym, as_expr
from ...expr.walk import (
    altered,
    bound_by,
    children,
    free_symbols,
    is_func,
    map_children,
    rational,
    substitute,
    transform,
    walk,
)
from ...latex.vocabulary import GREEK, STATISTICS
from ...memory import cached_property, remembered

PROBABILITIES = frozenset({"p", "P", "Pr", r"\mathbb{P}", "q", "Q", "Prob"})
# What these give for one operand says nothing of another.
_OPERATORS = {*STATISTICS, "∇"}
_MOST_TERMS = 12


def is_probability(call: Call) -> bool:
    return call.head.name in PROBABILITIES


def operands(call: Call) -> tuple[tuple[Expr, ...], tuple[Expr, ...]]:
    """What is averaged or has the probability, and what is given."""
    cut = next((place for place, sign in enumerate(call.separators, 1) if sign != ","), len(call.args))
    return call.args[:cut], call.args[cut:]


def is_density(call: Call) -> bool:
    """f_{X,Y}(x, y), whose subscripts are its variables."""
    labels = [index.text for index in call.head.indices if isinstance(index, Label) and index.text != "|"]
    values = [arg.name.upper() if isinstance(arg, Sym) else "" for arg in call.args]
    return call.head.name == "f" and not call.head.accents and labels == values


def is_name(expr: Expr) -> bool:
    """Whether an equation with this side gives it a value, as for σ², p(x | θ), E[X²] or ∂L/∂w."""
    match expr:
        case Sym():
            return True
        case Call(head, args):
            most = 8 if head.name in STATISTICS else 6
            return all(len(walk(arg)) <= most and (most == 8 or not isinstance(arg, Call)) for arg in args)
        case Derivative(Pow(base) | Func("ln", (base, *_)), variable) if base == variable:
            return False
        case Pow(Sym() | Call() as base, exponent):
            return rational(exponent) in {2, -1} and is_name(base)
        case (
            Func("bars" | "det" | "ln" | "component", (Sym() | Call() as inner, *_))
            | Derivative(inner)
            | Operator("at", _, inner)
        ):
            return is_name(inner)
    return False


def key_of(name: Expr) -> Hashable:
    """What all uses of a name have in common."""
    match name:
        case Sym():
            return name.family
        case Call(head, args) if head.name in STATISTICS:
            return STATISTICS[head.name], *dict.fromkeys(symbol.name for arg in args for symbol in free_symbols(arg))
        case Call(head, args, separators) if is_probability(name):
            variables = (next((s.name.lower() for s in free_symbols(arg)), "") for arg in args)
            return "p" if head.name[0] not in "qQ" else "q", head.family[1:], separators, *variables
        case Call(head):
            return "call", head.family
        case Derivative(body) if is_name(name):
            return "slope", key_of(body)
    return next((key_of(child) for child in reversed(children(name)) if is_name(child)), name)


def keys_in(expr: Expr) -> frozenset[Hashable]:
    """The keys of its names, but for indices and what it binds."""
    memory = expr.__dict__
    if "_keys" not in memory:
        keys: frozenset[Hashable]
        if isinstance(expr, Sym):
            keys = frozenset([expr.family])
        elif isinstance(expr, Call):
            keys = frozenset([key_of(expr)]).union(*(() if is_probability(expr) else map(keys_in, expr.args)))
        elif is_func(expr, "named"):
            keys = keys_in(expr.args[1])
        elif is_func(expr, "opaque"):
            keys = frozenset([expr.args[0]])
        else:
            parts = (expr.body,) if isinstance(expr, Reduce) else children(expr)
            keys = frozenset().union(*map(keys_in, parts)) - {getattr(bound_by(expr), "family", None)}
            keys |= {key_of(expr)} if isinstance(expr, Derivative) and is_name(expr) else set()
        memory["_keys"] = keys
    found: frozenset[Hashable] = memory["_keys"]
    return found


def is_a_limit_in(name: Expr, value: Expr) -> bool:
    """The n of n = Σ_{i=1}^n w_i is not defined by that."""
    return any(isinstance(node, Reduce) and node.upper == name for node in walk(value))


def is_numbered(name: Expr) -> bool:
    """It is one member of a family, or one value of a function."""
    return any(isinstance(node, Num) for node in walk(name.base if isinstance(name, Pow) else name))


def unrolled(expr: Expr) -> Expr | None:
    """A short sum or product between two numbers, term by term."""
    match expr:
        case Reduce("sum" | "prod" as op, index, body, Num(first), Num(last), ()) if 0 < last - first < _MOST_TERMS:
            parts = tuple(substitute(body, {index: as_expr(place)}) for place in range(int(first), int(last) + 1))
            return Add(parts) if op == "sum" else Mul(parts)
    return None


def _outline(expr: Expr) -> object:
    return expr.family if type(expr) is Sym else type(expr)


def _is_a_variable(symbol: Sym) -> bool:
    letter = GREEK.get(symbol.name, symbol.name)
    return symbol.bold or (len(letter) == 1 and letter.islower())


@dataclass(frozen=True)
class Definition:
    """`name = value`, for all values of its `parameters`."""

    name: Expr
    value: Expr
    parameters: frozenset[Sym] = frozenset()

    @classmethod
    def of(cls, name: Expr, value: Expr) -> "Definition":
        """The parameters are the letters among the name's indices and arguments. A recurrence has none."""
        if key_of(name) in keys_in(value):
            return cls(name, value)
        nodes, used = walk(name), set(free_symbols(value))
        indices = {p for node in nodes if isinstance(node, Sym) for p in node.positions if isinstance(p, Sym)}
        calls = [node for node in nodes if isinstance(node, Call) and node.head.name not in _OPERATORS]
        arguments = {arg for call in calls if not is_probability(call) for arg in call.args if isinstance(arg, Sym)}
        outcomes = {
            arg.right for call in calls for arg in call.args if isinstance(arg, Rel) and isinstance(arg.right, Sym)
        }
        outcomes |= {arg for call in calls for arg in call.args if isinstance(arg, Sym) and _is_a_variable(arg)}
        letters = {index for index in indices if index in used or index.name in "ijk"} | (outcomes & used)
        # What is said of H(X), of a set or of a word is not said of another, nor is a number at x_0 said of x_1.
        # Nor is a short name, as p(x | μ) for N(x | μ, S), meant for every S.
        is_short_name = isinstance(value, Call) and is_probability(value)
        arguments = {arg for arg in arguments if arg in used or not (arg.positions or is_short_name)}
        return cls(name, value, frozenset(letters | {a for a in arguments if a in used or _is_a_variable(a)}))

    @cached_property
    def key(self) -> Hashable:
        return key_of(self.name)

    @cached_property
    def forms(self) -> set[object]:
        """The outlines that a use of the name may have."""
        parts = (self.name,) if isinstance(self.name, Sym) else (self.name, children(self.name)[0])
        return set(map(_outline, parts))

    @property
    def shown(self) -> Expr:
        """Without arguments that are only our own placeholders."""
        is_ours = any(parameter.name[0] == "?" for parameter in self.parameters)
        return self.name.head if is_ours and isinstance(self.name, Call) else self.name

    def applied_to(self, use: Expr) -> Expr | None:
        """The value that `use` stands for, if this defines it."""
        if _outline(use) not in self.forms:
            return None
        found: dict[Expr, Expr] = {}
        if self._matches(self.name, use, found):
            return self._at({old: new for old, new in found.items() if old != new})
        match self.name:
            case Pow(base, exponent) if self._matches(base, use, found):
                value = substitute(self.value, found)
                return Func("sqrt", (value,)) if rational(exponent) == 2 else Pow(value, exponent)
            case Func("ln", (inner,)) if self._matches(inner, use, found):
                return Func("exp", (substitute(self.value, found),))
            case Call(head, args) if use == head and not is_probability(self.name) and all(map(self._is_open, args)):
                # J stands for J(w).
                return self.value
        return None

    def _is_open(self, argument: Expr) -> bool:
        """A variance is a variable, though it is written as a square."""
        is_a_square = isinstance(argument, Pow) and isinstance(argument.base, Sym) and rational(argument.exponent) == 2
        return argument in self.parameters or is_a_square

    def _at(self, values: dict[Expr, Expr]) -> Expr | None:
        """A parameter that the value has only by its entries takes those with it."""
        if not values:
            return self.value
        used = free_symbols(self.value)
        wholes = {
            old.name: new
            for old, new in values.items()
            if isinstance(old, Sym) and old not in used and any(s.name == old.name and s.positions for s in used)
        }
        if any(not isinstance(new, Sym) or new.indices for new in wholes.values()):
            return None

        def renamed(node: Expr) -> Expr:
            whole = wholes.get(node.name) if isinstance(node, Sym) and node.positions else None
            return altered(whole, indices=node.indices) if isinstance(whole, Sym) and isinstance(node, Sym) else node

        return substitute(transform(self.value, renamed) if wholes else self.value, values)

    def _matches(self, pattern: Expr, use: Expr, found: dict[Expr, Expr], *, is_index: bool = False) -> bool:
        if pattern in self.parameters:
            # What holds for μ_i is not said of μ_0.
            is_fit = not isinstance(use, Label | Rel) and not (is_index and isinstance(use, Num) and not use.value)
            return is_fit and found.setdefault(pattern, use) == use
        if type(pattern) is not type(use):
            return False
        if isinstance(pattern, Sym) and isinstance(use, Sym):
            pairs = zip(pattern.positions, use.positions, strict=True)
            return pattern.family == use.family and all(self._matches(p, u, found, is_index=True) for p, u in pairs)
        if isinstance(pattern, Call) and isinstance(use, Call):
            if key_of(pattern) != key_of(use) or len(pattern.args) != len(use.args):
                return False
            heads = zip(pattern.head.positions, use.head.positions, strict=False)
            is_alike = pattern.head.name in STATISTICS or all(
                self._matches(p, u, found, is_index=True) for p, u in heads
            )
            return is_alike and all(self._matches(p, u, found) for p, u in zip(pattern.args, use.args, strict=True))
        parts, others = children(pattern), children(use)
        if (
            not parts
            or len(parts) != len(others)
            or any(getattr(pattern, a, 0) != getattr(use, a, 0) for a in ("name", "op"))
        ):
            return pattern == use
        return all(self._matches(p, u, found) for p, u in zip(parts, others, strict=True))


class Unfolding:
    """Puts in definitions until none applies, each wrapped as `named`. None is used inside itself."""

    def __init__(self, definitions: Sequence[Definition], used: set[Definition] | None = None) -> None:
        self.definitions = definitions
        self.used = set() if used is None else used
        self._forms = set().union(*(definition.forms for definition in definitions))
        self._known: dict[Expr, Expr] = {}

    def __call__(self, expr: Expr) -> Expr:
        if not self.definitions:
            return expr
        if (known := self._known.get(expr)) is None:
            known = self._known[expr] = self._unfolded(expr)
        return known

    def _unfolded(self, expr: Expr) -> Expr:
        if _outline(expr) in self._forms:
            for place, definition in enumerate(self.definitions):
                if (value := definition.applied_to(expr)) is not None:
                    self.used.add(definition)
                    return Func("named", (expr, self._without((place,))(value)))
        if (
            isinstance(expr, Sym | Label)
            or is_func(expr, "opaque")
            or (isinstance(expr, Call) and is_probability(expr))
        ):
            return expr
        if isinstance(expr, Call):
            return map_children(expr, lambda child: child if child is expr.head else self(child))
        if (terms := unrolled(expr)) and any(is_numbered(d.name) and d.key in keys_in(terms) for d in self.definitions):
            return self(terms)
        if isinstance(bound := bound_by(expr), Sym) and (
            hidden := tuple(place for place, each in enumerate(self.definitions) if each.key == bound.family)
        ):
            return map_children(expr, self._without(hidden))
        return map_children(expr, self)

    @remembered
    def _without(self, places: tuple[int, ...]) -> "Unfolding":
        return Unfolding([each for place, each in enumerate(self.definitions) if place not in places], self.used)
