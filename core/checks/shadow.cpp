#include "core/checks/shadow.h"

#include <algorithm>

namespace lanescope::checks {
namespace {

using interpreter::forEachLane;
using interpreter::kAllLanes;
using interpreter::kMaxLanes;
using Arg = interpreter::Arg;
using Role = InstructionRole::Kind;

constexpr Arg kExec{.kind = Arg::Kind::Scalar, .words = 2, .index = isa::kExec};

Tag stronger(Tag one, Tag other) {
    return one == 0 || ((one & kWeakTag) != 0 && other != 0 && (other & kWeakTag) == 0) ? other : one;
}

Arg wordOf(Arg arg, unsigned word) {
    arg.index = static_cast<std::uint16_t>(arg.index + word);
    arg.words = 1;
    return arg;
}

bool hasBit(std::uint64_t bits, unsigned position) {
    return (bits >> position & 1) != 0;
}

}  // namespace

std::uint64_t valueOf(const interpreter::Wave& wave, const Arg& arg, unsigned lane) {
    if (arg.kind == Arg::Kind::Vector)
        return arg.index < wave.vectors.size() ? wave.vectors[arg.index][lane] : 0;
    if (arg.kind != Arg::Kind::Scalar) return arg.constant;
    return arg.words == 1 ? wave.scalars[arg.index] : wave.scalarPair(arg.index);
}

void Shadow::beginGroup(const Step& step) {
    GroupState& group = m_groups[step];
    group.lds.assign(step.group->lds().size() / 4, {});
    group.waves.resize(step.group->waves().size());
    for (WaveState& wave : group.waves) {
        wave.scratch.clear();
        if (wave.isInUse) wave = {};
    }
}

std::pair<std::uint64_t, Tag> Shadow::scalarTags(const Arg& arg) const {
    if (arg.kind != Arg::Kind::Scalar) return {};
    const ScalarRegister low = m_wave->scalars[arg.index];
    const ScalarRegister high = arg.words > 1 ? m_wave->scalars[arg.index + 1] : ScalarRegister{};
    return {low.bits | std::uint64_t{high.bits} << 32, stronger(low.tag, high.tag)};
}

LaneMask Shadow::taggedLanes(const Arg& arg) const {
    if (arg.kind != Arg::Kind::Vector) return scalarTags(arg).first != 0 ? kAllLanes : 0;
    LaneMask lanes = 0;
    for (std::size_t i = arg.index; i < std::min<std::size_t>(arg.index + arg.words, m_wave->vectors.size());
         ++i)
        lanes |= m_wave->vectors[i].lanes;
    return lanes;
}

Tag Shadow::tagOf(const Arg& arg, unsigned lane) const {
    if (arg.kind != Arg::Kind::Vector) return scalarTags(arg).second;
    Tag tag = 0;
    for (std::size_t i = arg.index; i < std::min<std::size_t>(arg.index + arg.words, m_wave->vectors.size());
         ++i) {
        if (hasBit(m_wave->vectors[i].lanes, lane)) tag = stronger(tag, m_wave->vectors[i].tags[lane]);
    }
    return tag;
}

void Shadow::setScalarTags(const Arg& arg, std::uint64_t bits, Tag tag) {
    for (unsigned word = 0; word < arg.words && arg.kind == Arg::Kind::Scalar; ++word) {
        const auto part = static_cast<std::uint32_t>(
            tag == 0 || arg.index + word >= isa::kExec ? 0 : bits >> word % 2 * 32);
        m_wave->scalars[arg.index + word] = {part, part != 0 ? tag : 0};
    }
}

void Shadow::setTag(const Arg& arg, LaneMask lanes, Tag tag) {
    m_wave->isInUse |= tag != 0;
    if (arg.kind != Arg::Kind::Vector) return setScalarTags(arg, kAllLanes, tag);
    std::vector<Register>& vectors = m_wave->vectors;
    if (tag != 0 && vectors.size() < std::size_t{arg.index} + arg.words)
        vectors.resize(arg.index + arg.words);
    for (std::size_t i = arg.index; i < std::min<std::size_t>(arg.index + arg.words, vectors.size()); ++i) {
        vectors[i].lanes = tag != 0 ? vectors[i].lanes | lanes : vectors[i].lanes & ~lanes;
        if (tag != 0) forEachLane(lanes, [&](unsigned lane) { vectors[i].tags[lane] = tag; });
    }
}

std::pair<std::uint64_t, Tag> Shadow::propagate(const Step& step) {
    if (!m_wave->isInUse || step.role.kind == Role::Memory) return {};
    if (step.role.isScalar) return propagateScalar(step);
    const interpreter::Op& op = *step.op;
    const auto chosenLane = [&] {
        return static_cast<unsigned>(valueOf(*step.wave, op.sources[1]) % step.wave->size);
    };
    switch (step.role.kind) {
    case Role::ReadLane: setTag(op.result, 0, tagOf(op.sources[0], chosenLane())); break;
    case Role::ReadFirstLane:
        setTag(op.result, 0, tagOf(op.sources[0], interpreter::firstLane(step.exec)));
        break;
    case Role::WriteLane:
        // A spilled mask has tags for some of its lanes only, and tagging them all would accuse the others.
        setTag(
            op.result, LaneMask{1} << chosenLane(),
            static_cast<std::uint32_t>(~scalarTags(op.sources[0]).first) == 0 ? tagOf(op.sources[0], 0) : 0);
        break;
    default: return propagateVector(step);
    }
    return {};
}

std::pair<std::uint64_t, Tag> Shadow::propagateScalar(const Step& step) {
    const interpreter::Op& op = *step.op;
    const Arg& second = step.role.savesExec ? kExec : op.sources[1];
    const auto [oneBits, oneTag] = scalarTags(op.sources[0]);
    const auto [otherBits, otherTag] = scalarTags(second);
    const std::uint64_t one = valueOf(*step.wave, op.sources[0]);
    const bool inverts = step.role.kind == Role::AndNot || step.role.kind == Role::OrNot;
    const std::uint64_t other = inverts ? ~valueOf(*step.wave, second) : valueOf(*step.wave, second);

    Tag tag = stronger(oneTag, otherTag);
    std::uint64_t bits = tag != 0 ? kAllLanes : 0;
    switch (step.role.kind) {
    // A bit that the other operand settles is known.
    case Role::And:
    case Role::AndNot: bits = (oneBits & (other | otherBits)) | (otherBits & one); break;
    case Role::Or:
    case Role::OrNot: bits = (oneBits & (~other | otherBits)) | (otherBits & ~one); break;
    case Role::Move:
    case Role::Xor: bits = oneBits | otherBits; break;
    case Role::ScalarSelect:
        std::tie(bits, tag) = m_wave->scc != 0 ? std::pair(kAllLanes, m_wave->scc)
                                               : scalarTags(op.sources[step.wave->scc ? 0 : 1]);
        break;
    default: break;
    }
    if (op.result.words == 1) bits &= UINT32_MAX;
    if (step.role.writesScc) m_wave->scc = bits != 0 ? tag : 0;
    setScalarTags(op.result, step.role.savesExec ? 0 : bits, tag);
    const bool setsExec =
        step.role.savesExec || (op.result.kind == Arg::Kind::Scalar && op.result.index == isa::kExec);
    return setsExec && bits != 0 ? std::pair(bits, tag) : std::pair<std::uint64_t, Tag>();
}

Tag Shadow::resultTag(const Step& step, unsigned word, unsigned lane) const {
    const interpreter::Op& op = *step.op;
    const auto [flagBits, flagTag] = scalarTags(op.flagsIn);
    Tag tag = hasBit(flagBits, lane) ? flagTag : 0;
    switch (step.role.kind) {
    case Role::Select:
        return stronger(tagOf(op.sources[hasBit(valueOf(*step.wave, op.flagsIn), lane) ? 1 : 0], lane), tag);
    case Role::Pull: {
        const auto reach = static_cast<unsigned>(op.secondImmediate);
        const auto from = static_cast<unsigned>(
            (lane & ~reach) | ((valueOf(*step.wave, op.sources[0], lane) + op.immediate) / 4 & reach));
        return hasBit(step.exec, from) ? tagOf(op.sources[1], from) : 0;
    }
    // Where each result comes from is not followed, and a tag on all would accuse the innocent.
    case Role::Shuffle: return 0;
    case Role::Matrix: return tagOf(wordOf(op.sources[2], word), lane);
    default: break;
    }
    for (unsigned i = 0; i < op.sources.size(); ++i) {
        const bool isPair = step.role.isPacked && op.result.words == 2;
        if (isPair && !op.kernel && i != word) continue;
        const std::uint8_t halves = word == 0 || !op.kernel ? op.vector.selectLow : op.vector.selectHigh;
        const Arg source = isPair ? wordOf(op.sources[i], hasBit(halves, i) ? 1 : 0) : op.sources[i];
        const bool isPermuted = i == 0 && op.permutation && hasBit(op.permutation->hasSource, lane);
        tag = stronger(tag, tagOf(source, isPermuted ? op.permutation->source[lane] : lane));
    }
    return tag;
}

std::pair<std::uint64_t, Tag> Shadow::propagateVector(const Step& step) {
    const interpreter::Op& op = *step.op;
    LaneMask suspects = scalarTags(op.flagsIn).first;
    for (const Arg& source : op.sources) suspects |= taggedLanes(source);
    if (suspects != 0 && (op.permutation || step.role.kind == Role::Pull)) suspects = kAllLanes;
    const LaneMask written = step.exec & (op.permutation ? op.permutation->enabled : kAllLanes);

    LaneMask flags = 0;
    Tag flagTag = 0;
    forEachLane(suspects & written, [&](unsigned lane) {
        for (unsigned word = 0; word < std::max<unsigned>(op.result.words, 1); ++word) {
            const Tag tag = resultTag(step, word, lane);
            if (tag == 0) continue;
            if (op.result) m_loaded.push_back({wordOf(op.result, word), lane, tag});
            flags |= LaneMask{1} << lane;
            flagTag = stronger(flagTag, tag);
        }
    });
    setScalarTags(op.flagsOut, flags, flagTag);
    const bool keepsRest =
        op.result.part != isa::Part::Dword && op.vector.unusedBits == isa::UnusedBits::Preserve;
    if (op.result && !keepsRest) setTag(op.result, written, 0);
    for (const Loaded& it : m_loaded) setTag(it.target, LaneMask{1} << it.lane, it.tag);
    m_loaded.clear();
    return op.vector.writesExec ? std::pair(flags, flagTag) : std::pair<std::uint64_t, Tag>();
}

Arg Shadow::storedRegister(const Step& step, const MemoryAccess& access, unsigned word) const {
    const std::vector<interpreter::Row>& rows = step.wave->vectors;
    const bool isInPlace =
        std::less_equal()(rows.data(), access.data) && std::less()(access.data, rows.data() + rows.size());
    if (!isInPlace) return wordOf(step.op->sources[1], word);
    return {.kind = Arg::Kind::Vector,
            .words = 1,
            .index = static_cast<std::uint16_t>(access.data - rows.data() + word)};
}

Shadow::Cell* Shadow::cellAt(const Step& step, Space space, unsigned lane, std::uint64_t address) {
    if (space == Space::Shared)
        return address / 4 < m_group->lds.size() ? &m_group->lds[address / 4] : nullptr;
    if (address >= step.wave->privateSize) return nullptr;
    const std::size_t index = address / 4 * kMaxLanes + lane;
    if (index >= m_wave->scratch.size()) m_wave->scratch.resize((address / 4 + 1) * kMaxLanes);
    return &m_wave->scratch[index];
}

void Shadow::accessLocal(const Step& step, const MemoryAccess& access, const FreshTag& fresh) {
    if (!fresh && !m_wave->isInUse && access.space == Space::Private) return;
    const std::uint32_t bytes = (1U << std::min(access.size, 4U)) - 1;
    const bool reads = access.kind == MemoryAccess::Kind::Load ||
                       (access.kind == MemoryAccess::Kind::Atomic && !step.role.exchanges);
    for (unsigned word = 0; word * 4 < access.size; ++word) {
        const Arg stored =
            access.kind == MemoryAccess::Kind::Load ? Arg{} : storedRegister(step, access, word);
        const LaneMask taggedData = taggedLanes(stored);
        forEachLane(access.lanes, [&](unsigned lane) {
            const std::uint64_t address = access.addressOf(lane) + std::uint64_t{4} * word;
            Cell outside;
            Cell* const found = cellAt(step, access.space, lane, address);
            Cell& cell = found != nullptr ? *found : outside;
            const std::uint32_t shifted = bytes << address % 4;
            const std::uint32_t mask = shifted & 0xF;
            Tag tag = 0;
            if (reads) {
                const std::uint32_t suspect = (cell.tagged | (fresh ? ~cell.written : 0)) & mask;
                if (m_needsAllBytes ? suspect == mask : suspect != 0)
                    tag = (cell.tagged & mask) != 0 ? cell.tag : fresh(lane, address);
                if (tag != 0) setLoaded(step, access, word, lane, tag);
            }
            if (access.kind == MemoryAccess::Kind::Load) return;
            if (hasBit(taggedData, lane)) tag = stronger(tag, tagOf(stored, lane));
            cell = {tag != 0 ? tag : cell.tag, cell.written | mask,
                    tag != 0 ? cell.tagged | mask : cell.tagged & ~mask};
            if (Cell* next = shifted > 0xF ? cellAt(step, access.space, lane, address + 4) : nullptr)
                next->written |= shifted >> 4;
        });
    }
}

void Shadow::setLoaded(const Step& step, const MemoryAccess& access, unsigned word, unsigned lane, Tag tag) {
    if (access.firstWord + word < step.op->result.words)
        m_loaded.push_back({wordOf(step.op->result, access.firstWord + word), lane, tag});
}

void Shadow::finishAccess(const Step& step) {
    const interpreter::Op& op = *step.op;
    if (m_wave->isInUse && op.result && op.transfer.half == interpreter::Transfer::Half::Whole)
        setTag(op.result, step.exec, 0);
    for (const Loaded& it : m_loaded) setTag(it.target, LaneMask{1} << it.lane, it.tag);
    m_loaded.clear();
}

}  // namespace lanescope::checks
