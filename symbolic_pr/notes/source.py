"""A file as formulas, headings and the prose around them, all at their offsets in the file."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..expr.nodes import Span
from ..latex.macros import Macros, definitions
from ..latex.vocabulary import LAYOUT_ENVIRONMENTS
from .lexicon import CUES
from .notebook import Origin

MARKDOWN_SUFFIXES = {".md", ".markdown", ".qmd", ".rmd", ".ipynb"}
NOTE_SUFFIXES = MARKDOWN_SUFFIXES | {".txt", ".tex"}
# In `prose`, this stands for each character of a formula.
FORMULA = "\ue000"
CASE_LEVEL = 7
_IGNORE = "symbolic-pr: ignore"
_NO_BLANK_LINE = r"(?:(?!\n[ \t]*\n)[\s\S])"
_ENVIRONMENTS = "|".join(sorted(LAYOUT_ENVIRONMENTS))


def _markup(line_comment: str, inline_code: str) -> re.Pattern[str]:
    # Each part ends where its like begins, so that many unclosed ones do not each scan the whole file.
    pattern = rf"""
        (?P<comment><!--[\s\S]*?(?:-->|\Z)|{line_comment})
      | (?P<code>~~[^~\n]+\$~~|<(?P<tag>code|pre|script|del)\b(?:(?!<(?P=tag)\b)[\s\S])*?</(?P=tag)>|{inline_code}
          | \\begin\{{(?P<verbatim>verbatim|lstlisting|minted|comment)\}}
            (?:(?!\\begin\{{(?P=verbatim)\}})[\s\S])*?\\end\{{(?P=verbatim)\}})
      | (?P<environment>\\begin\{{(?P<name>(?:{_ENVIRONMENTS})\*?)\}}
          (?:(?!\\begin\{{(?P=name)\}})[\s\S])*?\\end\{{(?P=name)\}})
      | \\\[(?P<bracketed>(?:(?!(?<!\\)\\\[)[\s\S])*?)(?<!\\)\\\]
      | \\\((?P<rounded>(?:(?!\\\(){_NO_BLANK_LINE})*?)\\\)
      | \$\$(?P<doubled>[\s\S]+?)\$\$
      | (?P<unclosed>\$\$|\\\[|\\begin\{{(?:equation|align|gather)\*?\}})
      | \\[\s\S]
      | \$(?P<single>(?:\\[\s\S]|(?![$\\]){_NO_BLANK_LINE})+)\$(?!\d)
    """
    return re.compile(pattern, re.VERBOSE | re.MULTILINE)


_IN_TEX = _markup(r"%[^\n]*", r"\\verb(?P<fence>[^\sa-z]).*?(?P=fence)")
_IN_TEXT = _markup(r"^[ \t]*%[^\n]*", rf"(?<!`)(?P<ticks>`+)(?!`){_NO_BLANK_LINE}+?(?<!`)(?P=ticks)(?!`)")
_NOT_WORDS = re.compile(r"\\(?:text\w*|mbox|mathrm|operatorname|label|tag)\s*\{[^{}]*\}|\\[A-Za-z]+|%.*")
_SENTENCE_INSIDE = re.compile(r"\b[A-Za-z]{2,} [a-z]{2,} [a-z]{2,}\b|[，。]\s*[\u3400-\u9fff]{4}|^#+ ", re.MULTILINE)
_PLAIN_HEADING = re.compile(
    r"^(?:\\(?P<tex>(?:sub)*)section\b|\\begin\{frame\}|(?P<number>\d+(?:\.\d+)+)[ \t]+[^\n。.]{1,40}$"
    r"|[一二三四五六七八九十]+、)",
    re.MULTILINE,
)
_SENTENCE_END = re.compile(r"[.!?](?=\s)|[。！？]")


@dataclass(frozen=True)
class Formula:
    """`span` is the mathematics, and `outer` includes its delimiters."""

    span: Span
    outer: Span
    is_display: bool
    is_ignored: bool = False


@dataclass(frozen=True)
class Heading:
    position: int
    level: int
    opens_case: bool


class Source:
    def __init__(
        self, text: str, suffix: str = ".md", macros: Macros | None = None, origins: Sequence[Origin] = ()
    ) -> None:
        """`macros` come from other files. `origins` place each line of a notebook's text in its file."""
        self._origins = origins
        self.text = re.sub(r"\r\n?", "\n", text)
        self._line_starts = [0, *(match.end() for match in re.finditer("\n", self.text))]
        self.formulas: list[Formula] = []
        self.unclosed: list[Span] = []
        self._prose = list(self.text)
        levels = {} if suffix == ".tex" else self._read_blocks(is_markdown=suffix in MARKDOWN_SUFFIXES)
        # What the parser reads: the text less the marks of block quotes.
        self.math = re.sub(r"(?m)^(?:[ ]{0,3}>)+(?=\s)", lambda m: " " * len(m[0]), self.text)
        self._read_macros(macros or {})
        self._scan(_IN_TEX if suffix == ".tex" else _IN_TEXT)
        self.prose = "".join(self._prose)
        self.headings = self._headings(levels)

    def _read_macros(self, inherited: Macros) -> None:
        self._inherited, self._defined = inherited, list(definitions(without_comments("".join(self._prose))))
        self._latest_macros: tuple[int, Macros] | None = None
        math = list(self.math)
        for span in (defined.span for defined in self._defined):
            self._mask(span)
            math[span.start : span.end] = " " * (span.end - span.start)
        self.math = "".join(math)

    def macros_at(self, position: int) -> Macros:
        """The last definition before the place counts. A web page also knows those that come later."""
        count = bisect_right(self._defined, position, key=lambda defined: defined.span.start)
        if self._latest_macros is None or self._latest_macros[0] != count:
            earlier, later = (
                {d.name: d.macro for d in part} for part in (self._defined[:count], self._defined[count:][::-1])
            )
            self._latest_macros = count, later | {**self._inherited} | earlier
        return self._latest_macros[1]

    def row_of(self, position: int) -> int:
        """In the text, which for a notebook is not the file."""
        return bisect_right(self._line_starts, position)

    def line_of(self, position: int) -> int:
        return self._origins[self.row_of(position) - 1].line if self._origins else self.row_of(position)

    def cell_of(self, position: int) -> int | None:
        return self._origins[self.row_of(position) - 1].cell if self._origins else None

    def column_of(self, position: int) -> int:
        return position - self._line_starts[self.row_of(position) - 1] + 1

    def line_span(self, line: int) -> Span:
        return Span(self._start_of(line - 1), self._start_of(line) - (line < len(self._line_starts)))

    def _start_of(self, row: int) -> int:
        return self._line_starts[row] if row < len(self._line_starts) else len(self.text)

    def _mask(self, span: Span, filler: str = " ") -> None:
        self._prose[span.start : span.end] = filler * (span.end - span.start)

    def _read_blocks(self, *, is_markdown: bool) -> dict[int, int]:
        """Hide code blocks, and give the level of the heading at each position."""
        levels: dict[int, int] = {}
        if not is_markdown and not re.search("#|```|~~~", self.text):
            return levels
        from markdown_it import MarkdownIt

        for token in MarkdownIt("commonmark", {"html": False}).disable("inline").parse(self.text):
            first, last = token.map or (0, 0)
            span = Span(self._start_of(first), self._start_of(last))
            language = token.info.strip()
            if token.type == "heading_open" and token.markup.startswith("#"):
                levels[span.start] = int(token.tag[1])
            elif token.type == "fence" and language in {"math", "{math}"}:
                body = Span(self._start_of(first + 1), self._start_of(first + 1 + token.content.count("\n")))
                self.formulas.append(Formula(body, span, is_display=True))
                self._mask(span, FORMULA)
            elif token.type == "fence" and re.match(r"\{(?:admonition|note|tip|warning|prf:\w+)\}", language):
                self._mask(self.line_span(first + 1))
                self._mask(self.line_span(last))
            elif token.type == "fence" or (token.type == "code_block" and is_markdown and not self._in_display(span)):
                self._mask(span)
        return levels

    def _in_display(self, block: Span) -> bool:
        """Markdown takes the indented rows of a formula for code when a blank line precedes them."""
        before = "".join(self._prose[max(block.start - 3000, 0) : block.start])
        opened = len(re.findall(r"\\begin\{|\\\[", before)) > len(re.findall(r"\\end\{|\\\]", before))
        return opened or self.text.count("$$", 0, block.start) % 2 == 1

    def _scan(self, markup: re.Pattern[str]) -> None:
        text, position, requests = "".join(self._prose), 0, []
        while match := markup.search(text, position):
            outer, kind, position = Span(*match.span()), match.lastgroup, match.end()
            if kind in {"comment", "code"}:
                self._mask(outer)
                requests += [outer.end] * (kind == "comment" and _IGNORE in match[0])
            elif kind == "unclosed" or (kind in {"doubled", "bracketed"} and _runs_into_prose(match[kind])):
                position = outer.start + 2
                self.unclosed.append(Span(outer.start, position))
            elif kind == "single" and _is_prose(match[kind]):
                position = outer.start + 1
            elif kind is not None:
                self.formulas.append(Formula(Span(*match.span(kind)), outer, self._is_display(kind, text, outer)))
                self._mask(outer, FORMULA)
        self.formulas.sort(key=lambda formula: formula.outer)
        starts = [formula.outer.start for formula in self.formulas]
        for number in {bisect_right(starts, request - 1) for request in requests} - {len(starts)}:
            formula = self.formulas[number]
            self.formulas[number] = Formula(formula.span, formula.outer, formula.is_display, is_ignored=True)

    def _is_display(self, kind: str, text: str, outer: Span) -> bool:
        """Some sites use $$ for every formula; within a sentence it is inline."""
        if kind != "doubled":
            return kind in {"environment", "bracketed"}
        before = text[self._start_of(self.row_of(outer.start) - 1) : outer.start]
        return not any(character.isalpha() for character in before) or "\n" in text[outer.start : outer.end]

    def _headings(self, levels: dict[int, int]) -> list[Heading]:
        for match in _PLAIN_HEADING.finditer(self.prose):
            depth = len(match["tex"] or "") // 3 + (match["number"] or "").count(".")
            levels.setdefault(match.start(), 5 if "frame" in match[0] else 1 + depth)
        cases = set()
        for start, line in self._lines():
            title = re.sub(r"^(?:[\s#*_>•-]|\\\w+\*?\{|\d+(?:\.\d+)*\.? )*", "", line)
            if CUES["case"].match(title) or (start in levels and CUES["case"].search(title)):
                cases.add(start)
        return [Heading(start, levels.get(start, CASE_LEVEL), start in cases) for start in sorted({*levels, *cases})]

    def _lines(self) -> Iterator[tuple[int, str]]:
        return (
            (start, self.prose[start : min(self._start_of(row + 1), start + 80)])
            for row, start in enumerate(self._line_starts)
        )

    def lead_in(self, formula: Formula, *, may_be_finished: bool = False) -> str:
        """The sentence that leads up to a formula, back to the display before it."""
        before = self.prose[max(formula.outer.start - 400, 0) : formula.outer.start].rstrip()
        sentence = _SENTENCE_END.split((before.rstrip(".。?？") if may_be_finished else before) + " ")[-1]
        return re.split(rf"\n\s*\n|\n{FORMULA}+\s*\n", sentence)[-1]

    def follow_up(self, formula: Formula) -> str:
        """The rest of a formula's sentence, and the next one if that refers back to it."""
        after = self.prose[formula.outer.end : formula.outer.end + 400].lstrip()
        first, second, *_ = [*_SENTENCE_END.split(re.split(r"\n\s*\n", after)[0]), ""]
        if formula.is_display and first[:1].isupper() and not CUES["refers_back"].match(first):
            return ""
        return first + " " + second if CUES["refers_back"].match(second) else first

    def sentence_end(self, formula: Formula) -> int:
        """A display ends the sentence that leads up to it."""
        start = formula.outer.end
        stop = _SENTENCE_END.search(self.prose, start)
        end = stop.end() if stop else len(self.prose)
        first, last = (bisect_left(self.formulas, at, key=lambda f: f.outer.start) for at in (start, end))
        return next((f.outer.end for f in self.formulas[first:last] if f.is_display), end)

    def around(self, formula: Formula, reach: int = 200) -> str:
        return self.prose[max(formula.outer.start - reach, 0) : formula.outer.end + reach]


def without_comments(text: str) -> str:
    """With spaces in their place. A percent sign after a digit is not one."""
    return re.sub(r"(?<![\\\d])%[^\n]*", lambda comment: " " * len(comment[0]), text)


def _runs_into_prose(content: str) -> bool:
    return bool(re.search(r"\n[ \t]*\n", content)) and bool(_SENTENCE_INSIDE.search(_NOT_WORDS.sub("", content)))


def _is_prose(content: str) -> bool:
    """The text between two prices."""
    has_margin = content != content.strip()
    return has_margin and bool(
        re.search(r"\b[a-z]{2,}\s+[a-z]{2,}\b|^[\d.,]+\s+[a-z]{2,}", _NOT_WORDS.sub("", content))
    )
