"""Formulas as a student typed them, and their values with the room that rounding leaves."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cache, cached_property

import numpy as np
import sympy

from ..catalog.families import Family
from ..catalog.laws import Law, laws
from ..expr.nodes import Expr, Func, Mul, Neg, Num, Pow, Span
from ..expr.walk import unsigned, walk
from ..latex.groups import group
from ..latex.parser import Reach, parse_items
from ..latex.tokens import Unreadable, tokenize
from ..problems.forms import Form, Probe
from ..problems.rounded import Rounded
from ..problems.signs import Array, Signs
from ..problems.spelling import as_latex, stand_in
from ..problems.values import Exact, Undeclared, Values
from .lists import split
from .statistics import with_plain_statistics

# Enough for 1 - Φ(20).
_DIGITS, _MOST_CHARACTERS = 120, 2000
# How far apart two members of a chain may be, as from rounding on the way.
_SLOPPINESS = 0.05
_DISTRIBUTED = r"\\?[^\W\d]+\s*(?:(?:\||\\mid)[^()]*?)?(?:\s|∼|\\sim)\s*"
_LAW = re.compile(rf"(?:{_DISTRIBUTED})?\\?([^\W\d]+)\s*\((?:[^|;,]*(?:[|;]|\\mid))?(.*)\)")
_PLAIN = re.compile(r"([-+]?)\s*((?:\d{1,300}\.?\d{0,300}|\.\d{1,300})(?:[eE][-+]?\d{1,3})?)(…)?\s*(\\?%)?")


@dataclass(frozen=True)
class Typed:
    """`names` are what the stand-ins of the tree mean."""

    tree: Expr
    names: Sequence[str] = ()

    @cached_property
    def decimals(self) -> list[tuple[Num, Fraction]]:
        """Each with half a unit of its last place. A single digit is exact, and so is the 5.5 of a formula."""
        alone = _digits_of(self.tree)
        literals = (node for node in walk(self.tree) if isinstance(node, Num) and (node.places or node is alone))
        inexact = (n for n in literals if n is alone or (n.places, n.value.denominator) != (1, 2))
        return [(n, Fraction(10) ** -n.places / 2) for n in inexact if n.value * Fraction(10) ** n.places >= 10]

    @property
    def is_short(self) -> bool:
        return not self.decimals and any(isinstance(node, Num) and node.places for node in walk(self.tree))

    def at(self, known: Mapping[str, Exact], probe: Probe, moved: Mapping[int, Fraction]) -> Exact:
        known = {**known, **probe.values}
        names = {stand_in(n): known[name] for n, name in enumerate(self.names)}
        names |= dict.fromkeys("nN" if probe.samples else "", sympy.Integer(len(probe.samples)))
        try:
            return Values(names, _DIGITS, probe.samples, moved).of(self.tree)
        except Undeclared as error:
            raise ValueError(f"it uses {error}, which the problem does not declare") from error


def _digits_of(tree: Expr) -> Expr:
    """The 6.5 of -6.5 × 10⁻². A formula stays as it is."""
    match tree:
        case Neg(inner) | Mul((inner, Pow(Num(10)))) | Func("dot" | "times", (inner, Pow(Num(10)))):
            return _digits_of(inner)
    return tree


def read_formula(text: str, names: Mapping[str, str], reach: Reach, *, has_samples: bool = False) -> Typed:
    """`names` has the meaning of each name that may be used. Raises `ValueError` with the cause."""
    if not (text := text.strip()):
        raise ValueError("it is empty")
    if plain := _PLAIN.fullmatch(text):
        number = Decimal(plain[2]).scaleb(-2 if plain[4] else 0)
        places = -int(number.as_tuple().exponent)
        # The digits of 6.666… are cut off, so it stands for the middle of what may follow.
        literal = Num(Fraction(number) + (Fraction(10) ** -places / 2 if plain[3] else 0), places)
        return Typed(Neg(literal) if plain[1] == "-" else literal)
    if len(text) > _MOST_CHARACTERS:
        raise ValueError(f"a formula may have at most {_MOST_CHARACTERS:,} characters")
    source = re.sub(r"^(.*[^\d\s\\])\s*\\?%$", r"(\1)/100", text)
    latex = as_latex(with_plain_statistics(source) if has_samples else source, list(names))
    if word := re.search(r"(?<![\\A-Za-z{])[A-Za-z]{3,}(?![A-Za-z(])", latex):
        raise ValueError(f"it has the word '{word[0][:20]}', and not just numbers and formulas")
    try:
        span = Span(0, len(latex))
        return Typed(parse_items(tuple(group(tokenize(latex, span))), span, reach), list(names.values()))
    except Unreadable as error:
        raise ValueError(f"cannot read '{text[:80]}': {error}") from error


def read_value(text: str, names: Mapping[str, str], reach: Reach, *, has_samples: bool = False) -> Typed:
    """Of "x = 9/11 ≈ 0.82" the last part counts, or the one before if the last only rounds it. Numbers must agree."""
    *before, last = split(text, "=:")
    typed = read_formula(last, names, reach, has_samples=has_samples)
    if not before or (value := _plain_value(last, reach)) is None:
        return typed
    literal = unsigned(typed.tree)
    half = 10.0**-literal.places / 2 if isinstance(literal, Num) else 0
    for earlier in before:
        values = [found for rival in Reach if (found := _plain_value(earlier, rival)) is not None]
        if values and not any(math.isclose(other, value, rel_tol=_SLOPPINESS, abs_tol=2 * half) for other in values):
            raise ValueError(f"it says that {earlier.strip()[:40]} is {last.strip()[:40]}")
    other = _plain_value(before[-1], reach)
    if other is not None and 0 < half < 0.5 and abs(other - value) <= half:
        exact = read_formula(before[-1], {}, reach)
        return typed if exact.decimals else exact
    return typed


def _plain_value(text: str, reach: Reach) -> float | None:
    """None for a name, or a formula in symbols."""
    try:
        return float(read_formula(text, {}, reach).at({}, Probe(), {})) if re.search(r"\d", text) else None
    except ValueError:
        return None


def read_equation(text: str, names: Mapping[str, str], reach: Reach) -> Typed:
    """As the left side less the right. A name such as g(x) before it is left out."""
    text = re.sub(r"^Eq\((.*), (.*)\)$", r"\1 = \2", split(text, ":")[-1].strip())
    sides = split(re.sub(r"^[gd][\w{}]*\s*\([^()]*\)\s*=", "", text), "=")
    if len(sides) > 2:
        raise ValueError("expected one equation")
    left, *right = (read_formula(side, names, reach) for side in sides)
    return Typed(left.tree - right[0].tree if right else left.tree, list(names.values()))


def read_law(text: str, names: Mapping[str, str], variable: str) -> list[Typed]:
    """The density of "θ | D ~ Gamma(7, 4)" in each convention, the usual one first. Empty if it names no law."""
    plain = re.sub(r"\\(?:mathrm|mathcal|operatorname)\s*\{?(\w+)\}?", r" \1", split(text, "=")[-1])
    found = _LAW.fullmatch(plain.strip())
    law = found and _laws().get(found[1].casefold())
    if not found or not law or len(args := split(found[2], ",")) != len(law.forms[0].parameters):
        return []
    parameters = [read_value(arg, names, Reach.USUAL).tree for arg in args]
    point = read_formula(variable, names, Reach.USUAL).tree
    densities = (Family(law, form).filled(form.on_line or form.density, *parameters, x=point) for form in law.forms)
    return [Typed(density, list(names.values())) for density in densities]


@cache
def _laws() -> dict[str, Law]:
    on_line = {name: law for name, law in laws().items() if law.support}
    return {name.casefold(): law for name, law in on_line.items()} | {"γ": on_line["Gamma"], "b": on_line["Beta"]}


def rounded(entries: Sequence[Typed], form: Form, signs: Signs) -> Rounded:
    """However many decimals a formula has, its room is never more than two digits of its value leave."""
    known, probes = {symbol.name: value for symbol, value in signs.reference.items()}, form.probes(signs)
    table = [[entry.at(known, probe, {}) for probe in probes] for entry in entries]
    if type(form).combined is Form.combined and len(probes) == 1 and len(entries) > 1:
        # Each entry stands for itself, so a decimal need not be tried against all the others.
        parts = [_with_room([entry], [row], form, known, probes) for entry, row in zip(entries, table, strict=True)]
        return Rounded(np.concatenate([p.values for p in parts]), np.concatenate([p.room for p in parts]))
    return _with_room(entries, table, form, known, probes)


def _with_room(
    entries: Sequence[Typed], table: list[list[Exact]], form: Form, known: Mapping[str, Exact], probes: Sequence[Probe]
) -> Rounded:
    values = _floats(form.combined(table))
    room, of_whole = np.zeros(len(values)), np.zeros(len(values))
    for n, entry in enumerate(entries):
        for literal, half in entry.decimals:
            row = [entry.at(known, probe, {id(literal): literal.value - half}) for probe in probes]
            effect = np.nan_to_num(abs(_floats(form.combined([*table[:n], row, *table[n + 1 :]])) - values))
            # In 1.0 - 0.95 the first number is a one.
            (of_whole if literal.value.denominator == 1 else room)[:] += effect
    with np.errstate(divide="ignore"):
        unit = np.nan_to_num(10 ** (np.floor(np.log10(abs(values)) + 1e-12) - 1), posinf=0)
    room = np.minimum(np.where(room > 1e-12 * abs(values), room, of_whole), unit / 2)
    # To two digits, 9.95 to 10.5 become 10, but 9.5 stays as it is.
    is_ten = np.isclose(abs(values), 10 * unit, rtol=1e-12, atol=0) & np.isclose(room, unit / 2, rtol=1e-6, atol=0)
    return Rounded(values + is_ten * np.sign(values) * room * 9 / 20, room * np.where(is_ten, 11 / 20, 1))


def _floats(values: Sequence[Exact]) -> Array:
    numbers = np.array([float(value) for value in values], dtype=float)
    if np.isnan(numbers).any() or any(
        np.isinf(n) and value.is_finite for n, value in zip(numbers, values, strict=True)
    ):
        raise ValueError("a number in it is too large")
    return numbers
