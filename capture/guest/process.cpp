#include "capture/guest/process.h"

#include <pthread.h>

#include <array>
#include <atomic>

#include "capture/guest/process_facts.h"
#include "capture/spool/guest.h"

namespace lanescope::guest {
namespace {

using Restart = void (*)();

constinit std::mutex mutex;
constinit std::atomic<std::uint32_t> lastKernelId = 0;
constinit std::atomic<std::uint32_t> lastStreamId = 0;
/// Far more than the recorder has. It takes no lock, so that it can be added to from anywhere.
constinit std::array<std::atomic<Restart>, 64> restarts{};

void startOverInChild() {
    mutex.unlock();
    for (const std::atomic<Restart>& slot : restarts) {
        if (const Restart restart = slot) restart();
    }
}

}  // namespace

std::mutex& registryMutex() {
    return mutex;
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
    // After the spool's own handlers, so that a fork takes the two locks in the order that we do.
    [[maybe_unused]] static const bool once =
        spool::recording() &&
        ::pthread_atfork([] { mutex.lock(); }, [] { mutex.unlock(); }, startOverInChild) == 0;
    for (std::atomic<Restart>& slot : restarts) {
        Restart known = nullptr;
        if (slot.compare_exchange_strong(known, restart) || known == restart) return;
    }
}

}  // namespace lanescope::guest
