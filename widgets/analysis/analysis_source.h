#pragma once

#include <QObject>
#include <optional>

#include "core/report/document.h"

namespace lanescope {

class BackgroundJob;
class TraceContext;

/// Analyses the open trace, or its selected range, once for all the docks that show the result, and only when
/// one of them asks.
class AnalysisSource : public QObject {
    Q_OBJECT

public:
    /// Stale: nobody has asked yet. Held: it is large, or was cancelled, and waits for start().
    enum class State { NoTrace, Live, Stale, Held, Running, Failed, Ready };

    struct Result {
        /// The findings, and what the trace lacks.
        std::vector<report::Section> findings;
        std::vector<report::Section> details;
    };

    AnalysisSource(const TraceContext& context, QObject* parent);

    const TraceContext& context() const { return m_context; }
    State state() const { return m_state; }
    const Result& result() const { return m_result; }
    const QString& failure() const { return m_failure; }
    /// About how many events it has to read.
    std::uint64_t size() const;

    /// Starts it if it is stale and not large.
    void request();
    void start();
    void cancel();

signals:
    void changed();

private:
    void forget();
    void setState(State state);

    const TraceContext& m_context;
    BackgroundJob* m_job;
    State m_state = State::NoTrace;
    Result m_result;
    QString m_failure;
};

}  // namespace lanescope
