# Each target first sets up what it needs in .venv. Only Python 3.11 or later and pip are assumed.
PYTHON ?= python3
BIN := .venv/bin
# Tests start many processes, and each would compile the source again.
unexport PYTHONDONTWRITEBYTECODE
# The install links each file, so it is redone when a file is added or removed.
FILES := $(shell find engine tui themes samples -type f ! -name '*.pyc' | sort | cksum | tr -d ' ')
INSTALL = $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt \
	--config-settings editable_mode=strict --editable

.PHONY: dev demo test test-peers test-openstack test-other-peers test-postgres test-install lint reference screenshot

demo: .venv/run-$(FILES)
	$(BIN)/stackview demo

dev: .venv/dev-$(FILES)

test: .venv/dev-$(FILES)
	$(BIN)/pytest --numprocesses auto

# Starts the real services on loopback; see CONTRIBUTING.md.
test-peers: test-openstack test-other-peers

# Every other test that is marked `peer` needs OpenStack.
OTHER_PEER_TESTS := $(addprefix tests/engine/,backends capacity/test_real_placement.py manifests \
	placement store team)
PEER_TESTS = PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/pytest -m peer --durations 10

# These tests mostly wait, so two processes run them, each with a cloud of its own.
test-openstack: .venv/dev-$(FILES)
	$(PEER_TESTS) --numprocesses 2 --dist worksteal $(addprefix --ignore=,$(OTHER_PEER_TESTS))

test-other-peers: .venv/dev-$(FILES)
	$(PEER_TESTS) $(OTHER_PEER_TESTS)

# The ordinary tests that depend on how the state is stored, again on a real PostgreSQL.
STORE_TESTS := $(addprefix tests/engine/,store team running/test_recovery.py running/test_secrets.py \
	running/test_contention.py manifests/test_runs.py backends/heat/test_secrets.py \
	services/heat/test_wait_conditions.py capacity/test_provider_edits.py planning/test_guards.py \
	planning/test_moves.py) tests/tui/cli/test_secrets.py tests/tui/cli/test_state.py

test-postgres: .venv/dev-$(FILES)
	$(BIN)/pytest --numprocesses auto --postgres $(STORE_TESTS)

test-install: .venv/dev-$(FILES)
	PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/pytest -m install tests/test_installed.py

lint: .venv/dev-$(FILES)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy --strict engine tui
	$(BIN)/lint-imports

reference: .venv/dev-$(FILES)
	$(BIN)/python scripts/make_reference.py

screenshot: .venv/dev-$(FILES)
	$(BIN)/python scripts/screenshot.py
	$(BIN)/python scripts/animation.py

# Debian's Python has no ensurepip, so there the system's pip puts pip into the environment.
$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv >/dev/null 2>&1 || { $(PYTHON) -m venv --clear --without-pip .venv \
		&& $(PYTHON) -m pip --python $(BIN)/python install --quiet pip; }

.venv/run-$(FILES): pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) .
	@rm -f .venv/run-* && touch $@

.venv/dev-$(FILES): pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) '.[dev]'
	@rm -f .venv/run-* .venv/dev-* && touch $@ .venv/run-$(FILES)
