"""Numbers and formulas of a problem file as exact SymPy values."""

import re
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction

import sympy

from ..latex.chains import parse
from ..latex.tokens import Unreadable
from .second_opinion import reads_otherwise
from .spelling import NARROW, as_latex, stand_in
from .values import Exact, Undeclared, Values

MAX_CHARACTERS, MAX_DIGITS = 300, 300
_PLAIN = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,2})?|[-+]?\d+/\d+)\s*(\\?%)?")
# Both readers might agree on these, and still not read what was meant.
_AMBIGUOUS = {
    r"\^\{?(?:T|\\top)": "a transpose has no meaning here",
    r"\d,\d|(?<![\d.])[1-9]\d{0,2}\{,\}\d{3}(?![\d.{])": "write a decimal point, and no comma",
    r"(?<![\^_a-z])\d\s*(?:\\[dt]?frac\{?\d+\}?\{?\d|[¼-¾⅐-⅞])": "a mixed number or a product? Write + or \\cdot",
    r"(?<![\^_\d.])\d+/\d+\s*(?:\(|\\?(?:ln|log|exp))": "it is not clear where the fraction ends; write \\frac or *",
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
        text = str(value).strip().translate(NARROW)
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
        self.has_read_decimals |= bool(re.search(r"\d(?:\.|\{,\})\d", text))
        hidden = {stand_in(n): value for n, value in enumerate(names.values())}
        try:
            if advice := next((advice for pattern, advice in _AMBIGUOUS.items() if re.search(pattern, text)), None):
                raise ValueError(advice)
            value = Values(hidden).of(parse(latex := as_latex(text, list(names))))
        except Undeclared as error:
            raise ValueError(f"'{text}' uses {error}, which [symbols] does not declare") from error
        except (Unreadable, ValueError) as error:
            raise ValueError(f"cannot read '{text[:80]}': {error}") from error
        if reads_otherwise(latex, hidden, value):
            raise ValueError(f"'{text}' can be read in two ways; add brackets, or write \\frac")
        return value
