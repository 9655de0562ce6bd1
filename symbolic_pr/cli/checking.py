"""The commands that judge formulas."""

import gc
import os
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import InputError
from ..proof.words import Language
from .shared import Format, FormatOption, LanguageOption, OutputOption, show, with_progress, write_report

if TYPE_CHECKING:
    from ..notes.results import CheckResult


class CheckFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    GITHUB = "github"
    SARIF = "sarif"


class Shown(StrEnum):
    UNCHECKED = "unchecked"
    ALL = "all"


def check(
    paths: Annotated[list[Path], typer.Argument(help="Files or folders of notes: Markdown, TeX, notebooks or text.")],
    output: OutputOption = None,
    output_format: Annotated[
        CheckFormat, typer.Option("--format", help="What to print.", case_sensitive=False)
    ] = CheckFormat.TEXT,
    shown: Annotated[Shown | None, typer.Option("--show", help="List these links, each with its reason.")] = None,
    diff: Annotated[bool, typer.Option("--diff", help="Print the verified fixes as a patch.")] = False,
    watch: Annotated[bool, typer.Option("--watch", help="Check again at every save, until Ctrl-C.")] = False,
    jobs: Annotated[int | None, typer.Option(min=1, help="Files at once. By default, one for each core.")] = None,
    language: LanguageOption = Language.ENGLISH,
) -> None:
    """Find wrong formulas in lecture notes."""
    if diff and (output_format is not CheckFormat.TEXT or shown):
        raise InputError("--diff prints a patch and nothing else, so it goes without --format and --show")
    run = _Run(paths, output, output_format, shown, diff, jobs or os.cpu_count() or 1, language)
    raise typer.Exit(_watch(run) if watch else int(run.has_errors(set())))


@dataclass(frozen=True)
class _Run:
    paths: list[Path]
    output: Path | None
    output_format: CheckFormat
    shown: Shown | None
    diff: bool
    jobs: int
    language: Language

    def has_errors(self, read: set[Path]) -> bool:
        """Checks and prints. Every file that is read is added to `read`."""
        from ..notes.check import files_to_check
        from ..notes.course import note_files, read_course
        from ..notes.parallel import check_each
        from ..notes.results import CheckResult

        named, included = read_course(note_files(self.paths))
        read.update(path for file in (*named, *included) for path in (file.path, *file.settings.files))
        if self.output:
            from ..report.files import check_target

            check_target(self.output, read)
        files = files_to_check(named, included)
        results = check_each(files, self.jobs, keeps_formulas=bool(self.output))
        result = CheckResult(list(with_progress(results, "Checking", len(files)) if len(files) > 1 else results))
        self._print_patch(result) if self.diff else self._print(result)
        write_report(self.output, lambda form: form.check_report(result, self.language))
        return result.has_errors

    def _print(self, result: "CheckResult") -> None:
        from ..proof.verdict import Verdict
        from ..report import data, terminal

        if self.output_format in {CheckFormat.TEXT, CheckFormat.JSON}:
            listed = {None: [], Shown.UNCHECKED: [Verdict.UNCHECKED], Shown.ALL: list(Verdict)}[self.shown]
            return show(
                Format(self.output_format), lambda: data.check_data(result), terminal.check_lines(result, listed)
            )
        from ..report import annotations

        form = Format.JSON if self.output_format is CheckFormat.SARIF else Format.TEXT
        return show(form, lambda: annotations.sarif(result), annotations.github_lines(result))

    def _print_patch(self, result: "CheckResult") -> None:
        from ..report.patch import patch

        patches = [patch(file) for file in result.files]
        sys.stdout.buffer.write(b"".join(text for text, _ in patches))
        sys.stdout.buffer.flush()
        by_hand = sum(f.severity == "error" and not f.fix for f in result.findings) + sum(left for _, left in patches)
        typer.echo(result.summary + f"\n{by_hand} of the errors must be mended by hand" * bool(by_hand), err=True)


def _watch(run: _Run) -> int:
    """The exit status is that of the last check."""
    from ..notes.watch import saves

    read: set[Path] = set()
    status = None
    with suppress(KeyboardInterrupt):
        for _ in saves(run.paths, read):
            try:
                status = int(run.has_errors(read))
            except InputError as error:
                if status is None:
                    raise
                typer.echo(f"symbolic-pr: {error}", err=True)
                status = 2
            typer.echo(f"{time.strftime('%H:%M:%S')} waiting for a change; Ctrl-C ends\n", err=True)
            # Collection is rare in this process, and a long session must not grow.
            gc.collect()
    return 2 if status is None else status


def verify(
    claim: Annotated[str, typer.Argument(help="An identity in LaTeX, such as '(AB)^T = B^T A^T'.")],
    given: Annotated[str, typer.Option(help="Prose that declares the symbols, such as '$A$ is symmetric'.")] = "",
    output_format: FormatOption = Format.TEXT,
) -> None:
    """Judge one identity."""
    from ..notes.verify import verify_claim
    from ..report import data, terminal

    result = verify_claim(claim, given)
    show(output_format, lambda: data.verification_data(result), terminal.verification_lines(result))
    raise typer.Exit(int(not result.verdict.holds))
