#include "capture/cuda/launches.h"

#include <cupti.h>

#include <algorithm>

#include "capture/cuda/data/data.h"
#include "capture/cuda/streams.h"
#include "capture/cuda/substitutes.h"
#include "capture/cuda/tickets.h"
#include "capture/guest/backtrace.h"
#include "capture/guest/dump.h"
#include "capture/guest/kernel_names.h"
#include "capture/spool/guest.h"

namespace lanescope::cuda {
namespace {

using spool::LaunchRecord;

/// The arguments in a launch's `extra` list of keys and values.
ByteView argumentBlock(void* const* extra) {
    const std::byte* block = nullptr;
    std::size_t size = 0;
    for (; extra && extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
        if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER) {
            block = static_cast<const std::byte*>(extra[1]);
        } else if (extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE) {
            size = guest::valueAt<std::size_t>(extra[1]);
        } else {
            break;
        }
    }
    return block ? ByteView(block, size) : ByteView();
}

/// Reads no more than the driver will. False if something is missing.
bool gatherArguments(const Kernel& kernel, const LaunchRequest& request, std::byte* into) {
    if (!kernel.hasLayout) return false;
    std::fill_n(into, kernel.argumentBytes, std::byte{0});
    if (!request.arguments) {
        const ByteView block = argumentBlock(request.extra);
        std::copy_n(block.data(), std::min<std::size_t>(block.size(), kernel.argumentBytes), into);
        return !block.empty() || kernel.slots.empty();
    }
    void* const* value = request.arguments;
    for (const Kernel::Slot& slot : kernel.slots) {
        if (!*value) return false;
        std::memcpy(into + slot.offset, *value++, slot.size);
    }
    return true;
}

void launch(const DriverCall& call, CUstream handle, const LaunchRequest& request, bool alone = true) {
    beginWork(call);
    const std::uint32_t stream = streamForWork(call, handle);
    const Kernel* kernel = stream != 0 ? kernelFor(call, request.function) : nullptr;
    if (!kernel) return;
    guest::Call& recorded = *call.recorded;
    const LaunchRecord record{.ticket = recorded.ticket(), .stream = stream, .stack = guest::currentStack()};
    recorded.announceKernel();
    std::byte* const body = spool::reserve(launchSizeOf(*kernel));
    if (!body) return;
    const ByteView arguments = writeLaunch(body, record, *kernel, request);
    const auto size = static_cast<std::size_t>(arguments.data() + arguments.size() - body);
    // The chunk may be handed over as soon as the dump stores something.
    const Bytes kept = recorded.holdsGate() ? Bytes(arguments.begin(), arguments.end()) : Bytes();
    spool::commit(record.kType, spool::timeAfterDefinitions(), size);
    if (!kernel->matchesDumpPattern || !guest::isChosenForDump(recorded)) return;
    if (!alone) return guest::skipDump(recorded, "it is one of several that start together");
    data::dumpBefore(recorded, kernel->id, request.function, call.stream(handle), kept);
}

void finish(const DriverCall& call) {
    if (call.recorded && call.recorded->holdsGate()) data::dumpAfter(*call.recorded, call.result());
    returnVariables();
}

// The per-thread version of each function has the same arguments.

void launchPlain(const DriverCall& call) {
    auto& it = call.argumentsToChange<cuLaunchKernel_params>();
    if (guest::hasSubstitutes()) substitute(call, it.f, it.sharedMemBytes, call.stream(it.hStream));
    launch(call, it.hStream, LaunchRequest::of(it.f, it, it.kernelParams, it.extra));
}

template <class Arguments>
LaunchRequest cooperativeRequest(CUfunction function, const Arguments& it) {
    LaunchRequest request = LaunchRequest::of(function, it, it.kernelParams, nullptr);
    request.cooperative = true;
    return request;
}

void launchCooperative(const DriverCall& call) {
    auto& it = call.argumentsToChange<cuLaunchCooperativeKernel_params>();
    if (guest::hasSubstitutes()) substitute(call, it.f, it.sharedMemBytes, call.stream(it.hStream));
    launch(call, it.hStream, cooperativeRequest(it.f, it));
}

void launchOnSeveralDevices(const DriverCall& call) {
    constexpr unsigned kMaxDevices = 1024;
    const auto& it = call.arguments<cuLaunchCooperativeKernelMultiDevice_params>();
    if (!it.launchParamsList || it.numDevices > kMaxDevices) return;
    for (const CUDA_LAUNCH_PARAMS& part : std::span(it.launchParamsList, it.numDevices))
        launch(call, part.hStream, cooperativeRequest(part.function, part), it.numDevices == 1);
}

void launchConfigured(const DriverCall& call) {
    auto& it = call.argumentsToChange<cuLaunchKernelEx_params>();
    if (!it.config) return;
    if (guest::hasSubstitutes())
        substitute(call, it.f, it.config->sharedMemBytes, call.stream(it.config->hStream));
    LaunchRequest request = LaunchRequest::of(it.f, *it.config, it.kernelParams, it.extra);
    for (unsigned i = 0; it.config->attrs && i < it.config->numAttrs; ++i)
        request.apply(it.config->attrs[i].id, it.config->attrs[i].value);
    launch(call, it.config->hStream, request);
}

}  // namespace

void LaunchRequest::apply(CUlaunchAttributeID attribute, const CUlaunchAttributeValue& value) {
    if (attribute == CU_LAUNCH_ATTRIBUTE_COOPERATIVE) cooperative = value.cooperative != 0;
    if (attribute == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
        cluster = {value.clusterDim.x, value.clusterDim.y, value.clusterDim.z};
}

std::size_t launchSizeOf(const Kernel& kernel) {
    return sizeof(LaunchRecord) + sizeof(Dim3) + kernel.argumentBytes;
}

ByteView writeLaunch(std::byte* into, LaunchRecord record, const Kernel& kernel,
                     const LaunchRequest& request) {
    record.kernel = kernel.id;
    record.grid = request.grid;
    record.block = request.block;
    record.dynamicLds = request.sharedBytes;
    if (request.cooperative) record.flags |= LaunchRecord::Cooperative;
    std::byte* next = into + sizeof record;
    if (const Dim3& cluster = request.cluster.x != 0 ? request.cluster : kernel.cluster; cluster.x != 0) {
        record.flags |= LaunchRecord::Clustered;
        std::memcpy(next, &cluster, sizeof cluster);
        next += sizeof cluster;
    }
    const bool hasArguments = gatherArguments(kernel, request, next);
    if (!hasArguments) record.flags |= LaunchRecord::NoArguments;
    std::memcpy(into, &record, sizeof record);
    return {next, hasArguments ? kernel.argumentBytes : 0};
}

void addLaunchHooks(DriverHooks& hooks) {
    addSubstituteHooks(hooks);
    const auto finishLaunch = spool::recording()->settings.dump || guest::hasSubstitutes() ? finish : nullptr;
    hooks.insert(
        hooks.end(),
        {{CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, launchPlain, finishLaunch},
         {CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz, launchPlain, finishLaunch},
         {CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx, launchConfigured, finishLaunch},
         {CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz, launchConfigured, finishLaunch},
         {CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel, launchCooperative, finishLaunch},
         {CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel_ptsz, launchCooperative, finishLaunch},
         {CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernelMultiDevice, launchOnSeveralDevices, finishLaunch},
         // These take their shape from earlier calls. Their activity records tell of them.
         {CUPTI_DRIVER_TRACE_CBID_cuLaunch, beginWork},
         {CUPTI_DRIVER_TRACE_CBID_cuLaunchGrid, beginWork},
         {CUPTI_DRIVER_TRACE_CBID_cuLaunchGridAsync, beginWork}});
}

}  // namespace lanescope::cuda
