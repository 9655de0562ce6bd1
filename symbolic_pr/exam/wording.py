"""A lecturer's own words as sentences of a paper: numbers filled in, and formulas that can only typeset."""

import re
from collections.abc import Mapping
from typing import Any

import sympy

from ..errors import InputError
from ..latex.harmless import require_harmless
from ..problems.display import Display
from ..problems.load import unknown_word
from ..proof.words import DOLLAR, in_chinese, say
from .variants import Version

_PLACE = re.compile(r"\{\{\s*([A-Za-z][\w.]*)\s*\}\}")
_NUMBER = re.compile(r"(?<![\w.^])(?<![_^]\{)\d+(?:\.\d+)?", re.ASCII)
_MATH = re.compile(r"\$\$(.+?)\$\$|\$([^$]+)\$|\\\((.+?)\\\)|\\\[(.+?)\\\]", re.DOTALL)


def worded(words: str, version: Version | None = None) -> str:
    return say(_sentence(words, version), _sentence(in_chinese(words), version))


def _sentence(text: str, version: Version | None) -> str:
    def filled(part: str, form: str) -> str:
        return _PLACE.sub(lambda place: _value(version, place[1], form), part) if version else part

    text, parts, start = " ".join(text.replace(r"\$", DOLLAR).split()), [], 0
    for match in _MATH.finditer(text):
        formula = filled(match[match.lastindex or 0], "{{{}}}").replace(DOLLAR, r"\$")
        require_harmless(formula)
        parts += [filled(text[start : match.start()].replace("$", DOLLAR), "${}$"), f"${formula}$"]
        start = match.end()
    return "".join([*parts, filled(text[start:].replace("$", DOLLAR), "${}$")])


def _value(version: Version, place: str, form: str) -> str:
    """`class.1.prior` is the prior of the first class."""
    value: Any = version.loaded.problem
    typed: Any = version.data
    for part in place.split("."):
        known = list(typed) if isinstance(typed, Mapping) else []
        known += [f"{n + 1}" for n in range(len(typed))] if isinstance(typed, list) else []
        if part not in known:
            raise InputError(f"in {{{{{place}}}}}, {unknown_word(part, known) if known else f'there is no {part!r}'}")
        if isinstance(typed, Mapping):
            typed, value = typed[part], getattr(value, "classes" if part == "class" else part, typed[part])
        else:
            is_row = isinstance(typed := typed[int(part) - 1], list) and isinstance(value, sympy.MatrixBase)
            value = value[int(part) - 1, :] if is_row else value[int(part) - 1]
    show = Display(version.loaded.has_decimals)
    if isinstance(typed, str) and typed.endswith("%") and isinstance(value, sympy.Basic):
        return form.format(rf"{Display(True)(100 * value)}\%")
    if isinstance(value, sympy.MatrixBase):
        is_points = part in {"samples", "embedding"} or (part == "observe" and version.solution.kind == "sequential")
        return form.format(show.points(value) if is_points else show.point(value) if 1 in value.shape else show(value))
    if isinstance(value, sympy.Basic | int):
        return form.format(show(value))
    if isinstance(value, str) or (isinstance(value, list) and all(isinstance(entry, str) for entry in value)):
        return (value if isinstance(value, str) else ", ".join(value)).replace("$", DOLLAR)
    raise InputError(f"{{{{{place}}}}} is not one value; name a part of it")


def stale_number(words: str, original: Version, variant: Version) -> str | None:
    """A number of the original problem that the words repeat, though the variant has another in its place."""
    said = set(_NUMBER.findall(_PLACE.sub("", f"{words} {in_chinese(words)}"))) - {"0", "1", "2"}
    return min(said & _changed(original.data, variant.data), default=None)


def _changed(old: Any, new: Any) -> set[str]:
    if isinstance(old, Mapping):
        return {number for key in old for number in _changed(old[key], new[key])}
    if isinstance(old, list):
        return {number for pair in zip(old, new, strict=False) for number in _changed(*pair)}
    return set() if old == new else set(_NUMBER.findall(str(old)))
