name: cpt-mapper
channels:
  - conda-forge
  - nodefaults
dependencies:
  - qgis=3.44
  # Older builds let the solver mix two SQLite libraries, and qgis_process then dies at start.
  - sqlite>=3.45
  - numpy
  - scipy
  - matplotlib-base
  - lxml
  - charset-normalizer
  - pyproj
  - shapely
  - scikit-learn
  - pykrige
  - pytest
  - pytest-xdist
  - coverage
  - hypothesis
  - ruff
  - mypy
  - bandit
  - pip
  - setuptools
  # For the tests of database layers, and of the recipe for tiles
  - postgis
  - parallel
  # For the checker that the AGS4 export must pass
  - pandas<3
  - pip:
      - python-ags4
