#pragma once

#include <cstdint>

namespace lanescope {

/// A communicator that is split off has no unique id of its own. Its ranks agree on this one without talking,
/// since all of them split the parent in the same order. It is never 0.
constexpr std::uint64_t childCommunicatorId(std::uint64_t parent, std::uint64_t ordinal, std::int64_t color) {
    std::uint64_t id = 0;
    for (const std::uint64_t part : {parent, ordinal, static_cast<std::uint64_t>(color)}) {
        id = (id ^ part) * 0x9e3779b97f4a7c15 + 1;
        id ^= id >> 29;
    }
    return id != 0 ? id : 1;
}

}  // namespace lanescope
