#pragma once

// One call of the program, from the wrapper's entry to its exit.
//
// Only a thread's outermost call is the program's: those inside it are the runtime's calls to itself, or the
// recorder's. The usual path is two reads of the clock and two records, with no lock and no system call.
// What a function means beyond its arguments is the business of its hook (hooks.h).

#include <cstdint>
#include <type_traits>

#include "capture/hip/abi.h"
#include "capture/hip/function_info.h"
#include "capture/spool/records.h"

namespace lanescope::hip {

class Call;
using spool::Ticket;

/// How a call has to take turns with dumping.
enum class Gate : std::uint8_t { None, TouchesMemory, Launches };

/// Refers to a hook of any type, which has some of before(), after() on success, and afterFailure().
class Hook {
public:
    template <class T>
        requires(!std::is_same_v<std::remove_cvref_t<T>, Hook>)
    explicit Hook(T&& hook) : m_hook(&hook), m_before(&runBefore<T>), m_after(&runAfter<T>) {
        if constexpr (requires { T::kGate; }) m_gate = T::kGate;
    }

    const Hook* get() const { return this; }

private:
    friend class Call;
    using Step = void (*)(void* hook, Call& call);

    template <class T>
    static void runBefore(void* hook, Call& call);
    template <class T>
    static void runAfter(void* hook, Call& call);

    void* m_hook;
    Step m_before;
    Step m_after;
    Gate m_gate = Gate::None;
};

/// Our tickets have these top bits, which tells them from another tracer's correlation ids.
inline constexpr Ticket kTicketTag = Ticket{0x4c53} << 48;
/// Marks the recorder's own device work.
inline constexpr Ticket kOwnTicket = kTicketTag;
/// Set for a call with several kernels, whose records have to be told apart by name.
inline constexpr Ticket kTicketWantsNames = Ticket{1} << 47;

constexpr bool isTicket(std::uint64_t id) {
    return id >> 48 == kTicketTag >> 48;
}

class Call {
public:
    /// False if the call is not to be recorded. `arguments` and `hook` must last until end().
    bool begin(Function function, const std::byte* arguments, const Hook* hook);
    void end(std::uint64_t result);

    /// The program's call that this thread is in. Null also while the recorder makes calls of its own.
    static Call* current();
    /// A number that stays the same for as long as this thread is in one call of the program's.
    static std::uint64_t outermostSerial();

    bool succeeded() const { return m_info->results == 0 || static_cast<std::int32_t>(m_result) == kSuccess; }
    std::uint64_t result() const { return m_result; }
    bool usesPerThreadStream() const { return m_info->perThreadStream; }
    Ticket ticket() const { return m_ticket; }
    bool holdsGate() const { return m_gated; }

    void wantKernelNames();
    /// Says that a Launch or a Transfer record was stored.
    void announceKernel();
    void announceTransfer() { m_announced = true; }
    std::uint32_t kernels() const { return m_kernels; }
    /// Says that an Activity record will come, of a transfer, or of something that may be one of the kernels.
    void expectTransfer();
    void expectAnyActivity();
    /// Says that the runtime will quote `alias` in place of the ticket.
    void addAlias(std::uint64_t alias);
    void markDisturbed() { m_flags |= spool::CallExitRecord::Disturbed; }

private:
    void storeEntry(Function function);
    void storeExit();
    void run(Hook::Step step);
    void announceUnknownTransfer();

    const FunctionInfo* m_info = nullptr;
    const std::byte* m_arguments = nullptr;
    const Hook* m_hook = nullptr;
    Ticket m_ticket = 0;
    std::uint64_t m_result = 0;
    std::uint64_t m_unstoredAlias = 0;
    std::uint32_t m_kernels = 0;
    std::uint32_t m_transfers = 0;
    std::uint32_t m_unsortedActivities = 0;
    std::uint8_t m_flags = 0;
    bool m_stored = false;
    bool m_announced = false;
    bool m_gated = false;
};

/// Encloses the recorder's own calls to the runtime. Neither they nor their device work are recorded, and
/// they leave no error behind for hipGetLastError. They can erase one, as any call does before ROCm 7, so
/// make them only before the program's call or after it has succeeded.
class OwnCalls {
public:
    OwnCalls();
    ~OwnCalls();
    OwnCalls(const OwnCalls&) = delete;
    OwnCalls& operator=(const OwnCalls&) = delete;

    static bool active();
    /// Makes `device` the current one until the end of the scope.
    void useDevice(int device);

private:
    bool m_wasActive;
    bool m_wasInside;
    bool m_hadError = false;
    int m_programDevice = -1;
};

/// Whether this thread is inside any wrapper.
bool isInsideCall();

/// The ticket that device work made by this thread at this moment should carry; 0 if none.
Ticket currentTicket();

template <class T>
void Hook::runBefore(void* hook, Call& call) {
    if constexpr (requires(T& it) { it.before(call); }) static_cast<T*>(hook)->before(call);
}

template <class T>
void Hook::runAfter(void* hook, Call& call) {
    if constexpr (requires(T& it) { it.after(call); }) {
        if (call.succeeded()) static_cast<T*>(hook)->after(call);
    }
    if constexpr (requires(T& it) { it.afterFailure(call); }) {
        if (!call.succeeded()) static_cast<T*>(hook)->afterFailure(call);
    }
}

}  // namespace lanescope::hip
