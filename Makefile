# Needs Python 3.11 or later with its headers, make, and a C++ compiler (for hnswlib).

NEW_ENOUGH = -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null
HAS_HEADERS = -c 'import os, sys, sysconfig; sys.exit(not os.path.exists(sysconfig.get_path("include") + "/Python.h"))'
NAMES_COMPILER = -c 'import sysconfig; print(sysconfig.get_config_var("CXX") or "c++")'
PYTHON ?= $(shell for name in python3 python3.14 python3.13 python3.12 python3.11 python; do \
	$$name $(NEW_ENOUGH) && echo $$name && break; done)

# Beside the vault's own folder, never inside it: uninstalling deletes this one.
TOOL_DIR ?= $(or $(XDG_DATA_HOME),$(HOME)/.local/share)/lockleaf-tool
BIN_DIR ?= $(HOME)/.local/bin
PYTEST_FLAGS ?= -n auto

# Some shells hand over `NAME=~/path` unexpanded.
absolute = $(if $(filter ~/%,$(firstword $1)),$(patsubst ~/%,$(HOME)/%,$1),$(if $(filter /%,$(firstword $1)),$1,$(CURDIR)/$1))
tool = $(call absolute,$(TOOL_DIR))
bin = $(call absolute,$(BIN_DIR))

define make_venv
@"$(or $(PYTHON),false)" $(NEW_ENOUGH) || { \
	echo "Lockleaf needs Python 3.11 or later. Install it, or name it: make PYTHON=/path/to/python" >&2; exit 1; }
@"$(PYTHON)" $(HAS_HEADERS) || { \
	echo "Lockleaf needs Python's headers to build hnswlib. Install python3-dev (Debian, Ubuntu)" \
		"or python3-devel (Fedora), for the Python that $(PYTHON) is." >&2; exit 1; }
@$${CXX:-$$("$(PYTHON)" $(NAMES_COMPILER))} --version >/dev/null 2>&1 || { \
	echo "Lockleaf needs a C++ compiler to build hnswlib. Install g++ (Debian, Ubuntu) or gcc-c++ (Fedora)," \
		"run xcode-select --install (macOS), or name one: make CXX=clang++" >&2; exit 1; }
"$1/bin/python" -m pip --version >/dev/null 2>&1 || "$(PYTHON)" -m venv "$1"
endef

unexport PYTHONPATH
export PIP_DISABLE_PIP_VERSION_CHECK = 1

.PHONY: help run test test-fast clients soak lint bench install uninstall

help:
	@echo "make run                 open the app, from .venv"
	@echo "make test                run the tests"
	@echo "make test-fast           run the quick ones, in about a minute"
	@echo "make clients             install four real coding clients, for the tests that run them"
	@echo "make soak                kill -9 at random moments, ROUNDS=200 times"
	@echo "make lint                check style, types and imports"
	@echo "make bench LOCOMO=FILE   measure quality and speed; ONLY=quality,speed picks sections"
	@echo "make install             put lockleaf in $(bin), with a venv of its own"
	@echo "make uninstall           remove that again; the vault stays"

.venv/has-app: pyproject.toml
	$(call make_venv,.venv)
	.venv/bin/python -m pip install --editable .
	@touch $@

.venv/has-tools: pyproject.toml
	$(call make_venv,.venv)
	.venv/bin/python -m pip install --editable '.[dev]'
	@touch $@ .venv/has-app

run: .venv/has-app
	@.venv/bin/lockleaf

test: .venv/has-tools
	.venv/bin/pytest $(PYTEST_FLAGS)

test-fast: .venv/has-tools
	.venv/bin/pytest $(PYTEST_FLAGS) -m 'not slow'

clients:
	mkdir -p .venv/clients && cp tests/clients/package.json .venv/clients
	npm install --prefix .venv/clients --no-package-lock --no-audit --no-fund --loglevel=error

soak: .venv/has-tools
	.venv/bin/python -m tests.faults.soak $(or $(ROUNDS),200) $(SEED)

lint: .venv/has-tools
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

bench: .venv/has-tools
	.venv/bin/python -m bench --only "$(ONLY)" --sizes "$(SIZES)" \
		$(if $(SESSIONS),--sessions "$(call absolute,$(SESSIONS))") \
		$(if $(LOCOMO),--locomo "$(call absolute,$(LOCOMO))") $(if $(KEEP),--keep "$(call absolute,$(KEEP))")

install:
	@test -e "$(tool)/made-by-lockleaf" || test -z "$$(ls -A "$(tool)" 2>/dev/null)" || { \
		echo "$(tool) holds other files. Name an empty or new folder as TOOL_DIR." >&2; exit 1; }
	@test ! -e "$(bin)/lockleaf" || test "$$(readlink "$(bin)/lockleaf")" = "$(tool)/bin/lockleaf" || { \
		echo "$(bin)/lockleaf was installed another way. Remove it, or name another BIN_DIR." >&2; exit 1; }
	@mkdir -p "$(tool)" "$(bin)" && touch "$(tool)/made-by-lockleaf"
	$(call make_venv,$(tool))
	"$(tool)/bin/python" -m pip install .
	ln -sf "$(tool)/bin/lockleaf" "$(bin)/lockleaf"
	@echo "Installed $(bin)/lockleaf. If a vault is unlocked, lock and unlock it to use this version."
	@case ":$$PATH:" in *":$(bin):"* | *":$(bin)/:"*) ;; *) \
		echo "That folder is not on your PATH. Add this line to your shell's profile:"; \
		echo '  export PATH="$(bin):$$PATH"';; esac

uninstall:
	@test -e "$(tool)/made-by-lockleaf" || { echo "make install has put nothing in $(tool)." >&2; exit 1; }
	@test "$$(readlink "$(bin)/lockleaf")" != "$(tool)/bin/lockleaf" || rm "$(bin)/lockleaf"
	rm -r "$(tool)"
	@echo "Lockleaf is removed. The vault is untouched."
	@echo "Codex won't start while its config.toml requires Lockleaf: run codex mcp remove lockleaf."
