#include "widgets/common/trace_context.h"

#include <algorithm>
#include <cmath>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/debuginfo/names.h"
#include "core/trace/catalog.h"
#include "core/trace/job_properties.h"
#include "core/trace/saturating.h"
#include "widgets/common/background_job.h"
#include "widgets/common/plain_text.h"
#include "widgets/common/theme.h"

namespace lanescope {

TraceContext::TraceContext(QObject* parent) : QObject(parent), m_job(new BackgroundJob(this)) {
    connect(m_job, &BackgroundJob::failed, this, [this](const QString& message) {
        takeNextTrace();
        emit failed(message);
    });
}

void TraceContext::setTrace(std::shared_ptr<const Trace> trace, Growth growth) {
    m_job->cancel();
    m_trace = std::move(trace);
    m_growth = growth;
    m_nextTrace.reset();
    m_selection = {};
    m_range.reset();
    m_colorIndices.clear();
    // Markers start further on, so that the first of them does not look like the first kernel.
    m_colorsGiven = {0, 3, 0};
    if (m_trace) assignColors();
    emit traceChanged();
    emit selectionChanged(Reveal::No);
}

void TraceContext::growTrace(std::shared_ptr<const Trace> trace, Growth growth) {
    m_nextTrace = std::move(trace);
    m_nextGrowth = growth;
    takeNextTrace();
}

void TraceContext::endGrowth() {
    if (m_nextTrace ? m_nextGrowth == Growth::Live : isLive())
        growTrace(m_nextTrace ? m_nextTrace : m_trace, Growth::Ended);
}

/// A new selection goes first, and this runs again once that is made.
void TraceContext::takeNextTrace() {
    if (!m_nextTrace || m_job->isBusy()) return;
    const Selection sought{m_selection.event, m_selection.launch, m_selection.launchKey};
    m_job->start([this, trace = m_nextTrace, growth = m_nextGrowth, sought](const std::stop_token&) {
        Selection found;
        try {
            found = findAgain(*trace, sought);
        } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the trace's warnings tell of damage.
        }
        return [this, trace, growth, found] {
            const Selection before = std::exchange(m_selection, found);
            m_trace = trace;
            m_growth = growth;
            if (m_nextTrace == trace && m_nextGrowth == growth) m_nextTrace.reset();
            assignColors();
            emit traceGrew();
            if (before.event.has_value() != found.event.has_value()) {
                emit selectionChanged(Reveal::No);
            } else if (!isLive() || before.launch != found.launch ||
                       before.work.size() != found.work.size() ||
                       before.call.has_value() != found.call.has_value()) {
                emit selectionGrew();
            }
            takeNextTrace();
        };
    });
}

/// Counting names, where hashing them would collide, keeps the kernels of a small program apart.
void TraceContext::assignColors() {
    for (const NameTotals& totals : m_trace->totals().byName) {
        std::size_t& given = m_colorsGiven.at(isDeviceWork(totals.kind)          ? 0
                                              : totals.kind == EventKind::Marker ? 1
                                                                                 : 2);
        if (m_colorIndices.try_emplace(totals.name, given).second) ++given;
    }
}

void TraceContext::selectEvent(const std::shared_ptr<const Trace>& snapshot, EventId id, Reveal reveal) {
    if (!m_trace || !snapshot) return;
    m_job->start([this, trace = m_trace, snapshot, id, reveal](const std::stop_token&) {
        std::optional<PlacedEvent> event = snapshot->event(id);
        if (event && snapshot != trace) event = findAgain(*trace, *event);
        return [this, selection = selectionOf(*trace, event), reveal] { setSelection(selection, reveal); };
    });
}

void TraceContext::selectEvent(const PlacedEvent& event, Reveal reveal) {
    if (!m_trace) return;
    m_job->start([this, trace = m_trace, event, reveal](const std::stop_token&) {
        return [this, selection = selectionOf(*trace, findAgain(*trace, event)), reveal] {
            setSelection(selection, reveal);
        };
    });
}

void TraceContext::selectLaunch(std::uint64_t number) {
    if (!m_trace) return;
    m_job->start([this, trace = m_trace, number](const std::stop_token&) {
        return
            [this, selection = selectionOfLaunch(*trace, number)] { setSelection(selection, Reveal::Yes); };
    });
}

void TraceContext::clearSelection() {
    m_job->cancel();
    setSelection({}, Reveal::No);
}

void TraceContext::setSelection(const Selection& selection, Reveal reveal) {
    m_selection = selection;
    emit selectionChanged(reveal);
    takeNextTrace();
}

void TraceContext::setRange(std::optional<TimeRange> range) {
    if (range == m_range) return;
    m_range = range;
    emit rangeChanged();
}

QColor TraceContext::colorOf(EventKind kind, StringId name) const {
    if (kind == EventKind::Pause) return theme().dimText;
    const auto found = m_colorIndices.find(name);
    const QColor color = seriesColor(found == m_colorIndices.end() ? 0 : found->second);
    if (isDeviceWork(kind) || kind == EventKind::Marker) return color;
    return blend(color, QColor(0xa4, 0xad, 0xbb), 0.35F);
}

QString shortEventName(const Trace& trace, EventKind kind, StringId name) {
    constexpr std::size_t kLongestLabel = 300;
    const std::string_view text = trace.text(name);
    if (kind != EventKind::Kernel) return displayText(text.substr(0, kLongestLabel));
    return displayText(shortKernelName(text).substr(0, kLongestLabel));
}

QString mangledName(const Trace& trace, EventKind kind, StringId name) {
    if (kind != EventKind::Kernel) return {};
    const std::vector<Kernel>& kernels = trace.catalog().kernels;
    const auto found = std::ranges::find(kernels, trace.text(name), &Kernel::name);
    return found == kernels.end() || found->mangledName == found->name ? QString()
                                                                       : displayText(found->mangledName);
}

bool showsOrderOnly(const Trace& trace) {
    return trace.info().properties.contains(property::kOrderOnly);
}

QString formatMoment(const Trace& trace, Time time, Time resolution) {
    return showsOrderOnly(trace) ? QString("line %1").arg(time)
                                 : formatTimestamp(time - trace.span().begin, resolution);
}

QString formatTimestamp(Time sinceStart, Time resolution) {
    return QString::fromStdString(formatTime(sinceStart, resolution));
}

QString formatMeasure(double value) {
    const double size = std::abs(value);
    // Further decimals of a large number say nothing.
    if (!(size < 1e18) || (size < 1e6 && size != std::floor(size))) return QString::number(value, 'g', 6);
    return (value < 0 ? "-" : "") + displayText(formatCount(static_cast<std::uint64_t>(std::llround(size))));
}

QString formatSample(const Track& counter, double value) {
    const auto unit = counter.properties.find(property::kUnit);
    if (unit == counter.properties.end()) return formatMeasure(value);
    if (unit->second == property::kBytesUnit && value >= 0 && value < 1e18)
        return displayText(formatBytes(static_cast<std::uint64_t>(value)));
    return formatMeasure(value) + ' ' + displayText(unit->second);
}

QStringList describeFlags(EventFlags flags, EventKind kind) {
    QStringList sentences;
    if (hasFlag(flags, EventFlags::Failed))
        sentences << (isDeviceWork(kind) ? "It ended in an error." : "The call failed.");
    if (hasFlag(flags, EventFlags::Untimed)) {
        sentences << (isDeviceWork(kind) ? "Untimed: the device gave no usable times."
                                         : "Untimed: its end is not in the capture.");
    }
    if (hasFlag(flags, EventFlags::NeverReturned)) {
        sentences << (kind == EventKind::Call     ? "The call never returned."
                      : kind == EventKind::Marker ? "The range was never closed."
                                                  : "Still running when the capture ended.");
    }
    if (hasFlag(flags, EventFlags::Disturbed)) sentences << "Dumping changed these times.";
    return sentences;
}

QString describeCaveats(const Trace& trace) {
    std::string text = trace.info().emulatedArch.empty() ? "" : " · emulated times";
    Time paused = 0;
    for (const NameTotals& totals : trace.totals().byName) {
        if (totals.kind == EventKind::Pause) paused = saturatingAdd(paused, totals.total);
    }
    if (paused > 0) text += " · recording was off for " + formatDuration(paused);
    const auto isOff = [](const Track& track) { return track.properties.contains(property::kPausedSince); };
    if (std::ranges::any_of(trace.tracks(), isOff)) text += " · recording is off";
    return displayText(text);
}

}  // namespace lanescope

#include "moc_trace_context.cpp"
