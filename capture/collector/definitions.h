#pragma once

// What one process's recorder has defined, by its own numbers: functions, kernels, programs and call stacks.

#include <map>
#include <unordered_map>

#include "capture/collector/blob_importer.h"
#include "capture/collector/tracks.h"

namespace lanescope::collector {

struct KnownFunction {
    StringId name = StringId::Empty;
    SignatureId signature = SignatureId::None;
    EnumId results = EnumId::None;
    std::vector<spool::ValueLayout> layouts;
    /// Which of its values are followed, after all the others, by their allocation's base and size.
    std::vector<std::uint32_t> buffers;
    std::uint32_t argumentBytes = 0;
    bool implicit = false;
    /// Its name, if its calls are only counted.
    std::string excludedAs;
    /// Those that the capture's count lacks so far.
    std::uint64_t excludedCalls = 0;

    auto members() {
        return std::tie(name, signature, results, layouts, buffers, argumentBytes, implicit, excludedAs,
                        excludedCalls);
    }
};

struct KnownKernel {
    KernelId id = KernelId::None;
    StringId name = StringId::Empty;
    /// See hashKernelName().
    std::uint64_t nameHash = 0;
    Api api = Api::Hip;
    bool mayBeUpdated = false;
    std::string problem;

    auto members() { return std::tie(id, name, nameHash, api, mayBeUpdated, problem); }
};

std::uint64_t hashKernelName(std::string_view mangledName);

class Definitions {
public:
    Definitions(Sink& sink, BlobImporter& blobs, const Tracks& tracks)
        : m_sink(&sink), m_blobs(&blobs), m_tracks(&tracks) {}

    /// Null for one that was never defined.
    KnownFunction* function(std::uint32_t id) { return m_functions.find(id); }
    /// A placeholder for one that was never defined.
    const KnownKernel& kernel(std::uint32_t id);
    StackId stack(std::uint32_t id) const;

    void countCalls(KnownFunction& function, std::uint64_t count);
    /// Brings CaptureInfo::excluded up to date.
    void storeExcludedCounts();

    // As ProcessDecoder's: false if the record is malformed.
    bool take(const spool::EnumerationRecord& record);
    bool take(const spool::FunctionRecord& record);
    bool take(const spool::ExclusionRecord& record);
    bool take(const spool::ExcludedCallsRecord& record);
    bool take(const spool::KernelRecord& record);
    bool take(const spool::ProgramRecord& record);
    bool take(const spool::ModuleRecord& record);
    bool take(const spool::StackRecord& record);

    auto members() {
        return std::tie(m_enumerations, m_functions, m_kernels, m_programs, m_modules, m_stacks);
    }

private:
    CodeObjectId importCode(const spool::KernelRecord& record);

    Sink* m_sink;
    BlobImporter* m_blobs;
    const Tracks* m_tracks;
    std::map<std::uint32_t, EnumId> m_enumerations;
    CachedMap<KnownFunction> m_functions;
    CachedMap<KnownKernel> m_kernels;
    std::map<std::uint32_t, ProgramId> m_programs;
    /// Their paths.
    std::map<std::uint32_t, std::string> m_modules;
    std::unordered_map<std::uint32_t, StackId> m_stacks;
};

}  // namespace lanescope::collector
