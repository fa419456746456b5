#include "capture/guest/process.h"

#include <pthread.h>

#include <array>
#include <atomic>
#include <cstdlib>

#include "capture/guest/process_facts.h"
#include "capture/spool/guest.h"
#include "capture/spool/process_file.h"

namespace lanescope::guest {
namespace {

using Restart = void (*)();

constinit std::mutex mutex;
constinit std::atomic<std::uint32_t> lastKernelId = 0;
constinit std::atomic<std::uint32_t> lastStreamId = 0;
/// Far more than the recorder has. It takes no lock, so that it can be added to from anywhere.
constinit std::array<std::atomic<Restart>, 64> restarts{};

/// More than one if a signal handler forks too.
[[gnu::tls_model("initial-exec")]] constinit thread_local std::uint32_t forksUnderWay = 0;
/// A thread that forks has the real one already, and the fork handlers of others may make calls.
constinit std::mutex forkingThreadsMutex;

void beginFork() {
    if (++forksUnderWay > 1) return;
    mutex.lock();
    spool::beginFork();
}

void endForkInParent() {
    if (forksUnderWay == 1) {
        spool::endForkInParent();
        mutex.unlock();
    }
    --forksUnderWay;
}

void endForkInChild() {
    spool::endForkInChild();
    mutex.unlock();
    forksUnderWay = 0;
    for (const std::atomic<Restart>& slot : restarts) {
        if (const Restart restart = slot) restart();
    }
}

/// Handlers that are set earlier run nearer to the fork. Ours belong inside the program's, which may make
/// calls or wait for threads that do, and outside an allocator's, since our locks are held while allocating.
[[gnu::constructor]] void watchForks() {
    static constinit std::atomic<bool> isWatching = false;
    if (isWatching || isWatching.exchange(true)) return;
    void* volatile wakesTheAllocator = std::malloc(1);
    std::free(wakesTheAllocator);
    ::pthread_atfork(beginFork, endForkInParent, endForkInChild);
}

}  // namespace

std::mutex& registryMutex() {
    return forksUnderWay > 0 ? forkingThreadsMutex : mutex;
}

void warn(std::string sentence) {
    spool::store(spool::WarningRecord{std::move(sentence)});
}

std::uint32_t newKernelId() {
    noteProcessFacts();
    return ++lastKernelId;
}

std::uint32_t newStreamId() {
    return ++lastStreamId;
}

void whenForked(Restart restart) {
    // Another library's constructor can make calls before ours has run.
    watchForks();
    for (std::atomic<Restart>& slot : restarts) {
        Restart known = nullptr;
        if (slot.compare_exchange_strong(known, restart) || known == restart) return;
    }
}

}  // namespace lanescope::guest
