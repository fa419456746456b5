#include "capture/hip/backlog.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <span>
#include <utility>

#include "capture/spool/guest.h"

namespace lanescope::hip {
namespace {

struct Counts {
    // Different threads write these two.
    alignas(64) std::atomic<std::uint64_t> due = 0;
    alignas(64) std::atomic<std::uint64_t> arrived = 0;
    std::atomic<int> device = 0;
    bool taken = false;

    bool isBehind() const { return arrived < due; }
};

constinit std::array<Counts, toNumber(Backlog::None)> counts;
constinit std::atomic<std::uint8_t> lastUsed = 0;

std::span<Counts> countsInUse() {
    return std::span(counts).first(lastUsed + 1U);
}

}  // namespace

Backlog takeBacklog(int device) {
    for (std::uint8_t i = 1; Backlog{i} != Backlog::None; ++i) {
        // What a destroyed stream still waits for is not its successor's to wait for.
        if (counts[i].taken || counts[i].isBehind()) continue;
        counts[i].taken = true;
        counts[i].device = device;
        lastUsed = std::max(lastUsed.load(), i);
        return Backlog{i};
    }
    return Backlog::Shared;
}

void returnBacklog(Backlog backlog) {
    counts[toNumber(backlog)].taken = false;
}

void noteDue(Backlog backlog, std::uint32_t count) {
    counts[toNumber(backlog)].due.fetch_add(count, std::memory_order_relaxed);
}

void noteArrived(Backlog backlog) {
    counts[toNumber(backlog)].arrived.fetch_add(1, std::memory_order_release);
}

void clearBacklogs() {
    for (Counts& each : countsInUse()) each.due = each.arrived = 0;
}

bool isRecordDue(Backlog backlog) {
    return counts[toNumber(backlog)].isBehind();
}

bool isAnyRecordDue() {
    return std::ranges::any_of(countsInUse(), &Counts::isBehind);
}

std::uint64_t arrivedRecords() {
    std::uint64_t sum = 0;
    for (const Counts& each : countsInUse()) sum += each.arrived;
    return sum;
}

void DueRecords::add(Backlog backlog) {
    const Counts& added = counts[toNumber(backlog)];
    if (added.isBehind()) m_counts.emplace_back(backlog, added.due);
}

void DueRecords::addDevice(int device) {
    for (std::uint8_t i = 1; i <= lastUsed; ++i) {
        if (counts[i].device == device) add(Backlog{i});
    }
}

void DueRecords::addAll() {
    for (std::uint8_t i = 0; i <= lastUsed; ++i) add(Backlog{i});
}

bool DueRecords::await(Time patience) const {
    // A sleep lasts longer than the records usually take.
    constexpr Time kSpinning = 200'000;
    constexpr useconds_t kSleep = 50;
    for (const auto& [backlog, due] : m_counts) {
        const std::atomic<std::uint64_t>& arrived = counts[toNumber(backlog)].arrived;
        Time lastNews = spool::now();
        for (std::uint64_t seen = arrived; seen < due;) {
            const Time waited = spool::now() - lastNews;
            if (waited >= patience) return false;
            waited < kSpinning ? ::sched_yield() : ::usleep(kSleep);
            const std::uint64_t before = std::exchange(seen, arrived);
            if (seen != before) lastNews = spool::now();
        }
    }
    return true;
}

}  // namespace lanescope::hip
