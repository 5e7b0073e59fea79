PYTHON ?= python3
CORES ?= all
BIN := .venv/bin

.PHONY: figures verdicts test test-thorough test-slurm test-lowest lint bench clean

figures: .venv/installed
	$(BIN)/snakemake --cores $(CORES)

verdicts: figures
	$(BIN)/python tests/verdicts.py

test: .venv/testable
	$(BIN)/pytest -n 2 --dist loadgroup

test-thorough: .venv/testable
	$(BIN)/pytest -m thorough

test-slurm: .venv/installed
	$(BIN)/pip install --quiet --constraint requirements.txt --no-build-isolation --editable ".[slurm]"
	$(BIN)/pytest -m slurm tests/slurm

test-lowest:
	tests/lowest.sh $(PYTHON)

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/snakefmt --check Snakefile workflow examples/paper/Snakefile
	$(BIN)/mypy
	$(BIN)/lint-imports

# The peers declare torchvision, which nothing here uses and which does not load beside every build of PyTorch.
bench: .venv/testable
	$(BIN)/pip install --quiet --no-deps --requirement benchmarks/requirements.txt
	$(BIN)/python benchmarks/run.py $(ARGS)

clean:
	rm -rf results logs .snakemake

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-deps --requirement requirements.txt
	$(BIN)/pip install --quiet --no-deps --no-build-isolation --editable .
	$(BIN)/python -m compileall -q src
	touch $@

.venv/testable: .venv/installed tests/requirements.txt
	$(BIN)/pip install --quiet --constraint requirements.txt --constraint tests/requirements.txt torch
	$(BIN)/pip install --quiet --no-deps --requirement tests/requirements.txt
	touch $@
