#include "core/replay/kernel_code.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/codeobject/image.h"
#include "core/codeobject/unpack.h"
#include "core/debuginfo/names.h"
#include "core/interpreter/dispatch.h"

namespace lanescope::replaying {

KernelCode::KernelCode(ByteView container, const std::string& mangledName, std::uint64_t loadAddress,
                       const std::string& processor)
    : m_bytes(unpackCodeObject(
          container,
          TargetId::parse(processor.starts_with("gfx9") ? processor + ":sramecc+:xnack-" : processor))),
      m_elf(m_bytes),
      m_debugInfo(m_elf),
      m_loadAddress(loadAddress),
      m_image(imageSize(m_elf)) {
    if (!interpreter::canInterpret(m_elf.target().processor)) {
        throw Error(
            fmt::format("Code for {} cannot be interpreted; build the program with --offload-arch for {}.",
                        m_elf.target().processor, isa::kInterpretedProcessors));
    }
    const CodeObjectMetadata metadata = readMetadata(m_elf);
    const KernelMetadata* kernel = metadata.findKernel(mangledName);
    const auto descriptor = kernel != nullptr ? m_elf.findSymbol(kernel->symbol) : std::nullopt;
    if (!descriptor) throw Error(fmt::format("The code object has no kernel {}.", demangle(mangledName)));
    m_kernel = *kernel;
    m_descriptor = descriptor->address;
    // A variable that another code object or the runtime defines is not saved. Using it faults.
    loadImage(m_elf, loadAddress, m_image.bytes(), [](std::string_view) { return 0; });
}

}  // namespace lanescope::replaying
