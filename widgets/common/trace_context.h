#pragma once

// What all views share: the open trace, the selection and the selected range of time. Views change it through
// the methods here and follow its signals; they never call each other. It lives on the window's thread.

#include <QColor>
#include <QObject>
#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "core/trace/trace.h"

namespace lanescope {

class BackgroundJob;

/// An event or a launch, with what it is linked to.
struct Selection {
    std::optional<PlacedEvent> event;
    std::optional<std::uint64_t> launch;
    /// The event itself if it is a call, or else the call that caused it.
    std::optional<PlacedEvent> call;
    /// The device work of a selected call, or the selected device work alone.
    std::vector<PlacedEvent> work;
};

class TraceContext : public QObject {
    Q_OBJECT

public:
    /// Whether the timeline should move to show a new selection.
    enum class Reveal { No, Yes };

    explicit TraceContext(QObject* parent = nullptr);

    /// Null while no capture is open.
    const std::shared_ptr<const Trace>& trace() const { return m_trace; }
    void setTrace(std::shared_ptr<const Trace> trace);

    /// The selection changes a moment after it is asked for, once its links have been read.
    const Selection& selection() const { return m_selection; }
    void selectEvent(EventId id, Reveal reveal);
    void selectLaunch(std::uint64_t number);
    void clearSelection();

    /// What statistics and events are restricted to.
    const std::optional<TimeRange>& range() const { return m_range; }
    void setRange(std::optional<TimeRange> range);

    bool isEmulated() const { return m_trace && !m_trace->info().emulatedArch.empty(); }

    /// The colour of a name in every view. Calls are muted, so that device work stands out.
    QColor colorOf(EventKind kind, StringId name) const;

signals:
    void traceChanged();
    void selectionChanged(lanescope::TraceContext::Reveal reveal);
    void rangeChanged();
    void failed(const QString& message);

private:
    void setSelection(const Selection& selection, Reveal reveal);

    BackgroundJob* m_job;
    std::shared_ptr<const Trace> m_trace;
    Selection m_selection;
    std::optional<TimeRange> m_range;
    std::unordered_map<StringId, std::size_t> m_colorIndices;
};

/// An event's name as labels have it: a kernel's without its return type and parameters.
QString shortEventName(const Trace& trace, EventKind kind, StringId name);

/// A time from the start of the trace, in the unit that suits it and with as many digits as `resolution`
/// needs.
QString formatTimestamp(Time sinceStart, Time resolution = 1);

/// Sentences about what is unusual in an event's flags.
QStringList describeFlags(EventFlags flags);

}  // namespace lanescope
