#include "core/import/perfetto/descriptors.h"

#include <fmt/core.h>

#include "core/base/strings.h"
#include "core/import/gpu_words.h"
#include "core/import/perfetto/message.h"
#include "core/import/spread.h"

namespace lanescope::perfetto {
namespace {

/// Parents may form a ring.
constexpr int kMostAncestors = 32;

void setText(std::string& text, std::string_view given) {
    if (!given.empty()) text = given;
}

void readThread(std::string_view message, Descriptor& into) {
    into.pid = fieldOf(message, task::kPid).signedNumber();
    into.tid = fieldOf(message, task::kTid).signedNumber();
    setText(into.name, fieldOf(message, task::kThreadName).data);
}

void readCounter(std::string_view message, Descriptor& into) {
    into.isCounter = true;
    forEachField(message, [&](const WireField& field) {
        if (field.tag == counter::kUnit && field.number == counter::kBytes) into.unit = property::kBytesUnit;
        if (field.tag == counter::kUnit && field.number == counter::kNanoseconds) into.unit = "ns";
        if (field.tag == counter::kUnitName) setText(into.unit, field.data);
        if (field.tag == counter::kMultiplier && field.number != 0) into.multiplier = field.signedNumber();
        if (field.tag == counter::kIsIncremental) into.isIncremental = field.number != 0;
    });
}

}  // namespace

std::uint32_t Descriptors::laneOf(std::uint64_t uuid) {
    const auto [entry, isNew] = m_laneOfUuid.try_emplace(uuid, m_lanes.size());
    if (isNew) m_lanes.push_back({uuid});
    return entry->second;
}

void Descriptors::add(std::string_view message) {
    Descriptor& into = m_lanes[laneOf(fieldOf(message, descriptor::kUuid).number)];
    forEachField(message, [&](const WireField& field) {
        switch (field.tag) {
        case descriptor::kName:
        case descriptor::kStaticName:
        case descriptor::kAtraceName: return setText(into.name, field.data);
        case descriptor::kDescription: return setText(into.description, field.data);
        case descriptor::kParent: into.parent = field.number; return;
        case descriptor::kRank: into.rank = field.signedNumber(); return;
        case descriptor::kThread: return readThread(field.data, into);
        case descriptor::kCounter: return readCounter(field.data, into);
        case descriptor::kProcess: {
            into.pid = fieldOf(field.data, task::kPid).signedNumber();
            const std::string_view name = fieldOf(field.data, task::kProcessName).data;
            return setText(m_processNames[*into.pid],
                           name.starts_with('/') ? name.substr(name.rfind('/') + 1) : name);
        }
        default: return;
        }
    });
}

std::uint64_t Descriptors::addThread(std::string_view thread) {
    const std::uint64_t uuid =
        import::spread(fieldOf(thread, task::kTid).number + 1, ~fieldOf(thread, task::kPid).number);
    readThread(thread, m_lanes[laneOf(uuid)]);
    return uuid;
}

std::optional<std::uint32_t> Descriptors::parentOf(std::uint32_t lane) const {
    const auto found =
        m_lanes[lane].parent != 0 ? m_laneOfUuid.find(m_lanes[lane].parent) : m_laneOfUuid.end();
    return found != m_laneOfUuid.end() ? std::optional(found->second) : std::nullopt;
}

TrackId Descriptors::process(std::int64_t pid) {
    const TrackId track = m_tracks.process(pid);
    if (const auto name = m_processNames.find(pid); name != m_processNames.end())
        setText(m_tracks[track].name, name->second);
    return track;
}

TrackId Descriptors::processOf(std::uint32_t lane) {
    std::optional<std::uint32_t> at = lane;
    for (int depth = 0; at && depth < kMostAncestors; at = parentOf(*at), ++depth) {
        if (const auto pid = m_lanes[*at].pid) return process(*pid);
    }
    // omnitrace gives its queues no parent.
    return m_processNames.size() == 1 ? process(m_processNames.begin()->first) : m_tracks.soleProcess();
}

TrackId Descriptors::makeTrack(const Descriptor& descriptor, TrackId parent, TrackId process) {
    if (descriptor.isCounter) {
        return m_tracks.counter(
            parent, descriptor.name.empty() ? fmt::format("Counter {:#x}", descriptor.uuid) : descriptor.name,
            descriptor.unit);
    }
    // rocprofv3's "THREAD 1 (11801)".
    const bool namesThread = descriptor.name.starts_with("THREAD ") && descriptor.name.ends_with(')');
    if (const auto tid =
            namesThread ? import::firstNumberIn(textAfter(descriptor.name, "(")) : descriptor.tid) {
        const TrackId thread = m_tracks.thread(process, *tid);
        if (!namesThread) setText(m_tracks[thread].name, descriptor.name);
        return thread;
    }
    if (descriptor.pid) return process;
    // Siblings of one name are one track, as in Perfetto.
    if (!descriptor.name.empty()) return m_tracks.other(parent, descriptor.name);
    return m_tracks.other(parent,
                          descriptor.uuid == 0 ? "Global" : fmt::format("Track {:#x}", descriptor.uuid));
}

TrackId Descriptors::trackOf(std::uint32_t lane, int depth) {
    if (const auto known = m_lanes[lane].track) return *known;
    const TrackId process = processOf(lane);
    const auto parentLane = depth < kMostAncestors && !m_lanes[lane].pid ? parentOf(lane) : std::nullopt;
    const TrackId parent = parentLane ? trackOf(*parentLane, depth + 1) : process;
    Descriptor& descriptor = m_lanes[lane];
    const TrackId track = makeTrack(descriptor, parent, process);
    Properties& properties = m_tracks[track].properties;
    if (descriptor.rank) properties[property::kSortIndex] = std::to_string(*descriptor.rank);
    if (!descriptor.description.empty()) properties["description"] = descriptor.description;
    descriptor.track = track;
    return track;
}

}  // namespace lanescope::perfetto
