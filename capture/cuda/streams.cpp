#include "capture/cuda/streams.h"

#include <unistd.h>

#include <deque>
#include <map>
#include <optional>
#include <utility>

#include "capture/cuda/cupti_library.h"
#include "capture/cuda/data/stream_capture.h"
#include "capture/cuda/driver.h"
#include "capture/guest/process.h"
#include "capture/guest/thread_cache.h"
#include "capture/spool/guest.h"

namespace lanescope::cuda {
namespace {

/// A handle as one context knows it: `device` holds that context's number.
struct StreamUse : guest::Cached {
    std::uint32_t id = 0;
};

struct Stream {
    std::uint32_t id = 0;
    /// Its place among the streams that the program made; 0 if it has none yet.
    std::uint32_t ordinal = 0;
    std::vector<StreamUse*> uses;
};

/// The device, and CUPTI's number for the stream.
using StreamKey = std::pair<std::uint32_t, std::uint32_t>;
constexpr std::uint32_t kGraphStreams = UINT32_MAX;
constexpr std::size_t kMaxDestroyed = 4096;

struct Registry {
    std::map<StreamKey, Stream> streams;
    /// The latest of them stay, since activity records may come after a stream's end.
    std::deque<StreamKey> destroyed;
    std::uint32_t lastOrdinal = 0;
};

[[gnu::tls_model("initial-exec")]] constinit thread_local guest::ThreadCache<StreamUse, 4> cache;

bool isLegacy(CUstream handle) {
    return !handle || handle == CU_STREAM_LEGACY;
}

std::optional<StreamKey> keyOf(CUcontext context, CUstream handle) {
    StreamKey key;
    const bool known = context && cupti.cuptiGetDeviceId(context, &key.first) == CUPTI_SUCCESS &&
                       cupti.cuptiGetStreamIdEx(context, handle, 0, &key.second) == CUPTI_SUCCESS;
    return known ? std::optional(key) : std::nullopt;
}

/// Call it with the registry's lock.
Stream& define(StreamKey key, CUstream handle, const std::string& name) {
    auto& registry = guest::immortal<Registry>();
    Stream& stream = registry.streams[key];
    if (stream.id != 0) return stream;
    if (stream.ordinal == 0 && (!isLegacy(handle) || !name.empty())) stream.ordinal = ++registry.lastOrdinal;
    stream.id = guest::newStreamId();
    spool::store(spool::StreamRecord{.id = stream.id,
                                     .ordinal = stream.ordinal,
                                     .name = name,
                                     .handle = isLegacy(handle) ? 0 : guest::addressOf(handle),
                                     .device = static_cast<std::int32_t>(key.first),
                                     .api = Api::Cuda});
    return stream;
}

const StreamUse* lookUp(const DriverCall& call, CUstream handle) {
    const OwnWork own;
    CUcontext context = call.data.context;
    // A stream that the program made may belong to another context.
    if (!isLegacy(handle) && handle != CU_STREAM_PER_THREAD) LANESCOPE_CU(cuStreamGetCtx)(handle, &context);
    const std::optional<StreamKey> key = keyOf(context, handle);
    if (!key) return nullptr;

    const std::lock_guard lock(guest::registryMutex());
    Stream& stream =
        define(*key, handle,
               handle == CU_STREAM_PER_THREAD ? "default of thread " + std::to_string(::gettid()) : "");
    const auto contextNumber = static_cast<int>(call.data.contextUid);
    for (const StreamUse* use : stream.uses) {
        if (use->handle == handle && use->device == contextNumber) return use;
    }
    return stream.uses.emplace_back(new StreamUse{{handle, contextNumber}, stream.id});
}

}  // namespace

std::uint32_t streamForWork(const DriverCall& call, CUstream handle) {
    handle = call.stream(handle);
    if (!call.recorded || (!isLegacy(handle) && data::isCapturing(handle))) return 0;
    const auto contextNumber = static_cast<int>(call.data.contextUid);
    const StreamUse* use = cache.find(handle, contextNumber);
    if (!use) {
        use = lookUp(call, handle);
        cache.remember(handle, contextNumber, use);
    }
    return use ? use->id : 0;
}

std::uint32_t findStream(std::uint32_t device, std::uint32_t cuptiStream) {
    const std::lock_guard lock(guest::registryMutex());
    const auto& streams = guest::immortal<Registry>().streams;
    const auto found = streams.find({device, cuptiStream});
    return found != streams.end() ? found->second.id : 0;
}

std::uint32_t graphStreamOf(std::uint32_t device) {
    const std::lock_guard lock(guest::registryMutex());
    return define({device, kGraphStreams}, nullptr, "graph branches").id;
}

void onStreamCreated(CUcontext context, CUstream handle) {
    const std::optional<StreamKey> key = keyOf(context, handle);
    if (!key) return;
    const std::lock_guard lock(guest::registryMutex());
    auto& registry = guest::immortal<Registry>();
    registry.streams[*key] = {.ordinal = ++registry.lastOrdinal};
}

void onStreamDestroyed(CUcontext context, CUstream handle) {
    const std::optional<StreamKey> key = keyOf(context, handle);
    const std::lock_guard lock(guest::registryMutex());
    auto& registry = guest::immortal<Registry>();
    const auto found = key ? registry.streams.find(*key) : registry.streams.end();
    if (found == registry.streams.end()) return;
    for (StreamUse* use : std::exchange(found->second.uses, {})) use->retired = true;
    registry.destroyed.push_back(found->first);
    if (registry.destroyed.size() <= kMaxDestroyed) return;
    registry.streams.erase(registry.destroyed.front());
    registry.destroyed.pop_front();
}

}  // namespace lanescope::cuda
