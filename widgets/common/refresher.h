#pragma once

#include <QElapsedTimer>
#include <QObject>
#include <functional>

class QTimer;

namespace lanescope {

class BackgroundJob;
class TraceContext;

/// Brings a view up to date as a capture grows, where that means reading all of it again. It waits until the
/// view is in sight and its job has rested for longer than it worked, so a long capture is refreshed less
/// often and leaves the processors to the program. The finished capture always gets a refresh at once.
class Refresher : public QObject {
public:
    Refresher(const TraceContext& context, QWidget* view, const BackgroundJob& job,
              std::function<void()> refresh);

private:
    void tryRefresh();

    QWidget* m_view;
    const BackgroundJob& m_job;
    std::function<void()> m_refresh;
    /// Runs while the view is out of date.
    QTimer* m_retry;
    /// Since the job last began or ended its work.
    QElapsedTimer m_clock;
    qint64 m_restMs = 0;
};

}  // namespace lanescope
