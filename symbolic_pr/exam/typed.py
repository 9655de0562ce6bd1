"""An answer as a student typed it: lists, numbers and formulas, each with the room that its rounding leaves."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import sympy

from ..problems.formulas import Exact, Reader
from ..problems.solution import leaves, nested
from ..problems.table_file import NARROW

MAX_ANSWER_CHARACTERS, MAX_ENTRIES = 20_000, 2000
_DECIMAL = re.compile(r"(?<![\w.])(?:\d+\.\d*|\.\d+)(?:[eE][-+]?\d{1,2}(?!\d))?|(?<![\w.])\d+[eE]-\d{1,2}(?!\d)")
_MATRIX = re.compile(r"\\begin\{[pb]?matrix\}(.*)\\end\{[pb]?matrix\}", re.DOTALL)
_TRANSPOSE = re.compile(r"(?<=[)\]}])\s*(?:\^\{?(?:T|\\top|\\mathrm\{T\})\}?|ᵀ)$")
_SPELLINGS = {
    "−": "-", "（": "(", "）": ")", "×": r"\times ", "·": r"\cdot ", "π": r"\pi ",
    "Φ": r"\Phi", "∞": r"\infty", "±": r"\pm ", "≈": "=", r"\approx": "=", "$": "", r"\left": "", r"\right": "",
    "²": "^2", "₁": "_1", "₂": "_2", "₃": "_3", "：": ":", "、": ",", r"\{": "(", r"\}": ")", r"\,": " ",
}  # fmt: skip
_REWRITINGS = {
    r"\^\s*\(([-+]?\d+)\)": r"^{\1}",
    r"\^([-+]\d+)": r"^{\1}",
    r"\s+(?=\\?%)": "",
    r"(?<=\d)\s*x\s*(?=10\^)": r"\\times ",
    r"(?<=[\d)}])\s*(?:nats?|奈特)\s*$": "",
    r"\s+and\s+|\s*和\s*": ", ",
    r"(?<![\\a-z])sum\s*\(": r"\\sum(",
    # 1/2 ln 3 is half a logarithm to whoever types it.
    r"(?<![\d.^_/])(\d+)/(\d+)(?=\s*(?:\(|\\?(?:ln|log|exp|Phi)|x))": r"\\frac{\1}{\2}",
}


@dataclass(frozen=True)
class Typed:
    """In `formula`, a symbol stands for each decimal. `decimals` gives its value, and half a unit of its last place."""

    formula: Exact
    decimals: Mapping[Exact, tuple[Exact, Exact]]
    # It has a decimal with one significant digit, which counts as exact.
    is_short: bool = False

    def at(self, point: Mapping[Exact, Exact]) -> tuple[float, float]:
        """The value, and how far rounding may have moved it. Raises `ValueError` if that is no real number."""
        printed = {symbol: value for symbol, (value, _) in self.decimals.items()}
        centre = number(self.formula.xreplace(printed), point)
        moved = (
            self.formula.xreplace(printed | {s: value + half}) for s, (value, half) in self.decimals.items() if half
        )
        return centre, sum(abs(number(other, point) - centre) for other in moved)


def number(value: Any, point: Mapping[Exact, Exact]) -> float:
    try:
        return float(
            sympy.N(sympy.sympify(value, strict=True).xreplace({s: sympy.N(v, 30) for s, v in point.items()}), 20)
        )
    except (TypeError, OverflowError) as error:
        raise ValueError("it is not a real number") from error


def spelled(text: str) -> str:
    if len(text) > MAX_ANSWER_CHARACTERS:
        raise ValueError(f"an answer may have at most {MAX_ANSWER_CHARACTERS:,} characters")
    text = text.translate(NARROW)
    for old, new in _SPELLINGS.items():
        text = text.replace(old, new)
    for pattern, replacement in _REWRITINGS.items():
        text = re.sub(pattern, replacement, text)
    return re.sub(r"√\s*(\d+|\([^()]*\))", r"\\sqrt{\1}", text).strip()


def as_lists(answer: object, depth: int = 0) -> Any:
    """Texts in nested lists, from TOML's lists or from "(1, 2), (3, 4)", "1 2; 3 4" or a LaTeX matrix."""
    if depth > 8:
        raise ValueError("the lists are nested too deeply")
    if isinstance(answer, list | tuple):
        return [entry for part in answer for entry in _both_signs(as_lists(part, depth + 1))]
    if isinstance(answer, bool) or not isinstance(answer, str | int | float | Decimal):
        raise ValueError("expected a number, a formula or a list of them")
    text = _TRANSPOSE.sub("", spelled(str(answer)))
    if scaled := _scaled_list(text.rpartition("=")[2].strip() if text.count("=") < 2 else text):
        factor, entries = scaled[0], as_lists(scaled[1], depth + 1)
        return nested(entries, lambda entry: rf"({factor}) \cdot ({entry})")
    if matrix := _MATRIX.fullmatch(text.rpartition("=")[2].strip()):
        return [as_lists(row.split("&"), depth + 1) for row in matrix[1].split(r"\\") if row.strip()]
    if re.search(r"(?<![\d.,(\[])0,\d", text):
        raise ValueError("a comma after 0 may be a decimal point or separate two numbers; write a point")
    for separator in (";", ","):
        if len(parts := _split(text, separator)) > 1:
            return as_lists([part for part in parts if part.strip()], depth)
    value = text.rpartition("=")[2].strip()
    if value[:1] + value[-1:] in {"()", "[]"} and _is_list(value):
        rows = _split(value[1:-1], ";")
        return as_lists([part for part in (rows if len(rows) > 1 else _split(rows[0], ",")) if part.strip()], depth + 1)
    if re.fullmatch(r"-?[\d./%]+(?: +-?[\d./%]+)+", text) and not re.fullmatch(r"\d+ +\d+/\d+", text):
        return text.split()
    return _both_signs(text) if r"\pm" in text and not depth else text


def _scaled_list(text: str) -> tuple[str, str] | None:
    """The factor and the list of (1/5)(3, 4)."""
    starts = (
        m.start() for m in re.finditer(r"[(\[]|\\begin", text[:60]) if m.start() and _is_balanced(text[: m.start()])
    )
    for start in starts:
        factor, rest = re.sub(r"(?:\*|\\cdot|\\times)\s*$", "", text[:start]).strip(), text[start:]
        is_list = _MATRIX.fullmatch(rest) or (rest[-1] in ")]" and _is_list(rest) and "," in rest)
        if is_list and factor and len(_split(factor, ",") + _split(factor, ";")) == 2:
            return "-1" if factor == "-" else factor, rest
    return None


def _is_list(bracketed: str) -> bool:
    """(1, 2) and [1] are lists, where (1 + 2) is a number. The first bracket must be the one that the last closes."""
    inside = bracketed[1:-1]
    return _is_balanced(inside) and (bracketed[0] == "[" or not inside.strip() or len(_split(inside, ",")) > 1)


def _is_balanced(text: str) -> bool:
    depth = 0
    for character in text:
        depth += (character in "([{") - (character in ")]}")
        if depth < 0:
            return False
    return depth == 0


def _split(text: str, separator: str) -> list[str]:
    parts, depth = [""], 0
    for character in text:
        depth += (character in "([{") - (character in ")]}")
        if character == separator and depth == 0:
            parts.append("")
        else:
            parts[-1] += character
    return parts


def _both_signs(entry: Any) -> list[Any]:
    is_double = isinstance(entry, str) and r"\pm" in entry
    return [entry.replace(r"\pm", sign) for sign in "-+"] if is_double else [entry]


def flattened(lists: Any) -> list[str]:
    if len(entries := leaves(lists)) > MAX_ENTRIES:
        raise ValueError(f"an answer may have at most {MAX_ENTRIES:,} entries")
    return entries


def read_value(text: str, names: Mapping[str, Exact]) -> Typed:
    """Of "x = 9/11 ≈ 0.82", the last part counts. Raises `ValueError` with the cause."""
    return _read([re.split("[=:]", text)[-1]], names)


def read_equation(text: str, names: Mapping[str, Exact]) -> Typed:
    """As the left side less the right. A name such as g(x) before it is left out."""
    sides = re.sub(r"^[gd]\w*\s*\([^()]*\)\s*=", "", text).split("=")
    if len(sides) > 2:
        raise ValueError("expected one equation")
    return _read(sides, names)


def _read(sides: Sequence[str], names: Mapping[str, Exact]) -> Typed:
    decimals: dict[Exact, tuple[Exact, Exact]] = {}
    is_short = False

    def held(literal: re.Match[str]) -> str:
        nonlocal is_short
        _, digits, exponent = Decimal(literal[0]).as_tuple()
        is_short |= len(digits) < 2
        half = sympy.Rational(10) ** exponent / 2 if len(digits) > 1 else 0
        decimals[symbol := sympy.Symbol(f"q_{901 + len(decimals)}")] = sympy.Rational(str(Decimal(literal[0]))), half
        if digits == (1, 0):
            # To two digits, 9.95 to 10.5 become 10, but 9.5 stays as it is.
            decimals[symbol] = decimals[symbol][0] + half * 9 / 20, half * 11 / 20
        return f"{{{symbol.name}}}"

    values = []
    for side in sides:
        if not side.strip():
            raise ValueError("it is empty")
        body, is_percent = re.subn(r"\s*\\?%\s*$", "", side.strip())
        # A whole number that stands alone may be rounded too.
        body += "." * bool(re.fullmatch(r"[-+]?\d{2,}", body))
        text = _DECIMAL.sub(held, body)
        known = {**names, **{symbol.name: symbol for symbol in decimals}}
        if plain := re.fullmatch(r"([-+]?)\{(q_\d+)\}", text):
            value = known[plain[2]] * (-1 if plain[1] == "-" else 1)
        else:
            value = _formula(text, known, side)
        values.append(value / 100 if is_percent else value)
    return Typed(values[0] - sum(values[1:]), decimals, is_short)


def _formula(text: str, known: Mapping[str, Exact], typed: str) -> Exact:
    try:
        return Reader(known).number(text)
    except ValueError as error:
        if "does not declare" in str(error) and (
            word := re.search(r"(?<![\\A-Za-z])(?!exp|log|Phi|sqrt)[A-Za-z]{3,}", typed)
        ):
            raise ValueError(f"it has the word '{word[0][:20]}', and not just numbers and formulas") from error
        cause = str(error).replace(f"'{text}'", f"'{typed.strip()}'").replace("[symbols]", "the problem")
        raise ValueError(cause) from error
