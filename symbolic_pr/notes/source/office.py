"""The reader of Word and PowerPoint: plain text with TeX's delimiters, and the paragraph or slide of each line."""

import posixpath
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, fromstring
from zipfile import BadZipFile, ZipFile

from ...errors import InputError
from ...textfile import read_bytes
from .draft import MATHTYPE, PICTURE, UNCONVERTED
from .equations import as_latex, local_name
from .notebook import Origin

MAX_PACKED_BYTES, MAX_UNPACKED_BYTES = 300_000_000, 50_000_000
# A copy for older programs, text that was deleted or moved with changes tracked, and settings.
_NOT_SHOWN = {"Fallback", "del", "moveFrom", "pPr", "rPr", "instrText"}


@dataclass
class _Paragraph:
    number: int
    level: int = 0
    # Words, and equations with whether each is displayed.
    pieces: list[str | tuple[Element, bool]] = field(default_factory=list)


def read_office(path: Path) -> tuple[str, list[Origin]]:
    try:
        package = _Package(path)
        paragraphs = list(_of_word(package) if path.suffix.lower() == ".docx" else _of_slides(package))
    except (BadZipFile, ParseError, LookupError, ValueError, RuntimeError, EOFError, zlib.error) as error:
        raise InputError(
            f"cannot read {path}: it is damaged, has a password, or is not a {path.suffix} file"
        ) from error
    equations = [piece[0] for paragraph in paragraphs for piece in paragraph.pieces if isinstance(piece, tuple)]
    converted = iter(as_latex(equations, path))
    rows = [(row, paragraph.number) for paragraph in paragraphs for row in _rows(paragraph, converted)]
    return "\n".join(row for row, _ in rows), [Origin(number, None) for _, number in rows] or [Origin(1, None)]


def _rows(paragraph: _Paragraph, converted: Iterator[str | None]) -> list[str]:
    """Ends with an empty row. An author who has no equation in a paragraph may have typed LaTeX there."""
    has_equations = any(isinstance(piece, tuple) for piece in paragraph.pieces)
    markup = r"[`$\\]|<!--|~~|^%" if has_equations else r"`|<!--|~~|^%"
    text = "#" * paragraph.level + " " if paragraph.level else ""
    for piece in paragraph.pieces:
        if isinstance(piece, str):
            text += re.sub(markup, " ", re.sub(r"\s", " ", piece))
        elif (latex := next(converted)) is None:
            text += UNCONVERTED
        elif latex:
            text += f"\n\\[{latex}\\]\n" if piece[1] else f"\\({latex}\\)"
    rows = [row.strip() for row in text.split("\n") if row.strip()]
    return [*rows, ""] if rows else []


class _Package:
    def __init__(self, path: Path) -> None:
        self.path, self.unpacked = path, 0
        self.archive = ZipFile(BytesIO(read_bytes(path, MAX_PACKED_BYTES)))
        self.main = self.related("", "officeDocument")[0]

    def xml(self, part: str) -> Element:
        """Only text is unpacked, and never a picture or a film."""
        with self.archive.open(part) as file:
            data = file.read(MAX_UNPACKED_BYTES - self.unpacked + 1)
        self.unpacked += len(data)
        if self.unpacked > MAX_UNPACKED_BYTES:
            raise InputError(
                f"cannot read {self.path}: it unpacks to more than {MAX_UNPACKED_BYTES // 10**6} MB of text"
            )
        return fromstring(data)

    def relations(self, part: str, kind: str) -> dict[str, str]:
        """The parts of one kind that a part refers to, by their ids."""
        folder, name = posixpath.split(part)
        if (listing := posixpath.join(folder, "_rels", f"{name}.rels")) not in self.archive.NameToInfo:
            return {}
        return {
            relation.attrib["Id"]: posixpath.normpath(posixpath.join("/", folder, relation.attrib["Target"]))[1:]
            for relation in self.xml(listing)
            if relation.attrib["Type"].endswith(f"/{kind}")
        }

    def related(self, part: str, kind: str) -> list[str]:
        return list(self.relations(part, kind).values())


def _attribute(element: Element | None, name: str) -> str:
    """In any namespace, since the strict form of the format has others."""
    items = element.attrib.items() if element is not None else ()
    return next((value for key, value in items if key.endswith(f"}}{name}")), "")


def _outermost(element: Element, *names: str) -> Iterator[Element]:
    for child in element:
        if local_name(child) in names:
            yield child
        elif local_name(child) not in _NOT_SHOWN:
            yield from _outermost(child, *names)


def _of_word(package: _Package) -> Iterator[_Paragraph]:
    """Paragraphs that show anything are counted, those in tables too. A note has the number of its paragraph."""
    levels = {
        _attribute(style, "styleId"): int(heading[1])
        for part in package.related(package.main, "styles")
        for style in package.xml(part).iterfind("{*}style")
        if (heading := re.fullmatch(r"heading ([1-6])", _attribute(style.find("{*}name"), "val").lower()))
    }
    notes = {
        (f"{local_name(note)}Reference", _attribute(note, "id")): note
        for kind in ("footnotes", "endnotes")
        for part in package.related(package.main, kind)
        for note in package.xml(part)
    }
    number = 0
    for element in _outermost(package.xml(package.main), "p"):
        pieces = list(_pieces(element))
        if not any(piece.strip() if isinstance(piece, str) else piece for piece in pieces):
            continue
        number += 1
        yield _Paragraph(number, levels.get(_attribute(element.find("{*}pPr/{*}pStyle"), "val"), 0), pieces)
        for mark in _outermost(element, "footnoteReference", "endnoteReference"):
            if (note := notes.pop((local_name(mark), _attribute(mark, "id")), None)) is not None:
                yield from (_Paragraph(number, 0, list(_pieces(inner))) for inner in _outermost(note, "p"))


def _of_slides(package: _Package) -> Iterator[_Paragraph]:
    """The title comes first, the other shapes as they were added, and the speaker's notes last."""
    parts = package.relations(package.main, "slide")
    for number, entry in enumerate(package.xml(package.main).iterfind("{*}sldIdLst/{*}sldId"), 1):
        slide = parts[_attribute(entry, "id")]
        shapes = list(_outermost(package.xml(slide), "sp", "pic", "graphicFrame"))
        titles = [shape for shape in shapes if _role(shape) in {"title", "ctrTitle"}][:1]
        yield _Paragraph(number, 2, [piece for title in titles for piece in _pieces(title)] or [f"Slide {number}"])
        for part in package.related(slide, "notesSlide"):
            shapes += _outermost(package.xml(part), "sp")
        for shape in (shape for shape in shapes if shape not in titles and _role(shape) not in {"sldNum", "dt", "ftr"}):
            for element in list(_outermost(shape, "p")) or [shape]:
                yield _Paragraph(number, 0, list(_pieces(element)))


def _role(shape: Element) -> str:
    placeholder = shape.find("{*}nvSpPr/{*}nvPr/{*}ph")
    return "" if placeholder is None else placeholder.get("type", "")


def _pieces(element: Element, *, is_display: bool = False) -> Iterator[str | tuple[Element, bool]]:
    name = local_name(element)
    if name in _NOT_SHOWN or (name == "r" and _is_struck_or_hidden(element)):
        return
    if name == "oMath":
        yield element, is_display
    elif name == "t":
        yield element.text or ""
    elif name in {"object", "oleObj"}:
        programs = (value for part in element.iter() for key, value in part.items() if key.lower() == "progid")
        yield MATHTYPE if any(program.startswith("Equation") for program in programs) else PICTURE
    elif name in {"pic", "imagedata"}:
        yield PICTURE
    else:
        for child in element:
            yield from _pieces(child, is_display=name == "oMathPara")
        if name in {"p", "br", "tab"}:
            yield " "


def _is_struck_or_hidden(run: Element) -> bool:
    marks = (run.find(f"{{*}}rPr/{{*}}{name}") for name in ("vanish", "strike", "dstrike"))
    return any(mark is not None and _attribute(mark, "val") not in {"0", "false", "off"} for mark in marks)
