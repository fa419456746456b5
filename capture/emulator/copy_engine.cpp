#include "capture/emulator/copy_engine.h"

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

void CopyEngine::submit(Copy copy) {
    const std::scoped_lock lock(m_mutex);
    if (!m_thread.joinable()) m_thread = startThread("gpu-copies", [this](const auto& stop) { run(stop); });
    m_copies.push_back(std::move(copy));
    m_submitted.notify_one();
}

void CopyEngine::run(const std::stop_token& stop) {
    while (true) {
        std::unique_lock lock(m_mutex);
        if (!m_submitted.wait(lock, stop, [this] { return !m_copies.empty(); })) return;
        const Copy copy = std::move(m_copies.front());
        m_copies.pop_front();
        lock.unlock();

        if (!waitForZero(copy.dependencies, stop)) return;
        const std::uint64_t start = timestampNow();
        if (copy.rowSize > 0) moveBytes(copy);
        copy.completion->complete(start);
    }
}

}  // namespace lanescope::emulator
