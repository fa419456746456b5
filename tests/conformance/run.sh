#!/usr/bin/env bash
# The interpreter's whole conformance run: piglit's OpenCL tests and rocRAND, both Debian's, and random kernels.
# Build first. With an argument, it runs only that part: piglit, rocrand or random.
set -euo pipefail
# shellcheck source=packaging/common.sh
source "$(dirname "$0")/../../packaging/common.sh"

cache=${XDG_CACHE_HOME:-$HOME/.cache}/lanescope/conformance
bin=$root/build/tests/bin
mkdir -p "$cache/code"

# Unpacks the files of a Debian package that match the patterns. Installed whole, piglit takes 2 GB.
unpack() {
    local package=$1
    shift
    [[ -d $cache/$package ]] && return
    (cd "$cache" && apt-get download "$package")
    mkdir -p "$cache/$package.new"
    dpkg-deb --fsys-tarfile "$cache/${package}"_*.deb | tar -x -C "$cache/$package.new" --wildcards "$@"
    rm "$cache/${package}"_*.deb
    mv "$cache/$package.new" "$cache/$package"
}

run_piglit() {
    local target results
    unpack piglit '*/tests/cl/program/execute/*' '*/generated_tests/cl/*'
    for target in gfx90a-64 gfx942-64 gfx1030-32 gfx1030-64 gfx1100-32 gfx1100-64; do
        results=$cache/piglit-$target.tsv
        find "$cache/piglit" \( -name '*.cl' -o -name '*.program_test' \) -print0 |
            xargs -0 -n 20 -P "$(nproc)" "$bin/piglit_runner" "${target%-*}" "${target#*-}" "$cache/code" | sort >"$results"
        awk -F '\t' -v target="$target" '
            { ++count[$1] }
            END {
                good = count["pass"] + count["lenient"]
                all = good + count["fail"]
                printf "piglit on %s: %d of %d pass (%.2f%%), %d of them only by its lenient rule; %d files do not build. See %s\n",
                    target, good, all, 100 * good / all, count["lenient"], count["unbuilt"], FILENAME
                exit good < 0.99 * all
            }' "$results" || status=1
    done
}

# Debian's build has code for these two.
run_rocrand() {
    local target libraries=$cache/librocrand1/usr/lib/x86_64-linux-gnu
    unpack librocrand1 '*/librocrand.so*'
    unpack librocrand-dev '*/include/*'
    hipcc -std=c++17 -O2 -w --offload-arch=gfx90a --offload-arch=gfx1030 -I"$cache/librocrand-dev/usr/include" \
        "$root/tests/conformance/rocrand.hip" -L"$libraries" -l:librocrand.so.1 -o "$cache/rocrand"
    for target in gfx90a gfx1030; do
        echo "rocRAND on $target:"
        LD_LIBRARY_PATH=$libraries "$root/build/bin/lanescope" emulate --arch "$target" -- "$cache/rocrand" || status=1
    done
}

run_random() {
    local shard shards=()
    for ((shard = 0; shard < $(nproc); ++shard)); do
        LANESCOPE_RANDOM_KERNELS=${LANESCOPE_RANDOM_KERNELS:-100} GTEST_TOTAL_SHARDS=$(nproc) GTEST_SHARD_INDEX=$shard \
            "$bin/test_interpreter" --gtest_filter='Seeds/*' --gtest_brief=1 &
        shards+=($!)
    done
    for shard in "${shards[@]}"; do wait "$shard" || status=1; done
}

status=0
part=${1:-all}
[[ $part =~ ^(all|piglit|rocrand|random)$ ]] || { echo "Usage: $0 [piglit|rocrand|random]" >&2 && exit 2; }
if [[ $part == all || $part == piglit ]]; then run_piglit; fi
if [[ $part == all || $part == rocrand ]]; then run_rocrand; fi
if [[ $part == all || $part == random ]]; then run_random; fi
exit "$status"
