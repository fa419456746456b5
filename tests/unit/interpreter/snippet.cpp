#include "tests/unit/interpreter/snippet.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "core/base/error.h"
#include "tests/support/process.h"

namespace lanescope::test {
namespace {

constexpr std::uint64_t kCodeAddress = 0x10'0000;
constexpr std::uint64_t kDataAddress = 0x7'0000'0000;

constexpr std::array<std::uint32_t, 16> kDescriptor = [] {
    std::array<std::uint32_t, 16> words{1024, 64};  // LDS and private memory
    words[4] = sizeof words;                        // The code follows.
    words[11] = 128 / 4 - 1;                        // Where the accumulation registers start
    words[12] = (256 / 8 - 1) | 0xAF << 16;         // Registers; denormals, clamping of NaNs and IEEE mode
    words[13] = 8 << 1;                             // Eight scalar registers are set:
    words[14] = 0b10'1001;                          // scratch, arguments and flat scratch.
    return words;
}();

}  // namespace

Bytes assemble(std::string source, const Gpu& gpu) {
    std::ranges::replace(source, ';', '\n');
    const ProcessResult result = runProcess(
        {LANESCOPE_ASSEMBLER, "-arch=amdgcn", "-mcpu=" + gpu.processor,
         gpu.waveSize == 64 ? "-mattr=+wavefrontsize64,-wavefrontsize32" : "-mattr=+wavefrontsize32",
         "-show-encoding"},
        {.input = source});
    if (result.status != 0) throw Error(result.err);
    Bytes code;
    for (std::size_t at = 0; (at = result.out.find("encoding: [", at)) != std::string::npos;) {
        // Each byte is written as "0x00,".
        for (at += 11; result.out[at - 1] != ']'; at += 5)
            code.push_back(static_cast<std::byte>(std::stoi(result.out.substr(at, 4), nullptr, 16)));
    }
    return code;
}

Snippet::Snippet(const Bytes& code, const Gpu& gpu)
    : memory(1024), m_image(sizeof kDescriptor + code.size()) {
    std::iota(memory.begin(), memory.end(), 0);
    std::ranges::copy(code, std::ranges::copy(std::as_bytes(std::span(kDescriptor)), m_image.begin()).out);
    // Bit 10 of the descriptor's properties.
    if (gpu.waveSize == 32) m_image[57] |= std::byte{4};
    m_map.map({kCodeAddress, m_image.size(), m_image.data(), false, true, "the code"});
    m_map.map({kDataAddress, 4 * memory.size(), reinterpret_cast<std::byte*>(memory.data()), true, false,
               "the data"});
    m_dispatch.emplace(m_map, interpreter::DispatchSettings{.architecture = gpu.processor,
                                                            .descriptorAddress = kCodeAddress,
                                                            .kernargAddress = kDataAddress,
                                                            .grid = {gpu.waveSize, 1, 1},
                                                            .groupSize = {gpu.waveSize, 1, 1}});
    m_group.emplace(*m_dispatch, Dim3{0, 0, 0});
}

}  // namespace lanescope::test
