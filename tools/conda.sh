#!/bin/sh
# Runs a command in the conda-forge environment $1, first installing the packages listed in $2.
set -eu
prefix=$1 list=$2
shift 2
if ! command -v micromamba >/dev/null; then
  echo "Install micromamba, which fetches the programs in $list from conda-forge." >&2
  exit 1
fi
if ! cmp -s "$list" "$prefix/packages.txt"; then
  verb=$([ -d "$prefix/conda-meta" ] && echo install || echo create)
  micromamba "$verb" --yes --quiet --prefix "$prefix" --override-channels -c conda-forge --file "$list"
  cp "$list" "$prefix/packages.txt"
fi
exec micromamba run --prefix "$prefix" "$@"
