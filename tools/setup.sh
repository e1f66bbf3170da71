#!/bin/sh
# Makes sure of what one stage needs: build, test, dev or bench. On Debian and its derivatives it
# installs what is missing; elsewhere it names it.
set -eu

# The packages in one field of DESCRIPTION.
declared() {
  awk -v field="$1:" '/^[^ ]/ { on = ($1 == field); next } on { sub(/,/, ""); print $1 }' DESCRIPTION
}

programs="R:r-base-dev cc:r-base-dev"
packages=$(declared Imports)
if [ "$1" = bench ]; then
  packages="$packages Amelia"
elif [ "$1" != build ]; then
  packages="$packages $(declared Suggests)"
fi
if [ "$1" = dev ]; then
  programs="$programs checkbashisms:devscripts qpdf:qpdf pandoc:pandoc xz:xz-utils"
  packages="$packages jsonlite lintr roxygen2"
fi

if ! command -v cargo >/dev/null; then
  echo "Install Rust 1.84 or later, with Cargo, and try again." >&2
  exit 1
fi

# Installs Debian's packages $2, or says that $1 is needed.
provide() {
  sudo=$([ "$(id -u)" -eq 0 ] || echo sudo)
  if command -v apt-get >/dev/null && [ -z "${CONDA_PREFIX:-}" ] && $sudo apt-get update -qq; then
    # shellcheck disable=SC2086
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $2 && return
  fi
  echo "Install these, and try again:$1" >&2
  exit 1
}

names="" debs=""
for program in $programs; do
  if ! command -v "${program%:*}" >/dev/null; then
    names="$names ${program%:*}" debs="$debs ${program#*:}"
  fi
done
[ -z "$names" ] || provide "$names" "$debs"

# shellcheck disable=SC2086
absent=$(Rscript -e 'p <- commandArgs(TRUE); cat(p[!lengths(lapply(p, find.package, quiet = TRUE))])' $packages)
debs=$(for package in $absent; do echo "r-cran-$package"; done | tr '[:upper:]' '[:lower:]')
[ -z "$absent" ] || provide " the R packages $absent" "$debs"
