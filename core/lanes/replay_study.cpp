#include "core/lanes/replay_study.h"

#include <algorithm>
#include <bit>
#include <tuple>

#include "core/base/error.h"
#include "core/interpreter/op.h"
#include "core/lanes/access_cost.h"
#include "core/lanes/code_map.h"
#include "core/lanes/wave_driver.h"

namespace lanescope::lanes {
namespace {

using interpreter::MemoryAccess;
using interpreter::Op;
using interpreter::Wave;
using interpreter::WorkGroup;

void add(AccessSummary& sum, std::uint64_t requests, AccessCost cost) {
    sum.requests += requests;
    sum.cost += cost.actual;
    sum.idealCost += cost.ideal;
}

class Counter final : public interpreter::Observer {
public:
    Counter(const replaying::KernelCode& code, std::uint64_t budget, const std::stop_source& stop)
        : m_code(code), m_budget(budget), m_stop(stop) {
        m_profile.cacheLineSize = code.elf().target().processor == "gfx90a" ? 64 : 128;
    }

    void beforeInstruction(const WorkGroup&, const Wave& wave, const Op& op) override {
        if (op.continuesInstruction) return;
        m_wave = &wave;
        m_profile.waves += wave.executed == 0 ? 1 : 0;
        if (--m_budget == 0) m_stop.request_stop();
        const auto active = std::popcount(wave.exec() & usedLanesOf(wave));
        if (active == 0) return;
        ExecutionCount& count = m_counts[wave.pc];
        ++count.executions;
        count.activeLanes += active;
        count.usedLanes += wave.usedLanes;
    }

    void beforeAccess(const MemoryAccess& access) override {
        if (access.offsets == nullptr || access.lanes == 0 || access.space == MemoryAccess::Space::Private)
            return;
        const bool isLds = access.space == MemoryAccess::Space::Shared;
        add(m_accesses[{m_code.innermostFrame(*m_wave).pc, isLds, access.kind != MemoryAccess::Kind::Load}],
            1, isLds ? ldsCost(access) : globalCost(access, m_profile.cacheLineSize));
    }

    LaunchProfile take(bool isComplete) {
        m_profile.isComplete = isComplete;
        for (const auto& [pc, count] : m_counts) {
            m_profile.instructions.emplace(pc, count);
            const std::optional<SourceLocation>& location = m_code.stepInfoAt(pc).location;
            if (!location) continue;
            ExecutionCount& line = m_profile.lines[location->file][location->line];
            line = {std::max(line.executions, count.executions), line.activeLanes + count.activeLanes,
                    line.usedLanes + count.usedLanes};
        }
        summariseAccesses();
        return std::move(m_profile);
    }

private:
    void summariseAccesses() {
        std::map<std::tuple<std::string, std::uint64_t, bool, bool>, AccessSummary> byLine;
        for (const auto& [key, sum] : m_accesses) {
            const auto [pc, isLds, isWrite] = key;
            const CodePlace place = m_code.placeAt(pc);
            const auto line = place.location ? std::tuple(place.location->file,
                                                          std::uint64_t{place.location->line}, isLds, isWrite)
                                             : std::tuple(std::string(), pc, isLds, isWrite);
            add(byLine.try_emplace(line, AccessSummary{place, isLds, isWrite}).first->second, sum.requests,
                {sum.cost, sum.idealCost});
        }
        for (auto& [line, sum] : byLine) m_profile.accesses.push_back(std::move(sum));
        std::ranges::stable_sort(m_profile.accesses, std::greater(),
                                 [](const AccessSummary& it) { return it.cost - it.idealCost; });
    }

    CodeMap m_code;
    std::uint64_t m_budget;
    std::stop_source m_stop;
    const Wave* m_wave = nullptr;
    std::unordered_map<std::uint64_t, ExecutionCount> m_counts;
    /// By the address in the program's own code, whether it is the LDS, and whether it writes.
    std::map<std::tuple<std::uint64_t, bool, bool>, AccessSummary> m_accesses;
    LaunchProfile m_profile;
};

class PathRecorder final : public interpreter::Observer {
public:
    PathRecorder(WavePath& path, WaveKey wave) : m_path(path), m_wave(wave) {}

    void beforeInstruction(const WorkGroup& group, const Wave& wave, const Op&) override {
        if (WaveKey{group.id(), wave.index} != m_wave) return;
        const std::uint64_t active = wave.exec() & usedLanesOf(wave);
        if (m_path.stretches.empty() || m_path.stretches.back().activeLanes != active)
            m_path.stretches.push_back({wave.executed, active});
        m_path.steps = wave.executed + 1;
    }

private:
    WavePath& m_path;
    WaveKey m_wave;
};

}  // namespace

LaunchProfile ReplayStudy::profile(std::uint64_t mostInstructions, const std::stop_token& stop) const {
    const std::stop_source either;
    const std::stop_callback forward(stop, [&] { either.request_stop(); });
    Counter counter(m_prepared->code(), mostInstructions, either);
    const replaying::LaunchRun run(*m_prepared, &counter);
    try {
        return counter.take(
            !interpreter::runInOrder(run.dispatch(), interpreter::Order::Forward, either.get_token()));
    } catch (const Cancelled&) {
        if (stop.stop_requested()) throw;
        return counter.take(false);
    }
}

WavePath ReplayStudy::pathOf(ThreadNumber thread, std::uint64_t mostSteps,
                             const std::stop_token& stop) const {
    Timeline timeline(*m_prepared);
    WavePath path{.thread = thread};
    PathRecorder recorder(path, timeline.waves().keyOf(thread));
    // A wave at a barrier may wait for one that never comes.
    const Tick limit = mostSteps * timeline.waves().dispatch().wavesInGroup({}) + kSlice;
    WaveDriver driver(timeline, {.observer = &recorder, .until = limit}, stop);
    while (!driver.halt() && path.steps < mostSteps && timeline.waves().liveWave(thread) != nullptr)
        driver.advance(thread, std::min(kSlice, mostSteps - path.steps));
    if (stop.stop_requested()) throw Cancelled();
    path.isComplete = timeline.waves().liveWave(thread) == nullptr ||
                      (driver.halt() && driver.halt()->cause == Halt::Cause::Fault);
    return path;
}

}  // namespace lanescope::lanes
