"""A problem file or dictionary as a validated problem, or an error that names the key and the cause."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar, get_args

import numpy as np
import sympy
from pydantic import BaseModel, ValidationError

from ..errors import InputError
from ..textfile import read_text
from .formulas import Reader
from .kind import Kind, kind_named, kind_names
from .schema import Context, Problem
from .values import Exact
from .variation.draft import Data

Schema = TypeVar("Schema", bound=BaseModel)
RANGES = ("real", "positive", "probability")


@dataclass(frozen=True)
class Loaded:
    """`data` are the contents of a file that needs no other: the samples of its `tables` are written out."""

    problem: Problem
    data: Data
    # Each declared symbol with its range.
    ranges: dict[Exact, str]
    has_decimals: bool
    tables: list[Path]

    @property
    def kind(self) -> Kind:
        return kind_named(self.problem.kind)


def read_file(path: Path) -> dict[str, Any]:
    text = read_text(path)
    try:
        return tomllib.loads(text, parse_float=Decimal)
    except (ValueError, RecursionError) as error:
        hint = "; LaTeX goes in single quotes" if re.search("escape|hex value", str(error)) else ""
        raise InputError(f"{path} is not valid TOML: {error}{hint}") from error


def load(data: Mapping[str, Any], folder: Path) -> Loaded:
    """CSV files are looked for in `folder`."""
    kind, data = str(data.get("kind", "")).strip().lower(), as_plain_data(data)
    if kind not in (names := kind_names()):
        raise InputError(
            f"kind: {unknown_word(kind, names) if kind else 'is missing; it is one of ' + ', '.join(names)}"
        )
    schema = kind_named(kind).schema
    ranges = _symbols(data.get("symbols", {}))
    ranges |= {s: word for s, word in _symbols(schema.implied_symbols(data)).items() if s.name not in map(str, ranges)}
    context = Context(Reader({symbol.name: symbol for symbol in ranges}), folder)
    try:
        problem = validated(schema, {**data, "kind": kind}, context)
    except InputError as error:
        raise with_tables(error, [folder / name for name in context.tables]) from error
    for holder in (data, *data.get("class", ())):
        for key, value in holder.items():
            if key not in {"name", "title"} and isinstance(value, str) and value in context.tables:
                holder[key] = [
                    [int(c) if re.fullmatch(r"0|-?[1-9][0-9]*", c) else c for c in row] for row in context.tables[value]
                ]
    return Loaded(problem, data, ranges, context.reader.has_read_decimals, [folder / name for name in context.tables])


def with_tables(error: InputError, tables: Sequence[Path]) -> InputError:
    """The cause may lie in a file of samples."""
    if not tables or any(table.name in str(error) for table in tables):
        return error
    return type(error)(f"{error} (with the samples of {', '.join(map(str, tables))})")


def as_plain_data(value: Any, depth: int = 0) -> Any:
    """A copy, with the arrays and numbers of NumPy and SymPy as TOML would have them."""
    if depth > 20:
        raise InputError("the lists are nested too deeply")
    if isinstance(value, Mapping):
        return {key: as_plain_data(entry, depth + 1) for key, entry in value.items()}
    if isinstance(value, sympy.MatrixBase):
        return as_plain_data(list(value) if value.cols == 1 else value.tolist(), depth)
    if isinstance(value, np.ndarray):
        return as_plain_data(list(np.asarray(value)) if value.ndim else value[()], depth)
    if isinstance(value, list | tuple):
        return [as_plain_data(entry, depth + 1) for entry in value]
    if isinstance(value, np.floating | sympy.Float):
        # By its shortest decimal, which is what was typed.
        return float(str(value))
    if isinstance(value, sympy.Basic):
        return int(value) if value.is_Integer else str(value)
    return value.item() if isinstance(value, np.generic) else value


def validated(model: type[Schema], data: Mapping[str, Any], context: Context | None = None) -> Schema:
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
