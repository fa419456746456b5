#include "widgets/common/trace_context.h"

#include "core/debuginfo/names.h"
#include "widgets/common/background_job.h"
#include "widgets/common/plain_text.h"
#include "widgets/common/theme.h"

namespace lanescope {
namespace {

Selection selectionOf(const Trace& trace, const std::optional<PlacedEvent>& event) {
    if (!event) return {};
    Selection selection{.event = event};
    if (isDeviceWork(event->kind)) {
        selection.call = trace.callOf(*event);
        selection.work = {*event};
    } else if (event->kind == EventKind::Call) {
        selection.call = event;
        selection.work = trace.workOf(*event);
    }
    if (event->kind == EventKind::Kernel || event->kind == EventKind::Call) {
        selection.launch = trace.launchOf(*event);
    }
    return selection;
}

}  // namespace

TraceContext::TraceContext(QObject* parent) : QObject(parent), m_job(new BackgroundJob(this)) {
    connect(m_job, &BackgroundJob::failed, this, &TraceContext::failed);
}

void TraceContext::setTrace(std::shared_ptr<const Trace> trace) {
    m_job->cancel();
    m_trace = std::move(trace);
    m_selection = {};
    m_range.reset();
    m_colorIndices.clear();
    if (m_trace) {
        // Counting names, where hashing them would collide, keeps the kernels of a small program apart.
        std::size_t deviceNames = 0;
        std::size_t hostNames = 0;
        for (const NameTotals& totals : m_trace->totals().byName) {
            m_colorIndices.emplace(totals.name, isDeviceWork(totals.kind) ? deviceNames++ : hostNames++);
        }
    }
    emit traceChanged();
    emit selectionChanged(Reveal::No);
}

void TraceContext::selectEvent(EventId id, Reveal reveal) {
    if (!m_trace) return;
    m_job->start([this, trace = m_trace, id, reveal](const std::stop_token&) {
        return [this, selection = selectionOf(*trace, trace->event(id)), reveal] {
            setSelection(selection, reveal);
        };
    });
}

void TraceContext::selectLaunch(std::uint64_t number) {
    if (!m_trace) return;
    m_job->start([this, trace = m_trace, number](const std::stop_token&) {
        const Launch launch = trace->launch(number);
        const std::optional<PlacedEvent> kernel = trace->kernelEventOf(launch);
        Selection selection = selectionOf(*trace, kernel ? kernel : trace->callOf(launch));
        selection.launch = number;
        return [this, selection] { setSelection(selection, Reveal::Yes); };
    });
}

void TraceContext::clearSelection() {
    m_job->cancel();
    setSelection({}, Reveal::No);
}

void TraceContext::setSelection(const Selection& selection, Reveal reveal) {
    m_selection = selection;
    emit selectionChanged(reveal);
}

void TraceContext::setRange(std::optional<TimeRange> range) {
    if (range == m_range) return;
    m_range = range;
    emit rangeChanged();
}

QColor TraceContext::colorOf(EventKind kind, StringId name) const {
    const auto found = m_colorIndices.find(name);
    const QColor color = seriesColor(found == m_colorIndices.end() ? 0 : found->second);
    return isDeviceWork(kind) ? color : blend(color, QColor(0xa4, 0xad, 0xbb), 0.35F);
}

QString shortEventName(const Trace& trace, EventKind kind, StringId name) {
    constexpr std::size_t kLongestLabel = 300;
    const std::string_view text = trace.text(name);
    if (kind != EventKind::Kernel) return displayText(text.substr(0, kLongestLabel));
    return displayText(shortKernelName(text).substr(0, kLongestLabel));
}

QString formatTimestamp(Time sinceStart, Time resolution) {
    const Time size = std::abs(sinceStart);
    Time unit = 1;
    int unitIndex = 0;
    for (; unitIndex < 3 && std::max(size, resolution) / unit >= 1000; ++unitIndex) unit *= 1000;

    QString text = QString::number(size / unit);
    int digits = 0;
    for (Time place = unit / 10; place > 0 && place * 10 > resolution; place /= 10, ++digits) {
        if (digits % 3 == 0)
            text += digits == 0 ? QChar('.') : QChar(0x202f);  // A narrow space groups digits.
        text += QString::number(size / place % 10);
    }
    constexpr std::array kUnits{" ns", " µs", " ms", " s"};
    return (sinceStart < 0 ? "-" : "") + text + kUnits[unitIndex];
}

QStringList describeFlags(EventFlags flags) {
    QStringList sentences;
    if (hasFlag(flags, EventFlags::Failed)) sentences << "The call failed.";
    if (hasFlag(flags, EventFlags::Untimed)) sentences << "Untimed: the device gave no usable times.";
    if (hasFlag(flags, EventFlags::NeverReturned)) sentences << "Still running when the capture ended.";
    if (hasFlag(flags, EventFlags::Disturbed)) sentences << "Dumping changed these times.";
    return sentences;
}

}  // namespace lanescope

#include "moc_trace_context.cpp"
