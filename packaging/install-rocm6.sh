#!/usr/bin/env bash
# Installs conda-forge's HIP 6.3.3 runtime into the user's cache folder, as a second runtime for the tests.
set -euo pipefail
# shellcheck source=packaging/common.sh
source "$(dirname "$0")/common.sh"

prefix=${XDG_CACHE_HOME:-$HOME/.cache}/lanescope/rocm-6.3.3
if [[ -e $prefix/lib/libamdhip64.so.6 ]]; then exit 0; fi
if ! command -v micromamba >/dev/null; then
    say "HIP 6.3.3 comes from conda-forge; install micromamba and run this again."
    exit 1
fi
say "Installing HIP 6.3.3 into $prefix"
micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge hip-runtime-amd=6.3.3
