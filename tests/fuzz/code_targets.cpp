// The targets that take device code.

#include <array>

#include "core/codeobject/bundle.h"
#include "core/codeobject/image.h"
#include "core/codeobject/metadata.h"
#include "core/codeobject/unpack.h"
#include "core/debuginfo/cubin_parameters.h"
#include "core/debuginfo/debug_info.h"
#include "tests/fuzz/exercise.h"
#include "tests/fuzz/targets.h"
#include "tests/unit/interpreter/snippet.h"

namespace lanescope::fuzz {
namespace {

void readDebugInfo(const ElfFile& elf) {
    const DebugInfo info(elf);
    info.variableTypes();
    for (const std::string& file : info.sourceFiles()) info.addressesOfLine(file, 12);
    int functions = 0;
    for (const ElfSymbol& symbol : elf.symbols()) {
        if (symbol.kind != ElfSymbol::Kind::Function || ++functions > 8) continue;
        info.parameters(symbol.address);
        const std::uint64_t body = info.skipPrologue(symbol.address);
        for (std::size_t frame = info.framesAt(body).size(); frame > 0; --frame)
            info.variablesAt(body, frame - 1);
        info.blame(symbol.address + symbol.size / 2);
    }
}

void readCubin(ByteView bytes) {
    const Cubin cubin(bytes);
    const CubinParameters parameters(cubin);
    for (const std::string_view kernel : cubin.symbols().kernels) parameters.find(kernel, std::array{8U, 4U});
}

}  // namespace

void feedCodeObject(std::string_view input) {
    constexpr std::uint64_t kLargestImage = 16 << 20;
    const ByteView bytes = std::as_bytes(std::span(input));
    if (Cubin::isCubin(bytes)) return readCubin(bytes);
    const Bytes code = unpackCodeObject(bytes, {});
    const ElfFile elf(code);
    attempt([&] { readMetadata(elf); });
    attempt([&] {
        if (imageSize(elf) > kLargestImage) return;
        Bytes image(imageSize(elf));
        loadImage(elf, 0x7000'0000, image);
    });
    readDebugInfo(elf);
}

void feedMachineCode(std::string_view input) {
    static const std::array<test::Gpu, 6> kGpus{
        {{"gfx90a", 64}, {"gfx942", 64}, {"gfx1030", 32}, {"gfx1030", 64}, {"gfx1100", 32}, {"gfx1100", 64}}};
    if (input.empty()) return;
    const ByteView code = std::as_bytes(std::span(input.substr(1)));
    test::Snippet(Bytes(code.begin(), code.end()), kGpus[static_cast<unsigned char>(input[0]) % kGpus.size()])
        .run(500);
}

}  // namespace lanescope::fuzz
