#pragma once

#include <optional>
#include <vector>

#include "core/analysis/statistics.h"
#include "widgets/common/panel.h"

class QComboBox;
class QSortFilterProxyModel;

namespace lanescope {

class BackgroundJob;
class HistogramPlot;
class StatisticsModel;
class TraceContext;

/// Times by kernel, copy or call for the selected range, and the histogram of the current row.
class StatisticsView : public Panel {
    Q_OBJECT

public:
    explicit StatisticsView(TraceContext& context);

signals:
    /// A row was double-clicked.
    void nameActivated(const QString& name);

private:
    void openTrace();
    void compute();
    void showRows(std::vector<NameStatistics> rows, bool provisional);
    void selectName(StringId name);
    void followSelection();
    void plotCurrentRow();
    const NameStatistics* currentRow() const;

    TraceContext& m_context;
    BackgroundJob* m_job;
    StatisticsModel* m_model;
    QSortFilterProxyModel* m_sorted;
    QComboBox* m_kinds;
    QLabel* m_scope;
    QTableView* m_table;
    HistogramPlot* m_histogram;
};

}  // namespace lanescope
