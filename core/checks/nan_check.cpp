#include "core/checks/nan_check.h"

#include <algorithm>

namespace lanescope::checks {
namespace {

using interpreter::Arg;
using interpreter::forEachLane;
using interpreter::Row;
using interpreter::Type;
using Role = InstructionRole::Kind;
using Way = NanCheck::Origin::Way;

/// Beyond these, a launch has shown all that it can.
constexpr std::size_t kMostStored = 1 << 18;

bool computesFloats(const Step& step) {
    return step.role.kind == Role::Plain && step.op->vector.present && isFloat(step.op->result.type);
}

Scalar scalarOf(const Arg& arg) {
    if (arg.widenHalf || arg.type == Type::Float16 || arg.type == Type::Float16Pair) return Scalar::Half;
    return arg.type == Type::Float64 ? Scalar::Double : Scalar::Float;
}

/// An operand's number in one lane. Of two side by side, the one that is further from finite.
std::uint64_t numberIn(const Row* rows, const Arg& arg, bool isPacked, unsigned lane) {
    const Scalar scalar = scalarOf(arg);
    if (scalar == Scalar::Double) return rows[0][lane] | std::uint64_t{rows[1][lane]} << 32;
    const std::uint32_t first = scalar == Scalar::Half ? rows[0][lane] & 0xFFFF : rows[0][lane];
    const std::uint32_t second = scalar == Scalar::Half ? rows[0][lane] >> 16 : isPacked ? rows[1][lane] : 0;
    if (!isPacked && arg.type != Type::Float16Pair) return arg.part == isa::Part::Word1 ? second : first;
    return finitenessOf(scalar, second) > finitenessOf(scalar, first) ? second : first;
}

/// The lanes of a result that may be a NaN or an infinity. This is what most instructions cost.
LaneMask suspectLanes(const Row* rows, const Arg& arg) {
    const Scalar scalar = scalarOf(arg);
    const std::uint32_t first = scalar == Scalar::Half ? 0x7C00 : 0x7F80'0000;
    const std::uint32_t second = scalar == Scalar::Half     ? 0x7C00'0000
                                 : scalar == Scalar::Double ? 0x7FF0'0000
                                                            : first;
    const Row& high = rows[arg.words - 1];
    const Row& low = scalar == Scalar::Double ? high : rows[0];
    const auto isSuspect = [&](unsigned lane) {
        return ((low[lane] & first) == first) | ((high[lane] & second) == second);
    };
    std::uint32_t any = 0;
    for (unsigned lane = 0; lane < interpreter::kMaxLanes; ++lane)
        any |= static_cast<std::uint32_t>(isSuspect(lane));
    LaneMask lanes = 0;
    for (unsigned lane = 0; any != 0 && lane < interpreter::kMaxLanes; ++lane)
        lanes |= LaneMask{isSuspect(lane) != 0} << lane;
    return lanes;
}

/// A float, or the upper half of a double, as compilers spell infinities and NaNs.
bool isNonFiniteConstant(const Arg& arg) {
    const std::uint64_t size = arg.constant & 0x7FFF'FFFF;
    return arg.kind == Arg::Kind::Constant && arg.words == 1 &&
           (size == 0x7F80'0000 || size == 0x7FC0'0000 || size == 0x7FF0'0000 || size == 0x7FF8'0000);
}

}  // namespace

void NanCheck::beginGroup(const Step& step) {
    m_shadow.beginGroup(step);
    m_origins.beginGroup(step);
}

void NanCheck::beforeInstruction(const Step& step) {
    m_shadow.select(step);
    if (!computesFloats(step)) {
        m_shadow.propagate(step);
        return markConstants(step);
    }
    for (std::size_t i = 0; i < m_sources.size(); ++i) {
        const Arg& source = step.op->sources[i];
        for (unsigned word = 0; word < std::min<unsigned>(source.words, 2); ++word) {
            if (source.kind != Arg::Kind::Vector) {
                m_sources[i][word].fill(static_cast<std::uint32_t>(valueOf(*step.wave, source) >> 32 * word));
            } else if (source.index + word < step.wave->vectors.size()) {
                m_sources[i][word] = step.wave->vectors[source.index + word];
            }
        }
    }
}

void NanCheck::markConstants(const Step& step) {
    const interpreter::Op& op = *step.op;
    if (step.role.kind == Role::Move && isNonFiniteConstant(op.sources[0]))
        m_shadow.setTag(op.result, step.exec, m_origins.add(step, {Way::Constant, step.place(0)}, true));
    if (step.role.kind != Role::Select || !m_shadow.isInUse()) return;
    Tag chosen = 0;
    forEachLane(m_shadow.taggedLanes(op.result) & step.exec, [&](unsigned lane) {
        const Tag tag = m_shadow.tagOf(op.result, lane);
        if ((tag & kWeakTag) == 0) return;
        if (chosen == 0) chosen = m_origins.add(step, {Way::Chosen, step.place(lane)}, true);
        m_shadow.setTag(op.result, LaneMask{1} << lane, chosen);
    });
}

void NanCheck::afterInstruction(const Step& step) {
    if (step.role.kind == Role::Memory) m_shadow.finishAccess(step);
    if (step.role.kind == Role::Matrix) markMatrix(step);
    if (computesFloats(step)) markComputed(step);
}

Tag NanCheck::tagOfResult(const Step& step, unsigned lane, Finiteness kind) {
    const interpreter::Op& op = *step.op;
    Origin origin{Way::Computed, {}, scalarOf(op.result)};
    Tag inherited = 0;
    for (std::size_t i = 0; i < op.sources.size(); ++i) {
        const Arg& source = op.sources[i];
        if (!isFloat(source.type) && source.type != Type::Float16Pair) continue;
        const unsigned from = i == 0 && op.permutation ? op.permutation->source[lane] : lane;
        const std::uint64_t bits = numberIn(m_sources[i].data(), source, step.role.isPacked, from);
        origin.operands.at(origin.operandCount++) =
            toDouble(scalarOf(source), bits) * (source.negate ? -1 : 1);
        if (finitenessOf(scalarOf(source), bits) != kind || source.kind == Arg::Kind::Constant) continue;
        // One with no tag was loaded as it is, and so given.
        const Tag tag = m_shadow.tagOf(source, from);
        if (tag == 0) return 0;
        if (inherited == 0 || (tag & kWeakTag) == 0) inherited = tag;
    }
    if (inherited != 0) return inherited;
    origin.place = step.place(lane);
    return m_origins.add(step, origin);
}

void NanCheck::markComputed(const Step& step) {
    const Arg& result = step.op->result;
    const Row* rows = &step.wave->vectors[result.index];
    const LaneMask suspects = suspectLanes(rows, result) & step.exec;
    if (suspects == 0 && !m_shadow.isInUse()) return;
    // The result may be one of the sources, whose tags are needed until all lanes are done.
    std::array<Tag, interpreter::kMaxLanes> tags{};
    forEachLane(suspects, [&](unsigned lane) {
        const Finiteness kind =
            finitenessOf(scalarOf(result), numberIn(rows, result, step.role.isPacked, lane));
        if (kind != Finiteness::Finite) tags[lane] = tagOfResult(step, lane, kind);
    });
    m_shadow.setTag(result, step.exec & (result.part == isa::Part::Dword ? interpreter::kAllLanes : 0), 0);
    forEachLane(suspects, [&](unsigned lane) {
        if (tags[lane] != 0) m_shadow.setTag(result, LaneMask{1} << lane, tags[lane]);
    });
}

/// Which inputs a result comes from is not followed. So it counts as chosen, which holds only in a launch
/// that was given no such value.
void NanCheck::markMatrix(const Step& step) {
    Tag tag = 0;
    for (unsigned word = 0; word < step.op->result.words; ++word) {
        const Arg one{.kind = Arg::Kind::Vector,
                      .type = Type::Float32,
                      .words = 1,
                      .index = static_cast<std::uint16_t>(step.op->result.index + word)};
        const LaneMask lanes = suspectLanes(&step.wave->vectors[one.index], one) & ~m_shadow.taggedLanes(one);
        if (lanes == 0) continue;
        if (tag == 0) tag = m_origins.add(step, {Way::Chosen, step.place(interpreter::firstLane(lanes))});
        m_shadow.setTag(one, lanes, tag);
    }
}

void NanCheck::beforeAccess(const Step& step, const MemoryAccess& access) {
    if (access.space != Space::Global) return m_shadow.accessLocal(step, access, {});
    if (m_shadow.isInUse() || !m_stored.empty()) accessGlobal(step, access);
}

void NanCheck::accessGlobal(const Step& step, const MemoryAccess& access) {
    for (unsigned word = 0; word * 4 < access.size; ++word) {
        const bool loads = access.kind == MemoryAccess::Kind::Load;
        const Arg data = loads ? Arg{} : m_shadow.storedRegister(step, access, word);
        forEachLane(
            m_stored.empty() ? m_shadow.taggedLanes(data) & access.lanes : access.lanes, [&](unsigned lane) {
                const std::uint64_t address = access.addressOf(lane) + std::uint64_t{4} * word;
                if (loads) {
                    if (const auto stored = m_stored.find(address); stored != m_stored.end()) {
                        const Origin& origin = stored->second.origin;
                        m_shadow.setLoaded(step, access, word, lane,
                                           m_origins.add(step, origin, origin.way != Way::Computed));
                    }
                    return;
                }
                const Tag tag = m_shadow.tagOf(data, lane);
                const std::uint32_t bits = access.data[word][lane];
                // All the exponents of a half, a float or a double have these.
                const bool mayBeNonFinite = (bits & 0x7C00) == 0x7C00 || (bits & 0x7C00'0000) == 0x7C00'0000;
                if (tag == 0 || !mayBeNonFinite) {
                    if (access.kind == MemoryAccess::Kind::Store) m_stored.erase(address);
                } else if (m_stored.size() < kMostStored) {
                    Origin origin = m_origins.of(step, tag);
                    // A constant has no lane of its own, and mostly no line.
                    if (origin.way == Way::Constant) origin.place = step.place(lane);
                    if (origin.way == Way::Chosen)
                        origin.place = {origin.place.site, step.groupNumber, step.place(lane).wave,
                                        step.place(lane).lane};
                    m_stored[address] = {origin, m_storeCount++};
                }
            });
    }
}

}  // namespace lanescope::checks
