#include "core/import/track_tree.h"

#include <fmt/core.h>

#include <utility>

#include "core/lsc/format.h"
#include "core/lsc/trace_builder.h"

namespace lanescope::import {
namespace {

constexpr std::size_t kMostTracks = 100'000;
// These keep a track's definition far below what a capture can hold.
constexpr std::size_t kLongestText = 2048;
constexpr std::size_t kMostProperties = 256;

void shorten(std::string& text) {
    if (text.size() > kLongestText) text.resize(kLongestText);
}

Track shortened(Track track) {
    shorten(track.name);
    while (track.properties.size() > kMostProperties)
        track.properties.erase(std::prev(track.properties.end()));
    std::erase_if(track.properties,
                  [](const auto& property) { return property.first.size() > kLongestText; });
    for (auto& [key, value] : track.properties) shorten(value);
    return track;
}

}  // namespace

TrackId TrackTree::add(const Track& track) {
    if (m_overflow) return *m_overflow;
    Track added = m_tracks.size() < kMostTracks ? shortened(track) : Track{.name = "(further tracks)"};
    if (added.parent && m_depths.at(toNumber(*added.parent)) == lsc::kMaxTrackDepth)
        added.parent = (*this)[*added.parent].parent;
    const TrackId id = m_builder.addTrack(added);
    if (m_tracks.size() == kMostTracks) m_overflow = id;
    m_depths.push_back(added.parent ? m_depths[toNumber(*added.parent)] + 1 : 0);
    m_tracks.push_back(std::move(added));
    return id;
}

TrackId TrackTree::find(std::optional<TrackId> parent, TrackKind kind, std::int64_t number,
                        std::string_view key) {
    key = key.substr(0, kLongestText);
    if (const auto siblings = m_ids.find({parent, kind, number}); siblings != m_ids.end()) {
        if (const auto found = siblings->second.find(key); found != siblings->second.end())
            return found->second;
    }
    if (m_overflow) return *m_overflow;
    return m_ids[{parent, kind, number}][std::string(key)] = add({kind, parent, number, std::string(key)});
}

TrackId TrackTree::process(std::int64_t pid) {
    if (std::exchange(m_firstProcessLacksId, false)) {
        (*this)[*m_firstProcess].number = pid;
        m_ids[{std::nullopt, TrackKind::Process, pid}][""] = *m_firstProcess;
    }
    const TrackId id = find(std::nullopt, TrackKind::Process, pid);
    if (!m_firstProcess) m_firstProcess = id;
    return id;
}

TrackId TrackTree::soleProcess() {
    if (!m_firstProcess) {
        m_firstProcess = add({TrackKind::Process});
        m_firstProcessLacksId = true;
    }
    return *m_firstProcess;
}

TrackId TrackTree::queue(TrackId device, std::int64_t number) {
    const std::size_t before = size();
    const TrackId id = find(device, TrackKind::Stream, number, "queue");
    if (size() > before) {
        const bool isAddress = static_cast<std::uint64_t>(number) > UINT32_MAX;
        (*this)[id].properties[property::kTitle] =
            isAddress ? fmt::format("Queue {:#x}", static_cast<std::uint64_t>(number))
                      : fmt::format("Queue {}", number);
    }
    return id;
}

TrackId TrackTree::namedStream(TrackId device, std::string_view title) {
    const std::size_t before = size();
    const TrackId id = find(device, TrackKind::Stream, -1, title);
    if (size() > before) (*this)[id].properties[property::kTitle] = title;
    return id;
}

TrackId TrackTree::counter(std::optional<TrackId> parent, std::string_view name, std::string_view unit) {
    const std::size_t before = size();
    const TrackId id = find(parent, TrackKind::Counter, 0, name);
    if (size() > before && !unit.empty()) (*this)[id].properties[property::kUnit] = unit;
    return id;
}

void TrackTree::describe(TrackId id, FieldSpan facts) {
    for (const FieldValue& fact : facts) {
        if (std::string text = fact.asText(); !text.empty())
            (*this)[id].properties.try_emplace(std::string(fact.name), std::move(text));
    }
}

void TrackTree::finish(const std::string& unnamed) {
    if (m_firstProcessLacksId) {
        Track& process = (*this)[*m_firstProcess];
        process.properties.try_emplace(property::kTitle, process.name.empty() ? unnamed : process.name);
    }
    for (std::uint32_t id = 0; id < m_tracks.size(); ++id)
        m_builder.updateTrack(TrackId{id}, shortened(m_tracks[id]));
}

}  // namespace lanescope::import
