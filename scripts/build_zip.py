"""Build the plugin in dist/, for Plugins > Install from ZIP."""

import configparser
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SHIPPED = (
    *(
        "__init__.py",
        "language.py",
        "plugin.py",
        "metadata.txt",
        "LICENSE",
        "README.md",
        "CHANGELOG.md",
        "CONTRIBUTING.md",
        "requirements.txt",
    ),
    *("algorithms/**/*.py", "processing_provider/**/*.py", "icons/*.svg", "docs/**/*.*"),
    *("ui/*.py", "i18n/*.qm", "processing_provider/models/*.model3"),
)


def build_zip(folder: Path) -> Path:
    metadata = configparser.ConfigParser()
    metadata.read(ROOT / "metadata.txt", encoding="utf-8")
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"cpt_mapper-{metadata['general']['version']}.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in sorted(file for pattern in SHIPPED for file in ROOT.glob(pattern)):
            archive.write(file, Path("cpt_mapper") / file.relative_to(ROOT))
    return path


if __name__ == "__main__":
    print(build_zip(ROOT / "dist"))
