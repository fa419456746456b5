#include "capture/guest/call.h"

#include <utility>

#include "capture/guest/call_inline.h"

namespace lanescope::guest {
namespace {

/// No function has more than 8 out-values, nor one of more than 16 bytes.
constexpr std::size_t kMaxOutValueBytes = std::size_t{8} * 16;

}  // namespace

constinit std::atomic<Ticket> nextTicketBatch = kTicketTag + kTicketsPerBatch;
[[gnu::tls_model("initial-exec")]] constinit thread_local CallingThread callingThread;

bool Call::begin(const FunctionTable& table, std::uint16_t function, const void* arguments, Gate gate) {
    return beginInline(table, function, arguments, gate);
}

void Call::passGate(Gate gate) {
    if (gate != Gate::None && !holdsGate() && enterGate(gate)) m_heldGate = gate;
}

void Call::end() {
    endInline(*m_info);
}

void Call::storeCount() {
    // The exit says how many records of its work are due.
    if (m_announced) storeExit(*m_info);
    storeOneWord(spool::ExcludedCallsRecord{m_table->idOf(m_function), 1}, spool::timeAfterDefinitions());
}

void Call::storeExitWithValues(spool::CallExitRecord record, Time time) {
    std::byte* const body = spool::reserve(sizeof record + kMaxOutValueBytes);
    if (!body) return;
    std::size_t size = sizeof record;
    unsigned bit = 1;
    for (const ValueInfo& value : m_table->valuesOf(*m_info)) {
        if (value.source < Source::Pointee) continue;
        const auto* from = value.source == Source::Result
                               ? spool::bytesOf(m_result).data()
                               : spool::loadWord<const std::byte*>(m_arguments + value.offset);
        if (from) {
            giveAsWords(from + value.innerOffset, value.size, [&](std::uint64_t word) {
                spool::storeWord(body + std::exchange(size, size + 8), word);
            });
            record.outValues |= bit;
        }
        bit <<= 1;
    }
    spool::storeWord(body, record);
    // Any slot but its entry's would do.
    spool::threadWriter.commit(record.kType, time, size, spool::slotForShape(m_function + 17));
}

std::uint64_t Call::outermostSerial() {
    return callingThread.nextTicket;
}

OwnCalls::OwnCalls() : m_wasActive(callingThread.ownCalls), m_wasInside(callingThread.inside) {
    callingThread.ownCalls = callingThread.inside = true;
}

OwnCalls::~OwnCalls() {
    callingThread.ownCalls = m_wasActive;
    callingThread.inside = m_wasInside;
}

ProgramCallback::ProgramCallback()
    : m_call(std::exchange(callingThread.call, nullptr)),
      m_wasInside(std::exchange(callingThread.inside, false)),
      m_madeOwnCalls(std::exchange(callingThread.ownCalls, false)) {}

ProgramCallback::~ProgramCallback() {
    callingThread.call = m_call;
    callingThread.inside = m_wasInside;
    callingThread.ownCalls = m_madeOwnCalls;
}

}  // namespace lanescope::guest
