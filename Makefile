PYTHON ?= python3
BIN := .venv/bin

.PHONY: book test test-books notebooks

book: .venv/installed
	$(BIN)/rplib book

test: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest

test-books: .venv/installed
	$(BIN)/pytest -m books --durations=5

notebooks: .venv/installed
	$(BIN)/python -c "import rplib.builder; rplib.builder.refresh()"

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@
