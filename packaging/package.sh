#!/usr/bin/env bash
# Writes a Debian package, and the capture-only archive for cluster nodes, into build/packages.
set -euo pipefail
# shellcheck source=packaging/common.sh
source "$(dirname "$0")/common.sh"
umask 022

output=$root/build/packages
maintainer="${DEBFULLNAME:-The Lanescope authors}${DEBEMAIL:+ <$DEBEMAIL>}"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# add_notices PREFIX
# Copies the terms of each library whose code is inside the programs, as the packages that were built with give them.
add_notices() {
    local notices=$1/share/doc/lanescope/notices package
    mkdir -p "$notices"
    for package in $(awk '$1 == "capture" && $2 ~ /-(dev|headers)$/ { print $2 }' "$root/packaging/dependencies.txt") \
        libbsd-dev libmd-dev libncurses-dev g++-12; do
        cp "/usr/share/doc/$package/copyright" "$notices/$package.txt"
    done
    # Those refer to these.
    cp /usr/share/common-licenses/{Apache-2.0,GPL-3} "$notices"
}

# Prints the packages of the libraries that the files need.
library_dependencies() {
    mkdir -p "$work/debian"
    echo 'Source: lanescope' >"$work/debian/control"
    (cd "$work" && dpkg-shlibdeps -O "$@") | sed -n 's/^shlibs:Depends=//p'
}

# Debian's tools expect one. The history is in git.
write_changelog() {
    printf 'lanescope (%s) stable; urgency=medium\n\n  * See the manual, beside this file.\n\n -- %s  %s\n' \
        "$version" "$maintainer" "$(date -R)"
}

make_deb() {
    local tree=$work/deb usr=$work/deb/usr depends
    cmake --install "$root/build" --prefix "$usr" --strip >/dev/null
    add_notices "$usr"
    # What a recording on another machine copies there.
    cp "$output"/*.tar.gz "$usr/lib/lanescope/capture-only.tar.gz"
    mv "$usr/share/doc/lanescope/LICENSE" "$usr/share/doc/lanescope/copyright"
    mv "$usr/share/zsh/site-functions" "$usr/share/zsh/vendor-completions"
    # Debian keeps programs out of share.
    mv "$usr/share/lanescope/examples" "$usr/lib/lanescope"
    ln -s ../../lib/lanescope/examples "$usr/share/lanescope"
    write_changelog >"$usr/share/doc/lanescope/changelog"
    gzip -9n "$usr"/share/man/man1/* "$usr/share/doc/lanescope/changelog"
    ln -s lanescope.1.gz "$usr/share/man/man1/lanescope-gui.1.gz"
    mkdir "$tree/DEBIAN"
    # The examples are left out: without a HIP runtime, all else still works.
    depends=$(library_dependencies "$usr"/bin/* "$usr"/lib/lanescope/*.so "$usr"/lib/lanescope/emulator/*)
    cat >"$tree/DEBIAN/control" <<EOF
Package: lanescope
Version: $version
Architecture: amd64
Maintainer: $maintainer
Installed-Size: $(du -sk "$usr" | cut -f1)
Depends: $depends, qt6-qpa-plugins, fonts-dejavu-core
Recommends: fonts-inter, libamdhip64-5, openssh-client
Suggests: hipcc, clang-19, lld-19, rocm-device-libs
Section: devel
Priority: optional
Description: GPU profiler and debugger for HIP, OpenCL and CUDA
 Lanescope records an unmodified program, and shows its timeline, its kernels'
 arguments and buffers, and any lane of a saved launch. It also opens the
 traces of other tools, and runs HIP programs on an emulated GPU.
EOF
    (cd "$tree" && find usr -type f -exec md5sum {} + | sort -k2 >DEBIAN/md5sums)
    dpkg-deb --root-owner-group -Zxz -z2 --build "$tree" "$output/lanescope_${version}_amd64.deb" >/dev/null
}

make_archive() {
    local name=lanescope-capture-$version
    "$root/packaging/capture-only.sh" --old-libc "$work/$name"
    add_notices "$work/$name"
    tar -C "$work" --owner=0 --group=0 --sort=name -czf "$output/$name-x86_64.tar.gz" "$name"
}

install_packages capture window rocm-headers rocm package
configure_product
build "$root/build" --target lanescope lanescope-gui examples
version=$("$root/build/bin/lanescope" --version | cut -d' ' -f2)
rm -rf "$output"
mkdir -p "$output"
make_archive
make_deb
ls "$output"/*
