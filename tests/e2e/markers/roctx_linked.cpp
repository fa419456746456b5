// Uses ROCTX, and no GPU. It prints what the library returns.

#include <csignal>
#include <thread>
#include <vector>

#include "tests/e2e/markers/roctx.h"
#include "tests/support/scenario.h"

namespace {

void ranges() {
    report("named", roctxNameOsThread("conductor"));
    report("unmatched", roctxRangePop() == -1 ? 1 : 0);
    report("outer", roctxRangePushA("outer"));
    report("inner", roctxRangePushA("inner"));
    const std::uint64_t id = roctxRangeStartA("across threads");
    report("id", id);
    roctxMarkA("instant");
    report("popped", roctxRangePop());
    roctxRangePushA(nullptr);
    roctxRangePop();
    roctxRangePop();
    std::thread(roctxRangeStop, id).join();
    roctxRangeStop(id);
    roctxMarkA(std::string(5000, 'x').c_str());
}

/// The marks show when recording was on.
void chosen() {
    roctxRangePushA("epoch");
    roctxMarkA("off");
    roctxRangePushA("step");
    roctxRangePushA("step");
    roctxRangePop();
    roctxMarkA("after the inner step");
    roctxRangePop();
    roctxRangePushA("steps");
    roctxMarkA("off");
    roctxRangePop();

    const std::uint64_t first = roctxRangeStartA("step");
    const std::uint64_t second = roctxRangeStartA("step");
    std::thread([first] {
        roctxRangeStop(first);
        roctxRangeStop(first);
        roctxMarkA("in the second");
    }).join();
    roctxRangeStop(second);
    roctxMarkA("off");
    roctxRangePop();
}

void paused() {
    roctxMarkA("before");
    report("paused", roctxProfilerPause(0));
    roctxRangePushA("off");
    roctxRangePop();
    roctxRangePushA("spanning");
    report("resumed", roctxProfilerResume(0));
    roctxMarkA("after");
    roctxRangePop();
}

void killed() {
    roctxRangePushA("unfinished");
    std::vector<std::jthread> threads;
    threads.reserve(8);
    for (int i = 0; i < 8; ++i) {
        threads.emplace_back([] {
            for (int step = 0; step < 5000; ++step) {
                roctxRangePushA("step");
                roctxRangePop();
            }
        });
    }
    threads.clear();
    std::raise(SIGKILL);
}

}  // namespace

int main(int argc, char** argv) {
    return runScenario(argc, argv,
                       {{"ranges", ranges}, {"chosen", chosen}, {"paused", paused}, {"killed", killed}});
}
