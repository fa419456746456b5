#include "capture/guest/dump_gate.h"

#include <pthread.h>
#include <unistd.h>

#include "capture/spool/guest.h"

namespace lanescope::guest {
namespace {

constinit std::mutex gateMutex;
constinit std::atomic<std::uint64_t> launchCount = 0;
constinit std::atomic<bool> hasEnded = false;
constinit std::atomic<std::uint32_t> callsInside = 0;
[[gnu::tls_model("initial-exec")]] constinit thread_local bool holdsGateShut = false;
/// Of the thread that holds the gate shut. Were it cancelled, the gate would stay so.
constinit int cancellation = 0;

}  // namespace

bool enterGate(Gate gate) {
    const spool::Settings& settings = spool::recording()->settings;
    if (!settings.dump || launchCount > settings.lastDumped || hasEnded) return false;
    // A callback of the program's can run inside a launch.
    if (holdsGateShut) return false;
    gateMutex.lock();
    holdsGateShut = gate == Gate::Launches;
    if (gate == Gate::TouchesMemory) {
        ++callsInside;
        gateMutex.unlock();
    } else {
        ::pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    }
    return true;
}

void leaveGate(Gate gate, std::uint32_t launches) {
    if (gate == Gate::TouchesMemory) {
        --callsInside;
    } else {
        launchCount += launches;
        holdsGateShut = false;
        const int before = cancellation;
        gateMutex.unlock();
        ::pthread_setcancelstate(before, nullptr);
    }
}

void reopenGateInChild() {
    // The threads that were in it do not exist here.
    new (&gateMutex) std::mutex;
    launchCount = 0;
    hasEnded = false;
    callsInside = 0;
}

void endDumping() {
    hasEnded = true;
}

bool hasDumpingEnded() {
    return hasEnded;
}

std::uint64_t launchesSoFar() {
    return launchCount;
}

bool waitForOtherCalls(Time limit) {
    for (const Time start = spool::now(); callsInside > 0; ::usleep(50)) {
        if (spool::now() - start > limit) return false;
    }
    return true;
}

}  // namespace lanescope::guest
