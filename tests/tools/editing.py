"""Changing layers as a user does in the attribute table."""

from qgis.core import QgsFeatureRequest

from helpers import ROOT
from layers import opened, run

RELEASED = ROOT / "tests/stored/0.2.0"


def edited(layer, where, z=None, **changes):
    """A temporary copy. Each change is a value, or a function of the old one."""
    copy = opened(layer).materialize(QgsFeatureRequest())
    features = list(copy.getFeatures(where))
    assert features
    index = copy.fields().indexOf
    values = {
        f.id(): {index(n): new(f[n]) if callable(new) else new for n, new in changes.items()}
        for f in features
    }
    assert copy.dataProvider().changeAttributeValues(values)
    for feature in features if z else []:
        shape = feature.geometry()
        shape.get().setZ(z(shape.get().z()))
        copy.dataProvider().changeGeometryValues({feature.id(): shape})
    return copy


def by(step):
    return lambda value: value + step


def saved(layer, path):
    """CSV keeps the position in two columns, as this plugin writes it, and so loses Z."""
    is_csv = path.suffix == ".csv"
    options = "GEOMETRY=AS_XY" if is_csv else ""
    run("native:savefeatures", INPUT=layer, OUTPUT=path, LAYER_OPTIONS=options)
    if not is_csv:
        return opened(path)
    address = f"{path.as_uri()}?xField=X&yField=Y&crs={opened(layer).crs().authid()}"
    return type(opened(layer))(address, path.stem, "delimitedtext")


def less(layer, *fields):
    return run("native:deletecolumn", INPUT=layer, COLUMN=list(fields))["OUTPUT"]


def with_field(layer, name, formula):
    return run("native:fieldcalculator", INPUT=layer, FIELD_NAME=name, FORMULA=formula)["OUTPUT"]
