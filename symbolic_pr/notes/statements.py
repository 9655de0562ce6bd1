"""The facts that formulas and prose state: declarations, definitions and conditions."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, takewhile

from ..catalog.distributions import NORMAL, family_of, law_of
from ..expr.definitions import Definition, is_position, is_probability
from ..expr.nodes import (
    ONE,
    ORTHOGONAL,
    SCALAR,
    ZERO,
    Call,
    Const,
    Expr,
    Func,
    Label,
    Matrix,
    Mul,
    Num,
    Pow,
    Shape,
    Span,
    Sym,
    Trait,
    Transpose,
)
from ..expr.walk import rational, walk
from ..latex.chains import Chain
from ..latex.vocabulary import STATISTICS
from ..reading.declared import MATRIX, SQUARE
from .document import Document, Passage
from .facts import EVERYWHERE, Condition, Declaration, Distributed, Fact, Facts, Retraction, Statement, variables
from .lexicon import CUES
from .members import members_of
from .prose import Description, descriptions, size_of, subjects
from .scope import Scope
from .standard import MOMENTS

_NUMBER_SETS = {
    r"\mathbb{R}": frozenset[Trait](),
    "R": frozenset[Trait](),
    r"\mathcal{R}": frozenset[Trait](),
    r"\mathbb{C}": frozenset({Trait.COMPLEX}),
    r"\mathbb{N}": frozenset({Trait.COUNT}),
}
_DIAGONAL_LETTERS = {r"\Lambda", "D", "L", r"\Gamma", r"\Delta"}
_PRIOR = Sym("P", (Label("equal"),))


def collect_facts(document: Document, until: Passage | None = None, *, notation: Document | None = None) -> Facts:
    """What the course's `notation` states holds in every section, until the notes say otherwise."""
    source, facts = document.source, Facts(document.source)
    for fact in collect_facts(notation).everything if notation else ():
        facts.add(Fact(fact.statement, EVERYWHERE, 0, 0, len(source.text) + 1))
    described = {id(passage): description for passage, description in descriptions(document)}
    display_start, previous_end = -1, 0
    in_where_clause = False
    for passage in takewhile(lambda passage: passage is not until, document.passages):
        formula = passage.formula
        between = source.prose[previous_end : formula.outer.start]
        follows_display = not in_where_clause and display_start >= 0
        is_one_sentence = not re.search(r"\.\s|。|\n\s*[\n#]", between)
        in_where_clause = bool(follows_display and CUES["where"].match(between)) or (
            in_where_clause and is_one_sentence
        )
        start = display_start if in_where_clause else formula.outer.start
        if not in_where_clause:
            display_start = formula.outer.start if any(chain.relations for chain in passage.chains) else -1
        previous_end = formula.outer.end
        if not formula.is_ignored and not is_quoted_as_wrong(document, passage):
            _add_passage(document, facts, passage, described.get(id(passage)), start, is_premise=until is not None)
    return facts


def is_quoted_as_wrong(document: Document, passage: Passage) -> bool:
    source, formula = document.source, passage.formula
    words = source.lead_in(formula, may_be_finished=True) + " " + source.follow_up(formula)
    is_quiz = CUES["quiz"].search(source.prose, max(formula.outer.start - 400, 0), formula.outer.start)
    return bool(is_quiz or CUES["quoted_error"].search(words)) or source.prose.startswith(
        ("?", "？"), formula.outer.end
    )


def _add_passage(
    document: Document, facts: Facts, passage: Passage, said: Description | None, start: int, *, is_premise: bool
) -> None:
    source, formula = document.source, passage.formula
    is_supposed = bool(CUES["supposition"].search(source.lead_in(formula)))

    def add(statement: Statement, span: Span, holds_from: int) -> None:
        is_example = isinstance(statement, Definition) and not variables(statement.value)
        end = facts.case_end(span.start, is_supposed=is_supposed or is_example)
        if is_example and not is_premise and CUES["place"].search(source.lead_in(formula)):
            end = min(end, source.sentence_end(formula))
        facts.add(Fact(statement, span, source.line_of(span.start), holds_from, end))

    for symbol in subjects(passage) if said else ():
        add(Declaration(symbol, said or Description()), formula.outer, start)
    for law in _moments(document, passage):
        add(law, formula.outer, start)
    for declaration in _parameters(passage):
        add(declaration, formula.outer._replace(end=formula.outer.start), start)
    if CUES["independent"].search(source.lead_in(formula) + source.follow_up(formula)):
        for symbol in subjects(passage):
            add(Declaration(symbol, Description(traits=frozenset({Trait.INDEPENDENT}))), formula.outer, start)
    for chain in passage.chains:
        is_aside = start < formula.outer.start or bool(CUES["where"].match(chain.lead))
        for statement in _statements(
            chain, members_of(chain, document, Scope(facts, chain.span)), source.around(formula)
        ):
            is_definition = isinstance(statement, Definition | Retraction)
            is_later_step = isinstance(statement, Condition) and chain.lead in {"row", "⇒"}
            add(
                statement,
                chain.span,
                chain.span.start + 1 if (is_definition or is_later_step) and not is_aside else start,
            )


def is_name(expr: Expr | None) -> bool:
    """A symbol, or a function of plain arguments."""
    if isinstance(expr, Call):
        is_plain = is_probability(expr) or all(isinstance(arg, Sym | Num) for arg in expr.args)
        return is_plain and expr.head.name not in STATISTICS
    return isinstance(expr, Sym) and expr.name not in {"I", "1"}


def _statements(chain: Chain, members: list[Expr | None], prose: str) -> Iterator[Statement]:
    signs = [relation.text for relation in chain.relations]
    listed = [member.expr for member in chain.listed_before]
    for sign, (left, right) in zip(signs, pairwise(members), strict=True):
        if left is not None and right is not None:
            for subject in [*listed, left if is_name(left) or sign != "∈" else members[0]]:
                yield from _declarations(subject, sign, right, prose) if subject else ()
    if signs[:1] in (["∼"], ["="]) and isinstance(law := members[1], Call) and law_of(law):
        for subject in (*listed, members[0]):
            yield from _distributions(subject, signs[0], law)
        if signs[0] == "=" and isinstance(members[0], Call) and is_probability(members[0]):
            return
    if not chain.listed_after and signs and set(signs) <= {"=", ":=", "≈", "∈"}:
        yield from _definitions(members[: signs.index("∈") + 1] if "∈" in signs else members)
    elif (
        signs[:1] in (["≠"], ["←"])
        and isinstance(name := members[0], Sym | Call)
        and is_name(members[1]) == (signs[0] == "≠")
    ):
        yield Retraction(name)
    for sign, (left, right) in zip(signs, pairwise(members), strict=True):
        if (
            left is None
            or right is None
            or sign in {"≠", "∼", "→", "←"}
            or any(_declarations(left, sign, right, prose))
        ):
            continue
        if sign != "=" or not (is_name(left) or (is_name(right) and len(members) == 2 and right not in walk(left))):
            yield Condition((left, right), sign)


def _distributions(subject: Expr | None, sign: str, law: Call) -> Iterator[Statement]:
    """X ∼ N(μ, σ²), or p(x | ω) ∼ N(μ, Σ), which gives that density."""
    if isinstance(subject, Sym) and sign == "∼":
        yield Distributed(subject, law)
    elif isinstance(subject, Call) and is_probability(subject) and subject.separators[:1] != (",",):
        yield Definition(subject, law.head(subject.args[0], given=law.args))


def _moments(document: Document, passage: Passage) -> Iterator[Distributed]:
    """From "$x$ has mean $μ$ and covariance $Σ$"."""
    prose, end = document.source.prose, passage.formula.outer.end
    if len(subjects(passage)) == 1 and (match := CUES["moments"].match(prose, end)):
        given = [document.passage_at(match.start(group)) for group in (1, 2)]
        if all(p and len(p.exprs) == 1 for p in given) and subjects(passage)[0].name.lower() in "xyz":
            yield Distributed(subjects(passage)[0], MOMENTS(*(p.exprs[0] for p in given if p)))


def _parameters(passage: Passage) -> Iterator[Declaration]:
    """A rate or shape is positive, and a covariance positive definite."""
    laws = [m.expr for c in passage.chains for r, m in zip(c.relations, c.members[1:], strict=True) if r.text == "∼"]
    for call in (node for node in walk(*passage.exprs) if isinstance(node, Call)):
        is_density = call.separators[:1] in (("|",), (";",))
        family = family_of(call.head.name, len(call.args) - is_density)
        if family and (is_density or call in laws or family is NORMAL):
            for parameter, trait in zip(call.args[is_density:], family.traits, strict=True):
                if isinstance(parameter, Sym) and trait:
                    yield Declaration(parameter, Description(traits=frozenset({trait})))


def _definitions(members: list[Expr | None]) -> Iterator[Statement]:
    names = [member for member in members if is_name(member) and isinstance(member, Sym | Call)]
    values = [member for member in members if not is_name(member)]
    if not values and len(names) == 2:
        yield from _alias(*names)
    if not values or not names or (len(members) > 2 and not is_name(members[0])):
        return
    # In f'(x) = 2x - 4 = 0 the last member is a demand and not a value.
    is_demand = len(values) > 1 and values[-1] == ZERO and values[-2] is not None and variables(values[-2])
    value = values[-2] if is_demand else values[-1]
    for name in names:
        if value is not None and not _lists_components(value) and name not in walk(value):
            yield Definition(name, value)
        elif isinstance(name, Sym):
            yield Retraction(name)


def _lists_components(value: Expr) -> bool:
    """(x_1, …, x_d)ᵀ names the parts of a symbol and says nothing of its value."""
    table = value.arg if isinstance(value, Transpose) else value
    return isinstance(table, Matrix) and Const("dots") in table.entries and ZERO not in table.entries


def _alias(left: Sym | Call, right: Sym | Call) -> Iterator[Statement]:
    """P(ω_i) = P(ω_j) and Σ_i = Σ_j are the same for all classes, where g_i(x) = g_j(x) is a boundary."""
    is_function = isinstance(left, Call) and not (is_probability(left) and len(left.args) == 1)
    if variables(left) != variables(right):
        yield Definition(left, right)
    elif is_function:
        yield Condition((left, right))
    elif any(isinstance(node, Sym) and is_position(node) for node in walk(left)):
        yield Definition(left, _PRIOR if isinstance(left, Call) else replace(left, indices=()))
    elif left != right:
        yield Definition(right, left)


def _declarations(left: Expr, sign: str, right: Expr, prose: str) -> Iterator[Declaration]:
    def saying(symbol: Sym, *traits: Trait, shape: Shape | None = None) -> Declaration:
        return Declaration(symbol, Description(shape, frozenset(traits)))

    match left, sign, right:
        case Sym() as symbol, "∈", _ if found := _space(right):
            yield Declaration(symbol, found)
        case (Sym() as symbol, ">" | "≥", Num()) | (Num(), "<" | "≤", Sym() as symbol) if (
            rational(left if symbol is right else right) == 0
        ):
            yield saying(symbol, Trait.POSITIVE)
        case Sym() as symbol, "≻" | "⪰", Num():
            yield saying(symbol, Trait.DEFINITE, shape=SQUARE)
        case Sym() as symbol, "=", Func("diag"):
            yield saying(symbol, Trait.DIAGONAL, shape=SQUARE)
        case _, "=", Mul((Sym() as first, Sym() as middle, Transpose(Sym() as last))) if first != middle:
            is_usual = middle == Sym(r"\Lambda") and first.name in {"U", "V", "Q"}
            if first == last and middle.name in _DIAGONAL_LETTERS and (is_usual or CUES["spectral"].search(prose)):
                yield saying(first, *ORTHOGONAL, shape=SQUARE)
                is_covariance = isinstance(left, Sym) and left.name == r"\Sigma"
                yield saying(middle, Trait.DIAGONAL, *[Trait.POSITIVE] * is_covariance, shape=SQUARE)
            elif first != last and CUES["singular_values"].search(prose):
                yield from (saying(side, Trait.ORTHONORMAL_COLUMNS, shape=MATRIX) for side in (first, last))
                yield saying(middle, Trait.DIAGONAL, Trait.POSITIVE, shape=MATRIX)
        case _, "=", _:
            yield from (saying(s, *traits) for a, b in ((left, right), (right, left)) for s, traits in _structure(a, b))


def _structure(left: Expr, right: Expr) -> Iterator[tuple[Sym, frozenset[Trait]]]:
    """Equations that are traits in disguise."""
    is_unit = right == ONE or (isinstance(right, Sym) and right.name == "I")
    match left, right:
        case Mul((Transpose(Sym() as symbol), other)), _ if other == symbol and is_unit:
            yield symbol, frozenset({Trait.ORTHONORMAL_COLUMNS})
        case Mul((Sym() as symbol, Transpose(other))), _ if other == symbol and is_unit:
            yield symbol, frozenset({Trait.ORTHONORMAL_ROWS})
        case Func("norm", (Sym() as symbol,)) | Pow(Func("norm", (Sym() as symbol,))), _ if right == ONE:
            yield symbol, frozenset({Trait.ORTHONORMAL_COLUMNS})
        case Transpose(Sym() as symbol), _ if right == symbol:
            yield symbol, frozenset({Trait.SYMMETRIC})
        case Transpose(Sym() as symbol), Pow(other, exponent) if other == symbol and rational(exponent) == -1:
            yield symbol, ORTHOGONAL
        case Sym(indices=(first, second)) as symbol, _ if first != second and right == replace(
            symbol, indices=(second, first)
        ):
            yield symbol, frozenset({Trait.INTERCHANGEABLE})


def _space(expr: Expr) -> Description | None:
    """R, R^d, R^{n×p}, R_+ and the unit interval."""
    base, size = (expr.base, expr.exponent) if isinstance(expr, Pow) else (expr, ONE)
    if expr == Matrix((ZERO, ONE), 2):
        return Description(SCALAR, frozenset({Trait.PROBABILITY}))
    if not (isinstance(base, Sym) and base.name in _NUMBER_SETS):
        return None
    size = base.upper[0] if base.upper else size
    traits = _NUMBER_SETS[base.name] | ({Trait.POSITIVE} if base.mark == "+" else set())
    shape = size_of(size) or Shape(size, ONE)
    return None if any(isinstance(n, Func | Call) for n in walk(*shape)) else Description(shape, traits)
