#include "widgets/common/refresher.h"

#include <QTimer>
#include <QWidget>

#include "widgets/common/background_job.h"
#include "widgets/common/panel.h"
#include "widgets/common/trace_context.h"

namespace lanescope {
namespace {

constexpr int kRetryMs = 100;
constexpr int kRestToWork = 4;

}  // namespace

Refresher::Refresher(const TraceContext& context, QWidget* view, const BackgroundJob& job,
                     std::function<void()> refresh)
    : QObject(view), m_view(view), m_job(job), m_refresh(std::move(refresh)), m_retry(new QTimer(this)) {
    m_clock.start();
    m_retry->setInterval(kRetryMs);
    connect(m_retry, &QTimer::timeout, this, &Refresher::tryRefresh);
    connect(&job, &BackgroundJob::busyChanged, this, [this](bool busy) {
        const qint64 elapsed = m_clock.restart();
        if (!busy) m_restMs = kRestToWork * elapsed;
    });
    connect(&context, &TraceContext::traceChanged, m_retry, &QTimer::stop);
    connect(&context, &TraceContext::traceGrew, this, [this, &context] {
        m_retry->start();
        if (context.isLive()) return tryRefresh();
        m_retry->stop();
        m_refresh();
    });
}

void Refresher::tryRefresh() {
    if (m_job.isBusy() || m_clock.elapsed() < m_restMs || !isInSight(*m_view)) return;
    m_retry->stop();
    m_refresh();
}

}  // namespace lanescope
