#pragma once

#include <map>

#include "core/import/assembler.h"
#include "core/import/perfetto/descriptors.h"
#include "core/import/perfetto/sequence.h"

namespace lanescope::perfetto {

/// Perfetto's own packets for a GPU's work and counters, which PyTorch and graphics drivers write.
class GpuPackets {
public:
    GpuPackets(import::Assembler& assembler, Descriptors& descriptors)
        : m_assembler(assembler), m_descriptors(descriptors) {}

    void addStage(std::string_view stage, Time time, const Sequence& sequence);
    void addCounters(std::string_view counters, Time time, const Sequence& sequence);

private:
    void readOldLabels(std::string_view labels);
    void readLaunch(std::string_view launch, const Sequence& sequence, Record& record);

    import::Assembler& m_assembler;
    Descriptors& m_descriptors;
    /// From before they were interned, by the tag of the field that refers to them.
    std::map<Tag, std::vector<std::string>> m_oldLabels;
    std::map<std::uint64_t, std::string> m_counterNames;
    Fields m_fields;
};

}  // namespace lanescope::perfetto
