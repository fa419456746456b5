#include "core/import/collectives/debug_survey.h"

#include <algorithm>

#include "core/base/strings.h"

namespace lanescope::import {
namespace {

using collectives::Key;

/// A name that stands on fewer lines than this may be a splice.
constexpr std::uint64_t kLinesToTrust = 4;
constexpr std::size_t kMostEntries = 1 << 18;

}  // namespace

void DebugSurvey::add(std::string_view text) {
    const std::optional<DebugLine> line = parseDebugLine(text);
    const std::optional<DebugCall> parsed = line ? parseDebugCall(line->message) : std::nullopt;
    m_isTorn = m_isTorn || (!parsed && holdsPartOfCall(text));
    if (!line || !line->prefix || std::max(m_lines.size(), m_uses.size()) >= kMostEntries) return;
    const Writer writer{line->prefix->process, line->prefix->host};
    ++m_lines[writer];
    if (!line->isWarning) ++(line->prefix->time ? m_timed : m_untimed);
    m_hasKernelMarks = m_hasKernelMarks || parseKernelMark(line->message);

    if (parsed) {
        Use& use = m_uses[parsed->call.get(Key::Comm)][writer];
        if (use.calls++ == 0) use.ordinal = m_callers[writer]++;
        use.size = parsed->call.get(Key::RankCount);
        use.hasTransfers = use.hasTransfers || parsed->call.has(Key::Peer);
        use.countsOperations = use.countsOperations || parsed->call.get(Key::OpCount) > 0;
        return;
    }
    // "comm 0x1234 rank 1 nranks 4" is on several lines, so it may survive where that of the creation is
    // torn.
    std::string_view words =
        line->message.substr(std::min(line->message.find("comm 0x"), line->message.size()));
    const std::optional<std::uint64_t> comm = numberAfter(words, "comm");
    takeUpTo(words, ' ');
    takeUpTo(words, ' ');
    const std::optional<std::uint64_t> rank =
        words.starts_with("rank ") ? numberAfter(words, "rank") : std::nullopt;
    if (!comm || !rank || !containsAny(words, {" nranks ", " nRanks "})) return;
    Use& use = m_uses[*comm][writer];
    use.rank = rank;
    use.isInitialised =
        use.isInitialised || words.ends_with("Init START") || words.ends_with("Init COMPLETE");
}

/// A host's name may have the end of the text before it stuck to its front, or have lost its own start.
DebugSurvey::Writer DebugSurvey::unspliced(const DebugPrefix& prefix) const {
    const Writer own{prefix.process, prefix.host};
    const auto found = m_lines.find(own);
    std::pair<std::uint64_t, const Writer*> best{found != m_lines.end() ? found->second * kLinesToTrust : 0,
                                                 &own};
    for (auto other = m_lines.lower_bound({prefix.process, ""});
         other != m_lines.end() && other->first.first == prefix.process; ++other) {
        const std::string& host = other->first.second;
        if (other->second > best.first && (prefix.host.ends_with(host) || host.ends_with(prefix.host)))
            best = {other->second, &other->first};
    }
    return *best.second;
}

std::optional<DebugSurvey::Writer> DebugSurvey::writerOf(const std::optional<DebugPrefix>& prefix,
                                                         std::uint64_t comm) const {
    if (prefix) return unspliced(*prefix);
    // Processes of one program can have their communicators at the same address.
    const auto uses = m_uses.find(comm);
    const auto isTrusted = [](const auto& it) { return it.second.calls >= kLinesToTrust; };
    if (uses == m_uses.end() || std::ranges::count_if(uses->second, isTrusted) != 1) return std::nullopt;
    return std::ranges::find_if(uses->second, isTrusted)->first;
}

void DebugSurvey::complete(const Writer& writer, collectives::ApiCall& call) const {
    const auto uses = m_uses.find(call.get(Key::Comm));
    if (uses == m_uses.end() || !uses->second.contains(writer)) return;
    const Use& use = uses->second.at(writer);
    // The library's own count shows where lines are lost. It is no guide in a whole log, since it stays 0 on
    // some ranks, nor beside transfers, which only two ranks count.
    if ((m_isTorn || m_hasKernelMarks) && use.countsOperations && !use.hasTransfers)
        call.set(Key::Sequence, call.get(Key::OpCount));
    if (use.isInitialised) return;
    if (use.rank && !call.has(Key::Rank)) call.set(Key::Rank, *use.rank);
    // One process with all of a communicator's ranks has a device for each, whichever is its current one.
    if (m_callers.size() == 1 && m_callers.begin()->second == use.size)
        call.set(Key::CommDevice, call.get(Key::Rank, use.ordinal));
}

}  // namespace lanescope::import
