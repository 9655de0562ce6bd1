"""Slips that show without computing anything: an unpaired bracket, a dangling operator, a sum over the wrong index."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..expr.nodes import Reduce, Span, Sym
from ..expr.walk import bound_by, free_symbols, substitute, walk
from ..latex.chains import Chain
from ..latex.printer import to_latex
from ..latex.tokens import Item
from .document import Document, Passage

_OPENERS, _CLOSERS = {"(", "["}, {")", "]"}
_NEIGHBOURHOOD = 80
_INDICES = [Sym(letter) for letter in "ijk"]
_LABEL = re.compile(r"(?:^|\\\\|\\q?quad|[&{,;])\s*(?:\\[,; ]\s*)*\w{1,3}\}?\s*$")
# \left. and \right., a closing bar with limits, and the intervals ]0, 1] and [0, 1[.
_ONE_SIDED = re.compile(
    r"\\(?:left|right)\s*\.|\\right\s*\|_|(?:\\in|∈|=|\\cup|\\times)\s*(?:\\left)?\s*\]|,[^,\[\]]*\[\s*(?:$|[,.;])"
)


@dataclass(frozen=True)
class Slip:
    span: Span
    code: str
    message: str


def slips_in(document: Document, number: int) -> Iterator[Slip]:
    passage = document.passages[number]
    if any(relation.text == "=" for chain in passage.chains for relation in chain.relations):
        yield from _unpaired_bracket(document, number)
        for chain in passage.chains:
            yield from _dangling_operators(document, chain)
            yield from _idle_sums(chain)
            yield from [*_lone_indices(document, chain), *_unbound_indices(document, passage, chain)][:1]


def _all_items(items: Sequence[Item]) -> Iterator[Item]:
    for item in items:
        yield item
        for part in item.parts:
            yield from _all_items(part)


def _loose_brackets(passage: Passage) -> list[Item]:
    members = (m for chain in passage.chains for m in (*chain.listed_before, *chain.members, *chain.listed_after))
    return [item for member in members for item in _all_items(member.items) if item.kind in _OPENERS | _CLOSERS]


def _unpaired_bracket(document: Document, number: int) -> Iterator[Slip]:
    """Only where nothing else explains it: an interval, a label, a one-sided bracket, or a formula that goes on."""
    passage, source = document.passages[number], document.source
    loose, formula = _loose_brackets(passage), passage.formula
    if len({item.kind in _OPENERS for item in loose}) != 1:
        return
    text, direction = source.math[slice(*formula.span)], 1 if loose[0].kind in _OPENERS else -1
    is_label = direction < 0 and _LABEL.search(source.math[formula.span.start : loose[0].span.start])
    if _surplus(text) * direction <= 0 or is_label or _ONE_SIDED.search(text):
        return
    if direction < 0 and source.math.startswith(("_", "^"), loose[0].span.end) and loose[0].kind == "]":
        return  # An antiderivative between its limits.
    prose = source.prose[max(formula.outer.start - _NEIGHBOURHOOD, 0) : formula.outer.end + _NEIGHBOURHOOD]
    others = (other for other in document.passages[max(number - 2, 0) : number + 3] if other is not passage)
    beside = [prose, *(source.math[slice(*other.formula.span)] for other in others)]
    if not any(_surplus(part) * direction < 0 for part in beside):
        fate = "is never closed" if direction > 0 else "was never opened"
        yield Slip(loose[0].span, "bracket", f"this bracket, or one inside it, {fate}")


def _surplus(text: str) -> int:
    return sum(map(text.count, "([（")) - sum(map(text.count, ")]）"))


def _dangling_operators(document: Document, chain: Chain) -> Iterator[Slip]:
    for member, relation in zip(chain.members, chain.relations, strict=False):
        if len(member.items) < 2 or (last := member.items[-1]).kind not in {"+", "-"} or relation.text != "=":
            continue
        # On one row, "+ =" is an update.
        if r"\\" in document.source.math[last.span.end : relation.span.start]:
            yield Slip(last.span, "dangling-operator", f"no term follows this {last.kind}")


def _idle_sums(chain: Chain) -> Iterator[Slip]:
    """A sum without limits whose index is unused, while its term has an index that only other sums bind."""
    exprs = [member.expr for member in chain.members if member.expr is not None]
    if len(exprs) < len(chain.members):
        return
    bound = {node.index for node in walk(*exprs) if isinstance(node, Reduce)}
    for expr in (expr for expr in exprs if any(isinstance(node, Reduce) for node in walk(expr))):
        free = free_symbols(expr)
        elsewhere = {symbol for other in exprs if other is not expr for symbol in free_symbols(other)}
        for total in (node for node in walk(expr) if isinstance(node, Reduce)):
            # An index that is free in a later term shows that the sum reaches that far.
            is_used = _is_used(total) or total.index in free
            stray = [s for s in free_symbols(total) if s in bound and s in free and s not in elsewhere]
            if stray and total.span and not (is_used or total.upper):
                index, other = to_latex(total.index), to_latex(stray[0])
                message = f"this runs over ${index}$, but its term has ${other}$ and no ${index}$"
                yield Slip(total.span, "index", message)


def _lone_indices(document: Document, chain: Chain) -> Iterator[Slip]:
    """A y_k under a sum over i, where the notes have y_i elsewhere and no other k at all."""
    exprs = [member.expr for member in chain.members[1:] if member.expr is not None]
    for total in (node for node in walk(*exprs) if isinstance(node, Reduce)):
        for symbol in (node for node in walk(total.body) if isinstance(node, Sym)):
            for index in (i for i in _INDICES if i in symbol.positions and document.uses[i] == 1):
                meant = substitute(symbol, {index: total.index})
                everything = walk(*(expr for passage in document.passages for expr in passage.exprs))
                is_lone = not re.search(
                    rf"(?<![A-Za-z]){index.name}(?![A-Za-z])", document.source.prose
                ) and meant not in walk(total)
                if is_lone and symbol.span and meant in everything and not any(m.problem for m in chain.members):
                    message = (
                        f"nothing gives the index ${index.name}$ a value; the sum runs over ${to_latex(total.index)}$"
                    )
                    yield Slip(symbol.span, "index", message)


def _unbound_indices(document: Document, passage: Passage, chain: Chain) -> Iterator[Slip]:
    """An index that nothing gives a value, under an idle sum or opposite a side with indices of its own."""
    exprs = [member.expr for member in chain.members if member.expr is not None]
    if len(exprs) != 2 or len(chain.members) != 2 or chain.relations[0].text != "=":
        return
    left, right = exprs
    if not (sums := [node for node in walk(right) if isinstance(node, Reduce) and node.upper]):
        return
    formula = passage.formula.outer
    nearby = [p for p in document.passages if p is not passage and abs(p.formula.outer.start - formula.start) < 600]
    spoken = [c.members[0].expr for p in (*nearby, passage) for c in p.chains if c is not chain]
    spoken += [
        m.expr
        for p in (*nearby, passage)
        for c in p.chains
        for m in (*c.listed_before, *c.members[1:])
        if c is not chain
    ]
    words = document.source.around(passage.formula, 300)
    has_indices = any(index in walk(left) for index in _INDICES)
    for total in sums:
        is_idle = not _is_used(total) and total.index not in free_symbols(right)
        for symbol in (node for node in free_symbols(total) if has_indices or is_idle):
            for index in (i for i in (*_INDICES, Sym("l")) if i in free_symbols(right) and i in symbol.indices):
                is_given = index in walk(left) or index in spoken or re.search(rf"\b{index.name}\b", words)
                if not is_given and symbol.span and (index.name != "l" or len(symbol.indices) > 1):
                    message = (
                        f"nothing gives the index ${index.name}$ a value; the sum runs over ${to_latex(total.index)}$"
                    )
                    yield Slip(symbol.span, "index", message)


def _is_used(total: Reduce) -> bool:
    """Σ_z may run over the values of a z_k, unless that is itself integrated over."""
    integrated = {bound_by(node) for node in walk(total.body)} if total.conditions else set()
    symbols = (node for node in walk(total.body) if isinstance(node, Sym) and node not in integrated)
    return any(symbol.name.lower() == total.index.name.lower() for symbol in symbols)
