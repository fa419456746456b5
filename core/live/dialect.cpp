#include "core/live/dialect.h"

#include <fmt/core.h>

#include "core/base/strings.h"
#include "core/live/mi_values.h"

namespace lanescope::live {
namespace {

/// Nothing for one that is neither a number nor a list of them.
std::optional<Register> registerOf(const std::string& name, std::string_view text) {
    const bool isVector = text.starts_with("{0x");
    const bool isNumbered = name.find_first_of("0123456789") != std::string::npos;
    Register result{name, isVector     ? Register::Kind::Vector
                          : isNumbered ? Register::Kind::Scalar
                                       : Register::Kind::Special};
    for (text = trimmed(text, "{}"); !text.empty();) {
        const std::optional<std::int64_t> value =
            readingOf(std::string(trimmed(takeUpTo(text, ',')))).integer;
        if (!value) return std::nullopt;
        result.values.push_back(static_cast<std::uint64_t>(*value));
        if (result.values.back() > UINT32_MAX) result.bits = 64;
    }
    return result.values.empty() || name.empty() ? std::nullopt : std::optional(result);
}

}  // namespace

LaneFocus Dialect::arrive(const MiValue& stop) {
    m_threads.clear();
    m_waves.clear();
    m_selected.reset();
    m_registerNames = {};
    const MiValue list = m_process.ask("-thread-list-ids").results;
    for (const MiValue& id : list["thread-ids"].items) m_threads.insert(id.number());
    const ThreadNumber thread =
        (stop["thread-id"].isEmpty() ? list["current-thread-id"] : stop["thread-id"]).number();
    return {thread, static_cast<std::uint32_t>(stop["lane-id"].number())};
}

std::optional<ThreadNumber> Dialect::nextThread(ThreadNumber from) {
    const auto found = m_threads.lower_bound(from);
    return found != m_threads.end() ? std::optional(*found) : std::nullopt;
}

const WaveInfo& Dialect::wave(ThreadNumber thread) {
    const auto known = m_waves.find(thread);
    return known != m_waves.end() ? known->second : m_waves[thread] = readWave(thread);
}

WaveInfo Dialect::readWave(ThreadNumber thread) {
    WaveInfo info{.thread = thread, .state = WaveState::Ended, .targetId = fmt::format("Thread {}", thread)};
    if (!m_threads.contains(thread)) return info;
    const MiValue reply = m_process.ask(fmt::format("-thread-info {}", thread)).results;
    for (const MiValue& it : reply["threads"].items) {
        info.state = WaveState::Stopped;
        info.targetId = it["target-id"].text;
        info.place = placeIn(it["frame"]);
    }
    return info;
}

void Dialect::select(LaneFocus focus) {
    // Before the program runs, globals can still be read.
    if (focus.thread == 0) return;
    if (!m_selected || m_selected->thread != focus.thread || m_selected->lane != focus.lane) {
        selectLane(focus.thread, focus.lane);
        // GDB keeps the frame when it is told to select the thread that it has.
        m_selected = {focus.thread, focus.lane, UINT32_MAX};
    }
    if (m_selected->frame != focus.frame) m_process.ask(fmt::format("-stack-select-frame {}", focus.frame));
    m_selected = focus;
}

void Dialect::setPrinting(const PrintOptions& options) {
    const auto set = [&](const char* name, std::uint64_t& present, std::uint64_t wanted) {
        if (present != wanted)
            m_process.ask(fmt::format("-gdb-set print {} {}", name,
                                      wanted > INT32_MAX ? "unlimited" : std::to_string(wanted)));
        present = wanted;
    };
    set("repeats", m_printing.repeats, options.repeats);
    set("elements", m_printing.elements, options.elements);
}

std::string Dialect::translate(std::string_view expression, LaneFocus focus) {
    std::string text(expression);
    const WaveInfo& info = wave(focus.thread);
    if (info.targetId.starts_with("AMDGPU")) return text;
    for (const auto& [name, value] :
         {std::pair<std::string_view, std::string>("$_lane_count", std::to_string(info.usedLanes)),
          {"$_lane", std::to_string(focus.lane)},
          {"$_thread", std::to_string(focus.thread)},
          {"$_wave_id", info.isHostThread() ? "\"\""
                                            : fmt::format("\"({},{},{})/{}\"", info.group.x, info.group.y,
                                                          info.group.z, info.indexInGroup)}}) {
        for (std::size_t at = text.find(name); at != std::string::npos; at = text.find(name, at))
            text.replace(at, name.size(), value);
    }
    return text;
}

std::vector<Register> Dialect::selectedRegisters() {
    setPrinting({.repeats = UINT64_MAX});
    if (const ThreadNumber thread = m_selected.value().thread; m_registerNames.first != thread)
        m_registerNames = {thread, m_process.ask("-data-list-register-names").results};
    const std::vector<MiValue>& names = m_registerNames.second["register-names"].items;
    const MiValue reply = m_process.ask("-data-list-register-values --skip-unavailable x").results;
    std::vector<Register> registers;
    for (const MiValue& it : reply["register-values"].items) {
        const std::uint64_t number = it["number"].number();
        if (auto found =
                number < names.size() ? registerOf(names[number].text, it["value"].text) : std::nullopt)
            registers.push_back(*std::move(found));
    }
    std::ranges::stable_sort(registers, {}, &Register::kind);
    return registers;
}

std::vector<Register> Dialect::registers(ThreadNumber thread) {
    select({thread, m_selected && m_selected->thread == thread ? m_selected->lane : 0});
    return selectedRegisters();
}

}  // namespace lanescope::live
