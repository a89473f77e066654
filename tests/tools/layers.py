"""Running tools, and making and reading layers, without the plugin's own reader and writer."""

import numpy as np
from osgeo import gdal
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsFeature,
    QgsGeometry,
    QgsPointXY,
    QgsProcessingFeedback,
    QgsVectorLayer,
)

TEMPORARY = "TEMPORARY_OUTPUT"


class Log(QgsProcessingFeedback):
    def __init__(self):
        super().__init__()
        self.lines = []

    def pushInfo(self, text):
        self.lines.append(text)

    pushWarning = pushInfo

    def reportError(self, text, fatalError=False):
        self.lines.append(text)

    def __contains__(self, text):
        return any(text in line for line in self.lines)


def cancelling_at(percent):
    log = Log()
    log.progressChanged.connect(lambda done: log.cancel() if done >= percent else None)
    return log


def run(tool, log=None, **parameters):
    import processing
    from qgis.core import QgsApplication

    tool = tool if ":" in tool else f"cpt:{tool}"
    for output in (
        QgsApplication.processingRegistry().algorithmById(tool).destinationParameterDefinitions()
    ):
        if not output.flags() & output.Flag.FlagOptional:
            parameters.setdefault(output.name(), TEMPORARY)
    parameters = {
        name: str(value) if hasattr(value, "parent") and hasattr(value, "stem") else value
        for name, value in parameters.items()
    }
    return processing.run(tool, parameters, feedback=Log() if log is None else log)


def opened(layer):
    return (
        layer if isinstance(layer, QgsVectorLayer) else QgsVectorLayer(str(layer), "layer", "ogr")
    )


def rows(layer):
    def plain(value):
        return None if hasattr(value, "isNull") and value.isNull() else value

    layer = opened(layer)
    return [
        {k: plain(v) for k, v in f.attributeMap().items() if k != "fid"}
        for f in layer.getFeatures()
    ]


def column(layer, name):
    return np.array([row[name] for row in rows(layer)], dtype=float)


def point_layer(xy, crs="EPSG:28992", **fields):
    fields = {name: np.asarray(values, dtype=object).tolist() for name, values in fields.items()}
    kinds = "".join(
        f"&field={name}:{'string' if v and isinstance(v[0], str) else 'double'}"
        for name, v in fields.items()
    )
    layer = QgsVectorLayer(f"Point?crs=EPSG:4326{kinds}", "points", "memory")
    layer.setCrs(QgsCoordinateReferenceSystem(crs))
    features = []
    for point, *values in zip(np.asarray(xy, dtype=float).tolist(), *fields.values(), strict=True):
        feature = QgsFeature()
        feature.setGeometry(QgsGeometry.fromPointXY(QgsPointXY(*point)))
        feature.setAttributes(values)
        features.append(feature)
    assert layer.dataProvider().addFeatures(features)[0]
    return layer


def shape_layer(wkt, crs="EPSG:28992"):
    layer = QgsVectorLayer(f"{wkt.partition('(')[0]}?crs={crs}", "shape", "memory")
    feature = QgsFeature()
    feature.setGeometry(QgsGeometry.fromWkt(wkt))
    layer.dataProvider().addFeature(feature)
    return layer


def diagonal(layer):
    layer = opened(layer)
    box = layer.extent()
    ends = f"{box.xMinimum()} {box.yMinimum()}, {box.xMaximum()} {box.yMaximum()}"
    return shape_layer(f"LineString({ends})", layer.crs().authid())


class RasterFile:
    def __init__(self, path):
        dataset = gdal.Open(str(path))
        bands = [dataset.GetRasterBand(i + 1) for i in range(dataset.RasterCount)]
        self.names = [band.GetDescription() for band in bands]
        self.values = np.array(
            [np.where(b.GetMaskBand().ReadAsArray(), b.ReadAsArray(), np.nan) for b in bands]
        )
        self.transform, self.driver = dataset.GetGeoTransform(), dataset.GetDriver().ShortName
        self.provenance = dataset.GetMetadataItem("CPT_MAPPER")

    def at(self, x, y):
        west, cell, _, north, _, _ = self.transform
        return self.values[
            :,
            ((north - np.asarray(y)) // cell).astype(int),
            ((np.asarray(x) - west) // cell).astype(int),
        ]


def write_raster(path, values, west, north, cell, crs="EPSG:28992"):
    dataset = gdal.GetDriverByName("GTiff").Create(
        str(path), values.shape[1], values.shape[0], 1, gdal.GDT_Float32
    )
    dataset.SetGeoTransform([west, cell, 0, north, 0, -cell])
    dataset.SetProjection(QgsCoordinateReferenceSystem(crs).toWkt())
    dataset.GetRasterBand(1).SetNoDataValue(3.4e38)
    dataset.GetRasterBand(1).WriteArray(np.nan_to_num(values, nan=3.4e38))
    dataset.Close()
    return str(path)


ROCK_FIELDS = ["ucs", "point_load", "bulk_density", "moisture"]


def rock_samples(count=150):
    """Samples of three qualities, the weakest on top, and each one's true grade."""
    rng = np.random.default_rng(0)
    xy = np.repeat(rng.uniform(0, 200, (count // 10, 2)), 10, axis=0) + np.array([155_000, 463_000])
    depth = np.tile(np.arange(10) * 3.0 + 1, count // 10)
    grade = 3 - (depth // 10).astype(int)
    ucs = np.array([90, 40, 8])[grade - 1] * np.exp(rng.normal(0, 0.1, count))
    density = np.array([2.7, 2.1, 2.4])[grade - 1] + rng.normal(0, 0.04, count)
    fields = {
        "ucs": ucs,
        "point_load": ucs / 20 * np.exp(rng.normal(0, 0.1, count)),
        "bulk_density": density,
        "moisture": 30 - 10 * density + rng.normal(0, 0.3, count),
    }
    fields["point_load"] = [
        None if i % 7 == 0 else value for i, value in enumerate(fields["point_load"].tolist())
    ]
    return point_layer(
        xy, hole_id=[f"BH{i // 10}" for i in range(count)], depth=depth, elevation=-depth, **fields
    ), grade
