"""Check the formulas in pattern recognition lectures, and derive them in closed form.

Each verb imports what it needs when it is called, so that importing the package is instant. Those that have
a deadline work in another process.
"""

from __future__ import annotations

from collections.abc import Mapping
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .errors import InputError
from .jupyter import Shown, Typeset

if TYPE_CHECKING:
    from .exam.marking import Marks
    from .notes.results import CheckResult
    from .notes.verify import Verification
    from .problems.solution import Solution
    from .proof.derivation import Derivation

__all__ = ["InputError", "check", "derive", "derive_each", "mark", "solve", "verify"]


def check(*paths: str | PathLike[str], text: str | None = None, suffix: str = ".md") -> CheckResult:
    """Judge every link in files or folders of notes, or in a `text`, which is read as a file with that suffix.

    Raises `InputError` if a file cannot be read.
    """
    from .notes.parallel import check_each
    from .notes.results import CheckResult
    from .notes.source.course import read_course, typed_notes
    from .notes.source.page import NOTE_SUFFIXES

    if text is not None:
        if paths or suffix.lower() not in NOTE_SUFFIXES:
            raise InputError(f"a text goes without paths, and its suffix is one of {', '.join(sorted(NOTE_SUFFIXES))}")
        return CheckResult(list(check_each([typed_notes(Path(f"text{suffix}"), text)], keeps_trees=True)))
    course = read_course(paths)
    if course.unreadable:
        raise InputError("\n".join(course.unreadable))
    return CheckResult(list(check_each(course.files, keeps_trees=True)))


def verify(claim: str, given: str = "") -> Verification:
    """Judge one LaTeX identity. `given` is prose with `$...$` that declares its symbols."""
    from .notes.parallel import verify_in_worker

    return verify_in_worker(claim, given)


def derive(name: str | PathLike[str] | None = None, *, formula: str | None = None, given: str = "") -> Derivation:
    """Run a derivation from the library or from a file, or work out a `formula` in LaTeX under what is `given`."""
    if formula is not None and name is None:
        from .notes.questions import answer_formula

        return answer_formula(formula, given)
    if name is None or formula is not None or given:
        raise InputError("pass either a name, or a formula with what is given")
    if len(found := derive_each(name)) > 1:
        raise InputError(f"{fspath(name)} holds {len(found)} derivations; `derive_each` gives them all")
    return found[0]


def derive_each(name: str | PathLike[str]) -> list[Derivation]:
    """The derivations in a `.py` file of your own, or one for each `= ?` of a file of notes."""
    if Path(name).suffix.lower() not in {"", ".py"}:
        from .notes.questions import answer_page

        return answer_page(Path(name))
    from .derivations import find

    found: list[Derivation] = find(fspath(name))
    return found


def solve(problem: str | PathLike[str] | Mapping[str, Any]) -> Solution:
    """Solve a problem file, or a dictionary with the same keys."""
    from .problems.solve import solve_problem
    from .workers import run

    return run(solve_problem, problem)


def mark(problem: str | PathLike[str] | Mapping[str, Any], answers: str | PathLike[str] | Mapping[str, Any]) -> Marks:
    """Mark answers to a problem. Each is a TOML file, or a dictionary with the same keys."""
    from .workers import run

    return run(_marked, problem, answers)


def _marked(
    problem: str | PathLike[str] | Mapping[str, Any], answers: str | PathLike[str] | Mapping[str, Any]
) -> Marks:
    from .exam.marking import Examiner

    examiner = Examiner(problem)
    return examiner.mark(answers) if isinstance(answers, Mapping) else examiner.mark_file(Path(answers))


def _as_markdown(result: Shown) -> str:
    from .report.markdown import shown

    return shown(result)


def _as_latex(formula: Any) -> str:
    from .latex.printer import to_latex

    return to_latex(formula)


Shown.as_markdown = _as_markdown
Typeset.as_latex = _as_latex
