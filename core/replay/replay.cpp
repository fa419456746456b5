#include "core/replay/replay.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "core/base/error.h"
#include "core/interpreter/scheduler.h"
#include "core/replay/verdict.h"

namespace lanescope {
namespace {

using namespace replaying;
using interpreter::Order;
using Verdict = ReplayResult::Verdict;

/// For a launch that did not end in the recording either, and may be waiting for the host.
constexpr Seconds kUnfinishedLimit{60};

bool haveSameMemory(const LaunchRun& one, const LaunchRun& other) {
    return std::ranges::all_of(one.prepared().regions(), [&](const PlacedRegion& region) {
        const ByteView bytes = one.contents(region);
        return std::memcmp(bytes.data(), other.contents(region).data(), bytes.size()) == 0;
    });
}

/// Runs the launch again with its waves in the opposite order, and adds what that shows to `result`.
void checkOrder(const LaunchRun& forward, Seconds forwardTime, const ReplayOptions& options,
                ReplayResult& result, const std::stop_token& stop, const Progress::Listener& listener) {
    const LaunchRun reversed(forward.prepared());
    // A kernel may rightly wait for the work-groups before it, more of them than can be resident.
    const auto outcome = runWithin(reversed, Order::Reversed, Seconds(10) + 20 * forwardTime, stop, listener);
    if (!outcome) return;
    const bool depends = outcome->fault || !haveSameMemory(forward, reversed);
    result.dependsOnOrder = depends;
    if (!depends) return;

    if (result.verdict == Verdict::Differs && !outcome->fault) {
        if (ReplayResult other = judgeEnded(reversed, options, stop); other.verdict == Verdict::Matches) {
            other.message.insert(other.message.size() - 1, ", with its waves in reverse");
            other.dependsOnOrder = true;
            result = std::move(other);
        }
    }
    result.message += " Its result depends on the order in which its waves run.";
}

/// The likely cause of a difference that the order of the waves does not explain.
std::string_view otherCause(const PreparedLaunch& prepared) {
    if (prepared.isEdited()) return {};
    if (prepared.isRecompiled()) {
        return " It was compiled again for an AMD GPU, whose floats may round differently; allow for that "
               "with "
               "--tolerance, or use --on device.";
    }
    const bool sharesMemory = std::ranges::any_of(prepared.saved().regions, [](const DumpRegion& region) {
        return region.allocation.kind == MemoryKind::Host || region.allocation.kind == MemoryKind::Managed;
    });
    if (!prepared.saved().emulated) {
        return " A real GPU's approximate instructions, such as division and sine, may round differently.";
    }
    return sharesMemory ? " The host may have changed pinned or managed memory while it ran."
                        : " Its waves may have raced when it was recorded.";
}

ReplayResult runAndJudge(const PreparedLaunch& prepared, const ReplayOptions& options,
                         const std::stop_token& stop, const Progress::Listener& listener) {
    unsigned runsDone = 0;
    unsigned runCount = options.runs + (options.checkOrder ? 1 : 0);
    const Progress::Listener ofRun = [&](double share) {
        if (listener) listener((runsDone + share) / std::max(runCount, 1U));
    };
    LaunchRun run(prepared);
    const bool mayNeverEnd = !prepared.saved().finished;
    const auto outcome = runWithin(run, Order::Forward,
                                   mayNeverEnd ? std::optional(kUnfinishedLimit) : std::nullopt, stop, ofRun);
    if (!outcome) {
        return {.message = fmt::format("The launch did not end in the recording, nor within {} seconds here; "
                                       "'lanescope lanes' can show where it waits.",
                                       kUnfinishedLimit.count()),
                .output = run.takeOutput()};
    }

    ReplayResult result = outcome->fault ? judgeFault(run, *outcome->fault) : judgeEnded(run, options, stop);
    if (result.verdict == Verdict::Differs || (result.verdict == Verdict::Matches && options.checkOrder)) {
        runCount = options.runs + 1;
        ++runsDone;
        checkOrder(run, outcome->time, options, result, stop, ofRun);
    }
    result.output = run.takeOutput();
    result.recompiled = prepared.isRecompiled();
    result.addTime(outcome->time.count());
    for (unsigned i = 1; i < options.runs && !outcome->fault; ++i) {
        ++runsDone;
        ofRun(0);
        result.addTime(runWithin(LaunchRun(prepared), Order::Forward, {}, stop, ofRun).value().time.count());
    }
    if (result.verdict == Verdict::Differs && result.dependsOnOrder != true)
        result.message += otherCause(prepared);
    return result;
}

}  // namespace

double RunningMedian::add(double number) {
    m_lower.push(number);
    m_upper.push(m_lower.top());
    m_lower.pop();
    if (m_lower.size() == m_upper.size()) return (m_lower.top() + m_upper.top()) / 2;
    m_lower.push(m_upper.top());
    m_upper.pop();
    return m_lower.top();
}

void ReplayResult::addTime(double time) {
    times.push_back(time);
    seconds = median.add(time);
}

ReplayResult replay(const SavedLaunch& saved, const ReplayOptions& options, const std::stop_token& stop,
                    const Progress::Listener& listener) {
    try {
        return runAndJudge(PreparedLaunch(saved, {options.code, options.codeFile, options.target}, stop),
                           options, stop, listener);
    } catch (const Error& error) {
        return {.message = error.what()};
    }
}

ReplayResult replay(const std::shared_ptr<const Trace>& trace, std::uint64_t number,
                    const ReplayOptions& options, const std::stop_token& stop) {
    try {
        return replay(loadSavedLaunch(trace, number), options, stop);
    } catch (const Error& error) {
        return {.message = error.what()};
    }
}

}  // namespace lanescope
