PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

# Under LC_ALL=C, Python 3.11 cannot start with an editable install whose path has accents.
unexport LC_ALL

.PHONY: demo test lint validate bench installs r

demo: $(VENV)/installed
	$(BIN)/pyhoma demo --out demo

# Without SCIPY_ARRAY_API, scikit-learn skips one of its estimator checks.
test: lint r
	SCIPY_ARRAY_API=1 OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n 2 --dist loadgroup

lint: $(VENV)/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

validate: r
	$(BIN)/python -m validation

bench: $(VENV)/installed-bench r
	$(BIN)/python -m benchmarks

installs:
	$(PYTHON) -m installs $(CHECKS)

r: $(VENV)/installed-dev
	$(BIN)/pyhoma setup --with caret

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
