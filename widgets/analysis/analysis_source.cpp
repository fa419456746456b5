#include "widgets/analysis/analysis_source.h"

#include "core/report/sections.h"
#include "widgets/common/background_job.h"
#include "widgets/common/trace_context.h"

namespace lanescope {
namespace {

/// More take all cores for many seconds, which opening a file should not.
constexpr std::uint64_t kMostEventsUnasked = 10'000'000;

}  // namespace

AnalysisSource::AnalysisSource(const TraceContext& context, QObject* parent)
    : QObject(parent), m_context(context), m_job(new BackgroundJob(this)) {
    for (const auto signal :
         {&TraceContext::traceChanged, &TraceContext::traceGrew, &TraceContext::rangeChanged})
        connect(&context, signal, this, &AnalysisSource::forget);
    connect(m_job, &BackgroundJob::failed, this, [this](const QString& message) {
        m_failure = message;
        setState(State::Failed);
    });
}

std::uint64_t AnalysisSource::size() const {
    const Trace& trace = *m_context.trace();
    if (!m_context.range()) return trace.eventCount();
    // Counting them would touch the disk.
    const double share = shareOf(m_context.range()->clippedTo(trace.span()).length(), trace.span().length());
    return static_cast<std::uint64_t>(share * static_cast<double>(trace.eventCount()));
}

void AnalysisSource::forget() {
    m_job->cancel();
    m_result = {};
    setState(!m_context.trace() ? State::NoTrace : (m_context.isLive() ? State::Live : State::Stale));
}

void AnalysisSource::request() {
    if (m_state == State::Stale) size() <= kMostEventsUnasked ? start() : setState(State::Held);
}

void AnalysisSource::start() {
    if (!m_context.trace()) return;
    m_job->start([this, trace = m_context.trace(),
                  range = m_context.range().value_or(TimeRange())](const std::stop_token& stop) {
        const Analysis analysis = analyze(*trace, range, stop);
        auto result = std::make_shared<Result>(
            Result{{report::findingsSection(*trace, analysis), report::lacksSection(analysis)},
                   report::detailSections(*trace, analysis)});
        return [this, result] {
            m_result = std::move(*result);
            setState(State::Ready);
        };
    });
    setState(State::Running);
}

void AnalysisSource::cancel() {
    m_job->cancel();
    setState(State::Held);
}

void AnalysisSource::setState(State state) {
    m_state = state;
    emit changed();
}

}  // namespace lanescope

#include "moc_analysis_source.cpp"
