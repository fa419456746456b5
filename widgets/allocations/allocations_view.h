#pragma once

#include "core/trace/event.h"
#include "widgets/common/panel.h"

class QComboBox;

namespace lanescope {

class AllocationTable;
class BackgroundJob;
class TraceContext;

/// The allocations that existed in the selected range, sorted and summed in the background.
class AllocationsView : public Panel {
    Q_OBJECT

public:
    explicit AllocationsView(TraceContext& context);

signals:
    /// A row was double-clicked.
    void lifeActivated(lanescope::TimeRange life);

private:
    void runQuery();
    void refresh();

    TraceContext& m_context;
    BackgroundJob* m_job;
    QComboBox* m_which;
    QLabel* m_totals;
    AllocationTable* m_table;
    /// Whether the table still shows the list of another query.
    bool m_queryIsNew = true;
};

}  // namespace lanescope
