"""The commands that derive, solve, set and mark."""

from pathlib import Path
from typing import Annotated

import typer

from ..errors import InputError
from ..proof.words import Language
from .shared import Format, FormatOption, LanguageOption, OutputOption, show, with_progress, write_report


def derive(
    names: Annotated[list[str] | None, typer.Argument(help="Names from the library, or .py files of your own.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Run the whole library.")] = False,
    list_only: Annotated[bool, typer.Option("--list", help="Name the derivations in the library.")] = False,
    output: OutputOption = None,
    output_format: FormatOption = Format.TEXT,
    language: LanguageOption = Language.ENGLISH,
) -> None:
    """Derive results from a model, and judge every step."""
    from ..derivations import LIBRARY, find
    from ..proof.step import WrongStep
    from ..report import data, files, messages, terminal

    if list_only:
        listed = [{"name": name, "summary": entry[-1]} for name, entry in LIBRARY.items()]
        return show(output_format, lambda: {"derivations": listed}, (f"{e['name']:20} {e['summary']}" for e in listed))
    if bool(names) == everything:
        raise InputError("name some derivations, or pass --all; --list shows them")
    if output:
        files.check_target(output)
    try:
        results, all_hold = [], True
        for name in with_progress(list(dict.fromkeys(names or LIBRARY)), "Deriving"):
            results += (found := find(name))
            all_hold &= all(derivation.holds for derivation in found)
    except WrongStep as error:
        typer.echo(f"{error.place or 'symbolic-pr'}: {messages.as_text(str(error))}", err=True)
        raise typer.Exit(1) from error
    lines = [] if output else terminal.derivation_lines(results, language)
    show(output_format, lambda: data.derivations_data(results, language), lines)
    write_report(output, lambda form: form.derivations_report(results, language))
    raise typer.Exit(int(not all_hold))


def solve(
    problems: Annotated[list[Path], typer.Argument(help="Problem files. Several make one document.")],
    output: OutputOption = None,
    output_format: FormatOption = Format.TEXT,
    language: LanguageOption = Language.ENGLISH,
) -> None:
    """Write the worked solution of a problem."""
    from ..problems.solve import solve_problem
    from ..report import files, solutions

    if output:
        files.check_target(output, problems)
    results = [solve_problem(path) for path in problems]
    lines = [] if output else solutions.lines(results, language)
    show(output_format, lambda: solutions.data(results, language), lines)
    write_report(output, lambda form: form.solutions_report(results, language))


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
    from ..exam.class_list import Student, read_class
    from ..exam.marking import Examiner
    from ..report import files, marks

    if output:
        files.check_target(output, [problem, answers], also=[".csv"])
    examiner, is_class = Examiner(problem), answers.suffix.lower() != ".toml"
    if is_class:
        students = read_class(answers, examiner)
        sheets = [examiner.mark(student.answers, student.name) for student in with_progress(students, "Marking")]
    else:
        students, sheets = [Student({"file": answers.name}, {})], [examiner.mark_file(answers)]
    show(
        output_format,
        lambda: marks.class_data(students, sheets, language) if is_class else marks.data(sheets[0], language),
        [] if output else marks.lines(sheets, language),
    )
    if output and output.suffix.lower() == ".csv":
        files.write_whole(output, marks.table(students, sheets, language).encode())
        typer.echo(f"wrote {output}", err=True)
    else:
        write_report(output, lambda form: form.marks_report(sheets, language))
    raise typer.Exit(int(not all(sheet.are_correct for sheet in sheets)))


def exam(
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
    from ..report.exam_folder import write_exam

    written = write_exam(file, output, variants, seed, language, pdf=pdf, force=force, progress=with_progress)
    summary = f"wrote {variants} variant{'s' * (variants != 1)} to {output}"
    show(output_format, lambda: {"files": list(map(str, written))}, [summary])


def new(kind: Annotated[str, typer.Argument(help="The kind of problem, such as bayes or pca.")]) -> None:
    """Print a commented problem file to start from."""
    from importlib.resources import files

    starters = {file.name.removesuffix(".toml"): file for file in files("symbolic_pr.starters").iterdir()}
    kinds = sorted(name for name, file in starters.items() if file.name.endswith(".toml"))
    if kind.lower() not in kinds:
        raise InputError(f"there is no kind {kind!r}; the kinds are {', '.join(kinds)}")
    typer.echo(starters[kind.lower()].read_text(encoding="utf-8"), nl=False)
