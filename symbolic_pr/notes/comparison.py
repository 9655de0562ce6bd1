"""Two formulas compared under the facts in force: quick to confirm, slow to accuse."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice

from ..errors import Unsupported
from ..expr.definitions import Definition, is_probability, unfold
from ..expr.nodes import (
    ORTHOGONAL,
    ZERO,
    Call,
    Derivative,
    Entry,
    Expr,
    Func,
    Integral,
    Operator,
    Pow,
    Reduce,
    Sym,
    Trait,
)
from ..expr.shapes import ShapeError, shape_of
from ..expr.walk import bound_by, free_symbols, fresh_index, is_func, rational, substitute, terms_of, transform, walk
from ..latex.printer import to_latex
from ..latex.vocabulary import STATISTICS
from ..numeric.compare import points, seems_equal
from ..proof.decide import decide, decide_dropping, mismatched
from ..proof.verdict import Decision, Verdict, unchecked
from ..reading.declared import kin
from ..reading.events import VARIED, as_independent, has_related_probabilities
from ..reading.notation import is_testable
from ..reading.readings import MAX_ATTEMPTS, Reading, Readings
from ..reading.usage import SIZE_LETTERS, written
from .assumptions import standard_assumptions
from .facts import EVERYWHERE, Condition, Fact, variables
from .rewriting import rewritten
from .rounding import is_rounded_early, is_rounded_rightly, printed_numbers
from .scope import Scope
from .senses import EQUAL, Sense

_MAX_UNFOLDED_NODES = 15_000
_MAX_REWRITINGS = 6
# An edited member keeps nearly the shapes that it had, so a short search is enough.
REPAIR_ATTEMPTS = 60
_CONSTANT_LETTERS = {Sym("e"), Sym(r"\pi")}
_UNSAID_TRAITS = {Trait.INDEX, Trait.COUNT, Trait.PROBABILITY, Trait.OBSERVED, Trait.ONES}


@dataclass(frozen=True, eq=False)
class View:
    """The sides with some definitions put in."""

    readings: Readings
    used: tuple[Fact, ...]

    @property
    def sides(self) -> Sequence[Expr]:
        return self.readings.exprs

    @cached_property
    def unmatched(self) -> tuple[list[Sym], list[Sym]]:
        """The symbols that only the left side has, and those that only the right side has."""
        left, right = map(_symbols, self.sides)
        shapes = (self.readings.declared(node).shape for node in walk(*self.sides) if isinstance(node, Sym))
        sizes = set(walk(*(size for shape in shapes if shape for size in shape)))

        def own(side: dict[Expr, Sym], other: dict[Expr, Sym]) -> list[Sym]:
            return list(dict.fromkeys(symbol for key, symbol in side.items() if key not in other and key not in sizes))

        return own(left, right), own(right, left)

    @property
    def are_unrelated(self) -> bool:
        """Each side has a letter of its own. An x and its components x_i share theirs."""
        left, right = ({symbol.name.lower() for symbol in own} for own in self.unmatched)
        wholes = {symbol.name.lower() for symbol in chain(*self.unmatched) if not (symbol.indices or symbol.accents)}
        return bool(left - (right & wholes) and right - (left & wholes))

    @property
    def unmatched_members(self) -> list[Sym]:
        """Where both sides use one family: the m_2 of ‖x - m_1‖ = ‖x - m_2‖."""
        left, right = (members(side) for side in self.sides)
        return sorted(left ^ right, key=to_latex)


@dataclass(frozen=True)
class Comparison:
    left: Expr
    right: Expr
    scope: Scope
    approximate: bool = False
    # In a discriminant, terms that are free of this index may be dropped.
    class_index: Sym | None = None
    # The facts are the premises of this very claim, so even the values of an example count.
    has_premises: bool = False
    # A name that the next lines define may be used; a definition must not be proved by its own repetition.
    looks_ahead: bool = False
    attempts: int = MAX_ATTEMPTS
    sense: Sense = EQUAL

    # Views

    @cached_property
    def _known(self) -> dict[Definition, Fact]:
        return self.scope.definitions(self.left, self.right, look_ahead=self.looks_ahead)

    @cached_property
    def _definitions(self) -> dict[Definition, Fact]:
        """A name whose value cannot be tested stays a name."""
        return {d: fact for d, fact in self._known.items() if is_testable(d.value, self.scope.declared)}

    @cached_property
    def _bare(self) -> list[Expr]:
        return [self.sense.stripped(side) for side in (self.left, self.right)]

    def _view(self, for_left: Sequence[Definition], for_right: Sequence[Definition]) -> View | None:
        used: dict[Fact, None] = {}
        size = 0

        def named(use: Expr, definition: Definition, value: Expr) -> Expr:
            nonlocal size
            size += sum(1 for _ in walk(value))
            if size > _MAX_UNFOLDED_NODES:
                raise Unsupported("its definitions grow too large")
            used[self._definitions[definition]] = None
            return Func("named", (use, value), span=use.span)

        try:
            sides = [unfold(self._bare[0], for_left, named), unfold(self._bare[1], for_right, named)]
        except Unsupported:
            return None
        return View(Readings(sides, self.scope.declared, self.attempts, self.sense.posed), tuple(used))

    @cached_property
    def views(self) -> list[View]:
        """As written, then with the names put in that only one side uses, then with all."""
        active = [d for d, fact in self._definitions.items() if not self.scope.is_stale(fact)]

        def absent_from(side: Expr) -> list[Definition]:
            uses = [node for node in walk(side) if isinstance(node, Sym | Call)]
            return [d for d in active if all(d.applied_to(use) is None for use in uses)]

        one_sided = absent_from(self.right), absent_from(self.left)
        # x² = x does not become right because an example once had x = 0.
        general = [d for d in active if self.has_premises or variables(d.value) or any(d in kind for kind in one_sided)]
        views = filter(None, [self._view((), ()), self._view(*one_sided), self._view(general, general)])
        return list({tuple(view.sides): view for view in views}.values())

    @property
    def as_written(self) -> View:
        return self.views[0]

    def _with_equations(self) -> Iterator[View]:
        """With an equation that the notes state put in, or all of them. These views only ever confirm."""
        if self.attempts < REPAIR_ATTEMPTS or not (stated := self.scope.equations(variables(*self.views[-1].sides))):
            return
        for view in dict.fromkeys((self.views[0], self.views[-1])):
            for sides, facts in islice(rewritten(view.sides, stated, self._bare), _MAX_REWRITINGS):
                yield View(replace(view.readings, exprs=sides), (*view.used, *facts))

    # Confirming

    @cached_property
    def confirmation(self) -> Decision | None:
        """A verdict that holds, or `unchecked` where it holds only for numbers. None if nothing confirms it."""
        # Sides that each have symbols of their own are all but never equal; `refutation` settles the rest.
        views = chain(self.views, self._with_equations())
        for view in (v for v in views if self.has_premises or self.sense is not EQUAL or not v.are_unrelated):
            for reading in view.readings.usual():
                decision = self._holds(reading.sides)
                if decision is None:
                    continue
                as_matrices = view.readings.as_matrices(reading)
                if as_matrices and not self._holds(as_matrices.sides) and _can_be_evaluated(as_matrices.sides):
                    return unchecked(f"holds if {as_matrices.proviso}, but not for matrices")
                if reading.is_doubtful:
                    return unchecked(f"holds if {reading.guess}")
                if reading.notation.numerator_layout and _is_by_matrix(reading.sides):
                    return unchecked("holds in numerator layout, which is unusual for a derivative by a matrix")
                if self.sense.is_guessed:
                    return unchecked(f"holds {self.sense.remark}, but the text does not say what varies")
                return replace(decision, reason=explained([decision.reason, self.sense.remark], reading, view))
            if view is self.as_written and self._has_shape_error:
                break
        return None

    @property
    def holds(self) -> bool:
        return self.confirmation is not None and self.confirmation.verdict.holds

    @property
    def _has_shape_error(self) -> bool:
        readings = self.as_written.readings
        return not any(readings.usual()) and isinstance(readings.obstacle, ShapeError)

    def _holds(self, sides: Sequence[Expr]) -> Decision | None:
        if seems_equal(*sides) and (decision := decide(*sides)).verdict.holds:
            return decision
        if is_rounded_rightly(sides, (self.left, self.right), approximate=self.approximate):
            return Decision(Verdict.CONFIRMED, "equal up to the printed rounding")
        index = self.class_index and replace(self.class_index, traits=frozenset({Trait.INDEX}))
        if index and self.sense is EQUAL and differs_by_constant(sides, index):
            decision = decide_dropping(sides[0], sides[1], index)
            return decision if decision.verdict.holds else None
        return None

    # Excusing

    def _readings(self) -> Iterator[Reading]:
        return (
            reading for view in reversed(self.views) for reading in view.readings.usual() if not reading.far_fetched
        )

    @cached_property
    def is_rounded_early(self) -> bool:
        written_sides = (self.left, self.right)
        return any(is_rounded_early(r.sides, written_sides, approximate=self.approximate) for r in self._readings())

    def excuses(self) -> Iterator[tuple[str, list[Sym]]]:
        """Provisos under which it holds, each with the symbols that it assumes something of."""
        for view in self.views:
            yield from ((rival.proviso, []) for rival in view.readings.rivals() if self._holds(rival.sides))
        everything = list(self._definitions)
        if (widest := self._view(everything, everything)) and all(widest.sides != v.sides for v in self.views):
            extra = [fact for fact in widest.used if all(fact not in v.used for v in self.views)] or widest.used
            if any(self._holds(reading.sides) for reading in widest.readings.usual()):
                yield f"{_cited(extra)} still applies", []
        for reading in self._readings():
            apart = as_independent(reading.sides) if reading.notation.is_joint else None
            if apart and self._holds(apart) and not seems_equal(apart[0], ZERO):
                yield "some of the variables are independent", []
            for words, symbols, sides in standard_assumptions(reading.sides, self._unnamed_sizes(reading)):
                if self._holds(sides) and not _wipes_out_a_term(reading.sides[1], sides[1]):
                    yield words, symbols

    def _unnamed_sizes(self, reading: Reading) -> list[Expr]:
        symbols = [node for node in walk(*self.views[-1].sides) if isinstance(node, Sym)]
        stated = walk(*symbols, *(size for symbol in symbols for size in self.scope.declared(symbol).shape or ()))
        names = {node.name for node in stated if isinstance(node, Sym)}
        sizes = (size for node in walk(*reading.sides) if isinstance(node, Sym) for size in node.shape)
        return [size for size in dict.fromkeys(sizes) if isinstance(size, Sym) and size.name not in names]

    # Refuting

    @cached_property
    def suspicion(self) -> Decision:
        """For sides that nothing confirms. `refuted` here is only a quick look in floats, and is never reported."""
        fitting = [reading for reading in self.as_written.readings.usual() if not reading.far_fetched]
        obstacle = self.as_written.readings.obstacle
        if not fitting and isinstance(obstacle, ShapeError):
            is_function = (
                obstacle.template.endswith(("exponent", "denominator")) or "needs a number" in obstacle.template
            )
            return (
                unchecked("functions of whole vectors and matrices are not checked")
                if is_function
                else mismatched(obstacle)
            )
        if not fitting and obstacle and self.fullest is None:
            return unchecked(str(obstacle))
        if self.fullest is None:
            view = self.views[-1]
            why = view.readings.obstacle if isinstance(view.readings.obstacle, Unsupported) else "the shapes do not fit"
            return unchecked(f"it may rely on {_cited(view.used)}, where {why}" if view.used else str(why))
        try:
            differs = not all(point.agrees for point in points(*self.fullest.sides, wanted=3))
        except Unsupported as reason:
            return unchecked(str(reason))
        return Decision(Verdict.REFUTED, "the two sides differ") if differs else self._decided(self.fullest)

    @cached_property
    def refutation(self) -> Decision:
        """The suspicion, rechecked at values that meet all the facts."""
        is_open = self.suspicion.verdict is Verdict.REFUTED and not self.suspicion.mismatch
        return self._decided(self.fullest) if is_open and self.fullest else self.suspicion

    @property
    def fullest(self) -> Reading | None:
        """Only a joint distribution gives probabilities values that can occur together."""
        readings = self.views[-1].readings
        if has_related_probabilities(walk(*readings.exprs)) and self.class_index is None:
            return next((r for r in readings.usual() if r.notation.is_joint), None) or next(readings.usual(), None)
        return next(readings.usual(), None)

    def _decided(self, reading: Reading) -> Decision:
        decision = decide(*reading.sides)
        has_weights = reading.notation.is_joint or any(is_func(node, "E") for node in walk(*reading.sides))
        using = [_cited(self.views[-1].used), "the outcomes as likely as their weights" * has_weights]
        example = decision.counterexample and replace(decision.counterexample, using=" and ".join(filter(None, using)))
        return replace(decision, counterexample=example)

    def unmatched_symbols(self) -> list[Sym]:
        """Symbols that one side lacks, in the view with the fewest. They may be related in ways that are not known."""
        found = min((self._less_sizes([*chain(*v.unmatched)]) or v.unmatched_members for v in self._trusted), key=len)
        return [] if found and self.is_trusted and self._own_symbols_cancel else found

    @cached_property
    def _own_symbols_cancel(self) -> bool:
        """As the b of Var(aX + b) does."""
        view = self.views[-1]
        names = {(symbol.name, symbol.accents) for symbol in chain(*view.unmatched)}
        if not names or all(view.unmatched) or view.unmatched_members or self.fullest is None:
            return False

        def moved(node: Expr) -> Expr:
            is_own = isinstance(node, Sym) and (node.name, node.accents) in names and Trait.COUNT not in node.traits
            return replace(node, mark=node.mark + VARIED) if is_own and isinstance(node, Sym) else node

        side = self.fullest.sides[bool(view.unmatched[1])]
        return (other := transform(side, moved)) != side and seems_equal(side, other)

    @property
    def _trusted(self) -> list[View]:
        return [view for view in self.views if all(f.is_trusted and self.scope.is_near(f) for f in view.used)]

    @property
    def is_trusted(self) -> bool:
        return self.views[-1] in self._trusted

    def _less_sizes(self, symbols: list[Sym]) -> list[Sym]:
        """Less those that turn out to be sizes or components."""
        if not any(symbol.name in SIZE_LETTERS or symbol.indices for symbol in symbols) or self.fullest is None:
            return symbols
        nodes = walk(*self.fullest.sides)
        sizes = {getattr(size, "name", "") for node in nodes if isinstance(node, Sym) for size in node.shape}
        arrays = {getattr(node.array, "name", "").lower() for node in nodes if isinstance(node, Entry)}
        return [s for s in symbols if (s.indices or s.name not in sizes) and s.name.lower() not in arrays]

    @property
    def follows_from_left(self) -> bool:
        """Whether all that was put in can be trusted, and the right side has no symbol that the left lacks."""
        view = self.views[-1]
        left, right = map(members, view.sides)
        has_own_index = not set(walk(*(p for s in right for p in s.positions))) <= set(walk(view.sides[0]))
        is_own = bool(self._less_sizes(view.unmatched[1])) or (has_own_index and not right <= left)
        return self.is_trusted and not is_own

    def standard_fact(self, side: Expr) -> Fact | None:
        """If the side is a standard density, moment or function, the fact that gives its value."""
        return next((f for d, f in self._definitions.items() if f.is_standard and d.name == side), None)

    def may_be_mended(self) -> bool:
        """No edit adds or removes a symbol, so one side's own symbols would have to cancel, or be dropped."""
        # Symbols cancel to 0, 1 or I, but not to printed decimals.
        is_measured = any(number.places for side in (self.left, self.right) for number in printed_numbers(side) or ())
        return not all((any if is_measured else all)(map(self._less_sizes, view.unmatched)) for view in self.views)

    def reliance(self, *, strictly: bool) -> Fact | None:
        """A stated condition that could explain a difference. `strictly` asks that all its symbols occur here."""
        symbols = variables(*(side for view in self.views for side in view.sides))

        def may_explain(condition: Condition, fact: Fact) -> bool:
            shared = condition.symbols & symbols
            is_relevant = shared == condition.symbols or (not strictly and len(shared) > 1 and self.scope.is_near(fact))
            return is_relevant and (self.has_premises or not self._is_accounted_for(condition))

        if stated := self.scope.condition_that(symbols, may_explain):
            return stated
        untestable = (
            fact for d, fact in self._known.items() if d not in self._definitions and not self.scope.is_stale(fact)
        )
        if (self.has_premises or not strictly) and (defined := next(untestable, None)):
            return defined
        for symbol in (node for view in self.views for node in walk(*view.sides) if isinstance(node, Sym)):
            for fact, description, is_own in self.scope.declarations(symbol):
                if (
                    is_own
                    and self.scope.is_near(fact)
                    and (description.unmodelled or (description.unknown and self.has_premises))
                ):
                    return fact
        return None

    def _is_accounted_for(self, condition: Condition) -> bool:
        """The excuses try two values and a sum of one. A bound matters only to what has a kink or a branch."""
        left, right = condition.sides
        if condition.sign == "=":
            return isinstance(left, Reduce) and left.op == "sum" and isinstance(left.body, Sym) and rational(right) == 1
        if condition.sign == "∈":
            return is_two_valued(right)
        return condition.sign in "<>≤≥" and not any(map(_has_branch, written(self.views[-1].sides)))

    @property
    def is_arithmetic(self) -> bool:
        """Whether only numbers are left once the definitions are put in."""
        return self.fullest is not None and not any(map(free_symbols, self.fullest.sides))


def differs_by_constant(sides: Sequence[Expr], index: Sym) -> bool:
    """Whether the sides differ by something that does not change with the index, though each of them does."""
    if not all(index in free_symbols(side) and shape_of(side).is_scalar for side in sides):
        return False
    difference = sides[0] - sides[1]
    return seems_equal(difference, substitute(difference, {index: fresh_index(difference)}))


def _wipes_out_a_term(side: Expr, assumed: Expr) -> bool:
    """Whoever still writes E[X] or Cov(X, Y) does not take it to be zero."""
    terms = zip(terms_of(side), terms_of(assumed), strict=False)
    return any(
        any(is_func(n, "E") for n in walk(old)) and seems_equal(new, ZERO) and not seems_equal(old, ZERO)
        for old, new in terms
    )


def _can_be_evaluated(sides: Sequence[Expr]) -> bool:
    try:
        return bool(list(points(*sides)))
    except Unsupported:
        return False


def is_two_valued(values: Expr) -> bool:
    return is_func(values, "set") and set(map(rational, values.args)) in ({0, 1}, {-1, 1})


def _has_branch(node: Expr) -> bool:
    is_root = isinstance(node, Pow) and (rational(node.exponent) or 1).denominator > 1
    return (
        is_root
        or isinstance(node, Call | Operator)
        or is_func(
            node, "bars", "norm", "sqrt", "max", "min", "cases", "arcsin", "arccos", "arctan", "floor", "ceiling"
        )
    )


def _is_by_matrix(sides: Sequence[Expr]) -> bool:
    shapes = (shape_of(node.variable) for node in walk(*sides) if isinstance(node, Derivative))
    return any(not shape.is_scalar and not shape.is_vector for shape in shapes)


def _symbols(side: Expr) -> dict[Expr, Sym]:
    nodes = list(written([side]))
    symbols = [node for node in nodes if isinstance(node, Sym)]
    subscripts = {id(node) for symbol in symbols for node in walk(*symbol.positions)}
    unnamed = set(map(bound_by, nodes)) | _CONSTANT_LETTERS
    domains = [node.lower for node in nodes if isinstance(node, Integral) and node.lower and not node.upper]
    subscripts |= set(map(id, walk(*domains)))
    for call in (node for node in nodes if isinstance(node, Call)):
        if call.head.name in STATISTICS or call.head.name == r"\Gamma":
            subscripts |= set(map(id, walk(call.head)))
        elif is_probability(call):
            # A variable may be summed out or conditioned on, and p and P are one distribution.
            subscripts |= set(map(id, walk(call)))
    found: dict[Expr, Sym] = {
        kin(s): s for s in symbols if id(s) not in subscripts and s not in unnamed and s.name not in {"I", "1"}
    }
    heads = (node.head for node in nodes if isinstance(node, Call) and is_probability(node))
    return {**found, **{Sym(head.name.lower(), mark="of"): head for head in heads}}


def members(side: Expr) -> set[Sym]:
    """The indexed symbols that no sum runs over."""
    nodes = written([side])
    bound = {node.index for node in nodes if isinstance(node, Reduce)}
    return {
        node for node in nodes if isinstance(node, Sym) and node.positions and bound.isdisjoint(walk(*node.positions))
    }


def _cited(facts: Sequence[Fact]) -> str:
    def named(fact: Fact) -> str:
        if not isinstance(fact.statement, Definition):
            return f"the equation of {fact.place}"
        name = f"${to_latex(fact.statement.name)}$"
        if not fact.is_standard:
            return f"{name} from {fact.place}"
        return f"the distribution of {fact.place}" if fact.line or fact.span == EVERYWHERE else f"the standard {name}"

    return " and ".join(dict.fromkeys(map(named, facts)))


def explained(reasons: list[str], reading: Reading, view: View) -> str:
    symbols = {node.family: node for node in walk(*reading.sides) if isinstance(node, Sym)}.values()
    heads = {node.head for node in walk(*reading.sides) if isinstance(node, Call)}
    assumed = [
        f"${to_latex(s)}$ is {words}"
        for s in symbols
        if s not in heads and s.name != "weight" and VARIED not in s.mark and (words := _traits_in_words(s))
    ]
    parts = [
        *reasons,
        reading.notation.remark,
        reading.guess and f"taking it that {reading.guess}",
        view.used and f"using {_cited(view.used)}",
        assumed and f"where {' and '.join(assumed)}",
    ]
    return ", ".join(str(part) for part in parts if part)


def _traits_in_words(symbol: Sym) -> str:
    traits = symbol.traits - _UNSAID_TRAITS
    words = ["orthogonal", *sorted(traits - ORTHOGONAL)] if traits >= ORTHOGONAL else sorted(traits)
    return ", ".join(words)
