// Stands in for AMD's two ROCTX libraries. Its results start at BASE, so that a test sees whose they are.

#include <atomic>
#include <cstdint>

namespace {

thread_local int level = BASE;
std::atomic<std::uint64_t> lastId = 0;

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

// clang-format off
void roctxMarkA(const char*) {}
int roctxRangePushA(const char*) { return level++; }
int roctxRangePop() { return level == BASE ? -1 : --level; }
std::uint64_t roctxRangeStartA(const char*) { return ++lastId; }
void roctxRangeStop(std::uint64_t) {}

#ifdef FROM_THE_SDK
int roctxProfilerPause(std::uint64_t) { return BASE + 1; }
int roctxProfilerResume(std::uint64_t) { return BASE + 2; }
int roctxNameOsThread(const char*) { return BASE + 3; }
int roctxNameHipDevice(const char*, int) { return BASE + 4; }
int roctxNameHipStream(const char*, const void*) { return BASE + 5; }
#endif
// clang-format on
}
#pragma GCC visibility pop
