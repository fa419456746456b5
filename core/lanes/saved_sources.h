#pragma once

#include <map>
#include <memory>
#include <string>

#include "core/lanes/lane_model.h"
#include "core/replay/saved_launch.h"

namespace lanescope::lanes {

/// The source files that were saved with a launch, which it borrows. It opens no file of this machine: the
/// paths come from the capture, and what lies there now may be other text.
class SavedSources {
public:
    explicit SavedSources(const SavedLaunch& saved) : m_saved(saved) {}

    std::shared_ptr<const SourceText> get(const std::string& file);

private:
    SourceText read(const std::string& file) const;

    const SavedLaunch& m_saved;
    std::map<std::string, std::shared_ptr<const SourceText>> m_texts;
};

}  // namespace lanescope::lanes
