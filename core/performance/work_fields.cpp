#include "core/performance/work_fields.h"

#include "core/base/strings.h"
#include "core/trace/catalog.h"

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

}  // namespace lanescope
