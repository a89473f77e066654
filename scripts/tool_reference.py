"""Write docs/tools.md from the tools' own help."""

from pathlib import Path

from headless import start_qgis

PAGE = Path(__file__).resolve().parent.parent / "docs" / "tools.md"
INTRODUCTION = """# Tool reference

`scripts/in-env python scripts/tool_reference.py` writes this page from the tools' help. A parameter
in **bold** has no default and must be given.
"""


def describe(parameter) -> str:
    is_optional = parameter.flags() & parameter.Flag.FlagOptional
    default = parameter.defaultValue()
    is_required = default is None and not is_optional and not parameter.isDestination()
    name = f"**`{parameter.name()}`**" if is_required else f"`{parameter.name()}`"
    text = f"{parameter.description()}. {parameter.help()}"
    if parameter.type() == "enum":
        text += " One of: " if not parameter.allowMultiple() else " Any of: "
        text += ", ".join(f"`{option}`" for option in parameter.options()) + "."
    shown = "output" if parameter.isDestination() else "" if default is None else f"`{default}`"
    return f"| {name} | {shown} | {text} |"


def reference() -> str:
    start_qgis()
    from cpt_mapper.processing_provider.provider import TOOLS

    lines = [INTRODUCTION]
    for kind in TOOLS:
        tool = kind().create()
        lines += [
            f"## {tool.displayName()} (`cpt:{tool.name()}`)\n",
            tool.shortHelpString().replace("\n", "\n\n"),
        ]
        lines += [
            "\n| Parameter | Default | Meaning |\n|---|---|---|",
            *map(describe, tool.parameterDefinitions()),
        ]
        scores = [output for output in tool.outputDefinitions() if output.type() == "outputNumber"]
        lines += [
            *(f"| `{score.name()}` | number out | {score.description()}. |" for score in scores),
            "",
        ]
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
