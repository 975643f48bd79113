PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable
PYTEST := $(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

.PHONY: plan test lint lint-ruff lint-mypy lint-imports lint-js acceptance benchmark

plan: $(VENV)/.run
	@$(BIN)/candy plan

test: $(VENV)/.test
	$(PYTEST)

# `make -j lint` runs these at once.
lint: lint-ruff lint-mypy lint-imports lint-js

lint-ruff: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .

lint-mypy: $(VENV)/.dev
	$(BIN)/mypy

lint-imports: $(VENV)/.dev
	$(BIN)/lint-imports

lint-js: $(VENV)/.dev node_modules/.installed
	npm run --silent check

acceptance: $(VENV)/.acceptance $(VENV)/roads/.installed
	$(PYTEST) -m acceptance
	$(VENV)/roads/bin/pytest -m roads tests/warehouse/travel

benchmark: $(VENV)/.benchmark
	$(BIN)/python -m benchmarks
	$(BIN)/python -m benchmarks.load

node_modules/.installed: package.json
	npm install --no-package-lock --no-audit --no-fund
	@touch $@

# osrm-bindings needs Python 3.12 or later: one on the PATH, or else conda-forge's.
$(VENV)/roads/.installed: pyproject.toml constraints.txt | $(BIN)/python
	for minor in 12 13 14; do python3.$$minor -m venv $(@D) 2>/dev/null && exit; done; \
	  micromamba create -q -y -p $(abspath $(VENV))/python3.12 -c conda-forge python=3.12 && \
	  $(VENV)/python3.12/bin/python -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet --constraint constraints.txt --editable '.[test,roads]'
	@touch $@

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Candy Engine needs Python 3.11 or later. Name one with: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV) || { rm -f $@; exit 1; }

$(VENV)/.run: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing Candy Engine into $(VENV). This takes a minute or two, once."
	@$(INSTALL) .
	@touch $@

$(VENV)/.%: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[$*]'
	@touch $@ $(VENV)/.run
