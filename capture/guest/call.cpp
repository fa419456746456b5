#include "capture/guest/call.h"

#include <algorithm>
#include <utility>

#include "capture/guest/call_records.h"
#include "capture/guest/dump_gate.h"
#include "capture/guest/switch.h"

namespace lanescope::guest {
namespace {

/// No function has more than 8 out-values, nor one of more than 16 bytes.
constexpr std::size_t kMaxOutValueBytes = std::size_t{8} * 16;
constexpr std::size_t kMaxPointedValues = 12;
constexpr Ticket kTicketsPerBatch = 1U << 16;

constinit std::atomic<Ticket> nextTicketBatch = kTicketTag + kTicketsPerBatch;

Ticket takeTicket() {
    if (callingThread.nextTicket % kTicketsPerBatch == 0) [[unlikely]] {
        callingThread.nextTicket = nextTicketBatch.fetch_add(kTicketsPerBatch);
    }
    return callingThread.nextTicket++;
}

}  // namespace

[[gnu::tls_model("initial-exec")]] constinit thread_local CallingThread callingThread;

bool Call::begin(const FunctionTable& table, std::uint16_t function, const void* arguments, Gate gate) {
    if (callingThread.inside) return false;
    callingThread.inside = true;
    const Treatment treatment = table.treatmentOf(function);
    if (treatment == Treatment::PassThrough) {
        callingThread.inside = false;
        return false;
    }

    *this = {};
    m_table = &table;
    m_function = function;
    m_info = &table.functions[function];
    m_arguments = static_cast<const std::byte*>(arguments);
    m_ticket = takeTicket();
    callingThread.call = this;
    // Before the clock is read, so that launches are in the order in which --launches counts them.
    passGate(gate);
    if (!isRecording()) {
        m_ticket = kOwnTicket;
    } else if (treatment == Treatment::Count && gate == Gate::None) {
        m_stored = Stored::Count;
    } else if (treatment != Treatment::Undefined &&
               storeCallEntry<kMaxPointedValues>(table, function, m_arguments)) {
        m_stored = Stored::Entry;
        ++callingThread.depth;
    }
    return true;
}

void Call::passGate(Gate gate) {
    if (gate != Gate::None && !holdsGate() && enterGate(gate)) m_heldGate = gate;
}

void Call::end() {
    if (m_stored == Stored::Entry) {
        --callingThread.depth;
        storeExit();
    } else if (m_stored == Stored::Count) {
        storeCount();
    }
    if (holdsGate()) leaveGate(m_heldGate, kernels());
    callingThread.call = nullptr;
    callingThread.inside = false;
}

void Call::storeExit() {
    const Time time = spool::now();
    spool::CallExitRecord record = callExitRecord(*m_table, *m_info, m_status);
    record.flags |= m_flags;
    record.transfers = static_cast<std::uint16_t>(std::min(m_transfers, 0xffffU));
    if (m_info->hasOutValues && succeeded()) return storeExitWithValues(record, time);
    storeOneWord(record, time);
}

void Call::storeCount() {
    // The exit says how many records of its work are due.
    if (m_announced) storeExit();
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
