r"""The files of a check: those that were named, and those that they `\input`, with the macros that they share."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from os import PathLike
from pathlib import Path

from ..errors import InputError
from ..expr.nodes import Span
from ..latex.macros import Macro, definitions
from ..textfile import read_text
from .settings import Settings, settings_for
from .source import NOTE_SUFFIXES, without_comments

MAX_INPUT_DEPTH = 20
# Heads the reports that look like notes, so that they are not taken for any.
CHECK_REPORT = "A report of symbolic-pr check."
_INPUT = re.compile(r"\\(?P<command>input|include|usepackage|RequirePackage)\s*(?:\[[^\]]*\])?\{(?P<names>[^{}]*)\}")


@dataclass
class NoteFile:
    path: Path
    text: str
    # Those in force where it begins, and those that its own inputs define.
    macros: dict[str, Macro] = field(default_factory=dict)
    # The commands that name a file which is not there or is not followed.
    unfollowed: list[Span] = field(default_factory=list)
    is_included: bool = False
    settings: Settings = field(default_factory=Settings)


def note_files(paths: Iterable[str | PathLike[str]]) -> list[Path]:
    """The files that are named, and the notes in the folders that are."""
    return [path for named in paths for path in _note_files(Path(named))]


def _note_files(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    found = [p for p in sorted(path.rglob("*")) if p.suffix.lower() in NOTE_SUFFIXES and p.is_file()]
    visible = [p for p in found if not any(part.startswith(".") for part in p.relative_to(path).parts)]
    visible = [p for p in visible if not is_check_report(p)]
    if not visible:
        raise InputError(f"{path} holds no notes ({', '.join(sorted(NOTE_SUFFIXES))})")
    yield from visible


def is_check_report(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return CHECK_REPORT.encode() in file.read(200)
    except OSError:
        return False


def read_course(paths: Iterable[Path]) -> tuple[list[NoteFile], list[NoteFile]]:
    """The named files, and the further `.tex` files that they take in."""
    files = {path.resolve(): NoteFile(path, read_text(path)) for path in paths}
    named = list(files.values())
    for file in named:
        if file.path.suffix.lower() == ".tex":
            _follow(file, file.path.parent, files, {}, set(), 0)
    by_folder = cache(settings_for)
    for file in files.values():
        file.settings = by_folder(file.path.parent)
    return named, [file for file in list(files.values())[len(named) :] if file.path.suffix == ".tex"]


def _follow(
    file: NoteFile, root: Path, files: dict[Path, NoteFile], known: dict[str, Macro], seen: set[Path], depth: int
) -> None:
    """Reads in TeX's order, and leaves in `known` what is defined by the end of the file."""
    seen.add(file.path.resolve())
    text, is_followed = without_comments(file.text), bool(depth)
    file.macros = known | file.macros
    own = list(definitions(text))
    unfollowed = []
    for match in _INPUT.finditer(text):
        if any(defined.span.start <= match.start() < defined.span.end for defined in own):
            continue
        known |= {defined.name: defined.macro for defined in own if defined.span.start < match.start()}
        is_package = match["command"] in {"usepackage", "RequirePackage"}
        for name in match["names"].split(",") if is_package else [match["names"]]:
            path = _found(name.strip(), ".sty" if is_package else ".tex", (root, file.path.parent))
            if path is None or depth == MAX_INPUT_DEPTH:
                unfollowed += [Span(*match.span())] * (not is_package)
            elif (key := path.resolve()) not in seen:
                before = dict(known)
                if key not in files:
                    files[key] = NoteFile(path, read_text(path))
                _follow(files[key], root, files, known, seen, depth + 1)
                file.macros |= {name: macro for name, macro in known.items() if before.get(name) != macro}
    known |= {defined.name: defined.macro for defined in own}
    # A chapter's inputs are found from its main file, so what that finds is what counts.
    file.unfollowed = unfollowed if is_followed or not file.is_included else file.unfollowed
    file.is_included |= is_followed


def _found(name: str, suffix: str, folders: tuple[Path, ...]) -> Path | None:
    if not name or len(name) > 200 or "\0" in name:
        return None
    spelled = name if name.endswith((".tex", ".sty")) else name + suffix
    candidates = (folder / spelled for folder in folders)
    return next((path for path in candidates if path.is_file() and path.resolve().suffix in {".tex", ".sty"}), None)
