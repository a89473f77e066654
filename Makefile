ENV := $(CURDIR)/.conda
CONDA := $(shell command -v micromamba || command -v mamba || command -v conda || true)
READY := .conda/.ready
RUN := scripts/in-env

.PHONY: demo test lint zip benchmarks env

demo: $(READY)
	$(RUN) python scripts/demo.py $(if $(DATA),--data "$(DATA)") $(if $(CRS),--crs "$(CRS)")

test: $(READY)
	$(RUN) pytest -n 2 $(ARGS)

lint: $(READY)
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) sh -c 'cd "$$QGIS_PLUGINPATH" && mypy --config-file cpt_mapper/pyproject.toml -p cpt_mapper'

zip: $(READY)
	$(RUN) python scripts/build_zip.py

benchmarks: $(READY)
	$(RUN) python -m pip install --quiet --upgrade --target .build/peers -r benchmarks/peers.txt
	$(RUN) python benchmarks/run.py $(ONLY)

env: $(READY)

$(READY): environment.yml
	@test -n "$(CONDA)" || { echo "Install micromamba, mamba or conda first."; exit 1; }
	rm -rf "$(ENV)"
	CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true "$(CONDA)" env create --quiet --prefix "$(ENV)" --file environment.yml
	touch $@
