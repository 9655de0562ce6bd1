"""The entries of the catalog: what a formula is called, and the forms that are accepted under that name."""

import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from importlib.resources import files
from typing import Any

from ..expr.nodes import ONE, ZERO, Expr, Sym
from ..expr.walk import map_children, substitute
from ..latex.chains import read_chains
from . import distributions
from .stored import derived, read, settled

_MOMENTS = {
    distributions.DENSITY: ("p(x)", r"densit|p\.?[dm]\.?f|mass function|distribut|密度|分布"),
    distributions.MEAN: (r"\mathbb{E}[X]", "mean|expect|均值|期望"),
    distributions.VARIANCE: (r"\operatorname{Var}(X)", "variance|方差"),
    distributions.MGF: ("M(x)", r"moment.generating|\bMGF\b|矩母|矩生成"),
    distributions.CDF: ("F(x)", r"cumulative|distribution function|\bc\.?d\.?f|分布函数"),
    distributions.ENTROPY: ("H", "entropy|熵"),
    distributions.MODE: (r"\operatorname{mode}(X)", r"\bmode\b|众数"),
}
_RELATIVES = (
    "half|truncat|folded|mixture|complex|skew|kernel|posterior|joint|likelihood|generali|"
    "半|截[断尾]|混合|复|核|后验|联合|似然"
)


@dataclass(frozen=True)
class Form:
    """A relation as a parsed tree, in the catalog's own letters."""

    left: Expr
    sign: str
    right: Expr
    needs_rows: bool = False


def pattern(words: str) -> re.Pattern[str]:
    """For text that is `folded`. Searching is several times slower with the flag that ignores case."""
    return re.compile(re.sub(r"\\.|[A-Z]", lambda part: part[0] if part[0][1:] else part[0].lower(), words), re.ASCII)


def folded(text: str) -> str:
    """In small letters, with every character in its place."""
    return text.encode(errors="surrogatepass").lower().decode(errors="surrogatepass")


@dataclass(frozen=True, eq=False)
class Entry:
    """The fields are explained in library.toml."""

    key: str
    title: str
    topic: str
    cue: str
    chinese: str = ""
    latex: str = ""
    unless: str = ""
    requires: str = ""
    forbids: str = ""
    names: Sequence[str] = ()
    unfold: Sequence[str] = ()
    also: Sequence[str] = ()
    for_rows: Sequence[str] = ()
    whole: Sequence[str] = ()
    changing: Sequence[Mapping[str, str]] = ()
    slips: Sequence[str] = ()
    premise: str = ""
    scale: str = ""
    exact_letters: bool = False
    moment: tuple[distributions.Family, str] | None = field(default=None, repr=False)

    @cached_property
    def forms(self) -> list[Form]:
        """The usual one first."""
        if self.moment:
            return [Form(read(self.latex), "=", value) for value in _under_conventions(*self.moment)]
        spelled = [self.latex] if self.latex else derived()[self.key]
        forms = [_form(latex) for latex in spelled]
        marker = Sym("Q", mark="'")
        others = (substitute(read(other.replace("@", " Q' ")), {marker: forms[0].right}) for other in self.also)
        forms += [Form(forms[0].left, forms[0].sign, other) for other in others]
        changes = [{read(old): read(new) for old, new in change.items()} for change in self.changing]
        changed = [Form(f.left, f.sign, _changed(f.right, change)) for f in forms for change in changes]
        by_rows = [replace(forms[0], right=read(latex), needs_rows=True) for latex in self.for_rows]
        return [*forms, *changed, *by_rows, *map(_form, self.whole)]

    @cached_property
    def wrong_forms(self) -> list[Form]:
        return [Form(self.forms[0].left, self.forms[0].sign, read(slip)) for slip in self.slips]


def _changed(expr: Expr, change: Mapping[Expr, Expr]) -> Expr:
    return change.get(expr) or (
        expr if isinstance(expr, Sym) else map_children(expr, lambda part: _changed(part, change))
    )


def _form(latex: str) -> Form:
    (chain,) = read_chains(latex)
    left, right = settled([member.expr or ZERO for member in chain.members])
    return Form(left, chain.relations[0].text, right)


def _under_conventions(family: distributions.Family, name: str) -> Iterator[Expr]:
    *others, last = family.letters
    options: list[list[Expr]] = [[*others, last]]
    if last.name == "v":
        spreads = [Sym(r"\sigma") ** 2, Sym(r"\tau") ** -1, last]
        options = [[mean, spread] for mean in (*others, ZERO) for spread in spreads] + [[ZERO, ONE]]
    elif family.has_rate:
        options.append([*others, 1 / Sym(r"\theta")])
    return (value for parameters in options if (value := distributions.quantity(family, name, parameters)))


def _table(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(name).read_text(encoding="utf-8"))


@cache
def catalog() -> list[Entry]:
    tables = _table("library.toml") | _table("textbook.toml")
    entries = [
        Entry(f"{name}.{key}", topic=table["topic"], **fields)
        for name, table in tables.items()
        for key, fields in table.items()
        if key != "topic"
    ]
    for family in distributions.FAMILIES:
        for name in family.closed:
            subject, cue = _MOMENTS[name]
            unless = (
                _RELATIVES
                + r"|log-?\s?normal|对数正态" * (family.title == "normal")
                + "|inverse|逆" * (family.title == "gamma")
            )
            unless += f"|{family.other_ways}" * (family.title in {"uniform", "Bernoulli"})
            title = f"the {name} of the {family.title} distribution"
            entries.append(
                Entry(
                    f"{family.title} distribution.{name}",
                    title,
                    family.words,
                    cue,
                    latex=subject,
                    unless=unless,
                    requires=family.words,
                    moment=(family, name),
                )
            )
    return entries
