#pragma once

#include <string>

#include "capture/launcher/installation.h"
#include "core/base/bytes.h"

namespace lanescope::remote {

/// What a host needs in order to record: the capture-only archive if the installation has it, and else the
/// installation's own programs. All of it throws Error.
class Package {
public:
    explicit Package(const Installation& installation);

    /// Stands for its content.
    std::string id() const;
    /// A .tar.gz, with one folder at its top.
    Bytes archive() const;

private:
    std::filesystem::path m_prefix;
    /// Below the prefix.
    std::vector<std::filesystem::path> m_files;
};

}  // namespace lanescope::remote
