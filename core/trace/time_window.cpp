#include "core/trace/time_window.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/base/text.h"

namespace lanescope {

TimeRange TimeWindow::within(TimeRange span) const {
    if (from > span.length())
        throw Error(fmt::format("--from lies past the end of the trace, which is {} long.",
                                formatDuration(span.length())));
    return {from ? span.begin + *from : kMinTime, to && *to <= span.length() ? span.begin + *to : kMaxTime};
}

}  // namespace lanescope
