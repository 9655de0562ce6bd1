"""The facts as one chain sees them."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

from ..expr.definitions import Definition, head_of
from ..expr.nodes import ZERO, Call, Expr, Num, Span, Sym, Trait
from ..expr.walk import map_children, substitute, walk
from ..latex.vocabulary import EXPECTATION, STATISTICS
from ..reading.declared import SQUARE, Declared, is_capital, kin
from .facts import EVERYWHERE, MAX_DEFINITIONS, Condition, Declaration, Distributed, Fact, Facts, Retraction, variables
from .prose import Description, sharper
from .standard import standard_value, value_under, variable_of


class Scope:
    """A chain never sees its own definitions."""

    def __init__(self, facts: Facts, chain: Span, cited: tuple[Span, ...] = ()) -> None:
        self.facts, self.chain, self.cited = facts, chain, cited
        self.section = facts.section(chain.start)
        self._declared: dict[Sym, Declared] = {}

    def is_near(self, fact: Fact) -> bool:
        return (
            self.facts.section(fact.span.start) == self.section or fact.span == EVERYWHERE or self.is_cited(fact.span)
        )

    def is_stale(self, fact: Fact) -> bool:
        return fact.end <= self.chain.start and not self.is_cited(fact.span)

    def is_cited(self, span: Span) -> bool:
        return any(start <= span.start < end for start, end in self.cited)

    def _in_force(self, name: str) -> Iterator[Fact]:
        return (fact for fact in self.facts.about(name) if fact.start <= self.chain.start)

    def declarations(self, symbol: Sym) -> list[tuple[Fact, Description, bool]]:
        """What is said of the symbol itself (True), or failing that of its relatives, oldest first."""
        stated = [
            (fact, fact.statement)
            for fact in self._in_force(symbol.name)
            if isinstance(fact.statement, Declaration) and (fact.span != self.chain or fact.statement.description.shape)
        ]
        family, base = kin(symbol), Sym(symbol.name)

        def covers(other: Sym) -> bool:
            return other == symbol or (kin(other) == family and not all(isinstance(p, Num) for p in other.positions))

        own = [(fact, s.description, True) for fact, s in stated if covers(s.symbol)]
        siblings = [(fact, s.description, False) for fact, s in stated if kin(s.symbol) == family]
        parents = [(fact, s.description, False) for fact, s in stated if s.symbol == base and symbol != base]
        if any(description.shape for _, description, _ in own):
            return own
        return [*(parents if own else siblings or parents), *own]

    def declared(self, symbol: Sym) -> Declared:
        if symbol not in self._declared:
            self._declared[symbol] = self._merged(symbol)
        return self._declared[symbol]

    def _merged(self, symbol: Sym) -> Declared:
        known, section = Declared(), -1
        for fact, description, is_own in self.declarations(symbol):
            shape, traits = description.shape, description.traits
            if self.is_stale(fact):
                traits = frozenset()
            if not is_own:
                # Σ_i is a covariance like Σ, but x_i may be a component of x and A_ij of A.
                traits &= {Trait.DEFINITE, Trait.POSITIVE} if len(symbol.positions) < 2 else set()
                is_component = not is_capital(symbol) or len(symbol.positions) > 1
                shape = None if is_component and symbol.indices and not symbol.bold else shape
            is_new_meaning = (
                shape
                and known.shape
                and (shape.is_scalar, shape.is_vector) != (known.shape.is_scalar, known.shape.is_vector)
            )
            if is_new_meaning or (shape and self.facts.section(fact.span.start) != section):
                known = Declared(known.shape, known.traits & {Trait.DEFINITE} if not is_new_meaning else frozenset())
            section = self.facts.section(fact.span.start)
            firm = (is_own and self.is_near(fact)) if shape else known.firm
            known = Declared(sharper(known.shape, shape), known.traits | traits, firm)
        return known

    def definitions(self, *exprs: Expr, look_ahead: bool) -> dict[Definition, Fact]:
        """Those that the formulas use, directly or through others, oldest first."""
        found: dict[Definition, Fact] = {}
        pending, seen = list(exprs), set()
        is_averaged = any(isinstance(node, Call) and node.head.name in STATISTICS for node in walk(*exprs))
        while pending:
            for use in walk(pending.pop()):
                if isinstance(use, Sym | Call) and use not in seen and len(found) < MAX_DEFINITIONS:
                    seen.add(use)
                    fact = self._defining(use, look_ahead and isinstance(use, Sym)) or self._standard(use, is_averaged)
                    if fact and isinstance(fact.statement, Definition):
                        found.setdefault(fact.statement, fact)
                        pending.append(fact.statement.value)
        return dict(sorted(found.items(), key=lambda item: (not item[1].is_standard, item[1].span)))

    def _standard(self, use: Sym | Call, is_averaged: bool) -> Fact | None:
        source = self.facts.source
        if isinstance(use, Call) and (value := standard_value(use, source.prose[: self.chain.end + 300])):
            return Fact(Definition(use, value), self.chain, 0, 0, len(source.text), is_standard=True)
        if is_averaged and isinstance(use, Sym) and not self.distribution_of(use):
            mean = Sym(EXPECTATION)(use)
            zero = next((f for c, f in self.equations(variables(use)) if c.sides == (mean, ZERO)), None)
            return replace(zero, statement=Definition(use, use - mean), is_standard=True) if zero else None
        fact = self.distribution_of(variable) if (variable := variable_of(use)) else None
        stated = fact.statement if fact else None
        if (
            fact
            and variable
            and isinstance(stated, Distributed)
            and (isinstance(use, Call) or use.name == stated.symbol.name)
        ):
            members = dict(zip(stated.symbol.positions, variable.positions, strict=True))
            law = map_children(stated.law, lambda part: substitute(part, members))
            words = source.prose[max(fact.span.start - 120, 0) : fact.span.end + 100] if fact.line else ""
            words += source.prose[max(self.chain.start - 80, 0) : self.chain.start]
            use = replace(use, bold=stated.symbol.bold) if isinstance(use, Sym) else use
            value = value_under(law, use, words, is_averaged=is_averaged)
            return replace(fact, statement=Definition(use, value), is_standard=True) if value else None
        return None

    def distribution_of(self, variable: Sym) -> Fact | None:
        """Only if the section gives the variable just one. The x of p(x) is a value of X."""
        if not any(isinstance(fact.statement, Distributed) for fact in self.facts.about(variable.name)):
            return None
        family = kin(replace(variable, name=""))
        stated = [
            (fact, fact.statement)
            for fact in self._in_force(variable.name)
            if isinstance(fact.statement, Distributed) and kin(replace(fact.statement.symbol, name="")) == family
            if fact.span != self.chain and not self.is_stale(fact)
            if fact.statement.symbol.positions == variable.positions or not _is_numbered(fact.statement.symbol)
        ]
        stated = [(fact, said) for fact, said in stated if self.is_near(fact)] or stated
        return stated[-1][0] if len({said for _, said in stated}) == 1 else None

    def _defining(self, use: Sym | Call, look_ahead: bool) -> Fact | None:
        """The latest definition in force. Failing that, the next one in this section, which cannot accuse."""
        following, introduced_in = None, -1
        retracted: list[Sym | Call] = []
        about = self.facts.about(head_of(use).name)
        for fact in reversed(sorted(about, key=lambda fact: self.is_cited(fact.span)) if self.cited else about):
            is_ahead = fact.start > self.chain.start
            if fact.span == self.chain or (is_ahead and not (look_ahead and self.is_near(fact))):
                continue
            match fact.statement:
                case Definition() as definition if definition.applied_to(use) is not None:
                    if is_ahead:
                        following = replace(fact, is_trusted=False) if variables(definition.value) else following
                        continue
                    is_over = any(definition.applied_to(name) is not None for name in retracted)
                    is_over |= self.facts.section(fact.span.start) < introduced_in
                    return following if is_over or (following and self.is_stale(fact)) else fact
                case Retraction(name) if not is_ahead:
                    retracted.append(name)
                case Declaration(symbol, description) if not is_ahead and symbol == use and description.shape:
                    # A symbol that a later section introduces afresh has left its definition behind.
                    introduced_in = max(introduced_in, self.facts.section(fact.span.start))
        return following

    def equations(self, symbols: frozenset[Sym]) -> list[tuple[Condition, Fact]]:
        """The stated equations that may be put in, the latest first."""
        stated = ((condition, fact) for condition, fact in self._conditions(symbols) if condition.sign == "=")
        return [(c, f) for c, f in stated if f.is_trusted and self.is_near(f) and not self.is_stale(f)]

    def with_arguments(self, name: Sym) -> Expr:
        """J(w) for the J of ∂J/∂w, if that is how it was last defined."""
        defined = (f.statement for f in self._in_force(name.name) if f.span != self.chain and not self.is_stale(f))
        names = [d.name for d in defined if isinstance(d, Definition) and d.head == name]
        return replace(names[-1], span=name.span) if names else name

    def condition_that(self, symbols: frozenset[Sym], fits: Callable[[Condition, Fact], bool]) -> Fact | None:
        """The latest one on some of the symbols, from any section."""
        found = next((fact for condition, fact in self._conditions(symbols) if fits(condition, fact)), None)
        self.facts.consulted |= {found.span} if found else set()
        return found

    def _conditions(self, symbols: frozenset[Sym]) -> list[tuple[Condition, Fact]]:
        facts = {fact for symbol in symbols for fact in self._in_force(symbol.name) if fact.span != self.chain}
        found = [(f.statement, f) for f in facts if isinstance(f.statement, Condition)]
        return sorted(found, key=lambda item: item[1].span, reverse=True)


class BareScope(Scope):
    """The shapes and traits of a scope with some more, but of its definitions only the standard ones."""

    def __init__(self, scope: Scope, traits: Mapping[str, frozenset[Trait]]) -> None:
        super().__init__(scope.facts, scope.chain)
        self._scope, self._traits = scope, traits

    def _merged(self, symbol: Sym) -> Declared:
        known = self._scope.declared(symbol)
        is_block = len(set(symbol.indices)) > 1
        traits = frozenset() if is_block else self._traits.get(symbol.name, frozenset())
        shape = known.shape or (SQUARE if traits and is_capital(symbol) else None)
        return replace(known, shape=shape, traits=known.traits | traits)

    def _defining(self, use: Sym | Call, look_ahead: bool) -> Fact | None:
        return None

    def distribution_of(self, variable: Sym) -> Fact | None:
        return None


def _is_numbered(symbol: Sym) -> bool:
    return any(isinstance(position, Num) for position in symbol.positions)
