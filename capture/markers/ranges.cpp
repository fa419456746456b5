#include "capture/markers/ranges.h"

#include <array>
#include <set>

#include "capture/guest/call.h"
#include "capture/guest/process.h"
#include "capture/guest/switch.h"
#include "capture/spool/guest.h"

namespace lanescope::markers {
namespace {

using spool::MarkerScope;

/// A thread's open ranges in one domain.
struct Nesting {
    std::uint32_t domain = 0;
    std::uint32_t depth = 0;
    /// The depth inside the outermost one that --range names; 0 if there is none.
    std::uint32_t chosenDepth = 0;
};

struct ThreadState {
    /// An entry with no depth serves any domain, and those from `used` on have none.
    std::array<Nesting, 16> nestings{};
    std::uint32_t used = 0;
    std::uint64_t nextId = 0;

    Nesting* findOpen(std::uint32_t domain) {
        for (Nesting& nesting : std::span(nestings).first(used)) {
            if (nesting.domain == domain && nesting.depth > 0) return &nesting;
        }
        return nullptr;
    }

    /// Null if too many other domains have ranges open.
    Nesting* open(std::uint32_t domain) {
        if (Nesting* nesting = findOpen(domain)) return nesting;
        for (std::uint32_t i = 0; i < nestings.size(); ++i) {
            if (nestings[i].depth > 0) continue;
            used = std::max(used, i + 1);
            return &(nestings[i] = {domain});
        }
        return nullptr;
    }
};

/// The open ranges from start() that --range names.
struct ChosenRanges : std::set<std::uint64_t> {};

constexpr std::uint64_t kIdsPerBatch = 1U << 16;

[[gnu::tls_model("initial-exec")]] constinit thread_local ThreadState thread;
constinit std::atomic<std::uint64_t> nextIdBatch = kIdsPerBatch;
constinit std::atomic<bool> hasChosenRanges = false;

void store(const Marker& marker, MarkerScope scope, std::uint64_t id) {
    // Asking also stores any pause that has begun, which tells the collector what to leave out.
    if (!guest::isRecording() && (scope == MarkerScope::Instant || !spool::recording())) return;
    spool::MarkerRecord record = marker.record;
    record.id = id;
    record.scope = scope;
    spool::store(record, spool::now(), marker.text);
}

void storeEnd(const spool::MarkerEndRecord& record) {
    if (guest::isRecording() || spool::recording()) spool::store(record, spool::now());
}

/// Whether `change`, which is given the set, says that it changed that.
template <class Change>
bool changeChosenRanges(Change change) {
    const spool::ErrnoGuard errnoGuard;
    const std::lock_guard lock(guest::registryMutex());
    auto& ranges = guest::immortal<ChosenRanges>();
    const bool changed = change(ranges);
    hasChosenRanges = !ranges.empty();
    return changed;
}

}  // namespace

std::string_view textOf(const char* text) {
    return text ? std::string_view(text, ::strnlen(text, kMaxTextLength)) : std::string_view();
}

void mark(const Marker& marker) {
    store(marker, MarkerScope::Instant, 0);
}

void push(const Marker& marker) {
    // NCCL marks each of its functions, also those that only the recorder calls.
    if (guest::OwnCalls::active()) return;
    Nesting* nesting = thread.open(marker.record.domain);
    if (!nesting) return mark(marker);
    const std::uint32_t around = nesting->depth++;
    if (nesting->chosenDepth == 0 && guest::isChosenRange(marker.text)) {
        nesting->chosenDepth = nesting->depth;
        guest::enterChosenRange();
    }
    store(marker, MarkerScope::Nested, around);
}

void pop(std::uint32_t domain) {
    Nesting* nesting = thread.findOpen(domain);
    if (!nesting || guest::OwnCalls::active()) return;
    storeEnd({.id = --nesting->depth, .domain = domain, .scope = MarkerScope::Nested});
    if (nesting->chosenDepth > nesting->depth) {
        nesting->chosenDepth = 0;
        guest::leaveChosenRange();
    }
}

void start(std::uint64_t id, const Marker& marker) {
    const auto add = [id](ChosenRanges& ranges) { return ranges.insert(id).second; };
    if (guest::isChosenRange(marker.text) && changeChosenRanges(add)) guest::enterChosenRange();
    store(marker, MarkerScope::Free, id);
}

void stop(std::uint64_t id) {
    storeEnd({.id = id, .scope = MarkerScope::Free});
    const auto remove = [id](ChosenRanges& ranges) { return ranges.erase(id) > 0; };
    if (hasChosenRanges && changeChosenRanges(remove)) guest::leaveChosenRange();
}

std::uint64_t newRangeId() {
    if (thread.nextId % kIdsPerBatch == 0) thread.nextId = nextIdBatch.fetch_add(kIdsPerBatch);
    return thread.nextId++;
}

void rename(spool::RenameRecord record, std::string_view name) {
    if (!spool::recording() || name.empty()) return;
    const spool::ErrnoGuard errnoGuard;
    record.name = name;
    spool::store(record);
}

}  // namespace lanescope::markers
