#include "capture/emulator/kernel_runner.h"

#include <fmt/core.h>

#include <string>

#include "capture/emulator/host_process.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/debuginfo/debug_info.h"
#include "core/debuginfo/names.h"

namespace lanescope::emulator {
namespace {

using interpreter::Fault;

interpreter::DispatchSettings settingsOf(const hsa_kernel_dispatch_packet_t& packet, const hsa_queue_t& queue,
                                         std::uint64_t index, const Agent& gpu) {
    return {.architecture = std::string(gpu.model->processor),
            .descriptorAddress = packet.kernel_object,
            .kernargAddress = reinterpret_cast<std::uint64_t>(packet.kernarg_address),
            .packetAddress = reinterpret_cast<std::uint64_t>(&packet),
            .queueAddress = reinterpret_cast<std::uint64_t>(&queue),
            .dispatchId = index,
            .grid = {packet.grid_size_x, packet.grid_size_y, packet.grid_size_z},
            .groupSize = {packet.workgroup_size_x, packet.workgroup_size_y, packet.workgroup_size_z},
            .ldsSize = packet.group_segment_size,
            .privateSize = packet.private_segment_size,
            .cooperative = queue.type == HSA_QUEUE_TYPE_COOPERATIVE};
}

std::string kernelName(const LoadedCode& code, std::uint64_t descriptor) {
    for (const auto& [name, symbol] : code.symbols()) {
        if (symbol.elf.kind != ElfSymbol::Kind::KernelDescriptor) continue;
        if (code.base() + symbol.elf.address != descriptor) continue;
        return printable(demangle(name.substr(0, name.rfind(".kd"))));
    }
    return fmt::format("at {:#x}", descriptor);
}

std::string position(Dim3 at) {
    return fmt::format("({}, {}, {})", at.x, at.y, at.z);
}

std::string sourceLine(const LoadedCode& code, const Fault& fault) {
    std::vector<std::uint64_t> returnAddresses;
    const DebugInfo debugInfo(code.elf());
    if (const auto location = debugInfo.blame(fault.pc - code.base(), returnAddresses)) {
        return printable(toText(*location));
    }
    if (debugInfo.sourceFiles().empty()) return "unknown; compile with -g to see it";
    return "unknown";
}

std::string report(const LoadedCode& code, std::uint64_t descriptor, const Fault& fault) {
    const std::string kernel = kernelName(code, descriptor);
    const bool isRuntimes = kernel.starts_with("__amd_rocclr_");
    return fmt::format(
        "The emulated GPU stopped kernel {}. {}\n"
        "  source       {}\n"
        "  instruction  {}\n"
        "  work-group   {}, wave {}, lane {}, work-item {}",
        kernel, fault.description,
        isRuntimes ? "a copy or fill made by the HIP runtime" : sourceLine(code, fault), fault.instruction,
        position(fault.group), fault.wave, fault.lane, position(fault.workItem));
}

}  // namespace

void KernelRunner::run(const hsa_kernel_dispatch_packet_t& packet, const hsa_queue_t& queue,
                       std::uint64_t index, const std::stop_token& stop) {
    const std::shared_ptr<const LoadedCode> code = m_loader.codeAt(packet.kernel_object);
    if (!code)
        throw Error(
            "A kernel was launched after its module had been unloaded; synchronise before unloading.");

    interpreter::HostHooks hooks{.interrupt = [this](std::uint32_t) { m_signals.deliverInterrupts(); },
                                 .realTime = timestampNow};
    std::optional<Fault> fault;
    try {
        const interpreter::Dispatch dispatch(m_memory.map(), settingsOf(packet, queue, index, code->gpu()),
                                             std::move(hooks));
        fault = m_scheduler.run(dispatch, stop);
    } catch (const Error& error) {
        throw Error(fmt::format("The emulated GPU could not start kernel {}. {}",
                                kernelName(*code, packet.kernel_object), error.what()));
    }
    if (fault) throw Error(report(*code, packet.kernel_object, *fault));
}

}  // namespace lanescope::emulator
