r"""The files of a check: those that were named, and those that they `\input`, with the macros that they share."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache, partial
from importlib.util import find_spec
from os import PathLike
from pathlib import Path

from ...errors import InputError
from ...expr.nodes import Span
from ...latex.macros import Macro
from ...textfile import MAX_FILE_BYTES, read_text
from ..settings import Settings, settings_for
from .definitions import all_definitions
from .notebook import Origin, read_notebook
from .page import MARKDOWN_SUFFIXES, NOTE_SUFFIXES, Source
from .tex import without_comments

MAX_INPUT_DEPTH = 20
_OFFICE_SUFFIXES = {".docx", ".pptx"}
# Heads the reports that look like notes, so that they are not taken for any.
CHECK_REPORT = "A report of symbolic-pr check."
MAX_BYTES_WITH_PLOTS = 300_000_000
_PLOT = re.compile(r";base64,[\w+/=]*+")
_INPUT = re.compile(
    r"\\(?P<command>input|include|subfile|usepackage|RequirePackage|documentclass|LoadClass)\s*(?:\[[^\]]*\])?\s*"
    r"\{(?P<names>[^{}]*)\}|\\(?:sub)?import\*?\s*\{(?P<folder>[^{}]*)\}\s*\{(?P<imported>[^{}]*)\}"
    r"|\\input +(?P<bare>[\w./-]+)"
)
# These name files that are usually TeX's own, and so are not missed.
_LIBRARIES = {"usepackage": ".sty", "RequirePackage": ".sty", "documentclass": ".cls", "LoadClass": ".cls"}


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
    # Of the lines of a text that was converted from an Office file.
    origins: list[Origin] = field(default_factory=list)


def source_of(file: NoteFile) -> Source:
    suffix = file.path.suffix.lower()
    text, origins = read_notebook(file.text, str(file.path)) if suffix == ".ipynb" else (file.text, file.origins)
    return Source(text, suffix, file.settings.macros | file.macros, origins)


@dataclass
class Course:
    """`files` are to be checked: those named, then those included. `unreadable` says why others are not."""

    files: list[NoteFile]
    unreadable: list[str]
    # Every file that was opened or named, with those of macros and settings.
    paths: set[Path]


def note_files(named: str | PathLike[str]) -> list[Path]:
    """The file that is named, or the notes in the folder that is."""
    if not (path := Path(named)).is_dir():
        return [path]
    suffixes = NOTE_SUFFIXES | _OFFICE_SUFFIXES
    found = [p for p in sorted(path.rglob("*")) if p.suffix.lower() in suffixes and p.is_file()]
    # Office marks a file as open with another whose name begins with ~$.
    visible = [p for p in found if not any(part.startswith((".", "~$")) for part in p.relative_to(path).parts)]
    if not (notes := [p for p in visible if not is_check_report(p)]):
        raise InputError(f"{path} holds no notes ({', '.join(sorted(suffixes))})")
    # Without the extra, a handout beside the notes does not fail their check.
    return notes if find_spec("pypandoc") else [p for p in notes if p.suffix.lower() in NOTE_SUFFIXES] or notes


def is_check_report(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return CHECK_REPORT.encode() in file.read(200)
    except OSError:
        return False


def read_course(named: Iterable[str | PathLike[str]], unsaved: Mapping[Path, str] | None = None) -> Course:
    """Files and folders, with the `unsaved` texts in place of theirs. One that cannot be read stops no other."""
    reader = _Reader(unsaved or {})
    for name in named:
        with reader.noting_failure():
            for path in note_files(name):
                reader.file_at(path)
    first = list(reader.files.values())
    for file in first:
        if file.path.suffix.lower() == ".tex":
            reader.follow(file, file.path.parent, {}, set(), 0)
    to_check, by_folder = [], cache(partial(settings_for, read=reader.paths))
    for number, file in enumerate(reader.files.values()):
        with reader.noting_failure():
            file.settings = by_folder(file.path.parent)
            # An included file of macros is not expected to have formulas.
            if number < len(first) or (file.path.suffix == ".tex" and source_of(file).formulas):
                to_check.append(file)
    return Course(to_check, list(dict.fromkeys(reader.unreadable)), reader.paths)


def _read_notes(path: Path) -> NoteFile:
    if path.suffix.lower() in _OFFICE_SUFFIXES:
        from .office import read_office

        text, origins = read_office(path)
        return replace(typed_notes(path, text), origins=origins)
    limit = MAX_BYTES_WITH_PLOTS if path.suffix.lower() in MARKDOWN_SUFFIXES else MAX_FILE_BYTES
    return typed_notes(path, read_text(path, limit))


def typed_notes(path: Path, saved: str) -> NoteFile:
    """A text as if that file held it. Plots do not count toward the limit."""
    text = read_notebook(saved, str(path))[0] if path.suffix.lower() == ".ipynb" else saved
    if len(_PLOT.sub("", text).encode(errors="replace")) > MAX_FILE_BYTES:
        raise InputError(f"cannot read {path}: its text is larger than {MAX_FILE_BYTES // 10**6} MB")
    return NoteFile(path, re.sub(r"\r\n?", "\n", saved))


class _Reader:
    def __init__(self, unsaved: Mapping[Path, str]) -> None:
        self.unsaved = {os.path.realpath(path): text for path, text in unsaved.items()}
        self.files: dict[Path, NoteFile] = {}
        self.unreadable: list[str] = []
        self.paths: set[Path] = set()

    @contextmanager
    def noting_failure(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.unreadable.append(str(error))
        except OSError as error:
            self.unreadable.append(f"cannot read {error.filename}: {error.strerror}")

    def file_at(self, path: Path) -> NoteFile | None:
        self.paths.add(path)
        if (key := Path(os.path.realpath(path))) not in self.files:
            with self.noting_failure():
                text = self.unsaved.get(str(key))
                self.files[key] = _read_notes(path) if text is None else typed_notes(path, text)
        return self.files.get(key)

    def follow(self, file: NoteFile, root: Path, known: dict[str, Macro], seen: set[Path], depth: int) -> None:
        """Reads in TeX's order, and leaves in `known` what is defined by the end of the file."""
        seen.add(file.path.resolve())
        text, is_followed = without_comments(file.text), bool(depth)
        file.macros = known | file.macros
        own = all_definitions(text)
        unfollowed = []
        for match in _INPUT.finditer(text):
            if any(defined.span.start <= match.start() < defined.span.end for defined in own):
                continue
            known |= {defined.name: defined.macro for defined in own if defined.span.start < match.start()}
            suffix = _LIBRARIES.get(match["command"], ".tex")
            names = match["names"] or match["bare"] or f"{match['folder'] or '.'}/{match['imported'] or ''}"
            for name in [names] if suffix == ".tex" else names.split(","):
                path = _found(name.strip(), suffix, (root, file.path.parent))
                if path is None or depth == MAX_INPUT_DEPTH:
                    if suffix == ".tex":
                        unfollowed.append(Span(*match.span()))
                elif path.resolve() not in seen and (included := self.file_at(path)):
                    before = dict(known)
                    self.follow(included, root, known, seen, depth + 1)
                    file.macros |= {name: macro for name, macro in known.items() if before.get(name) != macro}
        known |= {defined.name: defined.macro for defined in own}
        # A chapter's inputs are found from its main file, so what that finds is what counts.
        file.unfollowed = unfollowed if is_followed or not file.is_included else file.unfollowed
        file.is_included |= is_followed


def _found(name: str, suffix: str, folders: tuple[Path, ...]) -> Path | None:
    if not name or len(name) > 200 or "\0" in name:
        return None
    suffixes = (".tex", ".sty", ".cls")
    candidates = (folder / (name if name.endswith(suffixes) else name + suffix) for folder in folders)
    return next((path for path in candidates if path.is_file() and path.resolve().suffix in suffixes), None)
