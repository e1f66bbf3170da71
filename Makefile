# `make demo` and `make test` install what they need on Debian, and elsewhere say what is missing.

export PATH := $(PATH):$(HOME)/.cargo/bin
BUILD := $(CURDIR)/build
CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/closedform
CARGO_FLAGS := --manifest-path src/rust/Cargo.toml --locked --target-dir $(BUILD)/target/dev
VERSION := $(shell sed -n 's/^Version: //p' DESCRIPTION)
TARBALL := $(BUILD)/closedform_$(VERSION).tar.gz

# Each version of R has its own library, and its own Rust build.
R_VERSION = $(shell Rscript -e 'cat(format(getRversion()))')
LIBRARY = $(BUILD)/library/$(R_VERSION)
WITH_PACKAGE = R_LIBS="$(LIBRARY)$${R_LIBS:+:$$R_LIBS}" CLOSEDFORM_TARGET_DIR="$(BUILD)/target/$(R_VERSION)"

.PHONY: demo test test-rust test-r install lint document dist check bench clean
.PHONY: setup-build setup-test setup-dev
.NOTPARALLEL:

demo: install
	$(WITH_PACKAGE) Rscript tools/demo.R

test: test-rust test-r

test-rust: setup-build
	cargo test $(CARGO_FLAGS) --package closedform-core

test-r: setup-test install
	cd tests && $(WITH_PACKAGE) NOT_CRAN=true Rscript testthat.R

install: setup-build
	mkdir -p "$(LIBRARY)"
	$(WITH_PACKAGE) R CMD INSTALL --preclean --clean --library="$(LIBRARY)" .

lint: setup-dev install
	cargo fmt --manifest-path src/rust/Cargo.toml --all --check
	cargo check $(CARGO_FLAGS) --workspace
	cargo clippy $(CARGO_FLAGS) --workspace --all-targets -- -D warnings
	$(WITH_PACKAGE) Rscript tools/lint.R

document: setup-dev
	Rscript tools/document.R

dist: setup-dev
	$(WITH_PACKAGE) sh tools/dist.sh "$(BUILD)"

check: dist
	$(WITH_PACKAGE) sh tools/check.sh "$(TARBALL)"

bench:
	sh tools/conda.sh "$(CACHE)/bench" bench/peers.txt $(MAKE) install
	sh tools/conda.sh "$(CACHE)/bench" bench/peers.txt $(MAKE) run-bench

.PHONY: run-bench
run-bench:
	$(WITH_PACKAGE) Rscript bench/run.R $(ROWS)

setup-build setup-test setup-dev:
	@sh tools/setup.sh $(@:setup-%=%)

clean:
	rm -rf "$(BUILD)"
