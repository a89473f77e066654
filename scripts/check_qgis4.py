"""Find, without running it, what in the plugin would fail on QGIS 4 and Qt 6."""

import ast
import enum
import importlib
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SOURCES = ("*.py", "processing_provider/**/*.py", "ui/*.py", "algorithms/**/*.py")
# Gone from Qt 6 or PyQt6, or from the module that Qt 5 had them in
REMOVED_MODULES = ("PyQt5", "PyQt6", "sip", "qgis.PyQt.QtWebKit", "matplotlib.backends.backend_qt5")
REMOVED_NAMES = {"QVariant", "QRegExp", "QDesktopWidget", "QTextCodec", "QMatrix", "qApp", "NULL"}
REMOVED_ATTRIBUTES = {"exec_", "print_", "qRegisterResourceData", "toTime_t", "MidButton"}


def is_enum_value(value):
    """sip's enums of Qt 5 are ints of a class of their own."""
    return isinstance(value, enum.Enum) or type(type(value)).__name__ == "enumtype"


def is_enum_class(value):
    return isinstance(value, enum.EnumMeta) or type(value).__name__ == "enumtype"


def live_names(tree):
    """What a file imports from QGIS and Qt."""
    names = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("qgis"):
            module = importlib.import_module(node.module)
            for alias in node.names:
                names[alias.asname or alias.name] = getattr(module, alias.name, None)
    return names


def resolve(node, names):
    if isinstance(node, ast.Attribute):
        return getattr(resolve(node.value, names), node.attr, None)
    return names.get(node.id) if isinstance(node, ast.Name) else None


def faults_in(source):
    tree = ast.parse(source)
    names = live_names(tree)
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            imported = [alias.name for alias in node.names]
            for module in imported if isinstance(node, ast.Import) else [node.module or ""]:
                if module.startswith(REMOVED_MODULES) and not getattr(node, "level", 0):
                    yield node.lineno, f"import {module} through qgis.PyQt, or not at all"
            for name in REMOVED_NAMES.intersection(imported):
                yield node.lineno, f"{name} is not in Qt 6"
        elif isinstance(node, ast.Attribute):
            owner, value = resolve(node.value, names), resolve(node, names)
            if node.attr in REMOVED_ATTRIBUTES:
                yield node.lineno, f"{node.attr} is not in Qt 6"
            elif isinstance(owner, type) and not is_enum_class(owner) and is_enum_value(value):
                yield (
                    node.lineno,
                    f"write {ast.unparse(node)} with its enum, {type(value).__name__}",
                )


def main():
    files = sorted(file for pattern in SOURCES for file in ROOT.glob(pattern))
    faults = [
        f"{file.relative_to(ROOT)}:{line}: {fault}"
        for file in files
        for line, fault in faults_in(file.read_text(encoding="utf-8"))
    ]
    print("\n".join(faults) or f"Nothing in {len(files)} files is known to fail on QGIS 4.")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
