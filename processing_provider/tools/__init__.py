"""One thin file per tool. Each imports the science when it runs, so QGIS starts quickly."""
