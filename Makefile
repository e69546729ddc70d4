# Each target installs what it needs into .venv.
PYTHON ?= python3
SCRIPTS := $(if $(filter Windows_NT,$(OS)),Scripts,bin)
BIN := .venv/$(SCRIPTS)
LOWEST := .venv/lowest/$(SCRIPTS)
TESTS ?= -n 3 --dist worksteal

.PHONY: demo test test-lowest lint docs programs

demo: .venv/core
	$(BIN)/scenthound demo

# Whole crawls are concurrent, so a few tests depend on the order of responses. One that fails is shown, and gets one more run.
test: lint programs
	$(BIN)/python -m pytest -q --cache-clear $(TESTS) || { [ $$? = 1 ] && $(BIN)/python -m pytest -q --last-failed; }

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/dev
	$(BIN)/python docs/generate.py

# The product's dependencies at their lowest stated versions, and the test tools at any that fit them.
test-lowest: .venv/core programs
	$(BIN)/uv venv -q --clear --python $(BIN)/python .venv/lowest
	$(BIN)/uv pip compile -q --python $(LOWEST)/python --resolution lowest-direct --no-deps --extra all \
		pyproject.toml > .venv/lowest/pins.txt
	$(BIN)/uv pip install -q --python $(LOWEST)/python --compile-bytecode -c .venv/lowest/pins.txt -e ".[dev]"
	$(LOWEST)/python -m pytest -q $(TESTS)

# The tests drive a real PostgreSQL and a real Chromium.
programs:
	@sh .ci/programs

.venv/core: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -q uv
	$(BIN)/uv pip install -q --python $(BIN)/python --compile-bytecode -e .
	touch $@

.venv/dev: .venv/core
	$(BIN)/uv pip install -q --python $(BIN)/python --compile-bytecode -e ".[dev]"
	touch $@
