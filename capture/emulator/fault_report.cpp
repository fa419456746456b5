#include "capture/emulator/fault_report.h"

#include <fmt/core.h>

#include <vector>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/debuginfo/debug_info.h"
#include "core/debuginfo/names.h"

namespace lanescope::emulator {
namespace {

using interpreter::Fault;

std::string position(Dim3 at) {
    return fmt::format("({}, {}, {})", at.x, at.y, at.z);
}

std::string sourceLine(const LoadedCode& code, const Fault& fault) {
    std::vector<std::uint64_t> returnAddresses = fault.callStack;
    for (std::uint64_t& address : returnAddresses) address -= code.base();
    try {
        const DebugInfo debugInfo(code.elf());
        if (const auto location = debugInfo.blame(fault.pc - code.base(), returnAddresses)) {
            return printable(toText(*location));
        }
        return debugInfo.sourceFiles().empty() ? "unknown; compile with -g to see it" : "unknown";
    } catch (const Error&) {
        return "unknown; the code object's symbols are damaged";
    }
}

/// What the runtime knows about an address that the kernel could not reach. Empty if nothing.
std::string causeOfWildAddress(const Memory& memory, const Agent& gpu, std::uint64_t address) {
    if (address >> 32 == kPoison) return "The pointer was read from memory that was never written.";
    if (memory.seenBy(gpu).find(address)) return {};
    if (const RegionPtr region = memory.find(address); region && Backing::of(*region)) {
        if (Backing::of(*region)->kind == Backing::Kind::Alias) {
            return "The memory is mapped, but this GPU has no access to it; call hipMemSetAccess first.";
        }
        return "The memory belongs to another GPU; call hipDeviceEnablePeerAccess first.";
    }
    if (memory.wasFreed(address)) return "An allocation that has been freed was at this address.";
    if (memory.isPageable(address)) {
        return "This is ordinary host memory; copy it to the device, or use hipHostMalloc or "
               "hipMallocManaged.";
    }
    return {};
}

}  // namespace

std::string kernelName(const LoadedCode& code, std::uint64_t descriptor) {
    for (const auto& [name, symbol] : code.symbols()) {
        if (symbol.elf.kind != ElfSymbol::Kind::KernelDescriptor) continue;
        if (code.base() + symbol.elf.address != descriptor) continue;
        return printable(demangle(name.substr(0, name.rfind(".kd"))));
    }
    return fmt::format("at {:#x}", descriptor);
}

std::string reportFault(const Memory& memory, const LoadedCode& code, std::uint64_t descriptor,
                        const Fault& fault) {
    const std::string kernel = kernelName(code, descriptor);
    const bool isRuntimes = kernel.starts_with("__amd_rocclr_");
    std::string report = fmt::format(
        "The emulated GPU stopped kernel {}. {}\n"
        "  source       {}\n"
        "  instruction  {}\n"
        "  work-group   {}, wave {}, lane {}, work-item {}",
        kernel, fault.description,
        isRuntimes ? "a copy or fill made by the HIP runtime" : sourceLine(code, fault), fault.instruction,
        position(fault.group), fault.wave, fault.lane, position(fault.workItem));
    if (fault.kind == interpreter::FaultKind::WildAddress && fault.address) {
        const std::string cause = causeOfWildAddress(memory, code.gpu(), *fault.address);
        if (!cause.empty()) report += "\n  cause        " + cause;
    }
    return report;
}

}  // namespace lanescope::emulator
