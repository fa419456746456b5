#!/usr/bin/env bash
# run.sh [--seconds N] [--jobs N] [TARGET...]
# Builds the fuzzer in build-fuzz, and runs it. Its seeds come from build/, so run packaging/test.sh first.
set -euo pipefail
# shellcheck source=packaging/common.sh
source "$(dirname "$0")/../../packaging/common.sh"

install_packages capture window rocm-headers rocm test sanitize
configure "$root/build-fuzz" -DCMAKE_C_COMPILER=clang-19 -DCMAKE_CXX_COMPILER=clang++-19 \
    -DLANESCOPE_SANITIZE=fuzzer-no-link,address,undefined
build "$root/build-fuzz" --target fuzzer
python3 -B "$root/tests/fuzz/run.py" "$@"
