"""Numbers and formulas of a problem file as exact SymPy values.

latex2sympy2 reads the formulas. Around it stands only what makes it read them as their authors mean them.
"""

import re
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any

import sympy

from ..algebra.special import Phi, PhiInverse

Exact = Any
"""A SymPy expression or matrix."""

MAX_CHARACTERS, MAX_DIGITS = 300, 300
_PLAIN = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,2})?|[-+]?\d+/\d+)\s*(\\?%)?")
_CALLS = {"Phi": Phi, "Phi^{-1}": PhiInverse, "Gamma": sympy.gamma, "sqrt": sympy.sqrt}
_CALL = re.compile(r"\\?(Phi(?:\^\{-1\})?|Gamma|sqrt)\s*\(")
_MISREAD = {
    r"\*\*": "write a power with ^",
    r"\^\{?(?:T|\\top)": "a transpose has no meaning here",
    r"\d\s+\d|\d,\d": "write a number without spaces, and with a decimal point",
    r"(?<![\^_a-z])\d\s*\\[dt]?frac\{?\d+\}?\{?\d": "it may be a mixed number or a product; write + or \\cdot",
    r"(?<![\^_\d.])\d+/\d+\s*(?:\(|\\?(?:ln|log|exp))": "it is not clear where the fraction ends; write \\frac or *",
    r"\\(?:sum|prod|int|lim|begin)": "only plain formulas are read",
}


class Reader:
    """Raises `ValueError` with the cause."""

    def __init__(self, symbols: Mapping[str, Exact]) -> None:
        self.symbols = dict(symbols)
        self.has_read_decimals = False

    def number(self, value: object) -> Exact:
        """No variable but the declared symbols may stand in it."""
        if isinstance(value, bool) or not isinstance(value, int | float | Decimal | Fraction | str):
            raise ValueError(f"expected a number, and found {value!r}")
        if isinstance(value, int) and value.bit_length() < 64:
            return sympy.Integer(value)
        text = str(value).strip().replace("−", "-").replace("％", "%")
        if infinite := re.fullmatch(r"([-+]?)(?:inf|Infinity|\\infty)", text):
            return -sympy.oo if infinite[1] == "-" else sympy.oo
        if (plain := _PLAIN.fullmatch(text)) and len(text) <= MAX_DIGITS and not re.search(r"/0+$", plain[1]):
            self.has_read_decimals |= "." in text or bool(plain[2])
            return sympy.Rational(Fraction(plain[1])) / (100 if plain[2] else 1)
        return self.formula(text, {})

    def formula(self, text: str, variables: Mapping[str, Exact]) -> Exact:
        names = {**variables, **self.symbols}
        if (bare := text.strip().lstrip("\\")) in names:
            return names[bare]
        if len(text) > MAX_CHARACTERS:
            raise ValueError(f"a formula may have at most {MAX_CHARACTERS} characters")
        for pattern, advice in _MISREAD.items():
            if re.search(pattern, text):
                raise ValueError(f"cannot read '{text}': {advice}")
        self.has_read_decimals |= bool(re.search(r"\d\.\d", text))
        value = self._parsed(re.sub(r"\\(?:left|right|[,;!])", "", text), names)
        if value.has(sympy.nan, sympy.zoo, sympy.I):
            raise ValueError(f"'{text}' is not a real number")
        return value

    def _parsed(self, source: str, names: Mapping[str, Exact]) -> Exact:
        from latex2sympy2 import LatexCalculator

        # Each name and call becomes a numbered z, which the parser cannot take for anything else.
        held: list[Exact] = []

        def hold(value: Exact) -> str:
            held.append(value)
            return f" z_{{{100 + len(held)}}} "

        text = source
        while call := _CALL.search(text):
            end = _closing(text, call.end())
            value = _CALLS[call[1]](self._parsed(text[call.end() : end], names))
            text = text[: call.start()] + f"\0{len(held)}\0" + text[end + 1 :]
            held.append(value)
        text = re.sub(r"\\(?:mathrm|text|operatorname)\{(e|exp|ln|log)\}", r" \1", text)
        text = re.sub(r"(?<![\\A-Za-z])(exp|ln|log|pi|sin|cos)(?![A-Za-z])", r"\\\1", text)
        text = re.sub(r"(?<!\\)%", r"\\%", re.sub(r"\\log(?!_)", r"\\ln", text))
        spellings = sorted(names, key=len, reverse=True)
        pattern = "|".join([*(f"({_spelling(name)})" for name in spellings), r"\\[A-Za-z]+"])
        text = re.sub(
            pattern, lambda m: "{" + hold(names[spellings[m.lastindex - 1]]) + "}" if m.lastindex else m[0], text
        )
        text = re.sub("\0(\\d+)\0", lambda m: "{" + hold(held[int(m[1])]) + "}", text)
        try:
            parsed = LatexCalculator().parse(text)
        except Exception as error:
            raise ValueError(f"cannot read the formula '{source[:80]}{'…' * (len(source) > 80)}'") from error
        if not isinstance(parsed, sympy.Expr) or parsed.atoms(sympy.core.function.AppliedUndef):
            raise ValueError(f"'{source}' is not a number or a plain formula")
        stand_ins = {f"z_{{{101 + n}}}": value for n, value in enumerate(held)}
        if unknown := sorted(s.name for s in parsed.free_symbols if s.name not in stand_ins):
            raise ValueError(f"'{source}' uses {', '.join(unknown)}, which [symbols] does not declare")
        return _evaluated(parsed, stand_ins)


def _spelling(name: str) -> str:
    """`mu1`, `mu_1` and `\\mu_{1}` for the name mu_1."""
    stem, tail = re.fullmatch(r"([A-Za-z]+)_?(\w*)", name).groups()  # type: ignore[union-attr]
    word = rf"\\?{stem}(?![A-Za-z])" if len(stem) > 1 else stem
    return word + (rf"(?:_?{tail}(?!\d)|_\{{{tail}\}})" if tail else "(?!_)")


def _closing(text: str, start: int) -> int:
    depth = 1
    for position in range(start, len(text)):
        depth += {"(": 1, ")": -1}.get(text[position], 0)
        if depth == 0:
            return position
    raise ValueError(f"a bracket in '{text}' is not closed")


def _evaluated(expr: Exact, stand_ins: Mapping[str, Exact]) -> Exact:
    """The parser leaves arithmetic undone. It is done here, where a number too large to compute can be refused."""
    if expr.is_Symbol or not expr.args:
        return stand_ins[expr.name] if expr.is_Symbol else expr
    args = [_evaluated(arg, stand_ins) for arg in expr.args]
    if expr.is_Pow or isinstance(expr, sympy.exp | sympy.factorial):
        digits = max((len(str(abs(n.p) * n.q)) for n in args[0].atoms(sympy.Rational)), default=1) if expr.is_Pow else 1
        if args[-1].is_number and abs(args[-1]) * digits > 2 * MAX_DIGITS:
            raise ValueError("a number in it is too large")
    return expr.func(*args)
