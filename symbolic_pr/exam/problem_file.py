"""A problem as a file that needs no other."""

from collections.abc import Mapping
from copy import deepcopy
from decimal import Decimal
from pathlib import Path
from typing import Any

import tomlkit

from ..problems.table_file import read_rows
from .draft import Data


def self_contained(data: Mapping[str, Any], folder: Path) -> Data:
    """With the samples of its CSV files written out. The problem must have been loaded once."""
    whole = deepcopy(dict(data))
    is_numeric = whole["kind"].strip().lower() != "naive-bayes"
    for holder in (whole, *whole.get("class", ())):
        for key in ("samples", "embedding", *["observe"] * (whole["kind"].strip().lower() == "sequential")):
            if isinstance(holder.get(key), str):
                rows = read_rows(folder / holder[key], numeric=is_numeric)
                holder[key] = [
                    [int(c) if is_numeric and c.removeprefix("-").isdecimal() else c for c in row] for row in rows
                ]
    return whole


def as_toml(data: Mapping[str, Any]) -> str:
    def plain(value: Any, depth: int) -> Any:
        if isinstance(value, Mapping):
            table = tomlkit.inline_table() if depth > 1 else {}
            table.update({key: plain(entry, depth + 1) for key, entry in value.items()})
            return table
        if isinstance(value, list):
            return [plain(entry, depth) for entry in value]
        if isinstance(value, Decimal):
            return float(value) if Decimal(repr(float(value))) == value else str(value)
        return tomlkit.string(value, literal=True) if isinstance(value, str) and _is_latex(value) else value

    return tomlkit.dumps(plain(data, 0))


def _is_latex(text: str) -> bool:
    return "\\" in text and "'" not in text and text.isprintable()
