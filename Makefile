PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable
PINS := pyproject.toml constraints.txt

# Tests start many Python processes, and each would compile the package again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-oldest check generate bench chaos

run: .venv/has-server
	$(BIN)/duebell serve --allow-destination 127.0.0.0/8 --allow-destination ::1 $(ARGS)

test: .venv/has-dev
	$(BIN)/python -m tests.support.tzdata_releases
	$(BIN)/pytest --numprocesses 4 --dist worksteal $(ARGS)

# The oldest version of each dependency that pyproject.toml allows, on the tests that lean on them most.
test-oldest:
	rm -rf .venv-oldest && $(PYTHON) -m venv .venv-oldest
	$(PYTHON) -m tests.support.oldest_versions > .venv-oldest/oldest.txt
	.venv-oldest/bin/pip install --quiet --disable-pip-version-check --constraint .venv-oldest/oldest.txt \
		. hypothesis pytest pytest-timeout trustme
	.venv-oldest/bin/pytest --quiet $(addprefix tests/,api/test_writes.py commands/test_commands.py \
		commands/test_text_encoding.py delivery/test_responses.py operations/test_outages.py store/test_migrations.py)

check: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

generate: .venv/has-dev
	$(BIN)/python -m duebell.definition.sdk_source > src/duebell/client/definition.py
	$(BIN)/python -m duebell.files.format.schema > docs/schedules.schema.json
ifneq ($(shell command -v npm),)
	cd sdks/typescript && npm run --silent generate
endif

bench: .venv/has-dev .venv/has-bench
	$(BIN)/python -m tests.support.tzdata_releases
	$(BIN)/python -m benchmarks $(ARGS)

chaos: .venv/has-dev
	$(BIN)/python -m tests.chaos $(ARGS)
	$(BIN)/python -m tests.chaos --no-faults $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/has-server: $(PINS) | $(BIN)/python
	$(INSTALL) .
	@touch $@

.venv/has-%: $(PINS) | $(BIN)/python
	$(INSTALL) '.[$*]'
	@touch $@
