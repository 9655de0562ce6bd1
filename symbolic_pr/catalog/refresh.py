"""Writes derived.json from the library and from SymPy, so that checking notes need not run any derivation."""

import json
from pathlib import Path

from ..derivations import find
from ..expr.definitions import unfold
from ..latex.printer import to_latex
from ..proof.formula import Formula
from .distributions import FAMILIES
from .entries import catalog
from .moments import computed


def derived_forms() -> dict[str, list[str]]:
    forms = {}
    for entry in (entry for entry in catalog() if not entry.latex):
        name, key = entry.key.split(".")
        (derivation,) = find(name)
        result = derivation.results[key]
        chosen = [definition for definition in derivation.definitions if to_latex(definition.name) in entry.unfold]
        unfolded = Formula(unfold(result.expr, chosen), result.name, result.relation)
        forms[entry.key] = list(dict.fromkeys([result.equation, unfolded.equation]))
    for family in FAMILIES:
        forms |= {f"{family.title} distribution.{name}": [to_latex(computed(family, name))] for name in family.closed}
    return forms


if __name__ == "__main__":
    Path(__file__).with_name("derived.json").write_text(json.dumps(derived_forms(), indent=1) + "\n", encoding="utf-8")
