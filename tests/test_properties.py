from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from trees import GIVEN, B, S, a, formulas, j, k, n, scalars, x, z

from symbolic_pr import verify
from symbolic_pr.algebra.normal import Algebra
from symbolic_pr.algebra.prove import proves_equal
from symbolic_pr.errors import Unsupported
from symbolic_pr.expr.build import IMAGINARY, delta, summation
from symbolic_pr.expr.nodes import ONE, Derivative, Mul, Reduce, Span, Sym, as_expr
from symbolic_pr.expr.shapes import ShapeError, common_shape
from symbolic_pr.expr.walk import map_children
from symbolic_pr.latex.printer import to_latex
from symbolic_pr.notes.check import check_text
from symbolic_pr.notes.repair.edits import edits, material_of
from symbolic_pr.numeric.compare import Trial, Witness, worlds_for


def numbers_refute(left, right):
    with suppress(Unsupported):
        comparison = Trial.of(worlds_for((left, right), 6, variation=1), (left, right)).compare(left, right)
        return any(comparison.recheck(int(place)) for place in comparison.differs.nonzero()[0])
    return False


def spanned(expr):
    return replace(map_children(expr, spanned), span=Span(0, 1))


@given(formulas(3))
def test_printing_and_parsing_round_trip(expr):
    assert verify(f"{to_latex(expr)} = 0", GIVEN).left.expr == expr


@given(formulas(3))
def test_the_normal_form_has_the_value_of_the_formula(expr):
    with suppress(Unsupported):
        assert not numbers_refute(expr, Algebra().canonical(expr))


@given(formulas(2))
def test_a_formula_is_proved_equal_to_its_normal_form(expr):
    with suppress(Unsupported):
        assert proves_equal(expr, Algebra().canonical(expr))


@settings(max_examples=250)
@given(formulas(2), st.integers(0, 1000))
def test_the_algebra_never_proves_what_the_numbers_refute(expr, pick):
    """A near miss is where an unsound rule would show."""
    # Only what has a place in a text is edited.
    expr = spanned(expr)
    slips = [edit.result for edit in edits(expr, material_of(expr, ONE, lambda _: True))]
    assume(slips)
    with suppress(ShapeError):
        other = slips[pick % len(slips)]
        common_shape((expr, other), "")
        assert not (proves_equal(expr, other) and numbers_refute(expr, other))


@given(scalars(2), st.sampled_from([x, B, S]))
def test_symbolic_gradients_agree_with_finite_differences(body, variable):
    gradient = Derivative(Mul((body, x.T, B, S, x)), variable)
    with suppress(Unsupported):
        assert not numbers_refute(gradient, Algebra().canonical(gradient))


PIECES = r"x y A 1 2 .5 = = + - / ^ _ ^T ^{-1} ( ) [ ] { } | \| , & \\ \frac \sum_i \ln \nabla \partial \int d \cdot '"


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES.split()), min_size=1, max_size=12))
def test_any_formula_leaves_the_next_one_checked(pieces):
    result = check_text(f"$$ {' '.join(pieces)} $$\n\nAlso\n\n$$2 + 2 = 5$$")
    assert not [link.reason for link in result.links if "internal error" in link.reason]
    assert 5 in [finding.line for finding in result.findings]


_SUMMANDS = [z[j].T * z[k], delta(j, k), x.T * z[j], x.T * z[k], a, summation(k, z[k], n).T * z[j]]


@given(st.lists(st.sampled_from(_SUMMANDS), min_size=1, max_size=3), st.sampled_from([z[j], z[k], ONE]), st.booleans())
def test_nested_sums_keep_their_value_in_normal_form(factors, last, skips):
    expr = summation(j, summation(k, Mul((*factors, last)), n, skipping=j if skips else None), n)
    with suppress(Unsupported):
        assert not numbers_refute(expr, Algebra().canonical(expr))


def test_the_largest_of_complex_numbers_is_refused_in_long_floats():
    index = Sym("k")
    largest = Reduce("max", index, IMAGINARY * index, ONE, as_expr(3))
    with pytest.raises(Unsupported, match="real number"):
        Witness.at(worlds_for([largest], 1), (largest, ONE), 30)
