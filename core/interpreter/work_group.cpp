#include "core/interpreter/work_group.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/base/grid_order.h"
#include "core/interpreter/executor.h"

namespace lanescope::interpreter {
namespace {

/// Hardware hands out LDS in blocks, and an access anywhere in the last one works.
constexpr u32 kLdsBlock = 512;

void poisonRows(std::span<std::byte> bytes) {
    using Block = u32 __attribute__((vector_size(32)));
    const Block pattern = Block{} + kPoison;
    for (std::size_t done = 0; done < bytes.size(); done += sizeof(Row)) {
#pragma GCC unroll 8
        for (std::size_t i = 0; i < sizeof(Row); i += sizeof pattern)
            std::memcpy(&bytes[done + i], &pattern, sizeof pattern);
    }
}

/// The size is a multiple of a row's.
void poison(std::span<std::byte> bytes) {
    static const auto fill = fastest<poisonRows>();
    fill(bytes);
}

/// x, y and z have ten bits each.
void packWorkItems(Row& row, Dim3 first, Dim3 size, u32 lanes, u32 dimensions) {
    const u32 kept = lowBits<u32>(10 * dimensions);
    Dim3 item = first;
    for (u32 lane = 0; lane < lanes;) {
        const u32 run = std::min(lanes - lane, size.x - item.x);
        const u32 packed = (item.x | item.y << 10 | item.z << 20) & kept;
        for (std::size_t i = 0; i < run; ++i) row[lane + i] = packed + static_cast<u32>(i);
        lane += run;
        item = item.y + 1 < size.y ? Dim3{0, item.y + 1, item.z} : Dim3{0, 0, item.z + 1};
    }
}

}  // namespace

WorkGroup::WorkGroup(const Dispatch& dispatch, Dim3 id) : m_dispatch(&dispatch) {
    reset(id);
}

void WorkGroup::reset(Dim3 id) {
    const Dim3 size = m_dispatch->sizeOfGroup(id);
    if (size.volume() == 0)
        throw Error(fmt::format("The launch has no work-group ({},{},{}).", id.x, id.y, id.z));
    m_id = id;
    m_size = size;
    m_liveWaves = m_dispatch->wavesInGroup(id);
    m_wavesAtBarrier = 0;
    m_fault.reset();
    m_lds.resize((m_dispatch->settings().ldsSize + kLdsBlock - 1) / kLdsBlock * kLdsBlock);
    poison(m_lds);
    m_waves.resize(m_liveWaves);
    for (u32 index = 0; index < m_liveWaves; ++index) startWave(m_waves[index], index);
}

void WorkGroup::startWave(Wave& wave, u32 index) const {
    const KernelDescriptor& descriptor = m_dispatch->descriptor();
    const u32 size = descriptor.target.waveSize;
    // Field by field: assigning a whole Wave takes as long as a short kernel's arithmetic.
    wave.pc = m_dispatch->entry();
    wave.status = WaveStatus::Ready;
    wave.scc = false;
    wave.mode = descriptor.mode;
    wave.index = index;
    wave.size = size;
    wave.allLanes = kAllLanes >> (kMaxLanes - size);
    wave.usedLanes = std::min(size, static_cast<u32>(m_size.volume()) - index * size);
    wave.vgprCount = descriptor.vgprCount;
    wave.agprCount = descriptor.agprCount;
    wave.privateSize = m_dispatch->settings().privateSize;
    wave.executed = wave.slept = wave.gridBarrierRound = 0;
    wave.polls = 0;
    wave.callStack.clear();
    wave.callers.clear();
    wave.scratch.clear();
    wave.vectors.resize(descriptor.vgprCount);
    poison(std::as_writable_bytes(std::span(wave.vectors)));
    packWorkItems(wave.vectors[0], *workItem(index, 0), m_size, wave.usedLanes,
                  descriptor.workItemDimensions);
    if (descriptor.target.family == isa::Family::Rdna2) {
        for (u32 axis = descriptor.workItemDimensions; axis-- > 0;)
            fillRow(wave.vectors[axis],
                    [&](std::size_t lane) { return wave.vectors[0][lane] >> 10 * axis & 0x3FF; });
    }

    poison(std::as_writable_bytes(std::span(wave.scalars).first(isa::kDiscarded)));
    const u64 scratch = descriptor.target.setsUpScratch() ? kScratchWindow : joinWords(kPoison, kPoison);
    std::memcpy(&wave.scalars[flatScratchOf(descriptor.target)], &scratch, sizeof scratch);
    auto* next = std::ranges::copy(m_dispatch->userSgprs(), wave.scalars.data()).out;
    if (descriptor.wantsGroupId[0]) *next++ = m_id.x;
    if (descriptor.wantsGroupId[1]) *next++ = m_id.y;
    if (descriptor.wantsGroupId[2]) *next++ = m_id.z;
    if (descriptor.wantsGroupInfo) *next++ = (index == 0 ? 1U << 31 : 0) | index << 6 | m_liveWaves;
    // Each wave sees its own scratch at the start of the window.
    if (descriptor.wantsScratchOffset) *next = 0;

    const LaneMask used = kAllLanes >> (kMaxLanes - wave.usedLanes);
    std::memcpy(&wave.scalars[isa::kExec], &used, sizeof used);
}

std::optional<Dim3> WorkGroup::workItem(u32 wave, u32 lane) const {
    const u64 flat = u64{wave} * m_dispatch->waveSize() + lane;
    if (lane >= m_dispatch->waveSize() || flat >= m_size.volume()) return std::nullopt;
    return positionInGrid(flat, m_size);
}

StopReason WorkGroup::run(u32 wave, u64 limit, std::span<const u64> breakpoints) {
    return Executor(*m_dispatch).run(*this, wave, limit, breakpoints);
}

/// As in hardware, a wave that has ended no longer counts.
void WorkGroup::releaseBarrierIfComplete() {
    if (m_wavesAtBarrier < m_liveWaves) return;
    m_wavesAtBarrier = 0;
    for (Wave& wave : m_waves) {
        if (wave.status == WaveStatus::AtBarrier) wave.status = WaveStatus::Ready;
    }
}

}  // namespace lanescope::interpreter
