"""How a page numbers the layers of a network, and the parts of a later formula that go against it.

Books write z⁽ˡ⁾ = W⁽ˡ⁾a⁽ˡ⁻¹⁾ or z⁽ˡ⁺¹⁾ = W⁽ˡ⁾a⁽ˡ⁾. Backpropagation keeps the distances of whichever the page has.
"""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from ...expr.nodes import Add, Call, Derivative, Expr, Mul, Neg, Pow, Reduce, Sym, Transpose
from ...expr.walk import adjacent_factors, children, is_capital, is_func, rational, terms_of, unsigned, walk
from ..lexicon import CUES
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
    is_a_matrix: bool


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
    # The letter that the page defines as a slope by z, with how far its layer is from that z's.
    errors: dict[str, Fraction]
    # An author who transposes nothing may write arrays as if they were numbers.
    has_transposes: bool

    def multiplies_columns(self, weight: Layered) -> bool:
        return self.fed == 0 and self.has_transposes and weight.is_a_matrix


class Clash(NamedTuple):
    """`shift` is the layer that the part should have. Without one, the part is the wrong way round."""

    part: Layered
    shift: Fraction | None = None


def clashes(claim: Claim) -> Iterator[Clash]:
    """Those of its later side."""
    setting = claim.setting
    name, value = setting.members()[0], setting.members()[claim.second]
    if name is None or value is None or claim.relation != "=" or not any(map(_layered, walk(value))):
        return
    if CUES["other_convention"].search(setting.words):
        return
    for forward, _, source in _forwards(name, value):
        if forward in _circular(setting.page):
            yield Clash(source, source.shift - 1)
    if network := _network(setting.page):
        for term in _terms(value):
            yield from _of_term(term, _layered(name.variable) if isinstance(name, Derivative) else None, network)


def _of_term(term: Expr, varied: Layered | None, network: _Network) -> Iterator[Clash]:
    """It has one error, and either one weight or else the input of the weight that is varied."""
    forward, parts = network.forward, _parts(term)
    weights, inputs = ([each for each in parts if _is(each, letter)] for letter in (forward.weight, forward.input))
    errors = [each for each in parts if each.letter in network.errors]
    # A slope of one layer by another carries the error across.
    if len(errors) != 1 or any(isinstance(node, Derivative) and _layered(node.body) for node in walk(term)):
        return
    error, distance = errors[0], forward.weight_shift - network.errors[errors[0].letter]
    if len(weights) == 1:
        yield from _apart(weights[0], error, distance)
        yield from _turned(weights[0], error, network, term)
    elif varied and _is(varied, forward.weight) and not weights and len(inputs) == 1:
        yield from _apart(inputs[0], varied, forward.input_shift - forward.weight_shift)
        yield from _apart(error, varied, -distance)
        if network.multiplies_columns(varied) and _stand_side_by_side(error, inputs[0], term):
            yield Clash(inputs[0])


def _is(part: Layered, letter: str) -> bool:
    """The entries of W may be written w."""
    return part.letter.lower() == letter.lower()


def _apart(part: Layered, anchor: Layered, distance: Fraction) -> Iterator[Clash]:
    if part.counter == anchor.counter and part.shift != anchor.shift + distance:
        yield Clash(part, anchor.shift + distance)


def _turned(weight: Layered, error: Layered, network: _Network, term: Expr) -> Iterator[Clash]:
    """An error goes back through the index that the weight feeds."""
    if network.fed is None or Transpose(weight.node) in walk(term):
        return
    if len(set(weight.indices)) == 2 and error.indices == (weight.indices[1 - network.fed],):
        yield Clash(weight)
    if network.multiplies_columns(weight) and _stand_side_by_side(weight, error, term):
        yield Clash(weight)


def _stand_side_by_side(first: Layered, second: Layered, term: Expr) -> bool:
    """As whole arrays, with no transpose and no sign between them."""
    return not (first.indices or second.indices) and (first.node, second.node) in adjacent_factors(walk(term))


@of_whole_page
def _equations(page: Page) -> list[tuple[Expr, Expr]]:
    chains = ([member.read() for member in chain.members] for passage in page.passages for chain in passage.chains)
    return [(name, value) for name, *values in chains for value in values if name and value]


@of_whole_page
def _circular(page: Page) -> set[_Forward]:
    """The forward steps that make z⁽ˡ⁾ of a⁽ˡ⁾, on a page that has a⁽ˡ⁾ = f(z⁽ˡ⁾)."""
    equations = _equations(page)
    level = {forward for equation in equations for forward, *_ in _forwards(*equation) if not forward.input_shift}
    return {forward for forward in level if any(_activates(*equation, forward) for equation in equations)}


@of_whole_page
def _network(page: Page) -> _Network | None:
    """None unless all its forward steps agree, those under an activation too."""
    equations = _equations(page)
    steps = [step for equation in equations for step in _forwards(*equation) if step[0] not in _circular(page)]
    if len({forward for forward, *_ in steps}) != 1:
        return None
    forward, feeds = steps[0][0], {fed for _, fed, _ in steps}
    activated = (
        each for name, value in equations if isinstance(value, Call) for each, *_ in _forwards(name, value.args[0])
    )
    if any(each.weight_shift - each.input_shift != forward.weight_shift - forward.input_shift for each in activated):
        return None
    named = (each for equation in equations for sides in (equation, equation[::-1]) for each in _slopes(*sides))
    slopes = {(letter, by, shift) for letter, by, shift in named if by in (forward.total, forward.input)}
    errors = {letter: shift for letter, by, shift in slopes if by == forward.total}
    is_clear = len(errors) == sum(letter in errors for letter, *_ in slopes) == 1
    fed = feeds.pop() if len(feeds) == 1 else None
    return _Network(forward, fed, errors if is_clear else {}, Transpose in map(type, page.nodes))


def _forwards(name: Expr, value: Expr) -> Iterator[tuple[_Forward, int | None, Layered]]:
    """Each with the index that its weight feeds, and with its input."""
    total = _layered(name)
    if total is None or total.letter.lower() in {*_WEIGHTS, r"\delta"}:
        return
    for term in _terms(value):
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


def _slopes(name: Expr, value: Expr) -> Iterator[tuple[str, str, Fraction]]:
    """The letter that names a slope, the one that it is taken by, and how far apart their layers are."""
    error, slope = _layered(name), unsigned(value)
    variable = _layered(slope.variable) if isinstance(slope, Derivative) else None
    if error and variable and variable.counter == error.counter:
        yield error.letter, variable.letter, error.shift - variable.shift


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
    """An accent or a label makes it another array, as Ŵ, W_s or h_{t-1}."""
    symbol, scripts = (node.base, (node.exponent,)) if isinstance(node, Pow) else (node, getattr(node, "upper", None))
    if not (isinstance(symbol, Sym) and scripts and len(scripts) == 1 and is_a_layer(scripts[0])):
        return None
    is_labelled = symbol.name.lower() in _WEIGHTS and len(symbol.indices) == 1
    if symbol.accents or symbol.mark or is_labelled or not all(isinstance(index, Sym) for index in symbol.indices):
        return None
    counter, *shifts = terms_of(scripts[0])
    shift = sum((rational(each) or Fraction() for each in shifts), Fraction())
    return Layered(node, symbol.name, symbol.indices, counter, shift, symbol.bold or is_capital(symbol))
