#pragma once

// What a HIP call adds to any other: its ticket goes to the runtime, and the records that are due are
// counted.

#include "capture/guest/call.h"
#include "capture/hip/abi.h"
#include "capture/hip/correlation.h"
#include "capture/hip/ticket_slot.h"

namespace lanescope::hip {

using guest::Gate;
using guest::Ticket;

class Call : public guest::Call {
public:
    void enterRuntime() const { setRuntimeTicket(correlation().id()); }
    void leaveRuntime() {
        setRuntimeTicket(0);
        if (hasAnnouncedWork()) countSubmitted();
    }

    /// The program's HIP call that this thread is in. Null also while the recorder makes calls of its own.
    static Call* current() {
        guest::Call* call = guest::Call::current();
        return call && call->api() == Api::Hip ? static_cast<Call*>(call) : nullptr;
    }

    bool usesPerThreadStream() const { return info().perThreadStream; }

    Correlation correlation() const {
        return isRecorded() ? Correlation(ticket(), m_backlog, m_order) : kUnrecordedWork;
    }
    /// Says which stream's count its records belong to. A call with work for several streams shares one.
    void useBacklog(Backlog backlog) { m_backlog = hasAnnouncedWork() ? Backlog::Shared : backlog; }
    /// In a graph launch, gives the command that the runtime is about to make a later place than the others.
    void advanceOrder();

    // These three do nothing while recording is off.

    /// Says that an Activity record will come, of a transfer, or of something that may be one of the kernels.
    void expectTransfer();
    void expectAnyActivity();
    /// Says that the runtime will quote `alias` in place of the ticket.
    void addAlias(std::uint64_t alias);

private:
    void announceUnknownTransfer();
    void countSubmitted();

    std::uint64_t m_unstoredAlias = 0;
    std::uint32_t m_unsortedActivities = 0;
    std::uint32_t m_order = 0;
    Backlog m_backlog = Backlog::Shared;
};

/// What device work made by this thread at this moment should quote; 0 outside all calls.
Correlation currentCorrelation();

/// Encloses the recorder's own calls to the runtime. Neither they nor their device work are recorded, and
/// they leave no error behind for hipGetLastError. They can erase one, as any call does before ROCm 7, so
/// make them only before the program's call or after it has succeeded.
class OwnCalls {
public:
    OwnCalls();
    ~OwnCalls();
    OwnCalls(const OwnCalls&) = delete;
    OwnCalls& operator=(const OwnCalls&) = delete;

    static bool active() { return guest::OwnCalls::active(); }
    /// Makes `device` the current one until the end of the scope.
    void useDevice(int device);

private:
    Correlation m_outer = currentCorrelation();
    guest::OwnCalls m_scope;
    bool m_hadError = false;
    int m_programDevice = -1;
};

}  // namespace lanescope::hip
