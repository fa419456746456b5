// How long the lane debugger takes to reach a wave and to go back, beside what running there takes.

#include <fmt/core.h>
#include <sys/resource.h>

#include <chrono>

#include "core/base/text.h"
#include "core/lanes/lane_session.h"
#include "core/lsc/open.h"
#include "tests/support/paths.h"
#include "tests/support/process.h"
#include "tests/support/scratch_folder.h"

using namespace lanescope;

namespace {

/// Prints the time, and its ratio to `whole` if that is given.
template <class Work>
double measure(std::string_view title, double whole, Work work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    rusage usage{};
    ::getrusage(RUSAGE_SELF, &usage);
    fmt::print("{:44} {:>10} {:>10} {:>10}\n", title,
               formatDuration(static_cast<std::int64_t>(seconds * 1e9)),
               whole > 0 ? fmt::format("{:.2g}", seconds / whole) : "", formatBytes(usage.ru_maxrss * 1024));
    return seconds;
}

}  // namespace

int main() {
    const test::ScratchFolder scratch;
    const std::string capture = scratch / "run.lsc";
    if (test::runLanescope({"record", "--emulate", "--dump", "-o", capture, "--",
                            test::buildPath("tests/programs/system/long_launches")})
            .status != 0)
        return 1;
    fmt::print("{:44} {:>10} {:>10} {:>10}\n", "", "Time", "Ratio", "Peak");

    auto session = openLaneSession(openTrace(capture), 0);
    const double all = measure("Run a million work-items", 0, [&] { session->resume(Motion::Continue); });
    session->restart();
    measure("  reach the last wave, past its barrier", all, [&] {
        session->selectThread(session->shape().waveCount);
        session->addBreakpoint({.line = 11});
        session->resume(Motion::Continue);
    });
    ReplayControl* replay = session->replayControl();
    measure("  find who wrote an element", all,
            [&] { replay->runToLastWrite(replay->addressOf(0, 4 * 500'000), 4, {}); });

    session.reset();
    session = openLaneSession(openTrace(capture), 1);
    replay = session->replayControl();
    for (const std::uint64_t steps : {1'000'000, 100'000'000}) {
        session->restart();
        const double forwards = measure(fmt::format("Run one wave for {} instructions", formatCount(steps)),
                                        0, [&] { replay->goToStep(steps, {}); });
        if (session->wave(1).step != steps) return 1;
        measure("  one instruction back", forwards, [&] { session->resume(Motion::ReverseStepInstruction); });
        measure("  one line back", forwards, [&] { session->resume(Motion::ReverseStep); });
        measure("  a tenth of the way back", forwards, [&] { replay->goToStep(steps / 10 * 9, {}); });
        measure("  half of the way back", forwards, [&] { replay->goToStep(steps / 2, {}); });
    }
}
