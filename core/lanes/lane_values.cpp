#include "core/lanes/lane_values.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.h"

namespace lanescope {

std::vector<ValueColumn> tabulate(const LaneSession& session, const std::vector<std::string>& expressions) {
    constexpr PrintOptions kBrief{.repeats = 4, .elements = 16};
    const WaveInfo wave = session.wave(session.selectedThread());
    if (wave.state == WaveState::Ended) return {};
    const std::uint32_t count = std::max(wave.usedLanes, 1U);
    std::vector<ValueColumn> columns;
    columns.reserve(expressions.size());
    for (const std::string& expression : expressions)
        columns.push_back({expression, true, std::vector<LaneReading>(count)});
    // The selected lane comes first, since the others may be in other functions.
    for (std::uint32_t turn = 0; turn < count; ++turn) {
        LaneFocus focus = session.focus();
        focus.lane = (focus.lane + turn) % count;
        for (std::size_t i = 0; i < expressions.size(); ++i) {
            try {
                LaneReading& reading = columns[i].lanes[focus.lane];
                reading = session.evaluate(expressions[i], focus, kBrief);
                if (reading.isVector)
                    reading = session.evaluate('(' + expressions[i] + ")[$_lane]", focus, kBrief);
            } catch (const Error& error) {
                columns[i].lanes[focus.lane].text = error.what();
            }
        }
        std::vector<LaneVariable> variables;
        try {
            variables = session.variables(focus, kBrief);
        } catch (const Error&) {
            continue;
        }
        for (LaneVariable& variable : variables) {
            const auto isIt = [&](const ValueColumn& it) {
                return !it.isExpression && it.name == variable.name;
            };
            if (turn == 0 && std::ranges::none_of(columns, isIt))
                columns.push_back({variable.name, false, std::vector<LaneReading>(count)});
            // An inner variable comes before one that it hides.
            const auto column = std::ranges::find_if(columns, isIt);
            if (column != columns.end() && column->lanes[focus.lane].text.empty())
                column->lanes[focus.lane] = std::move(variable.value);
        }
    }
    std::ranges::stable_partition(columns, [](const ValueColumn& it) {
        return it.isExpression || std::ranges::any_of(it.lanes, &LaneReading::isScalar);
    });
    return columns;
}

LaneFocus findWorkItem(const LaneSession& session, Dim3 position) {
    const LaunchShape& shape = session.shape();
    const std::string absent =
        fmt::format("The launch has no work-item ({},{},{}).", position.x, position.y, position.z);
    if (shape.block.volume() == 0 || shape.waveSize == 0) throw Error("No kernel is running.");
    const Dim3 group{position.x / shape.block.x, position.y / shape.block.y, position.z / shape.block.z};
    const Dim3 item{position.x % shape.block.x, position.y % shape.block.y, position.z % shape.block.z};
    // A work-group at the grid's edge may be narrower, which brings the work-item forward.
    const std::uint64_t latest =
        ((std::uint64_t{item.z} * shape.block.y + item.y) * shape.block.x + item.x) / shape.waveSize;
    for (auto index = static_cast<std::uint32_t>(latest + 1); index-- > 0;) {
        try {
            const WaveInfo wave = session.wave(session.threadAt(group, index));
            const auto lane = std::ranges::find(wave.lanes, item, &LaneInfo::workItem);
            if (lane != wave.lanes.end())
                return {wave.thread, static_cast<std::uint32_t>(lane - wave.lanes.begin())};
        } catch (const Error&) {
            if (shape.isLive) throw;
        }
    }
    throw Error(absent);
}

}  // namespace lanescope
