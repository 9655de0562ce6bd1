"""The equations of Word and PowerPoint as LaTeX, by pandoc.

pandoc drops the equations of slides, but they have the same markup as Word's, so all go to it in one plain document.
"""

import json
import re
import subprocess
import unicodedata
from importlib.util import find_spec
from io import BytesIO
from itertools import groupby
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring
from zipfile import ZipFile

from ...errors import InputError

_SECONDS = 120
_WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
_MATH = "http://schemas.openxmlformats.org/officeDocument/2006/math"
_ROOT_RELATIONS = (
    '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"><Relationship Id="r" '
    'Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument" '
    'Target="word/document.xml"/></Relationships>'
)
# pandoc writes an upright name, such as Var, like a product, unless it is one of TeX's or comes as marked text.
_NAME_MARK = "\ue002"
_NO_NAME = re.compile(r"(?:arc)?(?:sin|cos|tan|cot)h?|exp|log|ln|lg|d[a-z]|det|dim|arg|max|min|sup|inf|lim")
_TABLE_EDGE = re.compile(
    r"(?P<brace>\\left\\\{ )?\\begin\{(?:matrix|array\}\{\w*)\}|\\end\{(?:matrix|array)\}(?P<open> \\right\.)?"
)
_RELATION = re.compile(r"[=<>]|\\(?:[lg]eq|approx|propto|sim)\b")
# What pandoc writes, and what an author would.
_PLAINER = {
    r"\\mspace\{[^{}]*\}|\\ ": " ",
    r"[_^]\{\s*\}": "",
    r"\\overrightarrow\b": r"\\vec",
    r"\\left\\lbrack\b": r"\\left[",
    r"\\right\\rbrack\b": r"\\right]",
    r"\\lbrack\b": "[",
    r"\\rbrack\b": "]",
    r"\\(?:mathbfit|symbfit|symbf)\b": r"\\boldsymbol",
    rf"\\text\{{{_NAME_MARK}": r"\\operatorname{",
    # Word numbers an equation with #(3).
    r"\\#\s*(?:\\left)?\(\s*([\w.-]+?)\s*(?:\\right)?\)": r"\\tag{\1}",
    # In an array of equations, it marks where the rows align.
    r"\\&": "&",
}


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def as_latex(equations: list[Element], path: Path) -> list[str | None]:
    """None for one that pandoc cannot read."""
    if find_spec("pypandoc") is None:
        raise InputError(f"cannot read {path}: Word and PowerPoint need pip install 'symbolic-pr[office]'")
    if not equations:
        return []
    import pypandoc

    command = [pypandoc.get_pandoc_path(), "--from=docx", "--to=json"]
    try:
        run = subprocess.run(command, input=_document(equations), capture_output=True, timeout=_SECONDS, check=True)
    except (subprocess.SubprocessError, RecursionError) as error:
        raise InputError(f"cannot read {path}: pandoc could not convert its equations") from error
    found = {
        int(number["c"]): _plainer(inline["c"][1])
        for number, *others in (block["c"] for block in json.loads(run.stdout)["blocks"])
        for inline in others
        if inline["t"] == "Math"
    }
    return [found.get(number) for number in range(len(equations))]


def _document(equations: list[Element]) -> bytes:
    """Each equation follows its number, in a paragraph of its own."""
    document = Element("w:document", {"xmlns:w": _WORD, "xmlns:m": _MATH})
    body = SubElement(document, "w:body")
    for number, equation in enumerate(equations):
        paragraph = SubElement(body, "w:p")
        SubElement(SubElement(paragraph, "w:r"), "w:t").text = str(number)
        # Where every letter is upright, that marks no name.
        has_italics = not all(map(_is_upright, equation.iterfind(".//{*}r")))
        _copy_mathematics(equation, paragraph, has_italics=has_italics)
    with ZipFile(packed := BytesIO(), "w") as archive:
        archive.writestr("_rels/.rels", _ROOT_RELATIONS)
        archive.writestr("word/document.xml", tostring(document, encoding="utf-8"))
    return packed.getvalue()


def _copy_mathematics(element: Element, parent: Element, *, has_italics: bool) -> None:
    """Without fonts and colours, and with tracked changes accepted."""
    name = local_name(element)
    if name in {"del", "moveFrom"} or element.find("{*}*/{*}ctrlPr/{*}del") is not None:
        return
    if element.tag.endswith(f"/math}}{name}"):
        attributes = {f"m:{key.rpartition('}')[2]}": value for key, value in element.items() if "/math}" in key}
        parent = SubElement(parent, f"m:{name}", attributes)
        parent.text = "".join(map(_unslanted, element.text or "")) if name == "t" else None
    for is_upright, group in groupby(element, key=lambda child: bool(_upright_letters(child))):
        children = list(group)
        word = "".join(map(_upright_letters, children))
        is_one_word = len(children) in {1, len(word)} and len(word) > 1
        if is_upright and is_one_word and has_italics and not _NO_NAME.fullmatch(word):
            run = SubElement(parent, "m:r")
            SubElement(SubElement(run, "m:rPr"), "m:nor")
            SubElement(run, "m:t").text = _NAME_MARK + word
            continue
        for child in children:
            _copy_mathematics(child, parent, has_italics=has_italics)


def _is_upright(run: Element) -> bool:
    return any("p" in style.attrib.values() for style in run.iterfind("{*}rPr/{*}sty"))


def _upright_letters(run: Element) -> str:
    word = run.findtext("{*}t", "")
    is_styled = any(run.find(f"{{*}}rPr/{{*}}{name}") is not None for name in ("nor", "scr"))
    return word if word.isascii() and word.isalpha() and _is_upright(run) and not is_styled else ""


def _unslanted(character: str) -> str:
    """PowerPoint stores an italic letter as another character."""
    is_italic = unicodedata.name(character, "").startswith(("MATHEMATICAL ITALIC", "PLANCK CONSTANT"))
    return unicodedata.normalize("NFKC", character) if is_italic else character


def _plainer(latex: str) -> str:
    for pattern, plain in _PLAINER.items():
        latex = re.sub(rf"(?<!\\)(?:{pattern})", plain, latex)
    return _named_tables(" ".join(latex.split()))


def _named_tables(latex: str) -> str:
    """Word sets cases and aligned rows as tables. A lone brace opens cases, and rows are bare and have relations."""
    opened, edits = [], []
    for edge in _TABLE_EDGE.finditer(latex):
        if not edge[0].startswith(r"\end"):
            opened.append(edge)
        elif opened:
            start = opened.pop()
            is_cases = start["brace"] and edge["open"]
            is_bare = not (start["brace"] or edge["open"] or latex[: start.start()].rstrip().endswith(("(", "[", "|")))
            if is_cases or (is_bare and _RELATION.search(latex, start.end(), edge.start())):
                name = "cases" if is_cases else "aligned"
                edits += [(*start.span(), rf"\begin{{{name}}}"), (*edge.span(), rf"\end{{{name}}}")]
    for first, end, text in sorted(edits, reverse=True):
        latex = latex[:first] + text + latex[end:]
    return latex
