"""The command that derives."""

import sys
from pathlib import Path

import click

from ..errors import InputError
from ..proof.words import Language
from .shared import force_option, format_option, language_option, output_option, show, with_progress, write_report


@click.command()
@click.argument("names", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Run the whole library.")
@click.option("--list", "list_only", is_flag=True, help="Name the derivations in the library.")
@output_option
@force_option
@format_option
@language_option
def derive(
    names: tuple[str, ...],
    everything: bool,
    list_only: bool,
    output: Path | None,
    force: bool,
    output_format: str,
    language: Language,
) -> None:
    """Derive results from a model, and judge every step.

    NAMES are from the library, or .py files of your own.
    """
    from ..derivations import LIBRARY, find
    from ..proof.step import WrongStep
    from ..report import data, files, messages, terminal

    if list_only:
        listed = [{"name": name, "summary": entry[-1]} for name, entry in LIBRARY.items()]
        return show(output_format, lambda: {"derivations": listed}, (f"{e['name']:20} {e['summary']}" for e in listed))
    if bool(names) == everything:
        raise InputError("name some derivations, or pass --all; --list shows them")
    if output:
        files.check_target(output, force=force)
    try:
        results, all_hold = [], True
        for name in with_progress(list(dict.fromkeys(names or LIBRARY)), "Deriving"):
            results += (found := find(name))
            all_hold &= all(derivation.holds for derivation in found)
    except WrongStep as error:
        click.echo(f"{error.place or 'symbolic-pr'}: {messages.as_text(str(error))}", err=True)
        sys.exit(1)
    lines = [] if output else terminal.derivation_lines(results, language)
    show(output_format, lambda: data.derivations_data(results, language), lines)
    write_report(output, lambda form: form.derivations_report(results, language))
    sys.exit(int(not all_hold))
