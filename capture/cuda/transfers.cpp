// The driver has a hundred functions that copy or fill, which differ in little but the names of their fields.

#include "capture/cuda/transfers.h"

#include <cupti.h>

#include "capture/cuda/streams.h"
#include "capture/cuda/tickets.h"
#include "capture/spool/guest.h"

namespace lanescope::cuda {
namespace {

struct Amount {
    /// 0 if unknown.
    std::uint64_t bytes = 0;
    /// How many activity records will come.
    std::uint32_t pieces = 0;
};

Amount single(std::uint64_t bytes) {
    return {bytes, bytes != 0 ? 1U : 0U};
}

template <class Arguments>
Amount amountOf(const Arguments& it, std::uint64_t elementBytes) {
    if constexpr (requires { it.ByteCount; }) {
        return single(it.ByteCount);
    } else if constexpr (requires { it.N; }) {
        return single(it.N * elementBytes);
    } else if constexpr (requires { it.Width; }) {
        return single(std::uint64_t{it.Width} * it.Height * elementBytes);
    } else if constexpr (requires { it.pCopy->Depth; }) {
        return it.pCopy ? single(it.pCopy->WidthInBytes * it.pCopy->Height * it.pCopy->Depth) : Amount();
    } else if constexpr (requires { it.pCopy->Height; }) {
        return it.pCopy ? single(it.pCopy->WidthInBytes * it.pCopy->Height) : Amount();
    } else if constexpr (requires { it.numOps; }) {
        return {0, static_cast<std::uint32_t>(it.numOps)};
    } else if constexpr (requires { it.count; }) {
        return {0, static_cast<std::uint32_t>(it.count)};
    } else {
        return {0, 1};
    }
}

/// Where the names tell. Otherwise the activity record will.
template <class Arguments>
CopyDirection directionOf(const Arguments& it) {
    if (requires { it.srcHost; }) return CopyDirection::HostToDevice;
    if (requires { it.dstHost; }) return CopyDirection::DeviceToHost;
    return CopyDirection::Unknown;
}

template <class Arguments>
CUstream streamOf(const Arguments& it) {
    if constexpr (requires { it.hStream; }) return it.hStream;
    return nullptr;
}

void transfer(const DriverCall& call, CUstream handle, EventKind kind, CopyDirection direction,
              Amount amount) {
    beginWork(call);
    const std::uint32_t stream = amount.pieces != 0 ? streamForWork(call, handle) : 0;
    if (stream == 0) return;
    call.recorded->expectTransfer(amount.pieces);
    // The runtime splits some copies into several.
    if (call.recorded->hasAnnouncedWork()) return;
    call.recorded->announceTransfer();
    spool::store(spool::TransferRecord{.ticket = call.recorded->ticket(),
                                       .bytes = amount.bytes,
                                       .stream = stream,
                                       .kind = kind,
                                       .direction = direction},
                 spool::timeAfterDefinitions());
}

template <class Arguments, EventKind Kind, unsigned ElementBytes>
void onTransfer(const DriverCall& call) {
    const auto& it = call.arguments<Arguments>();
    transfer(call, streamOf(it), Kind, directionOf(it), amountOf(it, ElementBytes));
}

}  // namespace

void addTransferHooks(DriverHooks& hooks) {
    static constexpr DriverHook kHooks[] = {
#define COPY(symbol) {CUPTI_DRIVER_TRACE_CBID_##symbol, onTransfer<symbol##_params, EventKind::Copy, 1>},
#define FILL(symbol, bytes) \
    {CUPTI_DRIVER_TRACE_CBID_##symbol, onTransfer<symbol##_params, EventKind::Fill, bytes>},
#include "cuda_transfers.inc"
#undef COPY
#undef FILL
    };
    hooks.insert(hooks.end(), std::begin(kHooks), std::end(kHooks));
}

}  // namespace lanescope::cuda
