"""What a course declares for all its notes, in `symbolic-pr.toml` or under `[tool.symbolic-pr]` in `pyproject.toml`."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..latex.macros import Macro
from ..textfile import read_text
from .source import Source
from .source.definitions import all_definitions
from .source.tex import without_comments


@dataclass(frozen=True)
class Settings:
    notation: str = ""
    macros: dict[str, Macro] = field(default_factory=dict)


def settings_for(folder: Path, read: set[Path]) -> Settings:
    """From the nearest folder, upwards, that has any. The files that it needs are added to `read`."""
    for place in (folder.resolve(), *folder.resolve().parents):
        if (own := place / "symbolic-pr.toml").is_file():
            read.add(own)
            table = _toml(own)
            return _settings(_section(table) or table, own, read)
        shared = place / "pyproject.toml"
        if shared.is_file() and "symbolic-pr" in read_text(shared) and (table := _section(_toml(shared))):
            return _settings(table, shared, read)
    return Settings()


def _toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"cannot read {path}: {error}; LaTeX belongs in single quotes") from error


def _section(table: dict[str, Any]) -> dict[str, Any]:
    section = table["tool"].get("symbolic-pr") if isinstance(table.get("tool"), dict) else None
    return section if isinstance(section, dict) else {}


def _settings(table: dict[str, Any], path: Path, read: set[Path]) -> Settings:
    read.add(path)
    if unknown := sorted(table.keys() - {"notation", "macros"}):
        raise InputError(f"{path}: there is no setting {unknown[0]!r}; the settings are notation and macros")
    sentences, names = (_texts(table, key, path) for key in ("notation", "macros"))
    if any(character < " " and character not in "\n" for character in "".join(sentences)):
        raise InputError(f"{path}: notation holds a control character; LaTeX belongs in single quotes")
    if sentences and not Source("\n\n".join(sentences), ".txt").formulas:
        raise InputError(f"{path}: notation names no symbol; put its mathematics between dollar signs")
    files = [path.parent / name for name in names]
    read.update(files)
    if other := next((file for file in files if file.suffix.lower() not in {".tex", ".sty", ".md"}), None):
        raise InputError(f"{path}: {other.name} is not a .tex, .sty or .md file of macros")
    found = (defined for file in files for defined in all_definitions(without_comments(read_text(file))))
    return Settings("\n\n".join(sentences), {defined.name: defined.macro for defined in found})


def _texts(table: dict[str, Any], key: str, path: Path) -> list[str]:
    value = table.get(key, [])
    listed = value if isinstance(value, list) else [value]
    if not all(isinstance(text, str) for text in listed):
        raise InputError(f"{path}: {key} must be a string or a list of strings")
    return listed
