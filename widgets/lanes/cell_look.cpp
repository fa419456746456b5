#include "widgets/lanes/cell_look.h"

#include <array>
#include <bit>
#include <charconv>

#include "core/expression/value.h"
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

QColor stateColor(LaneState state) {
    if (state == LaneState::Active) return theme().text;
    return state == LaneState::Unused ? blend(theme().dimText, theme().base, 0.6F) : theme().dimText;
}

QString workItemText(const LaneInfo& lane) {
    if (!lane.workItem) return {};
    return QString("[%1,%2,%3]").arg(lane.workItem->x).arg(lane.workItem->y).arg(lane.workItem->z);
}

std::optional<double> WordCell::number() const {
    using expression::kUnsetWord;
    if (value == (bits == 64 ? kUnsetWord * 0x1'0000'0001ULL : kUnsetWord)) return std::nullopt;
    const auto word = static_cast<std::uint32_t>(value);
    if (format == NumberFormat::Float) return std::bit_cast<float>(word);
    return format == NumberFormat::Signed ? static_cast<double>(static_cast<std::int32_t>(word))
                                          : static_cast<double>(value);
}

QVariant WordCell::data(const QString& name, int role) const {
    const auto as = [&](NumberFormat other) { return formatBits(value, bits, other); };
    if (role == Qt::DisplayRole) return number() ? as(format) : "unset";
    if (role == Qt::ForegroundRole && !number()) return stateColor(LaneState::Unused);
    if (role != Qt::ToolTipRole) return lookOfValue(value != before, role);
    if (!number())
        return "It holds " + as(NumberFormat::Hex) + ", as registers and memory do until they are written.";
    QString tip = name + " = " + as(NumberFormat::Hex);
    if (bits == 32) tip += "\ninteger " + as(NumberFormat::Signed) + "\nfloat " + as(NumberFormat::Float);
    return plainToolTip(value != before ? tip + "\nwas " + formatBits(before, bits, format) : tip);
}

QVariant lookOfValue(bool hasChanged, int role) {
    switch (role) {
    case kChangedRole: return hasChanged;
    case Qt::ForegroundRole: return hasChanged ? theme().warning : QVariant();
    case Qt::BackgroundRole: return hasChanged ? blend(theme().warning, theme().base, 0.13F) : QVariant();
    case Qt::FontRole: return monospaceFont();
    case Qt::TextAlignmentRole: return cellAlignment(true);
    default: return {};
    }
}

void ValueRange::add(std::optional<double> number) {
    if (!number || !std::isfinite(*number)) return;
    m_least = std::min(m_least, *number);
    m_greatest = std::max(m_greatest, *number);
}

QVariant ValueRange::shadeOf(std::optional<double> number) const {
    if (number && !std::isfinite(*number)) return blend(theme().error, theme().base, 0.4F);
    if (!number || m_least >= m_greatest) return {};
    return blend(theme().accent, theme().base,
                 static_cast<float>(0.5 * (*number / 2 - m_least / 2) / (m_greatest / 2 - m_least / 2)));
}

}  // namespace lanescope
