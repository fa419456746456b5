#pragma once

#include <map>
#include <vector>

#include "core/performance/work.h"
#include "core/trace/trace.h"

namespace lanescope {

/// What each kernel of a recording needs, by its driver's word or its code object's.
class KernelCatalog {
public:
    explicit KernelCatalog(const Trace& trace);

    /// Without the group's size and the dynamic LDS, which are the launch's.
    const KernelNeeds& needsOf(KernelId id);

private:
    void readCodeObject(CodeObjectId id);

    const Trace& m_trace;
    std::vector<KernelNeeds> m_needs;
    /// Of each code object, until it has been read.
    std::map<CodeObjectId, std::vector<KernelId>> m_unread;
};

}  // namespace lanescope
