"""A problem file or dictionary as a validated problem, or an error that names the key and the cause."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar, get_args

import sympy
from pydantic import BaseModel, ValidationError

from ..errors import InputError
from ..textfile import read_text
from .formulas import Exact, Reader
from .schema import KINDS, Context, Problem

Model = TypeVar("Model", bound=BaseModel)
RANGES = ("real", "positive", "probability")


@dataclass(frozen=True)
class Loaded:
    problem: Problem
    # Each declared symbol with its range.
    ranges: dict[Exact, str]
    has_decimals: bool
    tables: list[Path]


def read_file(path: Path) -> dict[str, Any]:
    text = read_text(path)
    try:
        return tomllib.loads(text, parse_float=Decimal)
    except (ValueError, RecursionError) as error:
        hint = "; LaTeX goes in single quotes" if re.search("escape|hex value", str(error)) else ""
        raise InputError(f"{path} is not valid TOML: {error}{hint}") from error


def load(data: Mapping[str, Any], folder: Path) -> Loaded:
    """CSV files are looked for in `folder`."""
    kind = str(data.get("kind", "")).strip().lower()
    if kind not in KINDS:
        raise InputError(
            f"kind: {unknown_word(kind, list(KINDS)) if kind else 'is missing; it is one of ' + ', '.join(KINDS)}"
        )
    ranges = _symbols(data.get("symbols", {}))
    context = Context(Reader({symbol.name: symbol for symbol in ranges}), folder)
    problem = validated(KINDS[kind], {**data, "kind": kind}, context)
    return Loaded(problem, ranges, context.reader.has_read_decimals, context.tables)


def validated(model: type[Model], data: Mapping[str, Any], context: Context | None = None) -> Model:
    try:
        return model.model_validate(data, context=context)
    except ValidationError as error:
        # A misspelt key also makes the right one go missing, and is the better thing to say.
        first = min(error.errors(), key=lambda e: e["type"] != "extra_forbidden")
        raise InputError(f"{_key(first['loc'])}{_cause(model, first)}") from error


def _symbols(declared: object) -> dict[Exact, str]:
    if not isinstance(declared, Mapping):
        raise InputError('symbols: expected a table, such as a = "positive"')
    ranges = {}
    for key, word in declared.items():
        name, word = re.sub(r"[\\{}]", "", str(key)), str(word).strip().lower()
        if not re.fullmatch(r"[A-Za-z]+_?[A-Za-z0-9]*", name) or re.fullmatch(r"x_?\d?", name):
            raise InputError(f"symbols.{key}: a symbol is a letter or word with an optional subscript, and not x")
        if word not in RANGES:
            raise InputError(f"symbols.{key}: {unknown_word(word, list(RANGES))}")
        ranges[sympy.Symbol(name, **{"real" if word == "real" else "positive": True})] = word
    return ranges


def unknown_word(word: str, known: list[str]) -> str:
    nearest = get_close_matches(word.lower(), known, n=1)
    return f"{word!r} is unknown; " + (
        f"did you mean {nearest[0]}?" if nearest else f"expected one of {', '.join(known)}"
    )


def _key(location: tuple[int | str, ...]) -> str:
    path = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in location).lstrip(".")
    return f"{path}: " if path else ""


def _cause(model: type[BaseModel], error: Any) -> str:
    if error["type"] == "extra_forbidden":
        for part in (part for part in error["loc"][:-1] if isinstance(part, str)):
            annotation = next(f.annotation for name, f in model.model_fields.items() if (f.alias or name) == part)
            model = (get_args(annotation) or [annotation])[0]  # type: ignore[assignment]
        return "the key " + unknown_word(
            str(error["loc"][-1]), [f.alias or name for name, f in model.model_fields.items()]
        )
    if error["type"] == "missing":
        return "is missing"
    return re.sub(r"^Value error, | after validation| or instance of \w+", "", error["msg"]).replace(
        "Input should", "should"
    )
