#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <vector>

#include "capture/emulator/memory.h"
#include "capture/emulator/signals.h"
#include "capture/emulator/worker.h"

namespace lanescope::emulator {

/// A box of bytes to move. A plain copy is one row.
struct Copy {
    struct Side {
        /// Keeps `data` alive.
        RegionPtr region;
        std::byte* data = nullptr;
        std::size_t rowPitch = 0;
        std::size_t slicePitch = 0;
    };

    Side to;
    Side from;
    std::size_t rowSize = 0;
    std::size_t rows = 1;
    std::size_t slices = 1;
    /// It starts once each of these has been zero.
    std::vector<Signal*> dependencies;
    /// Null for all but the last piece of a copy that spans regions.
    Signal* completion = nullptr;
};

/// Makes copies in the order of their submission, on a thread that starts with the first of them.
class CopyEngine {
public:
    void submit(std::vector<Copy> pieces);

private:
    void run(const std::stop_token& stop);

    std::mutex m_mutex;
    std::condition_variable_any m_submitted;
    std::deque<Copy> m_copies;
    std::optional<Worker> m_thread;
};

}  // namespace lanescope::emulator
