PYTHON ?= python3
BIN := .venv/bin
PRODUCT := .venv/product-installed
READY := .venv/installed
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)

# uv leaves compiling to the first import. Unsaved, it would be repeated by every command.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-sign-in test-windows lint bench browser

demo: $(PRODUCT)
	$(BIN)/faultgraph demo

# Each of the two processes starts a Neo4j of its own.
test: $(READY) browser
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

# Under Wine, with Windows' own Python and Java. The first run downloads about 500 MB.
test-windows: $(READY)
	@command -v wine >/dev/null || { \
		$(SUDO) apt-get update -qq && \
		$(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends wine wine64 binutils; }
	$(UV_SETTINGS); $(BIN)/python -m tests.windows.wine $(ONLY)

# Sign-in against a real Keycloak, directly and behind nginx. It needs Java and Maven.
KEYCLOAK_VERSION := 26.4.0
KEYCLOAK := .venv/keycloak-quarkus-dist-$(KEYCLOAK_VERSION).tar.gz
test-sign-in: $(READY) $(KEYCLOAK) browser
	@command -v nginx >/dev/null || { \
		$(SUDO) apt-get update -qq && \
		$(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends nginx-light; }
	KEYCLOAK="$(KEYCLOAK)" $(BIN)/pytest tests/app/real_provider.py

$(KEYCLOAK):
	mvn --quiet --batch-mode dependency:copy -DoutputDirectory=.venv \
		-Dartifact=org.keycloak:keycloak-quarkus-dist:$(KEYCLOAK_VERSION):tar.gz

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

# uv installs many times faster than pip. It is told where pip finds packages and whom pip trusts.
PIP_SETTING = $$($(BIN)/python -m pip config list | sed -n "s/^[^=]*\.$(1)='\(.*\)'/$(2)=\1/p" | tail -n 1)
UV_SETTINGS = export UV_NATIVE_TLS=1 $(call PIP_SETTING,index-url,UV_DEFAULT_INDEX) \
	$(call PIP_SETTING,cert,SSL_CERT_FILE)
INSTALL = $(UV_SETTINGS); $(BIN)/uv pip install --quiet --python $(BIN)/python

$(BIN)/uv:
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check uv

$(PRODUCT): pyproject.toml | $(BIN)/uv
	$(INSTALL) --editable . || $(BIN)/pip install --quiet --editable .
	touch $@

$(READY): pyproject.toml | $(BIN)/uv
	$(INSTALL) --editable ".[dev]" || $(BIN)/pip install --quiet --editable ".[dev]"
	touch $@ $(PRODUCT)
