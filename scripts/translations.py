"""Write i18n/cpt_mapper_<language>.ts for Qt Linguist, keeping what is translated, and compile it.

Usage: scripts/in-env python scripts/translations.py de
"""

import ast
import subprocess
import sys
from pathlib import Path
from string import Formatter

from lxml import etree

from headless import start_qgis

ROOT = Path(__file__).resolve().parent.parent
SOURCES = ("*.py", "algorithms/**/*.py", "processing_provider/**/*.py", "ui/*.py")


def texts_in_code() -> set[str]:
    """The literals given to `tr`, and the counts of the nouns given to `counted`."""
    from cpt_mapper.algorithms.core.errors import count_templates

    texts = set()
    for file in (file for pattern in SOURCES for file in ROOT.glob(pattern)):
        for call in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            name = getattr(getattr(call, "func", None), "id", "")
            if name == "tr" and isinstance(call.args[0], ast.Constant):
                texts.add(call.args[0].value)
            elif name == "counted" and isinstance(call.args[1], ast.Constant):
                texts.update(count_templates(call.args[1].value))
    return texts


def declared_texts() -> set[str]:
    """What is translated as it is shown: the tools' titles, help and parameters, and the fields."""
    start_qgis()
    from cpt_mapper.algorithms.core import translation
    from cpt_mapper.algorithms.core.fields import LABELS
    from cpt_mapper.processing_provider.provider import TOOLS

    texts, usual = set(LABELS.values()), translation._translate
    translation.translate_with(lambda text: texts.add(text) or text)
    try:
        for kind in TOOLS:
            tool = kind().create()
            tool.displayName(), tool.group(), tool.tags(), tool.shortHelpString()
            texts.add(kind.RESULT)
    finally:
        translation.translate_with(usual)
    return texts


def write_catalogue(path: Path, language: str, translated: dict[str, str]) -> None:
    """Texts that the plugin no longer has are dropped."""
    from cpt_mapper.language import CONTEXT

    root = etree.Element("TS", version="2.1", language=language, sourcelanguage="en")
    context = etree.SubElement(root, "context")
    etree.SubElement(context, "name").text = CONTEXT
    for text in sorted(texts_in_code() | declared_texts()):
        message = etree.SubElement(context, "message")
        etree.SubElement(message, "source").text = text
        state = {} if translated.get(text) else {"type": "unfinished"}
        etree.SubElement(message, "translation", state).text = translated.get(text)
    path.parent.mkdir(exist_ok=True)
    etree.ElementTree(root).write(path, encoding="utf-8", pretty_print=True, xml_declaration=True)
    subprocess.run(["lrelease", "-silent", path], check=True)


def read_catalogue(path: Path) -> dict[str, str]:
    """It refuses a translation whose {names} are not those of its source."""

    def names(text: str) -> set[str]:
        return {name for _, name, _, _ in Formatter().parse(text) if name is not None}

    messages = etree.parse(path).iter("message") if path.exists() else ()
    translated = {m.findtext("source"): m.findtext("translation") for m in messages}
    for source, text in translated.items():
        if text and names(text) != names(source):
            sys.exit(f"{path.name}: '{text}' must keep the names in braces of '{source}'.")
    return translated


if __name__ == "__main__":
    start_qgis()
    for code in sys.argv[1:]:
        file = ROOT / "i18n" / f"cpt_mapper_{code}.ts"
        write_catalogue(file, code, read_catalogue(file))
