#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/base/bytes.h"
#include "core/base/dim3.h"
#include "core/interpreter/dispatch.h"
#include "core/interpreter/fault.h"
#include "core/interpreter/wave.h"

namespace lanescope::interpreter {

/// Why a wave stopped running.
enum class StopReason {
    Limit,       ///< It executed as many instructions as it was allowed.
    Breakpoint,  ///< Its pc is at a breakpoint.
    Barrier,     ///< It cannot go on until the other waves of its work-group reach the barrier or end.
    Yielded,     ///< It seems to wait for another wave or the host: it slept, polled memory, or is at a grid
                 ///< barrier.
    Ended,
    Faulted,
};

class Executor;

/// The waves of one work-group, and their LDS. A copy is a checkpoint of all but what work-groups share:
/// global memory and the grid barrier. One thread at a time may use it.
class WorkGroup {
public:
    /// Every wave starts at the kernel's first instruction. Throws Error if `id` is outside the grid.
    WorkGroup(const Dispatch& dispatch, Dim3 id);

    /// Becomes a fresh work-group of the same dispatch, keeping its storage.
    void reset(Dim3 id);

    Dim3 id() const { return m_id; }
    /// Clipped at the edge of the grid.
    Dim3 size() const { return m_size; }
    std::span<const Wave> waves() const { return m_waves; }
    ByteView lds() const { return m_lds; }

    /// A lane's position in the work-group; none for an unused lane.
    std::optional<Dim3> workItem(std::uint32_t wave, std::uint32_t lane) const;

    bool ended() const { return m_liveWaves == 0; }
    /// After a fault, no wave of the group runs again.
    const std::optional<Fault>& fault() const { return m_fault; }

    /// Runs one wave for at most `limit` instructions. `breakpoints` are device addresses in ascending order.
    /// They are checked after each instruction, so a wave can leave the breakpoint at which it stands, and
    /// one that a barrier releases may already stand at one.
    StopReason run(std::uint32_t wave, std::uint64_t limit, std::span<const std::uint64_t> breakpoints = {});

    /// Executes one instruction, unless the wave is at a barrier or has ended.
    StopReason step(std::uint32_t wave) { return run(wave, 1); }

private:
    friend class Executor;

    void startWave(Wave& wave, std::uint32_t index) const;
    void releaseBarrierIfComplete();

    const Dispatch* m_dispatch;
    Dim3 m_id;
    Dim3 m_size;
    std::vector<Wave> m_waves;
    Bytes m_lds;
    std::uint32_t m_liveWaves = 0;
    std::uint32_t m_wavesAtBarrier = 0;
    std::optional<Fault> m_fault;
};

}  // namespace lanescope::interpreter
