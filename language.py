"""Loading the translation for QGIS's language. This must run on Python 3.9."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from qgis.core import QgsApplication
from qgis.PyQt.QtCore import QCoreApplication, QTranslator

from .algorithms.core.translation import translate_with

CONTEXT = "CptMapper"
FOLDER = Path(__file__).resolve().parent / "i18n"


def install_translation(folder: Path = FOLDER) -> QTranslator:
    """It lasts as long as the result is kept. Where there is none, the plugin speaks English."""
    translator = QTranslator()
    if translator.load(f"cpt_mapper_{QgsApplication.locale()}", str(folder)):
        QCoreApplication.installTranslator(translator)
    translate_with(partial(QCoreApplication.translate, CONTEXT))
    return translator
