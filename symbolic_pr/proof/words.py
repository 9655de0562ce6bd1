"""Sentences for the reader, in English and Chinese."""

from enum import StrEnum

# Stands for a dollar sign in a user's words, where a real one would open a formula.
DOLLAR = "\ue001"


class Language(StrEnum):
    ENGLISH = "en"
    CHINESE = "zh"


class Words(str):
    """An English sentence that carries its Chinese version."""

    chinese: str


def say(english: str, chinese: str) -> Words:
    words = Words(english)
    words.chinese = chinese
    return words


def in_chinese(text: str) -> str:
    return spoken(text, Language.CHINESE)


def spoken(text: str, language: Language) -> str:
    """A plain string is the same in both languages."""
    return text.chinese if language is Language.CHINESE and isinstance(text, Words) else str(text)
