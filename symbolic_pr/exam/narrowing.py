"""A question that asks for only some answers, with the steps that those need."""

from collections.abc import Sequence
from dataclasses import replace

from ..errors import InputError
from ..problems.display import Display
from ..problems.solution import Solution
from ..proof.words import in_chinese, say
from .entries import entry_named

_SURNAMES = ("Bayes", "Bhattacharyya", "Chernoff")


def narrowed(solution: Solution, only: Sequence[str] | None, method: str, show: Display) -> Solution:
    """Without `only`, everything is asked but what takes a computer."""
    answers = solution.answers
    names = [key for key, a in answers.items() if a.is_listed and a.is_by_hand] if only is None else only
    try:
        entries = [entry_named(answers, name) for name in names]
    except InputError as error:
        raise InputError(f"only: {error}") from error
    asked = {entry.name: entry.answer(answers, show) for entry in entries}
    # What the problem gives takes no step, but a question needs one to carry its marks.
    kept = sorted({step for answer in asked.values() for step in answer.steps}) or [0]
    is_everything = only is None and len(asked) == len(solution.listed)
    return replace(
        solution,
        tasks=solution.tasks if is_everything else [_task(method, [answer.label for answer in asked.values()])],
        steps=[solution.steps[n] for n in kept],
        answers={
            key: replace(a, is_listed=True, steps=frozenset(map(kept.index, a.steps))) for key, a in asked.items()
        },
        drawings=[(figure, keys) for figure, keys in solution.drawings if any(entry.key in keys for entry in entries)],
    )


def _task(method: str, labels: Sequence[str]) -> str:
    *first, last = [f"the {label if label.startswith(_SURNAMES) else label[0].lower() + label[1:]}" for label in labels]
    return say(
        f"{method}: find {', '.join(first)}{' and ' if first else ''}{last}.",
        f"{in_chinese(method)}：求{'、'.join(map(in_chinese, labels))}。",
    )
