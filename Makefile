PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint docs dist

demo: .venv/.examples
	$(BIN)/graphtide report "$$($(BIN)/graphtide example pubmed)" --directed --seed 1 -o report.html

# pytest also runs the manual's examples, and installs the wheel.
test: lint docs
	$(BIN)/pytest -n 2

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/.dev
	NO_MKDOCS_2_WARNING=1 $(BIN)/mkdocs build --strict

# The wheel is built from the sdist.
dist: .venv/.dev
	$(BIN)/python -m build --no-isolation

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.examples .venv/.dev: .venv/.%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@
