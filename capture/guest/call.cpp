#include "capture/guest/call.h"

#include <algorithm>
#include <utility>

#include "capture/guest/dump_gate.h"
#include "capture/guest/handle.h"
#include "capture/guest/switch.h"
#include "capture/spool/guest.h"

namespace lanescope::guest {
namespace {

/// Longer texts, such as a program's source, are cut.
constexpr std::size_t kMaxTextLength = 4096;
constexpr Ticket kTicketsPerBatch = 1U << 16;
/// No function has more than 8 out-values, nor one larger than a dim3.
constexpr std::size_t kMaxOutValueBytes = 8 * spool::padded(sizeof(Dim3));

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

/// Calls `visit` with each value that an argument points at. A null one has no data.
template <class Visit>
void forEachText(std::span<const ValueInfo> values, const std::byte* arguments, Visit visit) {
    for (const ValueInfo& value : values) {
        if (value.source == Source::Argument || value.source >= Source::Pointee) continue;
        const auto* text = valueAt<const char*>(arguments + value.offset);
        std::uint64_t count = value.countSize == 0 ? value.innerOffset : 0;
        std::memcpy(&count, arguments + value.innerOffset, value.countSize);
        if (!text) {
            visit(std::string_view());
        } else if (value.source == Source::Text) {
            visit(std::string_view(text, ::strnlen(text, kMaxTextLength)));
        } else if (value.source == Source::Array) {
            visit(std::string_view(text, std::min(count, kMaxTextLength / value.size) * value.size));
        } else {
            std::size_t size = 0;
            while (size < kMaxTextLength && valueAt<std::uint64_t>(text + size) != 0) size += 16;
            visit(std::string_view(text, size));
        }
    }
}

}  // namespace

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
    m_info = &table.functions[function];
    m_arguments = static_cast<const std::byte*>(arguments);
    thread.call = this;
    m_ticket = kOwnTicket;

    const Ticket ticket = takeTicket();
    // Before the clock is read, so that launches are in the order in which --launches counts them.
    passGate(gate);
    if (!isRecording()) return true;
    m_ticket = ticket;
    if (treatment != Treatment::Undefined) storeEntry();
    return true;
}

void Call::passGate(Gate gate) {
    if (gate != Gate::None && !holdsGate() && enterGate(gate)) m_heldGate = gate;
}

void Call::setResult(std::uint64_t result) {
    m_result = result;
    if (m_info->results == 0) return;
    m_status = m_info->statusOffset == FunctionInfo::kReturnsStatus
                   ? static_cast<std::int32_t>(result)
                   : valueAt<std::int32_t>(valueAt<Handle>(m_arguments + m_info->statusOffset));
}

void Call::end() {
    if (m_stored) storeExit();
    if (holdsGate()) leaveGate(m_heldGate, kernels());
    thread.call = nullptr;
    thread.inside = false;
}

void Call::storeEntry() {
    const spool::CallEntryRecord record{m_table->idOf(function()), thread.depth};
    const std::span values = m_table->valuesOf(*m_info);
    std::size_t size = sizeof record + m_info->argumentBytes;
    if (m_info->hasText) {
        forEachText(values, m_arguments, [&](std::string_view text) { size += 8 + spool::padded(text.size()); });
    }
    std::byte* const body = spool::reserve(size);
    if (!body) return;

    std::memcpy(body, &record, sizeof record);
    std::copy_n(m_arguments, m_info->argumentBytes, body + sizeof record);
    if (m_info->hasText) {
        std::byte* next = body + sizeof record + m_info->argumentBytes;
        forEachText(values, m_arguments, [&](std::string_view text) {
            // Another thread may have made the text longer since it was measured.
            if (8 + spool::padded(text.size()) > static_cast<std::size_t>(body + size - next)) return;
            const std::uint64_t length = text.data() ? text.size() : spool::CallEntryRecord::kNoText;
            std::memcpy(next, &length, 8);
            text.copy(reinterpret_cast<char*>(next + 8), text.size());
            next += 8 + spool::padded(text.size());
        });
    }
    spool::commit(record.kType, spool::now(), size);
    m_stored = true;
    ++thread.depth;
}

void Call::storeExit() {
    const Time time = spool::now();
    --thread.depth;
    spool::CallExitRecord record{.result = m_status,
                                 .flags = m_flags,
                                 .transfers = static_cast<std::uint16_t>(std::min(m_transfers, 0xffffU))};
    if (!succeeded() && m_status != m_table->harmlessCode && !m_info->reportsEarlierError)
        record.flags |= record.Failed;
    std::byte* const body = spool::reserve(sizeof record + kMaxOutValueBytes);
    if (!body) return;

    std::size_t size = sizeof record;
    if (m_info->hasOutValues && succeeded()) {
        unsigned bit = 1;
        for (const ValueInfo& value : m_table->valuesOf(*m_info)) {
            if (value.source < Source::Pointee) continue;
            const auto* from = value.source == Source::Result
                                   ? spool::bytesOf(m_result).data()
                                   : valueAt<const std::byte*>(m_arguments + value.offset);
            if (from) {
                std::memcpy(body + size, from + value.innerOffset, value.size);
                size += spool::padded(value.size);
                record.outValues |= bit;
            }
            bit <<= 1;
        }
    }
    std::memcpy(body, &record, sizeof record);
    spool::commit(record.kType, time, size);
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
