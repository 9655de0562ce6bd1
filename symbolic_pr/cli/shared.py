"""The options and the output that the commands share."""

import json
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from types import ModuleType
from typing import TypeVar

import click
from click.decorators import FC

from ..proof.words import Language

Item = TypeVar("Item")
PATH = click.Path(path_type=Path, readable=False)


def choice(name: str, key: str, words: Sequence[str], help: str, default: str | None = None) -> Callable[[FC], FC]:
    return click.option(name, key, type=click.Choice(words, case_sensitive=False), default=default, help=help)


format_option = choice("--format", "output_format", ["text", "json"], "What to print.", "text")
output_option = click.option("--output", "-o", type=PATH, help="Write a report: .tex, .pdf, .md or .html.")
force_option = click.option("--force", is_flag=True, help="Let -o replace a file that symbolic-pr did not write.")
language_option = click.option(
    "--lang",
    "language",
    type=click.Choice([language.value for language in Language], case_sensitive=False),
    default=Language.ENGLISH.value,
    callback=lambda _context, _option, word: Language(word),
    help="Of the messages and the report.",
)


def with_progress(items: Iterable[Item], description: str, count: int | None = None) -> Iterable[Item]:
    if not sys.stderr.isatty():
        return items
    from rich.console import Console
    from rich.progress import track

    # Refreshing by itself, the bar would have a thread, and workers are forked meanwhile.
    return track(items, description, count, auto_refresh=False, console=Console(stderr=True), transient=True)


def write_report(output: Path | None, report: Callable[[ModuleType], str]) -> None:
    if output:
        from ..report import files

        files.write_report(output, report)
        click.echo(f"wrote {output}", err=True)


def show(output_format: str, data: Callable[[], object], lines: Iterable[str]) -> None:
    for line in [json.dumps(data(), indent=2)] if output_format == "json" else lines:
        click.echo(line)
