"""Environments in which a package is absent, broken or old, or Python is too old."""

import os

# Python runs these as it starts, before QGIS has imported anything.
_ABSENT = """
import sys
from importlib.machinery import PathFinder

class Without(PathFinder):
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        return None if name in {modules!r} else super().find_spec(name, path, target)

sys.meta_path[sys.meta_path.index(PathFinder)] = Without
"""
_OLD_PYTHON = "import cpt_mapper.algorithms.packages as p; p.OLDEST_PYTHON = (3, 99)"


def hiding(package, how, folder):
    module = package.module.partition(".")[0]
    absent, error = [module] * (how == "absent"), "ImportError"
    # QGIS's own Python imports these, and does not start if one fails in any other way.
    if module in ("numpy", "shapely"):
        absent, error = absent + ["shapely"] * (module == "numpy"), "ModuleNotFoundError"
    variables = _starting_with(_ABSENT.format(modules=absent), folder)
    if how != "absent":
        fake = folder / "hidden" / module
        fake.mkdir()
        (fake / "__init__.py").write_text("" if how == "old" else f"raise {error}('no such DLL')")
        (fake / f"{package.module.rpartition('.')[2]}.py").touch()
        if how == "old":
            fake.with_name(f"{module}-0.9.1.dist-info").mkdir()
    return variables


def too_old_a_python(folder):
    return _starting_with(_OLD_PYTHON, folder)


def _starting_with(script, folder):
    (folder / "hidden").mkdir()
    (folder / "hidden/sitecustomize.py").write_text(script)
    paths = [str(folder / "hidden"), os.environ["PYTHONPATH"]]
    return os.environ | {"PYTHONPATH": os.pathsep.join(paths)}
