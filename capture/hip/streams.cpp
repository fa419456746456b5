#include "capture/hip/streams.h"

#include <unistd.h>

#include <algorithm>
#include <map>

#include "capture/guest/process.h"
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
};

[[gnu::tls_model("initial-exec")]] constinit thread_local guest::ThreadCache<Stream, 5> cache;
constinit std::atomic<int> capturesInProgress = 0;

std::string deviceName(int device) {
    const OwnCalls own;
    char name[256] = {};
    real::hipDeviceGetName(name, sizeof name - 1, device);
    return name;
}

/// `device` is negative for a stream that the program made, which has its own.
const Stream* findOrDefine(Handle handle, int device) {
    const bool perThread = addressOf(handle) == kPerThreadStream;
    const std::tuple key(handle, device, perThread ? ::gettid() : 0);
    auto& registry = guest::immortal<Registry>();
    {
        const std::lock_guard lock(guest::registryMutex());
        if (const auto found = registry.used.find(key); found != registry.used.end()) return found->second;
    }
    if (device < 0) device = real::hipGetStreamDeviceId(handle);
    if (device < 0) return nullptr;
    spool::StreamRecord record{.name = perThread ? "default of thread " + std::to_string(::gettid()) : "",
                               .handle = addressOf(handle),
                               .device = device,
                               .deviceName = deviceName(device)};

    const std::lock_guard lock(guest::registryMutex());
    Stream*& stream = registry.used[key];
    if (stream) return stream;
    record.id = guest::newStreamId();
    if (handle) {
        const auto made = registry.ordinals.find(handle);
        record.ordinal = made != registry.ordinals.end() ? made->second : ++registry.lastOrdinal;
    }
    spool::store(record);
    stream = new Stream{{handle, device}, record.id};
    return stream;
}

bool isCapturing(Handle handle) {
    if (!handle || !isAnyStreamCapturing()) return false;
    const OwnCalls own;
    std::int32_t status = 0;
    return real::hipStreamIsCapturing(handle, &status) == kSuccess && status != 0;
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

int currentDevice() {
    return std::max(real::hipGetStreamDeviceId(nullptr), 0);
}

const Stream* streamForWork(const Call& call, Handle handle) {
    if (addressOf(handle) <= kLegacyStream) {
        handle = call.usesPerThreadStream() && !handle ? reinterpret_cast<Handle>(kPerThreadStream) : nullptr;
    }
    const int device = addressOf(handle) <= kPerThreadStream ? currentDevice() : -1;
    if (isCapturing(handle)) return nullptr;
    const Stream* stream = cache.find(handle, device);
    if (!stream) {
        stream = findOrDefine(handle, device);
        cache.remember(handle, device, stream);
    }
    return stream;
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

void CreateStream::after(Call&) const {
    auto& registry = guest::immortal<Registry>();
    const std::lock_guard lock(guest::registryMutex());
    registry.ordinals[valueAt<Handle>(stream)] = ++registry.lastOrdinal;
}

void DestroyStream::before(Call&) const {
    // Beforehand, because another thread can be given the same handle before this call returns.
    auto& registry = guest::immortal<Registry>();
    const std::lock_guard lock(guest::registryMutex());
    registry.ordinals.erase(stream);
    if (auto node = registry.used.extract({stream, -1, 0})) node.mapped()->retired = true;
}

void BeginCapture::before(Call&) {
    ++capturesInProgress;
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
