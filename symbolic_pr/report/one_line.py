"""The LaTeX of a solution as one line of text, for a terminal."""

import re

from .messages import plain_math

_SIGNS = {
    "approx": "≈",
    "propto": "∝",
    "infty": "∞",
    "le": "≤",
    "ge": "≥",
    "prod": "Π",
    "ne": "≠",
    "in": "∈",
    "ldots": "…",
    "cdots": "⋯",
    "vdots": "⋮",
    "sum": "Σ",
    "int": "∫",
    "partial": "∂",
    "Longleftrightarrow": "⇔",
    "displaystyle": "",
    "allowbreak": "",
    "cdot": "·",
}
_ACCENTS = {"hat": "\u0302", "bar": "\u0304", "tilde": "\u0303"}
# Stand for the braces of a set, while those of LaTeX are taken out.
_OPEN, _CLOSE = "\ue002", "\ue003"


def plain(latex: str) -> str:
    text = re.sub(r"\\begin\{bmatrix\}(.*?)\\end\{bmatrix\}", _matrix, latex)
    text = re.sub(r"\\(?:operatorname|mathbb|text)\{([^{}]*)\}", r"\1", text)
    text = text.replace(r"\{", _OPEN).replace(r"\}", _CLOSE)
    text = plain_math(re.sub(r"\\[, ]", " ", text).replace(r" \times ", r" \cdot "))
    text = re.sub(r"\\(hat|bar|tilde)\{(\w)\}", lambda match: match[2] + _ACCENTS[match[1]], text)
    text = re.sub(r"\\([A-Za-z]+)", lambda match: _SIGNS.get(match[1], match[1]), _flattened(text))
    text = text.replace(_OPEN, "{").replace(_CLOSE, "}")
    return re.sub(r"\( | \)| (?=,)|(?<=[(\[]-) ", lambda match: match[0].strip(), " ".join(text.split()))


def _matrix(match: re.Match[str]) -> str:
    rows = [row.strip().replace(" & ", ", ") for row in re.split(r"\\\\(?:\[\w+\])?", match[1])]
    return f"[{'; '.join(rows)}]"


def _flattened(text: str) -> str:
    start = re.search(r"(\\frac|\\sqrt|[_^])?\{", text)
    if start is None:
        return text
    before, (inner, rest) = text[: start.start()], _group(text[start.end() - 1 :])
    if start[1] == r"\frac":
        bottom, rest = _group(rest)
        quotient = f"{_bracketed(inner)}/{_bracketed(bottom)}"
        is_factor = re.match(r"\s*(?:[\w(\[√|]|\\(?:frac|sum|int|sqrt|ln|arctan))", rest)
        if before.endswith(r"\ln "):
            return f"{before.rstrip()}({quotient}){_flattened(rest)}"
        return before + (f"({quotient}) " if is_factor else quotient) + _flattened(rest)
    sign = "√" if start[1] == r"\sqrt" else start[1]
    return before + (sign + _bracketed(inner) if sign else inner) + _flattened(rest)


def _group(text: str) -> tuple[str, str]:
    """The flattened contents of the braces that the text begins with, and what follows them."""
    depth = 0
    for position, character in enumerate(text):
        depth += {"{": 1, "}": -1}.get(character, 0)
        if depth == 0:
            return _flattened(text[1:position]), text[position + 1 :]
    return text, ""


def _bracketed(part: str) -> str:
    return part.strip() if re.fullmatch(r"\s*[\w.√^]+\s*", part) else f"({part.strip()})"
