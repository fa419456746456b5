#include "core/performance/range_times.h"

#include <algorithm>
#include <utility>

#include "core/trace/saturating.h"

namespace lanescope {
namespace {

/// Past this many different stacks, a range's work counts for those around it.
constexpr std::size_t kMostContexts = 2 << 20;

}  // namespace

RangeContext RangeMeter::enter(RangeContext outer, const Event& range) {
    auto& known = range.kind == EventKind::Marker ? m_markers : m_operators;
    const std::uint64_t key = std::uint64_t{toNumber(outer)} << 32 | toNumber(range.name);
    if (const auto found = known.find(key); found != known.end()) return found->second;
    if (m_nodes.size() == kMostContexts) return outer;
    Node node{outer, range.kind, range.name};
    for (RangeContext at = outer; at != RangeContext::None && !node.isRepeat;) {
        const Node& around = m_nodes[toNumber(at)];
        node.isRepeat = around.kind == range.kind && around.name == range.name;
        at = around.outer;
    }
    m_nodes.push_back(node);
    return known[key] = RangeContext{static_cast<std::uint32_t>(m_nodes.size() - 1)};
}

RangeTime& RangeMeter::rowOf(EventKind kind, StringId name) {
    const std::uint64_t key = std::uint64_t{toNumber(kind)} << 32 | toNumber(name);
    return m_rows.try_emplace(key, kind, name).first->second;
}

void RangeMeter::addRange(RangeContext outer, const Event& range, EventId id) {
    RangeTime& row = rowOf(range.kind, range.name);
    ++row.count;
    const RangeContext context = enter(outer, range);
    if (context == outer || !m_nodes[toNumber(context)].isRepeat) addTo(row.hostTime, range.duration());
    if (range.duration() <= row.exampleDuration) return;
    row.example = id;
    row.exampleDuration = range.duration();
}

void RangeMeter::addWork(const Work& work) {
    Node& node = m_nodes[toNumber(work.cause.context)];
    addTo(node.deviceTime, work.event.duration());
    ++node.workCount;
}

std::vector<RangeTime> RangeMeter::finish() && {
    for (const Node& node : m_nodes) {
        bool hadMarker = false;
        bool hadOperator = false;
        for (const Node* at = &node; node.workCount > 0 && at != m_nodes.data();
             at = &m_nodes[toNumber(at->outer)]) {
            RangeTime& row = rowOf(at->kind, at->name);
            if (!std::exchange(at->kind == EventKind::Marker ? hadMarker : hadOperator, true))
                addTo(row.ownDeviceTime, node.deviceTime);
            if (at->isRepeat) continue;
            addTo(row.deviceTime, node.deviceTime);
            row.workCount += node.workCount;
        }
    }
    std::vector<RangeTime> rows;
    rows.reserve(m_rows.size());
    for (const auto& [key, row] : m_rows) rows.push_back(row);
    std::ranges::sort(rows, [](const RangeTime& a, const RangeTime& b) {
        return std::tie(b.deviceTime, b.hostTime, a.name, a.kind) <
               std::tie(a.deviceTime, a.hostTime, b.name, b.kind);
    });
    return rows;
}

}  // namespace lanescope
