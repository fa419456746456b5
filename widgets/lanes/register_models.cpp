#include "widgets/lanes/register_models.h"

#include <array>
#include <bit>
#include <charconv>

#include "core/interpreter/wave.h"
#include "widgets/common/panel.h"
#include "widgets/common/plain_text.h"
#include "widgets/common/theme.h"

namespace lanescope {
namespace {

QString formatBits(std::uint64_t value, std::uint32_t bits, NumberFormat format) {
    const auto word = static_cast<std::uint32_t>(value);
    switch (format) {
    case NumberFormat::Hex: return QString("0x%1").arg(value, static_cast<int>(bits / 4), 16, QChar('0'));
    case NumberFormat::Unsigned: return QString::number(word);
    case NumberFormat::Signed: return QString::number(static_cast<std::int32_t>(word));
    case NumberFormat::Float: break;
    }
    // The shortest text that gives the same float back.
    std::array<char, 32> text{};
    return QString::fromLatin1(
        text.data(), std::to_chars(text.begin(), text.end(), std::bit_cast<float>(word)).ptr - text.data());
}

bool isPoison(std::uint64_t value, std::uint32_t bits) {
    using interpreter::kPoison;
    return value == (bits == 64 ? kPoison * 0x1'0000'0001ULL : kPoison);
}

QColor stateColor(LaneState state) {
    if (state == LaneState::Active) return theme().text;
    return state == LaneState::Unused ? blend(theme().dimText, theme().base, 0.6F) : theme().dimText;
}

}  // namespace

QString laneStateName(LaneState state) {
    switch (state) {
    case LaneState::Active: return "active";
    case LaneState::Inactive: return "inactive";
    case LaneState::Unused: return "unused";
    case LaneState::Running: return "running";
    }
    return {};
}

QString workItemText(const LaneInfo& lane) {
    if (!lane.workItem) return {};
    return QString("[%1,%2,%3]").arg(lane.workItem->x).arg(lane.workItem->y).arg(lane.workItem->z);
}

RegisterModel::RegisterModel(Registers registers, QObject* parent)
    : QAbstractTableModel(parent), m_registers(registers) {}

void RegisterModel::setSnapshot(std::shared_ptr<const LaneSnapshot> snapshot) {
    std::vector<std::size_t> indices;
    for (std::size_t index = 0; snapshot && index < snapshot->registers.size(); ++index) {
        const bool isVector = snapshot->registers[index].kind == Register::Kind::Vector;
        if (isVector == (m_registers == Registers::Vector)) indices.push_back(index);
    }
    const bool sameShape = snapshot && m_snapshot && indices == m_indices &&
                           snapshot->wave.lanes.size() == m_snapshot->wave.lanes.size();
    if (!sameShape) beginResetModel();
    m_snapshot = std::move(snapshot);
    m_indices = std::move(indices);
    sameShape ? announceChange() : endResetModel();
}

void RegisterModel::setFormat(NumberFormat format) {
    m_format = format;
    announceChange();
}

void RegisterModel::announceChange() {
    if (rowCount() == 0) return;
    emit dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
    emit headerDataChanged(Qt::Vertical, 0, rowCount() - 1);
}

QVariant RegisterModel::valueData(int number, std::size_t lane, int role) const {
    const Register& current = registerAt(number);
    if (lane >= current.values.size()) return {};
    const std::uint64_t value = current.values[lane];
    const std::vector<Register>& earlier = m_snapshot->previousRegisters;
    const std::size_t index = m_indices[number];
    const std::uint64_t before =
        index < earlier.size() && lane < earlier[index].values.size() ? earlier[index].values[lane] : value;
    // Addresses and masks mean nothing as decimals.
    const bool alwaysHex = current.kind == Register::Kind::Special;
    const auto textOf = [&](std::uint64_t bits, NumberFormat format) {
        return formatBits(bits, current.bits, alwaysHex ? NumberFormat::Hex : format);
    };
    if (isPoison(value, current.bits)) {
        if (role == Qt::DisplayRole) return "unset";
        if (role == Qt::ForegroundRole) return stateColor(LaneState::Unused);
        if (role == Qt::ToolTipRole) {
            return "It holds " + textOf(value, NumberFormat::Hex) +
                   ", as registers and memory do until they are written.";
        }
    }
    switch (role) {
    case Qt::DisplayRole: return textOf(value, m_format);
    case kChangedRole: return value != before;
    case Qt::ForegroundRole: return value != before ? theme().warning : QVariant();
    case Qt::BackgroundRole:
        return value != before ? blend(theme().warning, theme().base, 0.13F) : QVariant();
    case Qt::FontRole: return monospaceFont();
    case Qt::TextAlignmentRole: return cellAlignment(true);
    case Qt::ToolTipRole: {
        QString tip = displayText(current.name) + " = " + textOf(value, NumberFormat::Hex);
        if (!alwaysHex)
            tip += "\ninteger " + textOf(value, NumberFormat::Signed) + "\nfloat " +
                   textOf(value, NumberFormat::Float);
        return plainToolTip(value != before ? tip + "\nwas " + textOf(before, m_format) : tip);
    }
    default: return {};
    }
}

int LaneTableModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() || !snapshot() ? 0 : static_cast<int>(snapshot()->wave.lanes.size());
}

int LaneTableModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : FirstRegister + registerCount();
}

QVariant LaneTableModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) return {};
    const LaneInfo& lane = snapshot()->wave.lanes[index.row()];
    if (index.column() >= FirstRegister) {
        if (lane.state == LaneState::Unused) return {};
        const QVariant value = valueData(index.column() - FirstRegister, index.row(), role);
        return role == Qt::ForegroundRole && !value.isValid() ? stateColor(lane.state) : value;
    }
    if (role == Qt::DisplayRole)
        return index.column() == State ? laneStateName(lane.state) : workItemText(lane);
    if (role != Qt::ForegroundRole) return {};
    return index.column() == State && lane.state == LaneState::Active ? theme().accent
                                                                      : stateColor(lane.state);
}

QVariant LaneTableModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (section < 0 || section >= (orientation == Qt::Vertical ? rowCount() : columnCount())) return {};
    if (role == Qt::TextAlignmentRole)
        return cellAlignment(orientation == Qt::Vertical || section >= FirstRegister);
    if (role != Qt::DisplayRole) return {};
    if (orientation == Qt::Vertical) return section;
    if (section >= FirstRegister) return displayText(registerAt(section - FirstRegister).name);
    return section == State ? "State" : "Work-item";
}

int ScalarRegisterModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : registerCount();
}

int ScalarRegisterModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : ColumnCount;
}

QVariant ScalarRegisterModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) return {};
    if (index.column() == Value) return valueData(index.row(), 0, role);
    return role == Qt::DisplayRole ? displayText(registerAt(index.row()).name) : QVariant();
}

QVariant ScalarRegisterModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal) return {};
    if (role == Qt::TextAlignmentRole) return cellAlignment(section == Value);
    if (role != Qt::DisplayRole) return {};
    return section == Name ? "Register" : "Value";
}

}  // namespace lanescope
