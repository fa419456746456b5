#include "core/base/ordered_work.h"

#include <sched.h>

namespace lanescope {

unsigned usableCores() {
    cpu_set_t cores;
    const bool known = ::sched_getaffinity(0, sizeof cores, &cores) == 0;
    return std::max(known ? static_cast<unsigned>(CPU_COUNT(&cores)) : std::thread::hardware_concurrency(),
                    1U);
}

void runTogether(const std::vector<std::function<void()>>& tasks) {
    runInOrder<bool>(
        tasks.size(), [] { return std::make_unique<bool>(); },
        [&](std::size_t index, bool) { tasks[index](); }, [](std::size_t, bool) { return true; });
}

}  // namespace lanescope
