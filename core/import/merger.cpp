#include "core/import/merger.h"

#include <fmt/core.h>

#include <utility>

#include "core/base/decimal.h"
#include "core/base/strings.h"
#include "core/base/text.h"
#include "core/exchange/record.h"
#include "core/exchange/trace_copy.h"
#include "core/import/spread.h"
#include "core/trace/job_properties.h"
#include "core/trace/saturating.h"

namespace lanescope::import {
namespace {

/// Clocks that count from the boots of two machines are seldom this close.
constexpr Time kSameRunWithin = Time{60} * 1'000'000'000;

std::optional<Time> originOf(const CaptureInfo& info) {
    const auto found = info.properties.find(property::kClockOrigin);
    const auto origin = found != info.properties.end() ? parseInteger(found->second) : std::nullopt;
    return origin && addTimes(*origin, 0) != Record::kNoTime ? origin : std::nullopt;
}

/// Negative if they overlap.
Time gapBetween(TimeRange a, TimeRange b) {
    return std::max(a.begin, b.begin) - std::min(a.end, b.end);
}

}  // namespace

void Merger::add(std::shared_ptr<const Trace> trace, const std::string& name, const Progress& progress) {
    if (isEmpty()) {
        m_first = std::move(trace);
        m_firstName = name;
        return;
    }
    if (m_first) copy(std::exchange(m_first, nullptr), m_firstName, progress.part(0, 0.5));
    copy(trace, name, progress.part(0.5, 1));
}

Merger::Placement Merger::place(const std::shared_ptr<const Trace>& file, const std::string& name,
                                const Progress& progress) {
    const Trace& trace = *file;
    if (trace.eventCount() == 0) return {};
    const std::optional<Time> origin = originOf(trace.info());
    const TimeRange own = trace.span();
    const auto shifted = [&](Time shift) {
        return TimeRange{addTimes(own.begin, shift), addTimes(own.end, shift)};
    };
    const auto fits = [&](Time shift) {
        return shifted(shift).begin != Record::kNoTime && shifted(shift).end != Record::kNoTime;
    };
    const bool sharesClock = m_span && origin && m_origin && fits(*origin - *m_origin);
    Time shift = sharesClock ? *origin - *m_origin : 0;
    Time correction = m_aligner.correctionOf(file, shift, progress);
    if (!fits(addTimes(shift, correction))) correction = 0;
    shift += correction;
    if (const Time gap = m_span ? gapBetween(*m_span, shifted(shift)) : 0; gap > kSameRunWithin) {
        if (sharesClock) {
            warn(fmt::format("'{}' was recorded {} apart from the files before it.", name,
                             formatDuration(gap)));
        } else if (fits(m_span->begin - own.begin)) {
            shift = m_span->begin - own.begin;
            correction = 0;
            warn(fmt::format(
                "'{}' has no clock in common with the files before it, so it is shown starting with them.",
                name));
        }
    }
    if (origin && !m_origin && addTimes(*origin, -shift) != Record::kNoTime) m_origin = *origin - shift;
    const TimeRange placed = shifted(shift);
    m_span =
        m_span ? TimeRange{std::min(m_span->begin, placed.begin), std::max(m_span->end, placed.end)} : placed;
    return {shift, correction};
}

void Merger::addInfo(const Trace& trace, const std::string& name) {
    const CaptureInfo& added = trace.info();
    CaptureInfo& info = m_builder.info();
    if (m_count == 0) {
        info = added;
        info.losses.clear();
        info.spoolFolder.clear();
    } else {
        if (info.command != added.command) info.command.clear();
        if (info.host != added.host) info.host.clear();
        if (info.emulatedArch.empty()) info.emulatedArch = added.emulatedArch;
        if (added.startedAt != 0 && (info.startedAt == 0 || added.startedAt < info.startedAt))
            info.startedAt = added.startedAt;
        if (added.timing != TimingSource::Unknown && added.timing != info.timing)
            info.timing = info.timing == TimingSource::Unknown ? added.timing : TimingSource::Mixed;
        // The first that did not end well speaks for all.
        if (info.ending == Ending{Ending::Kind::Exit, 0} ||
            (info.ending == Ending{} && added.ending.code != 0))
            info.ending = added.ending;
        for (const auto& [function, count] : added.excluded) {
            const auto [entry, isNew] = info.excluded.try_emplace(function, count);
            if (!isNew)
                entry->second = count && entry->second ? std::optional(saturatingAdd(*count, *entry->second))
                                                       : std::nullopt;
        }
        // What differs between the files stays with their processes.
        std::erase_if(info.properties, [&](const auto& entry) {
            const auto other = added.properties.find(entry.first);
            return other == added.properties.end() || other->second != entry.second;
        });
    }
    for (const auto& [cause, count] : added.losses)
        info.losses[fmt::format("{}, in '{}'", cause, name)] += count;
    for (const std::string& warning : trace.warnings()) warn(fmt::format("{}: {}", name, warning));
}

void Merger::copy(const std::shared_ptr<const Trace>& file, const std::string& name,
                  const Progress& progress) {
    const Trace& trace = *file;
    const CaptureInfo& info = trace.info();
    const auto [shift, correction] = place(file, name, progress);
    CopyOptions options{.shift = shift, .correlationOffset = spread(1, m_count) - 1};
    options.rootProperties = info.properties;
    options.rootProperties.erase(property::kClockOrigin);
    options.rootProperties[property::kFile] = name;
    if (!info.host.empty()) options.rootProperties[property::kHost] = info.host;
    if (correction != 0) options.rootProperties[property::kClockCorrection] = std::to_string(correction);
    std::uint64_t lost = 0;
    for (const auto& [cause, count] : info.losses) addTo(lost, count);
    if (lost > 0) options.rootProperties[property::kLostRecords] = std::to_string(lost);
    // A rank that made no call at all may be the one that the others wait for.
    if (trace.tracks().empty() && info.properties.contains(property::kRank))
        m_builder.addTrack({.kind = TrackKind::Process, .properties = options.rootProperties});
    copyTrace(trace, m_builder, options, progress);
    addInfo(trace, name);
    ++m_count;
}

std::shared_ptr<const Trace> Merger::finish(const Progress& progress) {
    if (m_first && m_warnings.empty()) return m_first;
    if (m_first) copy(m_first, m_firstName, progress.part(0, 0.5));
    CaptureInfo& info = m_builder.info();
    info.warnings = m_warnings;
    info.properties.erase(property::kClockOrigin);
    if (m_origin) info.properties[property::kClockOrigin] = std::to_string(*m_origin);
    const Progress indexing = progress.part(0.5, 1);
    return m_builder.finishAndOpen(progress.stop(), [&](double share) { indexing.reach(share); });
}

}  // namespace lanescope::import
