#pragma once

#include <cstdint>

namespace lanescope::import {

/// Moves an id into a part of the 64-bit numbers that belongs to `space`, where the ids of other spaces meet
/// it only by a chance of about 2^-64 for each pair. Ids that were close stay close, which keeps them quick
/// to find. Space 0 leaves them as they are, and so does every space with the id 0, which stands for none.
constexpr std::uint64_t spread(std::uint64_t id, std::uint64_t space) {
    // SplitMix64's finaliser, so that spreading twice in two spaces is not spreading once in a third.
    space = (space ^ space >> 30) * 0xbf58476d1ce4e5b9;
    space = (space ^ space >> 27) * 0x94d049bb133111eb;
    return id == 0 ? 0 : id + (space ^ space >> 31);
}

}  // namespace lanescope::import
