"""The Fourier, Laplace and z transforms of a function that the page writes out, under each convention in use."""

from collections.abc import Iterator
from dataclasses import dataclass

from ...expr.build import IMAGINARY, INFINITY, MINUS_INFINITY, PI, exp, integral, product, sqrt, total
from ...expr.nodes import ONE, ZERO, Call, Expr, Mul, Reduce, Sym, as_expr
from ...expr.walk import factors_of, free_symbols, is_func, mentions, substitute, transform, walk
from ...latex.vocabulary import TRANSFORMS
from ..judging.standing import Standing, excused
from ..lexicon import CUES
from ..model.claim import Claim, of_claim
from ..model.facts import Naming
from ..model.impulses import degree
from ..model.signals import FREQUENCIES, STEPS
from ..model.view import View
from .recognition import on_its_range

_KINDS = ("fourier", "laplace", "z")


@dataclass(frozen=True)
class Transform:
    """Each view has what a convention gives on its left, and each is keyed by its kernel. The usual ones come first."""

    title: str
    views: dict[str, View]


def _stated(claim: Claim) -> tuple[str, Expr, list[tuple[Sym, Sym]]] | None:
    """The kind, the function, and each of its variables with the one that takes its place."""
    (left, right), setting = claim.sides, claim.setting
    operator, *operands = (left.head, *left.args) if isinstance(left, Call) else factors_of(left)
    if len(operands) == 1 and (kind := TRANSFORMS.get(getattr(operator, "name", ""))) in _KINDS and kind:
        steps = {node.head for node in walk(left) if isinstance(node, Call)}
        own, other = set(free_symbols(operands[0])) - steps, set(free_symbols(right))
        old = [s for s in own - other if s.name in ("nk" if kind == "z" else "tx")]
        new = [s for s in other - own if s.name in FREQUENCIES[kind]]
        is_named = setting.page.speaks_of(f"{kind}_transform")
        return (
            (kind, operands[0], [(old[0], new[0])])
            if is_named and len(own - other) == len(old) == len(new) == 1
            else None
        )
    if not (isinstance(left, Call) and left.head.name.isupper() and all(isinstance(arg, Sym) for arg in left.args)):
        return None
    words = setting.page.prose.lead_in(setting.passage.number)
    kind = next((kind for kind in _KINDS if CUES[f"{kind}_transform"].search(words)), None)
    source = Sym(left.head.name.lower(), left.head.indices)
    facts = setting.scope.recent(Naming, ("call", source.family))
    fact = next((fact for fact in facts if len(getattr(fact.definition.name, "args", ())) == len(left.args)), None)
    if not kind or not fact or not setting.scope.is_live(fact) or CUES["other_transform"].search(words):
        return None
    if CUES["sought"].search(setting.page.prose.follow_up(setting.passage.number)):
        # The transform is given, and the function is that of the next exercise.
        return None
    name, value = fact.definition.name, fact.definition.value
    pairs = [
        (a, b)
        for a, b in zip(getattr(name, "args", ()), left.args, strict=False)
        if isinstance(a, Sym) and isinstance(b, Sym)
    ]
    others = [{*free_symbols(side)} - {pair[place] for pair in pairs} for place, side in enumerate((value, right))]
    is_of_it = isinstance(name, Call) and len(name.args) == len(pairs) == len(left.args) and others[1] <= others[0]
    return (kind, value, pairs) if is_of_it and (others[1] or not others[0]) else None


def _kernels(kind: str, old: Sym, new: Sym) -> Iterator[tuple[str, Expr]]:
    if kind != "fourier":
        yield "", exp(-new * old) if kind == "laplace" else new**-old
        return
    for sign, mark in ((-1, "-"), (1, "")):
        phase = as_expr(sign) * IMAGINARY * new * old
        yield rf"e^{{{mark}i \omega t}}", exp(phase)
        yield rf"e^{{{mark}2 \pi i f t}}", exp(2 * PI * phase)
        yield rf"e^{{{mark}i \omega t}} / \sqrt{{2 \pi}}", Mul((exp(phase), 1 / sqrt(2 * PI)))
    yield r"e^{-i \omega t} / 2 \pi", Mul((exp(-IMAGINARY * new * old), 1 / (2 * PI)))


def _total(kind: str, body: Expr, variable: Sym, start: Expr) -> Expr:
    """That of a Gaussian is put in closed form, since quadrature is slow where it oscillates."""
    if kind == "z":
        return Reduce("sum", variable, body, start, INFINITY)
    varying = [factor for factor in factors_of(body) if mentions(factor, variable)]
    exponent = total(factor.args[0] for factor in varying if is_func(factor, "exp"))
    if start == ZERO or not all(is_func(factor, "exp") for factor in varying) or degree(exponent, variable) != 2:
        return integral(body, variable, start)
    before, middle, after = (substitute(exponent, {variable: as_expr(place)}) for place in (-1, 0, 1))
    bend, slope = middle - (before + after) / 2, (after - before) / 2
    constants = [factor for factor in factors_of(body) if factor not in varying]
    return product([*constants, sqrt(PI / bend), exp(middle + slope**2 / (4 * bend))])


@of_claim
def transform_in(claim: Claim) -> Transform | None:
    stated = _stated(claim) if claim.relation == "=" and claim.is_readable else None
    if not stated:
        return None
    kind, function, pairs = stated
    steps = [
        f
        for f in factors_of(function)
        if isinstance(f, Call) and f.head.name in {*STEPS, "H"} and f.args == (pairs[0][0],)
    ]
    function = product(factor for factor in factors_of(function) if factor not in steps)
    parameters = free_symbols(function)
    stated_value = transform(
        claim.sides[1],
        lambda n: Mul((n.head, *n.args), span=n.span) if isinstance(n, Call) and n.head in parameters else n,
    )
    nodes = walk(function, stated_value)
    if (
        any(isinstance(node, Call | Reduce) or is_func(node, "opaque") or hasattr(node, "variable") for node in nodes)
        or on_its_range(function) is not function
    ):
        return None
    if kind != "fourier" and not steps and claim.setting.page.speaks_of("two_sided"):
        return None
    # A function of two variables is transformed one at a time, if it is a product of one of each.
    parts = [substitute(function, {other: ZERO for other, _ in pairs if other != old}) for old, _ in pairs]
    origin = substitute(function, {old: ZERO for old, _ in pairs}) ** (len(pairs) - 1) if len(pairs) > 1 else ONE
    if len(pairs) > 1 and not View(claim.setting, (product(parts) / origin, function)).seems_to_hold:
        return None
    start = ZERO if steps or kind != "fourier" else MINUS_INFINITY
    views = {}
    for kernels in zip(*(_kernels(kind, *pair) for pair in pairs), strict=True):
        totals = (
            _total(kind, product([*factors_of(part), *factors_of(kernel)]), old, start)
            for (old, _), part, (_, kernel) in zip(pairs, parts, kernels, strict=True)
        )
        views[kernels[0][0]] = View(claim.setting, (product(totals) / origin, stated_value))
    return Transform(f"the {kind.title() if kind != 'z' else kind} transform", views)


def as_transform(claim: Claim, _: Standing) -> Standing | None:
    found = transform_in(claim)
    for place, (kernel, view) in enumerate(found.views.items() if found else ()):
        if found and view.seems_to_hold:
            if place > 2:
                return excused(f"the kernel of {found.title} is ${kernel}$")
            decision = view.decide(seeks_proof=False)
            reason = f"it is {found.title}" + (f", with the kernel ${kernel}$" if kernel else "")
            return (
                Standing(decision.saying(reason), view)
                if decision.verdict.holds
                else excused("its symbols are positive")
            )
    return None
