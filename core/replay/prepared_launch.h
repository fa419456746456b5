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
#include "core/replay/opencl_launch.h"
#include "core/replay/pages.h"
#include "core/replay/saved_launch.h"

namespace lanescope::replaying {

/// Where a dumped region lies in the snapshot.
struct PlacedRegion {
    const DumpRegion* saved = nullptr;
    std::uint64_t offset = 0;
    /// False for a variable that keeps the initial value which other code gives it.
    bool restored = true;
    /// On the device.
    std::uint64_t address = 0;
};

struct CodeChoice {
    /// As in ReplayOptions.
    ByteView other;
    std::filesystem::path file;
    /// For an OpenCL kernel that has to be compiled.
    OpenClTarget target;
};

class PreparedLaunch {
public:
    /// Throws Error and Cancelled.
    PreparedLaunch(SavedLaunch saved, const CodeChoice& choice, const std::stop_token& stop);

    const SavedLaunch& saved() const { return m_saved; }
    /// The code that runs.
    const KernelCode& code() const { return m_otherCode ? *m_otherCode : m_recordedCode; }
    /// The user gave other code.
    bool isEdited() const { return m_isEdited; }
    bool isRecompiled() const {
        return m_saved.kernel.api == Api::OpenCl && !hasInterpretableBinary(m_saved);
    }
    const ArgumentSegment& arguments() const { return m_arguments; }

    /// One for each of the saved ones.
    const std::vector<PlacedRegion>& regions() const { return m_regions; }
    /// The one that holds an address or lies nearest to it. Null if none is within reach of an index.
    const PlacedRegion* regionNear(std::uint64_t address) const;

    /// Memory as it was before the launch, for one run.
    Pages copyMemory() const { return m_snapshot->copyOnWrite(); }
    /// Puts the code and the regions of such a copy at their device addresses.
    void map(const Pages& copy, interpreter::AddressMap& addresses) const;

private:
    /// Regions that overlap, as a buffer and its views do, share their bytes.
    struct Mapping {
        const Allocation* first = nullptr;
        std::uint64_t address = 0;
        std::uint64_t size = 0;
        std::uint64_t offset = 0;
    };

    bool runsOtherCode() const { return m_otherCode != nullptr; }
    void loadOtherCode(ByteView container);
    /// Returns the size of the snapshot.
    std::uint64_t placeRegions(std::span<const std::uint64_t> addresses, const std::stop_token& stop);
    std::optional<PlacedRegion> placeInOtherCode(const DumpRegion& region, const std::stop_token& stop) const;
    bool isInRecordedCode(const Allocation& allocation) const;
    void fillSnapshot(const std::stop_token& stop);

    SavedLaunch m_saved;
    KernelCode m_recordedCode;
    std::unique_ptr<const KernelCode> m_otherCode;
    bool m_isEdited = false;
    ArgumentSegment m_arguments;
    std::vector<PlacedRegion> m_regions;
    /// By address.
    std::vector<Mapping> m_mappings;
    /// The image of the code that runs, then the regions that are not part of it.
    std::optional<Snapshot> m_snapshot;
};

}  // namespace lanescope::replaying
