#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <string_view>

#include "tests/support/process.h"

namespace lanescope::test {

/// Whether a command failed as bad input should: with this status, no output, and one line that holds
/// `words`.
inline testing::AssertionResult failsWith(const ProcessResult& result, int status, std::string_view words) {
    const bool oneLine = result.err.starts_with("lanescope: ") && std::ranges::count(result.err, '\n') == 1;
    if (result.status == status && result.out.empty() && oneLine &&
        result.err.find(words) != std::string::npos) {
        return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << result;
}

}  // namespace lanescope::test
