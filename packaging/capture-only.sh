#!/usr/bin/env bash
# capture-only.sh [--old-libc] [FOLDER]
# Builds Lanescope without the window into FOLDER (default: build-capture-only/lanescope). The folder holds
# every library that it needs but the C library, and can be copied to a GPU machine. With --old-libc, glibc 2.28 is
# enough there.
set -euo pipefail
# shellcheck source=packaging/common.sh
source "$(dirname "$0")/common.sh"

old_libc=
if [[ ${1:-} == --old-libc ]]; then
    shift
    old_libc=$(install_from_conda_forge 'sysroot_linux-64=2.28 libgcc-devel_linux-64=12 libstdcxx-devel_linux-64=12' \
        glibc-2.28 x86_64-conda-linux-gnu)
fi
tree=$root/build-capture-only
folder=${1:-$tree/lanescope}
options=(-DLANESCOPE_CAPTURE_ONLY=ON "-DLANESCOPE_OLD_LIBC=${old_libc%/*}")
if [[ -n ${CI:-} ]]; then options+=(-DLANESCOPE_WERROR=ON); fi

install_packages capture rocm-headers
configure "$tree" "${options[@]}"
build "$tree" >&2
cmake --install "$tree" --prefix "$folder" --strip >/dev/null
say "$folder can be copied to a GPU machine; run bin/lanescope in it."
