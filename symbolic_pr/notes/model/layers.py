"""How a page numbers the layers of a network, and the parts of a later formula that go against it.

Books write z⁽ˡ⁾ = W⁽ˡ⁾a⁽ˡ⁻¹⁾ or z⁽ˡ⁺¹⁾ = W⁽ˡ⁾a⁽ˡ⁾. Backpropagation keeps the distances of whichever the page has.
"""

from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from ...expr.nodes import Add, Call, Derivative, Expr, Mul, Neg, Pow, Reduce, Sym, Transpose
from ...expr.walk import all_factors, children, is_func, rational, terms_of, unsigned, walk
from .claim import Claim
from .page import Page, is_a_layer, of_whole_page

_WEIGHTS = {"w", r"\theta", r"\omega"}


class Layered(NamedTuple):
    """The W_jk⁽ˡ⁺¹⁾ of a formula has the `counter` l and the `shift` 1."""

    node: Expr
    letter: str
    indices: tuple[Expr, ...]
    counter: Expr
    shift: Fraction


class _Forward(NamedTuple):
    """The letters of z = Wa + b, with how far the layers of W and a are from that of z."""

    total: str
    weight: str
    input: str
    weight_shift: Fraction
    input_shift: Fraction


class _Network(NamedTuple):
    forward: _Forward
    # Which index of a weight is that of the unit which it feeds, if the page has only one way.
    fed: int | None
    # The letters that the page defines as a slope by z, each with how far its layer is from that z's.
    errors: dict[str, Fraction]
    # It has a⁽ˡ⁾ = f(z⁽ˡ⁾), and z⁽ˡ⁾ made of a⁽ˡ⁾.
    is_circular: bool
    # An author who transposes nothing may write arrays as if they were numbers.
    has_transposes: bool

    @property
    def multiplies_columns(self) -> bool:
        return self.fed == 0 and self.has_transposes


class Clash(NamedTuple):
    """`shift` is the layer that the part should have. Without one, the part is the wrong way round."""

    part: Layered
    shift: Fraction | None = None


def clashes(claim: Claim) -> Iterator[Clash]:
    """Those of its later side."""
    name, value = claim.setting.members()[0], claim.setting.members()[claim.second]
    has_layers = value is not None and claim.relation == "=" and any(map(_layered, walk(value)))
    if name is None or value is None or not has_layers or not (network := _network(claim.setting.page)):
        return
    forward = network.forward
    if network.is_circular:
        own = (part for found, _, part in _forwards(name, value) if found == forward)
        yield from (Clash(part, part.shift - 1) for part in own)
        return
    varied = _layered(name.variable) if isinstance(name, Derivative) else None
    for parts in map(_parts, _terms(value)):
        weights, inputs = ([each for each in parts if _is(each, letter)] for letter in (forward.weight, forward.input))
        errors = [each for each in parts if each.letter in network.errors]
        if len(weights) == len(errors) == 1:
            yield from _apart(weights[0], errors[0], forward.weight_shift - network.errors[errors[0].letter])
            yield from _turned(weights[0], errors[0], network, value)
        elif varied and _is(varied, forward.weight) and not weights and len(errors) <= 1 and len(inputs) == 1:
            yield from _apart(inputs[0], varied, forward.input_shift - forward.weight_shift)
            for error in errors:
                yield from _apart(error, varied, network.errors[error.letter] - forward.weight_shift)
                if network.multiplies_columns and not varied.indices and _stand_side_by_side(error, inputs[0], value):
                    yield Clash(inputs[0])


def _is(part: Layered, letter: str) -> bool:
    """The entries of W may be written w."""
    return part.letter.lower() == letter.lower()


def _apart(part: Layered, anchor: Layered, distance: Fraction) -> Iterator[Clash]:
    if part.counter == anchor.counter and part.shift != anchor.shift + distance:
        yield Clash(part, anchor.shift + distance)


def _turned(weight: Layered, error: Layered, network: _Network, value: Expr) -> Iterator[Clash]:
    """An error goes back through the index that the weight feeds."""
    if network.fed is None or Transpose(weight.node) in walk(value):
        return
    if len(set(weight.indices)) == 2 and error.indices == (weight.indices[1 - network.fed],):
        yield Clash(weight)
    if network.multiplies_columns and _stand_side_by_side(weight, error, value):
        yield Clash(weight)


def _stand_side_by_side(first: Layered, second: Layered, value: Expr) -> bool:
    """As whole arrays, of which neither is transposed."""
    pairs = (pair for node in walk(value) for pair in pairwise(all_factors(node)))
    return not (first.indices or second.indices) and (first.node, second.node) in pairs


@of_whole_page
def _network(page: Page) -> _Network | None:
    """None unless all its forward steps agree."""
    chains = ([member.read() for member in chain.members] for passage in page.passages for chain in passage.chains)
    equations = [(name, value) for name, *values in chains for value in values if name and value]
    steps = [step for equation in equations for step in _forwards(*equation)]
    if len({forward for forward, *_ in steps}) != 1:
        return None
    forward, feeds = steps[0][0], {fed for _, fed, _ in steps}
    errors = {
        each for equation in equations for sides in (equation, equation[::-1]) for each in _errors(*sides, forward)
    }
    is_circular = forward.input_shift == 0 and any(_activates(*equation, forward) for equation in equations)
    fed = feeds.pop() if len(feeds) == 1 else None
    return _Network(
        forward, fed, dict(errors) if len(errors) == 1 else {}, is_circular, Transpose in map(type, page.nodes)
    )


def _forwards(name: Expr, value: Expr) -> Iterator[tuple[_Forward, int | None, Layered]]:
    """Each with the index that its weight feeds, and with its input."""
    total = _layered(name)
    for term in _terms(value) if total and total.letter.lower() not in {*_WEIGHTS, r"\delta"} else ():
        assert total
        factors, parts = _factors(term), _parts(term)
        if len(factors) != 2 or len(parts) != 2 or any(each.counter != total.counter for each in parts):
            continue
        weight, source = sorted(parts, key=lambda each: each.letter.lower() not in _WEIGHTS)
        if weight.letter.lower() in _WEIGHTS and source.shift <= total.shift:
            shifts = weight.shift - total.shift, source.shift - total.shift
            forward = _Forward(total.letter, weight.letter.lower(), source.letter, *shifts)
            yield forward, _fed(total, weight, factors), source


def _fed(total: Layered, weight: Layered, factors: list[Expr]) -> int | None:
    if not weight.indices:
        return 0 if factors[0] is weight.node else None
    is_an_entry = len(weight.indices) == 2 and len(total.indices) == 1 and total.indices[0] in weight.indices
    return weight.indices.index(total.indices[0]) if is_an_entry else None


def _errors(name: Expr, value: Expr, forward: _Forward) -> Iterator[tuple[str, Fraction]]:
    error, slope = _layered(name), unsigned(value)
    variable = _layered(slope.variable) if isinstance(slope, Derivative) else None
    if error and variable and variable.letter == forward.total and variable.counter == error.counter:
        yield error.letter, error.shift - variable.shift


def _activates(name: Expr, value: Expr, forward: _Forward) -> bool:
    output, total = _layered(name), _layered(value.args[0]) if isinstance(value, Call) else None
    if output is None or total is None or (output.letter, total.letter) != (forward.input, forward.total):
        return False
    return (output.counter, output.shift) == (total.counter, total.shift)


def _terms(value: Expr) -> list[Expr]:
    """With those under a sum."""
    if isinstance(value, Add | Neg | Reduce):
        inner = [value.body] if isinstance(value, Reduce) else children(value)
        return [term for each in inner for term in _terms(each)]
    return [value]


def _factors(term: Expr) -> list[Expr]:
    if isinstance(term, Mul | Reduce | Neg) or is_func(term, "dot", "times", "hadamard"):
        inner = [term.body] if isinstance(term, Reduce) else children(term)
        return [factor for each in inner for factor in _factors(each)]
    match term:
        case Transpose(Call(Sym(r"\delta") as error, (source,))):
            # The brackets of δ(a)ᵀ hold no argument.
            return [error, Transpose(source)]
    return [term]


def _parts(term: Expr) -> list[Layered]:
    bare = (factor.arg if isinstance(factor, Transpose) else factor for factor in _factors(term))
    return list(filter(None, map(_layered, bare)))


def _layered(node: Expr) -> Layered | None:
    symbol, scripts = (node.base, (node.exponent,)) if isinstance(node, Pow) else (node, getattr(node, "upper", None))
    if not (isinstance(symbol, Sym) and scripts and len(scripts) == 1 and is_a_layer(scripts[0])):
        return None
    counter, *shifts = terms_of(scripts[0])
    return Layered(
        node, symbol.name, symbol.indices, counter, sum((rational(each) or Fraction() for each in shifts), Fraction())
    )
