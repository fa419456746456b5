#pragma once

#include "capture/guest/reach.h"
#include "capture/guest/region_contents.h"
#include "capture/spool/pointer_types.h"

namespace lanescope::guest {

/// Watches one launch for --dump-on-nan. Whether it offends is known only afterwards, so its input is kept
/// until then, on the device if there is room. All of it throws Error, with a reason that can follow
/// "because".
class NanWatch {
public:
    struct Input {
        RegionContents contents;
        /// As Reach::pointersInto.
        std::set<std::uint64_t> pointers;
        bool isKept = false;
    };

    /// At a kernel's first launch, this waits for the collector to tell its types.
    NanWatch(std::uint32_t kernel, ByteView arguments);

    bool mayHaveFloats() const;
    /// Follows the pointers too. It borrows the target.
    void keepInput(DumpTarget& target, Reach& reach);
    /// Whether the launch wrote a NaN or an infinity that it was not given.
    bool wroteNonFinite(DumpTarget& target) const;

    const std::vector<Input>& inputs() const { return m_inputs; }
    bool hasInput() const;

private:
    const spool::PointerTypes& m_types;
    Bytes m_arguments;
    std::vector<Input> m_inputs;
};

}  // namespace lanescope::guest
