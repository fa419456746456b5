#include "core/import/perfetto/sequence.h"

#include <fmt/core.h>

#include <vector>

#include "core/exchange/json_cursor.h"
#include "core/exchange/json_text.h"
#include "core/import/perfetto/packets.h"

namespace lanescope::perfetto {
namespace {

constexpr Tag kEventDefaults = 11;
/// Names would otherwise grow with the square of the depth.
constexpr std::size_t kLongestPrefix = 256;

bool isPrivate(std::uint64_t id) {
    return id >= clock::kFirstPrivate && id <= clock::kLastPrivate;
}

}  // namespace

Time scaled(std::int64_t reading, std::int64_t multiplier) {
    Time time = 0;
    return __builtin_mul_overflow(reading, multiplier, &time) ? Record::kNoTime : addTimes(time, 0);
}

void Sequence::intern(std::string_view internedData) {
    forEachField(internedData, [&](const WireField& table) {
        using namespace interned;
        // Call stacks and the like, which can be most of a file, are not kept.
        for (const Tag known : {kCategories, kNames, kAnnotationNames, kGpuContexts, kGpuLabels,
                                kAnnotationTexts, kGpuCounters, kKernels, kKernelArgumentNames}) {
            if (table.tag == known) m_tables[known][fieldOf(table.data, kId).number] = table.data;
        }
    });
}

std::string_view Sequence::entry(Tag table, std::uint64_t id) const {
    const auto entries = m_tables.find(table);
    if (entries == m_tables.end()) return {};
    const auto found = entries->second.find(id);
    return found != entries->second.end() ? found->second : std::string_view();
}

std::string_view Sequence::text(Tag table, std::uint64_t id) const {
    const std::string_view found = fieldOf(entry(table, id), interned::kText).data;
    m_textSize += found.size();
    if (m_textSize > kMaxUnpacked) refuseLargePacket();
    return found;
}

void Sequence::setDefaults(std::string_view defaults) {
    const WireField clockId = fieldOf(defaults, packet::kClock);
    m_defaultClock = clockId.tag != 0 ? std::optional(clockId.number) : std::nullopt;
    defaultTrack = fieldOf(fieldOf(defaults, kEventDefaults).data, event::kTrack).number;
}

void Sequence::addSnapshot(std::string_view snapshot, SharedClocks& shared) {
    struct Reading {
        std::uint64_t id;
        Time time;
        Clock clock;
    };
    std::vector<Reading> readings;
    forEachField(snapshot, [&](const WireField& field) {
        if (field.tag == clock::kPrimary && !shared.primary) shared.primary = field.number;
        if (field.tag != clock::kClocks) return;
        const std::int64_t multiplier =
            std::max<std::int64_t>(fieldOf(field.data, clock::kMultiplier).signedNumber(), 1);
        const Time time = scaled(fieldOf(field.data, clock::kTime).signedNumber(), multiplier);
        if (time == Record::kNoTime) return;
        readings.push_back({fieldOf(field.data, clock::kId).number,
                            time,
                            {0, multiplier, fieldOf(field.data, clock::kIsIncremental).number != 0}});
    });
    if (readings.empty()) return;

    // The trace's time at the snapshot comes from the primary clock, or else any that is known already.
    const std::uint64_t primary = shared.primary.value_or(clock::kBootTime);
    auto anchor = std::ranges::find(readings, primary, &Reading::id);
    if (anchor == readings.end())
        anchor = std::ranges::find_if(readings,
                                      [&](const Reading& other) { return shared.byId.contains(other.id); });
    if (anchor == readings.end()) anchor = std::ranges::min_element(readings, {}, &Reading::id);
    const auto known = shared.byId.find(anchor->id);
    const Time now = addTimes(anchor->time, known != shared.byId.end() ? known->second.offset : 0);
    for (Reading& reading : readings) {
        reading.clock.offset = reading.clock.isIncremental ? now : addTimes(now, -reading.time);
        if (isPrivate(reading.id)) {
            m_clocks[reading.id] = reading.clock;
        } else {
            // Later readings differ by the time that it takes to read them, which would change durations.
            shared.byId.try_emplace(reading.id, reading.clock);
        }
    }
}

Time Sequence::timeOf(std::uint64_t reading, std::optional<std::uint64_t> clockId,
                      const SharedClocks& shared) {
    const std::uint64_t id =
        clockId.value_or(m_defaultClock.value_or(shared.primary.value_or(clock::kBootTime)));
    const auto own = m_clocks.find(id);
    const auto common = shared.byId.find(id);
    const Clock used = own != m_clocks.end()         ? own->second
                       : common != shared.byId.end() ? common->second
                                                     : Clock{};
    const Time time = addTimes(scaled(static_cast<std::int64_t>(reading), used.multiplier), used.offset);
    if (own != m_clocks.end() && used.isIncremental) own->second.offset = time;
    return time;
}

std::string_view Sequence::nameOf(std::string_view message) const {
    std::string_view name;
    forEachField(message, [&](const WireField& field) {
        if (field.tag == annotation::kName) name = field.data;
        if (field.tag == annotation::kNameId) name = text(interned::kAnnotationNames, field.number);
    });
    return name;
}

std::optional<FieldValue> Sequence::valueOf(std::string_view message, TextStore& texts, int depth) const {
    if (depth > kMaxNesting) refuseNesting();
    std::optional<FieldValue> value;
    std::string list;
    forEachField(message, [&](const WireField& field) {
        const auto number = [&](ValueKind kind) { value = FieldValue{{}, {}, field.number, kind}; };
        switch (field.tag) {
        case annotation::kBool: return number(ValueKind::Bool);
        case annotation::kUnsigned: return number(ValueKind::Unsigned);
        case annotation::kSigned: return number(ValueKind::Signed);
        case annotation::kReal: return number(ValueKind::Real);
        case annotation::kPointer: return number(ValueKind::Pointer);
        case annotation::kText: value = textField({}, field.data); return;
        case annotation::kTextId:
            value = textField({}, text(interned::kAnnotationTexts, field.number));
            return;
        case annotation::kJson:
            value = FieldValue{.text = field.data, .role = FieldValue::Role::Json};
            return;
        case annotation::kElements: {
            list += list.empty() ? '[' : ',';
            Fields members;
            if (const auto element = valueOf(field.data, members.texts(), depth + 1))
                return appendJsonValue(list, *element);
            readAnnotation(field.data, members, {}, depth + 1);
            list += toJsonObject(members);
            return;
        }
        default: return;
        }
    });
    if (list.size() > kMaxTextLength) refuseLongText();
    return list.empty() ? value : FieldValue{.text = texts.keep(list + ']'), .role = FieldValue::Role::Json};
}

void Sequence::readAnnotation(std::string_view message, Fields& into, std::string_view prefix,
                              int depth) const {
    std::string_view name = nameOf(message);
    if (!prefix.empty()) name = into.keep(fmt::format("{}.{}", prefix.substr(0, kLongestPrefix), name));
    if (std::optional<FieldValue> value = valueOf(message, into.texts(), depth)) {
        value->name = name;
        return into.add(*value);
    }
    forEachField(message, [&](const WireField& field) {
        if (field.tag == annotation::kMembers) readAnnotation(field.data, into, name, depth + 1);
    });
}

}  // namespace lanescope::perfetto
