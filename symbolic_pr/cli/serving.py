"""The command that serves an editor."""

import os
import signal

import click

from .. import workers
from ..proof.words import Language
from .shared import language_option


@click.command()
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False, help="Some editors always pass it.")
@language_option
def lsp(language: Language) -> None:
    """Check as you type: a language server on standard input and output."""
    from ..editor.server import server

    server.language = language
    workers.allow_forks(False)
    # An editor starts this in any folder that it opens, and a worker must import nothing from there.
    os.environ["PYTHONSAFEPATH"] = "1"
    # It writes no file, and unwinding would wait for the thread that reads the editor.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)
    server.start_io()
