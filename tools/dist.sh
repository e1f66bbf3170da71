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
tar -cJf src/rust/vendor.tar.xz -C src/rust vendor
rm -rf src/rust/vendor

cd "$1"
R CMD build "$stage/closedform"
