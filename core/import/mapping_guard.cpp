#include "core/import/mapping_guard.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstdint>
#include <mutex>

namespace lanescope::import {
namespace {

struct Slot {
    std::atomic<char*> begin = nullptr;
    std::atomic<char*> end = nullptr;
    std::atomic<bool> faulted = false;
};

/// Any more go unguarded. An import has a few open at a time.
constinit std::array<Slot, 64> slots;
constinit struct sigaction earlierAction{};

Slot* slotOf(const char* begin) {
    const auto found = std::ranges::find_if(slots, [&](const Slot& slot) { return slot.begin == begin; });
    return found == slots.end() ? nullptr : &*found;
}

void onBusError(int signal, siginfo_t* info, void*) {
    char* const address = static_cast<char*>(info->si_addr);
    for (Slot& slot : slots) {
        char* const begin = slot.begin;
        char* const end = slot.end;
        if (info->si_code <= 0 || !begin || address < begin || address >= end) continue;
        char* const page = address - (address - begin) % ::getpagesize();
        slot.faulted = true;
        if (::mmap(page, end - page, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED)
            return;
    }
    ::sigaction(signal, &earlierAction, nullptr);
    ::raise(signal);
}

}  // namespace

void guardMapping(std::span<char> mapping) {
    static std::once_flag installed;
    std::call_once(installed, [] {
        struct sigaction action{};
        action.sa_sigaction = onBusError;
        action.sa_flags = SA_SIGINFO;
        ::sigaction(SIGBUS, &action, &earlierAction);
    });
    for (Slot& slot : slots) {
        if (char* none = nullptr; !slot.begin.compare_exchange_strong(none, mapping.data())) continue;
        slot.faulted = false;
        slot.end = mapping.data() + mapping.size();
        return;
    }
}

void unguardMapping(std::span<char> mapping) {
    if (Slot* slot = slotOf(mapping.data())) {
        slot->end = nullptr;
        slot->begin = nullptr;
    }
}

bool hasFaulted(std::span<char> mapping) {
    const Slot* slot = slotOf(mapping.data());
    return slot && slot->faulted;
}

}  // namespace lanescope::import
