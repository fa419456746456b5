#include <fmt/core.h>

#include "app/cli/captures.h"
#include "app/cli/exit_status.h"
#include "app/cli/long_work.h"
#include "app/cli/output.h"
#include "core/base/text.h"
#include "core/extract/launch_folder.h"

namespace lanescope::cli {

int extract(const ExtractOptions& options) {
    const ChosenLaunch chosen = openLaunch(options);
    const ExtractedFiles files =
        extractLaunch(*chosen.trace, chosen.number, options.output, LongWork("Writing").progress());
    say(fmt::format("Wrote launch {} to {}: {}, {}.", chosen.number, options.output,
                    formatCount(files.count, "file"), formatBytes(files.bytes)));
    return status::kFine;
}

}  // namespace lanescope::cli
