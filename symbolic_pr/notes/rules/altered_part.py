"""A compound that goes from one member to the next, wherever it then stands, and that has changed on the way.

    ∏ exp(-(y_n + b x_n)²) ∝ exp(-Σ (y_n - b x_n)²)

Only the changes are reported that no rearrangement makes. A square, a factor or a sign in front moves too freely,
unless it stands within a sum or an argument.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product, takewhile
from typing import NamedTuple, TypeVar

from ...expr.definitions import INDEX_LETTERS
from ...expr.nodes import (
    Add,
    Call,
    Derivative,
    Div,
    Expr,
    Integral,
    Matrix,
    Mul,
    Neg,
    Num,
    Operator,
    Pow,
    Reduce,
    Sym,
    Transpose,
)
from ...expr.walk import altered, bound_by, children, factors_of, free_symbols, is_func, mentions, walk
from ...latex.printer import to_latex
from ...latex.vocabulary import GREEK
from ...notation.symbols import is_capital
from ...proof.verdict import unchecked
from ..evidence.conditions import may_be_two_formulas
from ..evidence.context import size_of
from ..judging.links import Judged
from ..model.chance import is_statistic
from ..model.definitions import is_probability
from ..repair.alignment import all_factors, slip_between
from ..repair.change import is_same_operation
from ..repair.edits import MINUS_ONE, TWO, Slip
from ..suspicion import Evidence, Suspicion, Verified

# With so many symbols and numbers, two parts do not look alike by chance. Other slips need two.
_TELLING = {Slip.SIGN: 3, Slip.INDEX: 6, Slip.POWER: 3, Slip.FACTOR: 3, Slip.SYMBOL: 6}
_USUAL, _LONG_PART, _LONG_TERM, _MOST_NODES = 3, 3, 6, 400
Node = TypeVar("Node", bound=Expr)


class _Change(NamedTuple):
    """`within` is the smallest part of the earlier member that shows it."""

    slip: Slip
    within: Expr
    part: Expr


def altered_part(link: Judged) -> Iterator[Suspicion]:
    claim, page = link.claim, link.claim.setting.page
    if claim.relation not in {"=", "∝"} or not claim.is_readable or link.standing.is_settled:
        return
    left, right = (member.read() for member in claim.members)
    # The blocks of a matrix have the same factors in each arrangement.
    if any(isinstance(node, Matrix) for node in walk(*claim.sides)):
        return
    if left is None or right is None or len(walk(left, right)) > _MOST_NODES:
        return
    if any(may_be_two_formulas(claim.setting, member) for member in (claim.first, claim.second)):
        return
    first = claim.setting.members()[0]
    for old, new, change in (
        each for find in (_altered, _turned, _negated, _in_products) for each in find(left, right)
    ):
        if isinstance(first, Call) and _unrolls(first, old, new):
            continue
        counts = [page.count(a) - (page.count(b) if a in walk(b) else 0) for a, b in ((old, new), (new, old))]
        is_telling = min(size_of(old), size_of(new)) >= _TELLING.get(change.slip, 2)
        is_outvoted = min(counts) == 1 and max(counts) >= _USUAL and _is_small_but_whole(old, change)
        is_earlier = counts[0] < counts[1]
        wrong, kept = (old, new) if is_earlier else (new, old)
        if wrong.span and (is_telling or is_outvoted) and not _may_be_worked_on(change, (left, old), (right, new)):
            decision = unchecked(f"the formula beside it has ${to_latex(kept)}$ for this: {change.slip}")
            yield Suspicion(
                "miscopied",
                wrong.span,
                partial(Verified, decision),
                frozenset({Evidence.COPIED, *([Evidence.IN_CHAIN] if link.before or link.after else [])}),
                member=claim.first if is_earlier else claim.second,
            )


def _unrolls(first: Call, old: Expr, new: Expr) -> bool:
    """A chain that begins with T(n) may put that into itself, at other arguments."""
    before, after = ({n for n in walk(each) if isinstance(n, Call) and n.head == first.head} for each in (old, new))
    return before != after and not is_probability(first) and not is_statistic(first)


def _altered(left: Expr, right: Expr) -> list[tuple[Expr, Expr, _Change]]:
    """The largest pairs of parts that differ by one slip, where neither member has both."""
    before, after = (dict.fromkeys(node for node in walk(side)[1:] if children(node)) for side in (left, right))
    lost, gained = ([node for node in own if node not in other] for own, other in ((before, after), (after, before)))
    pairs = [
        (old, new, change)
        for old in lost
        for new in gained
        if type(old) is type(new) and abs(len(walk(old)) - len(walk(new))) <= 3 and (change := _change(old, new))
    ]
    return [pair for pair in pairs if not any(pair[0] in walk(other)[1:] for other, _, _ in pairs)]


def _own_parts(left: Expr, right: Expr, kind: type[Node]) -> Iterator[tuple[Node, Node]]:
    """Each part that only the first member has, with each that only the second has."""
    before, after = (
        [node for node in dict.fromkeys(walk(own)) if isinstance(node, kind) and node not in walk(other)]
        for own, other in ((left, right), (right, left))
    )
    return product(before, after)


def _negated(left: Expr, right: Expr) -> Iterator[tuple[Expr, Expr, _Change]]:
    """A long term keeps its place in a sum but not its sign, while others are rewritten."""
    for old, new in _own_parts(left, right, Add):
        for was, now in zip(old.terms, new.terms, strict=True) if len(old.terms) == len(new.terms) else ():
            if (was == Neg(now) or now == Neg(was)) and size_of(was) >= _LONG_TERM:
                yield was, now, _Change(Slip.SIGN, was, was)


def _in_products(left: Expr, right: Expr) -> Iterator[tuple[Expr, Expr, _Change]]:
    """A factor comes again between the same neighbours, while the rest of its product is rewritten."""
    for old, new in _own_parts(left, right, Mul):
        for (here, was), (there, now) in product(enumerate(old.factors), enumerate(new.factors)):
            ahead = _common(old.factors[:here][::-1], new.factors[:there][::-1])
            behind = _common(old.factors[here + 1 :], new.factors[there + 1 :])
            if ahead is None or behind is None or not (ahead or behind) or was in new.factors or now in old.factors:
                continue
            change = _change(was, now, is_enclosed=True)
            if change and _stays_in_its_factor(change, was, now, (left, right)):
                before, after = (Mul((*ahead[::-1], each, *behind), span=each.span) for each in (was, now))
                yield before, after, change


def _common(first: Sequence[Expr], second: Sequence[Expr]) -> list[Expr] | None:
    """The factors that both begin with. None if they have factors, but not even one in common."""
    shared = [own for own, _ in takewhile(lambda pair: pair[0] == pair[1], zip(first, second, strict=False))]
    return shared if shared or not (first or second) else None


def _stays_in_its_factor(change: _Change, was: Expr, now: Expr, members: tuple[Expr, Expr]) -> bool:
    """Powers and indices pass from one factor to another. The inverse of a bracket does not come from nowhere."""
    if change.slip is not Slip.INVERSE:
        return change.slip in (Slip.SIGN, Slip.RATIO, Slip.SYMBOL)
    inverse, other = (was, members[1]) if isinstance(was, Pow) else (now, members[0])
    if not isinstance(inverse, Pow) or not isinstance(inverse.base, Add | Mul):
        return False
    return not any(inverse.base in walk(node.base) for node in walk(other) if isinstance(node, Pow))


def _turned(left: Expr, right: Expr) -> Iterator[tuple[Expr, Expr, _Change]]:
    """A fraction comes again upside down, or a long part of it does."""
    before, after = (
        [node for node in _upright(own) if isinstance(node, Div) and node not in walk(other)]
        for own, other in ((left, right), (right, left))
    )
    for old, new in product(before, after):
        moved = [part for part, other in ((old.top, new.bottom), (old.bottom, new.top)) if part == other]
        if (moved[1:] or size_of(*moved) >= _LONG_PART) and new.top != new.bottom:
            yield old, new, _Change(Slip.RATIO, old, old)


def _upright(expr: Expr) -> Iterator[Expr]:
    """The parts that no logarithm, power or denominator could turn over."""
    yield expr
    if isinstance(expr, Add | Mul | Neg | Call) or is_func(expr, "dot", "times", "sqrt"):
        yield from (part for child in children(expr) for part in _upright(child))
    elif isinstance(expr, Reduce | Integral | Operator):
        yield from _upright(expr.body)


def _change(old: Expr, new: Expr, *, is_enclosed: bool = False) -> _Change | None:
    """`is_enclosed` in a sum or an argument that is otherwise the same, which nothing can move into or out of."""
    if is_enclosed and (slip := _of_value(old, new)):
        return _Change(slip, old, old)
    if isinstance(old, Sym) and isinstance(new, Sym) and old.name.lower() != new.name.lower():
        return _Change(Slip.SYMBOL, old, old) if altered(old, name=new.name) == new else None
    is_member = isinstance(old, Sym) and isinstance(new, Sym) and old.family == new.family
    if not (is_member or is_same_operation(old, new)) or len(children(old)) != len(children(new)):
        return None
    pairs = [(place, *pair) for place, pair in enumerate(zip(children(old), children(new), strict=True))]
    differing = [(place, was, now) for place, was, now in pairs if was != now]
    if len(differing) != 1:
        return None
    ((place, was, now),) = differing
    if isinstance(old, Add) and place and (was == Neg(now) or now == Neg(was)):
        return _Change(Slip.SIGN, old, was)
    # A capital may be symmetric, and a quadratic form is the same with its matrix transposed.
    if isinstance(old, Mul) and (was == Transpose(now) or now == Transpose(was)):
        is_a_form = 0 < place < len(old.factors) - 1 and old.factors[0] == Transpose(old.factors[-1])
        return None if is_a_form or any(map(is_capital, free_symbols(was)[:1])) else _Change(Slip.TRANSPOSE, old, was)
    if isinstance(old, Call) and isinstance(was, Sym) and isinstance(now, Sym) and {was.mark, now.mark} == {"", "-1"}:
        return _Change(Slip.INVERSE, old, was) if altered(was, mark=now.mark) == now else None
    if is_member and all(isinstance(index, Sym) and index.name in INDEX_LETTERS for index in (was, now)):
        return _Change(Slip.INDEX, old, was) if getattr(was, "name", 0) != getattr(now, "name", 0) else None
    # Moments of several orders stand side by side.
    is_enclosed = (is_enclosed or isinstance(old, Add | Call)) and not is_member and not is_statistic(old)
    return _change(was, now, is_enclosed=is_enclosed)


def _of_value(old: Expr, new: Expr) -> Slip | None:
    if any(factors_of(a)[:1] == (TWO,) and factors_of(a)[1:] == factors_of(b) for a, b in ((old, new), (new, old))):
        return Slip.FACTOR
    slip = slip_between(old, new)
    # A function is often taken at z and at 1/z.
    is_of_a_matrix = slip is Slip.INVERSE and any(map(is_capital, free_symbols(old)))
    return slip if slip in (Slip.POWER, Slip.RATIO) or is_of_a_matrix else None


def _is_small_but_whole(old: Expr, change: _Change) -> bool:
    """A bare t + 1 says nothing without the symbol that it indexes."""
    is_shift = isinstance(old, Add) and any(isinstance(getattr(term, "arg", term), Num) for term in old.terms[1:])
    return change.slip is Slip.SIGN and not is_shift


def _may_be_worked_on(change: _Change, *members: tuple[Expr, Expr]) -> bool:
    """The step may substitute a variable that it sums over, or collect other terms in the same letters."""
    bound = [{bound_by(node) for node in walk(member)} for member, _ in members]
    if change.slip is Slip.INDEX:
        # A sum that has lost its index is reported as that.
        sums = (node for _, part in members for node in walk(part) if isinstance(node, Reduce))
        return any(not mentions(each.body, each.index) for each in sums) or change.part in bound[0] ^ bound[1]
    if change.slip is Slip.SYMBOL:
        # A letter before a bracket may be what is left of a longer product.
        return getattr(members[0][1], "head", None) is change.part or _may_be_substituted(*members)
    if change.slip is Slip.RATIO:
        # The largest of a ratio is the least of its inverse.
        return len({tuple(n.name for n in walk(member) if isinstance(n, Operator)) for member, _ in members}) > 1
    if change.slip is Slip.FACTOR and any(isinstance(node, Derivative) for node in walk(members[0][0])):
        # A slope becomes a difference over twice the step.
        return True
    if change.slip is not Slip.SIGN:
        # The inverse of a sum is worked out with the inverses of its terms.
        inverted = (
            n.base for member, _ in members for n in walk(member) if isinstance(n, Pow) and n.exponent == MINUS_ONE
        )
        return change.slip is Slip.INVERSE and any(part in walk(base) for base in inverted for _, part in members)
    # The change of a sequence is worked out from its change a step before.
    earlier = members[0][0]
    is_a_change = isinstance(earlier, Add) and len(_families(earlier)) == 2 and len(set(_families(earlier))) == 1
    if is_a_change and isinstance(getattr(change.part, "arg", change.part), Num):
        return True
    if not (bound[0] | bound[1]).isdisjoint(all_factors(getattr(change.part, "arg", change.part))):
        return True
    before, after = (Counter(_families(member)) - Counter(_families(part)) for member, part in members)
    return all(before[family] != after[family] for family in _families(change.within))


def _may_be_substituted(earlier: tuple[Expr, Expr], later: tuple[Expr, Expr]) -> bool:
    """It is not, if no other occurrence of the two letters changes, though there is one."""
    before, old, after, new = (Counter(n.name for n in walk(each) if isinstance(n, Sym)) for each in (*earlier, *later))
    letters = (old - new) + (new - old)
    bound = {getattr(bound_by(node), "name", None) for node in walk(earlier[0], later[0])}
    if any(letter in bound or (letter[1:] and letter not in GREEK) for letter in letters):
        return True
    others = [(before[letter] - old[letter], after[letter] - new[letter]) for letter in letters]
    return any(was != now for was, now in others) or not any(min(before[each], after[each]) for each in letters)


def _families(expr: Expr) -> list[object]:
    scripts = {id(node) for symbol in walk(expr) if isinstance(symbol, Sym) for node in walk(*symbol.positions)}
    return [node.family for node in walk(expr) if isinstance(node, Sym) and id(node) not in scripts]
