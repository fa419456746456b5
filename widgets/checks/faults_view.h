#pragma once

#include "core/checks/check.h"
#include "widgets/common/panel.h"

class QScrollArea;

namespace lanescope {

class BackgroundJob;
class TraceContext;

/// What `check` finds. What the capture itself shows is looked for unasked, unless the capture is large.
/// Running its launches on the interpreter waits for a click.
class FaultsView : public Panel {
    Q_OBJECT

public:
    explicit FaultsView(TraceContext& context);

    void check(bool interprets);

signals:
    void errorsCounted(int count);
    void elementWanted(const lanescope::checks::Finding& finding);
    void laneWanted(const lanescope::checks::Finding& finding);

private:
    void followTrace();
    void offer();
    void showResult(const checks::CheckResult& result, const std::shared_ptr<const Trace>& trace,
                    bool wasInterpreted);
    QWidget* cardOf(const checks::Finding& finding, const std::shared_ptr<const Trace>& trace);

    TraceContext& m_context;
    BackgroundJob* m_job;
    QScrollArea* m_area;
};

}  // namespace lanescope
