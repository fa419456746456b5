#include "capture/cuda/tickets.h"

#include <array>
#include <atomic>

namespace lanescope::cuda {
namespace {

/// A bit for each of the latest correlation ids. Far fewer calls than that pass before a record comes, and
/// nothing is written while nothing is hidden.
class RecentIds {
public:
    bool contains(std::uint32_t id) const {
        return (m_words[indexOf(id)].load(std::memory_order_relaxed) & bitOf(id)) != 0;
    }

    void set(std::uint32_t id, bool contained) {
        if (contains(id) != contained) m_words[indexOf(id)].fetch_xor(bitOf(id), std::memory_order_relaxed);
    }

private:
    static constexpr std::size_t kWords = 1U << 16;

    static std::size_t indexOf(std::uint32_t id) { return id / 64 % kWords; }
    static std::uint64_t bitOf(std::uint32_t id) { return std::uint64_t{1} << id % 64; }

    std::array<std::atomic<std::uint64_t>, kWords> m_words{};
};

constinit RecentIds hiddenKernels;
constinit RecentIds hiddenTransfers;

}  // namespace

void beginWork(const DriverCall& call) {
    const std::uint32_t correlation = call.data.correlationId;
    hiddenKernels.set(correlation, !call.recorded);
    hiddenTransfers.set(correlation, !call.recorded);
    if (call.recorded) call.recorded->replaceTicket(ticketOf(correlation));
}

void hideTransfers(std::uint32_t correlation) {
    hiddenTransfers.set(correlation, true);
}

bool isHidden(EventKind kind, std::uint32_t correlation) {
    return (kind == EventKind::Kernel ? hiddenKernels : hiddenTransfers).contains(correlation);
}

}  // namespace lanescope::cuda
