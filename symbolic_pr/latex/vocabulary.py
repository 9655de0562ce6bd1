"""The spellings that lectures use, each mapped to one meaning."""

import unicodedata


def _spellings(table: dict[str, str]) -> dict[str, str]:
    return {spelling: meaning for meaning, spellings in table.items() for spelling in spellings.split()}


def _commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


def _greek_letter(name: str) -> str:
    case = "CAPITAL" if name[0].isupper() else "SMALL"
    return unicodedata.lookup(f"GREEK {case} LETTER {name.upper().replace('LAMBDA', 'LAMDA')}")


GREEK = {
    command: _greek_letter(command[1:])
    for command in sorted(
        _commands(
            "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi "
            "chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
        )
    )
} | {r"\varepsilon": "ϵ", r"\vartheta": "ϑ", r"\varphi": "ϕ", r"\varrho": "ϱ", r"\ell": "ℓ"}

LETTERS = (
    {command: command for command in GREEK}
    | {letter: command for command, letter in GREEK.items()}
    | {"µ": r"\mu", r"\varSigma": r"\Sigma", r"\varLambda": r"\Lambda", r"\varPhi": r"\Phi", "ℝ": r"\mathbb{R}"}
    | {r"\emptyset": "∅", r"\varnothing": "∅", "∅": "∅", "𝔼": r"\mathbb{E}", "∆": r"\Delta"}
    # Macros that notes use though they define them elsewhere, if at all.
    | {r"\R": r"\mathbb{R}", r"\Re": r"\mathbb{R}", r"\E": r"\mathbb{E}", r"\P": "P", r"\Prob": "P"}
    | dict.fromkeys(_commands("d dd dif diff ud rmd"), "d")
)

RELATIONS = _spellings(
    {
        "=": "= ＝",
        ":=": r":= =: \coloneqq \eqqcolon \triangleq \equiv \doteq ≜ ≡",
        "←": r"\leftarrow \gets \longleftarrow ←",
        "≈": r"\approx \approxeq \simeq ≈",
        "≠": r"\ne \neq != ≠",
        "<": r"< \lt \ll",
        ">": r"> \gt \gg",
        "≤": r"\le \leq \leqslant <= ≤ ⩽ ≦",
        "≥": r"\ge \geq \geqslant >= ≥ ⩾ ≧",
        "≷": r"\gtrless ≷",
        "≶": r"\lessgtr ≶",
        "≻": r"\succ",
        "⪰": r"\succeq",
        "∼": r"\sim ∼",
        "∝": r"\propto ∝",
        "∈": r"\in ∈",
        "∉": r"\notin",
        "⊥": r"\perp ⊥",
        "⊂": r"\subset \subseteq",
        "→": r"\to \rightarrow \longrightarrow \mapsto →",
        "↔": r"\leftrightarrow \longleftrightarrow",
    }
)
TWO_WAYS = frozenset({"≷", "≶"})
RELATION_COMMANDS = {
    ":=": r"\mathrel{:=}", "←": r"\leftarrow", "≈": r"\approx", "≠": r"\ne", "≤": r"\le", "≥": r"\ge",
    "≻": r"\succ", "⪰": r"\succeq", "∼": r"\sim", "∝": r"\propto", "∈": r"\in", "∉": r"\notin", "⊂": r"\subset",
    "⊥": r"\perp", "→": r"\to", "↔": r"\leftrightarrow", "=": "=", "<": "<", ">": ">",
    "≷": r"\gtrless", "≶": r"\lessgtr",
}  # fmt: skip

SIGNS = _spellings(
    {
        "+": "+ ＋",
        "-": "- − ‐ ‑ ‒ – — ― ⁃ ˗ ﹘ ﹣ － ➖",
        "·": r"\cdot \centerdot \ast \bullet * · ⋅ ∙ ∗",
        "×": r"\times ×",
        "⊙": r"\odot ⊙",
        "⊗": r"\otimes ⊗",
        "/": r"/ \div ÷ ∕ ⁄",
        ",": ", ， 、",
        ";": "; ；",
        ":": r": ： \colon",
        ".": ". 。",
        "!": "!",
        "'": "' ′",
        "%": r"\% ％",
        "^": "^",
        "_": r"_ \_",
        "∩": r"\cap \wedge \land ∩",
        "&": "&",
        "{": "{",
        "}": "}",
        "(": "( （",
        ")": ") ）",
        "[": r"[ \lbrack",
        "]": r"] \rbrack",
        r"\{": r"\{ \lbrace",
        r"\}": r"\} \rbrace",
        "⌊": r"\lfloor ⌊",
        "⌋": r"\rfloor ⌋",
        "⌈": r"\lceil ⌈",
        "⌉": r"\rceil ⌉",
        "∪": r"\cup ∪",
        "⟨": r"\langle \lang ⟨",
        "⟩": r"\rangle \rang ⟩",
        "|": r"| \vert \lvert \rvert",
        "‖": r"\| \Vert \lVert \rVert \parallel ‖ ∥",
        "mid": r"\mid \given ∣",
        "row": r"\\ \cr \newline",
        "gap": r"\quad \qquad",
        "⇒": r"\Rightarrow \Longrightarrow \implies \Leftrightarrow \Longleftrightarrow \iff \therefore ⇒ ⇔ ∴"
        r" \impliedby => ==> <=>",
        "dots": r"\dots \ldots \cdots \vdots \ddots \dotsc \dotsb \hdots ... … ⋯ ⋮ ⋱",
        "infinity": r"\infty \infin ∞",
        "top": r"\top \intercal ⊤",
        "prime": r"\prime",
        "star": r"\star",
        "dagger": r"\dagger",
        "partial": r"\partial \part ∂",
        "nabla": r"\nabla \triangledown \bigtriangledown ∇",
        "sum": r"\sum ∑",
        "prod": r"\prod ∏",
        "int": r"\int ∫",
        "iint": r"\iint ∬",
        "over": r"\over",
        "choose": r"\choose",
    }
)

FUNCTIONS = _spellings(
    {
        "ln": "ln", "log": "log", "lg": "lg", "exp": "exp", "sin": "sin", "cos": "cos", "tan": "tan",
        "sinh": "sinh", "cosh": "cosh", "tanh": "tanh", "arcsin": "arcsin", "arccos": "arccos", "arctan": "arctan",
        "tr": "tr Tr trace Trace", "det": "det Det", "diag": "diag Diag", "erf": "erf", "erfc": "erfc",
        "cot": "cot", "sec": "sec", "digamma": "digamma",
    }
)  # fmt: skip
OPERATORS = frozenset({"max", "min", "sup", "inf", "lim", "arg", "argmax", "argmin"})
# Operators on random variables, which must never be taken for plain functions.
EXPECTATION = r"\mathbb{E}"
STATISTICS = {
    EXPECTATION: "E", r"\mathbb{V}": "cov", "Var": "cov", "var": "cov", "Cov": "cov", "cov": "cov", "Corr": "corr",
    "corr": "corr", "SD": "sd",
}  # fmt: skip
TRANSFORMS = _spellings({"fourier": r"\mathcal{F} DTFT", "laplace": r"\mathcal{L}", "z": r"\mathcal{Z}", "dft": "DFT"})
# The functions that stand for an identity matrix and a vector of ones until their sizes are known.
IDENTITY, ONES = "?I", "?1"
INDICATORS = frozenset({"1", r"\mathbb{1}", r"\mathbb{I}"})
CONSTANT_WORDS = frozenset({"const", "constant", "常数"})
# Names that authors also type without a backslash.
NAMES = frozenset(FUNCTIONS) | OPERATORS | {"Var", "var", "Cov", "cov", "Corr", "KL", "Pr", "const"}

BOLD = _commands("mathbf boldsymbol bm pmb bold mathbfit symbf textbf vec overrightarrow")
UPRIGHT = _commands("mathrm operatorname mathsf mathit mathtt mathop")
TEXT = _commands("text textrm textit textsf texttt textnormal mbox hbox")
ALPHABETS = {
    r"\mathcal": r"\mathcal", r"\mathscr": r"\mathcal", r"\cal": r"\mathcal", r"\mathbb": r"\mathbb",
    r"\Bbb": r"\mathbb", r"\mathds": r"\mathbb", r"\mathfrak": r"\mathfrak",
}  # fmt: skip
# Switches that hold to the end of their group, and the command that does the same.
SWITCHES = {r"\bf": r"\mathbf", r"\rm": r"\mathrm", r"\sf": r"\mathsf", r"\it": r"\mathit", r"\cal": r"\mathcal"}
ACCENTS = _spellings(
    {
        "hat": r"\hat \widehat", "bar": r"\bar \overline", "tilde": r"\tilde \widetilde", "dot": r"\dot",
        "ddot": r"\ddot", "check": r"\check", "mathring": r"\mathring", "breve": r"\breve",
    }
)  # fmt: skip
# Commands that are no symbol, so that what stands around them is no product.
UNREAD_SIGNS = _commands(
    "pm mp circ oplus ominus setminus backslash mod bmod pmod vee lor neg lnot exists bot not bigcup bigcap bigoplus "
    "bigotimes oint iiint circledast sqcup supset supseteq prec preceq cong ni models vdash Leftarrow Longleftarrow "
    "uparrow downarrow xrightarrow xleftarrow nless ngtr lesssim gtrsim cancel bcancel xcancel sout"
)
# Of the physics package, and of pages whose macros are defined elsewhere.
ENCLOSING = {r"\norm": "‖‖", r"\abs": "||"}
NEGATIONS = _commands("neg lnot")
DERIVATIVES = _commands("pdv dv")
FRACTIONS = _commands("frac dfrac tfrac cfrac")
BINOMIALS = _commands("binom dbinom tbinom")
SIZES = _commands("left right middle big Big bigg Bigg bigl Bigl biggl Biggl bigr Bigr biggr Biggr bigm Bigm")
INVISIBLE = _commands(
    ", ; : ! > displaystyle textstyle scriptstyle limits nolimits nonumber notag hline small thinspace enspace "
    "allowbreak nobreak xspace normalsize footnotesize scriptsize tiny large Large LARGE hfill medspace thickspace "
    "space negthinspace scriptscriptstyle qedhere centering"
) | {"\\ ", "\\\n", "~"}
INVISIBLE_WITH_ARGUMENT = _commands(
    "vdotswithin footnote label tag textcircled eqref ref hspace vspace phantom hphantom vphantom color"
)
END_OF_PROOF = _commands("square blacksquare Box qed")
TRANSPOSES = _commands("T trans transp transpose")
BETWEEN_ROWS = _commands("intertext shortintertext")
TRANSPARENT = _commands("boxed mathclap mathllap mathrlap lefteqn underline mathrel mathbin mathord smash ensuremath")
MATRIX_ENVIRONMENTS = frozenset({"matrix", "pmatrix", "bmatrix", "Bmatrix", "vmatrix", "smallmatrix"})
# Of mathtools and nicematrix.
ENVIRONMENT_VARIANTS = {"dcases": "cases", "multlined": "aligned"} | {
    bracket + variant: f"{bracket}matrix"
    for bracket in "pbBv"
    for variant in ("smallmatrix", "NiceMatrix", "NiceArray")
}
DISPLAY_ENVIRONMENTS = frozenset(
    {"equation", "align", "alignat", "flalign", "eqnarray", "gather", "multline", "displaymath", "math"}
)
LAYOUT_ENVIRONMENTS = DISPLAY_ENVIRONMENTS | {"aligned", "alignedat", "array", "split", "gathered", "cases"}
# The cells of a confusion matrix.
OUTCOMES = frozenset({"TP", "FP", "FN", "TN"})
