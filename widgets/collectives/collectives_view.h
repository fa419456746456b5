#pragma once

#include "core/report/document.h"
#include "widgets/collectives/grid_painter.h"
#include "widgets/collectives/job_grids.h"
#include "widgets/common/panel.h"

class QComboBox;

namespace lanescope {

class BackgroundJob;
class GridView;
class OperationPane;
class SectionView;
class Trace;
class TraceContext;

/// The collectives of a job: ranks against operations, and the tables behind that.
class CollectivesView : public Panel {
    Q_OBJECT

public:
    explicit CollectivesView(TraceContext& context);

    /// Call it when the dock comes into sight.
    void refresh();
    /// Turns to the first subject, or colouring, whose title has these words. Throws Error, with the titles,
    /// if none has.
    void choose(const QString& words);

signals:
    void linkActivated(const lanescope::report::Link& link);
    /// The open trace has collectives.
    void jobOpened();

protected:
    void showEvent(QShowEvent* event) override;

private:
    struct Result;

    QToolBar* makeTools();
    void forget();
    void start();
    void showResult(const std::shared_ptr<const Result>& result);
    void showSubject();
    void showOperations();
    void choosePlace(GridPlace place);
    void followSelection();
    /// In the job.
    void showCall(std::uint32_t operation, std::uint32_t rank);

    TraceContext& m_context;
    BackgroundJob* m_job;
    QComboBox* m_subjects;
    QComboBox* m_communicators;
    QComboBox* m_measures;
    QComboBox* m_orders;
    QList<QAction*> m_gridTools;
    QLabel* m_verdict;
    QStackedWidget* m_pages;
    GridView* m_operations;
    OperationPane* m_pane;
    GridView* m_traffic;
    SectionView* m_sections;
    bool m_isStale = true;
    std::shared_ptr<const Result> m_result;
    std::shared_ptr<const collectives::Axes> m_axes;
};

}  // namespace lanescope
