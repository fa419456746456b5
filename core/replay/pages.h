#pragma once

// Host memory for replays. It costs nothing until it is written, so a run pays only for what it changes.

#include <cstdint>
#include <span>

#include "core/base/bytes.h"
#include "core/trace/random_access_file.h"

namespace lanescope::replaying {

/// Owns mapped pages.
class Pages {
public:
    /// Zeroes. Throws Error.
    explicit Pages(std::uint64_t size);
    ~Pages();
    Pages(const Pages&) = delete;
    Pages& operator=(const Pages&) = delete;

    std::span<std::byte> bytes() const { return m_bytes; }

private:
    friend class Snapshot;
    Pages(std::uint64_t size, int file);

    std::span<std::byte> m_bytes;
};

/// Bytes that are written once, and then shared by any number of copies.
class Snapshot {
public:
    /// Zeroes. One that would crowd the machine's memory goes to the temporary folder. Throws Error.
    explicit Snapshot(std::uint64_t size);

    /// Throws Error if there is no room.
    void write(std::uint64_t offset, ByteView bytes) { m_file.write(offset, bytes); }
    /// Writing to the copy changes neither the snapshot nor other copies.
    Pages copyOnWrite() const { return {m_size, m_file.descriptor()}; }

private:
    std::uint64_t m_size;
    RandomAccessFile m_file;
};

}  // namespace lanescope::replaying
