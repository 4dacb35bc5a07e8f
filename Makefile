# Each target sets up .venv by itself. It needs Python 3.11 or later, git and make.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
DEV := $(VENV)/.installed-dev

.PHONY: test lint demo bench soak docs clean

# FULL_TESTS=1 adds the slow tests, and fails any test that lacks a program in place of skipping it.
# Under PYTHONDONTWRITEBYTECODE, every command that a test starts would compile the package anew.
test: lint
	$(BIN)/python -m compileall -q misakanet
	$(BIN)/python -m pytest -n auto --dist worksteal $(if $(FULL_TESTS),,-m "not slow") $(ARGS)

lint: $(DEV)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

demo: $(VENV)/.installed
	$(BIN)/python examples/demo.py

# make bench CORPUS=folder QUERIES=file.jsonl SETS=folder ARGS="--sizes 10000"
bench: $(DEV)
	$(BIN)/python -m benchmarks $(if $(CORPUS),--corpus "$(CORPUS)") $(if $(QUERIES),--queries "$(QUERIES)") \
		$(if $(SETS),--sets "$(SETS)") $(ARGS)

soak: $(DEV)
	$(BIN)/python -m tests.soak $(ARGS)

docs: $(DEV)
	$(BIN)/python docs/generate_cli.py

clean:
	rm -rf $(VENV) .tools build dist .hypothesis .import_linter_cache .mypy_cache .pytest_cache .ruff_cache

$(VENV)/pyvenv.cfg:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(VENV)/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(DEV): pyproject.toml | $(VENV)/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@ $(VENV)/.installed
