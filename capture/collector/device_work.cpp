#include "capture/collector/device_work.h"

#include <algorithm>

#include "core/debuginfo/names.h"

namespace lanescope::collector {
namespace {

using spool::ActivityRecord;

/// OpenCL's queues have no bound. At these, the collector takes less memory than the driver does.
constexpr std::size_t kMaxWaiting = 1U << 19;
constexpr std::size_t kMaxWaitingPieces = 1U << 20;
constexpr std::size_t kMaxSpare = 1U << 15;
constexpr std::size_t kMaxLingeringGraphs = 256;
/// No launch has this part.
constexpr std::uint32_t kNoPart = UINT32_MAX;
/// A device's clock is allowed to be this far from the host's.
constexpr Time kMaxSkew = 1'000'000'000;

/// Work cannot run before its call, nor after its record. Times that say so are replaced by none.
void clearImpossibleTimes(ActivityRecord& activity, Time callTime, Time reportedAt) {
    const auto isPossible = [&](Time time) {
        return time > 0 && time >= callTime - kMaxSkew && time - kMaxSkew <= reportedAt;
    };
    if (!isPossible(activity.start) || !isPossible(activity.end) || activity.end < activity.start)
        activity.start = activity.end = 0;
    if (!isPossible(activity.queued)) activity.queued = 0;
    if (!isPossible(activity.submitted)) activity.submitted = 0;
}

auto hasName(std::uint64_t hash) {
    return [hash](const AnnouncedKernel& kernel) { return kernel.nameHash == hash; };
}

/// Records that name no kernel quote ids that the runtime counted out as it submitted them. The others are
/// placed by their starts, and then those that know their order trade places to follow it.
void sortBySubmission(std::vector<HeldActivity>& held) {
    if (held.size() < 2) return;
    if (!held.front().nameHash) {
        std::ranges::stable_sort(held, {}, [](const HeldActivity& it) { return it.activity.ticket; });
        return;
    }

    const auto startOf = [](const HeldActivity& it) { return it.activity.start; };
    // Failing that, the order of their coming is the best there is.
    if (std::ranges::count(held, 0, startOf) == 0) std::ranges::stable_sort(held, {}, startOf);
    const auto orderOf = [](const HeldActivity& it) { return it.activity.order; };
    std::vector<HeldActivity> ordered;
    std::ranges::copy_if(held, std::back_inserter(ordered), orderOf);
    std::ranges::stable_sort(ordered, {}, orderOf);
    auto next = ordered.begin();
    for (HeldActivity& place : held) {
        if (orderOf(place) != 0) place = *next++;
    }
}

}  // namespace

// Announcements

bool DeviceWork::take(const spool::TimingRecord& record) {
    if (record.source >= TimingSource::Mixed || record.api > Api::Cuda) return false;
    m_latestTiming = m_timing[toNumber(record.api)] = record.source;
    return true;
}

TimingSource DeviceWork::timingOf(const WaitingWork& work) const {
    return work.api ? m_timing.at(toNumber(*work.api)) : m_latestTiming;
}

WaitingWork& DeviceWork::workOf(const WorkOrigin& origin, std::optional<Api> api) {
    auto entry = m_waiting.find(origin.ticket);
    if (entry != m_waiting.end() && entry->second.origin.correlation != origin.correlation)
        retire(std::exchange(entry, m_waiting.end()));
    if (entry == m_waiting.end()) {
        if (m_waiting.size() >= kMaxWaiting || m_waitingPieces >= kMaxWaitingPieces) {
            m_givenUp += retireOldest((m_waiting.size() + 7) / 8);
            m_sink->warn(
                "Over half a million pieces of device work waited for their times at once, so the oldest are "
                "untimed; let the program wait for the device now and then.");
        }
        if (m_spare.empty()) {
            entry = m_waiting.try_emplace(origin.ticket).first;
        } else {
            m_spare.back().key() = origin.ticket;
            entry = m_waiting.insert(std::move(m_spare.back())).position;
            m_spare.pop_back();
        }
        entry->second.origin = origin;
    }
    if (api) entry->second.api = api;
    return entry->second;
}

void DeviceWork::addKernel(const WorkOrigin& origin, const AnnouncedKernel& kernel, Api api) {
    WaitingWork& work = workOf(origin, api);
    work.kernels.add(kernel);
    ++m_waitingPieces;
    m_sink->noteTiming(timingOf(work));
}

void DeviceWork::addTransfer(const WorkOrigin& origin, const AnnouncedTransfer& transfer,
                             std::optional<Api> api) {
    if (transfer.kind == EventKind::Other && transfer.stream && transfer.node == 0)
        return addGraph(origin, transfer, api);
    WaitingWork& work = workOf(origin, api);
    if (transfer.kind != EventKind::Other) m_sink->noteTiming(timingOf(work));
    if (transfer.node == 0) {
        work.transfer = transfer;
    } else if (transfer.kind != EventKind::Other) {
        work.otherNodes.add(transfer);
        ++m_waitingPieces;
    }
}

void DeviceWork::addGraph(const WorkOrigin& origin, const AnnouncedTransfer& whole, std::optional<Api> api) {
    WaitingWork& work = workOf(origin, api);
    work.transfer = whole;
    work.isGraph = true;
    work.timedAsWhole = whole.kind != EventKind::Other;
    if (work.timedAsWhole) return m_sink->noteTiming(timingOf(work));

    work.lingers = true;
    m_graphLaunches.push_back(origin.ticket);
    if (m_graphLaunches.size() <= kMaxLingeringGraphs) return;
    const auto oldest = m_waiting.find(m_graphLaunches.front());
    m_graphLaunches.pop_front();
    if (oldest == m_waiting.end()) return;
    oldest->second.lingers = false;
    retireIfDone(oldest);
}

bool DeviceWork::take(const spool::TicketAliasRecord& record) {
    if (m_aliases.size() >= kMaxWaitingPieces) m_aliases.erase(m_aliases.begin());
    m_aliases[record.alias] = record.ticket;
    if (const auto entry = m_waiting.find(record.ticket); entry != m_waiting.end())
        entry->second.aliases.push_back(record.alias);
    return true;
}

void DeviceWork::markDisturbed(spool::Ticket ticket) {
    if (const auto entry = m_waiting.find(ticket); entry != m_waiting.end())
        entry->second.flags |= EventFlags::Disturbed;
}

void DeviceWork::endCall(spool::Ticket ticket, bool succeeded, std::uint32_t transfers) {
    const auto entry = m_waiting.find(ticket);
    if (entry == m_waiting.end()) return;
    WaitingWork& work = entry->second;
    work.callEnded = true;
    work.transfersDue = transfers;
    if (!succeeded) {
        m_waitingPieces -= work.piecesLeft();
        work.kernels.clear();
        work.otherNodes.clear();
        work.transfer.stored = true;
    }
    if (work.timedAsWhole) storeRestUntimed(work);
    const TimingSource timing = timingOf(work);
    const bool noneWillCome =
        timing == TimingSource::Off || (timing == TimingSource::Events && work.isGraph && !work.timedAsWhole);
    if (noneWillCome) return retire(entry);
    retireIfDone(entry);
}

// Matching

DeviceWork::Waiting::iterator DeviceWork::findWork(const ActivityRecord& activity) {
    if (activity.aliased == 0) return m_waiting.find(activity.ticket);
    const auto alias = m_aliases.find(activity.ticket);
    return alias == m_aliases.end() ? m_waiting.end() : m_waiting.find(alias->second);
}

bool DeviceWork::take(ActivityRecord activity, ByteView name, Time reportedAt) {
    if ((activity.kind != EventKind::Other && !isDeviceWork(activity.kind)) ||
        activity.direction > CopyDirection::HostToHost)
        return false;
    const auto entry = findWork(activity);
    if (entry == m_waiting.end()) {
        takeWithoutCall(activity, asText(name), reportedAt);
        return true;
    }
    WaitingWork& work = entry->second;
    clearImpossibleTimes(activity, work.origin.callTime, reportedAt);
    if (activity.node == 0 || !matchNode(work, activity)) {
        if (activity.kind == EventKind::Kernel) {
            matchKernel(work, activity, asText(name));
        } else {
            matchTransfer(work, activity, asText(name));
        }
    }
    retireIfDone(entry);
    return true;
}

void DeviceWork::takeWithoutCall(ActivityRecord activity, std::string_view name, Time reportedAt) {
    const bool isOwn = activity.aliased != 0 && m_aliases.erase(activity.ticket) > 0;
    if (isOwn || !isDeviceWork(activity.kind)) return;
    if (m_givenUp > 0) {
        --m_givenUp;
        return;
    }
    clearImpossibleTimes(activity, 0, reportedAt);
    const Time start = activity.start != 0 ? activity.start : reportedAt;
    if (m_pauses->cover(start, start)) return;
    const WorkState unknown{.origin = {.callTime = reportedAt}};
    if (activity.kind == EventKind::Kernel) return storeUnannounced(unknown, activity, name);
    storeTransfer(unknown, {}, activity, name);
}

bool DeviceWork::matchNode(WaitingWork& work, const ActivityRecord& activity) {
    if (AnnouncedKernel* kernel = work.kernels.findNode(activity.node)) {
        if (kernel->stored) {
            // The body of a loop runs any number of times.
            store({.name = kernel->name, .part = work.kernels.indexOf(*kernel), .kind = EventKind::Kernel},
                  work, kernel->stream, activity);
        } else {
            storeKernel(work, *kernel, activity);
        }
        return true;
    }
    AnnouncedTransfer* node = work.otherNodes.findNode(activity.node);
    if (node) storeNode(work, *node, activity);
    return node != nullptr;
}

void DeviceWork::matchKernel(WaitingWork& work, const ActivityRecord& activity, std::string_view name) {
    if (work.kernels.left() == 0) {
        // A copy or a fill that the runtime does with a kernel of its own.
        if (work.transfer.kind != EventKind::Other) return matchTransfer(work, activity, {});
        ++work.transfersSeen;
        return storeUnannounced(work, activity, name);
    }
    const bool isNamed = !name.empty() || activity.kernel != 0;
    AnnouncedKernel* kernel = work.kernels.firstLeft();
    if (activity.kernel != 0 || (isNamed && work.kernels.size() > 1)) {
        kernel = work.kernels.findLeft(hasName(
            activity.kernel != 0 ? m_definitions->kernel(activity.kernel).nameHash : hashKernelName(name)));
    }
    if (!kernel) return storeUnannounced(work, activity, name);
    if (activity.kernel != 0 || work.kernels.size() == 1) return storeKernel(work, *kernel, activity);

    work.held.push_back({activity, isNamed ? std::optional(kernel->nameHash) : std::nullopt, kernel->name});
    if (work.held.size() >= work.kernels.left()) matchHeld(work);
}

void DeviceWork::matchHeld(WaitingWork& work) {
    sortBySubmission(work.held);
    for (const HeldActivity& held : work.held) {
        AnnouncedKernel* kernel =
            held.nameHash ? work.kernels.findLeft(hasName(*held.nameHash)) : work.kernels.firstLeft();
        if (kernel) {
            storeKernel(work, *kernel, held.activity);
        } else {
            store({.name = held.name, .part = kNoPart, .kind = EventKind::Kernel}, work, work.transfer.stream,
                  held.activity);
        }
    }
    work.held = std::vector<HeldActivity>();
}

void DeviceWork::matchTransfer(WaitingWork& work, const ActivityRecord& activity, std::string_view name) {
    ++work.transfersSeen;
    if (!work.timedAsWhole) {
        const auto isAlike = [&](const AnnouncedTransfer& it) { return it.kind == activity.kind; };
        if (AnnouncedTransfer* node = work.otherNodes.findLeft(isAlike))
            return storeNode(work, *node, activity);
    }
    if (!isDeviceWork(activity.kind) && work.transfer.kind != EventKind::Command) return;
    storeTransfer(work, work.transfer, activity, name);
    work.transfer.stored = true;
}

// Storing

void DeviceWork::store(Event event, const WorkState& work, std::optional<TrackId> stream,
                       const ActivityRecord& activity) {
    const bool timed = activity.start != 0;
    event.start = timed ? activity.start : work.origin.callTime;
    event.end = timed ? activity.end : work.origin.callTime;
    event.correlation = work.origin.correlation;
    event.flags = timed ? work.flags : work.flags | EventFlags::Untimed;

    ExtraValues values;
    if (timed && activity.queued != 0)
        values.add(field_name::kQueued, ValueKind::Timestamp, Value::number(activity.queued));
    if (timed && activity.submitted != 0)
        values.add(field_name::kSubmitted, ValueKind::Timestamp, Value::number(activity.submitted));
    if (activity.error != 0) {
        event.result = activity.error;
        event.flags |= EventFlags::Failed;
        values.nameResult(work.origin.results);
    }
    if (const KnownStream* actual = m_tracks->stream(activity.stream)) stream = actual->track;
    m_sink->addDeviceWork(stream ? *stream : m_tracks->unknownStream(), event, values);
}

void DeviceWork::storeKernel(WaitingWork& work, AnnouncedKernel& kernel, const ActivityRecord& activity) {
    store({.name = kernel.name, .part = work.kernels.indexOf(kernel), .kind = EventKind::Kernel}, work,
          kernel.stream, activity);
    work.kernels.markStored(kernel);
    --m_waitingPieces;
}

void DeviceWork::storeNode(WaitingWork& work, AnnouncedTransfer& node, const ActivityRecord& activity) {
    storeTransfer(work, node, activity);
    if (node.stored) return;
    work.otherNodes.markStored(node);
    --m_waitingPieces;
}

StringId DeviceWork::defaultName(const Event& event) {
    if (event.kind != EventKind::Copy)
        return m_sink->builder.intern(event.kind == EventKind::Fill ? "Fill" : "Command");
    StringId& name = m_copyNames.at(toNumber(event.direction));
    if (name == StringId::Empty) {
        name = m_sink->builder.intern(event.direction == CopyDirection::Unknown
                                          ? "Copy"
                                          : "Copy " + std::string(toText(event.direction)));
    }
    return name;
}

void DeviceWork::storeTransfer(const WorkState& work, const AnnouncedTransfer& transfer,
                               const ActivityRecord& activity, std::string_view name) {
    Event event{.bytes = activity.bytes != 0 || transfer.stored ? activity.bytes : transfer.bytes,
                .name = transfer.name,
                .kind = transfer.kind != EventKind::Other ? transfer.kind : activity.kind};
    if (event.kind == EventKind::Copy)
        event.direction =
            transfer.direction != CopyDirection::Unknown ? transfer.direction : activity.direction;
    if (event.name == StringId::Empty) {
        const bool isNamed = event.kind == EventKind::Command && !name.empty();
        event.name = isNamed ? m_sink->builder.intern(name) : defaultName(event);
    }
    store(event, work, transfer.stream, activity);
}

void DeviceWork::storeUnannounced(const WorkState& work, const ActivityRecord& activity,
                                  std::string_view name) {
    const StringId shown =
        name.empty() ? m_definitions->kernel(activity.kernel).name : m_sink->builder.intern(demangle(name));
    store({.name = shown, .part = kNoPart, .kind = EventKind::Kernel}, work, work.transfer.stream, activity);
}

void DeviceWork::storeRestUntimed(WaitingWork& work) {
    matchHeld(work);
    while (AnnouncedKernel* kernel = work.kernels.firstLeft()) storeKernel(work, *kernel, {});
    while (AnnouncedTransfer* node = work.otherNodes.firstLeft()) storeNode(work, *node, {});
}

// Retiring

void DeviceWork::retireIfDone(Waiting::iterator entry) {
    WaitingWork& work = entry->second;
    if (!work.callEnded || work.piecesLeft() > 0 || work.transfersSeen < work.transfersDue) return;
    if (!work.lingers) return retire(entry);
    work.kernels.clear();
    work.otherNodes.clear();
}

void DeviceWork::retire(Waiting::iterator entry) {
    WaitingWork& work = entry->second;
    storeRestUntimed(work);
    // The host does a copy between its own buffers by itself, unless the runtime has said otherwise.
    const bool onHostAlone = work.transfer.direction == CopyDirection::HostToHost && work.transfersDue == 0;
    if (work.transfer.kind != EventKind::Other && !work.transfer.stored && !onHostAlone)
        storeTransfer(work, work.transfer, {});
    for (const std::uint64_t alias : work.aliases) m_aliases.erase(alias);

    static_cast<WorkState&>(work) = {};
    work.kernels.clear();
    work.otherNodes.clear();
    work.aliases.clear();
    m_spare.push_back(m_waiting.extract(entry));
    if (m_spare.size() > kMaxSpare) m_spare.pop_back();
}

std::uint64_t DeviceWork::retireOldest(std::size_t count) {
    std::vector<std::pair<std::uint64_t, spool::Ticket>> byAge;
    byAge.reserve(m_waiting.size());
    for (const auto& [ticket, work] : m_waiting) byAge.emplace_back(work.origin.correlation, ticket);
    std::ranges::sort(byAge);

    std::uint64_t due = 0;
    for (const auto& [correlation, ticket] : std::span(byAge).first(count)) {
        const auto entry = m_waiting.find(ticket);
        const WaitingWork& work = entry->second;
        due += work.piecesLeft() + work.transfersDue - std::min(work.transfersSeen, work.transfersDue);
        retire(entry);
    }
    return due;
}

void DeviceWork::finish() {
    retireOldest(m_waiting.size());
    m_spare.clear();
}

}  // namespace lanescope::collector
