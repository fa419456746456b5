#!/usr/bin/env bash
# Installs what is missing, builds, records the bundled example on the emulated GPU, and opens the capture.
# With no display, prints its summary and the path of a screenshot.
set -euo pipefail
# shellcheck source=packaging/common.sh
source "$(dirname "$0")/common.sh"

install_packages capture window rocm-headers rocm
configure_product
build "$root/build" --target lanescope lanescope-gui examples

lanescope=$root/build/bin/lanescope
capture=$root/build/collatz.lsc
"$lanescope" record --emulate --dump -o "$capture" -- "$root/build/share/lanescope/examples/collatz"

if [[ -n ${DISPLAY:-}${WAYLAND_DISPLAY:-} ]]; then
    exec "$lanescope" "$capture"
fi
"$lanescope" summary "$capture"
"$lanescope" screenshot "$capture" --launch 1 -o "$root/build/collatz.png"
echo
echo "There is no display, so the window was drawn to $root/build/collatz.png"
