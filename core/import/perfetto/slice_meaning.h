#pragma once

#include <map>
#include <set>

#include "core/import/assembler.h"
#include "core/import/perfetto/descriptors.h"

namespace lanescope::perfetto {

struct Slice {
    std::uint32_t lane = 0;
    std::string_view name;
    std::string_view category;
    Time start = 0;
    Time end = 0;
    bool isUnfinished = false;
    std::vector<std::pair<std::uint64_t, FlowPoint::Step>> flows;
    /// The id of the first GPU packet that it caused; 0 if none.
    std::int64_t gpuWork = 0;
};

/// Tells kernels, copies, calls and markers by the categories that AMD's profilers and PyTorch give them.
class SliceMeaning {
public:
    /// Once all descriptors are added.
    SliceMeaning(import::Assembler& assembler, Descriptors& descriptors);

    void add(const Slice& slice, Fields& fields);

private:
    TrackId streamOf(const Slice& slice, TrackId process, EventKind kind, FieldSpan fields);
    std::uint64_t correlationOf(const Slice& slice, TrackId process, FieldSpan fields);

    import::Assembler& m_assembler;
    Descriptors& m_descriptors;
    /// The numbers in the names of the tracks of kernels.
    std::set<std::int64_t> m_devices;
};

}  // namespace lanescope::perfetto
