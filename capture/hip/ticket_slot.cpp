#include "capture/hip/ticket_slot.h"

#include <link.h>
#include <sched.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <span>
#include <vector>

#include "hip_functions.h"

namespace lanescope::hip {

[[gnu::tls_model("initial-exec")]] constinit thread_local std::uint64_t* ticketSlot = nullptr;
constinit std::atomic<bool> ticketSlotFound = false;

#if defined(__x86_64__)
namespace {

constexpr std::uint64_t kTelltale = 0x7e11'7a1e'c0de'51d5;
constexpr std::size_t kProbeStackSize = 256U << 10;

/// As the platform's ABI defines it.
struct TlsIndex {
    unsigned long module = 0;
    unsigned long offset = 0;
};
extern "C" void* __tls_get_addr(TlsIndex* index);

struct TlsBlock {
    Handle code = nullptr;
    std::size_t module = 0;
    std::size_t size = 0;
};

constinit TlsIndex slotIndex;
/// Null outside the probe.
constinit thread_local std::uint64_t* probeFrameEnd = nullptr;

/// The thread-local storage of the library that holds `code`.
TlsBlock tlsBlockOf(Handle code) {
    TlsBlock result{code};
    ::dl_iterate_phdr(
        [](dl_phdr_info* object, std::size_t, void* data) {
            auto& block = *static_cast<TlsBlock*>(data);
            const std::span segments(object->dlpi_phdr, object->dlpi_phnum);
            const std::uint64_t address = addressOf(block.code) - object->dlpi_addr;
            if (std::ranges::none_of(segments, [&](const ElfW(Phdr) & segment) {
                    return segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_memsz;
                })) {
                return 0;
            }
            const auto tls = std::ranges::find(segments, ElfW(Word){PT_TLS}, &ElfW(Phdr)::p_type);
            if (tls != segments.end()) block = {block.code, object->dlpi_tls_modid, tls->p_memsz};
            return 1;
        },
        &result);
    return result;
}

/// The runtime calls it; or, should it call neither pointer, returns into it with the stack misaligned.
[[noreturn, gnu::force_align_arg_pointer]] void endProbe(int = 0) {
    for (;;) ::syscall(SYS_exit, 0);
}

/// The signal handlers that it sets are the task's own.
[[gnu::noinline]] int runProbeTask(void*) {
    struct sigaction action{};
    action.sa_handler = &endProbe;
    sigset_t faults;
    ::sigemptyset(&faults);
    for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT}) {
        ::sigaction(signal, &action, nullptr);
        ::sigaddset(&faults, signal);
    }
    ::pthread_sigmask(SIG_UNBLOCK, &faults, nullptr);

    probeFrameEnd = static_cast<std::uint64_t*>(__builtin_frame_address(0));
    real::hipPeekAtLastError();
    endProbe();
}

/// As in posix_spawn, the task shares this thread's memory and thread-local storage, and the thread waits.
/// It has no exit signal, so the program's SIGCHLD handler and wait() never learn of it.
void runProbe() {
    std::vector<std::byte> stack(kProbeStackSize);
    sigset_t all;
    sigset_t original;
    ::sigfillset(&all);
    ::pthread_sigmask(SIG_SETMASK, &all, &original);
    const pid_t task = ::clone(&runProbeTask, stack.data() + stack.size(), CLONE_VM | CLONE_VFORK, nullptr);
    if (task > 0) ::waitpid(task, nullptr, __WCLONE);
    probeFrameEnd = nullptr;
    ::pthread_sigmask(SIG_SETMASK, &original, nullptr);
}

}  // namespace

std::uint64_t* locateTicketSlot() {
    return static_cast<std::uint64_t*>(__tls_get_addr(&slotIndex));
}

bool probeTicketSlot() {
    TlsBlock block = tlsBlockOf(resolve(Function::hipPeekAtLastError));
    if (block.module == 0 || !exists(Function::hipPeekAtLastError)) return false;
    runProbe();

    TlsIndex start{block.module, 0};
    const std::span words(static_cast<std::uint64_t*>(__tls_get_addr(&start)),
                          block.size / sizeof(std::uint64_t));
    if (std::ranges::count(words, kTelltale) != 1) return false;
    const auto slot = std::ranges::find(words, kTelltale);
    *slot = 0;
    slotIndex = {block.module, static_cast<unsigned long>(slot - words.begin()) * sizeof(std::uint64_t)};
    ticketSlotFound = true;
    return true;
}

bool isProbing() {
    return probeFrameEnd != nullptr;
}

int answerProbe(void* data) {
    auto* const first = static_cast<std::uint64_t*>(data);
    const bool inFrame = data > __builtin_frame_address(0) && first < probeFrameEnd;
    if (!inFrame) return -1;
    std::fill(first + 1, probeFrameEnd, reinterpret_cast<std::uintptr_t>(&endProbe));
    *first = kTelltale;
    return 0;
}

#else

// ROCm exists for x86-64 alone. Anywhere else, the recorder falls back to events.

std::uint64_t* locateTicketSlot() {
    return nullptr;
}

bool probeTicketSlot() {
    return false;
}

bool isProbing() {
    return false;
}

int answerProbe(void*) {
    return -1;
}

#endif

}  // namespace lanescope::hip
