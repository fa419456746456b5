#pragma once

// What the recorder needs of nccl.h, which RCCL shares.

#include <array>
#include <cstdint>

#include "capture/guest/handle.h"

namespace lanescope::nccl {

using guest::Handle;

using Status = std::int32_t;
inline constexpr Status kSuccess = 0;
inline constexpr Status kInvalidUsage = 5;
/// A communicator that does not block goes on with the call in the background.
inline constexpr Status kInProgress = 7;

inline constexpr std::int32_t kNoColor = -1;

struct UniqueId {
    std::array<signed char, 128> bytes;
};

/// Names a communicator on all its ranks, as RCCL's replay logs do. The id itself holds a network address.
constexpr std::uint64_t hashOf(const UniqueId& id) {
    std::uint64_t hash = 0xdeadbeef;
    for (const signed char byte : id.bytes)
        hash = (hash ^ hash >> 32) * 0x8db3db47fa2994ad + static_cast<std::uint64_t>(std::int64_t{byte});
    return hash;
}

/// How many copies of the library a process can have recorded, the one in the global scope included.
inline constexpr std::size_t kLibraryCount = 4;
/// The four arrays of an AllToAllv must fit in one record.
inline constexpr std::size_t kMostRanksInArrays = 8000;

}  // namespace lanescope::nccl
