#!/usr/bin/env bash
# run.sh address|thread [CTEST_OPTION...]
# Runs all tests under the address and undefined-behaviour sanitisers, or those of the spool and the loaders under the
# thread sanitiser. A report from any process fails the run, also where the test expected that process to fail.
set -euo pipefail
# shellcheck source=packaging/common.sh
source "$(dirname "$0")/../../packaging/common.sh"

case ${1:-} in
address)
    sanitizers=address,undefined
    targets=(all)
    # The sanitiser refuses RTLD_DEEPBIND. It also brings in the system's C++ library, which is too old for a HIP 6
    # that is loaded late.
    chosen=(-E 'LibrariesThatAreOpenedLate|BringsNoCppLibrary|(ThatIsLoadedLate|DoctorOnRuntime.*)/rocm6')
    ;;
thread)
    sanitizers=thread
    targets=(test_base test_calls test_formats test_spool test_trace)
    chosen=(-R '^(base|calls|formats|spool|trace)\.')
    ;;
*)
    say "Say 'address' or 'thread'."
    exit 2
    ;;
esac
folder=$root/build-$1
shift

install_packages capture window rocm-headers rocm test sanitize
configure "$folder" -DCMAKE_C_COMPILER=clang-19 -DCMAKE_CXX_COMPILER=clang++-19 -DLANESCOPE_SANITIZE=$sanitizers
build "$folder" --target "${targets[@]}"

reports=$folder/reports
rm -rf "$reports"
mkdir "$reports"
common="log_path='$reports/process':external_symbolizer_path='$(command -v llvm-symbolizer-19)'"
# The LLVM inside a GPU runtime replaces a thread's signal stack, and some tests preload libraries of their own.
export ASAN_OPTIONS=$common:allocator_may_return_null=1:use_sigaltstack=0:verify_asan_link_order=0
export LSAN_OPTIONS="suppressions='$root/tests/sanitize/leaks.txt':print_suppressions=0"
export UBSAN_OPTIONS=$common:print_stacktrace=1
export TSAN_OPTIONS=$common:allocator_may_return_null=1

status=0
ctest --test-dir "$folder" --parallel "$(nproc)" --output-on-failure --no-tests=error "${chosen[@]}" "$@" || status=$?
if grep -rE '^SUMMARY: |CHECK failed' "$reports"; then
    say "The sanitisers wrote the reports named above."
    exit 1
fi
exit $status
