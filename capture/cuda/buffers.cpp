#include "capture/cuda/buffers.h"

#include <sys/mman.h>

#include <algorithm>
#include <list>

#include "capture/cuda/activity.h"
#include "capture/cuda/cupti_library.h"
#include "capture/guest/process.h"
#include "capture/spool/guest.h"

namespace lanescope::cuda {
namespace {

/// Room for about 2,400 kernels. Only the pages that are written take memory.
constexpr std::size_t kBufferSize = 512U << 10;
constexpr std::size_t kMaxLent = 1024;
constexpr std::size_t kMaxSpare = 8;

struct Buffer {
    std::uint8_t* memory = nullptr;
    CUpti_Activity* lastRead = nullptr;
};

struct Pool {
    /// Guards the two lists. The program's threads take it, so it is never held for long.
    std::mutex mutex;
    std::list<Buffer> lent;
    /// They are all zeros.
    std::vector<std::uint8_t*> spare;

    /// Taken before the other. While it is held, no buffer is read by anyone else or leaves `lent`.
    std::mutex reading;
    std::uint64_t recordsRead = 0;
};

void read(Pool& pool, Buffer& buffer, std::size_t size, bool onlyFinished) {
    CUpti_Activity* record = buffer.lastRead;
    while (cupti.cuptiActivityGetNextRecord(buffer.memory, size, &record) == CUPTI_SUCCESS &&
           (!onlyFinished || isFinished(*record))) {
        storeActivity(*record);
        buffer.lastRead = record;
        ++pool.recordsRead;
    }
}

void lend(std::uint8_t** memory, std::size_t* size, std::size_t* maxRecords) {
    // Without a buffer, CUPTI drops records and counts them.
    *memory = nullptr;
    *size = *maxRecords = 0;
    guest::carefully([&] {
        auto& pool = guest::immortal<Pool>();
        const std::lock_guard lock(pool.mutex);
        if (pool.lent.size() >= kMaxLent) return;
        if (pool.spare.empty()) {
            void* pages =
                ::mmap(nullptr, kBufferSize, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
            if (pages == MAP_FAILED) return;
            pool.spare.push_back(static_cast<std::uint8_t*>(pages));
        }
        *memory = pool.lent.emplace_back(pool.spare.back()).memory;
        *size = kBufferSize;
        pool.spare.pop_back();
    });
}

void countDrops(CUcontext context, std::uint32_t stream) {
    std::size_t dropped = 0;
    if (cupti.cuptiActivityGetNumDroppedRecords(context, stream, &dropped) == CUPTI_SUCCESS && dropped > 0)
        spool::store(spool::LossRecord{"dropped by CUPTI", dropped});
}

void takeBack(CUcontext context, std::uint32_t stream, std::uint8_t* memory, std::size_t, std::size_t used) {
    guest::carefully([&] {
        countDrops(context, stream);
        auto& pool = guest::immortal<Pool>();
        const std::lock_guard reading(pool.reading);
        std::unique_lock lock(pool.mutex);
        const auto buffer = std::ranges::find(pool.lent, memory, &Buffer::memory);
        if (buffer == pool.lent.end()) return;
        lock.unlock();
        read(pool, *buffer, used, false);
        std::memset(memory, 0, used);

        lock.lock();
        pool.lent.erase(buffer);
        if (pool.spare.size() < kMaxSpare) return pool.spare.push_back(memory);
        lock.unlock();
        ::munmap(memory, kBufferSize);
    });
}

/// Otherwise CUPTI clears each buffer itself, in the middle of a launch.
void promiseZeros(std::uint8_t promised) {
    std::size_t size = sizeof promised;
    cupti.cuptiActivitySetAttribute(CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER, &size, &promised);
}

}  // namespace

CUptiResult offerBuffers() {
    promiseZeros(1);
    return cupti.cuptiActivityRegisterCallbacks(lend, takeBack);
}

void withdrawBuffers() {
    promiseZeros(0);
}

bool hasLentBuffers() {
    auto& pool = guest::immortal<Pool>();
    const std::lock_guard lock(pool.mutex);
    return !pool.lent.empty();
}

std::uint64_t readLentBuffers() {
    auto& pool = guest::immortal<Pool>();
    const std::lock_guard reading(pool.reading);
    std::vector<Buffer*> buffers;
    {
        const std::lock_guard lock(pool.mutex);
        for (Buffer& buffer : pool.lent) buffers.push_back(&buffer);
    }
    for (Buffer* buffer : buffers) read(pool, *buffer, kBufferSize, true);
    return pool.recordsRead;
}

}  // namespace lanescope::cuda
