"""Text that users read, in their language. This must run on Python 3.9, and imports no Qt."""

from __future__ import annotations

from collections.abc import Callable

_translate: Callable[[str], str] = str


def translate_with(translate: Callable[[str], str]) -> None:
    """The plugin hands over Qt's translator as it starts. Plain Python keeps to English."""
    global _translate
    _translate = translate


def tr(text: str, /, **values: object) -> str:
    """The text in the user's language, with `values` in place of their {names}.

    Give a literal, so that `scripts/translations.py` finds it.
    """
    return _translate(text).format(**values) if values else _translate(text)
