#pragma once

// Looks at memory where it lies. One pass of a small kernel over a region tells, for each whole chunk,
// whether it has changed and what it may hold, so only the chunks that matter cross the bus.

#include <array>
#include <memory>

#include "capture/spool/records.h"

namespace lanescope::guest {

/// From `lowest` to `lowest + span`, both included.
struct AddressRange {
    std::uint64_t lowest = 1;
    std::uint64_t span = 0;
};

/// What the kernel finds in a chunk. It adds to this, which starts as zeros.
struct ChunkSurvey {
    /// An aligned value may be a pointer; or is a NaN or an infinity, if read as one of the others.
    enum Flag : std::uint32_t { Pointer = 1, Half = 2, BFloat16 = 4, Float = 8, Double = 16 };

    /// The sums of two 64-bit mixes of each word with its place.
    std::array<std::uint32_t, 4> hash{};
    std::uint32_t flags = 0;
};

/// It takes the memory, an AddressRange and the ChunkSurveys, and has a work-group for each chunk.
inline constexpr const char* kSurveyKernel = "lanescope_survey";
inline constexpr std::uint32_t kSurveyGroupSize = 256;
/// For HIP and OpenCL. `prelude` defines KERNEL, GLOBAL, GROUP, ITEM, ADD and OR.
std::string surveySource(const char* prelude);

/// `usually`, unless LANESCOPE_DUMP_SCAN says "device" or "host".
bool scansOnDevice(bool usually);

/// Serves one device or context, and lasts as long as the process.
class Scanner {
public:
    virtual ~Scanner() = default;

    /// One for each whole chunk. None if it failed.
    std::vector<ChunkSurvey> survey(const spool::DumpedRegion& region, AddressRange pointers);
    /// A copy on the device, which DumpTarget::read can read. Null if there is no room.
    std::shared_ptr<const spool::DumpedRegion> copyOf(const spool::DumpedRegion& region);

protected:
    explicit Scanner(MemoryKind ownKind) : m_ownKind(ownKind) {}

    /// Its address or handle, or 0.
    virtual std::uint64_t allocate(std::uint64_t size) = 0;
    virtual void release(std::uint64_t memory) = 0;
    // These two wait until they are done.
    virtual bool copy(std::uint64_t to, const spool::DumpedRegion& from) = 0;
    /// Writes `surveys` to the memory `results`, runs the kernel, and reads them back.
    virtual bool run(const spool::DumpedRegion& region, AddressRange pointers, std::uint64_t results,
                     std::span<ChunkSurvey> surveys) = 0;

private:
    std::shared_ptr<const spool::DumpedRegion> borrow(std::uint64_t size);
    void releaseSpare(std::uint64_t keep);

    MemoryKind m_ownKind;
    /// Allocating takes longer than most launches, so some memory is kept for the next. The oldest comes
    /// first.
    std::vector<spool::DumpedRegion> m_spare;
    std::uint64_t m_spareBytes = 0;
};

}  // namespace lanescope::guest
