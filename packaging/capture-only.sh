#!/usr/bin/env bash
# capture-only.sh [FOLDER]
# Builds Lanescope without the window into FOLDER (default: build-capture-only/lanescope). The folder holds
# every library that it needs but the C library, and can be copied to a GPU machine.
set -euo pipefail
# shellcheck source=packaging/common.sh
source "$(dirname "$0")/common.sh"

tree=$root/build-capture-only
folder=${1:-$tree/lanescope}
options=(-DLANESCOPE_CAPTURE_ONLY=ON)
if [[ -n ${CI:-} ]]; then options+=(-DLANESCOPE_WERROR=ON); fi

install_packages capture rocm-headers
configure "$tree" "${options[@]}"
build "$tree"
cmake --install "$tree" --prefix "$folder" --strip
say "Copy $folder to the GPU machine, and run bin/lanescope in it."
