"""What an author could do so that an unchecked link gets checked."""

import re

_HINTS = [
    ("internal error", "report it, with the formula"),
    ("takes more than|nested too deeply", "split it into smaller formulas"),
    ("the catalog knows|a multiple of", "nothing; compare this one with a textbook"),
    ("asks to ignore", "remove the comment"),
    (r"cannot read \\", r"define the command with \newcommand, or name its file under `macros` in symbolic-pr.toml"),
    ("no partner|never opened|closing brace|do not match", "balance the brackets"),
    ("differential", "end the integral with its dx"),
    ("layout leaves open", "begin each row with its = sign, and set remarks apart with \\text"),
    ("brackets would settle|may be a function|may be a difference", r"write brackets, or \cdot for a product"),
    ("may be an index", "write an index above as ^{(t)}"),
    ("what varies|factor of proportion|both sides depend", 'name the variable, as in "as a function of $x$"'),
    ("holds if|holds only|it follows from line|holds in", "state that assumption in a sentence before the formula"),
    ("needs to be known|not known how|not stated|unrelated", "define those symbols by a formula before this one"),
    ("may rely on", r"give what it relies on as `name = formula`, and cite that with \eqref if it is far away"),
    ("shapes|number has no", r"declare the shapes, as in $x \in \mathbb{R}^d$"),
    ("as a condition|equation to solve", "nothing, if it is a condition; else make it a step of a chain"),
    ("rounded", "print more digits"),
    ("undefined|rechecked|every case|not evaluated", "state the range of its symbols, as in $a > 0$"),
    ("dots", r"write the terms with \sum or \prod"),
    ("approximations", "write = where it is exact"),
    ("more than|too deeply|too large|longer than", "split it into smaller formulas"),
    ("cannot read|is missing|not understood|not clear", "rewrite that part in plain notation"),
]


def hint_for(reason: str) -> str:
    return next((hint for words, hint in _HINTS if re.search(words, reason)), "nothing; check this one by hand")
