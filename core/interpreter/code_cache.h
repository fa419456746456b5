#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "core/interpreter/address_map.h"
#include "core/interpreter/op.h"

namespace lanescope::interpreter {

class Dispatch;

/// An instruction in its place in the code.
struct PlacedOp {
    PlacedOp(Op bound, u64 address) : end(address + bound.size), op(std::move(bound)) {}

    u64 end;
    /// The instruction at `end`, once a wave has gone on to it.
    mutable std::atomic<const PlacedOp*> next = nullptr;
    Op op;
};

/// The decoded instructions of one executable region. Each is decoded when a wave first reaches it, so code
/// that never runs costs nothing. Ops never move or change, and threads read them without a lock.
class CodeCache {
public:
    static constexpr u64 kPageBytes = 4096;
    /// A slot for each word of the code.
    using Page = std::array<std::atomic<const PlacedOp*>, kPageBytes / 4>;

    explicit CodeCache(std::shared_ptr<const Region> region) : m_region(std::move(region)) {}

    const Region& region() const { return *m_region; }

    // Each of these takes an offset inside the region.
    Page& pageAt(u64 offset);
    /// An instruction that cannot be run gets a handler that faults.
    const PlacedOp& opAt(u64 offset, const Dispatch& dispatch);
    isa::Instruction instructionAt(u64 offset, const Dispatch& dispatch) const;

private:
    std::shared_ptr<const Region> m_region;
    std::once_flag m_indexed;
    std::vector<std::atomic<Page*>> m_index;
    std::mutex m_mutex;
    std::deque<Page> m_pages;
    std::deque<PlacedOp> m_ops;
};

}  // namespace lanescope::interpreter
