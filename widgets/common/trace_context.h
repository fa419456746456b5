#pragma once

// What all views share: the open trace, the selection and the selected range of time. Views change it through
// the methods here and follow its signals; they never call each other. It lives on the window's thread.
//
// While a capture is recorded, later snapshots of it replace the trace. The selection is found again in each
// before that shows, so its positions and numbers are always those of trace(). A view that still shows an
// earlier snapshot names events by what they are, and not by their position.

#include <QColor>
#include <QObject>
#include <array>
#include <memory>
#include <optional>
#include <unordered_map>

#include "core/trace/trace.h"
#include "widgets/common/selection.h"

namespace lanescope {

class BackgroundJob;

class TraceContext : public QObject {
    Q_OBJECT

public:
    /// Whether the timeline should move to show a new selection.
    enum class Reveal { No, Yes };
    /// Whether later snapshots will follow a trace.
    enum class Growth { Ended, Live };

    explicit TraceContext(QObject* parent = nullptr);

    /// Null while no capture is open.
    const std::shared_ptr<const Trace>& trace() const { return m_trace; }
    void setTrace(std::shared_ptr<const Trace> trace, Growth growth = Growth::Ended);
    /// Moves on, a moment later, to a later snapshot of the same capture or to its finished file.
    void growTrace(std::shared_ptr<const Trace> trace, Growth growth);
    /// Marks the latest snapshot as the last.
    void endGrowth();
    bool isLive() const { return m_growth == Growth::Live; }

    /// The selection changes a moment after it is asked for, once its links have been read.
    const Selection& selection() const { return m_selection; }
    /// `id` is a place in `snapshot`.
    void selectEvent(const std::shared_ptr<const Trace>& snapshot, EventId id, Reveal reveal);
    /// `event` is of this snapshot or an earlier one.
    void selectEvent(const PlacedEvent& event, Reveal reveal);
    void selectLaunch(std::uint64_t number);
    void clearSelection();

    /// What statistics and events are restricted to.
    const std::optional<TimeRange>& range() const { return m_range; }
    void setRange(std::optional<TimeRange> range);

    bool isEmulated() const { return m_trace && !m_trace->info().emulatedArch.empty(); }

    /// The colour of a name in every view. Calls are muted, so that device work stands out.
    QColor colorOf(EventKind kind, StringId name) const;

signals:
    /// Another capture is open, or none.
    void traceChanged();
    void traceGrew();
    /// After traceGrew(): the same thing is selected, and more is known of it or its launch has another
    /// number.
    void selectionGrew();
    void selectionChanged(lanescope::TraceContext::Reveal reveal);
    void rangeChanged();
    void failed(const QString& message);

private:
    void setSelection(const Selection& selection, Reveal reveal);
    void takeNextTrace();
    void assignColors();

    BackgroundJob* m_job;
    std::shared_ptr<const Trace> m_trace;
    Growth m_growth = Growth::Ended;
    /// The latest snapshot, while it waits for the selection to be found in it.
    std::shared_ptr<const Trace> m_nextTrace;
    Growth m_nextGrowth = Growth::Ended;
    Selection m_selection;
    std::optional<TimeRange> m_range;
    std::unordered_map<StringId, std::size_t> m_colorIndices;
    /// How many names of device work, of markers and of the rest have a colour.
    std::array<std::size_t, 3> m_colorsGiven{};
};

/// An event's name as labels have it: a kernel's without its return type and parameters.
QString shortEventName(const Trace& trace, EventKind kind, StringId name);

/// Empty unless it is a kernel's name that was mangled. The search is linear.
QString mangledName(const Trace& trace, EventKind kind, StringId name);

/// As formatTime().
QString formatTimestamp(Time sinceStart, Time resolution = 1);

/// Whether it has no times, as a log may not. Its events then lie at the numbers of their lines.
bool showsOrderOnly(const Trace& trace);
/// A time of a trace, from its start, or else such a number.
QString formatMoment(const Trace& trace, Time time, Time resolution = 1);
/// "1,234,567" or "0.25".
QString formatMeasure(double value);
/// With the counter's unit.
QString formatSample(const Track& counter, double value);

/// Sentences about what is unusual in an event's flags.
QStringList describeFlags(EventFlags flags, EventKind kind);

/// What bears on every count and time of a trace, to follow them: " · emulated times · recording was off for
/// 1.20 s". Empty if nothing does.
QString describeCaveats(const Trace& trace);

}  // namespace lanescope
