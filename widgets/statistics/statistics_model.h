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
    /// `provisional` rows have totals only, and their percentiles are shown as still to come.
    void setRows(std::vector<NameStatistics> rows, bool provisional);

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    double number(const NameStatistics& row, int column) const;
    QString text(const NameStatistics& row, int column) const;

    const TraceContext& m_context;
    std::vector<NameStatistics> m_rows;
    double m_total = 0;
    bool m_provisional = false;
};

}  // namespace lanescope
