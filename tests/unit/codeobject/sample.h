#pragma once

// The builds of sample.hip, which the target sample_code makes.

#include <gmock/gmock.h>

#include <string>

#include "core/base/error.h"
#include "core/base/files.h"
#include "tests/support/marked_line.h"

namespace lanescope::test {

/// `build` is "v4.co", "v5.co", "v6.co", "bare.co" (with no DWARF), "rdna.co", "bundle" or "compressed".
inline Bytes sampleCode(const std::string& build) {
    return readFile(buildPath("tests/code/sample_" + build));
}

inline std::uint32_t sampleLine(const std::string& mark) {
    return markedLine("tests/unit/codeobject/sample.hip", mark);
}

inline constexpr const char* kScaleKernel = "_ZN5maths5scaleE4Spanfc";

inline auto throwsErrorWith(const std::string& words) {
    return testing::ThrowsMessage<Error>(testing::HasSubstr(words));
}

}  // namespace lanescope::test
