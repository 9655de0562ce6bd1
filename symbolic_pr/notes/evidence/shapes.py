"""Signs that a misfit rests on a guess at a shape or a layout."""

from ...expr.nodes import ZERO, Derivative, Expr, Matrix, Mul, Pow, Reduce, Sym, Transpose
from ...expr.shapes import UNEQUAL_SHAPES, UNFIT_BLOCK, UNLIKE_TERMS, ShapeError
from ...expr.walk import adjacent_factors, altered, free_symbols, is_capital, is_func, unsigned, walk
from ..lexicon import MATRIX, SQUARE
from ..model.claim import Claim
from ..model.dots import DOTS
from ..model.facts import Declaration
from ..model.glyphs import letters_in
from ..model.inference import loose_shape
from ..model.page import Page, Passage, of_whole_page
from ..model.view import View
from ..repair.edits import TWO, Slip
from ..repair.search import Repair

_SIZES_LAST, _NEAR = 3000, 300


def is_guessed(claim: Claim, view: View, error: ShapeError, *, must_hold: bool) -> bool:
    """Whatever the edit that mends it."""
    # A letter that nothing shows to be a vector is a number only by default.
    are_letters = error.template == UNLIKE_TERMS and all(isinstance(unsigned(term), Sym) for term in error.culprits)
    # A word before a matrix is an operator, as rank is.
    firsts = (first for first, _ in adjacent_factors(walk(*view.sides)))
    return (
        _may_be_laid_out_otherwise(claim, error, must_hold=must_hold)
        or (must_hold and are_letters and any(shape.is_scalar for shape in error.shapes))
        or _may_be_entries(claim, error)
        or _rests_on_old_sizes(claim, error)
        or _differ_only_in_case(claim.setting.page, error)
        # A zero has whatever shape is needed.
        or any(is_func(n, "kronecker") or (isinstance(n, Mul) and ZERO in n.factors) for n in walk(*claim.sides))
        or any(isinstance(first, Sym) and first.name[1:].isalpha() and first.name.isalpha() for first in firsts)
    )


def is_a_guess(repair: Repair, claim: Claim, view: View, error: ShapeError, *, must_hold: bool, is_far: bool) -> bool:
    # A vector in front of a matrix is a row, to an author who transposes nothing.
    may_be_a_row = not must_hold and Transpose not in map(type, walk(*claim.sides)) and error.shapes[0].is_vector
    edit = repair.edit
    # A letter that is a number only by default stays one when transposed.
    terms = zip(error.culprits, error.shapes, strict=False) if error.template == UNLIKE_TERMS else ()
    letters = [term for term, shape in terms if isinstance(term, Sym) and shape.is_scalar]
    is_declared = all(claim.setting.scope.description(letter).shape for letter in letters)
    is_of_a_name = edit.slip is Slip.TRANSPOSE and is_func(view.unfolding(edit.old), "named")
    return (
        (bool(letters) and (is_of_a_name or not (must_hold or is_declared)))
        or (edit.slip is Slip.ORDER and (is_far or may_be_a_row))
        or _is_harmless(view, repair)
        or (must_hold and _needs_its_symmetry(view, repair))
        or (edit.slip is Slip.SYMBOL and edit.new not in walk(*view.unfolded))
    )


def may_be_a_number(page: Page, passage: Passage, factor: Expr) -> bool:
    """The page may have turned to the case of one dimension, in a sentence or a formula with no transpose."""
    is_aside = not page.is_set_off(passage) or page.says_before(passage.formula.outer.start, "scalar", _NEAR)
    is_aside |= not any(isinstance(node, Transpose) for node in walk(*passage.trees))
    is_aside |= Pow(factor, TWO) in walk(*passage.trees)
    return is_aside and not any(getattr(node, "bold", False) for node in walk(factor))


def _may_be_entries(claim: Claim, error: ShapeError) -> bool:
    """The entries that a sum runs over may be set in bold, as the vector is that stands whole beside it."""
    nodes = walk(*claim.sides)
    heads = [getattr(culprit, "head", culprit) for culprit in error.culprits]
    wholes = (altered(head, indices=()) for head in heads if isinstance(head, Sym) and head.indices)
    return Reduce in map(type, nodes) and any(whole in nodes for whole in wholes)


def _rests_on_old_sizes(claim: Claim, error: ShapeError) -> bool:
    """Letters for matrices are used again and again, each time with other sizes."""
    scope, symbols = claim.setting.scope, (node for node in walk(*claim.sides) if isinstance(node, Sym))
    is_of_sizes = not any(shape.is_vector or shape.is_scalar for shape in error.shapes)
    sized = ([fact for fact in scope.declarations(symbol) if _has_sizes(fact)][:1] for symbol in symbols)
    return is_of_sizes and not all(scope.is_within(fact, _SIZES_LAST) for facts in sized for fact in facts)


def _differ_only_in_case(page: Page, error: ShapeError) -> bool:
    """A size may be N in one place and n in another, unless a formula has both."""
    names = {size.name for shape in error.shapes for size in shape if isinstance(size, Sym)}
    small = {name.lower() for name in names}
    is_square = all(shape.rows == shape.columns for shape in error.shapes)
    return is_square and len(names) > len(small) == 1 and small.isdisjoint(_in_both_cases(page))


@of_whole_page
def _in_both_cases(page: Page) -> set[str]:
    """The small letters that stand in one formula with their capitals."""
    formulas = (letters_in(each.rows[0]) for each in page.passages if each.rows)
    return {
        each.lower() for letters in formulas for each in letters if each != each.lower() and each.lower() in letters
    }


def _has_sizes(fact: Declaration) -> bool:
    return fact.description.shape not in (None, MATRIX, SQUARE)


def _needs_its_symmetry(view: View, repair: Repair) -> bool:
    """A transpose is not what a matrix lacks, if the step then holds only where that matrix is symmetric."""
    edit = repair.edit
    is_of_a_matrix = edit.slip is Slip.TRANSPOSE and isinstance(edit.old, Sym) and is_capital(edit.old)
    return is_of_a_matrix and not view.but(sides=repair.sides).seems_to_hold


def transposes_a_number(view: View, repair: Repair) -> bool:
    """The shapes then fit only because the letter is no longer taken for an array."""
    edit = repair.edit
    is_added = isinstance(edit.old, Sym) and edit.new == Transpose(edit.old)
    return is_added and loose_shape(view.but(sides=repair.sides).typing(view.lowering(edit.old))).is_scalar


def _is_harmless(view: View, repair: Repair) -> bool:
    """A number may be transposed, and a name that stands alone may be getting a new shape."""
    edit = repair.edit
    if isinstance(edit.old, Transpose):
        return loose_shape(view.but(sides=repair.sides).typing(view.lowering(view.unfolding(edit.new)))).is_scalar
    return (
        isinstance(edit.old, Sym) and edit.result is edit.new and (repair.side == 0 or isinstance(view.sides[0], Sym))
    )


def _may_be_laid_out_otherwise(claim: Claim, error: ShapeError, *, must_hold: bool) -> bool:
    """A tuple or a gradient may be a row or a column, two tuples side by side their inner product,
    and (a_ij)_ij a whole matrix.
    """
    has_slope = any(isinstance(node, Derivative) for node in walk(*error.culprits))
    is_of_tuples = all(shape.is_vector for shape in error.shapes) and any(
        isinstance(node, Matrix) for node in (*error.culprits, *claim.sides)
    )
    # No layout of a gradient lets a matrix multiply a vector of another length.
    is_of_a_matrix = must_hold and not all(shape.is_vector or shape.is_scalar for shape in error.shapes)
    is_of_slope = error.template == UNEQUAL_SHAPES or (isinstance(claim.sides[0], Derivative) and not is_of_a_matrix)
    is_of_slope &= any(isinstance(side, Derivative) for side in claim.sides)
    is_a_list = any(
        isinstance(side, Matrix)
        and (error.template in (UNFIT_BLOCK, UNEQUAL_SHAPES) or DOTS in side.entries)
        and "," in claim.setting.text(member.span)
        for side, member in zip(claim.sides, claim.members, strict=True)
    )
    is_of_slope |= has_slope
    # The (x, y) of P^t(x, y) selects an entry.
    pairs = adjacent_factors(walk(*claim.sides))
    is_a_list |= any(isinstance(pair[1], Matrix) and "," in _written(claim, pair[1]) for pair in pairs)
    is_a_list |= any(map(_lists_blocks, walk(*claim.sides)))
    return is_a_list or is_of_tuples or is_of_slope or any(is_func(side, "component") for side in claim.sides)


def _written(claim: Claim, part: Expr) -> str:
    return claim.setting.text(part.span) if part.span else ""


def _lists_blocks(node: Expr) -> bool:
    """Capitals before dots may be matrices, whose sizes are not kept."""
    return isinstance(node, Matrix) and DOTS in node.entries and any(map(is_capital, free_symbols(node.entries[0])))
