PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-all check bench

run: .venv/for-run
	@$(BIN)/evenhand run examples/first-run.yaml

# Three processes keep two cores busy, since many tests wait for a server.
test: .venv/for-test
	$(BIN)/pytest -n 3 -m 'not extended'

test-all: .venv/for-test
	EVENHAND_TEST_SEEDS=4 $(BIN)/pytest -n 3

check: .venv/for-test
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy -n 2
	$(BIN)/lint-imports

bench: .venv/for-test
	$(BIN)/python -m bench.speed

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/for-run: EXTRAS := local
.venv/for-test: EXTRAS := local,dask,dev
.venv/for-run .venv/for-test: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing into .venv. This takes a few minutes, once."
	@$(BIN)/pip install -qq --disable-pip-version-check $(PIP_OPTIONS) -c constraints.txt -e '.[$(EXTRAS)]'
	@touch $@
