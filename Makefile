PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: demo test bench drill lint install clean

demo: .venv/.runtime  ## Play a carrier and an audit system against a throwaway site
	$(BIN)/crossdock demo $(ARGS)

test: .venv/.dev  ## Run the tests. They start hundreds of processes, which should not each compile the source
	PYTHONDONTWRITEBYTECODE= $(BIN)/python -m pytest --numprocesses=4 --dist=worksteal $(ARGS)

lint: .venv/.dev  ## Check style, types and the direction of imports
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.dev  ## Measure Crossdock beside its peers, which are installed first
	$(BIN)/python -m benchmarks $(ARGS)

drill: .venv/.dev  ## Kill every part under load, and check from outside that nothing is lost or doubled
	$(BIN)/python -m drill $(ARGS)
	$(BIN)/python -m drill --clustered $(ARGS)

install: .venv/.runtime  ## Put the crossdock command in .venv/bin

clean:
	rm -rf .venv dist

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.runtime: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	@touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[dev]'
	@touch $@ .venv/.runtime
