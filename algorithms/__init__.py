"""The science: arrays in, arrays out. Nothing here imports QGIS, Qt or GDAL."""
