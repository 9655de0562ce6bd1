"""A row that ends in + or −, where the next begins with =. On one row, "+ =" is an update.

s &= a + \\\\ &= b
"""

from collections.abc import Iterator

from ..model.page import Page, Passage
from ..suspicion import Suspicion, plain


def dangling_operator(page: Page, passage: Passage) -> Iterator[Suspicion]:
    for chain in passage.chains:
        for member, relation in zip(chain.members, chain.relations, strict=False):
            last = member.items[-1] if len(member.items) > 1 and relation.text == "=" else None
            if last and last.kind in {"+", "-"} and r"\\" in page.source.math[last.span.end : relation.span.start]:
                yield plain("dangling-operator", last.span, f"no term follows this {last.kind}")
