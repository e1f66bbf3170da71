#!/bin/sh
# Builds libclosedform.a in the working directory. A source package builds offline from its
# vendored crates; a checkout fetches the locked ones. Set CLOSEDFORM_TARGET_DIR to keep Cargo's
# output between builds.
set -e
destination=$(pwd)
cd "$(dirname "$0")"
target=${CLOSEDFORM_TARGET_DIR:-$(pwd)/target}

if [ -f vendor.tar.xz ]; then
  tar -xJf vendor.tar.xz
  # A home of its own keeps Cargo from writing to the user's.
  CARGO_HOME="$(pwd)/.cargo"
  export CARGO_HOME
  set -- --offline --config 'source.crates-io.replace-with="vendored"' \
    --config 'source.vendored.directory="vendor"'
fi

"$CARGO" build --release --locked -j2 --package closedform --target-dir "$target" "$@"
cp "$target/release/libclosedform.a" "$destination"
rm -rf target vendor .cargo
