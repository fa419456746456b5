#pragma once

#include <cstring>
#include <memory>

#include "core/replay/saved_launch.h"
#include "tests/unit/codeobject/sample.h"

namespace lanescope::test {

using Words = std::vector<std::uint32_t>;

inline constexpr std::uint64_t kBufferAddress = 0x7f00'0000'0000;

/// A launch of one work-item of a kernel in sample.hip. Its first argument is a buffer that holds zeroes
/// before the launch, and `after` afterwards.
inline SavedLaunch sampleLaunch(const std::string& kernel, const Words& after,
                                const std::string& build = "v5.co") {
    const std::uint64_t size = after.size() * sizeof(std::uint32_t);
    const ByteView pointer = std::as_bytes(std::span(&kBufferAddress, 1));
    return {.launch = {.grid = {1, 1, 1}, .block = {1, 1, 1}, .arguments = {pointer.begin(), pointer.end()}},
            .kernel = {.mangledName = kernel, .name = kernel},
            .codeObject = sampleCode(build),
            .loadAddress = 0x7e00'0000'0000,
            .regions = {{{kBufferAddress, size, MemoryKind::Device, 1}, Blob{0, size}, Blob{1, size}}},
            .finished = true,
            .emulated = true,
            .readBlob = [blobs = std::vector{Words(after.size()), after}](Blob blob, std::uint64_t offset,
                                                                          std::span<std::byte> into) {
                std::memcpy(into.data(), &std::as_bytes(std::span(blobs.at(blob.number)))[offset],
                            into.size());
            }};
}

}  // namespace lanescope::test
