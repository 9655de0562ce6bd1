"""A question that asks for only some answers, with the steps that those need."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from ..errors import InputError
from ..problems.load import unknown_word
from ..problems.solution import Solution
from ..problems.solve import KINDS
from ..proof.words import in_chinese, say

_RULE = {"boundaries", "regions", "discriminants", "surface", "surface_quadratic", "surface_linear", "surface_constant"}
_FROM_THE_RULE = {"surface_type", "bayes_error", "bayes_risk", "reject_rate"}
# No other answer builds on these, so their steps go when they are not asked for.
_LEAVES = {*_FROM_THE_RULE, "nn_error", "bhattacharyya_bound", "chernoff_bound", "kl"}
_LEAVES |= {"explained", "mse", "whitening", "cost"}
_SURNAMES = ("Bayes", "Bhattacharyya", "Chernoff")


def narrowed(solution: Solution, only: Sequence[str] | None) -> Solution:
    """Without `only`, everything is asked but an error rate that takes a computer to integrate."""
    answers = solution.answers
    if only is None:
        if "surface" not in answers or "bayes_error" not in answers or answers["bayes_error"].exact is not None:
            return solution
        only = [key for key, answer in answers.items() if answer.is_listed and key != "bayes_error"]
    for key in only:
        if key not in answers:
            raise InputError(f"only: {unknown_word(key, list(answers))}")
    asked = {key: answer for key, answer in answers.items() if key in only}
    kept = _needed_steps(solution, asked)
    return replace(
        solution,
        tasks=[_task(KINDS[solution.kind].title, [answer.label for answer in asked.values()])],
        steps=[solution.steps[n] for n in kept],
        answers={key: replace(a, is_listed=True, steps=sum(n < a.steps for n in kept)) for key, a in asked.items()},
        figures=solution.figures if set(asked) & {*_RULE, "axes", "weights"} else [],
    )


def _needed_steps(solution: Solution, asked: Collection[str]) -> list[int]:
    answers, is_bayes = solution.answers, solution.kind == "bayes"
    spare = _LEAVES | (_RULE if is_bayes and _FROM_THE_RULE.isdisjoint(asked) else set())
    if (solution.kind == "gaussian" and "whitening" not in asked) or (
        "within" in answers and answers["eigenvalues"].steps > answers["axes"].steps
    ):
        spare.add("eigenvalues")
    ends = sorted({answer.steps for answer in answers.values()})
    kept = list(range(solution.groundwork))
    for start, end in zip([solution.groundwork, *ends], ends, strict=False):
        keys = {key for key, answer in answers.items() if answer.steps == end}
        if end <= max(answers[key].steps for key in asked) and keys - (spare - set(asked)):
            kept += range(start, end)
    # What the problem gives takes no step, but a question needs one to carry its marks.
    return kept or [0]


def _task(method: str, labels: Sequence[str]) -> str:
    *first, last = [f"the {label if label.startswith(_SURNAMES) else label[0].lower() + label[1:]}" for label in labels]
    return say(
        f"{method}: find {', '.join(first)}{' and ' * bool(first)}{last}.",
        f"{in_chinese(method)}：求{'、'.join(map(in_chinese, labels))}。",
    )
