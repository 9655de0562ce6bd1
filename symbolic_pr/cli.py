"""The command line. Each command imports what it needs, so that --help is instant."""

import gc
import json
import sys
from collections.abc import Callable, Iterable
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from .errors import InputError
from .proof.words import Language

app = typer.Typer(
    help="Check the formulas in pattern recognition lectures, derive them, and solve exam problems.",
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


FormatOption = Annotated[Format, typer.Option("--format", help="What to print.", case_sensitive=False)]
LanguageOption = Annotated[Language, typer.Option("--lang", help="Of the report.", case_sensitive=False)]
OutputOption = Annotated[Path | None, typer.Option("--output", "-o", help="Write a report: .tex, .pdf or .md.")]


@app.command()
def check(
    paths: Annotated[list[Path], typer.Argument(help="Files or folders of notes: Markdown, plain text or TeX.")],
    output: OutputOption = None,
    output_format: FormatOption = Format.TEXT,
    show: Annotated[Shown | None, typer.Option(help="List these links, each with its reason.")] = None,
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
    if output:
        from .report import markdown, tex

        _write_report(output, tex=lambda: tex.check_report(result), markdown=lambda: markdown.check_report(result))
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
    from .report import data, files, markdown, messages, terminal, tex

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
        for name in _with_progress(list(dict.fromkeys(names or LIBRARY))):
            results += (found := find(name))
            all_hold &= all(derivation.holds for derivation in found)
    except WrongStep as error:
        typer.echo(f"{error.place or 'symbolic-pr'}: {messages.as_text(str(error))}", err=True)
        raise typer.Exit(1) from error
    lines = [] if output else terminal.derivation_lines(results, language)
    _print(output_format, lambda: data.derivations_data(results, language), lines)
    if output:
        _write_report(
            output,
            tex=lambda: tex.derivations_report(results, language),
            markdown=lambda: markdown.derivations_report(results, language),
        )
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
    if output:
        from .report import tex

        _write_report(
            output,
            tex=lambda: tex.solutions_report(results, language),
            markdown=lambda: solutions.markdown(results, language),
        )


@app.command()
def new(kind: Annotated[str, typer.Argument(help="The kind of problem, such as bayes or pca.")]) -> None:
    """Print a commented problem file to start from."""
    from importlib.resources import files

    starters = {file.name.removesuffix(".toml"): file for file in files("symbolic_pr.starters").iterdir()}
    kinds = sorted(name for name, file in starters.items() if file.name.endswith(".toml"))
    if kind.lower() not in kinds:
        raise InputError(f"there is no kind {kind!r}; the kinds are {', '.join(kinds)}")
    typer.echo(starters[kind.lower()].read_text(encoding="utf-8"), nl=False)


def _with_progress(names: list[str]) -> Iterable[str]:
    if len(names) < 2 or not sys.stderr.isatty():
        return names
    from rich.console import Console
    from rich.progress import track

    return track(names, description="Deriving", console=Console(stderr=True), transient=True)


def _write_report(output: Path, *, tex: Callable[[], str], markdown: Callable[[], str]) -> None:
    from .report.files import write_report

    write_report(output, tex=tex, markdown=markdown)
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
