#pragma once

#include <functional>

#include "capture/guest/dump_target.h"

namespace lanescope::guest {

/// A region as it is now, in chunks (core/base/content_hash.h) that are read only when asked for. It borrows
/// the target. All of it throws Error, with a reason that can follow "because".
class RegionContents {
public:
    /// Words within `pointers` give their chunks ChunkSurvey::Pointer.
    RegionContents(DumpTarget& target, spool::DumpedRegion region, AddressRange pointers);

    const spool::DumpedRegion& region() const { return m_region; }
    std::uint64_t chunkCount() const;
    std::size_t sizeOf(std::uint64_t chunk) const;
    /// Null for a chunk that the device has not looked at.
    const ChunkSurvey* surveyOf(std::uint64_t chunk) const {
        return chunk < m_surveys.size() ? &m_surveys[chunk] : nullptr;
    }
    /// By ChunkSurvey's flags.
    bool mayHold(std::uint64_t chunk, std::uint32_t flags) const;
    bool mayHoldPointers(std::uint64_t chunk) const;

    /// Keeps it as it is now: on the device, or else within `hostRoom`, which it uses up. False if there is
    /// no room.
    bool keep(std::uint64_t& hostRoom);
    /// The chunks from `first` up to `end`, as a region of their own.
    RegionContents window(std::uint64_t first, std::uint64_t end) const;

    /// Reads chunks, and with each the wanted ones that follow it.
    class Reader {
    public:
        using Wanted = std::function<bool(std::uint64_t chunk)>;

        Reader(const RegionContents& contents, Wanted wanted)
            : m_contents(contents), m_wanted(std::move(wanted)) {}
        /// It lasts until the next.
        ByteView chunk(std::uint64_t index);

    private:
        const RegionContents& m_contents;
        Wanted m_wanted;
        std::unique_ptr<std::byte[]> m_buffer;
        std::uint64_t m_first = 0;
        std::uint64_t m_end = 0;
    };

private:
    void read(std::uint64_t offset, std::span<std::byte> into) const;
    void copyToHost();

    DumpTarget* m_target;
    Scanner* m_scanner = nullptr;
    spool::DumpedRegion m_region;
    std::vector<ChunkSurvey> m_surveys;
    /// At most one of these two copies. A window starts so far into it.
    std::shared_ptr<const spool::DumpedRegion> m_onDevice;
    std::shared_ptr<std::byte[]> m_onHost;
    std::uint64_t m_start = 0;
};

}  // namespace lanescope::guest
