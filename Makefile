PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --python .venv --constraint constraints.txt
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)

# Each system's way to install a package. Make prints the line before it runs it.
has = $(shell command -v $(1) 2>/dev/null)
SYSTEM_INSTALL = $(strip \
	$(if $(call has,apt-get),$(SUDO) apt-get update -qq && $(SUDO) apt-get install -y --no-install-recommends, \
	$(if $(call has,dnf),$(SUDO) dnf install -y, \
	$(if $(call has,zypper),$(SUDO) zypper --non-interactive install, \
	$(if $(call has,pacman),$(SUDO) pacman -S --noconfirm, \
	$(if $(call has,apk),$(SUDO) apk add))))))
system_install = $(or $(SYSTEM_INSTALL),$(error Install $(1) with your system's package manager, then run make again)) $(1)

# Debian and Ubuntu ship a Python that can't put pip in a virtual environment until this is installed.
MISSING_VENV = $(shell $(PYTHON) -c 'import ensurepip' 2>/dev/null || $(PYTHON) -c 'import sys; print("python3.%d-venv" % sys.version_info[1])')

.PHONY: install demo explore notebooks test test-all lint constraints bubblewrap
.NOTPARALLEL:

install: .venv/has-core .venv/has-dev

demo: .venv/has-core $(if $(ANTHROPIC_API_KEY),,.venv/has-local) bubblewrap
	$(BIN)/python demo/run.py

explore: .venv/has-core
	$(BIN)/python demo/explore.py

notebooks: install
	$(BIN)/jupyter lab notebooks

# Many tests start a Python of their own, which would otherwise compile all that it imports.
test: MARKS = not slow
test test-all: install .venv/has-local bubblewrap
	PYTHONDONTWRITEBYTECODE= $(BIN)/python -m pytest --numprocesses 2 --dist loadfile -m "$(MARKS)"

lint: install .venv/has-local
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Pins what pyproject.toml has gained and keeps the other pins. `make constraints UPGRADE=--upgrade` moves them all.
constraints: | $(BIN)/uv
	$(BIN)/uv pip compile --quiet pyproject.toml --all-extras --group dev --universal --python-version 3.11 \
		--no-header --no-annotate --output-file constraints.txt $(UPGRADE)

bubblewrap:
	$(if $(call has,bwrap),@:,$(call system_install,bubblewrap))

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "bpos-graph needs Python 3.11 or later. Name one, as in: make PYTHON=python3.12" >&2; exit 1; }
	$(if $(MISSING_VENV),$(call system_install,$(MISSING_VENV)))
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt uv

.venv/has-core: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) --editable .
	@touch $@

.venv/has-dev: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) --editable '.[notebooks,temporal]' --group dev
	@touch $@

.venv/has-local: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) --editable '.[local]'
	@touch $@
