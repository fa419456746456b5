#include "widgets/lanes/variable_model.h"

#include <algorithm>

#include "widgets/common/plain_text.h"

namespace lanescope {

QString VariableModel::titleOf(std::size_t value) const {
    const ValueColumn& column = now().columns[value];
    return displayText(column.name) +
           (std::ranges::any_of(column.lanes, &LaneReading::isFromEntry) ? "@entry" : "");
}

QVariant VariableModel::valueData(std::size_t lane, std::size_t value, int role) const {
    const ValueColumn& column = now().columns[value];
    const LaneReading& reading = column.lanes.at(lane);
    const auto earlier = std::ranges::find(now().previousColumns, column.name, &ValueColumn::name);
    const LaneReading& before = earlier != now().previousColumns.end() && lane < earlier->lanes.size()
                                    ? earlier->lanes[lane]
                                    : reading;
    const bool hasChanged = reading.isKnown && before.text != reading.text;
    if (role == Qt::DisplayRole) return reading.text == "<lane inactive>" ? "–" : displayText(reading.text);
    if (role == Qt::ForegroundRole && !reading.isKnown) return stateColor(LaneState::Unused);
    if (role != Qt::ToolTipRole) return lookOfValue(hasChanged, role);
    return plainToolTip(displayText(reading.type + ' ' + column.name + " = " + reading.text).trimmed() +
                        (hasChanged ? "\nwas " + displayText(before.text) : "") +
                        (reading.isFromEntry
                             ? "\nThe code no longer keeps the parameter; this is from what was passed."
                             : ""));
}

}  // namespace lanescope
