#include "capture/collector/definitions.h"

#include <algorithm>

#include "core/debuginfo/names.h"

namespace lanescope::collector {
namespace {

using namespace spool;

/// The value with this key, or else a default one.
template <class Map>
typename Map::mapped_type lookUp(const Map& map, std::uint32_t key) {
    const auto found = map.find(key);
    return found != map.end() ? found->second : typename Map::mapped_type{};
}

}  // namespace

std::uint64_t hashKernelName(std::string_view mangledName) {
    if (mangledName.ends_with(".kd")) mangledName.remove_suffix(3);
    return std::hash<std::string_view>()(mangledName);
}

// Functions

bool Definitions::take(const EnumerationRecord& record) {
    if (record.id == 0 || record.values.size() != record.names.size()) return false;
    Enumeration named{record.name};
    for (std::size_t i = 0; i < record.values.size(); ++i)
        named.enumerators.push_back({record.values[i], record.names[i]});
    m_enumerations[record.id] = m_sink->builder.addEnumeration(named);
    return true;
}

bool Definitions::take(const FunctionRecord& record) {
    Signature signature{.result = lookUp(m_enumerations, record.results)};
    KnownFunction known{.results = signature.result,
                        .argumentBytes = record.argumentBytes,
                        .implicit = record.implicit,
                        .excludedAs = record.excluded ? record.name : ""};
    for (const ParameterDefinition& parameter : record.parameters) {
        const ValueLayout& layout = parameter.layout;
        if (layout.kind > kLastValueKind || layout.place > ValueLayout::Place::OutValues) return false;
        signature.fields.push_back({parameter.name, parameter.type, layout.kind,
                                    lookUp(m_enumerations, parameter.enumeration),
                                    layout.place == ValueLayout::Place::OutValues});
        known.layouts.push_back(layout);
    }
    for (std::uint32_t i = 0; record.describesBuffers && i < record.parameters.size(); ++i) {
        const ParameterDefinition& parameter = record.parameters[i];
        if (parameter.type != "void*" && parameter.type != "const void*") continue;
        known.buffers.push_back(i);
        signature.fields.push_back({parameter.name + ".base", "", ValueKind::Pointer});
        signature.fields.push_back({parameter.name + ".size", "", ValueKind::Unsigned});
    }
    known.name = m_sink->builder.intern(record.name);
    known.signature = m_sink->builder.addSignature(signature);
    // Two threads may each define it.
    known.excludedCalls = m_functions[record.id].excludedCalls;
    m_functions[record.id] = std::move(known);
    return true;
}

void Definitions::countCalls(KnownFunction& function, std::uint64_t count) {
    Counts& counts = m_sink->counts;
    if (!function.implicit) counts.deliberateCalls += count;
    if (function.excludedAs.empty()) {
        counts.calls += count;
    } else {
        counts.excludedCalls += count;
        function.excludedCalls += count;
    }
}

bool Definitions::take(const ExcludedCallsRecord& record) {
    KnownFunction* known = function(record.function);
    if (!known || known->excludedAs.empty()) return false;
    countCalls(*known, record.count);
    return true;
}

bool Definitions::take(const ExclusionRecord& record) {
    for (const std::string& name : record.names) m_sink->builder.info().excluded.try_emplace(name);
    return true;
}

void Definitions::storeExcludedCounts() {
    for (auto& [id, known] : m_functions) {
        if (known.excludedCalls == 0) continue;
        std::optional<std::uint64_t>& count = m_sink->builder.info().excluded[known.excludedAs];
        count = count.value_or(0) + std::exchange(known.excludedCalls, 0);
    }
}

// Kernels and programs

CodeObjectId Definitions::importCode(const KernelRecord& record) {
    const bool wasStored = record.codeObject != BlobId::None;
    if (const auto image = wasStored ? m_blobs->importCodeObject(record.codeObject) : std::nullopt)
        return m_sink->builder.addCodeObject({*image, record.loadAddress, m_tracks->process()});
    if (record.problem.empty() && !record.hasParameters && (wasStored || record.api == Api::Hip)) {
        m_sink->warn(
            "A code object found no room in the spool, so some kernels' arguments cannot be shown; name a "
            "larger disk with --spool-dir.");
    }
    return CodeObjectId::None;
}

bool Definitions::take(const KernelRecord& record) {
    const auto isValid = [](const KernelParameter& it) { return it.kind <= ParameterKind::Queue; };
    if (record.api > Api::Cuda || !std::ranges::all_of(record.parameters, isValid)) return false;
    TraceBuilder& builder = m_sink->builder;
    const Kernel described{
        .mangledName = record.mangledName,
        .name = demangle(record.mangledName),
        .codeObject = importCode(record),
        .api = record.api,
        .parameters = record.hasParameters ? std::optional(record.parameters) : std::nullopt,
        .resources = record.resources,
        .program = lookUp(m_programs, record.program)};
    KnownKernel& known = m_kernels[record.id];
    if (known.mayBeUpdated) {
        builder.updateKernel(known.id, described);
        known.problem = record.problem;
        return true;
    }
    known = {.id = record.mayBeUpdated ? builder.addDistinctKernel(described) : builder.addKernel(described),
             .name = builder.intern(described.name),
             .nameHash = hashKernelName(record.mangledName),
             .api = record.api,
             .mayBeUpdated = record.mayBeUpdated,
             .problem = record.problem};
    return true;
}

const KnownKernel& Definitions::kernel(std::uint32_t id) {
    if (const KnownKernel* known = m_kernels.find(id)) return *known;
    const std::string name = "unknown kernel";
    return m_kernels[id] = {m_sink->builder.addKernel({name, name}), m_sink->builder.intern(name)};
}

bool Definitions::take(const ProgramRecord& record) {
    if (record.id == 0 || record.origin > ProgramOrigin::Linked || record.step > BuildStep::Link)
        return false;
    bool whole = true;
    const auto import = [&](BlobId id) {
        const std::optional<Blob> blob = id != BlobId::None ? m_blobs->importShared(id) : Blob{};
        whole = whole && blob;
        return blob.value_or(Blob{});
    };
    Program program{.process = m_tracks->process(),
                    .handle = record.handle,
                    .origin = record.origin,
                    .step = record.step,
                    .status = record.status,
                    .options = record.options,
                    .source = import(record.source),
                    .intermediate = import(record.intermediate),
                    .problem = record.problem};
    for (const HeaderDefinition& header : record.headers)
        program.headers.push_back({header.name, header.path, import(header.text)});
    for (const std::uint32_t input : record.inputs) {
        if (const ProgramId id = lookUp(m_programs, input); id != ProgramId::None)
            program.inputs.push_back(id);
    }
    for (const BuildDefinition& build : record.builds)
        program.builds.push_back({build.device, build.deviceName, import(build.log), import(build.binary)});
    if (!whole && program.problem.empty()) program.problem = "Some of its files went missing from the spool.";

    if (const ProgramId id = lookUp(m_programs, record.id); id != ProgramId::None) {
        m_sink->builder.updateProgram(id, program);
    } else {
        m_programs[record.id] = m_sink->builder.addProgram(program);
    }
    return true;
}

// Call stacks

bool Definitions::take(const ModuleRecord& record) {
    m_modules[record.id] = record.path;
    return true;
}

bool Definitions::take(const StackRecord& record) {
    std::vector<HostFrame> frames;
    frames.reserve(record.frames.size());
    for (const FrameDefinition& frame : record.frames)
        frames.push_back({lookUp(m_modules, frame.module), frame.offset});
    m_stacks[record.id] = m_sink->builder.addCallStack(m_sink->callSites.describe(frames, record.script));
    return true;
}

StackId Definitions::stack(std::uint32_t id) const {
    return id != 0 ? lookUp(m_stacks, id) : StackId::None;
}

}  // namespace lanescope::collector
