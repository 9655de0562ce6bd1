"""One rule to a file. A rule only says what it suspects and on what evidence; the policy makes findings of that."""

from collections.abc import Callable, Iterable

from ..judging.links import Judged
from ..model.page import Page, Passage
from ..model.setting import Setting
from ..suspicion import Suspicion
from .against_itself import against_itself
from .altered_part import altered_part
from .argument import summed_argument, wrong_argument
from .bracket import unpaired_bracket
from .dangling_operator import dangling_operator, empty_operand
from .differential import wrong_differential
from .divisor import wrong_divisor
from .doubled import doubled_bar, doubled_sign
from .enumeration import broken_ends, broken_pattern, broken_signs
from .free_index import free_index
from .growing_density import growing_density
from .improper_density import improper_density, improper_expression
from .index import idle_index, idle_listing
from .inverted_ratio import inverted_ratio, quoted_ratio
from .limits import wrong_limits
from .linear_law import linear_law
from .lone_symbol import lone_symbol
from .look_alike import look_alike
from .lost_arg import lost_arg
from .lost_backslash import lost_backslash
from .lost_transpose import lost_transpose, untransposed_form
from .named_formula import named_expression, named_formula
from .normal_density import normal_density
from .outvoted_part import outvoted_part
from .repeated_entry import repeated_entry
from .repeated_term import repeated_term
from .reversed_bound import reversed_bound
from .reversed_rule import reversed_rule
from .script import broken_script
from .shape import misfit
from .slope import broken_chain_rule, broken_slope
from .stray_limit import stray_limit
from .turned_matrix import turned_matrix
from .uncentred import uncentred
from .wrong_equation import wrong_equation
from .wrong_layer import wrong_layer
from .wrong_number import wrong_number
from .wrong_statistic import unusual_convention, wrong_statistic
from .wrong_step import wrong_step
from .wrong_transform import wrong_transform

FORMULA_RULES: list[Callable[[Page, Passage], Iterable[Suspicion]]] = [
    unpaired_bracket,
    dangling_operator,
    empty_operand,
    doubled_sign,
    doubled_bar,
    broken_script,
    wrong_limits,
    idle_index,
    idle_listing,
    free_index,
    wrong_differential,
    broken_slope,
    broken_chain_rule,
    broken_pattern,
    broken_signs,
    broken_ends,
    repeated_term,
    repeated_entry,
    lost_backslash,
    look_alike,
    lone_symbol,
    lost_arg,
    lost_transpose,
    untransposed_form,
    wrong_argument,
    summed_argument,
    wrong_divisor,
    against_itself,
    quoted_ratio,
]
LINK_RULES: list[Callable[[Judged], Iterable[Suspicion]]] = [
    misfit,
    inverted_ratio,
    wrong_statistic,
    wrong_number,
    wrong_transform,
    wrong_step,
    wrong_equation,
    reversed_bound,
    reversed_rule,
    named_formula,
    improper_density,
    linear_law,
]
# They go by the look of a part, so they are heard once the other rules have seen the whole chain.
LAST_RULES: list[Callable[[Judged], Iterable[Suspicion]]] = [
    normal_density,
    growing_density,
    altered_part,
    outvoted_part,
    uncentred,
    turned_matrix,
    wrong_layer,
    stray_limit,
]
# For formulas without a relation.
EXPRESSION_RULES: list[Callable[[Setting], Iterable[Suspicion]]] = [named_expression, improper_expression]
# For links that hold.
REMARK_RULES: list[Callable[[Judged], Iterable[Suspicion]]] = [unusual_convention]
