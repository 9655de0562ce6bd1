"""The codes of findings, each with what it means."""

CODES = {
    "shape": "No reading gives the factors or terms shapes that fit",
    "wrong-step": "A member differs from its neighbour",
    "wrong-number": "A printed number is wrong beyond its rounding",
    "wrong-equation": "An equation does not follow from the one before it",
    "inverted-ratio": "A KL divergence or t-SNE cost is the negative of the derived one",
    "named-formula": "A formula is not what its name or its distribution says",
    "bracket": "A round or square bracket of an equation has no partner, in it or beside it",
    "dangling-operator": "A row ends in + or −, and the next begins with =",
    "index": "A sum does not use its index, or an index is free on one side only",
    "rounding": "A number agrees only if its inputs were rounded or it was cut off",
    "unclosed-formula": "A display is never closed",
    "no-formulas": "The file has no formulas",
    "missing-input": "An input names no .tex or .sty file that exists",
    "convention": "A worked number fits under a less usual convention, such as n − 1",
    "quoted-error": "The prose itself shows the formula as an error",
}
