"""A derivation of the library as an exam question."""

from collections.abc import Sequence

from ..derivations import LIBRARY, find
from ..errors import InputError
from ..expr.nodes import Call, Sym
from ..latex.printer import to_latex
from ..problems.load import unknown_word
from ..problems.solution import Answer, Solution, Work
from ..proof.formula import Formula
from ..proof.step import Step
from ..proof.words import in_chinese, say


def derivation_question(name: str, only: Sequence[str] | None) -> Solution:
    """The paper has the assumptions and the definitions, but no definition that is itself asked for."""
    if name not in LIBRARY:
        raise InputError(f"derivation: {unknown_word(name, list(LIBRARY))}")
    (derivation,) = find(name)
    for key in only or ():
        if key not in derivation.results:
            raise InputError(f"only: {unknown_word(key, list(derivation.results))}")
    asked = {key: result for key, result in derivation.results.items() if only is None or key in only}
    ends = {key: _reached_at(derivation.steps, result) for key, result in asked.items()}
    steps = derivation.steps[: max(ends.values())]
    opening = next((n for n, step in enumerate(steps) if step.judge), len(steps))
    shown = [
        Work(step.why, [step.latex])
        for n, step in enumerate(steps)
        if not step.judge and n + 1 not in ends.values() and (n < opening or isinstance(step.subject, Sym | Call))
        if not any(step.value == result.expr for result in asked.values())
    ]
    return Solution(
        "derivation",
        derivation.title,
        given=[say(f"{derivation.title}.", f"{in_chinese(derivation.title)}。"), *derivation.assumptions],
        shown=shown,
        tasks=[_task([(result, steps[ends[key] - 1]) for key, result in asked.items()])],
        steps=[
            Work(_reason(step), [step.continued_latex], is_given=Work(step.why, [step.latex]) in shown)
            for step in steps
        ],
        answers={
            key: Answer(None, result.case, rf"$\displaystyle {result.equation}$", result.equation, steps=ends[key])
            for key, result in asked.items()
        },
    )


def _reached_at(steps: Sequence[Step], result: Formula) -> int:
    same = [n for n, step in enumerate(steps, 1) if step.value == result.expr]
    named = [n for n, step in enumerate(steps, 1) if result.name is not None and step.subject == result.name]
    return (same or named or [len(steps)])[-1]


def _reason(step: Step) -> str:
    if not step.theorem:
        return step.why
    return say(f"{step.theorem} (cited). {step.why}", f"{in_chinese(step.theorem)}（引用）。{in_chinese(step.why)}")


def _task(results: Sequence[tuple[Formula, Step]]) -> str:
    parts = {}
    for result, step in results:
        if result.name is None:
            english, chinese = "the rule or condition that follows", "由此得到的规则或条件"
        else:
            name = f"${to_latex(result.name)}$"
            english, chinese = (name, name) if result.relation == "=" else (f"the bounds on {name}", f"{name} 的界")
        # A name that only the solution defines needs a word on what it is.
        is_gloss = not step.judge and step.subject == result.name and "$" not in step.why and len(step.why) < 40
        gloss = step.why if is_gloss else result.case
        english += f" ({gloss[:1].lower()}{gloss[1:].rstrip('.')})" * bool(gloss)
        parts[english] = chinese + f"（{in_chinese(gloss).rstrip('。')}）" * bool(gloss)
    return say(
        f"Derive, with a reason for each step: {'; '.join(parts)}.",
        f"推导下列各项，并说明每一步的依据：{'；'.join(parts.values())}。",
    )
