#include "capture/hip/streams.h"

#include <unistd.h>

#include <algorithm>
#include <map>

#include "capture/guest/graph_capture.h"
#include "capture/guest/process.h"
#include "capture/hip/devices.h"
#include "capture/hip/hooks.h"
#include "capture/spool/guest.h"
#include "hip_functions.h"

namespace lanescope::hip {
namespace {

struct Registry {
    /// By handle, and for the default streams also by device and thread.
    std::map<std::tuple<Handle, int, pid_t>, Stream*> used;
    /// The ordinals of the streams that the program made.
    std::map<Handle, std::uint32_t> ordinals;
    std::uint32_t lastOrdinal = 0;

    void forget(Handle handle) {
        ordinals.erase(handle);
        if (auto node = used.extract({handle, -1, 0})) {
            node.mapped()->retired = true;
            returnBacklog(node.mapped()->backlog);
        }
    }
};

[[gnu::tls_model("initial-exec")]] constinit thread_local guest::ThreadCache<Stream, 5> cache;
constinit std::atomic<int> capturesInProgress = 0;

/// What tells a stream from the others.
struct Identity {
    Identity(const Call& call, Handle given) : handle(given) {
        if (addressOf(given) <= kLegacyStream)
            handle =
                call.usesPerThreadStream() && !given ? reinterpret_cast<Handle>(kPerThreadStream) : nullptr;
        if (addressOf(handle) <= kPerThreadStream) device = currentDevice();
    }

    bool isPerThread() const { return addressOf(handle) == kPerThreadStream; }
    std::tuple<Handle, int, pid_t> key() const { return {handle, device, isPerThread() ? ::gettid() : 0}; }

    Handle handle;
    /// Negative for a stream that the program made, which has its own.
    int device = -1;
};

const Stream* find(const Identity& identity) {
    if (const Stream* stream = cache.find(identity.handle, identity.device)) return stream;
    const auto& used = guest::immortal<Registry>().used;
    const std::lock_guard lock(guest::registryMutex());
    const auto found = used.find(identity.key());
    if (found == used.end()) return nullptr;
    cache.remember(identity.handle, identity.device, found->second);
    return found->second;
}

const Stream* define(const Identity& identity) {
    const Handle handle = identity.handle;
    const int device = identity.device >= 0 ? identity.device : real::hipGetStreamDeviceId(handle);
    if (device < 0) return nullptr;
    describeDevices();
    spool::StreamRecord record{
        .name = identity.isPerThread() ? "default of thread " + std::to_string(::gettid()) : "",
        .handle = addressOf(handle),
        .device = device};

    auto& registry = guest::immortal<Registry>();
    const std::lock_guard lock(guest::registryMutex());
    Stream*& stream = registry.used[identity.key()];
    if (stream) return stream;
    record.id = guest::newStreamId();
    if (handle) {
        const auto made = registry.ordinals.find(handle);
        record.ordinal = made != registry.ordinals.end() ? made->second : ++registry.lastOrdinal;
    }
    spool::store(record);
    stream = new Stream{{handle, device}, record.id, takeBacklog(device)};
    return stream;
}

bool isBusy(const Stream& stream) {
    OwnCalls own;
    if (stream.isPerThread()) return stream.lastEvent && real::hipEventQuery(stream.lastEvent) == kNotReady;
    if (!stream.handle) own.useDevice(stream.device);
    return !stream.retired && real::hipStreamQuery(stream.handle) == kNotReady;
}

/// The default streams come last, because each query of one adds a barrier for every other stream that is
/// busy.
std::vector<const Stream*> streamsToWaitFor() {
    auto& registry = guest::immortal<Registry>();
    std::vector<const Stream*> streams;
    const std::lock_guard lock(guest::registryMutex());
    streams.reserve(registry.used.size());
    for (const auto& [key, stream] : registry.used) streams.push_back(stream);
    std::ranges::reverse(streams);
    return streams;
}

}  // namespace

const Stream* streamForWork(Call& call, Handle handle) {
    // A dump has to wait also for the streams that were used while recording was off.
    if ((!call.isRecorded() && !call.holdsGate()) || isCapturing(call, handle)) return nullptr;
    const Identity identity(call, handle);
    const Stream* stream = find(identity);
    if (!stream) stream = define(identity);
    if (!stream || !call.isRecorded()) return nullptr;
    call.useBacklog(stream->backlog);
    return stream;
}

const Stream* knownStream(const Call& call, Handle handle) {
    return find(Identity(call, handle));
}

bool isCapturing(const Call& call, Handle handle) {
    if (!isAnyStreamCapturing()) return false;
    const Identity identity(call, handle);
    if (!identity.handle) return false;
    const OwnCalls own;
    std::int32_t status = 0;
    return real::hipStreamIsCapturing(identity.handle, &status) == kSuccess && status != 0;
}

void noteWork(const Stream& stream) {
    if (!stream.isPerThread() || !spool::recording()->settings.dump) return;
    const OwnCalls own;
    Handle event = stream.lastEvent;
    if (!event && real::hipEventCreate(&event) != kSuccess) return;
    real::hipEventRecord(event, stream.handle);
    stream.lastEvent = event;
}

bool isAnyStreamCapturing() {
    return capturesInProgress.load(std::memory_order_acquire) > 0;
}

bool waitUntilIdle(Time limit) {
    constexpr Time kShortestPause = 20'000;
    constexpr Time kLongestPause = 2'000'000;
    const Time start = spool::now();
    for (const Stream* stream : streamsToWaitFor()) {
        while (isBusy(*stream)) {
            const Time waited = spool::now() - start;
            if (waited > limit) return false;
            ::usleep(static_cast<useconds_t>(std::clamp(waited / 8, kShortestPause, kLongestPause) / 1000));
        }
    }
    return true;
}

void flushIdleStreams() {
    for (const Stream* stream : streamsToWaitFor()) {
        if (stream->isPerThread() || stream->retired || !isRecordDue(stream->backlog)) continue;
        OwnCalls own;
        if (!stream->handle) own.useDevice(stream->device);
        if (real::hipStreamQuery(stream->handle) == kSuccess) real::hipStreamSynchronize(stream->handle);
    }
}

void CreateStream::after(Call&) const {
    auto& registry = guest::immortal<Registry>();
    const std::lock_guard lock(guest::registryMutex());
    // A reset destroys streams without naming them.
    registry.forget(valueAt<Handle>(stream));
    registry.ordinals[valueAt<Handle>(stream)] = ++registry.lastOrdinal;
}

void DestroyStream::before(Call&) const {
    // Beforehand, because another thread can be given the same handle before this call returns.
    auto& registry = guest::immortal<Registry>();
    const std::lock_guard lock(guest::registryMutex());
    registry.forget(stream);
}

void BeginCapture::before(Call&) {
    ++capturesInProgress;
    guest::offerCaptureQuery(Api::Hip, [](Handle stream) -> std::uint64_t {
        if (!stream || !isAnyStreamCapturing()) return 0;
        const OwnCalls own;
        std::int32_t status = 0;
        std::uint64_t id = 0;
        // ROCm 5 gives every capture the id 0.
        return real::hipStreamGetCaptureInfo(stream, &status, &id) == kSuccess && status != 0
                   ? std::max<std::uint64_t>(id, 1)
                   : 0;
    });
}

void BeginCapture::afterFailure(Call&) {
    --capturesInProgress;
}

void EndCapture::after(Call&) {
    int count = capturesInProgress;
    while (count > 0 && !capturesInProgress.compare_exchange_weak(count, count - 1)) {
    }
}

void EndCapture::afterFailure(Call& call) {
    const auto status = static_cast<std::int32_t>(call.result());
    if (status == kCaptureInvalidated || status == kCaptureUnjoined) after(call);
}

}  // namespace lanescope::hip
