"""A fix for a member: one edit that makes its links hold, written as the author would type it."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice

import numpy as np

from ..errors import Unsupported
from ..expr.nodes import Add, Div, Expr, Matrix, Neg, Num, Reduce, Span, Transpose, as_expr
from ..expr.walk import mentions, terms_of, walk
from ..latex.printer import to_latex
from ..latex.tokens import Unreadable
from ..numeric.arithmetic import Value
from ..numeric.compare import points
from .chain import ChainInContext
from .edits import Edit
from .rounding import printed_numbers

MAX_EDITS = 600
_TRANSPOSE = re.compile(r"\^(?:\{\s*)?(\\top|\\intercal|\\math(?:rm|sf)\{T\}|T)(?![a-z])")
_BRACKETED = re.compile(r"((?:\\left|\\[bB]igl?)?[(\[]).*?((?:\\right|\\[bB]igr?)?[)\]])", re.DOTALL)


@dataclass(frozen=True)
class Repair:
    """`text` replaces the source at `span`, after which the member reads as `member`."""

    span: Span
    text: str
    member: Expr


def working_edits(member: Expr, candidates: Iterable[Edit], works: Callable[[Expr], bool]) -> Iterator[Edit]:
    for edit in islice(candidates, MAX_EDITS):
        edited = edit.applied_to(member)
        if _oddities(edited) <= _oddities(member) and works(edited):
            yield edit


def first_repair(
    context: ChainInContext, member: int, candidates: Iterable[Edit], works: Callable[[Expr], bool]
) -> Repair | None:
    expr = context.members[member]
    assert expr is not None
    edit = next(working_edits(expr, candidates, works), None)
    return written_out(edit, context, member, works) if edit else None


def _oddities(expr: Expr) -> int:
    """An idle sum, a - a and a/a are slips themselves, and no fix should make one."""
    return sum(
        (isinstance(node, Reduce) and not mentions(node.body, node.index))
        or (isinstance(node, Add) and any(Neg(term) in node.terms for term in node.terms))
        or (isinstance(node, Div) and node.top == node.bottom)
        for node in walk(expr)
    )


def written_out(edit: Edit, context: ChainInContext, member: int, works: Callable[[Expr], bool]) -> Repair | None:
    """The edit as text. What is offered has been parsed again and has passed the same test."""
    expr, text = context.members[member], context.document.source.math
    assert expr is not None
    term = next((t for t in terms_of(expr) if any(node is edit.old for node in walk(t))), expr)
    term = term.arg if isinstance(term, Neg) and term is not edit.old else term
    whole = balanced(text, context.chain.members[member].span)
    # One macro may stand for several members, and a fix of one would replace them all.
    if any(whole.start <= relation.span.start < whole.end for relation in context.chain.relations):
        return None
    for part in (edit.old, term, expr):
        if part.span is None or term.span is None:
            continue
        place = balanced(text, part.span)
        shown = balanced(text, Span(min(term.span.start, place.start), max(term.span.end, place.end)))
        for printed in _spellings(edit, part, text, place):
            gap = " " * _would_merge(printed, text[place.end : place.end + 1])
            fix = text[shown.start : place.start] + printed + gap + text[place.end : shown.end]
            try:
                repaired = context.read(text[whole.start : shown.start] + fix + " " + text[shown.end : whole.end])
            except Unreadable:
                continue
            if works(repaired):
                return Repair(shown, " ".join(fix.split()), repaired)
    return None


def _spellings(edit: Edit, part: Expr, text: str, place: Span) -> Iterator[str]:
    """Ways to type the edited part, those closest to the author's own first."""
    source, printed = text[slice(*place)], to_latex(edit.applied_to(part))
    nearby = _TRANSPOSE.search(text, max(place.start - 2000, 0), place.end + 200)
    transpose = r"^\top " if nearby is None else "^T" if nearby[1] == "T" else f"^{{{nearby[1]}}}"
    printed = printed.replace(r"^\top", transpose).strip()
    if part is edit.old and edit.new == Transpose(part) and ("^" not in source or source.endswith(")")):
        yield source + transpose.strip()
    if isinstance(edit.new, Num) and part is edit.old and source.endswith("%"):
        yield to_latex(Num(edit.new.value * 100, max(edit.new.places - 2, 0))) + r"\%"
    if isinstance(part, Add) and (brackets := _BRACKETED.fullmatch(source)):
        yield brackets[1] + printed + brackets[2]
    yield printed


def _would_merge(before: str, after: str) -> bool:
    return bool(re.search(r"\\[A-Za-z]+$", before)) and after[:1].isalpha()


def balanced(text: str, span: Span) -> Span:
    """Widened over the invisible braces that open or close inside it."""
    depth = lowest = 0
    for token in re.findall(r"\\.|[{}]", text[span.start : span.end]):
        depth += {"{": 1, "}": -1}.get(token, 0)
        lowest = min(lowest, depth)
    before = re.search(rf"(?:(?:\\[A-Za-z]+\s*)?\{{\s*){{{-lowest}}}$", text[max(span.start - 80, 0) : span.start])
    after = re.match(rf"(?:\s*\}}){{{depth - lowest}}}", text[span.end : span.end + 80])
    return Span(span.start - (len(before[0]) if before else 0), span.end + (len(after[0]) if after else 0))


def recomputed(member: Expr, other: Expr) -> Iterator[Edit]:
    """For a printed number or table, the value of the typed side `other`."""
    try:
        value = np.atleast_2d(next(points(other)).values[0])
    except Unsupported:
        return
    yield from (Edit(member, new, "number") for new in retyped(member, value))


def retyped(member: Expr, value: Value) -> Iterator[Expr]:
    """Another value in the place of a printed number or table, to as many places."""
    numbers = printed_numbers(member)
    if numbers is None or not isinstance(member, Num | Neg | Matrix | Transpose) or np.iscomplexobj(value):
        return
    value, places = np.atleast_2d(value), max((number.places for number in numbers), default=0)
    entries = tuple(_literal(float(entry), places) for entry in value.ravel())
    if isinstance(member, Transpose) and isinstance(member.arg, Matrix) and 1 in value.shape:
        yield Transpose(replace(member.arg, entries=entries))
    else:
        yield entries[0] if value.size == 1 else Matrix(entries, value.shape[1])


def _literal(value: float, places: int) -> Expr:
    near = Fraction(abs(value)).limit_denominator(64)
    if not places and abs(near - abs(value)) < 1e-12:
        size: Expr = as_expr(near)
    else:
        # 0.25 is better than a rounded 0.2, and nobody wants a result with one digit.
        shown = next(
            (p for p in range(places, places + 3) if abs(round(value, p) - value) < 1e-12),
            max(places, 2) if places else 4,
        )
        size = Num(Fraction(f"{abs(value):.{shown}f}"), shown)
    return Neg(size) if value < 0 else size
