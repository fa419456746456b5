#pragma once

// How the lane tables show a value.

#include <QVariant>
#include <cmath>
#include <optional>

#include "core/lanes/lane_model.h"

namespace lanescope {

enum class NumberFormat { Hex, Unsigned, Signed, Float };

/// Whether the last move changed the cell's value.
inline constexpr int kChangedRole = Qt::UserRole;

/// "active", "inactive", "unused" or "running".
QString laneStateName(LaneState state);
QColor stateColor(LaneState state);

/// "[4,0,0]", or nothing for an unused lane.
QString workItemText(const LaneInfo& lane);

/// A register, or a word of memory.
struct WordCell {
    std::uint64_t value = 0;
    std::uint64_t before = 0;
    std::uint32_t bits = 32;
    NumberFormat format = NumberFormat::Hex;

    /// As that format reads it. Nothing for one that has not been written.
    std::optional<double> number() const;
    QVariant data(const QString& name, int role) const;
};

/// The roles that all values share.
QVariant lookOfValue(bool hasChanged, int role);

/// The extremes of a column, between which its cells are coloured.
class ValueRange {
public:
    void add(std::optional<double> number);
    /// For Qt::BackgroundRole.
    QVariant shadeOf(std::optional<double> number) const;

private:
    double m_least = HUGE_VAL;
    double m_greatest = -HUGE_VAL;
};

}  // namespace lanescope
