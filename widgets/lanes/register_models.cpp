#include "widgets/lanes/register_models.h"

#include <algorithm>

#include "widgets/common/panel.h"
#include "widgets/common/plain_text.h"
#include "widgets/common/theme.h"

namespace lanescope {
namespace {

WordCell cellOf(const LaneSnapshot& now, std::size_t index, std::size_t lane, NumberFormat format) {
    const Register& current = now.registers[index];
    const std::vector<Register>& earlier = now.previousRegisters;
    const std::uint64_t value = lane < current.values.size() ? current.values[lane] : 0;
    // Addresses and masks mean nothing as decimals.
    return {
        value,
        index < earlier.size() && lane < earlier[index].values.size() ? earlier[index].values[lane] : value,
        current.bits,
        current.kind == Register::Kind::Special || current.bits == 64 ? NumberFormat::Hex : format};
}

}  // namespace

void SnapshotModel::setSnapshot(std::shared_ptr<const LaneSnapshot> snapshot) {
    const QSize size = snapshot ? sizeOf(*snapshot) : QSize(0, 0);
    const bool isSameSize = size == m_size;
    if (!isSameSize) beginResetModel();
    m_snapshot = std::move(snapshot);
    m_size = size;
    m_scales.clear();
    isSameSize ? announceChange() : endResetModel();
}

void SnapshotModel::setLook(NumberFormat format, bool colorsByValue) {
    m_format = format;
    m_colorsByValue = colorsByValue;
    m_scales.clear();
    announceChange();
}

void SnapshotModel::announceChange() {
    if (m_size.isEmpty()) return;
    emit dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
    emit headerDataChanged(Qt::Vertical, 0, rowCount() - 1);
    emit headerDataChanged(Qt::Horizontal, 0, columnCount() - 1);
}

QVariant SnapshotModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) return {};
    if (role != Qt::BackgroundRole || !m_colorsByValue) return cellData(index.row(), index.column(), role);
    const auto [scale, isNew] = m_scales.try_emplace(scaleOf(index.column()));
    for (int column = 0; isNew && column < columnCount(); ++column) {
        for (int row = 0; scaleOf(column) == scale->first && row < rowCount(); ++row)
            scale->second.add(numberAt(row, column));
    }
    return scale->second.shadeOf(numberAt(index.row(), index.column()));
}

QSize LaneRowsModel::sizeOf(const LaneSnapshot& snapshot) const {
    return {FirstValue + static_cast<int>(valueCount(snapshot)),
            std::max(static_cast<int>(snapshot.wave.lanes.size()), 1)};
}

bool LaneRowsModel::hasValue(int row, int column) const {
    return column >= FirstValue && !now().isRunning &&
           (now().wave.isHostThread() || now().wave.lanes[row].state != LaneState::Unused);
}

QVariant LaneRowsModel::cellData(int row, int column, int role) const {
    const LaneInfo lane = now().wave.isHostThread() ? LaneInfo{LaneState::Active} : now().wave.lanes[row];
    if (column >= FirstValue) {
        if (!hasValue(row, column)) return {};
        const QVariant value = valueData(row, column - FirstValue, role);
        return role == Qt::ForegroundRole && !value.isValid() ? stateColor(lane.state) : value;
    }
    if (role == Qt::DisplayRole)
        return column != State             ? workItemText(lane)
               : now().wave.isHostThread() ? "host"
                                           : laneStateName(lane.state);
    if (role != Qt::ForegroundRole) return {};
    return column == State && lane.state == LaneState::Active ? theme().accent : stateColor(lane.state);
}

std::optional<double> LaneRowsModel::numberAt(int row, int column) const {
    return hasValue(row, column) ? valueNumber(row, column - FirstValue) : std::nullopt;
}

QVariant LaneRowsModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (section < 0 || section >= (orientation == Qt::Vertical ? rowCount() : columnCount())) return {};
    if (role == Qt::TextAlignmentRole)
        return cellAlignment(orientation == Qt::Vertical || section >= FirstValue);
    if (role != Qt::DisplayRole) return {};
    if (orientation == Qt::Vertical) return section;
    if (section >= FirstValue) return titleOf(section - FirstValue);
    return section == State ? "State" : "Work-item";
}

std::size_t LaneTableModel::valueCount(const LaneSnapshot& snapshot) const {
    return std::ranges::count(snapshot.registers, Register::Kind::Vector, &Register::kind);
}

QString LaneTableModel::titleOf(std::size_t value) const {
    return displayText(now().registers[indexOf(value)].name);
}

QVariant LaneTableModel::valueData(std::size_t lane, std::size_t value, int role) const {
    return cellOf(now(), indexOf(value), lane, format())
        .data(role == Qt::ToolTipRole ? titleOf(value) : QString(), role);
}

std::optional<double> LaneTableModel::valueNumber(std::size_t lane, std::size_t value) const {
    return cellOf(now(), indexOf(value), lane, format()).number();
}

QSize ScalarRegisterModel::sizeOf(const LaneSnapshot& snapshot) const {
    return {ColumnCount,
            static_cast<int>(std::ranges::find(snapshot.registers, Register::Kind::Vector, &Register::kind) -
                             snapshot.registers.begin())};
}

QVariant ScalarRegisterModel::cellData(int row, int column, int role) const {
    const QString name = displayText(now().registers[row].name);
    if (column == Value) return cellOf(now(), row, 0, format()).data(name, role);
    return role == Qt::DisplayRole ? name : QVariant();
}

QVariant ScalarRegisterModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal) return {};
    if (role == Qt::TextAlignmentRole) return cellAlignment(section == Value);
    if (role != Qt::DisplayRole) return {};
    return section == Name ? "Register" : "Value";
}

}  // namespace lanescope
