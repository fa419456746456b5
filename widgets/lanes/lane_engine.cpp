#include "widgets/lanes/lane_engine.h"

#include <algorithm>

#include "core/base/error.h"

namespace lanescope {
namespace {

constexpr std::uint32_t kMostFrames = 200;

}  // namespace

void LaneEngine::open(std::unique_ptr<LaneSession> session) {
    m_session = std::move(session);
    m_console = std::make_unique<Console>(*m_session);
}

void LaneEngine::readValues() {
    WaveInfo wave = m_session->wave(m_session->selectedThread());
    std::vector<Register> registers = m_session->registers(wave.thread);
    if (wave.thread != m_last.wave.thread) {
        m_last.previousRegisters.clear();
        m_last.previousColumns.clear();
        m_last.previousMemory = {};
    } else if (wave.step != m_last.wave.step ||
               !std::ranges::equal(registers, m_last.registers, {}, &Register::values, &Register::values)) {
        m_last.previousRegisters = std::move(m_last.registers);
        m_last.previousColumns = std::move(m_last.columns);
        m_last.previousMemory = std::move(m_last.memory);
    }
    m_last.wave = std::move(wave);
    m_last.registers = std::move(registers);
    m_last.columns = tabulate(*m_session, m_expressions);
    const ReplayControl* replay = m_session->replayControl();
    if (replay == nullptr) return;
    m_last.memory = replay->memoryOf(m_last.wave.thread);
    m_last.endedGroups = replay->endedGroups();
    m_last.study = replay->study();
}

void LaneEngine::readCode(const CodePlace& place) {
    if (place.location) m_last.sourceFile = place.location->file;
    if (!m_last.sourceFile.empty()) m_last.source = m_session->source(m_last.sourceFile);
    const auto& code = m_last.disassembly;
    if (m_last.wave.state == WaveState::Ended ||
        (code && !code->empty() && code->front().address <= place.pc && place.pc <= code->back().address))
        return;
    try {
        m_last.disassembly =
            std::make_shared<const std::vector<DisassemblyLine>>(m_session->disassemble(place.pc));
    } catch (const Error&) {
        // It is in no function: after a wild jump, or in a library without symbols.
        m_last.disassembly = std::make_shared<const std::vector<DisassemblyLine>>();
    }
}

std::shared_ptr<const LaneSnapshot> LaneEngine::takeSnapshot() {
    m_last.isRunning = m_console->isRunning();
    if (m_last.isRunning) {
        for (std::uint32_t lane = 0; lane < m_last.wave.usedLanes; ++lane)
            m_last.wave.lanes[lane].state = LaneState::Running;
        return std::make_shared<const LaneSnapshot>(m_last);
    }
    const LaneFocus focus = m_session->focus();
    m_last.shape = m_session->shape();
    m_last.lane = focus.lane;
    m_last.frame = focus.frame;
    m_last.frames = m_session->frames(focus.thread, focus.lane, kMostFrames);
    m_last.breakpoints = m_session->breakpoints();
    readValues();
    readCode(m_last.place());
    return std::make_shared<const LaneSnapshot>(m_last);
}

}  // namespace lanescope
