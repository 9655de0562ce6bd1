"""A derivation of the library as an exam question."""

from collections.abc import Mapping, Sequence

from ..catalog.entries import catalog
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
        if n < opening or step.subject not in {result.name for result in derivation.results.values()}
    ]
    return Solution(
        "derivation",
        derivation.title,
        given=[say(f"{derivation.title}.", f"{in_chinese(derivation.title)}。"), *derivation.assumptions],
        shown=shown,
        tasks=[_task(name, asked)],
        steps=[
            Work(_reason(step), [step.continued_latex], is_given=Work(step.why, [step.latex]) in shown)
            for step in steps
        ],
        answers={
            key: Answer(
                None,
                result.case,
                rf"$\displaystyle {result.equation}$",
                result.equation,
                steps=frozenset(range(ends[key])),
            )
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


def _task(name: str, asked: Mapping[str, Formula]) -> str:
    entries, english, chinese = {entry.key: entry for entry in catalog()}, [], []
    for n, (key, result) in enumerate(asked.items(), 1):
        symbol = f" ${to_latex(result.name)}$" if isinstance(result.name, Sym | Call) and result.relation == "=" else ""
        english.append(f"({n}) {entries[f'{name}.{key}'].title}{symbol and ','}{symbol}")
        chinese.append(f"（{n}）{entries[f'{name}.{key}'].chinese}{symbol}")
    return say(
        f"Derive, with a reason for each step: {'; '.join(english)}.",
        f"推导下列各项，并说明每一步的依据：{'；'.join(chinese)}。",
    )
