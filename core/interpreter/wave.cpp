#include "core/interpreter/wave.h"

namespace lanescope::interpreter {

std::uint32_t Wave::sgpr(unsigned number) const {
    return number < isa::kSgprCount ? scalars[number] : kPoison;
}

std::uint32_t Wave::vgpr(unsigned number, unsigned lane) const {
    return number < vgprCount && lane < size ? vectors[number][lane] : kPoison;
}

std::uint32_t Wave::agpr(unsigned number, unsigned lane) const {
    const bool present = number < agprCount && isa::kFirstAgpr + number < vectors.size();
    return present && lane < size ? vectors[isa::kFirstAgpr + number][lane] : kPoison;
}

bool Wave::readPrivate(unsigned lane, std::uint64_t offset, std::span<std::byte> bytes) const {
    if (lane >= size || offset > privateSize || bytes.size() > privateSize - offset) return false;
    for (std::byte& byte : bytes) {
        const std::uint32_t word = offset / 4 < scratch.size() ? scratch[offset / 4][lane] : kPoison;
        byte = static_cast<std::byte>(word >> (offset % 4 * 8));
        ++offset;
    }
    return true;
}

}  // namespace lanescope::interpreter
