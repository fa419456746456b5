#include <algorithm>
#include <array>

#include "capture/guest/backtrace.h"
#include "capture/guest/kernel_names.h"
#include "capture/hip/dump.h"
#include "capture/hip/event_timer.h"
#include "capture/hip/launches.h"
#include "capture/hip/streams.h"
#include "capture/hip/substitutes.h"
#include "capture/hip/timing.h"
#include "capture/spool/guest.h"

namespace lanescope::hip {
namespace {

using spool::LaunchRecord;

/// The mark that leads a launch's `extra` list, and is followed by the address of the arguments.
constexpr std::uintptr_t kBufferPointer = 1;

constexpr std::int32_t kCooperativeAttribute = 2;
constexpr std::int64_t kMaxDevicesInOneLaunch = 1024;
constexpr std::size_t kMaxArgumentBytes = spool::kMaxRecordSize / 2;

struct ConfiguredCall {
    LaunchRequest request;
    Bytes arguments;
    ConfiguredCall* earlier = nullptr;
};

/// It owns a stack, which hipConfigureCall pushes and hipLaunchByPtr pops. It has no destructor, since exit
/// handlers launch kernels after those of the thread's variables have run.
constinit thread_local ConfiguredCall* configuredCall = nullptr;

const std::byte* argumentBlock(Handle extra) {
    const auto* list = static_cast<const Handle*>(extra);
    return list && addressOf(list[0]) == kBufferPointer ? static_cast<const std::byte*>(list[1]) : nullptr;
}

/// Reads exactly what the runtime will read. False if something is missing, and the launch will fail.
bool gatherArguments(const ArgumentLayout& layout, const LaunchRequest& request, std::byte* into) {
    const auto* pointers = static_cast<const Handle*>(request.arguments);
    const std::byte* block = pointers ? nullptr : argumentBlock(request.extra);
    std::fill_n(into, layout.size, std::byte{0});
    for (const ArgumentLayout::Slot& slot : layout.slots) {
        const Handle value = pointers ? *pointers++ : block ? block + slot.offset : nullptr;
        if (!value) return false;
        std::memcpy(into + slot.offset, value, slot.size);
    }
    return true;
}

template <class Size>
LaunchRequest fromConfig(Handle pointer, Handle function, Handle arguments, Handle extra,
                         std::uint32_t style) {
    // The size of an attribute differs by release, so only the first is read.
    struct Attribute {
        std::int32_t id;
        alignas(8) std::int32_t value;
    };
    const auto config = valueAt<LaunchConfig<Size>>(pointer);
    const auto first = valueAt<Attribute>(config.attributeCount > 0 ? config.attributes : nullptr);
    if (first.id == kCooperativeAttribute && first.value != 0) style |= kCooperative;
    return {function, config.grid, config.block, config.dynamicLds, config.stream, arguments, extra, style};
}

template <class Parameters>
LaunchRequest fromList(Handle list, std::int64_t index, std::uint32_t style) {
    const Parameters& it = static_cast<const Parameters*>(list)[index];
    return {it.function, it.grid, it.block, it.dynamicLds, it.stream, it.arguments, nullptr, style};
}

CopyDirection directionOf(std::int32_t kind) {
    switch (kind) {
    case kHostToHost: return CopyDirection::HostToHost;
    case kHostToDevice: return CopyDirection::HostToDevice;
    case kDeviceToHost: return CopyDirection::DeviceToHost;
    case kDeviceToDevice: return CopyDirection::DeviceToDevice;
    default: return CopyDirection::Unknown;
    }
}

Submission beginTransfer(Call& call, Handle handle, spool::TransferRecord record) {
    const Stream* stream = record.bytes != 0 ? streamForWork(call, handle) : nullptr;
    if (!stream) return {};
    record.ticket = call.ticket();
    record.stream = stream->id;
    if (record.bytes == kUnknownSize) record.bytes = 0;
    spool::store(record, spool::now());
    call.announceTransfer();
    return {stream, startEventTimer(*stream)};
}

void finishWork(Call& call, const Submission& submission, EventKind kind) {
    if (!submission.stream) return;
    const bool timed = stopEventTimer(submission.timer, *submission.stream, call.correlation(), kind);
    if (timed && kind != EventKind::Kernel) call.expectTransfer();
    noteWork(*submission.stream);
}

void cancelWork(const Submission& submission) {
    if (submission.stream) cancelEventTimer(submission.timer, *submission.stream);
}

/// Stores a record of this type: `head`, then `record` with what the request says, then the arguments.
void storeLaunch(spool::RecordType type, ByteView head, LaunchRecord record, const Kernel& kernel,
                 const LaunchRequest& request) {
    record.kernel = kernel.id;
    record.grid = request.grid;
    record.block = request.block;
    record.dynamicLds = static_cast<std::uint32_t>(request.dynamicLds);
    record.flags |= request.style & ~kByHandle;
    const std::size_t fixedSize = head.size() + sizeof record;
    bool hasArguments = kernel.layout && kernel.layout->size <= kMaxArgumentBytes;
    std::byte* const body = spool::reserve(fixedSize + (hasArguments ? kernel.layout->size : 0));
    if (!body) return;
    hasArguments = hasArguments && gatherArguments(*kernel.layout, request, body + fixedSize);
    if (!hasArguments) record.flags |= LaunchRecord::NoArguments;
    std::memcpy(std::ranges::copy(head, body).out, &record, sizeof record);
    spool::commit(type, spool::now(), fixedSize + (hasArguments ? kernel.layout->size : 0));
}

}  // namespace

std::optional<Bytes> argumentsOf(const Kernel& kernel, const LaunchRequest& request) {
    Bytes arguments(kernel.layout ? kernel.layout->size : 0);
    if (!kernel.layout || !gatherArguments(*kernel.layout, request, arguments.data())) return std::nullopt;
    return arguments;
}

void storeGraphKernel(const spool::GraphNodeRecord& node, const Kernel& kernel,
                      const LaunchRequest& request) {
    storeLaunch(node.kType, spool::bytesOf(node), {.flags = LaunchRecord::InGraph}, kernel, request);
}

LaunchRequest fromLaunchConfig(Handle config, Handle function, Handle arguments) {
    return fromConfig<std::uint64_t>(config, function, arguments, nullptr, 0);
}

LaunchRequest fromDriverLaunchConfig(Handle config, Handle function, Handle arguments, Handle extra) {
    return fromConfig<std::uint32_t>(config, function, arguments, extra, kByHandle);
}

void Launch::before(Call& call) {
    if (function && guest::hasSubstitutes()) replaced = substitute(call, request, *function);
    submission.stream = streamForWork(call, request.stream);
    if (!submission.stream) return;
    const Kernel& kernel =
        kernelFor(request.function, submission.stream->device, (request.style & kByHandle) != 0);
    storeLaunch(LaunchRecord::kType, {},
                {.ticket = call.ticket(), .stream = submission.stream->id, .stack = guest::currentStack()},
                kernel, request);
    call.announceKernel();

    if (isChosenForDump(call, kernel)) {
        const std::optional<Bytes> arguments = argumentsOf(kernel, request);
        if (undumpable || !arguments) {
            skipDump(call, undumpable ? undumpable : "its arguments are unknown");
        } else {
            dumpBefore(call, kernel, *submission.stream, *arguments);
        }
    }
    submission.timer = startEventTimer(*submission.stream);
}

void Launch::after(Call& call) const {
    finishWork(call, submission, EventKind::Kernel);
    dumpAfter(call);
    if (replaced) returnVariables(*replaced, request.stream);
}

void Launch::afterFailure(Call& call) const {
    cancelWork(submission);
    cancelDump(call);
}

void LaunchList::before(Call& call) {
    if (!list || count > kMaxDevicesInOneLaunch) return;
    call.wantKernelNames();
    for (std::int64_t i = 0; i < count; ++i) {
        launches.push_back({style & kByHandle ? fromList<HandleLaunchParameters>(list, i, style)
                                              : fromList<StubLaunchParameters>(list, i, style),
                            nullptr, count > 1 ? "it is one of several that start together" : nullptr});
        launches.back().before(call);
    }
}

void LaunchList::after(Call& call) const {
    for (const Launch& launch : launches) launch.after(call);
}

void LaunchList::afterFailure(Call& call) const {
    for (const Launch& launch : launches) launch.afterFailure(call);
}

void ConfigureCall::after(Call&) const {
    configuredCall = new ConfiguredCall{{nullptr, grid, block, dynamicLds, stream}, {}, configuredCall};
}

void SetUpArgument::after(Call&) const {
    if (!configuredCall || !value || size > kMaxArgumentBytes || offset > kMaxArgumentBytes) return;
    Bytes& arguments = configuredCall->arguments;
    arguments.resize(std::max(arguments.size(), offset + size));
    std::copy_n(static_cast<const std::byte*>(value), size, arguments.data() + offset);
}

void LaunchConfigured::before(Call& call) {
    if (!configuredCall) return;
    const std::unique_ptr<ConfiguredCall> popped(std::exchange(configuredCall, configuredCall->earlier));
    ConfiguredCall& configured = *popped;
    // The program may have set up less than the kernel takes.
    const Stream* stream = streamForWork(call, configured.request.stream);
    const ArgumentLayout* layout = stream ? kernelFor(function, stream->device, false).layout : nullptr;
    if (layout && configured.arguments.size() < layout->size) configured.arguments.resize(layout->size);

    const std::array<Handle, 2> extra{reinterpret_cast<Handle>(kBufferPointer), configured.arguments.data()};
    launch.request = configured.request;
    launch.request.function = function;
    launch.request.extra = extra.data();
    launch.function = &function;
    launch.before(call);
    launch.request.extra = nullptr;
}

void Copy::before(Call& call) {
    // Between pageable buffers, only the runtime knows whether the device takes part.
    if (kind == kHostToHost && timingSource() != TimingSource::Activity) return;
    submission = beginTransfer(call, stream,
                               {.bytes = bytes,
                                .destination = addressOf(destination),
                                .source = addressOf(source),
                                .kind = EventKind::Copy,
                                .direction = directionOf(kind)});
}

void Copy::after(Call& call) const {
    finishWork(call, submission, EventKind::Copy);
}

void Copy::afterFailure(Call&) const {
    cancelWork(submission);
}

void Fill::before(Call& call) {
    submission = beginTransfer(call, stream, {.bytes = bytes, .kind = EventKind::Fill});
}

void Fill::after(Call& call) const {
    finishWork(call, submission, EventKind::Fill);
}

void Fill::afterFailure(Call&) const {
    cancelWork(submission);
}

}  // namespace lanescope::hip
