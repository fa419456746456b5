#pragma once

#include <QTableView>

#include "core/report/document.h"

class QSortFilterProxyModel;

namespace lanescope {

/// Shows a report's table. It sorts by any column, needs the height of its first rows, and takes that of all.
class ReportTable : public QTableView {
    Q_OBJECT

public:
    ReportTable();

    void setContents(report::Table contents);
    QSize sizeHint() const override { return {QTableView::sizeHint().width(), minimumHeight()}; }

signals:
    /// A row that has one was double-clicked.
    void linkActivated(const lanescope::report::Link& link);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    class Model;

    void fitColumns();
    int heightOf(int rows) const;

    Model* m_model;
    QSortFilterProxyModel* m_sorted;
    /// What each column's contents need.
    std::vector<int> m_widths;
};

/// A cell's small chart, which stands on the bottom of `area`.
void paintBars(QPainter& painter, const QRectF& area, const std::vector<double>& bars, const QColor& color);

}  // namespace lanescope
