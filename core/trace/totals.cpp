#include "core/trace/totals.h"

#include <algorithm>

#include "core/trace/saturating.h"

namespace lanescope {

void NameTotals::add(const Event& event) {
    const bool firstTimed = count == untimed;
    ++count;
    failed += event.has(EventFlags::Failed) ? 1 : 0;
    bytes = saturatingAdd(bytes, event.bytesMoved());
    if (event.has(EventFlags::Untimed)) {
        ++untimed;
        return;
    }
    total = saturatingAdd(total, event.duration());
    min = firstTimed ? event.duration() : std::min(min, event.duration());
    max = std::max(max, event.duration());
}

}  // namespace lanescope
