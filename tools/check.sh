#!/bin/sh
# Checks the source package $1 as CRAN does, less what needs the network or LaTeX. Any note fails,
# but that on the installed size, which is usual with Rust.
set -eu
cd "$(dirname "$1")"
# conda-forge builds R itself with flags that the check would blame on the package.
if [ -n "${CONDA_PREFIX:-}" ]; then
  _R_CHECK_COMPILATION_FLAGS_KNOWN_=$(R CMD config CFLAGS)
  export _R_CHECK_COMPILATION_FLAGS_KNOWN_
fi
_R_CHECK_CRAN_INCOMING_REMOTE_=false _R_CHECK_SYSTEM_CLOCK_=false \
  R CMD check --as-cran --no-manual "$1"
log=closedform.Rcheck/00check.log
expected=OK
if grep -q '^\* checking installed package size \.\.\. NOTE$' "$log"; then
  expected="1 NOTE"
fi
grep -q "^Status: $expected\$" "$log"
