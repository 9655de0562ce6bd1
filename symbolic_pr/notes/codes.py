"""The codes of findings, each with what it means."""

CODES = {
    "shape": "No reading gives the factors or terms shapes that fit",
    "wrong-step": "A member differs from its neighbour",
    "wrong-number": "A printed number is wrong beyond its rounding",
    "wrong-equation": "An equation does not follow from the one before it",
    "inverted-ratio": "A KL divergence or t-SNE cost is the negative of the derived one",
    "named-formula": "A formula is not what its name or its distribution says",
    "bracket": "A bracket has no partner, in its formula or beside it, or one of another kind",
    "dangling-operator": "A row ends in + or −, and the next begins with =",
    "index": "A sum does not use its index or repeats another's, or an index is free on one side only",
    "doubled-sign": "A sign is typed twice, or two stand together that cannot",
    "differential": "A differential is missing, is not the integrand's, or has no integral",
    "pattern": "An entry breaks the pattern of its list, sum or matrix, or repeats the one before it",
    "symbol": "A symbol stands where the rest of the formula has another",
    "rounding": "A number agrees only if its inputs were rounded or it was cut off",
    "unclosed-formula": "A display is never closed",
    "no-formulas": "The file has no formulas",
    "missing-input": "An input names no .tex or .sty file that exists",
    "convention": "A worked number fits under a less usual convention, such as n − 1",
    "quoted-error": "The prose itself shows the formula as an error",
}
