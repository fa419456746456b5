#pragma once

#include "core/checks/shadow.h"

namespace lanescope::checks {

/// What the tags of each running work-group stand for.
template <class Origin>
class Origins {
public:
    void beginGroup(const Step& step) { m_groups[step].clear(); }

    Tag add(const Step& step, const Origin& origin, bool isWeak = false) {
        // A work-group that makes more keeps only the latest beyond these.
        constexpr std::size_t kMost = 1 << 20;
        std::vector<Origin>& origins = m_groups[step];
        if (origins.size() == kMost) origins.pop_back();
        origins.push_back(origin);
        return static_cast<Tag>(origins.size()) | (isWeak ? kWeakTag : 0);
    }

    const Origin& of(const Step& step, Tag tag) { return m_groups[step].at((tag & ~kWeakTag) - 1); }

private:
    PerGroup<std::vector<Origin>> m_groups;
};

}  // namespace lanescope::checks
