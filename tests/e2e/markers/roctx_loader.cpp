// Opens privately each ROCTX library that its arguments name, and makes overlapping ranges with them.

#include <dlfcn.h>

#include <cstdio>
#include <span>
#include <vector>

#include "tests/e2e/markers/roctx.h"

#define FIND(library, function) (reinterpret_cast<decltype(&(function))>(dlsym(library, #function)))

int main(int argc, char** argv) {
    std::printf("global: %s\n", FIND(RTLD_DEFAULT, roctxMarkA) ? "found" : "none");
    std::vector<std::pair<void*, std::uint64_t>> ranges;
    for (const char* path : std::span(argv, argc).subspan(1)) {
        void* library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
        if (!library) return 1;
        ranges.emplace_back(library, FIND(library, roctxRangeStartA)("free"));
        const int level = FIND(library, roctxRangePushA)("nested");
        FIND(library, roctxRangePop)();
        std::printf("level %d, pause %s\n", level, FIND(library, roctxProfilerPause) ? "found" : "none");
    }
    for (const auto& [library, id] : ranges) FIND(library, roctxRangeStop)(id);
}
