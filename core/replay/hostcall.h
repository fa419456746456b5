#pragma once

// The host's side of the hostcall buffer, through which a kernel prints, reports a failed assertion and asks
// for heap memory. A wave pushes a packet and rings a doorbell. It is answered at once, on its own thread.

#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "core/interpreter/observer.h"
#include "core/replay/runtime_memory.h"

namespace lanescope::replaying {

class HostcallServer {
public:
    /// What it remembers between requests.
    struct State {
        /// The messages that have begun and not ended, by their ids.
        std::map<std::uint64_t, Bytes> messages;
        std::uint64_t lastMessage = 0;
        std::uint64_t heapSize = 0;
    };

    /// The journal may be null.
    HostcallServer(RuntimeMemory& memory, interpreter::WriteJournal* journal)
        : m_memory(memory), m_journal(journal) {}

    const State& state() const { return m_state; }
    void restore(const State& state) { m_state = state; }

    /// Makes the buffer, and returns its device address.
    std::uint64_t open();
    /// Answers every packet that is ready. Throws Error for a request that only the program could answer.
    void serve();

    /// What was printed since the last call.
    std::string takeOutput() { return std::exchange(m_output, {}); }
    /// Whether the kernel has asked for heap memory, which has other addresses than in the recording.
    bool allocated() const { return m_state.heapSize != 0; }

private:
    void answer(std::uint32_t service, const Block& slots);
    void continueMessage(const Block& slots);
    std::uint64_t allocate(std::uint64_t size);
    void print(const std::string& text);

    RuntimeMemory& m_memory;
    interpreter::WriteJournal* m_journal;
    Block m_buffer;
    Block m_headers;
    Block m_payloads;
    State m_state;
    std::string m_output;
};

}  // namespace lanescope::replaying
