"""The many spellings of a statistic of the samples, each as the one that `Values` reads."""

import re
from unicodedata import normalize

_X = r"(?<![A-Za-z])[xX]"
_MEDIAN = r"((x_{(\\lfloor (n+1)/2 \\rfloor)} + x_{(\\lceil (n+1)/2 \\rceil)})/2)"


def _all_samples(sign: str) -> str:
    first, second, last = (rf"[xX]_?(?:\{{{index}\}}|{index})" for index in ("1", "2", "[nN]"))
    return rf"{first}\s*{sign}\s*(?:{second}\s*{sign}\s*)?(?:\\[lc]?dots|\.\.\.|…|⋯)\s*{sign}?\s*{last}"


def _subscript(word: str) -> str:
    return rf"{_X}_(?:\{{\s*(?:\\mathrm\{{{word}\}}|\\?{word})\s*\}}|\\?{word})"


_REWRITINGS = {
    r"(?:IndexedBase\('x'\)|x)\[i\]": "x_i",
    r"Sum\((.*?), \(i, 1, n\)\)": r"(\\sum_i (\1))",
    r"Σ|∑|\\Sigma(?![A-Za-z])|(?<![\\A-Za-z])sum(?![A-Za-z])": r"\\sum ",
    r"\\sum\s*(?:\\limits)?_\((.*?)\)": r"\\sum_{\1}",
    r"\\(sum|prod)\s*(?:\\limits)?_(?:\{1\}|1)(?=\^)": r"\\\1_{i=1}",
    r"\\(sum|prod)(?!\s*(?:_|\^|\\limits))": r"\\\1_i ",
    _all_samples(","): "x_i",
    _all_samples(r"\+"): r"(\\sum_i x_i)",
    _subscript("max"): "x_{(n)}",
    _subscript("min"): "x_{(1)}",
    _subscript("median"): _MEDIAN,
    r"\\?(?:operatorname\{median\}|med(?:ian)?)\s*(?:\(\s*[xX](?:_i)?\s*\)|[xX]_i)?|中位数": _MEDIAN,
    r"\\tilde\s*(?:\{[xX]\}|[xX])": _MEDIAN,
    rf"{_X}(?:_\{{\((.*?)\)\}}|_?\(([1nN])\))": r"\\check{x}_{\1\2}",
    r"[xX]̄|[xX]_?bar|(?:sample )?mean(?!\()|样本均值": r"\\bar{x}",
    rf"{_X}([ik])(?![A-Za-z])": r"x_\1",
    r"\\?(max|min)(_(?:\{[^{}]*\}|\w))?\s*(\([^(),]*\)|\|[^|]*\||[xX]_(?:\{\w\}|\w))": r"(\\\1\2 \3)",
}


def with_plain_statistics(text: str) -> str:
    text = re.sub("₍.*?₎", lambda index: f"_{{{normalize('NFKC', index[0])}}}", text)
    for pattern, replacement in _REWRITINGS.items():
        text = re.sub(pattern, replacement, text)
    return text
