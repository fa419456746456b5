#pragma once

// The usual path of a call. call.cpp compiles it once for all functions. Where the table and the function are
// constants, as in forwardFrequent(), what the table says is worked out by the compiler.

#include <algorithm>
#include <bit>

#include "capture/guest/call.h"
#include "capture/guest/dump_gate.h"
#include "capture/guest/pointed_values.h"
#include "capture/guest/switch.h"
#include "capture/spool/guest.h"

namespace lanescope::guest {

inline constexpr Ticket kTicketsPerBatch = 1U << 16;
extern constinit std::atomic<Ticket> nextTicketBatch;

inline Ticket takeTicket() {
    if (callingThread.nextTicket % kTicketsPerBatch == 0) [[unlikely]] {
        callingThread.nextTicket = nextTicketBatch.fetch_add(kTicketsPerBatch);
    }
    return callingThread.nextTicket++;
}

template <class Record>
[[gnu::always_inline]] inline void storeOneWord(Record record, Time time) {
    spool::storeWords(
        Record::kType, sizeof record, spool::slotOf(Record::kType),
        [&](auto take) { take(std::bit_cast<std::uint64_t>(record)); }, [&] { return time; });
}

[[gnu::always_inline]] inline void Call::storeEntry(const FunctionTable& table, std::uint16_t function,
                                                    const std::byte* arguments) {
    const FunctionInfo& info = table.functions[function];
    const PointedValues pointed(
        info.hasText ? table.valuesOf(info).subspan(info.firstText) : std::span<const ValueInfo>(),
        arguments);
    const auto record =
        std::bit_cast<std::uint64_t>(spool::CallEntryRecord{table.idOf(function), callingThread.depth});
    const auto giveWords = [&](auto take) __attribute__((always_inline)) {
        take(record);
        giveAsWords(arguments, info.argumentBytes, take);
        pointed.giveWords(take);
    };
    const auto giveTime = []() __attribute__((always_inline)) { return spool::now(); };
    const std::size_t size = sizeof record + spool::padded(info.argumentBytes) + pointed.storedSize();
    if (!spool::storeWords(spool::RecordType::CallEntry, size, spool::slotForShape(function), giveWords,
                           giveTime))
        return;
    m_stored = Stored::Entry;
    ++callingThread.depth;
}

[[gnu::always_inline]] inline void Call::storeExit(const FunctionInfo& info) {
    const Time time = spool::now();
    spool::CallExitRecord record{.result = m_status,
                                 .flags = m_flags,
                                 .transfers = static_cast<std::uint16_t>(std::min(m_transfers, 0xffffU))};
    if (!succeeded() && m_status != m_table->harmlessCode && !info.reportsEarlierError)
        record.flags |= record.Failed;
    if (info.hasOutValues && succeeded()) return storeExitWithValues(record, time);
    storeOneWord(record, time);
}

[[gnu::always_inline]] inline bool Call::beginInline(const FunctionTable& table, std::uint16_t function,
                                                     const void* arguments, Gate gate) {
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
        storeEntry(table, function, static_cast<const std::byte*>(arguments));
    }
    return true;
}

[[gnu::always_inline]] inline void Call::endInline(const FunctionInfo& info) {
    if (m_stored == Stored::Entry) {
        --callingThread.depth;
        storeExit(info);
    } else if (m_stored == Stored::Count) {
        storeCount();
    }
    if (holdsGate()) leaveGate(m_heldGate, kernels());
    callingThread.call = nullptr;
    callingThread.inside = false;
}

}  // namespace lanescope::guest
