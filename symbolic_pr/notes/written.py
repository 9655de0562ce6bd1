"""An author's formula, with its macros expanded, as LaTeX that any report can typeset.

Only commands that draw something pass, each with its arguments, so the result can neither run anything nor stop TeX.
"""

import re
from contextlib import suppress

from ..latex.macros import Macros, Unexpandable, expand_call
from ..latex.printer import HAN
from ..latex.vocabulary import GREEK, LAYOUT_ENVIRONMENTS


def _commands(names: str) -> set[str]:
    return {"\\" + name for name in names.split()}


_MAX_CHARACTERS, _MAX_DEPTH, _MAX_COLUMNS = 4_000, 30, 50
_TOKEN = re.compile(
    r"\\(?:begin|end)\s*\{\w+\*?\}|\\operatorname\*|\\\\(?:\[[-\d.]+\s*[a-z]{2}\])?|\\[A-Za-z]+|\\ |\\?\S"
)
_DELIMITERS = set("()[]|/") | _commands(
    "{ } | langle rangle lvert rvert lVert rVert vert Vert lfloor rfloor lceil rceil lbrace rbrace backslash"
)
_OPERATORS = _commands(
    "sum prod int iint iiint oint bigcup bigcap bigoplus bigotimes lim limsup liminf max min sup inf det Pr gcd arg "
    "dim ker deg ln log lg exp sin cos tan cot sec csc arcsin arccos arctan sinh cosh tanh coth"
)
_SYMBOLS = {*GREEK, *_DELIMITERS, *_OPERATORS, *"+-*=<>,.;:!?@"} | _commands(
    ", ; : ! % # & _ quad qquad partial nabla infty top bot perp prime star ast circ bullet cdot times div pm mp odot "
    "otimes oplus ominus oslash circledast dagger cup cap setminus wedge vee land lor neg le leq ge geq leqslant "
    "geqslant ne neq ll gg approx equiv sim simeq cong propto doteq triangleq prec succ preceq succeq lessgtr gtrless "
    "in ni notin subset subseteq supset supseteq to gets mapsto rightarrow leftarrow leftrightarrow Rightarrow "
    "Leftarrow Leftrightarrow longrightarrow longleftarrow Longrightarrow Longleftrightarrow uparrow downarrow iff "
    "implies forall exists because therefore mid parallel colon emptyset varnothing ldots cdots dots vdots ddots Re "
    "Im hbar imath jmath angle triangle square intercal varpi varsigma bmod"
)
_WITH_ARGUMENTS = dict.fromkeys(
    _commands(
        "mathbf boldsymbol mathrm mathit mathsf mathtt mathcal mathbb mathfrak operatorname operatorname* hat widehat "
        "bar overline underline tilde widetilde vec overrightarrow dot ddot check breve underbrace overbrace boxed "
        "pmod sqrt"
    ),
    1,
) | dict.fromkeys(_commands("frac dfrac tfrac binom overset underset stackrel"), 2)
_SPELLINGS = {letter: command for command, letter in GREEK.items()} | {
    r"\bm": r"\boldsymbol", r"\pmb": r"\boldsymbol", r"\mathscr": r"\mathcal", r"\mathds": r"\mathbb",
    r"\Bbb": r"\mathbb", r"\mathbbm": r"\mathbb", r"\cfrac": r"\dfrac", r"\dbinom": r"\binom", r"\tbinom": r"\binom",
    r"\infin": r"\infty", r"\lt": "<", r"\gt": ">", r"\dotsc": r"\ldots", r"\dotsb": r"\cdots", r"\lbrack": "[",
    r"\rbrack": "]", "\\ ": r"\;", r"\>": r"\;", "~": r"\;", r"\enspace": r"\;", r"\thinspace": r"\,", "%": r"\%",
    "−": "-", "×": r"\times", "·": r"\cdot", "≤": r"\le", "≥": r"\ge", "≈": r"\approx", "∈": r"\in", "∞": r"\infty",
    "…": r"\ldots", "，": ",", "（": "(", "）": ")", "＝": "=",
}  # fmt: skip
_COMPOUNDS = {
    r"\argmax": r"\operatorname*{argmax}", r"\argmin": r"\operatorname*{argmin}", r"\coloneqq": ":=",
    r"\R": r"\mathbb{R}", r"\E": r"\mathbb{E}",
}  # fmt: skip
_SWITCHES = {r"\bf": r"\mathbf", r"\rm": r"\mathrm", r"\it": r"\mathit", r"\cal": r"\mathcal", r"\sf": r"\mathsf"}
_TEXT = _commands("text textrm textit textsf texttt textnormal textbf mbox hbox")
# These change only sizes, colours and the layout.
_DROPPED = _commands(
    "displaystyle textstyle scriptstyle limits nolimits nonumber notag hline small allowbreak xspace middle big Big "
    "bigg Bigg bigl Bigl biggl Biggl bigr Bigr biggr Biggr bigm Bigm ensuremath smash mathrel mathbin mathord mathop "
    "mathclap"
)
_DROPPED_WITH_ARGUMENT = _commands("label tag hspace vspace phantom hphantom vphantom color textcolor")
_MATRICES = {"matrix", "pmatrix", "bmatrix", "Bmatrix", "vmatrix", "Vmatrix", "cases"}


class _CannotShow(Exception):
    pass


def as_written(source: str, macros: Macros) -> str | None:
    """None if it has a command that is not known to be harmless, or TeX would refuse it."""
    with suppress(_CannotShow, Unexpandable, RecursionError):
        if len(source) <= _MAX_CHARACTERS and len(text := _expanded(source, macros)) <= _MAX_CHARACTERS:
            return _Writer(text).whole()
    return None


def _expanded(source: str, macros: Macros) -> str:
    parts, position = [], 0
    while token := _TOKEN.search(source, position):
        parts.append(source[position : token.start()])
        is_call = token[0] in macros
        part, position = expand_call(source, token.start(), len(source), macros) if is_call else (token[0], token.end())
        parts.append(part)
    return "".join(parts)


class _Writer:
    def __init__(self, text: str) -> None:
        self.text, self.position, self.depth = text, 0, 0
        # A side may begin or end within a bracket, and TeX wants each \left to have its \right.
        self.keeps_sizes = True

    def whole(self) -> str:
        with suppress(_CannotShow):
            return self._sequence("")
        self.position, self.depth, self.keeps_sizes = 0, 0, False
        return self._sequence("")

    def _take(self) -> str:
        """The empty string at the end."""
        if (token := _TOKEN.search(self.text, self.position)) is None:
            return ""
        self.position = token.end()
        word = r"\\" if token[0].startswith(r"\\") else re.sub(r"[\s*]+(?=[{}])", "", token[0])
        return _SPELLINGS.get(word, word)

    def _peek(self) -> str:
        position, token = self.position, self._take()
        self.position = position
        return token

    def _sequence(self, *closers: str) -> str:
        """Up to one of the closers, which is left in place."""
        self.depth += 1
        if self.depth > _MAX_DEPTH:
            raise _CannotShow
        parts: list[str] = []
        scripts = ""
        while (token := self._peek()) not in closers:
            self._take()
            if token in {"^", "_", "'"}:
                # A second superscript is an error to TeX, though it may follow primes.
                kind = "_" if token == "_" else "^"
                is_second = kind in scripts and not parts[-1].endswith("'")
                parts.append(("{}" if is_second else "") + (token if token == "'" else token + self._argument()))
                scripts = kind if is_second else scripts + kind
            elif token in {r"\over", r"\choose"}:
                command = r"\frac" if token == r"\over" else r"\binom"
                parts = [f"{command}{{{_joined(parts)}}}{{{self._sequence(*closers)}}}"]
            elif token in _SWITCHES:
                parts.append(_in_font(_SWITCHES[token], f"{{{self._sequence(*closers)}}}"))
            elif part := self._unit(token):
                parts.append(part)
                scripts = ""
        self.depth -= 1
        return _joined(parts)

    def _argument(self) -> str:
        token = self._take()
        unit = self._unit(token)
        return unit if token == "{" else f"{{{unit}}}"

    def _unit(self, token: str) -> str:
        if token in _SYMBOLS or (token.isascii() and token.isalnum()):
            return token
        if token == "{":
            inner = self._sequence("}")
            return f"{{{inner}{self._take()}"
        if token in _WITH_ARGUMENTS:
            return self._command(token)
        if token in _TEXT:
            return self._words(token)
        if token in {r"\left", r"\right"}:
            return self._bracket(token)
        if token.startswith(r"\begin{"):
            return self._environment(token[7:-1])
        if token in _DROPPED_WITH_ARGUMENT:
            self._raw_group()
            return ""
        if token in _DROPPED or token in {"&", r"\\"}:
            return ""
        if token in _COMPOUNDS:
            return _COMPOUNDS[token]
        if token == r"\not" and (negated := {"=": r"\ne", r"\in": r"\notin"}.get(self._take())):
            return negated
        if HAN.fullmatch(token):
            return rf"\text{{{token}}}"
        raise _CannotShow

    def _command(self, name: str) -> str:
        if name == r"\sqrt" and self._peek() == "[":
            self._take()
            name += f"[{{{self._sequence(']')}}}{self._take()}"
            return name + self._argument()
        return _in_font(name, "".join(self._argument() for _ in range(_WITH_ARGUMENTS[name])))

    def _raw_group(self) -> str:
        if (group := re.compile(r"\s*\*?\s*\{([^{}]*)\}").match(self.text, self.position)) is None:
            raise _CannotShow
        self.position = group.end()
        return group[1]

    def _words(self, command: str) -> str:
        parts = []
        for number, piece in enumerate(self._raw_group().split("$")):
            if number % 2:
                parts.append(f"{{{_Writer(piece).whole()}}}")
                continue
            for words in filter(None, re.split(r"(\\[_%&#,;])", re.sub(r"~|\\ |\s+", " ", piece))):
                if not re.fullmatch(r"\\[_%&#,;]|[A-Za-z0-9 .,:;!?()'\"=+*/-]*", HAN.sub("", words)):
                    raise _CannotShow
                font = r"\textbf" if command == r"\textbf" else r"\text"
                parts.append(words if words[0] == "\\" else f"{font}{{{words}}}")
        return _joined(parts)

    def _delimiter(self) -> str:
        token = self._take()
        if (delimiter := {"<": r"\langle", ">": r"\rangle"}.get(token, token)) not in {*_DELIMITERS, "."}:
            raise _CannotShow
        return delimiter

    def _bracket(self, token: str) -> str:
        opener = self._delimiter()
        if not self.keeps_sizes:
            return opener.strip(".")
        if token == r"\right":
            raise _CannotShow
        inner = self._sequence(r"\right")
        return _joined([token, opener, inner, self._take(), self._delimiter()])

    def _environment(self, name: str) -> str:
        end = rf"\end{{{name}}}"
        if name in {"array", "alignat", "alignedat"}:
            self._raw_group()
        if name not in {*_MATRICES, *LAYOUT_ENVIRONMENTS, "smallmatrix"}:
            raise _CannotShow
        rows: list[list[str]] = [[]]
        while True:
            rows[-1].append(self._sequence("&", r"\\", end))
            if (separator := self._take()) == end:
                break
            if separator == r"\\":
                rows.append([])
        rows = [row for row in rows if any(row)]
        shown = name if name in _MATRICES else "matrix"
        if name not in {*_MATRICES, "array", "smallmatrix"}:
            rows = [[_joined(row)] for row in rows]
        if not rows or max(map(len, rows)) > (2 if name == "cases" else _MAX_COLUMNS):
            raise _CannotShow
        # After \\, a bracket or a star would be taken for its argument.
        body = r" \\ ".join(re.sub(r"^(?=[\[*])", "{}", " & ".join(row)) for row in rows)
        return rf"\begin{{{shown}}} {body} \end{{{shown}}}"


def _in_font(command: str, arguments: str) -> str:
    if command.startswith(r"\operatorname"):
        # The converter to MathML takes a name as it stands.
        return command + re.sub(
            r"\\[A-Za-z]+", lambda word: word[0][1:] if word[0] in _OPERATORS else word[0], arguments
        )
    # These alphabets have only some letters, and TeX would draw other signs for the rest.
    letters = {r"\mathcal": "A-Z", r"\mathbb": "A-Z", r"\mathfrak": "A-Za-z"}.get(command)
    if letters and not re.fullmatch(f"[{letters}{{}}]*", arguments):
        return (r"\mathbf" if command == r"\mathbb" else r"\mathit") + arguments
    return command + arguments


def _joined(parts: list[str]) -> str:
    """With a space after a command, and where Markdown would see a tag or a link."""
    text = ""
    for part in filter(None, parts):
        needs_space = (part[0].isalpha() and re.search(r"\\[A-Za-z]+\Z", text[-20:])) or text.endswith(("<", "]"))
        text += f" {part}" if needs_space else part
    return text
