"""Probabilities as those of one arbitrary finite joint distribution, so that their rules hold and nothing else does."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from ..errors import Unsupported
from ..expr.build import index, product
from ..expr.nodes import ONE, Call, Expr, Family, Integral, Label, Num, Pow, Reduce, Rel, Sym, Trait, as_expr
from ..expr.walk import free_symbols, map_children, mentions, walk
from ..latex.printer import to_latex

MAX_VARIABLES = 5
# The mark of a symbol's second value, where a claim is about what varies with it.
VARIED = "other"
_HEADS = {"p": "P", "P": "P", "Pr": "P", r"\mathbb{P}": "P", "q": "Q", "Q": "Q"}
_JOINT = Sym("weight", traits=frozenset({Trait.POSITIVE}))


def _distribution(node: Expr) -> str | None:
    """p, P and f_{X|Y} are all the same distribution; q and p_1 are others."""
    if not isinstance(node, Call) or node.head.accents or node.head.mark:
        return None
    below = [i.text if isinstance(i, Label) else to_latex(i) for i in node.head.indices]
    spells_variables = bool(below) and all(text == "|" or (len(text) == 1 and text.isupper()) for text in below)
    if node.head.name == "f" and spells_variables:
        return "P"
    letter = _HEADS.get(node.head.name)
    return letter and letter + ("" if spells_variables else "".join(below))


def has_related_probabilities(nodes: Sequence[Expr]) -> bool:
    """Whether there are probabilities of different forms, or one that is summed."""
    calls = [node for node in nodes if isinstance(node, Call) and _distribution(node)]
    forms = {(call.separators, *(getattr(arg, "name", "") for arg in call.args)) for call in calls}
    return (
        len(forms) > 1 or len(set(calls)) > 1 or (bool(calls) and any(isinstance(n, Reduce | Integral) for n in nodes))
    )


@dataclass(frozen=True)
class _Event:
    variable: str
    value: Expr


def with_joint_distribution(sides: list[Expr]) -> list[Expr]:
    """For typed sides."""
    calls = [node for node in walk(*sides) if isinstance(node, Call) and _distribution(node)]
    together = {
        a.family for call in calls for a, b in combinations(map(_subject, call.args), 2) if a.family == b.family
    }
    events = {call: [_event(arg, call, calls, together) for arg in call.args] for call in calls}
    variables = sorted({event.variable for listed in events.values() for event in listed})
    if len(variables) > MAX_VARIABLES:
        raise Unsupported(f"probabilities of more than {MAX_VARIABLES} variables are not related")
    values = {name: [e.value for listed in events.values() for e in listed if e.variable == name] for name in variables}
    ranges = {name: _range(values[name], sides) for name in variables}
    numbered = {name: _numbered(values[name], ranges[name]) for name in variables}
    ranges = {name: ranges[name] or Reduce("sum", index("v"), ONE, ONE, _slots(values[name])) for name in variables}

    def mass(call: Call, known: list[_Event]) -> Expr:
        places = {event.variable: numbered[event.variable][event.value] for event in known}
        if len(places) < len(known):
            raise Unsupported("a probability names one variable twice")
        others = {name: index(f"value{n}") for n, name in enumerate(variables) if name not in places}
        body: Expr = _JOINT[(_distribution(call) or "", *((places | others)[name] for name in variables))]
        for name, counter in others.items():
            body = replace(ranges[name] or Reduce("", counter, ONE), index=counter, body=body, span=None)
        return body

    def lowered(node: Expr) -> Expr:
        if not isinstance(node, Call) or node not in events:
            return map_children(node, lowered)
        cut = next((n + 1 for n, separator in enumerate(node.separators) if separator != ","), len(node.args))
        return mass(node, events[node]) / mass(node, events[node][cut:])

    return [lowered(side) for side in sides]


def _subject(argument: Expr) -> Sym:
    match argument:
        case Sym():
            return replace(argument, mark="", accents=tuple(a for a in argument.accents if a != "bar"))
        case Rel("=", Sym() as variable, _) | Pow(Sym() as variable, Sym("c" | "C")):
            return variable
        case Num():
            return Sym("")
    raise Unsupported("the rules of probability are checked only for events of the form x or X = k")


def _event(argument: Expr, call: Call, calls: list[Call], together: set[Family]) -> _Event:
    subject = _subject(argument)
    if isinstance(argument, Num):
        # p(0) beside p(X = 1).
        place = call.args.index(argument)
        named = (c.args[place] for c in calls if c.separators == call.separators and not isinstance(c.args[place], Num))
        subject = _subject(next(named, Sym("x")))
    is_apart = subject.family in together or (isinstance(argument, Rel) and bool(subject.positions))
    plain = replace(subject, bold=False) if is_apart else Sym(subject.name, accents=subject.accents)
    value = argument.right if isinstance(argument, Rel) else argument
    if is_apart and any(Trait.INDEX in s.traits for s in free_symbols(subject)):
        raise Unsupported("probabilities of a whole sequence of variables are not related")
    if isinstance(value, Pow):
        value = Sym(subject.name.lower(), subject.indices, accents=("bar",))
    elif isinstance(value, Sym) and not is_apart and value.positions and Trait.INDEX not in value.traits:
        is_plain = not (VARIED in value.mark or value.accents)
        value = value.positions[-1] if is_plain and len(value.positions) == 1 else value
    elif isinstance(value, Sym) and not value.traits & {Trait.INDEX}:
        value = Sym(value.name.lower(), value.indices, value.upper, value.accents, value.mark)
    return _Event(to_latex(plain).lower(), value)


def _range(values: list[Expr], sides: list[Expr]) -> Reduce | None:
    """The sum that runs over the variable, if there is one."""
    sums = [n for n in walk(*sides) if isinstance(n, Reduce) and n.index in values and mentions(n.body, n.index)]
    if not sums:
        return Reduce("sum", index("v"), ONE) if any(map(_is_index, values)) else None
    if any(n.conditions for n in sums) or len({(n.lower, n.upper) for n in sums}) > 1:
        raise Unsupported("it is not known whether a sum of probabilities covers all values")
    return replace(sums[0], op="sum")


def _is_index(value: Expr) -> bool:
    return isinstance(value, Sym) and Trait.INDEX in value.traits


def _slots(values: list[Expr]) -> Expr:
    """One more than are named, unless an event stands beside its complement, or 0 beside 1."""
    distinct = set(values)
    has_complement = any(isinstance(v, Sym) and "bar" in v.accents for v in distinct)
    is_two_valued = len(distinct) == 2 and (has_complement or all(isinstance(value, Num) for value in distinct))
    return as_expr(len(distinct) + (not is_two_valued))


def _numbered(values: list[Expr], summed: Reduce | None) -> dict[Expr, Expr]:
    named = [value for value in dict.fromkeys(values) if not _is_index(value)]
    places: dict[Expr, Expr] = {value: value for value in values if _is_index(value)}
    if summed is None:
        return places | {value: as_expr(number) for number, value in enumerate(named, 1)}
    return places | {value: index(f"at {to_latex(value)}") for value in named}


def as_independent(sides: Sequence[Expr]) -> list[Expr] | None:
    """Sides with a joint distribution, for independent variables. Every conditional independence then holds."""

    def factored(node: Expr) -> Expr:
        if not (
            isinstance(node, Sym) and node.name == _JOINT.name and node.indices and isinstance(node.indices[0], Label)
        ):
            return map_children(node, factored)
        return product(_JOINT[f"{node.indices[0].text}{n}", place] for n, place in enumerate(node.indices[1:]))

    changed = [factored(side) for side in sides]
    return None if changed == list(sides) else changed
