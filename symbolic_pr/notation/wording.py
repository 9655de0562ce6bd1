"""Laws, moments and independence that are stated in words: "$x$ has mean $μ$ and covariance $Σ$"."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from ..expr.laws import MOMENTS
from ..expr.nodes import ONE, ZERO, Const, Expr, Matrix, Rel, Sym
from ..latex.chains import Chain
from .reading import parsed

_F = r"⟦\d+⟧"
_LIST = rf"{_F}(?:\s*(?:,|,? and|[、，和与])\s*{_F})*"
_NUMBER = r"⟦(\d+)⟧"
_IS = r"(?: vector| matrix| of| equal to| is)?\s*"
_MEAN = re.compile(rf"(?:mean|expectation|expected value){_IS}{_NUMBER}|(?:均值|期望)(?:向量)?[为是]?\s*{_NUMBER}")
_SPREAD = re.compile(rf"variance{_IS}{_NUMBER}|方差(?:矩?阵)?[为是]?\s*{_NUMBER}")
_DEVIATION = re.compile(rf"standard deviation{_IS}{_NUMBER}|标准差[为是]?\s*{_NUMBER}")
_PARAMETER = re.compile(
    rf"(?:rate|parameter|probability|\bon|\bover|\bin){_IS}{_NUMBER}|(?:参数[为是]?|区间)\s*{_NUMBER}"
)
_CLAUSE = re.compile(
    rf"(?P<who>{_LIST})\s*(?P<what>(?:ha(?:s|ve)|is|are|be|with|follows?|服从|的|是|为)(?:(?!{_LIST}\s*(?:ha(?:s|ve)|is|are|服从)\b).)*)"
)
_FAMILIES = {
    "N": "normal|gaussian|正态|高斯",
    "U": "uniform|均匀",
    "Exp": "exponential|指数分布",
    "Poisson": "poisson|泊松",
    "Bern": "bernoulli|伯努利",
}
_APART = r"(?P<how>independent|i\.?i\.?d|uncorrelated|独立|不相关)"
_INDEPENDENT = re.compile(
    rf"(?P<who>{_LIST})\s*(?:are|be|is|相互|是)?\s*(?:mutually |drawn |two )?{_APART}(?:ly)?(?: of (?P<other>{_F}))?"
)
_QUALIFIED = re.compile(r"conditional|given|pairwise|linearly|条件|两两|线性")
_SENTENCE_END = re.compile(r"(?<!\bi\.i\.d)(?<!\bi\.e)[.;](?=\s|$)|[。；]|\n\s*\n")
_LOGISTIC = re.compile(r"(?i)sigmoid|logistic")
_DEPENDS = re.compile(rf"{_NUMBER}\s*(?:(?:is|be) a (?:\w+ )?function of|depends on|是\s*{_F}\s*的函数)")


def marker(number: int) -> str:
    """What stands for a formula in the text."""
    return f"⟦{number}⟧"


@dataclass(frozen=True)
class Wording:
    """`text` is prose with a `marker` for each of `formulas`. What it finds comes with the number of a formula."""

    text: str
    formulas: Sequence[Sequence[Chain]]

    def subjects(self, number: int) -> list[Sym]:
        """The symbols that a formula lists, declares or defines."""
        chains = self.formulas[number]
        is_list = not any(chain.relations for chain in chains)
        members = [m for chain in (chains if is_list else chains[:1]) for m in (*chain.listed_before, chain.members[0])]
        exprs = [member.expr for member in members if member.expr != Const("dots")]
        return [expr for expr in exprs if isinstance(expr, Sym)] if all(isinstance(e, Sym) for e in exprs) else []

    def _listed(self, markers: str) -> list[Sym]:
        return [symbol for number in re.findall(r"\d+", markers) for symbol in self.subjects(int(number))]

    def _value(self, pattern: re.Pattern[str], words: str) -> Expr | None:
        match = pattern.search(words)
        chains = self.formulas[int(match[1] or match[2])] if match else ()
        return chains[0].members[0].expr if chains else None

    def relations(self) -> Iterator[tuple[int, Rel]]:
        for sentence in _SENTENCE_END.split(self.text):
            for clause in _CLAUSE.finditer(sentence):
                if (law := self._law(clause["what"].lower())) is not None:
                    place = int(re.findall(r"\d+", clause["who"])[0])
                    yield from ((place, Rel("∼", symbol, law)) for symbol in self._listed(clause["who"]))
        if _LOGISTIC.search(self.text):
            yield -1, Rel("=", parsed(r"\sigma(a)"), parsed(r"\frac{1}{1 + e^{-a}}"))
        for place, how, symbols in self._apart():
            if how in {"uncorrelated", "不相关"}:
                yield from ((place, Rel("=", Sym("Cov")(*pair), ZERO)) for pair in combinations(symbols, 2))

    def _law(self, words: str) -> Expr | None:
        name = next((name for name, spelled in _FAMILIES.items() if re.search(spelled, words)), None)
        is_standard = name == "N" and bool(re.search(r"standard (?:normal|gauss)|标准正态", words))
        is_centred = is_standard or re.search(r"zero[- ]mean|mean zero|零均值", words)
        is_white = is_standard or re.search(r"unit variance|identity covariance|单位方差", words)
        mean = ZERO if is_centred else self._value(_MEAN, words)
        deviation, parameter = self._value(_DEVIATION, words), self._value(_PARAMETER, words)
        spread = ONE if is_white else deviation**2 if deviation else self._value(_SPREAD, words)
        match name, parameter:
            case "N", _ if mean and spread:
                return Sym(name)(mean, spread)
            case "U", Matrix(ends):
                return Sym(name)(*ends)
            case "Exp" | "Poisson" | "Bern", _ if parameter or mean:
                return Sym(name)(parameter or (1 / mean if name == "Exp" else mean))  # type: ignore[operator, arg-type]
        return MOMENTS(mean, *filter(None, [spread])) if mean else None

    def _apart(self) -> Iterator[tuple[int, str, list[Sym]]]:
        for sentence in _SENTENCE_END.split(self.text):
            for match in () if _QUALIFIED.search(sentence) else _INDEPENDENT.finditer(sentence):
                place, symbols = int(re.findall(r"\d+", match["who"])[0]), self._listed(match["who"])
                for group in [[s, *self._listed(match["other"])] for s in symbols] if match["other"] else [symbols]:
                    if len(group) > 1 or (not match["other"] and any(symbol.indices for symbol in group)):
                        yield place, match["how"], group

    def independent(self) -> Iterator[tuple[int, frozenset[str]]]:
        for place, how, symbols in self._apart():
            if how not in {"uncorrelated", "不相关"}:
                yield place, frozenset(symbol.name for symbol in symbols)

    def dependent(self) -> Iterator[tuple[int, Sym]]:
        """The symbols that are said to be functions of others."""
        for match in _DEPENDS.finditer(self.text):
            yield from ((int(match[1]), symbol) for symbol in self.subjects(int(match[1])))
