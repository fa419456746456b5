#include "core/lanes/breakpoint_list.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.h"

namespace lanescope::lanes {
namespace {

using expression::Node;

void requireNames(const Node& node, const LaneScope& scope) {
    if (node.kind == Node::Kind::Name && !scope.find(node.text))
        throw Error(fmt::format("No symbol \"{}\" in current context.", node.text));
    for (const Node& operand : node.operands) requireNames(operand, scope);
}

}  // namespace

std::optional<Node> BreakpointList::parseCondition(const Entry& entry, const std::string& condition) const {
    if (condition.empty()) return std::nullopt;
    // Only the names matter, so any wave will do.
    const interpreter::WorkGroup group(m_debuggee.waves().dispatch(), {});
    interpreter::Wave wave = group.waves()[0];
    if (!entry.watched) wave.pc = entry.breakpoint.places.at(0).pc;
    const LaneScope scope(m_debuggee, group, wave, 0, m_debuggee.code.innermostFrame(wave));
    Node node = expression::parse(condition, scope);
    if (!entry.watched) requireNames(node, scope);
    return node;
}

Breakpoint BreakpointList::add(Breakpoint breakpoint, std::optional<Watched> watched) {
    Entry entry{.breakpoint = std::move(breakpoint), .watched = std::move(watched)};
    entry.condition = parseCondition(entry, entry.breakpoint.condition);
    entry.breakpoint.number = ++m_lastNumber;
    return m_entries.emplace_back(std::move(entry)).breakpoint;
}

std::vector<BreakpointList::Entry>::iterator BreakpointList::find(std::uint32_t number) {
    const auto found =
        std::ranges::find(m_entries, number, [](const Entry& it) { return it.breakpoint.number; });
    if (found == m_entries.end()) throw Error(fmt::format("No breakpoint number {}.", number));
    return found;
}

void BreakpointList::remove(std::uint32_t number) {
    m_entries.erase(find(number));
}

void BreakpointList::setCondition(std::uint32_t number, const std::string& condition) {
    Entry& entry = *find(number);
    entry.condition = parseCondition(entry, condition);
    entry.breakpoint.condition = condition;
}

void BreakpointList::forgetHits() {
    for (Entry& entry : m_entries) entry.breakpoint.hits = 0;
}

}  // namespace lanescope::lanes
