#include "capture/guest/call.h"

#include <algorithm>
#include <utility>

#include "capture/guest/dump_gate.h"
#include "capture/guest/pointed_values.h"
#include "capture/guest/switch.h"
#include "capture/spool/guest.h"

namespace lanescope::guest {
namespace {

constexpr Ticket kTicketsPerBatch = 1U << 16;
/// No function has more than 8 out-values, nor one of more than 16 bytes.
constexpr std::size_t kMaxOutValueBytes = std::size_t{8} * 16;

struct ThreadState {
    Call* call = nullptr;
    Ticket nextTicket = 0;
    /// The stored calls that are open.
    std::uint32_t depth = 0;
    bool inside = false;
    bool ownCalls = false;
};

[[gnu::tls_model("initial-exec")]] constinit thread_local ThreadState thread;
constinit std::atomic<Ticket> nextTicketBatch = kTicketTag + kTicketsPerBatch;

Ticket takeTicket() {
    if (thread.nextTicket % kTicketsPerBatch == 0)
        thread.nextTicket = nextTicketBatch.fetch_add(kTicketsPerBatch);
    return thread.nextTicket++;
}

/// For a few words, this is quicker than the call to memcpy that the empty statement keeps it from becoming.
[[gnu::always_inline]] inline void copyFewBytes(std::byte* to, const std::byte* from, std::size_t size) {
    std::size_t done = 0;
    for (; done + 8 <= size; done += 8) {
        std::memcpy(to + done, from + done, 8);
        asm("");
    }
    if (size - done == 4) {
        spool::storeWord(to + done, std::uint64_t{spool::loadWord<std::uint32_t>(from + done)});
    } else if (done != size) {
        std::memcpy(to + done, from + done, size - done);
    }
}

}  // namespace

[[gnu::always_inline]] inline void Call::storeEntry() {
    const PointedValues pointed(m_info->hasText ? m_table->valuesOf(*m_info) : std::span<const ValueInfo>(),
                                m_arguments);
    const spool::CallEntryRecord record{m_table->idOf(m_function), thread.depth};
    const std::size_t size = sizeof record + m_info->argumentBytes + pointed.storedSize();
    std::byte* const body = spool::reserve(size);
    if (!body) return;
    spool::storeWord(body, record.function | std::uint64_t{record.depth} << 32);
    copyFewBytes(body + sizeof record, m_arguments, m_info->argumentBytes);
    pointed.storeAt(body + sizeof record + m_info->argumentBytes);
    spool::threadWriter.commit(record.kType, spool::now(), size, spool::slotForShape(m_function));
    m_stored = Stored::Entry;
    ++thread.depth;
}

bool Call::begin(const FunctionTable& table, std::uint16_t function, const void* arguments, Gate gate) {
    if (thread.inside) return false;
    thread.inside = true;
    const Treatment treatment = table.treatmentOf(function);
    if (treatment == Treatment::PassThrough) {
        thread.inside = false;
        return false;
    }

    *this = {};
    m_table = &table;
    m_function = function;
    m_info = &table.functions[function];
    m_arguments = static_cast<const std::byte*>(arguments);
    m_ticket = takeTicket();
    thread.call = this;
    // Before the clock is read, so that launches are in the order in which --launches counts them.
    if (gate != Gate::None) passGate(gate);
    if (!isRecording()) {
        m_ticket = kOwnTicket;
    } else if (treatment == Treatment::Count && gate == Gate::None) {
        m_stored = Stored::Count;
    } else if (treatment != Treatment::Undefined) {
        storeEntry();
    }
    return true;
}

void Call::passGate(Gate gate) {
    if (gate != Gate::None && !holdsGate() && enterGate(gate)) m_heldGate = gate;
}

void Call::end() {
    if (m_stored == Stored::Entry) {
        --thread.depth;
        storeExit();
    } else if (m_stored == Stored::Count) {
        storeCount();
    }
    if (holdsGate()) leaveGate(m_heldGate, kernels());
    thread.call = nullptr;
    thread.inside = false;
}

void Call::storeCount() {
    // The exit says how many records of its work are due.
    if (m_announced) storeExit();
    const spool::ExcludedCallsRecord record{m_table->idOf(m_function), 1};
    std::byte* const body = spool::reserve(sizeof record);
    if (!body) return;
    spool::storeWord(body, record);
    spool::threadWriter.commit(record.kType, spool::timeAfterDefinitions(), sizeof record);
}

void Call::storeExit() {
    const Time time = spool::now();
    spool::CallExitRecord record{.result = m_status,
                                 .flags = m_flags,
                                 .transfers = static_cast<std::uint16_t>(std::min(m_transfers, 0xffffU))};
    if (!succeeded() && m_status != m_table->harmlessCode && !m_info->reportsEarlierError)
        record.flags |= record.Failed;
    if (m_info->hasOutValues && succeeded()) return storeExitWithValues(record, time);
    if (std::byte* const body = spool::reserve(sizeof record)) {
        spool::storeWord(body, record);
        spool::threadWriter.commit(record.kType, time, sizeof record);
    }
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
            copyFewBytes(body + size, from + value.innerOffset, value.size);
            size += spool::padded(value.size);
            record.outValues |= bit;
        }
        bit <<= 1;
    }
    spool::storeWord(body, record);
    // Any slot but its entry's would do.
    spool::threadWriter.commit(record.kType, time, size, spool::slotForShape(m_function + 17));
}

Call* Call::current() {
    return thread.ownCalls ? nullptr : thread.call;
}

std::uint64_t Call::outermostSerial() {
    return thread.nextTicket;
}

OwnCalls::OwnCalls() : m_wasActive(thread.ownCalls), m_wasInside(thread.inside) {
    thread.ownCalls = thread.inside = true;
}

OwnCalls::~OwnCalls() {
    thread.ownCalls = m_wasActive;
    thread.inside = m_wasInside;
}

bool OwnCalls::active() {
    return thread.ownCalls;
}

ProgramCallback::ProgramCallback()
    : m_call(std::exchange(thread.call, nullptr)),
      m_wasInside(std::exchange(thread.inside, false)),
      m_madeOwnCalls(std::exchange(thread.ownCalls, false)) {}

ProgramCallback::~ProgramCallback() {
    thread.call = m_call;
    thread.inside = m_wasInside;
    thread.ownCalls = m_madeOwnCalls;
}

bool isInsideCall() {
    return thread.inside;
}

Ticket currentTicket() {
    return thread.ownCalls ? kOwnTicket : thread.call ? thread.call->ticket() : 0;
}

}  // namespace lanescope::guest
