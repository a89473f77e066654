"""Users' text in figures: never read as a formula, and legible in any script."""

from functools import cache
from typing import Any

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

_FAMILY = "DejaVu Sans"
# Installed fonts that have been found to hold letters which the usual one lacks
_fallbacks: dict[str, frozenset[int]] = {}


def plain(text: str) -> str:
    """A letter that no font has becomes its code, so that two names never print alike."""
    if not text.isascii():
        text = "".join(c if c.isascii() or _has_font(c) else f"[U+{ord(c):04X}]" for c in text)
    # Between dollar signs, matplotlib would read a formula.
    return text.replace("$", r"\$")


class LetteredFigure(Figure):
    """It uses those fonts without changing the settings that other plugins' figures share."""

    def draw(self, renderer: Any) -> None:
        """Matplotlib's, after giving the fallback fonts to any text that may need them."""
        for text in self.findobj(Text) if _fallbacks else []:
            if not text.get_text().isascii():
                text.set_fontfamily([_FAMILY, *_fallbacks])
        super().draw(renderer)


@cache
def _has_font(letter: str) -> bool:
    usual = _letters_in(font_manager.findfont(_FAMILY))
    if any(ord(letter) in letters for letters in (usual, *_fallbacks.values())):
        return True
    # A "last resort" font has a box for every letter.
    families = {font.name for font in font_manager.fontManager.ttflist if "Resort" not in font.name}
    for family in sorted(families, key=lambda name: ("Sans" not in name, name)):
        letters = _letters_in(font_manager.findfont(font_manager.FontProperties(family=[family])))
        if ord(letter) in letters:
            _fallbacks[family] = letters
            return True
    return False


@cache
def _letters_in(path: str) -> frozenset[int]:
    try:
        return frozenset(FT2Font(path).get_charmap())
    except (OSError, RuntimeError):
        return frozenset()
