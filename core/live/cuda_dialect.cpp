// cuda-gdb keeps warps apart from threads, and selects a lane by its block and thread index. Here the warps
// of the kernel that stopped become threads, in the order of their blocks, after the host's.

#include <fmt/core.h>

#include <algorithm>

#include "core/base/grid_order.h"
#include "core/base/strings.h"
#include "core/live/dialect.h"
#include "core/live/mi_values.h"

namespace lanescope::live {
namespace {

constexpr std::uint32_t kWarpSize = 32;
/// So that the first warp is 1001 in most programs.
constexpr ThreadNumber kHostRoom = 1000;

std::string textOf(Dim3 position) {
    return fmt::format("({},{},{})", position.x, position.y, position.z);
}

class CudaDialect final : public Dialect {
public:
    using Dialect::Dialect;

    LaneFocus arrive(const MiValue& stop) override {
        const LaneFocus host = Dialect::arrive(stop);
        m_beforeWarps = (Dialect::lastThread() / kHostRoom + 1) * kHostRoom;
        m_kernel = {};
        m_resident.reset();
        if (stop["reason"].text.starts_with("exited")) return host;
        const auto query =
            stop.isEmpty() ? process().tryAsking("-cuda-focus-query kernel block thread") : std::nullopt;
        const MiValue& focus = (query ? query->results : stop)["CudaFocus"];
        for (const MiValue& row : rowsOf("-cuda-info-kernels")) {
            if (m_kernel.name.empty() || row["kernel"].text == focus["kernel"].text)
                m_kernel = {row["kernel"].number(),
                            row["invocation"].text.substr(0, row["invocation"].text.find('(')),
                            dim3In(row["gridDim"].text), dim3In(row["blockDim"].text)};
        }
        if (focus["threadIdx"].isEmpty() || warpCount() == 0) return host;
        return {threadOf(focus),
                static_cast<std::uint32_t>(numberInGrid(dim3In(focus["threadIdx"].text), m_kernel.block) %
                                           kWarpSize)};
    }

    void describeLaunch(const WaveInfo&, LaunchShape& shape) override {
        shape.kernel = m_kernel.name;
        shape.grid = m_kernel.grid;
        shape.block = m_kernel.block;
    }

    std::optional<ThreadNumber> nextThread(ThreadNumber from) override {
        if (const auto host = Dialect::nextThread(from); host || warpCount() == 0) return host;
        if (!m_resident) m_resident = residentBlocks();
        for (auto block = m_resident->upper_bound(from - std::min(from, warpsInBlock()));
             block != m_resident->end(); ++block) {
            for (ThreadNumber thread = std::max(from, *block); thread < *block + warpsInBlock(); ++thread) {
                if (wave(thread).state != WaveState::Ended) return thread;
            }
        }
        return std::nullopt;
    }

    ThreadNumber lastThread() const override {
        return warpCount() == 0 ? Dialect::lastThread() : m_beforeWarps + warpCount();
    }

    ThreadNumber threadAt(Dim3 group, std::uint32_t index, const WaveInfo&) override {
        return threadAt(group, index);
    }

    std::vector<Register> registers(ThreadNumber thread) override {
        const WaveInfo& info = wave(thread);
        if (info.isHostThread()) return Dialect::registers(thread);
        std::vector<Register> merged{{"pc", Register::Kind::Special, 64, {info.place.pc}}};
        for (std::uint32_t lane = 0; lane < info.usedLanes; ++lane) {
            if (info.lanes[lane].state == LaneState::Unused) continue;
            select({thread, lane});
            for (const Register& own : selectedRegisters()) {
                auto all = std::ranges::find(merged, own.name, &Register::name);
                const bool isOwn = own.name.find_first_of("RP") == 0;
                if (all == merged.end())
                    all = merged.insert(all, isOwn ? Register{own.name, Register::Kind::Vector, own.bits,
                                                              std::vector<std::uint64_t>(kWarpSize)}
                                                   : own);
                if (isOwn) all->values[lane] = own.values[0];
            }
        }
        std::ranges::stable_sort(merged, {}, &Register::kind);
        return merged;
    }

    std::string commandFor(Subject subject, std::string_view arguments) const override {
        return fmt::format("info cuda {} {}",
                           subject == Subject::Agents   ? "devices"
                           : subject == Subject::Queues ? "contexts"
                                                        : "kernels",
                           arguments);
    }

private:
    struct Kernel {
        std::uint64_t id = 0;
        std::string name;
        Dim3 grid;
        Dim3 block;
    };

    std::uint64_t warpsInBlock() const { return (m_kernel.block.volume() + kWarpSize - 1) / kWarpSize; }
    std::uint64_t warpCount() const { return m_kernel.grid.volume() * warpsInBlock(); }
    ThreadNumber threadAt(Dim3 block, std::uint64_t warp) const {
        return m_beforeWarps + numberInGrid(block, m_kernel.grid) * warpsInBlock() + warp + 1;
    }
    ThreadNumber threadOf(const MiValue& row) const {
        return threadAt(dim3In(row["blockIdx"].text),
                        numberInGrid(dim3In(row["threadIdx"].text), m_kernel.block) / kWarpSize);
    }

    std::vector<MiValue> rowsOf(const std::string& command) const {
        const auto reply = process().tryAsking(command);
        return reply && !reply->results.items.empty() ? reply->results.items[0]["body"].items
                                                      : std::vector<MiValue>();
    }

    /// The first warp of each.
    std::set<ThreadNumber> residentBlocks() const {
        std::set<ThreadNumber> blocks;
        process().ask("-gdb-set cuda coalescing off");
        for (const MiValue& row : rowsOf("-cuda-info-blocks")) {
            if (row["kernel"].number() == m_kernel.id)
                blocks.insert(threadAt(dim3In(row["blockIdx"].text), 0));
        }
        return blocks;
    }

    std::string switchCommand(ThreadNumber thread, std::uint32_t lane) const {
        const std::uint64_t warp = thread - m_beforeWarps - 1;
        return fmt::format("-cuda-focus-switch kernel {} block {} thread {}", m_kernel.id,
                           textOf(positionInGrid(warp / warpsInBlock(), m_kernel.grid)),
                           textOf(positionInGrid(warp % warpsInBlock() * kWarpSize + lane, m_kernel.block)));
    }

    WaveInfo readWave(ThreadNumber thread) override {
        if (thread <= m_beforeWarps || thread > lastThread()) return Dialect::readWave(thread);
        const std::uint64_t warp = thread - m_beforeWarps - 1;
        WaveInfo info{.thread = thread,
                      .group = positionInGrid(warp / warpsInBlock(), m_kernel.grid),
                      .indexInGroup = static_cast<std::uint32_t>(warp % warpsInBlock()),
                      .state = WaveState::Ended};
        info.targetId =
            fmt::format("CUDA Warp {}:{} {}/{}", m_kernel.id, thread, textOf(info.group), info.indexInGroup);
        const auto used = static_cast<std::uint32_t>(std::min<std::uint64_t>(
            m_kernel.block.volume() - std::uint64_t{info.indexInGroup} * kWarpSize, kWarpSize));
        for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) {
            const Dim3 item =
                positionInGrid(std::uint64_t{info.indexInGroup} * kWarpSize + lane, m_kernel.block);
            info.lanes.push_back(
                {LaneState::Unused, lane < used ? std::optional(item) : std::nullopt,
                 fmt::format("CUDA Lane {}:{}/{} {}[{}]", m_kernel.id, thread, lane, textOf(info.group),
                             lane < used ? fmt::format("{},{},{}", item.x, item.y, item.z) : "?,?,?")});
        }
        // A lane that has exited cannot be selected, and counts as unused.
        forgetSelection();
        std::uint32_t first = 0;
        while (first < used && !process().tryAsking(switchCommand(thread, first))) ++first;
        for (const MiValue& row : first < used ? rowsOf("-cuda-info-lanes") : std::vector<MiValue>()) {
            const auto lane = static_cast<std::uint32_t>(row["lane"].number() % kWarpSize);
            if (row["state"].text == "inactive") continue;
            info.lanes[lane].state = row["state"].text == "active" ? LaneState::Active : LaneState::Inactive;
            info.usedLanes = std::max(info.usedLanes, lane + 1);
        }
        if (info.usedLanes == 0) return info;
        info.state = WaveState::Stopped;
        const auto active = std::ranges::find(info.lanes, LaneState::Active, &LaneInfo::state);
        select({thread, active != info.lanes.end() ? static_cast<std::uint32_t>(active - info.lanes.begin())
                                                   : first});
        info.place = placeIn(process().ask("-stack-info-frame").results["frame"]);
        return info;
    }

    void selectLane(ThreadNumber thread, std::uint32_t lane) override {
        process().ask(thread <= m_beforeWarps || warpCount() == 0 ? fmt::format("-thread-select {}", thread)
                                                                  : switchCommand(thread, lane));
    }

    ThreadNumber m_beforeWarps = kHostRoom;
    Kernel m_kernel;
    /// It is slow to list them, so that waits until it is needed.
    std::optional<std::set<ThreadNumber>> m_resident;
};

}  // namespace

std::unique_ptr<Dialect> makeCudaDialect(DebuggerProcess& process) {
    return std::make_unique<CudaDialect>(process);
}

}  // namespace lanescope::live
