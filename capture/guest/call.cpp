#include "capture/guest/call.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "capture/guest/dump_gate.h"
#include "capture/guest/pointed_values.h"
#include "capture/guest/switch.h"
#include "capture/spool/guest.h"

namespace lanescope::guest {
namespace {

using spool::RecordType;

constexpr Ticket kTicketsPerBatch = 1U << 16;
/// No function has more than 8 out-values, nor one of more than 16 bytes.
constexpr std::size_t kMaxOutValueBytes = std::size_t{8} * 16;

constinit std::atomic<Ticket> nextTicketBatch = kTicketTag + kTicketsPerBatch;

Ticket takeTicket() {
    if (callingThread.nextTicket % kTicketsPerBatch == 0)
        callingThread.nextTicket = nextTicketBatch.fetch_add(kTicketsPerBatch);
    return callingThread.nextTicket++;
}

constexpr auto kNow = []() __attribute__((always_inline)) { return spool::now(); };

template <class Record>
[[gnu::always_inline]] inline void storeOneWord(Record record, Time time) {
    spool::storeWords(
        Record::kType, sizeof record, spool::slotOf(Record::kType),
        [&](auto take) { take(std::bit_cast<std::uint64_t>(record)); }, [&] { return time; });
}

}  // namespace

[[gnu::tls_model("initial-exec")]] constinit thread_local CallingThread callingThread;

[[gnu::always_inline]] inline void Call::storeEntry() {
    const FunctionInfo& info = *m_info;
    const std::byte* const arguments = m_arguments;
    const PointedValues pointed(
        info.hasText ? m_table->valuesOf(info).subspan(info.firstText) : std::span<const ValueInfo>(),
        arguments);
    const auto record =
        std::bit_cast<std::uint64_t>(spool::CallEntryRecord{m_table->idOf(m_function), callingThread.depth});
    const auto giveWords = [&](auto take) __attribute__((always_inline)) {
        take(record);
        giveAsWords(arguments, info.argumentBytes, take);
        pointed.giveWords(take);
    };
    const std::size_t size = sizeof record + spool::padded(info.argumentBytes) + pointed.storedSize();
    if (!spool::storeWords(RecordType::CallEntry, size, spool::slotForShape(m_function), giveWords, kNow))
        return;
    m_stored = Stored::Entry;
    ++callingThread.depth;
}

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
        --callingThread.depth;
        storeExit();
    } else if (m_stored == Stored::Count) {
        storeCount();
    }
    if (holdsGate()) leaveGate(m_heldGate, kernels());
    callingThread.call = nullptr;
    callingThread.inside = false;
}

void Call::storeCount() {
    // The exit says how many records of its work are due.
    if (m_announced) storeExit();
    storeOneWord(spool::ExcludedCallsRecord{m_table->idOf(m_function), 1}, spool::timeAfterDefinitions());
}

void Call::storeExit() {
    const Time time = spool::now();
    spool::CallExitRecord record{.result = m_status,
                                 .flags = m_flags,
                                 .transfers = static_cast<std::uint16_t>(std::min(m_transfers, 0xffffU))};
    if (!succeeded() && m_status != m_table->harmlessCode && !m_info->reportsEarlierError)
        record.flags |= record.Failed;
    if (m_info->hasOutValues && succeeded()) return storeExitWithValues(record, time);
    storeOneWord(record, time);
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
