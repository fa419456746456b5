#pragma once

#include <QAbstractTableModel>
#include <vector>

#include "core/analysis/statistics.h"

namespace lanescope {

class TraceContext;

/// One row for each name.
class StatisticsModel : public QAbstractTableModel {
public:
    enum Column { Name, Count, Total, Share, Mean, Median, Min, Max, P90, P99, ColumnCount };
    enum Role {
        /// What a cell is sorted by. For Share it runs from 0 to 1.
        SortRole = Qt::UserRole,
        ColorRole
    };

    StatisticsModel(const TraceContext& context, QObject* parent);

    const std::vector<NameStatistics>& rows() const { return m_rows; }
    /// The percentiles of a row that has no histogram yet are shown as still to come.
    void setRows(std::vector<NameStatistics> rows);
    /// These two change the rows of the same names in place, and add the others.
    void updateTotals(const std::vector<NameStatistics>& rows);
    void updatePercentiles(const std::vector<NameStatistics>& rows);
    /// "Min 1.2 µs · Median 3.4 µs" and so on.
    QString describeSpread(const NameStatistics& row) const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    void update(const std::vector<NameStatistics>& rows,
                void (*merge)(NameStatistics& shown, const NameStatistics& later));
    void sumUp();
    double number(const NameStatistics& row, int column) const;
    QString text(const NameStatistics& row, int column) const;

    const TraceContext& m_context;
    std::vector<NameStatistics> m_rows;
    double m_total = 0;
};

}  // namespace lanescope
