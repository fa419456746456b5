#include "core/performance/work_fields.h"

#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/codeobject/metadata.h"
#include "core/trace/catalog.h"
#include "core/trace/saturating.h"

namespace lanescope {
namespace {

using Need = std::uint32_t KernelNeeds::*;

Need needNamed(std::string_view name) {
    if (isOneOf(name, {"registers per thread", "registersPerThread", "VGPR_Count"}))
        return &KernelNeeds::registers;
    if (isOneOf(name, {"shared memory", "staticSharedMemory", "LDS_Block_Size"})) return &KernelNeeds::lds;
    if (isOneOf(name, {"localMemoryPerThread", "Scratch_Size"})) return &KernelNeeds::privateBytes;
    if (name == "Accum_VGPR_Count") return &KernelNeeds::accumulationRegisters;
    if (name == "SGPR_Count") return &KernelNeeds::scalarRegisters;
    return name == "Wave_Size" ? &KernelNeeds::waveSize : nullptr;
}

}  // namespace

WorkFields::WorkFields(const Trace& trace) {
    for (const Signature& signature : trace.catalog().signatures) {
        std::vector<Place>& places = m_places.emplace_back();
        for (std::size_t index = 0; index < signature.fields.size(); ++index) {
            const Field& field = signature.fields[index];
            const bool isWhole = field.kind == ValueKind::Unsigned || field.kind == ValueKind::Signed;
            if (const Need need = isWhole ? needNamed(field.name) : nullptr) {
                places.push_back({index, Meaning::Need, need});
            } else if (field.kind == ValueKind::Timestamp && field.name == field_name::kQueued) {
                places.push_back({index, Meaning::Queued});
            } else if (field.kind == ValueKind::Timestamp && field.name == field_name::kSubmitted) {
                places.push_back({index, Meaning::Submitted});
            } else if (field.kind == ValueKind::Text && isOneOf(field.name, {"srcKind", "dstKind"})) {
                places.push_back({index, Meaning::MemoryKind});
            }
        }
        m_hasAny = m_hasAny || !places.empty();
    }
}

void WorkFields::read(std::span<const Value> values, Work& work) const {
    if (toNumber(work.event.signature) >= m_places.size()) return;
    for (const Place& place : m_places[toNumber(work.event.signature)]) {
        if (place.index >= values.size() || values[place.index].form == Value::Form::Absent) continue;
        const Value& value = values[place.index];
        const Time time = std::clamp(static_cast<Time>(value.bits), kMinTime, kMaxTime);
        switch (place.meaning) {
        case Meaning::Need:
            work.needs.*place.need =
                static_cast<std::uint32_t>(std::min<std::uint64_t>(value.bits, KernelNeeds::kUnknown));
            break;
        case Meaning::Queued: work.queued = time; break;
        case Meaning::Submitted: work.submitted = time; break;
        case Meaning::MemoryKind:
            if (asText(value.bytes) == "pageable") work.hostMemory = HostMemory::Pageable;
            if (asText(value.bytes) == "pinned") work.hostMemory = HostMemory::Pinned;
            break;
        }
    }
}

KernelCatalog::KernelCatalog(const Trace& trace) : m_trace(trace) {
    for (const Kernel& kernel : trace.catalog().kernels) {
        if (kernel.api == Api::Hip && kernel.codeObject != CodeObjectId::None)
            m_unread[kernel.codeObject].push_back(KernelId{static_cast<std::uint32_t>(m_needs.size())});
        m_needs.push_back({.registers = kernel.resources.registers,
                           .lds = kernel.resources.staticLds,
                           .privateBytes = kernel.resources.privateBytes});
    }
}

const KernelNeeds& KernelCatalog::needsOf(KernelId id) {
    if (toNumber(id) >= m_needs.size()) id = KernelId::None;
    if (!m_unread.empty()) readCodeObject(m_trace.kernel(id).codeObject);
    return m_needs[toNumber(id)];
}

void KernelCatalog::readCodeObject(CodeObjectId id) {
    const auto kernels = m_unread.extract(id);
    const CodeObject* code = m_trace.codeObject(id);
    if (kernels.empty() || !code) return;
    try {
        const Bytes image = m_trace.readBlob(code->image);
        const CodeObjectMetadata all = readMetadata(ElfFile(image));
        for (const KernelId kernel : kernels.mapped()) {
            const KernelMetadata* own = all.findKernel(m_trace.kernel(kernel).mangledName);
            if (!own) continue;
            // The metadata's count of vector registers has the accumulation registers in it.
            m_needs[toNumber(kernel)] = {.registers = own->vgprCount,
                                         .scalarRegisters = own->sgprCount,
                                         .lds = own->groupSegmentSize,
                                         .privateBytes = own->privateSegmentSize,
                                         .spills = saturatingAdd(own->vgprSpillCount, own->sgprSpillCount),
                                         .waveSize = own->waveSize};
        }
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): what its kernels need stays unknown.
    }
}

PinnedMemory::PinnedMemory(const Trace& trace, const std::stop_token& stop) : m_trace(trace) {
    const auto add = [&](const AllocationLifetime& lifetime) {
        const Allocation& memory = lifetime.allocation;
        if (memory.kind != MemoryKind::Host && memory.kind != MemoryKind::Managed) return;
        std::uint64_t start = memory.address;
        std::uint64_t end = saturatingAdd(start, memory.size);
        for (auto next = m_stretches.upper_bound({lifetime.process, end}); next != m_stretches.begin();) {
            const auto before = std::prev(next);
            if (before->first.first != lifetime.process || before->second < start) break;
            start = std::min(start, before->first.second);
            end = std::max(end, before->second);
            next = m_stretches.erase(before);
        }
        m_stretches[{lifetime.process, start}] = end;
    };
    // Other tools do not list all allocations, or do not give the calls' arguments.
    m_isComplete = !trace.info().properties.contains(property::kFormat) && trace.info().losses.empty();
    try {
        if (m_isComplete) trace.forEachAllocation(add, stop);
    } catch (const Error&) {
        m_isComplete = false;
    }
}

std::array<HostMemory, 2> PinnedMemory::sidesOf(const PlacedEvent& call, TrackId process) const {
    std::array<HostMemory, 2> sides{};
    if (!m_isComplete || m_trace.track(process).properties.contains(property::kFormat)) return sides;
    const std::vector<Field>& fields = m_trace.signature(call.signature).fields;
    m_trace.visitWithValues(call.id, [&](const PlacedEvent&, std::span<const Value> values) {
        for (std::size_t i = 0; i < std::min(fields.size(), values.size()); ++i) {
            const bool isSource = isOneOf(fields[i].name, {"src", "srcHost"});
            if (fields[i].kind != ValueKind::Pointer ||
                !(isSource || isOneOf(fields[i].name, {"dst", "dstHost"})))
                continue;
            const auto next = m_stretches.upper_bound({process, values[i].bits});
            const bool isPinned = next != m_stretches.begin() && std::prev(next)->first.first == process &&
                                  values[i].bits < std::prev(next)->second;
            sides[isSource ? 0 : 1] = isPinned ? HostMemory::Pinned : HostMemory::Pageable;
        }
    });
    return sides;
}

}  // namespace lanescope
