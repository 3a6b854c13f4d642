PYTHON ?= python3
BIN := .venv/bin
READY := .venv/installed
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)

.PHONY: demo test lint bench browser

demo: $(READY)
	$(BIN)/faultgraph demo

test: $(READY) browser
	$(BIN)/pytest

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# DATA is the folder that docs/benchmarks.md describes. ONLY names some of the benchmarks.
bench: $(READY)
	$(BIN)/python -m benchmarks $(if $(DATA),--data "$(DATA)") $(ONLY)

# The app's tests drive Chromium: the one that CHROMIUM names, or the one on PATH.
browser:
	@test -n "$(CHROMIUM)" || command -v chromium >/dev/null || { \
		$(SUDO) apt-get update -qq && \
		$(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends chromium fonts-dejavu-core; }

$(READY): pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable ".[dev]"
	touch $@
