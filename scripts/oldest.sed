# Turns environment.yml into the oldest that is supported: QGIS 3.40, with Debian 12's packages.
s/- qgis=.*/- qgis=3.40/
s/- numpy$/&=1.24/
s/- scipy$/&=1.10/
s/- lxml$/&=4.9/
s/- charset-normalizer$/&=3.0/
s/- scikit-learn$/&=1.2/
# A newer pyparsing warns of matplotlib 3.6's every call.
s/- matplotlib-base$/&=3.6\
  - pyparsing=3.0/
# conda-forge's PyKrige needs a newer SciPy.
/- pykrige$/d
# Its shapely 1.8 and pyproj 3.4 need an older GEOS and PROJ than QGIS does. Wheels bring their own.
/- shapely$/d
/- pyproj$/d
s/- python-ags4$/&\
      - pykrige\
      - shapely==1.8.*\
      - pyproj==3.4.*/
