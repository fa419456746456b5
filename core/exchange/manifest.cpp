#include "core/exchange/manifest.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "core/exchange/json_cursor.h"

namespace lanescope {
namespace {

using Json = nlohmann::json;

constexpr int kVersion = 1;

// In the order of their enumerations.
constexpr std::array<std::string_view, 7> kTrackKinds{"other",  "process", "thread", "device",
                                                      "stream", "markers", "counter"};
constexpr std::array<std::string_view, 5> kTimings{"unknown", "activity", "events", "off", "mixed"};
constexpr std::array<std::string_view, 3> kEndings{"unknown", "exit", "signal"};

/// A word of a later release reads as the first.
template <typename Enum>
Enum enumOf(const Json& object, const char* key, std::span<const std::string_view> words) {
    const auto found = std::ranges::find(words, object.value(key, ""));
    return static_cast<Enum>(found == words.end() ? 0 : found - words.begin());
}

template <typename Item>
void read(const Json& object, const char* key, Item& item) {
    if (const auto found = object.find(key); found != object.end()) found->get_to(item);
}

/// This version writes none, and the library would cast even the largest to an integer.
bool holdsReals(const Json& object) {
    for (std::vector<const Json*> open{&object}; !open.empty();) {
        const Json& value = *open.back();
        open.pop_back();
        if (value.is_number_float()) return true;
        if (!value.is_structured()) continue;
        for (const Json& part : value) open.push_back(&part);
    }
    return false;
}

Json encode(const Track& track) {
    Json object{{"kind", toText(track.kind)}, {"number", track.number}};
    if (track.parent) object["parent"] = toNumber(*track.parent);
    if (!track.name.empty()) object["name"] = track.name;
    if (!track.properties.empty()) object["properties"] = track.properties;
    return object;
}

Track decodeTrack(const Json& object, std::size_t index) {
    Track track{enumOf<TrackKind>(object, "kind", kTrackKinds)};
    if (const std::size_t parent = object.value("parent", index); parent < index)
        track.parent = static_cast<TrackId>(parent);
    read(object, "number", track.number);
    read(object, "name", track.name);
    read(object, "properties", track.properties);
    return track;
}

CaptureInfo decodeInfo(const Json& object) {
    CaptureInfo info;
    read(object, "command", info.command);
    read(object, "host", info.host);
    read(object, "started", info.startedAt);
    read(object, "emulated", info.emulatedArch);
    info.timing = enumOf<TimingSource>(object, "timing", kTimings);
    info.ending = {enumOf<Ending::Kind>(object, "ending", kEndings), object.value("ending_code", 0)};
    read(object, "losses", info.losses);
    for (const auto& [name, count] : object.value("excluded", std::map<std::string, std::int64_t>()))
        info.excluded[name] = count < 0 ? std::nullopt : std::optional<std::uint64_t>(count);
    read(object, "warnings", info.warnings);
    read(object, "properties", info.properties);
    return info;
}

}  // namespace

std::string_view toText(TrackKind kind) {
    return kTrackKinds.at(toNumber(kind));
}

std::string encodeManifest(const Manifest& manifest) {
    const CaptureInfo& info = manifest.info;
    Json object{{"version", kVersion},
                {"time_base", manifest.timeBase},
                {"counters", manifest.counters},
                {"command", info.command},
                {"host", info.host},
                {"started", info.startedAt},
                {"emulated", info.emulatedArch},
                {"timing", kTimings.at(toNumber(info.timing))},
                {"ending", kEndings.at(toNumber(info.ending.kind))},
                {"ending_code", info.ending.code},
                {"losses", info.losses},
                {"excluded", Json::object()},
                {"warnings", info.warnings},
                {"properties", info.properties},
                {"tracks", Json::array()}};
    for (const auto& [name, count] : info.excluded)
        object["excluded"][name] = count ? static_cast<std::int64_t>(*count) : -1;
    for (const Track& track : manifest.tracks) object["tracks"].push_back(encode(track));
    return object.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::optional<Manifest> decodeManifest(std::string_view json) {
    try {
        const Json object = Json::parse(json);
        const Json& version = object.at("version");
        if (!version.is_number()) return std::nullopt;
        if (version > kVersion) throw OverLimit("a later Lanescope exported it; update Lanescope to open it");
        if (holdsReals(object)) return std::nullopt;
        Manifest manifest{
            decodeInfo(object), {}, std::clamp(object.value("time_base", Time{0}), kMinTime, kMaxTime)};
        read(object, "counters", manifest.counters);
        for (const Json& track : object.at("tracks"))
            manifest.tracks.push_back(decodeTrack(track, manifest.tracks.size()));
        return manifest;
    } catch (const Json::exception&) {
        return std::nullopt;
    }
}

}  // namespace lanescope
