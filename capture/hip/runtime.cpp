#include "capture/hip/runtime.h"

#include "capture/guest/lookup.h"
#include "capture/guest/process.h"
#include "capture/hip/devices.h"
#include "capture/hip/timing.h"
#include "capture/spool/guest.h"
#include "hip_functions.h"

namespace lanescope::hip {
namespace {

std::int64_t notSupported() {
    return kNotSupported;
}

/// A forked child that has made no call of its own yet. Should it only exit, it is not a process of the
/// capture.
constinit std::atomic<bool> isIdleChild = false;

/// Keeps the first address that is offered, and returns it.
void* adopt(Function function, void* address) {
    void* known = nullptr;
    if (!address || runtimeAddresses[toNumber(function)].compare_exchange_strong(known, address))
        return address;
    return known;
}

void* find(Function function) {
    if (void* known = runtimeAddresses[toNumber(function)]) return known;
    return adopt(function, findHiddenSymbol(kTable.symbolOf(toNumber(function))));
}

}  // namespace

void* findHiddenSymbol(const char* name) {
    return guest::findHiddenSymbol(name, {"libamdhip64", "libhiprtc", "libhsa-runtime64"});
}

std::optional<Function> functionWithSymbol(std::string_view symbol) {
    const std::optional<std::uint16_t> function = kTable.find(symbol);
    return function ? std::optional(static_cast<Function>(*function)) : std::nullopt;
}

bool prepare(std::uint16_t function) {
    if (isIdleChild && function == toNumber(Function::__hipUnregisterFatBinary)) return false;
    isIdleChild = false;
    guest::whenForked([] {
        isIdleChild = true;
        restartTimingInChild();
        forgetDevicesInChild();
    });
    startTiming();
    return true;
}

bool exists(Function function) {
    return find(function) != nullptr;
}

void* resolve(Function function) {
    void* address = find(function);
    return address ? address : reinterpret_cast<void*>(&notSupported);
}

void* wrapperFor(Function function, void* address) {
    const spool::ErrnoGuard errnoGuard;
    if (!find(function)) guest::pinLibraryOf(adopt(function, address));
    return find(function) == address ? kWrappers[toNumber(function)] : address;
}

}  // namespace lanescope::hip
