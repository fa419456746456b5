#pragma once

#include <QAbstractTableModel>
#include <memory>

#include "widgets/lanes/lane_debugger.h"

namespace lanescope {

enum class NumberFormat { Hex, Unsigned, Signed, Float };

/// "active", "inactive", "unused" or "running".
QString laneStateName(LaneState state);

/// "[4,0,0]", or nothing for an unused lane.
QString workItemText(const LaneInfo& lane);

/// What the two tables of a wave's registers share.
class RegisterModel : public QAbstractTableModel {
public:
    /// Whether the last move changed the cell's value.
    static constexpr int kChangedRole = Qt::UserRole;

    /// Keeps the view's place if the table's shape stays the same, as it does from step to step.
    void setSnapshot(std::shared_ptr<const LaneSnapshot> snapshot);
    void setFormat(NumberFormat format);

protected:
    enum class Registers { Vector, Uniform };

    RegisterModel(Registers registers, QObject* parent);

    const LaneSnapshot* snapshot() const { return m_snapshot.get(); }
    int registerCount() const { return static_cast<int>(m_indices.size()); }
    const Register& registerAt(int number) const { return m_snapshot->registers[m_indices[number]]; }
    QVariant valueData(int number, std::size_t lane, int role) const;

private:
    void announceChange();

    Registers m_registers;
    std::shared_ptr<const LaneSnapshot> m_snapshot;
    /// Of this table's registers among the snapshot's.
    std::vector<std::size_t> m_indices;
    NumberFormat m_format = NumberFormat::Hex;
};

/// A row for each lane: its state, its work-item and its vector registers.
class LaneTableModel : public RegisterModel {
public:
    enum Column { State, WorkItem, FirstRegister };

    explicit LaneTableModel(QObject* parent) : RegisterModel(Registers::Vector, parent) {}

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
};

/// A row for each special or scalar register.
class ScalarRegisterModel : public RegisterModel {
public:
    enum Column { Name, Value, ColumnCount };

    explicit ScalarRegisterModel(QObject* parent) : RegisterModel(Registers::Uniform, parent) {}

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
};

}  // namespace lanescope
