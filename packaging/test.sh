#!/usr/bin/env bash
# Installs what is missing, builds everything and runs all tests. Arguments go to ctest.
set -euo pipefail
# shellcheck source=packaging/common.sh
source "$(dirname "$0")/common.sh"

install_packages capture window rocm-headers rocm test
if ! has_other_rocm && command -v micromamba >/dev/null; then
    "$root/packaging/install-rocm6.sh" || say "HIP 6.3.3 could not be installed, so its tests will be skipped."
fi

options=(-DLANESCOPE_TESTS=ON)
if [[ -n ${CI:-} ]]; then options+=(-DLANESCOPE_WERROR=ON); fi
configure "$root/build" "${options[@]}"
build "$root/build"
ctest --test-dir "$root/build" --parallel "$(nproc)" --output-on-failure --no-tests=error "$@"
