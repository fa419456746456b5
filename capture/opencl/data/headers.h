#pragma once

#include <string>
#include <vector>

#include "capture/spool/records.h"

namespace lanescope::opencl::data {

/// A header that the program hands to clCompileProgram.
struct EmbeddedHeader {
    std::string name;
    std::string text;
};

/// Adds to `record` the headers that `source` includes under the record's options. It reads the files now,
/// since programs change folder and remove what they have generated.
void keepHeaders(spool::ProgramRecord& record, std::string source,
                 const std::vector<EmbeddedHeader>& embedded, bool workingFolderFirst);

}  // namespace lanescope::opencl::data
