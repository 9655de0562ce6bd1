"""The command line. Each command imports what it needs, so that --help is instant."""

import gc
import json
import sys
from collections.abc import Callable, Iterable
from enum import StrEnum
from pathlib import Path
from types import ModuleType
from typing import Annotated, TypeVar

import typer

from .errors import InputError
from .proof.words import Language

app = typer.Typer(
    help="Check the formulas in pattern recognition lectures, derive them, and set and mark exams.",
    epilog="Exit status: 0 nothing wrong, 1 an error found or a claim not upheld, 2 could not run.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"


class Shown(StrEnum):
    UNCHECKED = "unchecked"
    ALL = "all"


Item = TypeVar("Item")
FormatOption = Annotated[Format, typer.Option("--format", help="What to print.", case_sensitive=False)]
LanguageOption = Annotated[Language, typer.Option("--lang", help="Of the report.", case_sensitive=False)]
OutputOption = Annotated[Path | None, typer.Option("--output", "-o", help="Write a report: .tex, .pdf, .md or .html.")]


@app.command()
def check(
    paths: Annotated[list[Path], typer.Argument(help="Files or folders of notes: Markdown, plain text or TeX.")],
    output: OutputOption = None,
    output_format: FormatOption = Format.TEXT,
    show: Annotated[Shown | None, typer.Option(help="List these links, each with its reason.")] = None,
    language: LanguageOption = Language.ENGLISH,
) -> None:
    """Find wrong formulas in lecture notes."""
    from .notes.check import check_course
    from .notes.course import note_files, read_course
    from .proof.verdict import Verdict
    from .report import data, files, terminal

    named, included = read_course(note_files(paths))
    if output:
        files.check_target(output, [path for file in (*named, *included) for path in (file.path, *file.settings.files)])
    result = check_course(named, included)
    shown = {None: [], Shown.UNCHECKED: [Verdict.UNCHECKED], Shown.ALL: list(Verdict)}[show]
    _print(output_format, lambda: data.check_data(result), terminal.check_lines(result, shown))
    _write_report(output, lambda form: form.check_report(result, language))
    raise typer.Exit(int(result.has_errors))


# A claim may begin with a minus sign.
@app.command(context_settings={"ignore_unknown_options": True})
def verify(
    claim: Annotated[str, typer.Argument(help="An identity in LaTeX, such as '(AB)^T = B^T A^T'.")],
    given: Annotated[str, typer.Option(help="Prose that declares the symbols, such as '$A$ is symmetric'.")] = "",
    output_format: FormatOption = Format.TEXT,
) -> None:
    """Judge one identity."""
    from .notes.verify import verify_claim
    from .report import data, terminal

    result = verify_claim(claim, given)
    _print(output_format, lambda: data.verification_data(result), terminal.verification_lines(result))
    raise typer.Exit(int(not result.verdict.holds))


@app.command("derive")
def run_derivations(
    names: Annotated[list[str] | None, typer.Argument(help="Names from the library, or .py files of your own.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Run the whole library.")] = False,
    list_only: Annotated[bool, typer.Option("--list", help="Name the derivations in the library.")] = False,
    output: OutputOption = None,
    output_format: FormatOption = Format.TEXT,
    language: LanguageOption = Language.ENGLISH,
) -> None:
    """Derive results from a model, and judge every step."""
    from .derivations import LIBRARY, find
    from .proof.step import WrongStep
    from .report import data, files, messages, terminal

    if list_only:
        listed = [{"name": name, "summary": entry[-1]} for name, entry in LIBRARY.items()]
        return _print(
            output_format, lambda: {"derivations": listed}, (f"{e['name']:20} {e['summary']}" for e in listed)
        )
    if bool(names) == everything:
        raise InputError("name some derivations, or pass --all; --list shows them")
    if output:
        files.check_target(output)
    try:
        results, all_hold = [], True
        for name in _with_progress(list(dict.fromkeys(names or LIBRARY)), "Deriving"):
            results += (found := find(name))
            all_hold &= all(derivation.holds for derivation in found)
    except WrongStep as error:
        typer.echo(f"{error.place or 'symbolic-pr'}: {messages.as_text(str(error))}", err=True)
        raise typer.Exit(1) from error
    lines = [] if output else terminal.derivation_lines(results, language)
    _print(output_format, lambda: data.derivations_data(results, language), lines)
    _write_report(output, lambda form: form.derivations_report(results, language))
    raise typer.Exit(int(not all_hold))


@app.command()
def solve(
    problems: Annotated[list[Path], typer.Argument(help="Problem files. Several make one document.")],
    output: OutputOption = None,
    output_format: FormatOption = Format.TEXT,
    language: LanguageOption = Language.ENGLISH,
) -> None:
    """Write the worked solution of a problem."""
    from .problems.solve import solve_problem
    from .report import files, solutions

    if output:
        files.check_target(output, problems)
    results = [solve_problem(path) for path in problems]
    lines = [] if output else solutions.lines(results, language)
    _print(output_format, lambda: solutions.data(results, language), lines)
    _write_report(output, lambda form: form.solutions_report(results, language))


@app.command()
def mark(
    problem: Annotated[Path, typer.Argument(help="A problem file.")],
    answers: Annotated[Path, typer.Argument(help="One student's answers (.toml), or a whole class's (.csv).")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write the marks: .csv, .tex, .pdf, .md or .html.")
    ] = None,
    output_format: FormatOption = Format.TEXT,
    language: LanguageOption = Language.ENGLISH,
) -> None:
    """Mark answers, or last year's key."""
    from .exam.class_list import Student, read_class
    from .exam.marking import Examiner
    from .report import files, marks

    if output:
        files.check_target(output, [problem, answers], also=[".csv"])
    examiner, is_class = Examiner(problem), answers.suffix.lower() != ".toml"
    if is_class:
        students = read_class(answers, examiner)
        sheets = [examiner.mark(student.answers, student.name) for student in _with_progress(students, "Marking")]
    else:
        students, sheets = [Student({"file": answers.name}, {})], [examiner.mark_file(answers)]
    _print(
        output_format,
        lambda: marks.class_data(students, sheets, language) if is_class else marks.data(sheets[0], language),
        [] if output else marks.lines(sheets, language),
    )
    if output and output.suffix.lower() == ".csv":
        files.write_whole(output, marks.table(students, sheets, language).encode())
        typer.echo(f"wrote {output}", err=True)
    else:
        _write_report(output, lambda form: form.marks_report(sheets, language))
    raise typer.Exit(int(not all(sheet.are_correct for sheet in sheets)))


@app.command("exam")
def set_exam(
    file: Annotated[Path, typer.Argument(help="An exam file.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to make.")],
    variants: Annotated[int, typer.Option(help="How many different papers.")] = 1,
    seed: Annotated[int, typer.Option(help="The same seed gives the same papers.")] = 0,
    language: LanguageOption = Language.ENGLISH,
    pdf: Annotated[bool, typer.Option("--pdf", help="Compile every paper and its solutions.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Replace the files of an earlier run.")] = False,
    output_format: FormatOption = Format.TEXT,
) -> None:
    """Write papers, solutions with a marking scheme, and a Moodle quiz."""
    from .report.exam_folder import write_exam

    written = write_exam(file, output, variants, seed, language, pdf=pdf, force=force, progress=_with_progress)
    summary = f"wrote {variants} variant{'s' * (variants != 1)} to {output}"
    _print(output_format, lambda: {"files": list(map(str, written))}, [summary])


@app.command()
def new(kind: Annotated[str, typer.Argument(help="The kind of problem, such as bayes or pca.")]) -> None:
    """Print a commented problem file to start from."""
    from importlib.resources import files

    starters = {file.name.removesuffix(".toml"): file for file in files("symbolic_pr.starters").iterdir()}
    kinds = sorted(name for name, file in starters.items() if file.name.endswith(".toml"))
    if kind.lower() not in kinds:
        raise InputError(f"there is no kind {kind!r}; the kinds are {', '.join(kinds)}")
    typer.echo(starters[kind.lower()].read_text(encoding="utf-8"), nl=False)


def _with_progress(items: Iterable[Item], description: str, count: int | None = None) -> Iterable[Item]:
    if not sys.stderr.isatty():
        return items
    from rich.console import Console
    from rich.progress import track

    return track(items, description=description, total=count, console=Console(stderr=True), transient=True)


def _write_report(output: Path | None, report: Callable[[ModuleType], str]) -> None:
    from .report.files import write_report

    if output:
        write_report(output, report)
        typer.echo(f"wrote {output}", err=True)


def _print(output_format: Format, data: Callable[[], object], lines: Iterable[str]) -> None:
    for line in [json.dumps(data(), indent=2)] if output_format is Format.JSON else lines:
        typer.echo(line)


def main() -> None:
    # A console that lacks Greek or Chinese shows escapes, and does not stop the run.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    # Trees hold no cycles, and frequent collection costs a tenth of a run.
    gc.set_threshold(1_000_000)
    try:
        app()
    except InputError as error:
        typer.echo(f"symbolic-pr: {error}", err=True)
        sys.exit(2)
    finally:
        gc.freeze()
