#pragma once

// One call of the program, from its entry to its exit, whether a wrapper (forward.h) or a pair of callbacks
// sees it:
//
//     if (!call.begin(table, function, arguments, gate)) return;
//     ...what the call is about to do, and then the runtime's function...
//     call.setResult(result);
//     ...what the call did...
//     call.end();
//
// Only a thread's outermost call is the program's: those inside it are a runtime's calls to itself, or the
// recorder's. The usual path is two reads of the clock and two records, with no lock and no system call. A
// call that is left out, and gives the device no work, is only counted. An API derives from Call for what it
// needs besides.

#include <cstdint>

#include "capture/guest/function_table.h"
#include "capture/guest/handle.h"
#include "capture/spool/records.h"

namespace lanescope::guest {

using spool::Ticket;

/// How a call has to take turns with dumping.
enum class Gate : std::uint8_t { None, TouchesMemory, Launches };

/// Our tickets have these top bits, which tells them from another tracer's correlation ids.
inline constexpr Ticket kTicketTag = Ticket{0x4c53} << 48;
/// Marks device work that is left out: the recorder's own, and what is launched while recording is off.
inline constexpr Ticket kOwnTicket = kTicketTag;
/// Set for a call with several kernels, whose records have to be told apart by name.
inline constexpr Ticket kTicketWantsNames = Ticket{1} << 47;

class Call;

/// Only this file's classes use it.
struct CallingThread {
    Call* call = nullptr;
    Ticket nextTicket = 0;
    /// The stored calls that are open.
    std::uint32_t depth = 0;
    bool inside = false;
    bool ownCalls = false;
};
[[gnu::tls_model("initial-exec")]] extern constinit thread_local CallingThread callingThread;

class Call {
public:
    /// False if the call is none of our business. Otherwise end() is due on this thread, and until then this
    /// object and `arguments` must stay where they are. An object can be begun again once it has ended.
    bool begin(const FunctionTable& table, std::uint16_t function, const void* arguments,
               Gate gate = Gate::None);
    /// For a call that turns out only later to touch memory or to launch. The first gate that is named holds.
    void passGate(Gate gate);
    /// forward() calls it between the hook and the runtime's function. A derived class may hide it.
    void enterRuntime() {}
    /// Takes what the function returned.
    void setResult(std::uint64_t result) {
        m_result = result;
        if (m_info->results == 0) return;
        m_status = m_info->statusOffset == FunctionInfo::kReturnsStatus
                       ? static_cast<std::int32_t>(result)
                       : valueAt<std::int32_t>(valueAt<Handle>(m_arguments + m_info->statusOffset));
    }
    void end();

    /// The program's call that this thread is in. Null also while the recorder makes calls of its own.
    static Call* current() { return callingThread.ownCalls ? nullptr : callingThread.call; }
    /// A number that stays the same for as long as this thread is in one call of the program's.
    static std::uint64_t outermostSerial();

    Api api() const { return m_table->api; }
    std::uint16_t function() const { return m_function; }
    const FunctionInfo& info() const { return *m_info; }
    /// False while recording is off. Such a call keeps track of state, and stores no launch or transfer.
    bool isRecorded() const { return m_ticket != kOwnTicket; }
    Ticket ticket() const { return m_ticket; }
    bool holdsGate() const { return m_heldGate != Gate::None; }

    // These three are for after setResult().
    bool succeeded() const { return m_status == 0; }
    std::int32_t status() const { return m_status; }
    std::uint64_t result() const { return m_result; }

    /// For a runtime that numbers its calls itself. It does nothing unless the call is recorded.
    void replaceTicket(Ticket ticket) {
        if (isRecorded()) m_ticket = ticket;
    }
    void wantKernelNames() { replaceTicket(m_ticket | kTicketWantsNames); }
    /// Say that a Launch or a Transfer record was stored.
    void announceKernel(std::uint32_t count = 1) {
        m_announced = true;
        m_kernels += count;
    }
    void announceTransfer() { m_announced = true; }
    bool hasAnnouncedWork() const { return m_announced; }
    /// None, once the call has failed.
    std::uint32_t kernels() const { return succeeded() ? m_kernels : 0; }
    /// Says that Activity records will come besides those of the kernels.
    void expectTransfer(std::uint32_t count = 1) { m_transfers += count; }
    std::uint32_t transfers() const { return m_transfers; }
    void markDisturbed() { m_flags |= spool::CallExitRecord::Disturbed; }

private:
    /// What the spool has, or is to have, of the call.
    enum class Stored : std::uint8_t { None, Count, Entry };

    void storeCount();
    void storeExit();
    void storeExitWithValues(spool::CallExitRecord record, Time time);

    const FunctionTable* m_table;
    const FunctionInfo* m_info;
    const std::byte* m_arguments;
    Ticket m_ticket;
    std::uint64_t m_result;
    std::int32_t m_status;
    std::uint32_t m_kernels;
    std::uint32_t m_transfers;
    std::uint16_t m_function;
    std::uint8_t m_flags;
    Gate m_heldGate;
    Stored m_stored;
    bool m_announced;
};

/// Encloses the recorder's own calls to a runtime, which are not recorded.
class OwnCalls {
public:
    OwnCalls();
    ~OwnCalls();
    OwnCalls(const OwnCalls&) = delete;
    OwnCalls& operator=(const OwnCalls&) = delete;

    static bool active() { return callingThread.ownCalls; }
    bool isOutermost() const { return !m_wasActive; }

private:
    bool m_wasActive;
    bool m_wasInside;
};

/// Encloses a callback of the program's that a runtime makes. The calls in it are the program's, and are
/// recorded inside any that the thread is in.
class ProgramCallback {
public:
    ProgramCallback();
    ~ProgramCallback();
    ProgramCallback(const ProgramCallback&) = delete;
    ProgramCallback& operator=(const ProgramCallback&) = delete;

private:
    Call* m_call;
    bool m_wasInside;
    bool m_madeOwnCalls;
};

/// Whether this thread is inside any call, the recorder's own included.
inline bool isInsideCall() {
    return callingThread.inside;
}

}  // namespace lanescope::guest
