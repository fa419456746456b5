#pragma once

// Gathers findings and gaps, so that what many launches share is said once.

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "core/base/text.h"
#include "core/checks/check.h"

namespace lanescope::checks {

class Results {
public:
    /// Of those with the same kind and `key`, only the first is kept.
    void add(Finding finding, const std::string& key) {
        const auto [known, isNew] =
            m_known.try_emplace({finding.kind, key}, m_result.findings.size(), finding.launch);
        if (isNew) return m_result.findings.push_back(std::move(finding));
        auto& [index, lastLaunch] = known->second;
        if (!finding.launch || std::exchange(lastLaunch, finding.launch) != finding.launch)
            ++m_result.findings[index].repeats;
    }

    void skip(std::string sentence) { m_result.unchecked.push_back(std::move(sentence)); }

    /// Of launches with the same `key`, the first one's sentence stands for all.
    void skip(std::uint64_t launch, const std::string& key, const std::string& sentence) {
        const auto [known, isNew] = m_gapsByKey.try_emplace(key, m_gaps.size());
        if (isNew) m_gaps.push_back({launch, 0, sentence});
        ++m_gaps[known->second].count;
    }

    void countScanned() { ++m_result.scanned; }
    void countCollectives(std::uint64_t operations, std::uint64_t ranks) {
        m_result.operations = operations;
        m_result.ranks = ranks;
    }
    void countInterpreted() { ++m_result.interpreted; }

    CheckResult finish() {
        for (const Gap& gap : m_gaps) {
            skip(fmt::format("Launch {}{}: {}", gap.first,
                             gap.count > 1 ? " and " + formatCount(gap.count - 1, "other") : "",
                             gap.sentence));
        }
        std::ranges::stable_sort(m_result.findings, {}, [](const Finding& it) {
            return std::pair(it.isNote, it.isNote ? 0 : it.launch.value_or(0));
        });
        return std::move(m_result);
    }

private:
    struct Gap {
        std::uint64_t first = 0;
        std::uint64_t count = 0;
        std::string sentence;
    };

    CheckResult m_result;
    std::map<std::pair<Kind, std::string>, std::pair<std::size_t, std::optional<std::uint64_t>>> m_known;
    std::map<std::string, std::size_t> m_gapsByKey;
    std::vector<Gap> m_gaps;
};

}  // namespace lanescope::checks
