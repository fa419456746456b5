#include "capture/collector/device_work.h"

#include <algorithm>

#include "core/debuginfo/names.h"

namespace lanescope::collector {
namespace {

using spool::ActivityRecord;

/// Several times what a runtime's queues hold, and still within the size of a checkpoint.
constexpr std::size_t kMaxWaiting = 1U << 17;
constexpr std::size_t kMaxWaitingKernels = 1U << 19;
constexpr std::size_t kMaxLingeringGraphs = 256;
/// A device's clock is allowed to be this far from the host's.
constexpr Time kMaxSkew = 1'000'000'000;

/// Work cannot run before its call, nor after its record. Times that say so are replaced by none.
void clearImpossibleTimes(ActivityRecord& activity, Time callTime, Time reportedAt) {
    const bool possible = activity.start > 0 && activity.start <= activity.end &&
                          callTime <= std::min(activity.start, kMaxTime) + kMaxSkew &&
                          activity.end - kMaxSkew <= reportedAt;
    if (!possible) activity.start = activity.end = 0;
}

Event eventOf(const WorkOrigin& origin, EventFlags flags, const ActivityRecord& activity) {
    const bool timed = activity.start != 0;
    return {.start = timed ? activity.start : origin.callTime,
            .end = timed ? activity.end : origin.callTime,
            .correlation = origin.correlation,
            .kind = activity.kind,
            .flags = timed ? flags : flags | EventFlags::Untimed};
}

std::string transferName(const Event& event) {
    if (event.kind == EventKind::Fill) return "Fill";
    return event.direction == CopyDirection::Unknown ? "Copy"
                                                     : "Copy " + std::string(toText(event.direction));
}

}  // namespace

std::uint64_t DeviceWork::hashName(std::string_view mangledName) {
    if (mangledName.ends_with(".kd")) mangledName.remove_suffix(3);
    return std::hash<std::string_view>()(mangledName);
}

TrackId DeviceWork::unknownStream() {
    if (!m_unknownStream) {
        m_unknownStream =
            m_sink->builder.addTrack({TrackKind::Other, m_process, 0, "Device work on unknown streams"});
    }
    return *m_unknownStream;
}

DeviceWork::Work& DeviceWork::workOf(const WorkOrigin& origin) {
    while ((m_waiting.size() >= kMaxWaiting || m_waitingKernels >= kMaxWaitingKernels) &&
           !m_waiting.empty() && !m_waiting.contains(origin.ticket)) {
        retire(m_waiting.begin());
        m_gaveUp = true;
    }
    Work& work = m_waiting[origin.ticket];
    work.origin = origin;
    return work;
}

void DeviceWork::addKernel(const WorkOrigin& origin, const AnnouncedKernel& kernel) {
    Work& work = workOf(origin);
    work.kernels.push_back({kernel});
    ++work.kernelsLeft;
    ++m_waitingKernels;
    m_sink->noteTiming(m_timing);
}

void DeviceWork::addTransfer(const WorkOrigin& origin, const AnnouncedTransfer& transfer) {
    workOf(origin).transfer = transfer;
    if (transfer.kind != EventKind::Other) {
        m_sink->noteTiming(m_timing);
    } else if (transfer.stream) {
        m_graphLaunches.push_back(origin.ticket);
        if (m_graphLaunches.size() <= kMaxLingeringGraphs) return;
        const auto oldest = m_waiting.find(m_graphLaunches.front());
        m_graphLaunches.pop_front();
        if (oldest != m_waiting.end()) retireIfDone(oldest);
    }
}

void DeviceWork::addAlias(const spool::TicketAliasRecord& record) {
    if (m_aliases.size() >= 4 * kMaxWaiting) m_aliases.erase(m_aliases.begin());
    m_aliases[record.alias] = record.ticket;
    if (const auto entry = m_waiting.find(record.ticket); entry != m_waiting.end()) {
        entry->second.aliases.push_back(record.alias);
    }
}

void DeviceWork::markDisturbed(spool::Ticket ticket) {
    if (const auto entry = m_waiting.find(ticket); entry != m_waiting.end()) {
        entry->second.flags |= EventFlags::Disturbed;
    }
}

void DeviceWork::endCall(spool::Ticket ticket, bool succeeded, std::uint32_t transfers) {
    const auto entry = m_waiting.find(ticket);
    if (entry == m_waiting.end()) return;
    Work& work = entry->second;
    work.callEnded = true;
    work.transfersDue = transfers;
    if (!succeeded) {
        m_waitingKernels -= work.kernelsLeft;
        work.kernels.clear();
        work.kernelsLeft = work.firstLeft = 0;
        work.transferStored = true;
    }
    const bool noneWillCome =
        m_timing == TimingSource::Off || (m_timing == TimingSource::Events && work.isGraph());
    if (noneWillCome) return retire(entry);
    retireIfDone(entry);
}

DeviceWork::Waiting::iterator DeviceWork::findWork(const ActivityRecord& activity) {
    if (activity.aliased == 0) return m_waiting.find(activity.ticket);
    const auto alias = m_aliases.find(activity.ticket);
    return alias == m_aliases.end() ? m_waiting.end() : m_waiting.find(alias->second);
}

void DeviceWork::addActivity(ActivityRecord activity, std::string_view kernelName, Time reportedAt) {
    const auto entry = findWork(activity);
    if (entry == m_waiting.end()) {
        const bool isOwn = activity.aliased != 0 && m_aliases.erase(activity.ticket) > 0;
        if (isOwn || m_gaveUp || !isDeviceWork(activity.kind)) return;
        clearImpossibleTimes(activity, 0, reportedAt);
        Work unknown{.origin = {.callTime = reportedAt}};
        if (activity.kind == EventKind::Kernel) return storeUnannounced(unknown, activity, kernelName);
        return storeTransfer(unknown, activity);
    }
    Work& work = entry->second;
    clearImpossibleTimes(activity, work.origin.callTime, reportedAt);
    if (activity.kind == EventKind::Kernel) {
        matchKernel(work, activity, kernelName);
    } else {
        ++work.transfersSeen;
        if (isDeviceWork(activity.kind)) storeTransfer(work, activity);
    }
    retireIfDone(entry);
}

void DeviceWork::matchKernel(Work& work, const ActivityRecord& activity, std::string_view name) {
    if (work.kernelsLeft == 0) {
        ++work.transfersSeen;
        // A copy or a fill that the runtime does with a kernel of its own.
        if (work.transfer.kind != EventKind::Other) return storeTransfer(work, activity);
        return storeUnannounced(work, activity, name);
    }
    if (name.empty() || work.kernels.size() == 1) {
        work.nameless.push_back(activity);
        if (work.nameless.size() >= work.kernelsLeft) matchNameless(work);
        return;
    }
    const std::uint64_t hash = hashName(name);
    const auto kernel = std::find_if(work.kernels.begin() + work.firstLeft, work.kernels.end(),
                                     [&](const Kernel& it) { return !it.stored && it.nameHash == hash; });
    if (kernel == work.kernels.end()) return storeUnannounced(work, activity, name);
    storeKernel(work, static_cast<std::size_t>(kernel - work.kernels.begin()), activity);
}

void DeviceWork::matchNameless(Work& work) {
    if (work.nameless.size() > 1) std::ranges::stable_sort(work.nameless, {}, &ActivityRecord::ticket);
    auto next = work.nameless.begin();
    for (std::size_t part = 0; part < work.kernels.size() && next != work.nameless.end(); ++part) {
        if (!work.kernels[part].stored) storeKernel(work, part, *next++);
    }
    work.nameless.clear();
}

void DeviceWork::storeKernel(Work& work, std::size_t part, const ActivityRecord& activity) {
    Kernel& kernel = work.kernels[part];
    Event event = eventOf(work.origin, work.flags, activity);
    event.name = kernel.name;
    event.part = static_cast<std::uint32_t>(part);
    m_sink->addDeviceWork(kernel.stream, event);
    kernel.stored = true;
    --work.kernelsLeft;
    --m_waitingKernels;
    while (work.firstLeft < work.kernels.size() && work.kernels[work.firstLeft].stored) ++work.firstLeft;
}

void DeviceWork::storeTransfer(Work& work, const ActivityRecord& activity) {
    const AnnouncedTransfer& transfer = work.transfer;
    Event event = eventOf(work.origin, work.flags, activity);
    if (transfer.kind != EventKind::Other) event.kind = transfer.kind;
    event.bytes = activity.bytes != 0 || work.transferStored ? activity.bytes : transfer.bytes;
    if (event.kind == EventKind::Copy) {
        event.direction =
            transfer.direction != CopyDirection::Unknown ? transfer.direction : activity.direction;
    }
    event.name = m_sink->builder.intern(transferName(event));
    m_sink->addDeviceWork(transfer.stream ? *transfer.stream : unknownStream(), event);
    work.transferStored = true;
}

void DeviceWork::storeUnannounced(const Work& work, const ActivityRecord& activity, std::string_view name) {
    Event event = eventOf(work.origin, work.flags, activity);
    event.name = m_sink->builder.intern(name.empty() ? "unknown kernel" : demangle(name));
    // No launch has this part.
    event.part = UINT32_MAX;
    m_sink->addDeviceWork(work.transfer.stream ? *work.transfer.stream : unknownStream(), event);
}

void DeviceWork::retireIfDone(Waiting::iterator entry) {
    Work& work = entry->second;
    if (!work.callEnded || work.kernelsLeft > 0 || work.transfersSeen < work.transfersDue) return;
    if (!work.isGraph() || std::ranges::find(m_graphLaunches, entry->first) == m_graphLaunches.end()) {
        return retire(entry);
    }
    work.kernels = std::vector<Kernel>();
    work.firstLeft = 0;
}

void DeviceWork::retire(Waiting::iterator entry) {
    Work& work = entry->second;
    matchNameless(work);
    for (std::size_t part = 0; part < work.kernels.size(); ++part) {
        if (!work.kernels[part].stored) storeKernel(work, part, {.kind = EventKind::Kernel});
    }
    // The host does a copy between its own buffers by itself, unless the runtime has said otherwise.
    const bool onHostAlone = work.transfer.direction == CopyDirection::HostToHost && work.transfersDue == 0;
    if (work.transfer.kind != EventKind::Other && !work.transferStored && !onHostAlone)
        storeTransfer(work, {});
    for (const std::uint64_t alias : work.aliases) m_aliases.erase(alias);
    m_waiting.erase(entry);
}

void DeviceWork::finish() {
    while (!m_waiting.empty()) retire(m_waiting.begin());
}

}  // namespace lanescope::collector
