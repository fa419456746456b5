#include "core/checks/uninitialized_check.h"

#include "core/checks/bounds_check.h"

namespace lanescope::checks {

using interpreter::firstLane;
using interpreter::forEachLane;
using Role = InstructionRole::Kind;

void UninitializedCheck::beginGroup(const Step& step) {
    m_shadow.beginGroup(step);
    m_origins.beginGroup(step);
}

void UninitializedCheck::beforeInstruction(const Step& step) {
    m_shadow.select(step);
    if (!m_shadow.isInUse()) return;
    const auto decides = [] { return std::string("decides a branch"); };
    const interpreter::Op& op = *step.op;
    if (step.role.kind == Role::Memory) {
        // A speculative read of the LDS may well take its address from another.
        const bool mayBeAhead =
            op.transfer.kind == MemoryAccess::Kind::Load && op.sources[0].words == 1 && !op.sources[2];
        const LaneMask lanes = m_shadow.taggedLanes(op.sources[0]) & step.exec;
        if (lanes != 0 && !mayBeAhead)
            report(step, m_shadow.tagOf(op.sources[0], firstLane(lanes)),
                   [] { return std::string("forms an address"); });
    } else if (step.role.kind == Role::BranchOnScc) {
        report(step, m_shadow.sccTag(), decides);
    } else if (step.role.kind == Role::BranchOnVcc) {
        const auto [bits, tag] =
            m_shadow.scalarTags({.kind = interpreter::Arg::Kind::Scalar, .words = 2, .index = isa::kVcc});
        if ((step.wave->vcc() & ~bits) == 0) report(step, tag, decides);
    } else {
        report(step, m_shadow.propagate(step).second, decides);
    }
}

void UninitializedCheck::beforeAccess(const Step& step, const MemoryAccess& access) {
    if (access.space == Space::Global) {
        if (access.kind != MemoryAccess::Kind::Load && m_shadow.isInUse()) checkStored(step, access);
        return accessGlobal(step, access);
    }
    m_shadow.accessLocal(step, access, [&](unsigned lane, std::uint64_t address) {
        return m_origins.add(step, {step.place(lane), {access.space, address}});
    });
}

void UninitializedCheck::afterInstruction(const Step& step) {
    if (step.role.kind == Role::Memory) m_shadow.finishAccess(step);
}

void UninitializedCheck::accessGlobal(const Step& step, const MemoryAccess& access) {
    forEachLane(access.lanes, [&](unsigned lane) {
        const std::uint64_t address = access.addressOf(lane);
        const std::optional<std::size_t> region = step.watcher->regionAt(address);
        if (!region || m_written[*region].bytes == nullptr) return;
        ByteSet& written = *m_written[*region].bytes;
        const std::uint64_t start =
            m_written[*region].offset + address - step.watcher->prepared().regions()[*region].address;
        for (std::uint32_t at = 0;
             at < access.size && access.kind != MemoryAccess::Kind::Store && !step.role.exchanges; at += 4) {
            if (written.hasAny(start + at, start + std::min(at + 4, access.size))) continue;
            const Tag tag = m_origins.add(step, {step.place(lane), {Space::Global, address + at}});
            if (access.kind == MemoryAccess::Kind::Atomic) {
                report(step, tag, [] { return std::string("is changed by an atomic"); });
            } else {
                m_shadow.setLoaded(step, access, at / 4, lane, tag);
            }
        }
        if (access.kind != MemoryAccess::Kind::Load) written.add(start, start + access.size);
    });
}

void UninitializedCheck::checkStored(const Step& step, const MemoryAccess& access) {
    for (unsigned word = 0; word * 4 < access.size; ++word) {
        const interpreter::Arg stored = m_shadow.storedRegister(step, access, word);
        forEachLane(m_shadow.taggedLanes(stored) & access.lanes, [&](unsigned lane) {
            const std::uint64_t address = access.addressOf(lane) + std::uint64_t{4} * word;
            if (!step.watcher->regionAt(address)) return;
            const auto [buffer, offset] = m_reporter.bufferAt(address);
            const ElementType* type = buffer != nullptr ? &buffer->range.type : nullptr;
            const bool isPadding = type != nullptr && offset >= buffer->range.origin &&
                                   type->componentAt((offset - buffer->range.origin) % type->size) == nullptr;
            if (!isPadding)
                report(step, m_shadow.tagOf(stored, lane),
                       [&] { return "goes into " + m_reporter.nameOf({Space::Global, address}); });
        });
    }
}

void UninitializedCheck::report(const Step& step, Tag tag, const std::function<std::string()>& use) {
    if (tag == 0) return;
    const auto& [place, location] = m_origins.of(step, tag);
    const bool isOutside = location.space == Space::Shared && !isInsideLds(step, location.address, 1);
    const Kind kind = isOutside ? Kind::OutOfBounds : Kind::Uninitialized;
    if (!m_options.wants(kind) || !m_reporter.isNew(kind, place.site)) return;
    const Site used = step.place(0).site;
    Finding finding = m_reporter.findingAt(kind, place, location);
    finding.otherLocation = m_reporter.lineOf(used);
    finding.message =
        fmt::format("In {}, it reads {}, which {}. The value {} at {}.", m_reporter.nameOf(place),
                    location.space == Space::Private ? "a local variable" : m_reporter.nameOf(location),
                    isOutside ? "lies outside the LDS that it was given" : "nothing has written", use(),
                    m_reporter.nameOf(used));
    m_reporter.report(std::move(finding));
}

}  // namespace lanescope::checks
