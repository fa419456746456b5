#pragma once

// A saved launch with its code loaded and its memory unpacked, once for any number of runs. It is immutable.

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <vector>

#include "core/interpreter/address_map.h"
#include "core/replay/kernel_code.h"
#include "core/replay/pages.h"
#include "core/replay/saved_launch.h"

namespace lanescope::replaying {

/// Where a dumped region lies in the snapshot.
struct PlacedRegion {
    const DumpRegion* saved = nullptr;
    std::uint64_t offset = 0;
    /// False for a variable that keeps the initial value which other code gives it.
    bool restored = true;
};

/// Visits a blob in pieces. Throws Error if it is damaged, and Cancelled.
void forEachPiece(const SavedLaunch& saved, Blob blob, const std::stop_token& stop,
                  const std::function<void(std::uint64_t offset, ByteView piece)>& visit);

class PreparedLaunch {
public:
    /// `otherCode`, if not empty, runs in place of the recorded code. Throws Error and Cancelled.
    PreparedLaunch(SavedLaunch saved, ByteView otherCode, const std::stop_token& stop);

    const SavedLaunch& saved() const { return m_saved; }
    /// The code that runs.
    const KernelCode& code() const { return m_otherCode ? *m_otherCode : m_recordedCode; }
    bool runsOtherCode() const { return m_otherCode != nullptr; }
    /// By address.
    const std::vector<PlacedRegion>& regions() const { return m_regions; }

    /// Memory as it was before the launch, for one run.
    Pages copyMemory() const { return m_snapshot->copyOnWrite(); }
    /// Puts the code and the regions of such a copy at their device addresses.
    void map(const Pages& copy, interpreter::AddressMap& addresses) const;

private:
    void loadOtherCode(ByteView container);
    /// Returns the size of the snapshot.
    std::uint64_t placeRegions(const std::stop_token& stop);
    std::optional<PlacedRegion> placeInOtherCode(const DumpRegion& region, const std::stop_token& stop) const;
    bool isInRecordedCode(const Allocation& allocation) const;
    void fillSnapshot(const std::stop_token& stop);

    SavedLaunch m_saved;
    KernelCode m_recordedCode;
    std::unique_ptr<const KernelCode> m_otherCode;
    std::vector<PlacedRegion> m_regions;
    /// The image of the code that runs, then the regions that are not part of it.
    std::optional<Snapshot> m_snapshot;
};

}  // namespace lanescope::replaying
