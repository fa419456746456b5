#include "capture/emulator/kernel_runner.h"

#include <fmt/core.h>

#include <string>

#include "capture/emulator/fault_report.h"
#include "capture/emulator/host_process.h"
#include "core/base/error.h"

namespace lanescope::emulator {
namespace {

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
            .cooperative = queue.type == HSA_QUEUE_TYPE_COOPERATIVE,
            .residentWaves = kComputeUnits * gpu.model->wavesPerComputeUnit};
}

}  // namespace

void KernelRunner::run(const hsa_kernel_dispatch_packet_t& packet, const hsa_queue_t& queue,
                       std::uint64_t index, const std::stop_token& stop) {
    const std::shared_ptr<const LoadedCode> code = m_loader.codeAt(packet.kernel_object);
    if (!code)
        throw Error(
            "A kernel was launched after its module had been unloaded; synchronise before unloading.");

    const auto interrupt = [this](std::uint32_t) {
        m_signals.deliverInterrupts();
        m_hostcalls.noteCall();
    };
    interpreter::HostHooks hooks{.interrupt = interrupt, .realTime = timestampNow};
    std::optional<interpreter::Fault> fault;
    try {
        const interpreter::Dispatch dispatch(m_memory.seenBy(code->gpu()),
                                             settingsOf(packet, queue, index, code->gpu()), std::move(hooks));
        fault = m_inOrder ? interpreter::runInOrder(dispatch, interpreter::Order::Forward, stop)
                          : m_scheduler.run(dispatch, stop);
    } catch (const Error& error) {
        throw Error(fmt::format("The emulated GPU could not start kernel {}. {}",
                                kernelName(*code, packet.kernel_object), error.what()));
    }
    if (fault) throw Error(reportFault(m_memory, *code, packet.kernel_object, *fault));
}

}  // namespace lanescope::emulator
