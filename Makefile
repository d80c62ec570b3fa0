PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint bench

run: .venv/installed
	@$(BIN)/mutator run --only named

test: .venv/installed
	$(BIN)/pytest -q -n auto --dist loadfile -m "not ci and not slow"

lint: .venv/installed-ci
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: .venv/installed
	$(BIN)/python -m benchmarks.versus

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".[test]"
	@touch $@

.venv/installed-ci: .venv/installed
	$(BIN)/pip install --quiet --editable ".[test,ci]"
	@touch $@
