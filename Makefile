# Each target makes the environment that it needs.
PYTHON ?= python3
# Every stream starts new interpreters, which would otherwise compile NumPy anew each time.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint

demo: .venv/ready
	.venv/bin/paceline demo

test: .venv-dev/ready
	.venv-dev/bin/pytest -q -n 2

lint: .venv-dev/ready
	.venv-dev/bin/ruff check .
	.venv-dev/bin/ruff format --check .
	.venv-dev/bin/mypy
	.venv-dev/bin/lint-imports

.venv/ready: pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet --no-compile --editable .
	touch $@

.venv-dev/ready: pyproject.toml
	$(PYTHON) -m venv .venv-dev
	.venv-dev/bin/pip install --quiet --no-compile --editable ".[dev]"
	touch $@
