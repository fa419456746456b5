#include "core/import/assembler.h"

#include <fmt/core.h>

#include <cmath>

#include "core/base/decimal.h"
#include "core/base/text.h"
#include "core/debuginfo/names.h"
#include "core/exchange/json_text.h"
#include "core/import/spread.h"

namespace lanescope::import {
namespace {

/// For the correlations that are made up for kernels without one.
constexpr std::int64_t kUncalledScope = INT64_MIN;
constexpr std::size_t kMostWarnings = 100;
constexpr std::size_t kMostProperties = 256;
constexpr std::size_t kLongestProperty = 4096;
constexpr std::size_t kLongestKernelName = std::size_t{1} << 20;
constexpr std::size_t kMaxKernelNameBytes = std::size_t{64} << 20;
/// The year 2001. No clock that starts with a machine or a program gets that far.
constexpr Time kEarliestWallTime = 1'000'000'000'000'000'000;

/// Totals and tables have a row for each name, and some programs number every range.
constexpr std::size_t kMostNames = 200'000;

std::string patternOf(std::string_view name) {
    std::string pattern;
    for (std::size_t i = 0; i < name.size(); ++i) {
        if (!isDigit(name[i])) pattern += name[i];
        if (isDigit(name[i]) && (i == 0 || !isDigit(name[i - 1]))) pattern += '#';
    }
    return pattern;
}

bool isTime(Time time) {
    return kMinTime < time && time < kMaxTime;
}

std::string_view withoutAmdEndings(std::string_view name) {
    name = trimmed(name);
    // The first rocprof keeps the quotes of its CSV in its database.
    if (name.size() > 2 && name.starts_with('"') && name.ends_with('"'))
        name = name.substr(1, name.size() - 2);
    for (const std::string_view ending : {" [clone .kd]", " (.kd)", ".kd"}) {
        if (name.ends_with(ending)) name.remove_suffix(ending.size());
    }
    return name;
}

}  // namespace

void Assembler::describe(FieldSpan facts) {
    Properties& properties = info().properties;
    for (const FieldValue& fact : facts) {
        const std::string text = fact.asText().substr(0, kLongestProperty);
        if (properties.size() < kMostProperties && !text.empty() &&
            !isOneOf(fact.name, {property::kFormat, property::kClockOrigin}))
            properties.try_emplace(std::string(fact.name.substr(0, kLongestProperty)), text);
    }
}

std::uint64_t Assembler::correlation(std::int64_t scope, std::int64_t id) {
    return spread(static_cast<std::uint64_t>(id), m_scopes.try_emplace(scope, m_scopes.size()).first->second);
}

Assembler::KnownKernel Assembler::kernelOf(std::string_view name, Api api) {
    if (const auto known = m_kernels.find(name); known != m_kernels.end()) return known->second;
    constexpr std::string_view kOthers = "(too many names)";
    if (m_kernelNameBytes > kMaxKernelNameBytes && name != kOthers) {
        warn(
            "There are more different kernel names than a trace can hold, and the later ones are shown as "
            "one.");
        return kernelOf(kOthers, api);
    }
    m_kernelNameBytes += name.size() + sizeof(Kernel);
    const std::string plain(
        (m_keepsKernelNames ? name : withoutAmdEndings(name)).substr(0, kLongestKernelName));
    const Kernel kernel{
        .mangledName = plain, .name = demangle(plain).substr(0, kLongestKernelName), .api = api};
    return m_kernels[std::string(name)] = {m_builder.intern(kernel.name), m_builder.addKernel(kernel)};
}

SignatureId Assembler::prepareValues(const Record& record, FieldSpan fields) {
    if (record.queued || record.submitted) {
        m_fields.clear();
        for (const auto& [name, time] :
             {std::pair(field_name::kQueued, record.queued), {field_name::kSubmitted, record.submitted}}) {
            if (time && isTime(*time)) m_fields.add(numberField(name, *time, ValueKind::Timestamp));
        }
        m_fields.add(fields);
        fields = m_fields;
    }
    std::optional<SignatureId> signature;
    if (fields.size() <= lsc::kMaxEventValues)
        signature = m_signatures.find(fields, record.result, record.resultName);
    if (!signature) {
        std::string all = toJsonObject(fields);
        m_fields.clear();
        m_fields.add(
            {.name = "fields", .text = m_fields.keep(std::move(all)), .role = FieldValue::Role::Json});
        fields = m_fields;
        signature = m_signatures.find(fields, 0, {}, true);
    }
    m_values.clear();
    std::size_t size = 0;
    for (const FieldValue& field : fields) {
        m_values.push_back(field.value());
        size += field.text.size();
    }
    if (std::max(size, record.name.size()) > lsc::kMaxRecordBytes)
        warn("Some events have more than 4 MiB of text, and the rest of it is left out.");
    return *signature;
}

std::optional<StringId> Assembler::nameOf(std::string_view name, std::size_t limit) {
    if (const auto known = m_names.find(name); known != m_names.end()) return known->second;
    if (m_names.size() >= limit) return std::nullopt;
    return m_names.emplace(name, m_builder.intern(name)).first->second;
}

void Assembler::add(const Record& record, FieldSpan fields) {
    ++m_eventCount;
    std::optional<StringId> name =
        record.kind == EventKind::Kernel ? StringId::Empty : nameOf(record.name, kMostNames);
    if (!name) {
        if (m_withMessage.empty())
            warn(
                "There are very many different names, so later ones are grouped with # for each number; an "
                "event's own is its \"message\".");
        name = nameOf(patternOf(record.name), 2 * kMostNames);
        if (!name) name = m_builder.intern("(other names)");
        m_withMessage.assign(fields.begin(), fields.end());
        if (!findField(fields, field_name::kMessage))
            m_withMessage.push_back(textField(field_name::kMessage, record.name));
        fields = m_withMessage;
    }
    Event event{
        .start = record.start,
        .end = record.end,
        .correlation = record.correlation,
        .bytes = record.kind == EventKind::Sample ? std::bit_cast<std::uint64_t>(record.value) : record.bytes,
        .signature = prepareValues(record, fields),
        .result = record.result,
        .kind = record.kind,
        .direction = record.direction,
        .flags = record.flags};
    KernelId kernel = KernelId::None;
    if (record.kind == EventKind::Kernel) {
        const KnownKernel known = kernelOf(record.name, record.api);
        event.name = known.name;
        kernel = known.id;
        // The two find its launch. Kernels that share a call need not come together.
        event.part = m_kernelCount++;
        if (event.correlation == 0) event.correlation = correlation(kUncalledScope, m_kernelCount);
    } else {
        event.name = *name;
    }

    const bool hasPlace = m_span.begin <= m_span.end;
    if (!isTime(event.start) || !isTime(event.end) || event.end < event.start) {
        event.flags |= EventFlags::Untimed;
        // Every view counts the device work that is so.
        if (!isDeviceWork(event.kind)) ++m_untimedHostEvents;
    }
    if (isTime(event.start)) {
        m_lastStart = event.start;
        if (event.has(EventFlags::Untimed)) event.end = event.start;
        m_span = {std::min(m_span.begin, event.start), std::max(m_span.end, event.end)};
        if (!hasPlace) storePlaceless();
    } else if (hasPlace) {
        event.start = event.end = m_lastStart;
    } else {
        m_placeless.push_back({record.track, kernel, record.geometry});
        m_placelessEvents.add(event, m_values);
        if (m_placelessEvents.memory() > lsc::kMaxSectionBytes) storePlaceless();
        return;
    }
    store(record.track, event, m_values, kernel, record.geometry);
}

void Assembler::store(TrackId track, const Event& event, std::span<const Value> values, KernelId kernel,
                      const Geometry& geometry) {
    m_builder.addEvent(track, event, values);
    if (event.kind == EventKind::Kernel) m_launches.addKernel(event, kernel, track, geometry);
    if (event.kind == EventKind::Call && event.correlation != 0)
        m_launches.addCall(event.correlation, event.start);
    if (!m_builder.failure().empty()) throw Error(m_builder.failure());
}

void Assembler::storePlaceless() {
    for (std::size_t i = 0; i < m_placeless.size(); ++i) {
        Event event = m_placelessEvents.events()[i];
        event.start = event.end = m_lastStart;
        std::vector<Value> values(m_placelessEvents.valueCount(i));
        for (std::size_t field = 0; field < values.size(); ++field)
            values[field] = m_placelessEvents.value(i, field);
        store(m_placeless[i].track, event, values, m_placeless[i].kernel, m_placeless[i].geometry);
    }
    m_placeless.clear();
    m_placelessEvents.clear();
}

void Assembler::addSample(TrackId counter, Time time, double value) {
    if (!isTime(time) || !std::isfinite(value)) return skip("of counters, with no time or no finite value");
    add({.track = counter,
         .kind = EventKind::Sample,
         .name = m_tracks[counter].name,
         .start = time,
         .end = time,
         .value = value});
}

void Assembler::addFlowPoint(FlowPoint point, std::string_view name) {
    point.name = m_builder.intern(name);
    m_builder.addFlowPoint(point);
}

void Assembler::allocate(TrackId process, Time time, const Allocation& memory) {
    if (!isTime(time)) return skip("of memory, with no time");
    m_memoryChanges.add({process, memory.address, time, true, memory.size, memory.kind, memory.device});
}

void Assembler::free(TrackId process, Time time, std::uint64_t address) {
    if (!isTime(time)) return skip("of memory, with no time");
    m_memoryChanges.add({process, address, time, false});
}

void Assembler::storeAllocations(const Progress& progress) {
    struct Lifetime {
        MemoryChange made;
        std::optional<Time> freed;

        bool operator<(const Lifetime& other) const {
            return std::tie(made.time, made.address) < std::tie(other.made.time, other.made.address);
        }
    };
    ExternalSorter<Lifetime> lifetimes;
    std::optional<MemoryChange> held;
    while (m_memoryChanges.next()) {
        const MemoryChange& change = m_memoryChanges.record();
        // An address that is given out again was freed, even if that was not traced.
        const bool ends = held && held->process == change.process && held->address == change.address;
        if (held) lifetimes.add({*held, ends ? std::optional(change.time) : std::nullopt});
        held = change.allocates ? std::optional(change) : std::nullopt;
    }
    if (held) lifetimes.add({*held});

    std::map<TrackId, std::uint64_t> counts;
    while (lifetimes.next()) {
        if (progress.stop().stop_requested()) throw Cancelled();
        const auto& [made, freed] = lifetimes.record();
        const Allocation memory{.address = made.address,
                                .size = made.size,
                                .kind = made.kind,
                                .ordinal = ++counts[made.process],
                                .device = made.device};
        addAllocation({memory, made.process, made.time, freed});
    }
}

void Assembler::skip(std::string_view cause, const std::function<std::string()>& place, std::uint64_t count) {
    if (count == 0) return;
    auto found = m_skipped.find(cause);
    if (found == m_skipped.end()) found = m_skipped.emplace(cause, Skipped{0, place ? place() : ""}).first;
    found->second.count += count;
}

void Assembler::warn(const std::string& sentence) {
    std::vector<std::string>& warnings = info().warnings;
    if (warnings.size() < kMostWarnings && std::ranges::find(warnings, sentence) == warnings.end())
        warnings.push_back(sentence);
}

std::shared_ptr<const Trace> Assembler::finish(const std::string& source, const Progress& progress) {
    storePlaceless();
    m_launches.finish(m_builder, progress.part(0, 0.4));
    storeAllocations(progress);
    m_tracks.finish(source);
    if (m_untimedHostEvents > 0)
        warn(fmt::format("The file has no usable times for {} on the host, kept as untimed.",
                         formatCount(m_untimedHostEvents, "event")));
    for (const auto& [cause, skipped] : m_skipped) {
        const std::string place =
            skipped.firstPlace.empty()
                ? ""
                : fmt::format(" ({}at {})", skipped.count > 1 ? "the first " : "", skipped.firstPlace);
        info().losses[cause + place] += skipped.count;
    }
    if (m_span.begin <= m_span.end && m_span.begin > kEarliestWallTime) setClockOrigin(0);
    if (info().timing == TimingSource::Unknown && m_kernelCount > 0) info().timing = TimingSource::Activity;
    const Progress indexing = progress.part(0.4, 1);
    return m_builder.finishAndOpen(progress.stop(), [&](double share) { indexing.reach(share); });
}

}  // namespace lanescope::import
