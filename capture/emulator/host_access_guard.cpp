#include "capture/emulator/host_access_guard.h"

#include <fmt/core.h>

#include <array>
#include <csignal>

#include "capture/emulator/host_process.h"
#include "capture/emulator/memory.h"

namespace lanescope::emulator {
namespace {

const Memory* guardedMemory = nullptr;
struct sigaction previousAction;

/// The faulting thread runs the program's code and holds no lock of ours, but it may be inside malloc.
void explain(std::uint64_t address) {
    const RegionPtr region = guardedMemory->find(address);
    const bool hidden = region && reinterpret_cast<std::uint64_t>(region->host) != region->address;
    if (!hidden) return;
    std::array<char, 256> text{};
    const auto written = fmt::format_to_n(
        text.data(), text.size(),
        "The host touched device memory at {:#x} (byte {} of {}); copy it with hipMemcpy, or "
        "allocate it with hipHostMalloc or hipMallocManaged.",
        address, address - region->address, region->label);
    say({text.data(), written.out});
}

void onFault(int number, siginfo_t* info, void* context) {
    if (info->si_code == SEGV_ACCERR && !isForkedChild())
        explain(reinterpret_cast<std::uint64_t>(info->si_addr));

    const bool hadHandler = previousAction.sa_handler != SIG_DFL && previousAction.sa_handler != SIG_IGN;
    if (!hadHandler || (previousAction.sa_flags & SA_RESETHAND) != 0) {
        // A real fault happens again on return; one sent by kill() has to be sent again.
        sigaction(number, &previousAction, nullptr);
        if (info->si_code <= 0) raise(number);
    } else if ((previousAction.sa_flags & SA_SIGINFO) != 0) {
        previousAction.sa_sigaction(number, info, context);
    } else {
        previousAction.sa_handler(number);
    }
}

}  // namespace

void explainHostAccessFaults(const Memory& memory) {
    guardedMemory = &memory;
    struct sigaction action{};
    action.sa_sigaction = onFault;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    sigaction(SIGSEGV, &action, &previousAction);
}

}  // namespace lanescope::emulator
