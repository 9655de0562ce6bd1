"""The standing of a link that states a named formula."""

from itertools import combinations

from ...expr.nodes import ONE, Add, Call, Derivative, Expr, Integral, Mul, Num, Pow, Reduce, Sym, Transpose, as_expr
from ...expr.walk import adjacent_factors, children, free_symbols, is_capital, is_func, mentions, terms_of, walk
from ...latex.vocabulary import TWO_WAYS
from ...proof.verdict import Verdict, unchecked
from ..judging.equality import views_with_values
from ..judging.standing import Standing, excused
from ..lexicon import CUES
from ..model.claim import Claim
from ..model.conventions import Assumption
from ..model.definitions import Definition, key_of
from ..model.facts import Naming
from ..model.page import Page, of_whole_page
from ..model.standard import members
from ..model.view import View
from .casting import Match, letter_of, shifted_indices, shows_arrays
from .cues import says
from .customs import needs_square, other_custom
from .miscast import is_miscast, passes_over_a_letter
from .naming import is_name_for
from .recognition import Statement, statement_of

_JUST_BEFORE = 200


def recalled(claim: Claim, standing: Standing) -> Standing | None:
    statement = statement_of(claim)
    if statement is None or _goes_against_the_page(claim):
        return None
    exact = statement.matches(statement.named)
    matches = sorted(exact, key=lambda match: (match.is_scaled, not statement.has_the_label_of(match.entry)))
    # A later link of a chain is a step, which a likeness to a known formula does not excuse.
    is_step = claim.first > 0 and statement.sides[0] is not claim.sides[0] and not statement.relation
    meant = [match for match in matches if is_meant(statement, match)]
    for match in meant:
        found = _standing(statement, match)
        if found and found.holds and (doubt := _doubt(statement, match, meant)):
            # It may as well be a slip, so the rules are heard.
            found = Standing(unchecked(doubt))
        if found and (found.holds or not is_step):
            return found
    is_bare = standing.decision.verdict is Verdict.DEFINITION and len(claim.setting.chain.relations) == 1
    for entry in statement.named if is_bare and not statement.relation and len(statement.uses) > 1 else ():
        is_named = statement.introduces(entry) and statement.is_called(entry) and not entry.has_namesakes
        if is_named and not statement.rules_out(entry):
            return Standing(unchecked(f"it may be {entry.title}, but the catalog knows that in other forms only"))
    return None


def _doubt(statement: Statement, match: Match, meant: list[Match]) -> str | None:
    """Why a formula that equals a wording may still be wrong."""
    title, letters = match.entry.title, set(match.wording.letters)
    if is_miscast(meant, statement.sides[0]) or all(
        passes_over_a_letter(each, statement.trees_before) for each in meant
    ):
        return f"it has the form of {title}, but an index, a condition or a letter is not the usual one"
    is_named = any(statement.introduces(each.entry) for each in meant)
    for entry in () if is_named else statement.named:
        is_a_rival = any(set(wording.letters) == letters for wording in entry.wordings)
        if is_a_rival and statement.introduces(entry) and statement.is_called(entry):
            return f"it has the form of {title}, but the words name {entry.title}"
    return None


def _goes_against_the_page(claim: Claim) -> bool:
    """The words put in the page's own definitions, or it is the slope of the latest, and those give something else."""
    setting = claim.setting
    is_put_in = CUES["substitution"].search(setting.page.prose.lead_in(setting.passage.number))
    if not (is_put_in or isinstance(claim.sides[0], Derivative)):
        return False
    views = (view for view in views_with_values(claim) if view.names and not view.unmatched and not view.obstacle)
    if is_put_in:
        return any(views)
    own = (view for view in views if all(_was_just_given(name, claim) for name in view.names))
    return any(view.is_near and view.comparison.plainly_differs for view in own)


def _was_just_given(name: Naming | Definition, claim: Claim) -> bool:
    """Not the left side itself, whose prime is then a part of its name."""
    if not isinstance(name, Naming) or name.definition.key == key_of(claim.sides[0]):
        return False
    return claim.setting.scope.is_within(name, _JUST_BEFORE)


def is_meant(statement: Statement, match: Match) -> bool:
    return (
        (statement.is_long or statement.is_called(match.entry))
        and not statement.rules_out(match.entry)
        and (not match.is_scaled or match.may_be_scaled)
    )


def layout_of(statement: Statement) -> str:
    """Whether the page declares its vectors as "rows" or "columns", or shows the latter as in wᵀx and xᵀAx."""
    shapes = (statement.claim.setting.scope.description(symbol).shape for symbol in free_symbols(statement.tree))
    declared = next(("rows" if shape.rows == ONE else "columns" for shape in shapes if shape and shape.is_vector), "")
    page = statement.claim.setting.page
    is_shown = any(symbol.name in _shown_as_columns(page) for symbol in free_symbols(statement.tree))
    is_shown = is_shown or bool(CUES["columns"].search(statement.paragraph))
    return declared or ("columns" if is_shown and not page.speaks_of("rows") else "")


@of_whole_page
def _shown_as_columns(page: Page) -> set[str]:
    products = (node.factors for node in page.nodes if isinstance(node, Mul))
    ends = (f[-1] for f in products if isinstance(f[-3:][0], Transpose) and f[-2:] != (Transpose(f[-1]), f[-1]))
    pairs = ((_untransposed(page, first), second) for first, second in adjacent_factors(page.nodes))
    # The x - μ of (x - μ)ᵀΣ⁻¹(x - μ), whose second bracket is still an argument here.
    starts = (
        first for first, second in pairs if isinstance(first, Add) and any(map(is_capital, free_symbols(second)[:1]))
    )
    return {term.name for end in (*ends, *starts) for term in terms_of(end) if isinstance(term, Sym)}


def _untransposed(page: Page, factor: Expr) -> Expr | None:
    is_raised_to_t = page.transposes_by_t and isinstance(factor, Pow) and factor.exponent == Sym("t")
    return children(factor)[0] if isinstance(factor, Transpose) or is_raised_to_t else None


def is_by_columns(statement: Statement, table: Expr) -> bool:
    """The page defines a_ij as the probability of i given j, or speaks of its columns."""
    facts = statement.claim.setting.scope.recent(Naming, table.family)[:1] if isinstance(table, Sym) else []
    for name, value in ((fact.definition.name, fact.definition.value) for fact in facts):
        if isinstance(name, Sym) and isinstance(value, Call) and name.indices:
            return mentions(value.args[0], name.indices[0])
    return bool(CUES["by_columns"].search(statement.paragraph))


def at_defined_sizes(view: View) -> View:
    """Where all sizes are the same, a mean over the rest is undefined."""
    return next((each for each in (view, view.but(variation=1), view.but(variation=3)) if not each.obstacle), view)


def is_upheld(view: View) -> bool:
    return view.seems_to_hold and view.suits_the_page


def _is_entrywise(match: Match, tree: Expr) -> bool:
    """A formula of numbers is also written for vectors, entry by entry."""
    has_matrices = any(map(is_capital, free_symbols(tree)))
    return not (match.wording.has_arrays or shows_arrays(tree) or has_matrices)


def _has_more_than_roles(claim: Claim) -> bool:
    """A match sees no decisions at a sign, no base of a logarithm, and no range that alone tells two parts apart."""
    nodes = walk(*claim.sides)
    regions = [node for node in nodes if isinstance(node, Integral) and node.lower and not node.upper]
    sums = {node for node in nodes if isinstance(node, Reduce)}
    is_told_by_limits = any(
        a.upper != b.upper and (a.body == b.body or (a.index == b.index and a.lower == b.lower and a.upper and b.upper))
        for a, b in combinations(sums, 2)
    )
    exponents = (node.exponent for node in nodes if isinstance(node, Pow) and isinstance(node.base, Num))
    has_two_bases = any(is_func(node, "ln") for node in walk(*exponents))
    return claim.relation in TWO_WAYS or len(regions) > 1 or is_told_by_limits or has_two_bases


def _joins_limits(claim: Claim, match: Match) -> bool:
    """A sum within a sum has the outer one's limit, where the wording's two count different things."""
    own, usual = (
        {
            outer.upper == inner.upper
            for outer in walk(value)
            if isinstance(outer, Reduce) and outer.upper
            for inner in walk(outer.body)
            if isinstance(inner, Reduce) and inner.upper
        }
        for value in (claim.sides[1], members(match.wording.latex)[1])
    )
    return True in own and usual == {False}


def _standing(statement: Statement, match: Match) -> Standing | None:
    claim, title, layout = statement.claim, match.entry.title, layout_of(statement)
    has_rows = any(wording.is_for_rows for wording in match.entry.wordings)
    if has_rows and layout and match.wording.is_for_rows != (layout == "rows"):
        return None
    # An identity is about the page's own symbols, so it rests on what the page has defined them to be.
    own = (player for role, player in match.players.items() if isinstance(player, Sym) and letter_of(role) != r"\Sigma")
    if statement.relation == "=" and any(claim.setting.scope.recent(Naming, player.family) for player in own):
        return None
    if match.is_scaled and match.entry.scale != "direction":
        return Standing(unchecked(f"it is a multiple of {title}, which may be meant"), is_excused=True)
    expected, tree = match.beside(statement.tree)
    view = View(claim.setting, (Mul((as_expr(match.factor), expected)) if match.is_scaled else expected, tree))
    if not is_upheld(view := at_defined_sizes(view)):
        view = view.but(options=frozenset({Assumption.NUMBERS}))
        if not (_is_entrywise(match, tree) and view.seems_to_hold):
            return None
    if match.out_of_step(statement.sides[0]) or needs_square(view):
        return None
    if match.has_traded_letters:
        # It may as well be a slip, so the rules are heard.
        return Standing(excused(f"two letters or indices of {title} are meant the other way round").decision)
    if match.wording.is_for_rows and not layout:
        return excused("its vectors are rows")
    if match.wording.case is not None and not says(statement.paragraph, match.wording.case):
        return Standing(unchecked(f"it is {title} only in a special case or convention"))
    if custom := other_custom(statement, match):
        return Standing(unchecked(f"it is {title} for {custom}, which the page does not have"), is_excused=True)
    decision = view.decide(seeks_proof=False)
    is_whole = statement.sides[1] is claim.sides[statement.place] and (
        statement.relation or is_name_for(*claim.sides, match)
    )
    if not decision.verdict.holds or not is_whole or _has_more_than_roles(claim) or _joins_limits(claim, match):
        reason = f"it has the form of {title}, but the rest of it was not checked"
        return Standing(unchecked(reason), is_excused=True)
    reason = f"it is {'a multiple of ' if match.is_scaled else ''}{title}"
    if any(isinstance(node, Reduce) and node.conditions for node in walk(*claim.sides)):
        reason = f"{reason}, if its sums run over the right terms"
    elif _has_steps(*claim.sides) and not _has_steps(*members(match.wording.latex)):
        reason = f"{reason}, if its layers or steps are numbered rightly"
    return Standing(decision.saying(reason), view)


def _has_steps(*sides: Expr) -> bool:
    return any(shift for side in sides for _, shift in shifted_indices(side))
