"""What an examiner can say of an answer."""

from enum import StrEnum


class Grade(StrEnum):
    CORRECT = "correct"
    ROUNDED_EARLY = "rounded-early"
    OTHER_CONVENTION = "other-convention"
    WRONG = "wrong"
    # By the lecturer, to an essay.
    GIVEN = "given"
    UNREADABLE = "unreadable"
