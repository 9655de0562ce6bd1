"""Checking on several cores. The results are those of one core."""

import multiprocessing
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from multiprocessing.connection import Connection

from ..delegate import CAN_FORK, ignore_interrupt, spare_line
from ..errors import InputError
from ..expr.nodes import Expr
from .check import Checker, Outcome, check_file
from .course import NoteFile
from .results import FileResult, Link, Side

# Below so many characters in all, starting another process costs more than it saves.
_WORTH_A_FORK, _WORTH_A_POOL = 4_000, 20_000


def check_each(files: Sequence[NoteFile], workers: int, *, keeps_formulas: bool) -> Iterator[FileResult]:
    """In the order of the files. Only a report needs the trees of the formulas."""
    if min(workers, len(files)) > 1 and sum(len(file.text) for file in files) > _WORTH_A_POOL:
        yield from _in_a_pool(files, min(workers, len(files), 61), keeps_formulas)
        return
    for file in files:
        is_shared = workers > 1 and len(file.text) > _WORTH_A_FORK and CAN_FORK
        yield _from_both_ends(file, keeps_formulas) if is_shared else check_file(file)


def _in_a_pool(files: Sequence[NoteFile], workers: int, keeps_formulas: bool) -> Iterator[FileResult]:
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

    pool = ProcessPoolExecutor(workers, initializer=ignore_interrupt)
    try:
        yield from pool.map(partial(_portable_result, keeps_formulas=keeps_formulas), files)
    except BrokenExecutor as error:
        raise InputError("a worker was ended, perhaps for lack of memory; try --jobs 1") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _from_both_ends(file: NoteFile, keeps_formulas: bool) -> FileResult:
    """A second process judges the sections backwards. This one goes forwards until they meet."""
    checker, context = Checker(file), multiprocessing.get_context("fork")
    inbox, outbox = context.Pipe(duplex=False)
    helper = context.Process(target=_judge_backwards, args=(checker, outbox, spare_line(), keeps_formulas), daemon=True)
    # None stands for a section that the helper has begun.
    arrived: dict[int, Outcome | None] = {}

    def judged_elsewhere(section: int) -> Outcome | None:
        with suppress(EOFError, OSError):
            while inbox.poll() or (section in arrived and arrived[section] is None):
                arrived.update(inbox.recv())
        return arrived.get(section)

    with inbox:
        with outbox:
            helper.start()
        try:
            return checker.run(judged_elsewhere)
        finally:
            helper.kill()
            helper.join()


def _judge_backwards(checker: Checker, outbox: Connection, take_line: Callable[[], None], keeps_formulas: bool) -> None:
    ignore_interrupt()
    take_line()
    for section in reversed(checker.separable_sections()[1:]):
        outbox.send({section: None})
        outcome = checker.judge(section)
        outbox.send({section: outcome._replace(links=_portable(outcome.links, keeps_formulas))})


def _portable_result(file: NoteFile, *, keeps_formulas: bool) -> FileResult:
    result = check_file(file)
    return replace(result, links=_portable(result.links, keeps_formulas))


def _portable(links: list[Link], keeps_formulas: bool) -> list[Link]:
    def settled(side: Side) -> Side:
        return Side(side.source, partial(_same, side.expr if keeps_formulas else None))

    return [replace(link, left=settled(link.left), right=link.right and settled(link.right)) for link in links]


def _same(expr: Expr | None) -> Expr | None:
    return expr
