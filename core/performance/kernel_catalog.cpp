#include "core/performance/kernel_catalog.h"

#include "core/base/error.h"
#include "core/codeobject/metadata.h"
#include "core/trace/catalog.h"
#include "core/trace/saturating.h"

namespace lanescope {

KernelCatalog::KernelCatalog(const Trace& trace) : m_trace(trace) {
    for (const Kernel& kernel : trace.catalog().kernels) {
        if (kernel.api == Api::Hip && kernel.codeObject != CodeObjectId::None)
            m_unread[kernel.codeObject].push_back(KernelId{static_cast<std::uint32_t>(m_needs.size())});
        m_needs.push_back({.registers = kernel.resources.registers,
                           .lds = kernel.resources.staticLds,
                           .privateBytes = kernel.resources.privateBytes});
    }
}

const KernelNeeds& KernelCatalog::needsOf(KernelId id) {
    if (toNumber(id) >= m_needs.size()) id = KernelId::None;
    if (!m_unread.empty()) readCodeObject(m_trace.kernel(id).codeObject);
    return m_needs[toNumber(id)];
}

void KernelCatalog::readCodeObject(CodeObjectId id) {
    const auto kernels = m_unread.extract(id);
    const CodeObject* code = m_trace.codeObject(id);
    if (kernels.empty() || !code) return;
    try {
        const Bytes image = m_trace.readBlob(code->image);
        const CodeObjectMetadata all = readMetadata(ElfFile(image));
        for (const KernelId kernel : kernels.mapped()) {
            const KernelMetadata* own = all.findKernel(m_trace.kernel(kernel).mangledName);
            if (!own) continue;
            // The metadata's count of vector registers has the accumulation registers in it.
            m_needs[toNumber(kernel)] = {.registers = own->vgprCount,
                                         .scalarRegisters = own->sgprCount,
                                         .lds = own->groupSegmentSize,
                                         .privateBytes = own->privateSegmentSize,
                                         .spills = saturatingAdd(own->vgprSpillCount, own->sgprSpillCount),
                                         .waveSize = own->waveSize};
        }
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): what its kernels need stays unknown.
    }
}

}  // namespace lanescope
