"""Reading the formulas that the catalog keeps as LaTeX."""

import json
from functools import cache
from importlib.resources import files

from ..expr.nodes import Expr
from ..latex.chains import parse
from ..reading.calls import bare_names, resolve_calls
from ..reading.declared import Declared


@cache
def derived() -> dict[str, list[str]]:
    """What `refresh` has written."""
    forms: dict[str, list[str]] = json.loads(files(__package__).joinpath("derived.json").read_text(encoding="utf-8"))
    return forms


def read(latex: str) -> Expr:
    return settled([parse(latex)])[0]


def settled(exprs: list[Expr]) -> list[Expr]:
    bare = bare_names(exprs)
    return [resolve_calls(expr, bare, {"f", "F", "G", r"\Psi"}, lambda _: Declared()) for expr in exprs]
