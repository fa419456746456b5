#pragma once

#include <QAbstractTableModel>
#include <memory>

#include "widgets/lanes/cell_look.h"
#include "widgets/lanes/lane_snapshot.h"

namespace lanescope {

/// A table of what a snapshot holds.
class SnapshotModel : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

    /// Keeps the view's place if the table's size stays the same, as it does from step to step.
    void setSnapshot(std::shared_ptr<const LaneSnapshot> snapshot);
    void setLook(NumberFormat format, bool colorsByValue);

    int rowCount(const QModelIndex& parent = {}) const override {
        return parent.isValid() ? 0 : m_size.height();
    }
    int columnCount(const QModelIndex& parent = {}) const override {
        return parent.isValid() ? 0 : m_size.width();
    }
    QVariant data(const QModelIndex& index, int role) const final;

protected:
    const LaneSnapshot& now() const { return *m_snapshot; }
    NumberFormat format() const { return m_format; }

    virtual QSize sizeOf(const LaneSnapshot& snapshot) const = 0;
    virtual QVariant cellData(int row, int column, int role) const = 0;
    virtual std::optional<double> numberAt(int /*row*/, int /*column*/) const { return std::nullopt; }
    /// The columns with the same number are coloured on one scale.
    virtual int scaleOf(int column) const { return column; }

private:
    void announceChange();

    std::shared_ptr<const LaneSnapshot> m_snapshot;
    QSize m_size{0, 0};
    NumberFormat m_format = NumberFormat::Hex;
    bool m_colorsByValue = false;
    mutable std::map<int, ValueRange> m_scales;
};

/// A row for each lane: its state, its work-item and its values.
class LaneRowsModel : public SnapshotModel {
public:
    enum Column { State, WorkItem, FirstValue };

    using SnapshotModel::SnapshotModel;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

protected:
    virtual std::size_t valueCount(const LaneSnapshot& snapshot) const = 0;
    virtual QString titleOf(std::size_t value) const = 0;
    virtual QVariant valueData(std::size_t lane, std::size_t value, int role) const = 0;
    virtual std::optional<double> valueNumber(std::size_t lane, std::size_t value) const = 0;

private:
    QSize sizeOf(const LaneSnapshot& snapshot) const final;
    QVariant cellData(int row, int column, int role) const final;
    std::optional<double> numberAt(int row, int column) const final;
    bool hasValue(int row, int column) const;
};

/// Its values are the vector registers.
class LaneTableModel : public LaneRowsModel {
public:
    using LaneRowsModel::LaneRowsModel;

private:
    std::size_t valueCount(const LaneSnapshot& snapshot) const override;
    QString titleOf(std::size_t value) const override;
    QVariant valueData(std::size_t lane, std::size_t value, int role) const override;
    std::optional<double> valueNumber(std::size_t lane, std::size_t value) const override;
    /// The vector registers come last.
    std::size_t indexOf(std::size_t value) const {
        return now().registers.size() - (columnCount() - FirstValue) + value;
    }
};

/// A row for each special or scalar register.
class ScalarRegisterModel : public SnapshotModel {
public:
    enum Column { Name, Value, ColumnCount };

    using SnapshotModel::SnapshotModel;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    QSize sizeOf(const LaneSnapshot& snapshot) const override;
    QVariant cellData(int row, int column, int role) const override;
};

}  // namespace lanescope
