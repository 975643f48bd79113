VENV ?= .venv
export PYTHON VENV
BIN := $(VENV)/bin
IN_FIREFOX := $(foreach name,journey guide every_view picture,tests/service/web/test_$(name).py)

.PHONY: plan test lint lint-ruff lint-mypy lint-imports lint-js acceptance benchmark

plan:
	@./run plan

test:
	./run test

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

acceptance: $(VENV)/.acceptance $(VENV)/roads/.installed $(VENV)/firefox/.installed
	./run test -m acceptance
	PYTHONPATH=$(VENV)/firefox $(BIN)/pytest --firefox -m "not roads" $(IN_FIREFOX)
	$(VENV)/roads/bin/pytest -m roads tests/warehouse/travel

benchmark: $(VENV)/.benchmark
	$(BIN)/python -m benchmarks
	$(BIN)/python -m benchmarks.load

# Later releases of Playwright send a command that Firefox ESR does not know.
$(VENV)/firefox/.installed: $(VENV)/.acceptance
	$(BIN)/uv pip install --python $(BIN)/python --target $(@D) "playwright==1.62.*"
	@touch $@

node_modules/.installed: package.json
	npm install --no-package-lock --no-audit --no-fund
	@touch $@

# osrm-bindings needs Python 3.12 or later: one on the PATH, or else conda-forge's.
$(VENV)/roads/.installed: pyproject.toml constraints.txt
	for minor in 12 13 14; do python3.$$minor -m venv $(@D) 2>/dev/null && exit; done; \
	  micromamba create -q -y -p $(abspath $(VENV))/python3.12 -c conda-forge python=3.12 && \
	  $(VENV)/python3.12/bin/python -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet --constraint constraints.txt --editable '.[test,roads]'
	@touch $@

$(VENV)/.%: pyproject.toml constraints.txt
	./run install $*
