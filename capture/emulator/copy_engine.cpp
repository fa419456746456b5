#include "capture/emulator/copy_engine.h"

#include <algorithm>
#include <cstring>

#include "capture/emulator/host_process.h"

namespace lanescope::emulator {
namespace {

void moveBytes(const Copy& copy) {
    for (std::size_t slice = 0; slice < copy.slices; ++slice) {
        for (std::size_t row = 0; row < copy.rows; ++row) {
            const auto rowOf = [&](const Copy::Side& side) {
                return side.data + slice * side.slicePitch + row * side.rowPitch;
            };
            std::memmove(rowOf(copy.to), rowOf(copy.from), copy.rowSize);
        }
    }
}

}  // namespace

void CopyEngine::submit(std::vector<Copy> pieces) {
    const std::scoped_lock lock(m_mutex);
    if (!m_thread) m_thread.emplace("gpu-copies", [this](const auto& stop) { run(stop); });
    std::ranges::move(pieces, std::back_inserter(m_copies));
    m_submitted.notify_one();
}

void CopyEngine::run(const std::stop_token& stop) {
    bool continues = false;
    std::uint64_t start = 0;
    while (true) {
        std::unique_lock lock(m_mutex);
        if (!m_submitted.wait(lock, stop, [this] { return !m_copies.empty(); })) return;
        Copy copy = std::move(m_copies.front());
        m_copies.pop_front();
        lock.unlock();

        if (!waitForZero(copy.dependencies, stop)) return;
        if (!continues) start = timestampNow();
        if (copy.rowSize > 0) moveBytes(copy);
        copy.to = copy.from = {};  // Whoever waits for the copy may free its memory, and expect it gone.
        continues = copy.completion == nullptr;
        if (!continues) copy.completion->complete(start);
    }
}

}  // namespace lanescope::emulator
