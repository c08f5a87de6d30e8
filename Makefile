PREFIX ?= /usr/local
# Only bash expands the ~ in PREFIX=~/.local, and the systemd unit needs a whole path.
whole = $(if $(filter ~ ~/%,$(firstword $1)),$(HOME)$(subst ^~,,^$1),$(if $(filter-out /%,$(firstword $1)),$(CURDIR)/)$1)
override PREFIX := $(call whole,$(PREFIX))
override DESTDIR := $(call whole,$(DESTDIR))
CARGO ?= cargo
TARGET = $(or $(CARGO_TARGET_DIR),target)
BIN = $(TARGET)/release
# Rosetta Code's extra-credit board, one of the 17 that need 80 moves.
BOARD ?= 0 12 9 13/15 11 10 14/3 7 2 5/4 8 6 1
# The first of Korf and Felner's 50 boards of 5x5, turned for the usual goal. It needs 95 moves.
LARGE_BOARD ?= 12 3 9 22 1/18 24 4 14 19/21 5 15 0 10/8 13 6 2 17/7 23 16 20 11

.PHONY: build pdb solve serve test bench solve-gpu test-gpu bench-gpu python test-python bench-python bench-interfaces bench-before web serve-web test-web bench-web weights install uninstall

build:
	$(CARGO) build --release --locked

pdb: build
	$(BIN)/taquin-pdb build --pdb-dir pdb

solve: pdb
	$(BIN)/taquin solve --pdb-dir pdb '$(BOARD)'

serve: pdb
	$(BIN)/taquin serve --pdb-dir pdb

# The tests that are ignored by default need the reference data.
test:
	$(CARGO) test --locked $(if $(wildcard ../shared/boards),-- --include-ignored)

bench: pdb
	$(CARGO) bench --locked --bench speed

solve-gpu:
	$(CARGO) run --release --locked --features gpu -- solve --pdb-dir pdb --device gpu '$(LARGE_BOARD)'

test-gpu:
	$(CARGO) test --locked --features gpu --lib backend::gpu
	$(CARGO) test --locked --features gpu --test gpu

bench-gpu:
	$(CARGO) bench --locked --features gpu --bench gpu -- $(BOARDS)

# The Python package is installed as its users get it: from the source archive, by way of a wheel.
# Zig links that against glibc 2.28, so that it also installs on older clusters.
VENV = target/python
WITH_PYTHON = TAQUIN_PDB_DIR='$(CURDIR)/pdb' PYTHONPATH=bindings/python/tests build-tools/offline

python:
	python3 -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --upgrade pip
	$(VENV)/bin/pip install --quiet --group dev
	rm -rf target/wheels
	PATH='$(abspath $(VENV))/bin':"$$PATH" maturin build --quiet --release --sdist --out target/wheels \
		--zig --compatibility manylinux_2_28
	$(VENV)/bin/pip uninstall --quiet --yes taquin
	$(VENV)/bin/pip install --quiet "$$(echo target/wheels/*.whl)[ray]"

test-python: python
	$(WITH_PYTHON) $(VENV)/bin/pytest bindings/python/tests

bench-python: python pdb
	$(WITH_PYTHON) $(VENV)/bin/python benches/python.py $(PARTS)

bench-before: python pdb
	$(WITH_PYTHON) $(VENV)/bin/python benches/before.py '$(BEFORE)'

NPM = npm --prefix bindings/web

bindings/web/node_modules: bindings/web/package-lock.json
	$(NPM) ci --ignore-scripts --loglevel error
	touch $@

# The wasm-bindgen program must have the version of its crate.
web: bindings/web/node_modules
	rustup target add wasm32-unknown-unknown
	$(CARGO) install --quiet --locked --debug --config profile.dev.debug=false --root $(TARGET)/tools \
		--bin wasm-bindgen wasm-bindgen-cli@$$($(CARGO) pkgid wasm-bindgen | sed 's/.*@//')
	$(CARGO) build --locked --package taquin-web --target wasm32-unknown-unknown --profile web
	$(TARGET)/tools/bin/wasm-bindgen --target web --omit-default-module-path --remove-name-section \
		--out-dir bindings/web/generated $(TARGET)/wasm32-unknown-unknown/web/taquin_web.wasm
	$(NPM) run build

serve-web: web
	$(NPM) run serve

# The package's answers are compared with the command's, on the build and the tables of `make test`.
test-web: web
	$(CARGO) test --locked --no-run
	TAQUIN='$(abspath $(TARGET))/debug/taquin' TAQUIN_PDB_DIR='$(abspath $(TARGET))/tmp/pdb' $(NPM) test

bench-web: web
	$(NPM) run bench

bench-interfaces: python pdb web
	$(WITH_PYTHON) $(VENV)/bin/python benches/interfaces.py $(SEED)

weights:
	mkdir -p $(BIN)
	$(CARGO) run --release --locked --example fit-weights > $(BIN)/weights.json
	mv $(BIN)/weights.json src/search/beam/weights.json

install: build
	install -d '$(DESTDIR)$(PREFIX)/bin' '$(DESTDIR)$(PREFIX)/share/systemd/user'
	install -m 755 $(BIN)/taquin $(BIN)/taquin-pdb '$(DESTDIR)$(PREFIX)/bin'
	$(BIN)/taquin manual '$(DESTDIR)$(PREFIX)/share'
	$(BIN)/taquin-pdb manual '$(DESTDIR)$(PREFIX)/share'
	install -m 644 build-tools/systemd/taquin.socket '$(DESTDIR)$(PREFIX)/share/systemd/user'
	sed 's|@PREFIX@|$(PREFIX)|' build-tools/systemd/taquin.service.in \
		> '$(DESTDIR)$(PREFIX)/share/systemd/user/taquin.service'

uninstall:
	cd '$(DESTDIR)$(PREFIX)' && rm -f bin/taquin bin/taquin-pdb \
		share/man/man1/taquin.1 share/man/man1/taquin-*.1 \
		share/bash-completion/completions/taquin share/bash-completion/completions/taquin-pdb \
		share/zsh/site-functions/_taquin share/zsh/site-functions/_taquin-pdb \
		share/fish/vendor_completions.d/taquin.fish share/fish/vendor_completions.d/taquin-pdb.fish \
		share/systemd/user/taquin.socket share/systemd/user/taquin.service
