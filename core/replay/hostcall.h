#pragma once

// The host's side of the hostcall buffer, through which a kernel prints, reports a failed assertion and asks
// for heap memory. A wave pushes a packet and rings a doorbell. It is answered at once, on its own thread.

#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "core/replay/runtime_memory.h"

namespace lanescope::replaying {

class HostcallServer {
public:
    explicit HostcallServer(RuntimeMemory& memory) : m_memory(memory) {}

    /// Makes the buffer, and returns its device address.
    std::uint64_t open();
    /// Answers every packet that is ready. Throws Error for a request that only the program could answer.
    void serve();

    /// What was printed since the last call.
    std::string takeOutput() { return std::exchange(m_output, {}); }
    /// Whether the kernel has asked for heap memory, which has other addresses than in the recording.
    bool allocated() const { return m_heapSize != 0; }

private:
    void answer(std::uint32_t service, const Block& slots);
    void continueMessage(const Block& slots);
    std::uint64_t allocate(std::uint64_t size);
    void print(const std::string& text);

    RuntimeMemory& m_memory;
    Block m_buffer;
    Block m_headers;
    Block m_payloads;
    /// The messages that have begun and not ended, by their ids.
    std::map<std::uint64_t, Bytes> m_messages;
    std::uint64_t m_lastMessage = 0;
    std::string m_output;
    std::uint64_t m_heapSize = 0;
};

}  // namespace lanescope::replaying
