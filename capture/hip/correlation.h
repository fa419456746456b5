#pragma once

// The id that the runtime stamps on each command, and quotes in the command's activity record. From ROCm 5.4
// the recorder chooses it, and packs into it all that it needs to know when the record comes:
//
//     | a tag (8 bits) | the Backlog (8) | the rest of the call's ticket (48) |
//
// The tickets of graph launches leave their low bits free for a number that rises with each command.

#include <atomic>

#include "capture/guest/call.h"
#include "capture/hip/backlog.h"

namespace lanescope::hip {

class Correlation {
public:
    constexpr explicit Correlation(std::uint64_t id) : m_id(id) {}
    constexpr Correlation(guest::Ticket ticket, Backlog backlog, std::uint32_t order)
        : m_id(kTag | std::uint64_t{toNumber(backlog)} << 48 | (ticket & kTicketBits) |
               (order < kOrderBits ? order : kOrderBits)) {}

    static guest::Ticket newGraphTicket() {
        static constinit std::atomic<std::uint64_t> launches = 0;
        const std::uint64_t serial = launches.fetch_add(kOrderBits + 1, std::memory_order_relaxed) % kGraph;
        return guest::kTicketTag | guest::kTicketWantsNames | kGraph | serial;
    }

    constexpr std::uint64_t id() const { return m_id; }
    /// Otherwise the runtime or another tracer chose it, and the rest means nothing.
    constexpr bool isOurs() const { return m_id >> 56 == kTag >> 56; }
    constexpr guest::Ticket ticket() const { return guest::kTicketTag | ((m_id & kTicketBits) - order()); }
    constexpr Backlog backlog() const { return static_cast<Backlog>(m_id >> 48); }
    constexpr std::uint32_t order() const { return (m_id & kGraph) != 0 ? m_id & kOrderBits : 0; }

    static constexpr bool isOfGraph(guest::Ticket ticket) { return (ticket & kGraph) != 0; }

private:
    static constexpr std::uint64_t kTag = guest::kTicketTag >> 56 << 56;
    static constexpr std::uint64_t kTicketBits = (std::uint64_t{1} << 48) - 1;
    static constexpr std::uint64_t kGraph = guest::kTicketWantsNames >> 1;
    static constexpr std::uint32_t kOrderBits = (1U << 20) - 1;

    std::uint64_t m_id;
};

/// The program's own tracer is not told of the recorder's work, but is told of that launched while
/// recording is off.
inline constexpr Correlation kOwnWork(guest::kOwnTicket, Backlog::None, 0);
inline constexpr Correlation kUnrecordedWork(guest::kOwnTicket + 1, Backlog::None, 0);

}  // namespace lanescope::hip
