"""The options and the output that the commands share."""

import json
import sys
from collections.abc import Callable, Iterable
from enum import StrEnum
from pathlib import Path
from types import ModuleType
from typing import Annotated, TypeVar

import typer

from ..proof.words import Language


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"


Item = TypeVar("Item")
FormatOption = Annotated[Format, typer.Option("--format", help="What to print.", case_sensitive=False)]
LanguageOption = Annotated[Language, typer.Option("--lang", help="Of the report.", case_sensitive=False)]
OutputOption = Annotated[Path | None, typer.Option("--output", "-o", help="Write a report: .tex, .pdf, .md or .html.")]


def with_progress(items: Iterable[Item], description: str, count: int | None = None) -> Iterable[Item]:
    if not sys.stderr.isatty():
        return items
    from rich.console import Console
    from rich.progress import track

    return track(items, description=description, total=count, console=Console(stderr=True), transient=True)


def write_report(output: Path | None, report: Callable[[ModuleType], str]) -> None:
    if output:
        from ..report import files

        files.write_report(output, report)
        typer.echo(f"wrote {output}", err=True)


def show(output_format: Format, data: Callable[[], object], lines: Iterable[str]) -> None:
    for line in [json.dumps(data(), indent=2)] if output_format is Format.JSON else lines:
        typer.echo(line)
