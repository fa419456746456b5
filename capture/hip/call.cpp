#include "capture/hip/call.h"

#include <algorithm>

#include "capture/hip/timing.h"
#include "capture/spool/guest.h"
#include "hip_functions.h"

namespace lanescope::hip {

void Call::countSubmitted() {
    guest::Call::expectTransfer(m_unsortedActivities - std::min(m_unsortedActivities, kernels()));
    noteSubmitted(m_backlog, kernels() + transfers(), kernels() > 0);
}

void Call::advanceOrder() {
    if (!Correlation::isOfGraph(ticket())) return;
    ++m_order;
    // Unless another tracer's id is there.
    if (ticketSlot && Correlation(*ticketSlot).isOurs()) enterRuntime();
}

void Call::announceUnknownTransfer() {
    if (hasAnnouncedWork()) return;
    announceTransfer();
    spool::store(spool::TransferRecord{.ticket = ticket()}, spool::now());
    if (m_unstoredAlias != 0) addAlias(m_unstoredAlias);
}

void Call::expectTransfer() {
    if (!isRecorded()) return;
    announceUnknownTransfer();
    guest::Call::expectTransfer();
}

void Call::expectAnyActivity() {
    if (!isRecorded()) return;
    announceUnknownTransfer();
    ++m_unsortedActivities;
}

void Call::addAlias(std::uint64_t alias) {
    // Another tracer gives every call an id, and most calls give the device no work.
    if (hasAnnouncedWork()) {
        spool::store(spool::TicketAliasRecord{ticket(), alias}, spool::now());
    } else {
        m_unstoredAlias = alias;
    }
}

Correlation currentCorrelation() {
    if (OwnCalls::active()) return kOwnWork;
    const Call* call = Call::current();
    return call ? call->correlation() : Correlation(0);
}

OwnCalls::OwnCalls() {
    setRuntimeTicket(kOwnWork.id());
    if (m_scope.isOutermost()) m_hadError = real::hipPeekAtLastError() != kSuccess;
}

OwnCalls::~OwnCalls() {
    if (m_programDevice >= 0) real::hipSetDevice(m_programDevice);
    if (m_scope.isOutermost() && !m_hadError) real::hipGetLastError();
    setRuntimeTicket(m_outer.id());
}

void OwnCalls::useDevice(int device) {
    int current = 0;
    if (real::hipGetDevice(&current) != kSuccess || current == device) return;
    if (real::hipSetDevice(device) == kSuccess && m_programDevice < 0) m_programDevice = current;
}

}  // namespace lanescope::hip
