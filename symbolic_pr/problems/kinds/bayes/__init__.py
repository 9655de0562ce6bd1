"""Bayes decisions: at one observation, along the line, and between normal classes in more dimensions."""

from collections.abc import Iterator

from ....proof.words import say
from ...classes import names_of
from ...kind import Kind, Variation
from ...slips import PLACES, Case, Slip, early, forgotten_priors, of_classes, rounded_moments, shortened
from ...variation.redraw import redraw_classes
from .check import check
from .schema import Bayes
from .solver import solve


def _slips(case: Case) -> Iterator[Slip]:
    yield from of_classes(case)
    yield forgotten_priors(case)
    for places in PLACES if case.has("conditional_risks") and case.is_numeric else ():
        posteriors = zip(names_of(case.problem.classes), shortened(case.result("posteriors"), places), strict=True)
        data = {
            "kind": "bayes",
            "class": [{"name": name, "likelihood": p} for name, p in posteriors],
            "loss": case.data["loss"],
        }
        yield early("the posteriors are", "后验概率", "conditional_risks", data=data)
    yield from rounded_moments(case, has_priors=True)


KIND = Kind(
    say("Bayes decision", "贝叶斯决策"),
    Bayes,
    solve,
    check,
    Variation(
        redraw_classes, same=("surface_type", "regions"), zeros=("posteriors", "bayes_error"), error="bayes_error"
    ),
    _slips,
)
