"""The tools are found by the field's words, and speak the user's language."""

from importlib import import_module

import pytest
from qgis.core import QgsApplication, QgsProcessingException, QgsSettings
from qgis.gui import QgsProcessingToolboxProxyModel
from qgis.PyQt.QtCore import QModelIndex

from cpt_mapper.language import install_translation
from cpt_mapper.processing_provider.provider import TOOLS

from cases import definition_of, files_for
from layers import Log, run
from translations import declared_texts, read_catalogue, texts_in_code, write_catalogue


def found_by(words):
    toolbox = QgsProcessingToolboxProxyModel()
    toolbox.setFilterString(words)

    def tools_under(parent):
        for index in (toolbox.index(row, 0, parent) for row in range(toolbox.rowCount(parent))):
            if tool := toolbox.toolboxModel().algorithmForIndex(toolbox.mapToSource(index)):
                yield tool.id()
            yield from tools_under(index)

    return {name.removeprefix("cpt:") for name in tools_under(QModelIndex()) if name[:4] == "cpt:"}


@pytest.mark.parametrize(
    ("words", "tool"),
    [
        ("cross-validation", "krige"),
        ("cross-section", "section"),
        ("isopach", "groundmodel"),
        ("CPTu", "interpret"),
        ("shear strength", "interpret"),
        ("bearing layer", "pickhorizon"),
        ("gef", "import"),
    ],
)
def test_the_toolbox_finds_a_tool_by_the_fields_words(words, tool):
    found = found_by(words)
    assert tool in found and "examplesite" not in found


@pytest.fixture(scope="module")
def catalogue(tmp_path_factory):
    """A made-up language, which puts every text in guillemets."""
    path = tmp_path_factory.mktemp("i18n") / "cpt_mapper_eo.ts"
    write_catalogue(path, "eo", {text: f"«{text}»" for text in texts_in_code() | declared_texts()})
    return path


@pytest.fixture
def translated(catalogue, inputs):
    # A module that loaded now would keep its translated constants for later tests.
    for tool in TOOLS:
        import_module(f"{tool.__module__}_run")
    settings = QgsSettings()
    settings.setValue("locale/userLocale", "eo")
    settings.setValue("locale/overrideFlag", True)
    try:
        translator = install_translation(catalogue.parent)
    finally:
        settings.remove("locale")
    yield
    QgsApplication.removeTranslator(translator)


def test_every_tool_runs_and_speaks_in_another_language(translated, tool, tmp_path):
    definition, parameters = tool
    created, log = definition.create(), Log()
    shown = [created.displayName(), created.group(), created.shortDescription()]
    shown += [text for p in created.parameterDefinitions() for text in (p.description(), p.help())]
    run(definition.name(), log, **parameters | files_for(definition, tmp_path, every_output=False))
    notes = [line for line in log.lines if not line.startswith("Results")]
    assert [text for text in shown + notes if not text.startswith("«")] == []


def test_errors_are_translated(translated, readings):
    with pytest.raises(QgsProcessingException, match=r"«.*'nothing'"):
        run("krige", INPUT=readings, FIELD="nothing")
    assert definition_of("krige").displayName() == "«Krige»"


def test_a_translation_must_keep_its_names(catalogue, tmp_path):
    assert read_catalogue(catalogue)["Krige"] == "«Krige»"
    broken = tmp_path / "broken.ts"
    broken.write_text(catalogue.read_text("utf-8").replace("«{count}", "«{Zahl}"), "utf-8")
    with pytest.raises(SystemExit, match="must keep the names"):
        read_catalogue(broken)
