#include "core/replay/hostcall.h"

#include <fmt/core.h>

#include <cstddef>

#include "core/base/error.h"
#include "core/replay/device_printf.h"

namespace lanescope::replaying {
namespace {

// The layouts are those of ROCm's device libraries.

struct Buffer {
    std::uint64_t headers = 0;
    std::uint64_t payloads = 0;
    std::uint64_t doorbell = 0;
    /// Each is a packet's index with a tag above it. 0 ends a stack.
    std::uint64_t freeStack = 0;
    std::uint64_t readyStack = 0;
    std::uint64_t indexMask = 0;
};

struct Header {
    std::uint64_t next = 0;
    std::uint64_t activeLanes = 0;
    std::uint32_t service = 0;
    /// The wave waits while the lowest bit is set.
    std::uint32_t control = 0;
};

/// The start of amd_signal_t. A kernel raises an interrupt only for a signal that has a mailbox.
struct Signal {
    std::uint64_t kind = 1;
    std::uint64_t value = 0;
    std::uint64_t mailbox = 0;
    std::uint64_t eventId = 1;
};

enum Service : std::uint32_t { Printf = 2, DeviceMemory = 3 };

/// A wave does not check for an empty stack, so there is a packet for each wave that can be resident.
constexpr std::uint64_t kPackets = 1 << 17;
constexpr std::uint64_t kLanes = 64;
constexpr std::uint64_t kWord = 8;
constexpr std::uint64_t kLaneBytes = 8 * kWord;

// The first word of each piece of a message.
constexpr std::uint64_t kBegins = 1;
constexpr std::uint64_t kEnds = 2;
constexpr unsigned kLengthShift = 5;
constexpr unsigned kIdShift = 8;

constexpr std::uint64_t kMaxHeapSize = std::uint64_t{64} << 30;

}  // namespace

std::uint64_t HostcallServer::open() {
    const std::string label = "the hostcall buffer";
    m_buffer = m_memory.allocate(sizeof(Buffer), label);
    m_headers = m_memory.allocate(kPackets * sizeof(Header), label);
    m_payloads = m_memory.allocate(kPackets * kLanes * kLaneBytes, label);
    const Block doorbell = m_memory.allocate(sizeof(Signal) + kWord, label);
    doorbell.set(0, Signal{.mailbox = doorbell.address + sizeof(Signal)});
    for (std::uint64_t i = 1; i + 1 < kPackets; ++i) m_headers.set(i * sizeof(Header), Header{.next = i + 1});
    m_buffer.set(0, Buffer{.headers = m_headers.address,
                           .payloads = m_payloads.address,
                           .doorbell = doorbell.address,
                           .freeStack = 1,
                           .indexMask = kPackets - 1});
    return m_buffer.address;
}

void HostcallServer::serve() {
    if (m_buffer.bytes.empty()) return;
    const auto beforeWrite = [this](std::span<std::byte> bytes) {
        if (m_journal != nullptr) m_journal->beforeWrite(bytes);
    };
    beforeWrite(m_buffer.bytes);
    auto packet = m_buffer.get<std::uint64_t>(offsetof(Buffer, readyStack));
    m_buffer.set(offsetof(Buffer, readyStack), std::uint64_t{0});
    // The kernel can write anything here, a cycle too.
    for (std::uint64_t served = 0; packet != 0 && served < kPackets; ++served) {
        const std::uint64_t index = packet % kPackets;
        beforeWrite(m_headers.bytes.subspan(index * sizeof(Header), sizeof(Header)));
        beforeWrite(m_payloads.bytes.subspan(index * kLanes * kLaneBytes, kLanes * kLaneBytes));
        auto header = m_headers.get<Header>(index * sizeof(Header));
        for (std::uint64_t lane = 0; lane < kLanes; ++lane) {
            if ((header.activeLanes >> lane & 1) == 0) continue;
            answer(header.service,
                   {.bytes = m_payloads.bytes.subspan((index * kLanes + lane) * kLaneBytes, kLaneBytes)});
        }
        header.control &= ~1U;
        m_headers.set(index * sizeof(Header), header);
        packet = header.next;
    }
}

void HostcallServer::answer(std::uint32_t service, const Block& slots) {
    if (service == Printf) return continueMessage(slots);
    if (service != DeviceMemory) {
        throw Error(fmt::format("The kernel asks the host for service {}, which only the program can give.",
                                service));
    }
    // A request with an address frees it. The memory stays until the run ends.
    if (slots.get<std::uint64_t>(0) == 0) slots.set(0, allocate(slots.get<std::uint64_t>(kWord)));
}

void HostcallServer::continueMessage(const Block& slots) {
    auto descriptor = slots.get<std::uint64_t>(0);
    if ((descriptor & kBegins) != 0) {
        descriptor = (descriptor & ((1U << kIdShift) - 1) & ~kBegins) | ++m_state.lastMessage << kIdShift;
        slots.set(0, descriptor);
    }
    // A lane has one message open at a time, so only broken code has this many.
    constexpr std::size_t kMaxOpenMessages = 1 << 20;
    if (m_state.messages.size() > kMaxOpenMessages)
        throw Error("The kernel begins printf messages that it never ends.");
    Bytes& message = m_state.messages[descriptor >> kIdShift];
    const ByteView piece = slots.bytes.subspan(kWord, (descriptor >> kLengthShift & 7) * kWord);
    if (message.size() < kMaxOutput) message.insert(message.end(), piece.begin(), piece.end());
    if ((descriptor & kEnds) == 0) return;

    // The first word only chooses between standard output and standard error.
    const std::string text = message.empty() ? "" : formatDevicePrintf(ByteView(message).subspan(kWord));
    m_state.messages.erase(descriptor >> kIdShift);
    slots.set(0, std::uint64_t{text.size()});
    print(text);
}

std::uint64_t HostcallServer::allocate(std::uint64_t size) {
    if (size == 0 || size > kMaxHeapSize - m_state.heapSize) return 0;
    m_state.heapSize += size;
    return m_memory.allocate(size, "memory from the device's malloc").address;
}

void HostcallServer::print(const std::string& text) {
    if (m_output.size() >= kMaxOutput) return;
    m_output += text;
    if (m_output.size() >= kMaxOutput) m_output += "\n(The rest of the output is left out.)\n";
}

}  // namespace lanescope::replaying
