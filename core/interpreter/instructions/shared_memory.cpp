// Accesses to a work-group's LDS.

#include "core/interpreter/instructions/one_lane_access.h"
#include "core/interpreter/instructions/window_copy.h"

namespace lanescope::interpreter {
namespace {

using Kind = Transfer::Kind;

[[gnu::noinline]] void sharedByLane(Executor& executor, const LaneAccess& access, const Row& offsets) {
    if (executor.observed()) reportAccess(executor, access, MemoryAccess::Space::Shared, 0, offsets);
    const std::span<std::byte> lds = executor.lds();
    forEachLane(access.lanes, [&](unsigned lane) {
        const std::size_t offset = offsets[lane];
        requireAligned(executor, access, lane, offset);
        if (offset + access.transfer.bytes <= lds.size())
            return accessBytes(access, lane, lds.data() + offset);
        std::array<std::byte, sizeof(Words)> padded{};
        const auto inside = lds.subspan(std::min(offset, lds.size()));
        std::ranges::copy(inside, padded.begin());
        accessBytes(access, lane, padded.data());
        std::copy_n(padded.begin(), inside.size(), inside.begin());
    });
}

void sharedByWave(Executor& executor, const LaneAccess& access, const Row& offsets) {
    const bool plain = access.transfer.kind != Kind::Atomic && !executor.observed();
    if (plain &&
        u64{extentOf(offsets, access.lanes).highest} + access.transfer.bytes <= executor.lds().size()) {
        return copyWindow(access, {executor.lds().data(), 0, offsets});
    }
    sharedByLane(executor, access, offsets);
}

}  // namespace

void accessShared(Executor& executor, const LaneAccess& access, const Row& offsets) {
    if (access.lanes != 0) callFastest<sharedByWave>(executor, access, offsets);
}

}  // namespace lanescope::interpreter
