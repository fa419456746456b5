#include "capture/collector/earlier_spools.h"

#include "core/lsc/first_info.h"
#include "core/lsc/live_reader.h"
#include "core/lsc/partial_file.h"

namespace lanescope::collector {

EarlierSpools::EarlierSpools(const std::filesystem::path& output)
    : m_setAside(lsc::asidePath(partialPathOf(output))) {
    for (const std::filesystem::path& partial : {partialPathOf(output), m_setAside}) {
        const std::optional<CaptureInfo> info = readFirstInfo(partial);
        if (const auto folder = info ? SpoolFolder::claim(info->spoolFolder, partial) : std::nullopt)
            m_folders.push_back(*folder);
    }
}

void EarlierSpools::removeOrphans() const {
    for (const SpoolFolder& folder : m_folders) {
        if (!SpoolFolder::claim(folder.path(), m_setAside) && !folder.isInUse()) folder.remove();
    }
}

}  // namespace lanescope::collector
