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
.PHONY: setup-build setup-test setup-dev setup-bench bench-rows calibrate shipped-data
.PHONY: test-engines bench-engines test-reporting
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

# Memory is measured in a process of its own, whose allocator gives back what is freed.
RETURNING_MEMORY = MALLOC_MMAP_THRESHOLD_=65536 MALLOC_TRIM_THRESHOLD_=0

# conda-forge has every peer but Amelia, so row 8 runs on the system's R.
bench: setup-bench
	$(MAKE) bench-rows ROWS="$(ROWS)" IN_CONDA=yes
	$(if $(ROWS),,$(MAKE) bench-rows ROWS=8)
	$(if $(ROWS),,$(RETURNING_MEMORY) $(MAKE) bench-rows ROWS="memory memory-search")
	$(if $(ROWS),,$(RETURNING_MEMORY) $(MAKE) bench-rows ROWS=tenfold)

ifdef IN_CONDA
bench-rows:
	sh tools/conda.sh "$(CACHE)/bench" bench/peers.txt $(MAKE) bench-rows IN_CONDA=
else
bench-rows: install
	$(WITH_PACKAGE) Rscript bench/run.R $(ROWS)
endif

# Debian has the driver for PostgreSQL, and conda-forge those for DuckDB and Spark.
ENGINES ?= postgres duckdb parquet spark
WITH_ENGINES = sh tools/conda.sh "$(CACHE)/engines" tools/engines/packages.txt

ifdef IN_ENGINES
test-engines: install
	$(WITH_PACKAGE) sh tools/engines/test.sh "$(CACHE)" $(ENGINES)

bench-engines: install
	$(WITH_PACKAGE) Rscript bench/engines.R $(SIZE)
else
test-engines:
	$(if $(filter postgres,$(ENGINES)),$(MAKE) setup-test $@ IN_ENGINES=yes ENGINES=postgres)
	$(if $(filter-out postgres,$(ENGINES)),$(WITH_ENGINES) $(MAKE) $@ IN_ENGINES=yes ENGINES="$(filter-out postgres,$(ENGINES))")

bench-engines:
	$(WITH_ENGINES) $(MAKE) $@ IN_ENGINES=yes SIZE="$(SIZE)"
endif

# Debian has neither marginaleffects nor modelsummary.
ifdef IN_CONDA
test-reporting: install
	$(WITH_PACKAGE) Rscript -e 'library(closedform); testthat::test_dir("tools/reporting")'
else
test-reporting:
	sh tools/conda.sh "$(CACHE)/reporting" tools/reporting/packages.txt $(MAKE) $@ IN_CONDA=yes
endif

shipped-data: setup-test install
	$(WITH_PACKAGE) Rscript tools/shipped-data.R $(PACKAGES)

calibrate: install
	$(WITH_PACKAGE) Rscript tools/calibrate.R "$(DESIGNS)"

setup-build setup-test setup-dev setup-bench:
	@sh tools/setup.sh $(@:setup-%=%)

clean:
	rm -rf "$(BUILD)"
