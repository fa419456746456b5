#pragma once

#include <algorithm>
#include <unordered_map>
#include <vector>

#include "core/lsc/format.h"
#include "core/trace/totals.h"

namespace lanescope::lsc {

/// Totals by kind and name. Past the limit, further names share the empty one.
class NameTally {
public:
    NameTotals& of(EventKind kind, StringId name) {
        constexpr std::size_t kRoomForKinds = 256;
        const std::uint64_t key = std::uint64_t{toNumber(kind)} << 32 | toNumber(name);
        if (const auto found = m_totals.find(key); found != m_totals.end()) return found->second;
        if (m_totals.size() + kRoomForKinds >= kMaxNameTotals && name != StringId::Empty)
            return of(kind, StringId::Empty);
        return m_totals[key] = {kind, name};
    }

    std::vector<NameTotals> sorted() const {
        std::vector<NameTotals> all;
        all.reserve(m_totals.size());
        for (const auto& [key, totals] : m_totals) all.push_back(totals);
        std::ranges::sort(all, {},
                          [](const NameTotals& totals) { return std::pair(totals.kind, totals.name); });
        return all;
    }

private:
    std::unordered_map<std::uint64_t, NameTotals> m_totals;
};

}  // namespace lanescope::lsc
