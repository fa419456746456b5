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
class SeriesPlot;
class StatisticsModel;
class TraceContext;

/// Times by kernel, copy, marker or call for the selected range, and a plot of the current row.
class StatisticsView : public Panel {
    Q_OBJECT

public:
    explicit StatisticsView(TraceContext& context);

signals:
    /// A row was double-clicked.
    void nameActivated(const QString& name);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    /// Whether the rows are those of another query than before.
    enum class Rows { New, Grown };

    void openTrace();
    void growTrace();
    /// Returns whether the subject changed.
    bool chooseSubject();
    void startOver();
    void compute(Rows rows);
    void showRows(std::vector<NameStatistics> rows);
    void rowsChanged();
    void fitColumns();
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
    QLabel* m_spread;
    HistogramPlot* m_histogram;
    SeriesPlot* m_overRun;
    /// What each column's contents need. They only grow, so that a growing capture does not shake the table.
    std::vector<int> m_widths;
    /// Until the user chooses, the subject is the first that has events.
    bool m_subjectChosen = false;
    /// What the job's rows will be.
    Rows m_coming = Rows::New;
};

}  // namespace lanescope
