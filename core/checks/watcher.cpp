#include "core/checks/watcher.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/grid_order.h"
#include "core/interpreter/code_cache.h"

namespace lanescope::checks {

Place Step::place(unsigned lane) const {
    Site& last = watcher->knownAt(pc).site;
    const std::vector<std::uint64_t>& calls = wave->callStack;
    if (last == 0 ||
        !std::ranges::equal(
            std::span(watcher->addressesOf(last)).first(watcher->addressesOf(last).size() - 1), calls))
        last = watcher->siteOf(pc, calls);
    return {last, groupNumber, static_cast<std::uint8_t>(wave->index), static_cast<std::uint8_t>(lane)};
}

Watcher::Watcher(const replaying::PreparedLaunch& prepared) : m_prepared(prepared) {
    const std::vector<replaying::PlacedRegion>& regions = prepared.regions();
    const auto endOf = [&](std::size_t i) { return regions[i].address + regions[i].saved->allocation.size; };
    for (std::size_t i = 0; i < regions.size(); ++i) {
        const auto [known, isNew] = m_regions.emplace(endOf(i), i);
        if (regions[i].address < regions[known->second].address) known->second = i;
    }
    // One that lies within another would hide the start of that.
    std::uint64_t covered = UINT64_MAX;
    for (auto it = m_regions.end(); it != m_regions.begin();) {
        const std::uint64_t start = regions[(--it)->second].address;
        if (start >= covered) it = m_regions.erase(it);
        covered = std::min(covered, start);
    }
}

std::optional<std::size_t> Watcher::regionAt(std::uint64_t address) {
    const auto holds = [&](std::size_t index) {
        const replaying::PlacedRegion& region = m_prepared.regions()[index];
        return address - region.address < region.saved->allocation.size;
    };
    if (!m_regions.empty() && holds(m_lastRegion)) return m_lastRegion;
    const auto above = m_regions.upper_bound(address);
    if (above == m_regions.end() || !holds(above->second)) return std::nullopt;
    return m_lastRegion = above->second;
}

Site Watcher::siteOf(std::uint64_t pc, const std::vector<std::uint64_t>& callStack) {
    // Recursion would else make a site of each depth.
    constexpr std::ptrdiff_t kMostCalls = 32;
    std::vector<std::uint64_t> addresses(callStack.end() - std::min(std::ssize(callStack), kMostCalls),
                                         callStack.end());
    addresses.push_back(pc);
    const auto [known, isNew] = m_siteIds.try_emplace(std::move(addresses), m_sites.size() + 1);
    if (isNew) m_sites.push_back(&known->first);
    return known->second;
}

isa::Instruction Watcher::instructionAt(std::uint64_t pc) const {
    const auto code = m_dispatch->memory().code(pc);
    return code ? code->instructionAt(pc - code->region().address, *m_dispatch) : isa::Instruction{};
}

Watcher::Known& Watcher::knownAt(std::uint64_t pc) {
    constexpr std::size_t kPageLength = 1024;
    const std::uint64_t word = (pc - m_prepared.code().loadAddress()) / 4;
    if (word / kPageLength >= m_code.size()) m_code.resize(word / kPageLength + 1);
    auto& page = m_code[word / kPageLength];
    if (!page) page = std::make_unique<std::array<Known, kPageLength>>();
    Known& known = (*page)[word % kPageLength];
    if (std::exchange(known.isDecoded, true)) return known;
    const isa::Instruction instruction = instructionAt(pc);
    known.role = InstructionRole::of(instruction.mnemonic);
    if (!instruction.paired.empty()) known.secondRole = InstructionRole::of(instruction.paired[0].mnemonic);
    return known;
}

void Watcher::beforeInstruction(const interpreter::WorkGroup& group, const interpreter::Wave& wave,
                                const interpreter::Op& op) {
    m_step.wave = &wave;
    m_step.op = &op;
    m_step.pc = wave.pc;
    m_step.exec = wave.exec();
    m_step.role = knownAt(wave.pc).role;
    if (op.isSecondInText) m_step.role = knownAt(wave.pc).secondRole;
    if (indexesRegisters(op, wave)) {
        applyRegisterIndex(m_indexed = op, wave);
        m_step.op = &m_indexed;
    }
    if (std::exchange(m_step.group, &group) != &group) {
        const auto [running, isNew] = m_running.try_emplace(&group);
        if (isNew) {
            if (m_freeSlots.empty()) m_freeSlots.push_back(static_cast<std::uint32_t>(m_running.size() - 1));
            running->second = {static_cast<std::uint32_t>(numberInGrid(group.id(), m_dispatch->groupCount())),
                               m_freeSlots.back()};
            m_freeSlots.pop_back();
        }
        std::tie(m_step.groupNumber, m_step.slot) = running->second;
        for (Check* check : isNew ? std::span(m_checks) : std::span<Check*>()) check->beginGroup(m_step);
    }
    for (Check* check : m_checks) check->beforeInstruction(m_step);
}

void Watcher::beforeAccess(const MemoryAccess& access) {
    for (Check* check : m_checks) check->beforeAccess(m_step, access);
}

void Watcher::afterInstruction() {
    for (Check* check : m_checks) check->afterInstruction(m_step);
    if (!m_step.group->ended()) return;
    for (Check* check : m_checks) check->endGroup(m_step);
    m_freeSlots.push_back(m_step.slot);
    m_running.erase(std::exchange(m_step.group, nullptr));
}

}  // namespace lanescope::checks
