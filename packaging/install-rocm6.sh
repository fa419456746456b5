#!/usr/bin/env bash
# Installs conda-forge's HIP 6.3.3 runtime into the user's cache folder, as a second runtime for the tests.
set -euo pipefail
# shellcheck source=packaging/common.sh
source "$(dirname "$0")/common.sh"

install_from_conda_forge hip-runtime-amd=6.3.3 rocm-6.3.3 lib/libamdhip64.so.6 >/dev/null
