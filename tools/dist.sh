#!/bin/sh
# Builds the source package in the folder $1, with the crates vendored and their authors credited.
set -eu
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir -p "$1" "$stage/closedform"
tar -cf - --exclude=./build --exclude=./.git . | tar -xf - -C "$stage/closedform"

cd "$stage/closedform"
cargo vendor --quiet --locked --manifest-path src/rust/Cargo.toml src/rust/vendor >/dev/null
mkdir -p inst
Rscript tools/authors.R
# The crates' own tests would take the package past CRAN's size limit.
rm -rf src/rust/vendor/*/tests src/rust/vendor/*/benches src/rust/vendor/*/examples
for sums in src/rust/vendor/*/.cargo-checksum.json; do
  sed 's/"files":{[^}]*}/"files":{}/' "$sums" >"$sums.new" && mv "$sums.new" "$sums"
done
XZ_OPT=-9 tar -cJf src/rust/vendor.tar.xz -C src/rust vendor
rm -rf src/rust/vendor

cd "$1"
R CMD build "$stage/closedform"
