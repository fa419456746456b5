#include "capture/hip/call.h"

#include <algorithm>
#include <exception>

#include "capture/hip/definitions.h"
#include "capture/hip/dump_gate.h"
#include "capture/hip/ticket_slot.h"
#include "capture/hip/timing.h"
#include "capture/spool/guest.h"
#include "hip_functions.h"

namespace lanescope::hip {
namespace {

/// Longer texts, such as a program's source, are cut.
constexpr std::size_t kMaxTextLength = 4096;
constexpr Ticket kTicketsPerBatch = 1U << 16;
/// No function has more than 8 out-values, nor one larger than a dim3.
constexpr std::size_t kMaxOutValueBytes = 8 * spool::padded(sizeof(Dim3));

struct ThreadState {
    Call* call = nullptr;
    Ticket nextTicket = 0;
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

/// Calls `visit` with each text among the arguments. A null one has no data.
template <class Visit>
void forEachText(const FunctionInfo& info, const std::byte* arguments, Visit visit) {
    for (const ValueInfo& value : info.values) {
        if (value.source != Source::Text) continue;
        const auto* text = valueAt<const char*>(arguments + value.offset);
        visit(text ? std::string_view(text, ::strnlen(text, kMaxTextLength)) : std::string_view());
    }
}

/// For a few words, this is quicker than the call to memcpy that the empty statement keeps it from becoming.
void copyWords(std::byte* to, const std::byte* from, std::size_t size) {
    for (std::size_t i = 0; i < size; i += 8) {
        std::memcpy(to + i, from + i, 8);
        asm("");
    }
}

}  // namespace

bool Call::begin(Function function, const std::byte* arguments, const Hook* hook) {
    if (thread.inside) return false;
    thread.inside = true;
    const Treatment treatment = treatmentOf(function);
    if (treatment == Treatment::PassThrough) {
        thread.inside = false;
        return false;
    }

    m_info = &infoOf(function);
    m_arguments = arguments;
    m_hook = hook;
    m_ticket = takeTicket();
    thread.call = this;
    // Before the clock is read, so that launches are in the order in which --launches counts them.
    if (hook && hook->m_gate != Gate::None) m_gated = enterGate(hook->m_gate);
    if (treatment != Treatment::Undefined) storeEntry(function);
    if (hook) run(hook->m_before);
    setRuntimeTicket(m_ticket);
    return true;
}

void Call::end(std::uint64_t result) {
    m_result = result;
    if (m_hook) run(m_hook->m_after);
    setRuntimeTicket(0);
    if (m_announced) {
        if (!succeeded()) m_kernels = 0;
        m_transfers += m_unsortedActivities - std::min(m_unsortedActivities, m_kernels);
        noteSubmitted(m_kernels + m_transfers, m_kernels > 0);
    }
    if (m_stored) storeExit();
    if (m_gated) leaveGate(m_hook->m_gate, m_kernels);
    thread.call = nullptr;
    thread.inside = false;
}

void Call::storeEntry(Function function) {
    const spool::CallEntryRecord record{toNumber(function)};
    std::size_t size = sizeof record + m_info->argumentBytes;
    if (m_info->hasText) {
        forEachText(*m_info, m_arguments,
                    [&](std::string_view text) { size += 8 + spool::padded(text.size()); });
    }
    std::byte* const body = spool::reserve(size);
    if (!body) return;

    std::memcpy(body, &record, sizeof record);
    copyWords(body + sizeof record, m_arguments, m_info->argumentBytes);
    if (m_info->hasText) {
        std::byte* next = body + sizeof record + m_info->argumentBytes;
        forEachText(*m_info, m_arguments, [&](std::string_view text) {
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
}

void Call::storeExit() {
    const Time time = spool::now();
    spool::CallExitRecord record{.result = m_info->results != 0 ? static_cast<std::int32_t>(m_result) : 0,
                                 .flags = m_flags,
                                 .transfers = static_cast<std::uint16_t>(std::min(m_transfers, 0xffffU))};
    if (!succeeded() && record.result != kNotReady && !m_info->reportsEarlierError)
        record.flags |= record.Failed;
    std::byte* const body = spool::reserve(sizeof record + kMaxOutValueBytes);
    if (!body) return;

    std::size_t size = sizeof record;
    if (m_info->hasOutValues && succeeded()) {
        unsigned bit = 1;
        for (const ValueInfo& value : m_info->values) {
            if (value.source != Source::Pointee && value.source != Source::Result) continue;
            const auto* from = value.source == Source::Result
                                   ? spool::bytesOf(m_result).data()
                                   : valueAt<const std::byte*>(m_arguments + value.offset);
            if (from) {
                std::memcpy(body + size, from + value.pointeeOffset, value.size);
                size += spool::padded(value.size);
                record.outValues |= bit;
            }
            bit <<= 1;
        }
    }
    std::memcpy(body, &record, sizeof record);
    spool::commit(record.kType, time, size);
}

void Call::run(Hook::Step step) {
    const spool::ErrnoGuard errnoGuard;
    try {
        step(m_hook->m_hook, *this);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
        // Out of memory. The program goes on, with less recorded.
    }
}

Call* Call::current() {
    return thread.ownCalls ? nullptr : thread.call;
}

std::uint64_t Call::outermostSerial() {
    return thread.nextTicket;
}

void Call::wantKernelNames() {
    m_ticket |= kTicketWantsNames;
}

void Call::announceKernel() {
    m_announced = true;
    ++m_kernels;
}

void Call::announceUnknownTransfer() {
    if (m_announced) return;
    m_announced = true;
    spool::store(spool::TransferRecord{.ticket = m_ticket}, spool::now());
    if (m_unstoredAlias != 0) addAlias(m_unstoredAlias);
}

void Call::expectTransfer() {
    announceUnknownTransfer();
    ++m_transfers;
}

void Call::expectAnyActivity() {
    announceUnknownTransfer();
    ++m_unsortedActivities;
}

void Call::addAlias(std::uint64_t alias) {
    // Another tracer gives every call an id, and most calls give the device no work.
    if (m_announced) {
        spool::store(spool::TicketAliasRecord{m_ticket, alias}, spool::now());
    } else {
        m_unstoredAlias = alias;
    }
}

OwnCalls::OwnCalls() : m_wasActive(thread.ownCalls), m_wasInside(thread.inside) {
    thread.ownCalls = thread.inside = true;
    setRuntimeTicket(kOwnTicket);
    if (!m_wasActive) m_hadError = real::hipPeekAtLastError() != kSuccess;
}

OwnCalls::~OwnCalls() {
    if (m_programDevice >= 0) real::hipSetDevice(m_programDevice);
    if (!m_wasActive && !m_hadError) real::hipGetLastError();
    thread.ownCalls = m_wasActive;
    thread.inside = m_wasInside;
    setRuntimeTicket(currentTicket());
}

bool OwnCalls::active() {
    return thread.ownCalls;
}

void OwnCalls::useDevice(int device) {
    int current = 0;
    if (real::hipGetDevice(&current) != kSuccess || current == device) return;
    if (real::hipSetDevice(device) == kSuccess && m_programDevice < 0) m_programDevice = current;
}

bool isInsideCall() {
    return thread.inside;
}

Ticket currentTicket() {
    return thread.ownCalls ? kOwnTicket : thread.call ? thread.call->ticket() : 0;
}

}  // namespace lanescope::hip
